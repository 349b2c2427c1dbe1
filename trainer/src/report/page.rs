//! What a report's page is made of.

use super::plot::Plot;
use crate::study::Ranged;
use askama::Template;
use vulngate_host::text::thousands;

/// A page. The template escapes all its text.
#[derive(Template)]
#[template(path = "report.html")]
pub(crate) struct Page {
    pub title: &'static str,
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
    /// On a narrow screen each row is a card, with the first cell as its heading.
    Table {
        header: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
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
            0 => "blank",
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
        thousands(count).into()
    }
}

impl From<f64> for Cell {
    fn from(figure: f64) -> Self {
        if figure.is_nan() { "–".into() } else { format!("{figure:.4}").into() }
    }
}

impl From<Option<Ranged>> for Cell {
    fn from(figure: Option<Ranged>) -> Self {
        match figure.filter(|figure| !figure.value.is_nan()) {
            Some(Ranged { value, low, high }) => {
                Self::with(format!("{value:.4}"), format!("{low:.3} to {high:.3}"))
            }
            None => f64::NAN.into(),
        }
    }
}

/// A table's row, from anything that makes cells.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($crate::report::page::Cell::from($cell)),*] };
}
pub(crate) use cells;

pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
    let header = header.iter().map(|&name| name.into()).collect();
    Block::Table { header, rows: rows.into_iter().collect() }
}

pub(crate) fn text(text: impl Into<String>) -> Block {
    Block::Text(text.into())
}
