//! A scan as SARIF 2.1.0, within GitHub's limits.

use super::{Finding, Report, cue_lines, text, top_lines};
use crate::terminal::{json_line, note, percent, plain};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use vulngate_core::{CueKind, IndexedModel};
use vulngate_host::source::fingerprint;
use vulngate_scan::explain::Explainer;

/// GitHub rejects a run with more.
const MAX_RESULTS: usize = 25_000;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A cue's kind, or `None` for the model's own verdict.
type Rule = Option<CueKind>;

struct Entry<'a> {
    function: &'a Finding,
    rule: Rule,
    line: u32,
    message: String,
    /// Of the line's text, so that a result keeps its identity when others come and go.
    context: u128,
}

pub fn write(
    out: &mut impl Write,
    report: &Report,
    model: &IndexedModel<'_>,
    roots: &[PathBuf],
) -> io::Result<()> {
    let mut entries = entries(report, model);
    let total = report
        .findings()
        .map(|function| function.cues.len() + usize::from(function.score.flagged))
        .sum::<usize>();
    let mut notices = text::problems(report);
    notices.truncate(1000);
    if total > MAX_RESULTS {
        let cut = format!(
            "SARIF is cut to {MAX_RESULTS} of {total} results: cues first, then the highest scores"
        );
        note(&cut);
        notices.push(cut);
    }
    entries.sort_by_key(|entry| (entry.function.file, entry.line));
    let rules: Vec<_> =
        entries.iter().map(|entry| entry.rule).collect::<BTreeSet<_>>().into_iter().collect();
    let bases: Vec<_> = [PathBuf::from(".")]
        .iter()
        .chain(roots)
        .filter_map(|base| base.canonicalize().ok())
        .collect();
    let (mut uris, mut repeats) = (HashMap::new(), HashMap::new());
    let results = entries.iter().map(|&Entry { function, rule, line, ref message, context }| {
        let uri = &*uris.entry(function.file).or_insert_with(|| uri(&report.files[function.file], &bases));
        // Hexadecimal, because a fingerprint passes over what looks like a comment.
        let identity = format!("{uri} {:x?} {} {context}", function.qualified_name.as_bytes(), rule_id(rule));
        let hash = fingerprint(identity.as_bytes()) as u64;
        let repeat = repeats.entry(hash).and_modify(|seen| *seen += 1).or_insert(1);
        let end_line = if rule.is_some() { line } else { function.end_line };
        json!({
            "ruleId": rule_id(rule),
            "ruleIndex": rules.partition_point(|known| *known < rule),
            "level": level(rule),
            "message": { "text": message },
            "locations": [{
                "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line, "endLine": end_line } },
                "logicalLocations": [{ "fullyQualifiedName": function.qualified_name, "kind": "function" }],
            }],
            "partialFingerprints": { "primaryLocationLineHash": format!("{hash:016x}:{repeat}") },
        })
    });
    let notices = notices
        .iter()
        .map(|text| json!({ "level": "warning", "message": { "text": inert(text) } }));
    let run = json!({
        "tool": { "driver": {
            "name": "vulngate",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.iter().map(|&rule| describe(rule)).collect::<Vec<_>>(),
        } },
        "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notices.collect::<Vec<_>>() }],
        "results": results.collect::<Vec<_>>(),
    });
    json_line(
        out,
        &json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] }),
    )
}

fn entries<'a>(report: &'a Report, model: &IndexedModel<'_>) -> Vec<Entry<'a>> {
    let cued: Vec<_> = report.findings().filter(|function| !function.cues.is_empty()).collect();
    let contexts = report.with_code(&cued, |function, code| {
        cue_lines(function, code).into_iter().map(fingerprint).collect::<Vec<_>>()
    });
    let cues = cued.iter().zip(contexts).flat_map(|(&function, contexts)| {
        function.cues.iter().zip(contexts).map(move |(cue, context)| {
            let message =
                format!("In {}: {}.", inert(&function.qualified_name), cue.kind.describe());
            Entry { function, rule: Some(cue.kind), line: cue.line, message, context }
        })
    });
    let mut entries: Vec<_> = cues.take(MAX_RESULTS).collect();
    let scored: Vec<_> = report
        .findings()
        .filter(|function| function.score.flagged)
        .take(MAX_RESULTS - entries.len())
        .collect();
    let explainer = Explainer::new(model);
    let messages = report.with_code(&scored, |function, code| {
        let lines: Vec<_> = top_lines(&explainer, function, code).iter().map(|(line, _)| line.to_string()).collect();
        let (name, probability) = (inert(&function.qualified_name), percent(function.score.probability));
        format!("{name} scores {probability}, over the model's threshold. Lines that raise it most: {}.", lines.join(", "))
    });
    let entry = |(function, message): (&'a Finding, _)| Entry {
        function,
        rule: None,
        line: function.line,
        message,
        context: 0,
    };
    entries.extend(scored.into_iter().zip(messages).map(entry));
    entries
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

/// Relative to the current folder, which in CI is the repository; else to the scanned one.
fn uri(path: &Path, bases: &[PathBuf]) -> String {
    let is_plain = path.components().all(|part| matches!(part, Component::Normal(_)));
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let within = bases
        .iter()
        .find_map(|base| real.strip_prefix(base).ok().filter(|rest| rest.file_name().is_some()));
    let relative = if is_plain {
        path
    } else {
        within.unwrap_or_else(|| Path::new(real.file_name().unwrap_or_default()))
    };
    let parts =
        relative.iter().map(|part| percent_encode(part.as_encoded_bytes(), RESERVED).to_string());
    parts.collect::<Vec<_>>().join("/")
}

fn rule_id(rule: Rule) -> String {
    rule.map_or("model-score".into(), |kind| format!("CWE-{}", kind.cwe()))
}

fn level(rule: Rule) -> &'static str {
    if rule.is_some() { "warning" } else { "note" }
}

fn describe(rule: Rule) -> Value {
    let (severity, advice) = match rule {
        None => {
            ("3.0", "It resembles functions that needed security fixes. Read it before the others.")
        }
        Some(CueKind::Gets) => ("9.0", "Use fgets."),
        Some(CueKind::Command) => {
            ("8.0", "Run the program without a shell, or check what goes into the command.")
        }
        Some(CueKind::UnboundedCopy) => {
            ("7.0", "Check the length first, or use a function that takes the size.")
        }
        Some(CueKind::Format) => ("7.0", "Pass the text as the argument of \"%s\"."),
        Some(CueKind::AllocationOverflow) => {
            ("6.0", "Check the factors first, or use calloc or reallocarray.")
        }
        Some(_) => ("7.5", "Release the memory once, after its last use."),
    };
    let title =
        rule.map_or("the model scores this function above its threshold", CueKind::describe);
    let tags = ["security".to_owned()]
        .into_iter()
        .chain(rule.map(|kind| format!("external/cwe/cwe-{:03}", kind.cwe())));
    json!({
        "id": rule_id(rule),
        "shortDescription": { "text": title },
        "fullDescription": { "text": format!("{title}. {advice}") },
        "help": { "text": advice },
        "defaultConfiguration": { "level": level(rule) },
        "properties": { "security-severity": severity, "tags": tags.collect::<Vec<_>>() },
    })
}
