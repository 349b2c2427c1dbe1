//! A scanner for a small device. The same code runs on the host and on a Cortex-M0.
//!
//! Source arrives in frames: a length byte, then up to [`CHUNK`] bytes. An empty frame ends a
//! file. Each function goes out as a record of 32-bit words; [`serve`] lists them.
#![no_std]
#![deny(missing_docs)]

pub mod float;

use vulngate_core::{Function, Model, Rules, Scanner};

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

    /// Sends little-endian words.
    fn send_words(&mut self, words: &[u32]) {
        words.iter().for_each(|word| self.send(&word.to_le_bytes()));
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

/// Scans files until the input is over. It sends:
///
/// - per function: [`FUNCTION`], the clock, line, last line, logit, probability, three gates, the
///   verdict, the number of cues and the name's length; a CWE and a line per cue; the name;
/// - per file: [`END_OF_FILE`], the clock, and the line of any damage or 0.
#[inline(never)]
pub fn serve<R: Rules>(model: &Model<'_>, port: &mut impl Port) {
    let mut scanner = Scanner::<_, R>::with_rules(model);
    let mut buffer = [0; CHUNK];
    while let Some(frame) = port.frame(&mut buffer) {
        port.clock();
        if frame.is_empty() {
            let damage = scanner.finish(&mut |function| report(&function, port));
            let clock = port.clock();
            port.send_words(&[END_OF_FILE, clock, damage.map_or(0, |damage| damage.line)]);
        } else {
            scanner.push(frame, &mut |function| report(&function, port));
        }
    }
}

fn report(function: &Function<'_>, port: &mut impl Port) {
    let (at, score, clock) = (&function.definition, function.score, port.clock());
    // A host's build of the core has room for more.
    let cues = function.cues.get(..8).unwrap_or(function.cues);
    let name = at.name.get(..44).unwrap_or(at.name);
    port.send_words(&[
        FUNCTION,
        clock,
        at.line,
        at.end_line,
        score.logit.0 as u32,
        score.probability.0,
    ]);
    port.send_words(&score.gates.map(|gate| gate.0));
    port.send_words(&[function.flagged().into(), cues.len() as u32, name.len() as u32]);
    cues.iter().for_each(|cue| port.send_words(&[cue.kind.cwe().into(), cue.line]));
    port.send(name);
}
