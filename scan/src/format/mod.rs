//! Writes a report for people and for programs. Users' text stays text in every format.

mod explanation;
mod html;
mod map;
mod outline;
mod records;
mod sarif;
mod score;
mod text;
mod words;

pub use explanation::ExplanationRecord;
pub use html::write_html;
pub use records::{Listing, Record, records, write_csv, write_jsonl};
pub use sarif::write_sarif;
pub use score::{ScoreFields, decimal, percent};
pub use text::{ALERT, FAINT, HEADING, write_text};
pub use words::{describe_gap, summary};
