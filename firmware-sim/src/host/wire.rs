//! The host's end of the wire.

use anyhow::{Context, Result, bail};
use firmware_sim::{CHUNK, CUES_COMPLETE, END_OF_FILE, FLAGGED, FUNCTION, Port, SCORE};

/// A device may cut a name after so many bytes.
const WHOLE_NAME: usize = 44;

/// Files as the frames that the scanner receives.
pub fn frames(files: &[&[u8]]) -> Vec<u8> {
    let chunks = files.iter().flat_map(|file| file.chunks(CHUNK).chain([&[][..]]));
    chunks.flat_map(|chunk| [chunk.len() as u8].into_iter().chain(chunk.iter().copied())).collect()
}

/// A port for running the scanner on the host.
pub struct Loopback<'a> {
    pub input: &'a [u8],
    pub output: Vec<u8>,
}

impl Port for Loopback<'_> {
    fn receive(&mut self, buffer: &mut [u8]) -> bool {
        self.input.split_off(..buffer.len()).map(|bytes| buffer.copy_from_slice(bytes)).is_some()
    }

    fn send(&mut self, bytes: &[u8]) {
        self.output.extend_from_slice(bytes);
    }

    fn clock(&mut self) -> u32 {
        0
    }
}

pub struct Function {
    pub file: usize,
    /// What a scanner knows, and a scorer does not.
    pub found: Option<Found>,
    /// The logit, the probability and the gates.
    pub score: [u32; 5],
    flags: u32,
    /// A CWE and a line each.
    pub cues: Vec<[u32; 2]>,
}

#[derive(PartialEq)]
pub struct Found {
    pub name: Vec<u8>,
    pub line: u32,
    end_line: u32,
}

impl Function {
    pub fn is_flagged(&self) -> bool {
        self.flags & FLAGGED != 0 || !self.cues.is_empty()
    }

    /// Whether a scanner had no room to look for its cues.
    pub fn lacks_cues(&self) -> bool {
        self.found.is_some() && self.flags & CUES_COMPLETE == 0
    }

    /// A board has less memory for cues, but must otherwise give the host's bits.
    fn agrees_with(&self, host: &Self) -> bool {
        (&self.found, self.score) == (&host.found, host.score)
            && (self.flags ^ host.flags) & !CUES_COMPLETE == 0
            && (self.lacks_cues() || self.cues == host.cues)
    }

    fn scanned(file: usize, bytes: &mut &[u8]) -> Result<Self> {
        let [line, end_line, score @ .., flags, cues, name] = words::<10>(bytes)?;
        let cues = (0..cues).map(|_| words(bytes)).collect::<Result<_>>()?;
        let name = bytes.split_off(..name as usize).context("a name is cut short")?;
        let name = name[..name.len().min(WHOLE_NAME)].into();
        Ok(Self { file, found: Some(Found { name, line, end_line }), score, flags, cues })
    }

    fn scored(file: usize, bytes: &mut &[u8]) -> Result<Self> {
        let [score @ .., flags] = words::<6>(bytes)?;
        Ok(Self { file, found: None, score, flags, cues: Vec::new() })
    }
}

#[derive(Default)]
pub struct Results {
    pub functions: Vec<Function>,
    /// Per file, the line of any damage or 0.
    pub damage: Vec<u32>,
    /// Per function, the ticks since the previous record.
    pub ticks: Vec<u32>,
    pub total_ticks: u64,
}

pub fn words<const N: usize>(bytes: &mut &[u8]) -> Result<[u32; N]> {
    let taken = bytes.split_off(..4 * N).context("the scanner's output is cut short")?;
    Ok(std::array::from_fn(|at| u32::from_le_bytes(taken.as_chunks().0[at])))
}

impl Results {
    pub fn decode(mut bytes: &[u8]) -> Result<Self> {
        let mut results = Self::default();
        let mut before = 0;
        while !bytes.is_empty() {
            let [record, clock] = words(&mut bytes)?;
            let ticks = clock.wrapping_sub(std::mem::replace(&mut before, clock));
            results.total_ticks += u64::from(ticks);
            let file = results.damage.len();
            match record {
                END_OF_FILE => results.damage.extend(words::<1>(&mut bytes)?),
                FUNCTION => results.functions.push(Function::scanned(file, &mut bytes)?),
                SCORE => {
                    results.functions.push(Function::scored(file, &mut bytes)?);
                    results.damage.push(0);
                }
                _ => bail!("the board sent an unknown record"),
            }
            results.ticks.resize(results.functions.len(), ticks);
        }
        Ok(results)
    }

    /// The files whose functions or damage are not the host's.
    pub fn differing_files(&self, host: &Self) -> Vec<usize> {
        let differs = |&file: &usize| {
            let (functions, damage) = self.of_file(file);
            let (expected, expected_damage) = host.of_file(file);
            (functions.len(), damage) != (expected.len(), expected_damage)
                || !functions
                    .iter()
                    .zip(expected)
                    .all(|(function, host)| function.agrees_with(host))
        };
        (0..host.damage.len()).filter(differs).collect()
    }

    fn of_file(&self, file: usize) -> (&[Function], Option<&u32>) {
        let start = |file| self.functions.partition_point(|function| function.file < file);
        (&self.functions[start(file)..start(file + 1)], self.damage.get(file))
    }
}
