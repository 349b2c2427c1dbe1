//! Runs the constrained scanner on the host, or on an emulated Cortex-M0.

mod arithmetic;
mod images;
mod measure;
mod qemu;
mod setup;
mod sources;
mod spread;
mod stacks;
mod wire;

use anyhow::{Context, Result, ensure};
use arithmetic::Comparison;
use clap::Parser;
use images::Images;
use measure::Measurements;
use setup::{Program, Setup};
use sources::{Input, Source};
use stacks::Stack;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use vulngate_core::{BUILTIN_MODEL, Model, SMALL_MODEL, WithCues, WithoutCues};
use wire::{Loopback, Results};

/// Runs vulngate's constrained scanner on the host, or on an emulated Cortex-M0
#[derive(Parser)]
struct Options {
    /// C and C++ files, or folders of them [default: a small sample]
    source: Vec<PathBuf>,
    /// A model written by `vulngate train` [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Use the small model that ships with vulngate
    #[arg(long, conflicts_with = "model")]
    small: bool,
    /// Also build it for thumbv6m-none-eabi, boot it in QEMU, measure it and compare the results
    #[arg(long)]
    qemu: bool,
    #[command(flatten)]
    setup: Setup,
    /// Also measure each C call's stack; it is an error if vulngate.h says otherwise
    #[arg(long, requires = "qemu")]
    stacks: bool,
    /// Also compare the integer arithmetic with floating point
    #[arg(long, requires = "qemu")]
    arithmetic: bool,
    /// Exit 1 if a budget is broken
    #[arg(long, requires = "qemu")]
    fail: bool,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, serde::Serialize)]
struct Summary {
    source_bytes: usize,
    functions: usize,
    flagged: usize,
    #[serde(flatten)]
    board: Option<Measurements>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stacks: Vec<Stack>,
    #[serde(flatten)]
    arithmetic: Option<Comparison>,
}

fn main() -> ExitCode {
    run(&Options::parse()).unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run(options: &Options) -> Result<ExitCode> {
    let setup = &options.setup;
    let model_file = read_model(options)?;
    let model = Model::from_bytes(&model_file)?;
    let sources = sources::read(&options.source)?;
    let functions: Vec<_> = sources.iter().flat_map(Source::functions).collect();
    let files: Vec<_> = sources.iter().map(Source::whole).collect();
    let inputs = if setup.program == Program::Scorer { &functions } else { &files };
    let frames = wire::frames(&texts(inputs));
    let results = run_on_host(setup, &model, &frames)?;
    let mut summary = Summary {
        source_bytes: inputs.iter().map(|input| input.text.len()).sum(),
        functions: results.functions.len(),
        flagged: results.functions.iter().filter(|function| function.is_flagged()).count(),
        ..Summary::default()
    };
    let images = Images::new(setup, model.text_mode());
    if options.qemu {
        let image = images.main(setup)?;
        summary.board = Some(Measurements::take(&image, &model_file, &texts(inputs), &results)?);
    }
    if options.stacks {
        summary.stacks = Stack::measure_all(&images.c("stacks")?, &model_file, &frames)?;
    }
    if options.arithmetic {
        let image = images.rust("float-baseline")?;
        summary.arithmetic = Some(Comparison::take(&image, &model_file, &texts(&functions))?);
    }

    let mut out = io::BufWriter::new(io::stdout().lock());
    if options.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&summary)?)?;
    } else {
        if !options.qemu {
            write_functions(&mut out, inputs, &results)?;
        }
        write_summary(&mut out, &summary)?;
    }
    out.flush()?;

    let Some(board) = summary.board else { return Ok(ExitCode::SUCCESS) };
    let differing: Vec<_> = board.differing_inputs.iter().map(|&at| &inputs[at].place).collect();
    ensure!(differing.is_empty(), "the board and the host disagree on {differing:?}");
    for stack in &summary.stacks {
        ensure!(!stack.has_drifted(), "{stack}: correct it in capi/src/memory.rs");
    }
    let breaches = board.breaches(&setup.budget(model_file.len()));
    breaches.iter().for_each(|breach| eprintln!("over budget: {breach}"));
    Ok(ExitCode::from(u8::from(options.fail && !breaches.is_empty())))
}

fn read_model(options: &Options) -> Result<Vec<u8>> {
    let Some(path) = &options.model else {
        return Ok(if options.small { SMALL_MODEL } else { BUILTIN_MODEL }.into());
    };
    let name = || path.display().to_string();
    let file = std::fs::read(path).with_context(name)?;
    Model::from_bytes(&file).with_context(name)?;
    Ok(file)
}

fn texts<'a>(inputs: &[Input<'a>]) -> Vec<&'a [u8]> {
    inputs.iter().map(|input| input.text).collect()
}

fn run_on_host(setup: &Setup, model: &Model<'_>, frames: &[u8]) -> Result<Results> {
    let mut port = Loopback { input: frames, output: Vec::new() };
    match setup.program {
        Program::Scorer => firmware_sim::serve_scores(model, &mut port),
        Program::Scanner if setup.cues => firmware_sim::serve::<WithCues>(model, &mut port),
        Program::Scanner => firmware_sim::serve::<WithoutCues>(model, &mut port),
    }
    Results::decode(&port.output)
}

fn write_functions(
    out: &mut impl Write,
    inputs: &[Input<'_>],
    results: &Results,
) -> io::Result<()> {
    for function in &results.functions {
        let place = &inputs[function.file].place;
        write!(out, "{:5.1}%  ", f64::from(function.score[1]) / 655.36)?;
        match &function.found {
            Some(found) => write!(out, "{}  {place}:{}", found.name.escape_ascii(), found.line)?,
            None => write!(out, "{place}")?,
        }
        if function.is_flagged() {
            write!(out, "  flagged")?;
        }
        for [cwe, line] in &function.cues {
            write!(out, "  CWE-{cwe} at line {line}")?;
        }
        writeln!(out)?;
    }
    let mut damaged = inputs.iter().zip(&results.damage).filter(|(_, line)| **line != 0);
    damaged.try_for_each(|(input, line)| writeln!(out, "{}:{line}: unbalanced", input.place))
}

fn write_summary(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let Summary { source_bytes, functions, flagged, board, stacks, arithmetic } = summary;
    writeln!(out, "{functions} functions in {source_bytes} bytes, {flagged} flagged")?;
    board.iter().try_for_each(|board| write!(out, "{board}"))?;
    stacks.iter().try_for_each(|stack| writeln!(out, "stack         {stack}"))?;
    arithmetic.iter().try_for_each(|comparison| write!(out, "\n{comparison}"))
}
