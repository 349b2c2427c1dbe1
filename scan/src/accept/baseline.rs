//! A sorted list of accepted findings, as text.

use super::identity::{Identity, identities};
use super::matching::accepted;
use super::origins::{Origins, Outside};
use crate::report::{Report, Status};
use crate::tree::repository_top;
use bstr::ByteSlice;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use std::io;
use std::path::{Path, PathBuf};
use vulngate_host::output::{Kind, write_atomically};
use vulngate_host::source::{self, SourceError, fingerprint, source_lines};
use vulngate_host::text::plain;

const TITLE: &str = "# vulngate baseline, format ";
/// A path keeps its bytes, and cannot read as a comment or as two fields.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b' ');

/// Why a baseline cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    /// Its file cannot be read.
    #[error(transparent)]
    Read(#[from] SourceError),
    /// A later release wrote it.
    #[error("the baseline has the newer format {0}: upgrade vulngate")]
    Newer(String),
    /// This line is not an entry.
    #[error("line {0} is not an entry of a baseline: a path, a function, a rule and a fingerprint")]
    Line(usize),
}

/// Findings that were accepted.
#[derive(Default)]
pub struct Baseline {
    /// Format 2 has an entry for each finding.
    findings: Vec<Identity>,
    /// Format 1 has one for each function, which covers its cues and its score until it changes.
    functions: Vec<Identity>,
}

impl Baseline {
    /// What a baseline's file is like.
    pub const KIND: Kind = Kind { name: "baseline", beginnings: &[TITLE.as_bytes()] };

    /// Reads a baseline of any format. Its lines tell the formats apart, so it needs no title.
    pub fn read(path: &Path) -> Result<Self, BaselineError> {
        let text = source::read(path, None)?;
        let here = current_folder().map_err(SourceError::from)?;
        let anchor = anchor(path, &here);
        let mut baseline = Self::default();
        for (number, line) in (1..).zip(source_lines(&text)) {
            let line = line.trim().to_str_lossy();
            if let Some(format) = line.strip_prefix(TITLE).filter(|it| !matches!(*it, "1" | "2")) {
                return Err(BaselineError::Newer(format.into()));
            }
            if line.is_empty() || line.starts_with("# ") || line == "#" {
                continue;
            }
            if let Some(entry) = finding_entry(&line, &anchor) {
                baseline.findings.push(entry);
            } else {
                baseline
                    .functions
                    .push(function_entry(&line, &here).ok_or(BaselineError::Line(number))?);
            }
        }
        Ok(baseline)
    }

    /// Writes all that the report has and no comment suppresses. Returns the number of entries.
    pub fn write(path: &Path, report: &Report) -> io::Result<usize> {
        let anchor = anchor(path, &current_folder()?);
        let statuses = (report.findings.iter().map(|finding| finding.status))
            .chain(report.gaps.iter().map(|gap| gap.status));
        let entries = identities(report).into_iter().zip(statuses);
        let mut lines: Vec<_> = entries
            .filter(|(_, status)| *status != Status::Suppressed)
            .map(|(entry, _)| line(&entry, &anchor))
            .collect();
        lines.sort_unstable();
        write_atomically(path, |out| write!(out, "{TITLE}2\n{}", lines.concat()))?;
        Ok(lines.len())
    }

    /// Marks the findings and gaps that it lists.
    pub fn apply(&self, report: &mut Report) {
        let mut origins = Origins::new(report, Outside::Disk);
        let mut listed = accepted(&self.findings, &identities(report), |entry| origins.of(entry));
        if !self.functions.is_empty() {
            self.accept_functions(report, &mut origins, &mut listed);
        }
        let statuses = (report.findings.iter_mut().map(|finding| &mut finding.status))
            .chain(report.gaps.iter_mut().map(|gap| &mut gap.status));
        for (status, is_listed) in statuses.zip(listed) {
            if is_listed && *status == Status::Active {
                *status = Status::InBaseline;
            }
        }
    }

    fn accept_functions(&self, report: &Report, origins: &mut Origins<'_>, listed: &mut [bool]) {
        let by_function: Vec<_> =
            report.findings.chunk_by(|a, b| a.function == b.function).collect();
        let identity = |id| Identity {
            file: report.file(id).place.real.clone(),
            function: String::new(),
            rule: String::new(),
            fingerprint: fingerprint(report.code(id)),
        };
        let found: Vec<_> =
            by_function.iter().map(|findings| identity(findings[0].function)).collect();
        // The fingerprint holds the name but not the scopes, which were free to change.
        let unnamed = |entry: &Identity| Identity { function: String::new(), ..entry.clone() };
        let known: Vec<_> = self.functions.iter().map(unnamed).collect();
        let named: std::collections::HashMap<_, _> = known.iter().zip(&self.functions).collect();
        let covered = accepted(&known, &found, |entry| origins.of(named[entry]));
        let findings = by_function.iter().zip(covered).flat_map(|(findings, is_covered)| {
            // Nobody accepted a missing fix by an entry of this format.
            findings.iter().map(move |finding| is_covered && finding.missing_fix().is_none())
        });
        listed
            .iter_mut()
            .zip(findings)
            .for_each(|(is_listed, is_covered)| *is_listed |= is_covered);
    }
}

fn current_folder() -> io::Result<PathBuf> {
    Path::new(".").canonicalize()
}

/// The folder that a baseline's paths start from: the same from wherever in a project it is used.
fn anchor(baseline: &Path, here: &Path) -> PathBuf {
    let folder = here.join(baseline).parent().and_then(|folder| folder.canonicalize().ok());
    let folder = folder.as_deref().unwrap_or(here);
    let top = repository_top(folder).or(repository_top(here));
    top.unwrap_or(if here.starts_with(folder) { folder } else { here }).into()
}

fn line(entry: &Identity, anchor: &Path) -> String {
    let path = entry.file.strip_prefix(anchor).unwrap_or(&entry.file).as_os_str();
    let path = path.as_encoded_bytes().replace(std::path::MAIN_SEPARATOR_STR, "/");
    let Identity { function, rule, fingerprint, .. } = entry;
    format!("{}\t{function}\t{rule}\t{fingerprint:016x}\n", percent_encode(&path, ESCAPED))
}

/// Any white space parts the fields, as an editor may have replaced the tabs.
fn finding_entry(line: &str, anchor: &Path) -> Option<Identity> {
    let (rest, fingerprint) = last_field(line)?;
    let (rest, rule) = last_field(rest)?;
    let (path, function) = rest.split_once(char::is_whitespace)?;
    let path: Vec<u8> = percent_decode_str(path).collect();
    Some(Identity {
        file: anchor.join(path.to_path_lossy()),
        function: function.trim().into(),
        rule: rule.into(),
        fingerprint: hexadecimal(fingerprint, 16)?,
    })
}

/// Format 1 has paths from the folder that the scan ran in.
fn function_entry(line: &str, here: &Path) -> Option<Identity> {
    let (rest, fingerprint) = last_field(line).unwrap_or(("", line));
    let (path, function) = rest.split_once('\t').unwrap_or((rest, ""));
    let file = here.join(path);
    Some(Identity {
        file: file.canonicalize().unwrap_or(file),
        function: plain(function),
        rule: String::new(),
        fingerprint: hexadecimal(fingerprint, 32)?,
    })
}

fn last_field(line: &str) -> Option<(&str, &str)> {
    line.rsplit_once(char::is_whitespace).map(|(rest, last)| (rest.trim_end(), last))
}

fn hexadecimal(field: &str, digits: usize) -> Option<u128> {
    u128::from_str_radix(field, 16).ok().filter(|_| field.len() == digits)
}
