//! Trains a neural baseline on the folds that vulngate exported, and writes its predictions.

mod batch;
mod inputs;
mod loss;
mod networks;
mod pretrained;
mod tokens;
mod training;
mod weights;

use anyhow::{Context, Result};
use clap::Parser;
use networks::Architecture;
use pretrained::Pretrained;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use training::{Classifier, Schedule};
use vulngate_host::output::{Kind, check_output, write_atomically};
use vulngate_host::text::csv_text;
use vulngate_trainer::data::{Columns, Dataset};
use vulngate_trainer::evaluation::{Metrics, calibrated};
use vulngate_trainer::{Example, study::Plan};

/// Every operation allocates its result, and the system's allocator maps large ones afresh each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// candle walks a graph by recursion, and an LSTM's is as deep as the function is long.
const STACK_BYTES: usize = 256 << 20;
const PREDICTIONS: Kind =
    Kind { name: "table of predictions", beginnings: &[b"seed,row,label,probability"] };
/// The test rows, evenly spaced, that are timed.
const TIMED_ROWS: usize = 300;
/// The same with a pretrained encoder, which may take seconds over each.
const TIMED_ROWS_PRETRAINED: usize = 15;

/// Trains a neural baseline on the folds that vulngate exported, and writes its predictions
#[derive(Parser)]
struct Arguments {
    /// The network
    architecture: Architecture,
    /// The audited files, in the order train, valid, test; or the data.csv of `reproduce`
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The folds.csv of the report
    #[arg(long, value_name = "FILE")]
    folds: PathBuf,
    /// Where to write the CSV file for --predictions
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    pretrained: pretrained::Settings,
}

fn main() -> std::process::ExitCode {
    let arguments = Arguments::parse();
    // The parts of a batch fill the cores. This keeps candle from dividing each product among them too.
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("RAYON_NUM_THREADS", "1") };
    let pool = threads(std::thread::available_parallelism().map_or(1, Into::into));
    match pool.and_then(|pool| pool.install(|| run(&arguments))) {
        Ok(()) => 0.into(),
        Err(error) => {
            eprintln!("error: {error:#}");
            2.into()
        }
    }
}

fn threads(count: usize) -> Result<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build()?)
}

fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { architecture, data, folds, out, schedule, pretrained } = arguments;
    check_output(out, PREDICTIONS, data.iter().chain([folds]))?;
    let rows = Dataset::read(data, &Columns::default())?.rows;
    let plan = Plan::read(folds, &rows)?;
    let encoder = architecture.is_pretrained().then(|| Pretrained::load(pretrained)).transpose()?;
    let used = plan.runs.iter().flat_map(|run| [&run.training, &run.validation, &run.test]);
    let functions = used.flatten().map(|&row| rows[row].example().code);
    let vectors =
        encoder.as_ref().map(|encoder| encoder.vectors(functions.collect())).transpose()?;

    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["seed", "row", "label", "probability", "flagged", "fold"])?;
    let mut summaries = Vec::new();
    for run in &plan.runs {
        let place =
            || format!("{}: protocol {:?}, fold {:?}", folds.display(), plan.name, run.fold);
        let partition = plan.partition(&rows, run).with_context(place)?;
        let (classifier, history) =
            Classifier::fit(*architecture, &partition, vectors.as_ref(), schedule, run.seed)?;
        let test: Vec<_> = run.test.iter().map(|&row| rows[row].example()).collect();
        let predictions = calibrated(
            (partition.validation(), &classifier.logits(partition.validation())?),
            (&test, &classifier.logits(&test)?),
        );
        for (row, one) in run.test.iter().zip(&predictions) {
            let [label, flagged] = [one.vulnerable, one.flagged].map(u8::from);
            table.serialize((
                run.seed,
                row,
                label,
                one.probability,
                flagged,
                csv_text(&run.fold),
            ))?;
        }
        summaries.push(format!(
            "seed {}, fold {}: macro F1 {:.4}; {history}; {} bytes; {} µs per function",
            run.seed,
            run.fold.escape_debug(),
            Metrics::of(&predictions).macro_f1,
            classifier.bytes() + encoder.as_ref().map_or(0, Pretrained::bytes),
            median_latency(&classifier, encoder.as_ref(), &test)?.as_micros(),
        ));
    }
    let table = table.into_inner()?;
    write_atomically(out, |file| file.write_all(&table))
        .with_context(|| format!("cannot write {}", out.display()))?;
    Ok(writeln!(std::io::stdout(), "{}", summaries.join("\n"))?)
}

/// From bytes to a logit, one function at a time on one thread, as `vulngate bench` times it.
fn median_latency(
    classifier: &Classifier<'_>,
    encoder: Option<&Pretrained>,
    test: &[Example<'_>],
) -> Result<Duration> {
    let time = |example: &Example<'_>| {
        let start = Instant::now();
        // The classifier looks its vector up, but a new function would have to be encoded.
        encoder.map(|encoder| encoder.vector(example.code)).transpose()?;
        classifier.logits(&[*example]).map(|_| start.elapsed())
    };
    let rows = if encoder.is_some() { TIMED_ROWS_PRETRAINED } else { TIMED_ROWS };
    let timed = test.iter().step_by(test.len().div_ceil(rows));
    let mut times = threads(1)?.install(|| timed.map(time).collect::<Result<Vec<_>>>())?;
    times.sort_unstable();
    Ok(times[times.len() / 2])
}
