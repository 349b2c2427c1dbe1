//! The analyser on a host, where its memory grows to fit.

use super::analysis::{Code, TooLarge};
use super::base::facts::Facts;
use super::cue::Cue;
use super::flow::summary::Summary;
use super::memory::{Growing, Workspace};
use std::vec::Vec;

const FIRST_BLOCKS: usize = 8;
/// About 125 MB, for a function of about half a million tokens.
const MAX_BLOCKS: usize = 1 << 15;
/// A longer function is refused before any memory is taken for it.
const MAX_TEXT: usize = 2 << 20;

/// Analyses one function at a time, and keeps its memory for the next.
#[derive(Default)]
pub struct Analyser(Growing);

impl Analyser {
    /// All of a function's cues, in the order of its text.
    pub fn cues(
        &mut self,
        code: Code<'_>,
        facts: Option<&dyn Facts>,
    ) -> Result<Vec<Cue>, TooLarge> {
        self.retry(code.text, |workspace| match workspace.cues(code, facts)? {
            cues if cues.unlisted == 0 => Ok(cues.listed.to_vec()),
            _ => Err(TooLarge),
        })
    }

    /// As [`Workspace::summary`].
    pub fn summary(&mut self, text: &[u8], facts: Option<&dyn Facts>) -> Option<Summary> {
        self.retry(text, |workspace| workspace.summary(text, facts)).ok()?
    }

    fn retry<T>(
        &mut self,
        text: &[u8],
        mut work: impl FnMut(&mut Workspace<'_>) -> Result<T, TooLarge>,
    ) -> Result<T, TooLarge> {
        if text.len() > MAX_TEXT {
            return Err(TooLarge);
        }
        // A function that fails with far more than its text can need has met another limit.
        let enough = text.len().saturating_mul(4).clamp(FIRST_BLOCKS, MAX_BLOCKS);
        let mut blocks = (text.len() / 64).clamp(FIRST_BLOCKS, MAX_BLOCKS).next_power_of_two();
        loop {
            if blocks > self.0.blocks {
                self.0.grow(blocks);
            }
            match work(&mut self.0.workspace()) {
                Err(TooLarge) if self.0.blocks < enough => blocks = self.0.blocks * 2,
                result => return result,
            }
        }
    }
}
