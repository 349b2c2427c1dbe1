//! Progress through the stages of a long job, and a way to stop one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a job reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A stage begins.
    Stage {
        /// What it does, in a word or two.
        name: &'static str,
        /// How many steps it has.
        steps: usize,
    },
    /// So many more of its steps are done.
    Done(usize),
}

/// Passes a job's steps to a callback, from any thread. Clones share the callback and the stop.
#[derive(Clone)]
pub struct Progress {
    report: Arc<dyn Fn(Step) + Send + Sync>,
    stopped: Arc<AtomicBool>,
}

impl Progress {
    /// Reports to `report`.
    pub fn new(report: impl Fn(Step) + Send + Sync + 'static) -> Self {
        Self { report: Arc::new(report), stopped: Arc::default() }
    }

    /// Reports to nobody.
    pub fn hidden() -> Self {
        Self::new(|_| {})
    }

    /// For a part of the job: it reports nothing, and stops when the whole does.
    pub fn muted(&self) -> Self {
        Self { stopped: self.stopped.clone(), ..Self::hidden() }
    }

    /// Starts a stage of so many steps.
    pub fn stage(&self, name: &'static str, steps: usize) {
        (self.report)(Step::Stage { name, steps });
    }

    /// Completes some steps.
    pub fn advance(&self, steps: usize) {
        (self.report)(Step::Done(steps));
    }

    /// Asks the job to give up, which it does with an error.
    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    /// Whether the job should give up.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}
