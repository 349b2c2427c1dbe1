//! A scanner for a small device. The same code runs on the host and on a Cortex-M0.
//!
//! Source arrives in frames: a length byte, then up to [`CHUNK`] bytes. An empty frame ends a
//! file. Results go out as records of 32-bit words, which [`serve`] and [`serve_scores`] list. The
//! programs in `c/` send the same.
#![no_std]
#![deny(missing_docs)]

pub mod float;

use vulngate_core::{Function, Model, Rules, Scanner, Score, Scorer};

/// The most source in a frame: the size of a small UART buffer.
pub const CHUNK: usize = 64;

/// The device's connection to the world.
pub trait Port {
    /// Fills the buffer, or returns false if the input is over.
    fn receive(&mut self, buffer: &mut [u8]) -> bool;
    /// Sends bytes.
    fn send(&mut self, bytes: &[u8]);
    /// A count of clock ticks, modulo 2^32.
    fn clock(&mut self) -> u32;

    /// Sends a little-endian word.
    #[inline(never)]
    fn send_word(&mut self, word: u32) {
        self.send(&word.to_le_bytes());
    }

    /// The source in the next frame.
    fn frame<'a>(&mut self, buffer: &'a mut [u8; CHUNK]) -> Option<&'a [u8]> {
        let mut len = [0];
        self.receive(&mut len).then_some(())?;
        let frame = buffer.get_mut(..len[0].into())?;
        self.receive(frame).then_some(frame)
    }
}

/// The first word of a function's record.
pub const FUNCTION: u32 = 1;
/// The first word of the record that ends a file.
pub const END_OF_FILE: u32 = 2;
/// The first word of a score's record.
pub const SCORE: u32 = 3;

/// The bit of a function's flags that says that the model flags it.
pub const FLAGGED: u32 = 1;
/// The bit that says that it is intact.
pub const INTACT: u32 = 2;
/// The bit that says that it fitted in the memory for cues.
pub const CUES_COMPLETE: u32 = 4;

/// Scans files until the input is over. It sends:
///
/// - per function: [`FUNCTION`], the clock, line, last line, logit, probability, three gates, its
///   flags, the number of cues and the name's length; a CWE and a line per cue; the name;
/// - per file: [`END_OF_FILE`], the clock, and the line of any damage or 0.
#[inline(never)]
pub fn serve<R: Rules + Default>(model: &Model<'_>, port: &mut impl Port) {
    let mut scanner = Scanner::<_, R>::with_rules(model);
    let mut buffer = [0; CHUNK];
    while let Some(frame) = port.frame(&mut buffer) {
        port.clock();
        if frame.is_empty() {
            let damage = scanner.finish(&mut |function| report(&function, port));
            start_record(END_OF_FILE, port);
            port.send_word(damage.map_or(0, |damage| damage.line));
        } else {
            scanner.push(frame, &mut |function| report(&function, port));
        }
    }
}

/// Scores each file as one function, until the input is over. It sends [`SCORE`], the clock, the
/// logit, the probability, three gates and the flags.
#[inline(never)]
pub fn serve_scores(model: &Model<'_>, port: &mut impl Port) {
    let mut scorer = Scorer::new(model);
    let mut buffer = [0; CHUNK];
    while let Some(frame) = port.frame(&mut buffer) {
        port.clock();
        if frame.is_empty() {
            let score = scorer.finish();
            start_record(SCORE, port);
            send_score(&score, 0, port);
        } else {
            scorer.push(frame);
        }
    }
}

fn start_record(kind: u32, port: &mut impl Port) {
    let clock = port.clock();
    port.send_word(kind);
    port.send_word(clock);
}

fn send_score(score: &Score, other_flags: u32, port: &mut impl Port) {
    port.send_word(score.logit.0 as u32);
    port.send_word(score.probability.0);
    score.gates.iter().for_each(|gate| port.send_word(gate.0));
    port.send_word(other_flags | if score.flagged { FLAGGED } else { 0 });
}

fn report(function: &Function<'_>, port: &mut impl Port) {
    let at = &function.definition;
    // A host's build of the core has room for more.
    let cues = function.cues.get(..8).unwrap_or(function.cues);
    start_record(FUNCTION, port);
    port.send_word(at.line);
    port.send_word(at.end_line);
    let flags = u32::from(at.intact) * INTACT + u32::from(function.cues_complete) * CUES_COMPLETE;
    send_score(&function.score, flags, port);
    port.send_word(cues.len() as u32);
    port.send_word(at.name.len() as u32);
    for cue in cues {
        port.send_word(cue.kind.cwe().into());
        port.send_word(cue.line);
    }
    port.send(at.name);
}
