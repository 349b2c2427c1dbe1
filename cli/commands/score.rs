use crate::options::{ColumnOptions, ModelOption, describe};
use crate::terminal::{ScoreFields, counted, csv_line, note, stdout};
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::io::{self, BufRead, BufReader, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use vulngate_core::{IndexedModel, Scorer};
use vulngate_trainer::data;

/// Code scored while the next batch is read. It fits a core's cache.
const BATCH_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Jsonl,
    Csv,
}

#[derive(clap::Args)]
pub struct Score {
    /// Data sets, or `-` for one function on standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// One line per row, in order, either way
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    columns: ColumnOptions,
}

type Batch = Vec<Option<Vec<u8>>>;

impl Score {
    pub fn run(self) -> Result<()> {
        let model = self.model.load()?;
        let model = model.indexed().model().clone();
        let mut out = stdout();
        if let Format::Csv = self.format {
            csv_line(
                &mut out,
                &[
                    "logit",
                    "probability",
                    "flagged",
                    "word_gate",
                    "character_gate",
                    "structure_gate",
                ],
            )?;
        }
        // Building the index takes longer than scoring one ordinary function without it.
        let indexed = std::cell::LazyCell::new(|| IndexedModel::new(model.clone()));
        for path in &self.data {
            if path.as_os_str() == "-" {
                let score = score_stdin(&model, &indexed).context("standard input")?;
                self.format.write(&mut out, Some(score.into()))?;
            } else {
                self.score_file(path, &indexed, &mut out)?;
            }
        }
        Ok(out.flush()?)
    }

    fn score_file(
        &self,
        path: &Path,
        model: &IndexedModel<'_>,
        out: &mut impl Write,
    ) -> Result<()> {
        let (mut rows, mut without_code, format) = (0, Vec::new(), self.format);
        let taken = rayon::in_place_scope(|scope| {
            let mut pending = None;
            // Prints the previous batch, and starts this one.
            let mut submit = |batch: Batch| {
                let (sender, receiver) = mpsc::channel();
                let previous = pending.replace(receiver).map(wait).transpose()?;
                scope.spawn(move |_| drop(sender.send(score_batch(&batch, model, format))));
                out.write_all(&previous.unwrap_or_default())
            };
            let (mut batch, mut bytes, mut written) = (Batch::new(), 0, Ok(()));
            let taken = data::read(path, &self.columns.columns(data::Table::Functions), |record| {
                rows += 1;
                bytes += 64 + record.code.as_ref().map_or(0, Vec::len);
                if record.code.as_ref().is_none_or(Vec::is_empty) {
                    without_code.push(record.line);
                }
                batch.push(record.code);
                if bytes >= BATCH_BYTES {
                    (written, bytes) = (submit(std::mem::take(&mut batch)), 0);
                }
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            written?;
            // The rows before a broken one are still printed.
            if taken.is_ok() || rows > without_code.len() {
                submit(batch).and_then(|()| submit(Batch::new()))?;
            }
            anyhow::Ok(taken?)
        })?;
        let code = taken.into_iter().filter(|(field, _)| *field == data::Field::Code).collect();
        note(format!("{}: {}{}", path.display(), counted(rows, "row"), describe(&code)));
        if let Some(first) = without_code.first() {
            let rows = counted(without_code.len(), "row");
            note(format!("{}: {rows} without code, the first at line {first}", path.display()));
        }
        Ok(())
    }
}

/// With one thread, the waiting thread has to do the work itself.
fn wait<T>(receiver: mpsc::Receiver<io::Result<T>>) -> io::Result<T> {
    while rayon::yield_now() == Some(rayon::Yield::Executed) {}
    receiver.recv().map_err(io::Error::other)?
}

fn score_batch(batch: &Batch, model: &IndexedModel<'_>, format: Format) -> io::Result<Vec<u8>> {
    let parts = batch.par_chunks(32).map(|rows| {
        let (mut scorer, mut lines) = (model.scorer(), Vec::new());
        for code in rows {
            format.write(&mut lines, code.as_ref().map(|code| scorer.score(code).into()))?;
        }
        Ok(lines)
    });
    Ok(parts.collect::<io::Result<Vec<_>>>()?.concat())
}

fn score_stdin<'m>(
    model: &vulngate_core::Model<'_>,
    indexed: &impl std::ops::Deref<Target = IndexedModel<'m>>,
) -> io::Result<vulngate_core::Score> {
    let mut input =
        BufReader::with_capacity(1 << 16, vulngate_host::source::decoder(io::stdin().lock(), None));
    let mut head = Vec::new();
    if io::Read::read_to_end(&mut io::Read::take(&mut input, 1 << 16), &mut head)? < 1 << 16 {
        return Ok(Scorer::new(model).score(&head));
    }
    let mut scorer = indexed.scorer();
    scorer.push(&head);
    loop {
        let chunk = input.fill_buf()?;
        scorer.push(chunk);
        match chunk.len() {
            0 => return Ok(scorer.finish()),
            len => input.consume(len),
        }
    }
}

impl Format {
    /// A row without code keeps its place, with no score.
    fn write(self, out: &mut impl Write, score: Option<ScoreFields>) -> io::Result<()> {
        match (self, score) {
            (Self::Jsonl, Some(score)) => {
                serde_json::to_writer(&mut *out, &score)?;
                writeln!(out)
            }
            (Self::Jsonl, None) => {
                writeln!(out, r#"{{"logit":null,"probability":null,"flagged":null,"gates":null}}"#)
            }
            (Self::Csv, Some(ScoreFields { logit, probability, flagged, gates: [a, b, c] })) => {
                writeln!(out, "{logit},{probability},{flagged},{a},{b},{c}")
            }
            (Self::Csv, None) => writeln!(out, ",,,,,"),
        }
    }
}
