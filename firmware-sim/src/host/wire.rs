//! The host's end of the wire.

use anyhow::{Context, Result, bail};
use firmware_sim::{CHUNK, END_OF_FILE, FUNCTION, Port};

/// Files as the frames that the scanner receives.
pub fn frames<'a>(files: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let chunks = files.into_iter().flat_map(|file| file.chunks(CHUNK).chain([&[][..]]));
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

#[derive(PartialEq)]
pub struct Function {
    pub file: usize,
    pub name: Vec<u8>,
    pub line: u32,
    pub end_line: u32,
    /// The logit, the probability and the gates.
    pub score: [u32; 5],
    pub flagged: bool,
    /// A CWE and a line each.
    pub cues: Vec<[u32; 2]>,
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
        let (mut results, mut before) = (Self::default(), 0);
        while !bytes.is_empty() {
            let [record, clock, line] = words(&mut bytes)?;
            let ticks = clock.wrapping_sub(std::mem::replace(&mut before, clock));
            results.total_ticks += u64::from(ticks);
            match record {
                END_OF_FILE => results.damage.push(line),
                FUNCTION => {
                    let [end_line, score @ .., flagged, cues, name] = words::<9>(&mut bytes)?;
                    let cues = (0..cues).map(|_| words(&mut bytes)).collect::<Result<_>>()?;
                    let name =
                        bytes.split_off(..name as usize).context("a name is cut short")?.into();
                    let (file, flagged) = (results.damage.len(), flagged != 0);
                    results.functions.push(Function {
                        file,
                        name,
                        line,
                        end_line,
                        score,
                        flagged,
                        cues,
                    });
                    results.ticks.push(ticks);
                }
                _ => bail!("the scanner sent an unknown record"),
            }
        }
        Ok(results)
    }

    /// The files whose functions or damage differ in any bit.
    pub fn differing_files(&self, other: &Self) -> Vec<usize> {
        let files = 0..self.damage.len().max(other.damage.len());
        files.filter(|&file| self.of_file(file) != other.of_file(file)).collect()
    }

    fn of_file(&self, file: usize) -> (&[Function], Option<&u32>) {
        let start = |file| self.functions.partition_point(|function| function.file < file);
        (&self.functions[start(file)..start(file + 1)], self.damage.get(file))
    }
}
