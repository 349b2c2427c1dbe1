//! What a finding or a gap is known by, from one scan to the next. Baselines of format 2 store it.

use super::statements::{statement_at, statements};
use crate::file::File;
use crate::report::{Cause, Finding, Gap, Report};
use rayon::prelude::*;
use std::path::PathBuf;
use vulngate_core::{Damage, DamageKind};
use vulngate_host::source::digest;
use vulngate_host::text::plain;
use xxhash_rust::xxh3::xxh3_64;

const GAP_RULE: &str = "unscanned";
/// Stands for the function of a gap that is in none.
pub(super) const NO_FUNCTION: &str = "-";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    /// The file's real path.
    pub file: PathBuf,
    pub function: String,
    pub rule: String,
    /// Of a cue's statement, or of the code in a gap.
    pub fingerprint: u128,
}

/// One for each of the report's findings, and then one for each of its gaps.
pub(crate) fn identities(report: &Report) -> Vec<Identity> {
    let by_function = report.findings.par_chunk_by(|a, b| a.function == b.function);
    let mut all: Vec<_> =
        by_function.flat_map_iter(|findings| of_findings(report, findings)).collect();
    all.extend(report.gaps.iter().map(|gap| of_gap(report, gap)));
    all
}

/// They are all in one function.
fn of_findings(report: &Report, findings: &[Finding]) -> Vec<Identity> {
    let id = findings[0].function;
    let file = report.file(id);
    let statements = match findings.iter().any(|finding| finding.cue().is_some()) {
        true => statements(&file.text, report.function(id).bytes()),
        false => Vec::new(),
    };
    let identity = |finding: &Finding| {
        let statement =
            finding.cue().and_then(|cue| statement_at(&statements, cue.offset as usize));
        Identity {
            file: file.place.real.clone(),
            function: plain(report.qualified_name(id)),
            rule: plain(finding.rule()),
            fingerprint: statement.map_or(0, |at| short(digest(&file.text[at.bytes.clone()]))),
        }
    };
    findings.iter().map(identity).collect()
}

fn of_gap(report: &Report, gap: &Gap) -> Identity {
    let (function, fingerprint) = match &gap.cause {
        Cause::Skipped(_) => (NO_FUNCTION.into(), 0),
        Cause::Damaged { file, damage } => {
            (NO_FUNCTION.into(), of_lost_code(&report.files[*file as usize], *damage))
        }
        Cause::TooLarge(id) => (plain(report.qualified_name(*id)), 0),
    };
    Identity { file: report.place(gap).real.clone(), function, rule: GAP_RULE.into(), fingerprint }
}

/// Covers all that was lost, so that accepting a gap does not accept what is later put into it.
fn of_lost_code(file: &File, damage: Damage) -> u128 {
    let line = file.line_bytes(damage.line);
    if damage.kind == DamageKind::UnclosedComment {
        let rest =
            file.text[line.start..].iter().copied().filter(|byte| !byte.is_ascii_whitespace());
        return xxh3_64(&rest.collect::<Vec<_>>()).into();
    }
    let next = file.functions.partition_point(|function| function.end_line < damage.line);
    let lost = match file.functions.get(next) {
        // The function around it was scanned.
        Some(function) if function.start_line <= damage.line => line,
        after => {
            let start = file.functions[..next].last().map_or(0, |before| before.bytes().end);
            start..after.map_or(file.text.len(), |after| after.bytes().start).max(start)
        }
    };
    short(digest(&file.text[lost]))
}

/// Half the bits tell one function's statements apart, and keep a baseline's lines short.
fn short(digest: u128) -> u128 {
    (digest as u64).into()
}
