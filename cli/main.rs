//! The `vulngate` command.

mod commands;
mod config;
mod options;
mod terminal;

use clap::Parser;
use commands::{Cli, Outcome};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {}", terminal::plain(format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

/// The reader has seen enough, as in `vulngate score data.jsonl | head`.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
