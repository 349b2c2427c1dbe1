use crate::options::{ColumnOptions, ModelOption, ThresholdOptions, describe, validation_rows};
use crate::terminal::{ScoreFields, counted, csv_line, json_line, note, stdout};
use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use rayon::prelude::*;
use serde::Serialize;
use std::io::{self, BufRead, BufReader, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use vulngate_core::IndexedModel;
use vulngate_host::float::to_real;
use vulngate_host::text::csv_text;
use vulngate_trainer::data::{self, Field, Record, Table, Value};
use vulngate_trainer::evaluation::{ThresholdRule, predict};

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
    /// Copy this column to each line, as `id`
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// Labelled functions on which --max-fpr sets the threshold
    #[arg(long, value_name = "FILE", requires = "max_fpr")]
    valid: Vec<PathBuf>,
    #[command(flatten)]
    threshold: ThresholdOptions,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    columns: ColumnOptions,
}

/// From where rows are flagged.
#[derive(Clone, Copy)]
enum Threshold {
    OfModel,
    Probability(f64),
    Logit(f64),
}

/// How rows are printed.
#[derive(Clone, Copy)]
struct Printer {
    format: Format,
    has_id: bool,
    threshold: Threshold,
}

impl Score {
    pub fn run(self) -> Result<()> {
        let model = self.model.load()?;
        let model = model.indexed();
        let printer = Printer {
            format: self.format,
            has_id: self.id_column.is_some(),
            threshold: self.threshold(model)?,
        };
        let mut out = stdout();
        printer.header(&mut out)?;
        for path in &self.data {
            if path.as_os_str() == "-" {
                let score = score_stdin(model).context("standard input")?;
                printer.row(&mut out, None, Some(score))?;
            } else {
                self.score_file(path, model, printer, &mut out)?;
            }
        }
        Ok(out.flush()?)
    }

    fn threshold(&self, model: &IndexedModel<'_>) -> Result<Threshold> {
        let rule = match self.threshold.rule() {
            None => return Ok(Threshold::OfModel),
            Some(ThresholdRule::Probability(from)) => return Ok(Threshold::Probability(from)),
            Some(rule) => rule,
        };
        ensure!(
            !self.valid.is_empty(),
            "--max-fpr needs labelled functions: give them with --valid"
        );
        let data = self.columns.read(&self.valid)?;
        let known = predict(model, &validation_rows(&data, &self.valid)?);
        let (logits, labels): (Vec<_>, Vec<_>) =
            known.iter().map(|one| (one.score, one.vulnerable)).unzip();
        Ok(Threshold::Logit(rule.choose(&logits, &labels)))
    }

