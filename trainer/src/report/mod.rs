//! Reports: one self-contained HTML page, JSON, and the folds and predictions as CSV.

mod audit;
pub(crate) mod experiments;
pub(crate) mod plot;
pub(crate) mod profile;
mod tables;

pub use audit::AuditReport;

use crate::audit::AuditError;
use crate::data::Row;
use crate::study::{Plan, Study};
use askama::Template;
use plot::Plot;
use std::path::Path;
use vulngate_host::output::Staged;

/// The files that a report may write.
pub const REPORT_FILES: [&str; 4] = ["report.html", "report.json", "folds.csv", "predictions.csv"];

/// A page. The template escapes all its text.
#[derive(Template)]
#[template(path = "report.html")]
pub(crate) struct Page {
    pub title: String,
    /// The findings, in a few plain sentences.
    pub lead: Vec<String>,
    pub sections: Vec<Section>,
}

pub(crate) struct Section {
    pub title: &'static str,
    pub blocks: Vec<Block>,
}

pub(crate) enum Block {
    Text(String),
    Table(Vec<String>, Vec<Vec<Cell>>),
    Plots(Vec<Plot>),
}

#[derive(Default)]
pub(crate) struct Cell {
    pub text: String,
    /// Smaller, below the text.
    pub detail: String,
    /// Whether the text is a verdict, which has a style of its name.
    is_verdict: bool,
}

impl Cell {
    pub(crate) fn verdict(verdict: impl std::fmt::Debug) -> Self {
        Self { text: format!("{verdict:?}").to_lowercase(), is_verdict: true, ..Self::default() }
    }

    pub(crate) fn with(text: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { text: text.into(), detail: detail.into(), is_verdict: false }
    }

    fn class(&self) -> &str {
        match self.text.len().max(self.detail.len()) {
            _ if self.is_verdict => &self.text,
            36.. => "long",
            _ => "",
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::with(text, "")
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::with(text, "")
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        number(count).into()
    }
}

impl From<f64> for Cell {
    fn from(figure: f64) -> Self {
        if figure.is_nan() { "–".into() } else { format!("{figure:.4}").into() }
    }
}

pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
    Block::Table(header.iter().map(|&name| name.into()).collect(), rows.into_iter().collect())
}

pub(crate) fn text(text: impl Into<String>) -> Block {
    Block::Text(text.into())
}

/// A whole number with its thousands marked.
pub(crate) fn number(count: usize) -> String {
    vulngate_host::text::thousands(count)
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Writes the files of a report. They and `files` replace older ones together.
pub(crate) fn write(
    (folder, mut files): (&Path, Staged),
    page: &Page,
    json: &impl serde::Serialize,
    rows: &[Row],
    plans: &[&Plan],
    study: Option<&Study>,
) -> Result<(), AuditError> {
    let [html, summary, folds, predictions] = REPORT_FILES.map(|name| folder.join(name));
    let mut write = |path: &Path, fill: &dyn Fn(&mut dyn std::io::Write) -> std::io::Result<()>| {
        files.add(path, fill).map_err(AuditError::writing(path))
    };
    if !plans.is_empty() {
        write(&folds, &|out| tables::write_folds(out, rows, plans))?;
    }
    if let Some(study) = study {
        write(&predictions, &|out| tables::write_predictions(out, study))?;
    }
    write(&summary, &|out| Ok(serde_json::to_writer_pretty(out, json)?))?;
    write(&html, &|out| page.write_into(out))?;
    files.commit().map_err(AuditError::writing(folder))
}
