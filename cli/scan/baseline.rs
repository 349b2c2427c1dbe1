//! A sorted list of accepted findings.
//!
//! A finding is known by the fingerprint of its function's code, so it stays accepted when the
//! function is moved or reformatted, and comes back when the function is changed or copied.

use super::{Finding, Report, Status};
use crate::terminal::plain;
use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use std::collections::HashMap;
use std::path::Path;
use vulngate_host::output::write_atomically;
use vulngate_host::source;
use vulngate_host::source::source_lines;

const TITLE: &str = "# vulngate baseline, format ";
const FORMAT: &str = "1";

/// How many entries have each fingerprint: in each file, and, under `None`, in all.
pub struct Baseline(HashMap<(u128, Option<String>), usize>);

fn path_of(report: &Report, file: usize) -> String {
    plain(report.files[file].as_os_str().as_encoded_bytes())
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let mut entries = HashMap::new();
        for (number, line) in (1..).zip(source_lines(&source::read(path, None)?)) {
            let line = line.trim().to_str_lossy();
            if let Some(format) = line.strip_prefix(TITLE).filter(|format| *format != FORMAT) {
                bail!("the baseline has the newer format {format}: upgrade vulngate");
            }
            let last = line.rsplit(char::is_whitespace).next().filter(|last| last.len() == 32);
            let fingerprint = last.and_then(|last| u128::from_str_radix(last, 16).ok());
            if !line.is_empty() && !line.starts_with("# ") && line != "#" {
                let fingerprint = fingerprint
                    .with_context(|| format!("line {number} does not end in a fingerprint"))?;
                for file in [line.split('\t').next().map(Into::into), None] {
                    *entries.entry((fingerprint, file)).or_insert(0) += 1;
                }
            }
        }
        Ok(Self(entries))
    }

    /// Returns the number of entries.
    pub fn write(path: &Path, report: &Report) -> Result<usize> {
        let lines = report.findings().map(|function| {
            let (path, name) = (path_of(report, function.file), plain(&function.qualified_name));
            // A path must not read as a comment.
            let lead = if path.starts_with('#') { "./" } else { "" };
            format!("{lead}{path}\t{name}\t{:032x}\n", function.fingerprint)
        });
        let mut lines: Vec<_> = lines.collect();
        lines.sort_unstable();
        write_atomically(path, |out| write!(out, "{TITLE}{FORMAT}\n{}", lines.concat()))?;
        Ok(lines.len())
    }

    /// Each entry accepts one function: in its own file if it is still there, else anywhere.
    pub fn apply(mut self, report: &mut Report) {
        let mut take =
            |key| self.0.get_mut(&key).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        for anywhere in [false, true] {
            for at in 0..report.functions.len() {
                let Finding { file, fingerprint, status, .. } = report.functions[at];
                if status == Status::Active
                    && report.functions[at].flagged()
                    && (anywhere || take((fingerprint, Some(path_of(report, file)))))
                    && take((fingerprint, None))
                {
                    report.functions[at].status = Status::InBaseline;
                }
            }
        }
    }
}