    fn score_file(
        &self,
        path: &Path,
        model: &IndexedModel<'_>,
        printer: Printer,
        out: &mut impl Write,
    ) -> Result<()> {
        let columns = self.columns.columns_with(Table::Functions, self.id_column.as_deref());
        let mut rows = 0;
        let mut without_code = 0;
        let mut first_without_code = None;
        let taken = rayon::in_place_scope(|scope| {
            let mut pending = None;
            // Prints the previous batch, and starts this one.
            let mut submit = |batch: Vec<Record>| {
                let (sender, receiver) = mpsc::channel();
                let previous = pending.replace(receiver).map(wait).transpose()?;
                scope.spawn(move |_| drop(sender.send(score_batch(&batch, model, printer))));
                previous.iter().flatten().try_for_each(|lines: &Vec<u8>| out.write_all(lines))
            };
            let mut batch = Vec::new();
            let mut bytes = 0;
            let mut written = Ok(());
            let taken = data::read(path, &columns, |record| {
                rows += 1;
                bytes += size_of::<Record>() + record.code.as_ref().map_or(0, Vec::len);
                if record.code.is_none() {
                    without_code += 1;
                    first_without_code.get_or_insert(record.line);
                }
                batch.push(record);
                if bytes >= BATCH_BYTES {
                    written = submit(std::mem::take(&mut batch));
                    bytes = 0;
                }
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            written?;
            // The rows before a broken one are still printed.
            if taken.is_ok() || rows > without_code {
                submit(batch).and_then(|()| submit(Vec::new()))?;
            }
            taken.map_err(|error| self.columns.advise(error))
        })?;
        let used = taken.into_iter().filter(|(field, _)| *field != Field::Label).collect();
        note(format!("{}: {}{}", path.display(), counted(rows, "row"), describe(&used)));
        if let Some(first) = first_without_code {
            let rows = counted(without_code, "row");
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

fn score_batch(
    batch: &[Record],
    model: &IndexedModel<'_>,
    printer: Printer,
) -> io::Result<Vec<Vec<u8>>> {
    let parts = batch.par_chunks(32).map(|records| {
        let mut scorer = model.scorer();
        let mut lines = Vec::with_capacity(128 * records.len());
        for Record { code, id, .. } in records {
            printer.row(&mut lines, id.as_ref(), code.as_ref().map(|code| scorer.score(code)))?;
        }
        Ok(lines)
    });
    parts.collect()
}

fn score_stdin(model: &IndexedModel<'_>) -> io::Result<vulngate_core::Score> {
    let mut input =
        BufReader::with_capacity(1 << 16, vulngate_host::source::decoder(io::stdin().lock(), None));
    let mut scorer = model.scorer();
    loop {
        let chunk = input.fill_buf()?;
        scorer.push(chunk);
        match chunk.len() {
            0 => return Ok(scorer.finish()),
            len => input.consume(len),
        }
    }
}

#[derive(Serialize)]
struct Identified<'a, Fields> {
    id: Option<&'a Value>,
    #[serde(flatten)]
    fields: Fields,
}

impl Printer {
    fn header(self, out: &mut impl Write) -> io::Result<()> {
        let id = if self.has_id { "id," } else { "" };
        match self.format {
            Format::Jsonl => Ok(()),
            Format::Csv => writeln!(
                out,
                "{id}logit,probability,flagged,word_gate,character_gate,structure_gate"
            ),
        }
    }

    /// A row without code keeps its place, with no score.
    fn row(
        self,
        out: &mut impl Write,
        id: Option<&Value>,
        score: Option<vulngate_core::Score>,
    ) -> io::Result<()> {
        let fields = score.map(|score| self.judged(score));
        match (self.format, fields) {
            (Format::Jsonl, Some(fields)) => self.json(out, id, fields),
            (Format::Jsonl, None) => {
                let nulls = ["logit", "probability", "flagged", "gates"].map(|name| (name, ()));
                self.json(out, id, serde_json::Value::from_iter(nulls))
            }
            (Format::Csv, fields) => self.csv(out, id, fields),
        }
    }

    fn judged(self, score: vulngate_core::Score) -> ScoreFields {
        let fields = ScoreFields::from(score);
        let flagged = match self.threshold {
            Threshold::OfModel => fields.flagged,
            Threshold::Probability(from) => fields.probability >= from,
            Threshold::Logit(from) => to_real(score.logit.0) >= from,
        };
        ScoreFields { flagged, ..fields }
    }

    fn json(
        self,
        out: &mut impl Write,
        id: Option<&Value>,
        fields: impl Serialize,
    ) -> io::Result<()> {
        if self.has_id {
            return json_line(out, &Identified { id, fields });
        }
        serde_json::to_writer(&mut *out, &fields)?;
        out.write_all(b"\n")
    }

    fn csv(
        self,
        out: &mut impl Write,
        id: Option<&Value>,
        fields: Option<ScoreFields>,
    ) -> io::Result<()> {
        if self.has_id {
            let mut cell = Vec::new();
            csv_line(&mut cell, &[csv_text(&id.map_or(&[][..], Value::bytes).to_str_lossy())])?;
            out.write_all(cell.strip_suffix(b"\n").unwrap_or(&cell))?;
            out.write_all(b",")?;
        }
        let Some(ScoreFields { logit, probability, flagged, gates }) = fields else {
            return writeln!(out, ",,,,,");
        };
        let [words, characters, structure] = gates;
        writeln!(out, "{logit},{probability},{flagged},{words},{characters},{structure}")
    }
}
