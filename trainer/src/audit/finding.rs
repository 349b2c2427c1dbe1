//! What an audit reports.

use crate::data::Dataset;
use serde::Serialize;

const EXAMPLES: usize = 5;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Results on the data as it stands cannot be believed.
    Serious,
    /// Results may be affected.
    Warning,
    /// Worth knowing.
    Note,
}

/// One fault of a data set.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// A stable name, such as `duplicates`.
    pub kind: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// The number of rows concerned.
    pub count: usize,
    /// What was found.
    pub summary: String,
    /// What to do.
    pub advice: &'static str,
    /// Some of those rows, as `file:line`.
    pub examples: Vec<String>,
}

/// What a kind of finding is called, and what to do about it.
#[derive(Clone, Copy)]
pub(super) struct Kind(pub &'static str, pub &'static str);

impl Kind {
    /// `None` if there are no places.
    pub(super) fn at(
        self,
        severity: Severity,
        summary: String,
        places: impl ExactSizeIterator<Item = String>,
    ) -> Option<Finding> {
        let (Self(kind, advice), count) = (self, places.len());
        (count > 0).then(|| Finding {
            kind,
            severity,
            count,
            summary,
            advice,
            examples: places.take(EXAMPLES).collect(),
        })
    }

    /// `what` follows the number of rows in the summary.
    pub(super) fn of_rows(
        self,
        severity: Severity,
        data: &Dataset,
        rows: &[usize],
        what: &str,
    ) -> Option<Finding> {
        let summary = format!("{} {what}", vulngate_host::text::thousands(rows.len()));
        self.at(severity, summary, rows.iter().map(|&row| place(data, row)))
    }
}

pub(super) fn place(data: &Dataset, row: usize) -> String {
    format!("{}:{}", data.sources[data.rows[row].source].path.display(), data.rows[row].line)
}

/// A note, a warning from the first share of the rows on, and serious from the second.
pub(super) fn by_share(count: usize, of: usize, [warning, serious]: [f64; 2]) -> Severity {
    match count as f64 / of as f64 {
        share if share >= serious => Severity::Serious,
        share if share >= warning => Severity::Warning,
        _ => Severity::Note,
    }
}
