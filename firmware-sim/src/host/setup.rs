//! Which firmware is run, and what it may cost.

use clap::ValueEnum;

/// A model up to this size counts as small.
const SMALL_MODEL_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Program {
    /// The splitter and the scorer, on whole files
    Scanner,
    /// The scorer alone, on the functions that the host has cut out
    Scorer,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Language {
    /// On vulngate-core
    Rust,
    /// On vulngate.h; needs CMake and arm-none-eabi-gcc
    C,
}

#[derive(clap::Args)]
pub struct Setup {
    /// What the firmware does
    #[arg(long, value_enum, default_value = "scanner")]
    pub program: Program,
    /// What it is written in
    #[arg(long, value_enum, default_value = "rust", requires = "qemu")]
    pub language: Language,
    /// Look for cues too, which takes more than the budgets allow
    #[arg(long)]
    pub cues: bool,
    /// Build both text modes, and not only the model's
    #[arg(long, requires = "qemu")]
    pub both_modes: bool,
    /// The budget for instructions per source byte
    #[arg(long, value_name = "N", default_value = "170")]
    instructions: u32,
}

pub struct Budget {
    /// Code and model.
    pub flash_bytes: u64,
    /// Static memory and stack.
    pub ram_bytes: u64,
    pub instructions_per_byte: f64,
}

impl Setup {
    pub fn budget(&self, model_bytes: usize) -> Budget {
        let (flash_bytes, ram_bytes) = match (self.program, model_bytes <= SMALL_MODEL_BYTES) {
            (Program::Scorer, true) => (32 * 1024, 3072),
            (Program::Scanner, true) => (40 * 1024, 3584),
            (_, false) => (62 * 1024, 3840),
        };
        Budget { flash_bytes, ram_bytes, instructions_per_byte: self.instructions.into() }
    }
}
