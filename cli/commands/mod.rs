//! One module per command.

mod audit;
mod backtest;
mod bench;
mod coverage;
mod evaluate;
mod explain;
mod export;
mod fixes;
mod generate;
mod inspect;
mod mine;
mod reproduce;
mod scan;
mod score;
mod train;

pub use scan::Scan;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::io::Write;

/// Scores C and C++ functions for vulnerability risk, with a model that fits a microcontroller
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 findings under --fail, 2 error.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Find missing security fixes and flaws in a source tree, and rank its functions
    Scan(scan::Scan),
    /// Show why a function scored as it did, line by line
    Explain(explain::Explain),
    /// Score each row of a data set, or with `-` the one function on standard input
    Score(score::Score),
    /// Turn the security fixes in git histories into signatures for `scan --fixes`
    Fixes(fixes::Fixes),
    /// Label functions from the security fixes in git histories
    Mine(mine::Mine),
    /// Rank a repository as it once stood, and see how near the top its later fixes were
    Backtest(backtest::Backtest),
    /// Fit a model to labelled functions
    Train(train::Train),
    /// Measure a model on labelled functions, beside ranking by length
    Evaluate(evaluate::Evaluate),
    /// Tell whether results on a data set can be believed
    Audit(Box<audit::Audit>),
    /// Run the paper from end to end on generated data, and report
    Reproduce(reproduce::Reproduce),
    /// Write the paper's synthetic data set
    Generate(generate::Generate),
    /// Measure latency per function on your own code and model
    Bench(bench::Bench),
    /// Show what a model holds, and which fixes are covered
    Inspect(inspect::Inspect),
    /// Write a model as a C array
    Export(export::Export),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

pub enum Outcome {
    Done,
    /// `--fail` was given, and something was found.
    Findings,
}

impl Cli {
    pub fn run(self) -> Result<Outcome> {
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
            pool.use_current_thread().build_global()?;
        }
        match self.command {
            Command::Scan(command) => return command.run(),
            Command::Audit(command) => return command.run(),
            Command::Reproduce(command) => command.run()?,
            Command::Generate(command) => command.run()?,
            Command::Explain(command) => command.run()?,
            Command::Score(command) => command.run()?,
            Command::Fixes(command) => command.run()?,
            Command::Mine(command) => command.run()?,
            Command::Backtest(command) => command.run()?,
            Command::Train(command) => command.run()?,
            Command::Evaluate(command) => command.run()?,
            Command::Bench(command) => command.run()?,
            Command::Inspect(command) => command.run()?,
            Command::Export(command) => command.run()?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "vulngate", &mut script);
                std::io::stdout().write_all(&script)?;
            }
        }
        Ok(Outcome::Done)
    }
}
