//! Runs the constrained scanner on the host, or on an emulated Cortex-M0.

mod measure;
mod qemu;
mod wire;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use measure::{Measurements, Spread};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use vulngate_core::{BUILTIN_MODEL, Model, WithCues, WithoutCues};
use wire::{Loopback, Results};

/// Runs vulngate's constrained scanner on the host, or on an emulated Cortex-M0
#[derive(Parser)]
struct Options {
    /// C and C++ files, or folders of them [default: a small sample]
    source: Vec<PathBuf>,
    /// A model written by `vulngate train` [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Also build it for thumbv6m-none-eabi, boot it in QEMU, measure it and compare the results
    #[arg(long)]
    qemu: bool,
    /// Look for cues too, which takes more than the budgets allow
    #[arg(long)]
    cues: bool,
    /// Exit 1 if a budget is broken
    #[arg(long, requires = "qemu")]
    fail: bool,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Summary {
    source_bytes: usize,
    functions: usize,
    flagged: usize,
    #[serde(flatten)]
    board: Option<Measurements>,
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
    let name = options
        .model
        .as_ref()
        .map_or("the built-in model".into(), |path| path.display().to_string());
    let bytes = options
        .model
        .as_ref()
        .map_or(Ok(BUILTIN_MODEL.into()), std::fs::read)
        .context(name.clone())?;
    let model = Model::from_bytes(&bytes).context(name)?;
    let (paths, files) = read_sources(&options.source)?;
    let frames = wire::frames(files.iter().map(Vec::as_slice));
    let mut port = Loopback { input: &frames, output: Vec::new() };
    match options.cues {
        true => firmware_sim::serve::<WithCues>(&model, &mut port),
        false => firmware_sim::serve::<WithoutCues>(&model, &mut port),
    }
    let results = Results::decode(&port.output)?;
    let board = options.qemu.then(|| {
        Measurements::take(
            &model,
            &qemu::build(options.model.as_deref(), options.cues)?,
            &files,
            &results,
        )
    });
    let summary = Summary {
        source_bytes: files.iter().map(Vec::len).sum(),
        functions: results.functions.len(),
        flagged: results.functions.iter().filter(|function| function.flagged).count(),
        board: board.transpose()?,
    };
    let mut out = io::BufWriter::new(io::stdout().lock());
    if options.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&summary)?)?;
    } else {
        if !options.qemu {
            write_functions(&mut out, &paths, &results)?;
        }
        let Summary { source_bytes, functions, flagged, board } = &summary;
        writeln!(out, "{functions} functions in {source_bytes} bytes, {flagged} flagged")?;
        board.as_ref().map(|board| write_measurements(&mut out, board)).transpose()?;
    }
    out.flush()?;
    let Some(board) = summary.board else { return Ok(ExitCode::SUCCESS) };
    let differing: Vec<_> = board.differing_files.iter().map(|&file| &paths[file]).collect();
    ensure!(differing.is_empty(), "the board and the host disagree on {differing:?}");
    let breaches = board.breaches();
    breaches.iter().for_each(|breach| eprintln!("over budget: {breach}"));
    Ok(ExitCode::from(u8::from(options.fail && !breaches.is_empty())))
}

fn read_sources(roots: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Vec<u8>>)> {
    if roots.is_empty() {
        return Ok((vec!["sample.c".into()], vec![include_bytes!("../../sample.c").into()]));
    }
    let mut paths = Vec::new();
    for entry in roots.iter().flat_map(|root| walkdir::WalkDir::new(root).sort_by_file_name()) {
        let entry = entry?;
        let extension = entry.path().extension().unwrap_or_default();
        let is_source = ["c", "h", "cc", "cpp", "cxx", "hh", "hpp"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known));
        if entry.path().is_file() && (is_source || entry.depth() == 0) {
            paths.push(entry.into_path());
        }
    }
    ensure!(!paths.is_empty(), "no C or C++ source file found");
    let files =
        paths.iter().map(|path| std::fs::read(path).with_context(|| path.display().to_string()));
    let files = files.collect::<Result<_>>()?;
    Ok((paths, files))
}

fn write_functions(out: &mut impl Write, paths: &[PathBuf], results: &Results) -> io::Result<()> {
    let path = |file: usize| paths[file].as_os_str().as_encoded_bytes().escape_ascii();
    for function in &results.functions {
        let (probability, name) =
            (f64::from(function.score[1]) / 655.36, function.name.escape_ascii());
        let cues: String =
            function.cues.iter().map(|[cwe, line]| format!("  CWE-{cwe} at line {line}")).collect();
        let flag = if function.flagged { "  flagged" } else { "" };
        writeln!(
            out,
            "{probability:5.1}%  {name}  {}:{}{flag}{cues}",
            path(function.file),
            function.line
        )?;
    }
    let mut damaged = results.damage.iter().enumerate().filter(|(_, line)| **line != 0);
    damaged.try_for_each(|(file, line)| writeln!(out, "{}:{line}: unbalanced", path(file)))
}

fn write_measurements(out: &mut impl Write, board: &Measurements) -> io::Result<()> {
    let spread = |Spread { median, p99 }: &Spread, digits: usize| {
        format!("median {median:.digits$}, 99th percentile {p99:.digits$}")
    };
    let sections: Vec<_> =
        board.flash_sections.iter().map(|(name, size)| format!("{name} {size}")).collect();
    writeln!(
        out,
        "flash         {} bytes, model included ({})",
        board.flash_bytes,
        sections.join(", ")
    )?;
    writeln!(
        out,
        "RAM           {} bytes (static {}, stack peak {})",
        board.ram_bytes, board.static_ram_bytes, board.stack_peak_bytes
    )?;
    writeln!(out, "instructions  {:.1} per source byte", board.instructions_per_byte)?;
    writeln!(out, "  a function  {}", spread(&board.instructions_per_function, 0))?;
    writeln!(
        out,
        "  ms          {} (an estimate: 48 MHz, one cycle each)",
        spread(&board.estimated_milliseconds_per_function, 1)
    )?;
    writeln!(
        out,
        "mismatches    {} against the host\n\nFrom counts to a logit:",
        board.mismatches
    )?;
    for (name, path) in
        [("integer", &board.integer_arithmetic), ("micromath", &board.micromath_arithmetic)]
    {
        writeln!(
            out,
            "{name:14}instructions: {}\n{:14}logit error: {}",
            spread(&path.instructions, 0),
            "",
            spread(&path.logit_error, 4)
        )?;
    }
    Ok(())
}
