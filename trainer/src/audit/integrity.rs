//! Rows that are not whole labelled functions.

use super::finding::{Finding, Grades, Involved, Kind, Severity};
use crate::data::{Dataset, Field};
use rayon::prelude::*;
use std::ops::Range;
use vulngate_core::{DamageKind, IndexedModel};
use vulngate_host::text::thousands;

const GRADES: Grades = Grades { warning: 0.01, serious: 0.2 };

/// What the splitter makes of a row.
#[derive(Default)]
pub(super) struct Parsed {
    /// That of its first function.
    pub name: Vec<u8>,
    /// From the start of its first function to the end of its last.
    pub span: Option<Range<usize>>,
    pub damage: Option<DamageKind>,
}

pub(super) fn parse(data: &Dataset, model: &IndexedModel<'_>) -> Vec<Parsed> {
    let parsed = data.rows.par_iter().map_init(
        || Box::new(model.scanner()),
        |scanner, row| {
            let mut parsed = Parsed::default();
            let damage = scanner.scan(&row.code, &mut |function| {
                let bytes = function.definition.bytes.clone();
                if let Some(span) = &mut parsed.span {
                    span.end = bytes.end;
                } else {
                    parsed.name = function.definition.name.to_vec();
                    parsed.span = Some(bytes);
                }
            });
            Parsed { damage: damage.map(|damage| damage.kind), ..parsed }
        },
    );
    parsed.collect()
}

pub(super) fn findings(data: &Dataset, parsed: &[Parsed]) -> Vec<Finding> {
    let left_out = |kind, field: Field| {
        let places = data.sources.iter().flat_map(|source| {
            let lines = source.lines_without(field).into_iter();
            lines.map(|line| format!("{}:{line}", source.path.display()))
        });
        let places: Vec<_> = places.collect();
        let summary = format!("{} rows have no {field}", thousands(places.len()));
        Finding::at(kind, Severity::Warning, summary, places.into_iter())
    };
    let damaged = |kind, damages: [DamageKind; 2], what| {
        let has_it =
            |&row: &usize| parsed[row].damage.is_some_and(|found| damages.contains(&found));
        let rows: Vec<_> = (0..parsed.len()).filter(has_it).map(Involved::alone).collect();
        let summary = format!("{} rows {what}", thousands(rows.len()));
        Finding::of_rows(kind, GRADES.of(rows.len(), parsed.len()), summary, data, rows)
    };
    let findings = [
        left_out(Kind::EmptyFunctions, Field::Code),
        left_out(Kind::MissingLabels, Field::Label),
        damaged(
            Kind::CutOffFunctions,
            [DamageKind::Unclosed, DamageKind::UnclosedComment],
            "end with a brace, parenthesis or comment still open",
        ),
        damaged(
            Kind::UnbalancedFunctions,
            [DamageKind::Unopened, DamageKind::StrayCode],
            "close a brace that they never opened, or have code outside a function",
        ),
    ];
    findings.into_iter().flatten().collect()
}
