//! The `vulngate` command, as a library for its own binary and for the Python package.
//!
//! Programs should use `vulngate-scan`, `vulngate-history` and `vulngate-trainer` instead.
#![doc(hidden)]

mod commands;
mod config;
pub mod jobs;
mod options;
mod terminal;

pub use options::load_model;

use clap::Parser;
use commands::{Cli, Outcome};
use std::ffi::OsString;
use std::io::{ErrorKind, Write};

/// Runs the command, whose first argument is its own name, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = Cli::parse_from(arguments).run();
    // Inside Python, nothing else would.
    let _ = std::io::stdout().flush();
    match outcome {
        Ok(Outcome::Done) => 0,
        Ok(Outcome::Findings) => 1,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {}", message(&error));
            2
        }
    }
}

/// An error with its causes, on one line that is safe to show.
pub fn message(error: &anyhow::Error) -> String {
    terminal::plain(format!("{error:#}"))
}

/// The reader has seen enough, as in `vulngate score data.jsonl | head`.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
