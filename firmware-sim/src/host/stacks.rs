//! Holds the stack figures of `vulngate.h` to what the calls take.

use crate::{qemu, wire};
use anyhow::Result;
use std::fmt;
use std::path::Path;

/// In the order of `c/stacks.c`.
const FIGURES: [&str; 4] = [
    "VULNGATE_LOAD_STACK",
    "VULNGATE_SCORE_STACK",
    "VULNGATE_SCORER_STACK",
    "VULNGATE_SCANNER_STACK",
];

/// How far above the peak a figure may be, or a quarter of the peak if that is more. One figure
/// serves every model and either text mode.
const SLACK_BYTES: u32 = 256;

#[derive(serde::Serialize)]
pub struct Stack {
    name: &'static str,
    peak_bytes: u32,
    stated_bytes: u32,
}

impl Stack {
    pub fn measure_all(image: &Path, model: &[u8], frames: &[u8]) -> Result<Vec<Self>> {
        let (sent, _) = qemu::boot(image, model, frames)?;
        let mut sent = &*sent;
        let read = |name| {
            let [peak_bytes, stated_bytes] = wire::words(&mut sent)?;
            Ok(Self { name, peak_bytes, stated_bytes })
        };
        FIGURES.into_iter().map(read).collect()
    }

    pub fn has_drifted(&self) -> bool {
        let slack = SLACK_BYTES.max(self.peak_bytes / 4);
        !(self.peak_bytes..=self.peak_bytes + slack).contains(&self.stated_bytes)
    }
}

impl fmt::Display for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}, and the peak {}", self.name, self.stated_bytes, self.peak_bytes)
    }
}
