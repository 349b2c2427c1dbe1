//! A scan as SARIF 2.1.0, as GitHub and GitLab take it.

use super::outline::is_secondary;
use super::words::{describe_gap, level, message};
use crate::accept::{Identity, identities};
use crate::report::{Evidence, Finding, Report};
use crate::tree::{Place, repository_top};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;
use vulngate_core::Level;
use vulngate_host::text::{json_line, plain};
use xxhash_rust::xxh3::xxh3_64;

/// Both services keep no more.
const MAX_RESULTS: usize = 5000;
const MAX_NOTICES: usize = 1000;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Writes the active findings, the most important first. Returns what it says of any that were cut.
pub fn write_sarif(out: &mut impl Write, report: &Report) -> io::Result<Option<String>> {
    let mut entries = by_importance(report);
    let cut = entries.split_off(entries.len().min(MAX_RESULTS));
    let cut = describe_cut(&cut);
    let rules: BTreeMap<_, _> = entries.iter().map(|it| (it.finding.rule(), it.finding)).collect();
    let rule_ids: Vec<_> = rules.keys().copied().collect();
    let here = Path::new(".").canonicalize()?;
    let results = entries.iter().map(|entry| {
        let rule_index = rule_ids.partition_point(|id| *id < entry.finding.rule());
        result(report, entry, rule_index, &here)
    });
    let gaps = report.open_gaps().take(MAX_NOTICES).map(|gap| describe_gap(report, gap));
    let notice = |level, text: &str| json!({ "level": level, "message": { "text": inert(text) } });
    let notices = (gaps.chain(cut.clone()).map(|text| notice("warning", &text)))
        .chain(report.notes.iter().map(|text| notice("note", text)));
    let driver = json!({
        "name": "vulngate",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.into_values().map(rule).collect::<Value>(),
    });
    let invocation = json!({
        "executionSuccessful": true,
        "toolExecutionNotifications": notices.collect::<Value>(),
    });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "invocations": [invocation],
            "results": results.collect::<Value>(),
        }],
    });
    json_line(out, &log).map(|()| cut)
}

struct Entry<'r> {
    finding: &'r Finding,
    identity: Identity,
    /// Counts, from 1, the findings so far that have this identity.
    repeat: usize,
}

fn by_importance(report: &Report) -> Vec<Entry<'_>> {
    let mut repeats = HashMap::new();
    let mut entries = Vec::new();
    for (finding, identity) in report.findings.iter().zip(identities(report)) {
        let repeat = *repeats.entry(identity.clone()).and_modify(|seen| *seen += 1).or_insert(1);
        if finding.is_active() {
            entries.push(Entry { finding, identity, repeat });
        }
    }
    let priority = |entry: &Entry<'_>| report.priority(entry.finding.function);
    entries.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
    entries.sort_by_cached_key(|Entry { finding, .. }| {
        (Reverse(finding.level()), finding.cue().is_some(), is_secondary(report, finding.function))
    });
    entries
}

fn describe_cut(cut: &[Entry<'_>]) -> Option<String> {
    let count = |level| cut.iter().filter(|entry| entry.finding.level() == level).count();
    (!cut.is_empty()).then(|| {
        format!(
            "SARIF is cut to {MAX_RESULTS} of {} results. Left out: errors {}, warnings {}, scores {}.",
            MAX_RESULTS + cut.len(),
            count(Some(Level::Error)),
            count(Some(Level::Warning)),
            count(None)
        )
    })
}

fn result(report: &Report, entry: &Entry<'_>, rule_index: usize, here: &Path) -> Value {
    let Entry { finding, identity, repeat } = entry;
    let uri = uri(&report.file(finding.function).place, here);
    let at = |line| json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } });
    let name = report.qualified_name(finding.function);
    let notes = finding.cue().into_iter().flat_map(|cue| cue.notes());
    let related = (1..).zip(notes).map(|(id, note)| {
        let text = format!("{} here", note.role.describe());
        json!({ "id": id, "physicalLocation": at(note.line), "message": { "text": text } })
    });
    let Identity { function, rule, fingerprint, .. } = identity;
    let hash = xxh3_64(format!("{uri} {function} {rule} {fingerprint}").as_bytes());
    json!({
        "ruleId": finding.rule(),
        "ruleIndex": rule_index,
        "level": level(finding),
        "message": { "text": inert(&message(report, finding)) },
        "locations": [{
            "physicalLocation": at(report.line(finding)),
            "logicalLocations": [{ "fullyQualifiedName": name, "kind": "function" }],
        }],
        "relatedLocations": related.collect::<Value>(),
        // Not `primaryLocationLineHash`: GitHub's upload computes that, and warns of any other value.
        "partialFingerprints": { "vulngateFinding/v1": format!("{hash:016x}:{repeat}") },
    })
}

fn rule(finding: &Finding) -> Value {
    let mut tags = vec!["security".to_owned()];
    let (title, reason, remedy) = match &finding.evidence {
        Evidence::MissingFix(fix) => (
            inert(&format!("lacks the fix for {} in {}", fix.id, fix.project)),
            "The function matches a version from before a security fix.",
            "Update the library, or apply the fix.",
        ),
        Evidence::Cue(cue) => {
            tags.push(format!("external/cwe/cwe-{:03}", cue.kind.cwe()));
            (inert(cue.kind.describe()), cue.kind.reason(), cue.kind.remedy())
        }
        Evidence::Score => (
            "the model scores this function above its threshold".into(),
            "It resembles functions that needed security fixes.",
            "Read it before the others.",
        ),
    };
    let severity = match finding.level() {
        Some(Level::Error) => "8.0",
        Some(Level::Warning) => "6.0",
        None => "3.0",
    };
    let mut rule = json!({
        "id": finding.rule(),
        "shortDescription": { "text": title },
        "fullDescription": { "text": reason },
        "help": { "text": remedy },
        "defaultConfiguration": { "level": level(finding) },
        "properties": { "security-severity": severity, "tags": tags },
    });
    if let Some(link) = finding.missing_fix().and_then(|fix| fix.link.as_ref()) {
        rule["helpUri"] = json!(link);
    }
    rule
}

/// A user's text for a message, where brackets would make a link and braces a placeholder.
fn inert(text: &str) -> String {
    plain(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

/// From the top of the repository, where the services look; outside one, from the current folder
/// or else the scanned one.
fn uri(place: &Place, here: &Path) -> String {
    let bases = [repository_top(here), repository_top(&place.real), Some(here)];
    let relative = bases.into_iter().flatten().find_map(|base| place.real.strip_prefix(base).ok());
    let parts = relative.unwrap_or(&place.within).iter();
    let parts = parts.map(|part| percent_encode(part.as_encoded_bytes(), RESERVED).to_string());
    parts.collect::<Vec<_>>().join("/")
}
