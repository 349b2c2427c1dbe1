//! Why a fit fails.

use vulngate_core::ModelError;
use vulngate_host::Progress;

/// Why no model could be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// Every row has the same label.
    #[error("one class only: all {rows} {part} rows are labelled {}", u8::from(*vulnerable))]
    OneClass {
        /// Which rows.
        part: Part,
        /// How many.
        rows: usize,
        /// Their label.
        vulnerable: bool,
    },
    /// There is too little of a class.
    #[error(
        "too few {part} rows: {vulnerable} vulnerable and {safe} safe, and each class needs {needed}"
    )]
    TooFewRows {
        /// Which rows.
        part: Part,
        /// How many are vulnerable.
        vulnerable: usize,
        /// How many are not.
        safe: usize,
        /// How many of each there must be.
        needed: usize,
    },
    /// The arithmetic broke down.
    #[error("training diverged: the weights are not finite")]
    Numeric,
    /// The tables outgrew the format.
    #[error("the model does not fit in 40 KiB")]
    TooLarge,
    /// The caller asked for it, through [`Progress::stop`].
    #[error("training was stopped")]
    Stopped,
    /// The core refused what the trainer wrote.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// The rows that an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Those given for fitting.
    Training,
    /// Those given for calibration.
    Validation,
    /// Those set aside for calibration. Copies of a function stay together, so there may be few.
    HeldOut,
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Training => "training",
            Self::Validation => "validation",
            Self::HeldOut => "distinct held-out",
        })
    }
}

/// Long loops call this, so that a fit ends soon after it is told to.
pub(super) fn check_stop(progress: &Progress) -> Result<(), FitError> {
    if progress.is_stopped() { Err(FitError::Stopped) } else { Ok(()) }
}
