//! Progress through the stages of a long job.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error, if that is a terminal.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    /// A bar that clears itself when dropped.
    pub fn on_terminal() -> Self {
        let style = ProgressStyle::with_template("{msg:28} {wide_bar} {percent:>3}%  {elapsed}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// Shows nothing.
    pub fn hidden() -> Self {
        Self(ProgressBar::hidden())
    }

    /// Starts a stage of so many steps.
    pub fn stage(&self, name: &'static str, steps: usize) {
        self.0.set_length(steps as u64);
        self.0.set_position(0);
        self.0.set_message(name);
    }

    /// Completes some steps.
    pub fn advance(&self, steps: usize) {
        self.0.inc(steps as u64);
    }
}
