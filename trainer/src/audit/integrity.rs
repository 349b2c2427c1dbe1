//! Rows that are not whole labelled functions.

use super::finding::{Finding, Kind, Severity, by_share};
use crate::data::{Dataset, Source};
use rayon::prelude::*;
use vulngate_core::{DamageKind, IndexedModel};
use vulngate_host::text::thousands;

const EMPTY: Kind =
    Kind("empty-functions", "They are left out here. Check how the data was extracted.");
const UNLABELLED: Kind = Kind("missing-labels", "They are left out here. Never fill labels in.");
const CUT_OFF: Kind =
    Kind("cut-off-functions", "The flaw may be in the missing part. Extract them again.");
const UNBALANCED: Kind = Kind(
    "unbalanced-functions",
    "They are fragments, or hold parts of their neighbours. Extract them again.",
);

/// What the splitter makes of a row.
pub(super) struct Parsed {
    pub name: Vec<u8>,
    damage: Option<DamageKind>,
}

pub(super) fn parse(data: &Dataset, model: &IndexedModel<'_>) -> Vec<Parsed> {
    let parsed = data.rows.par_iter().map_init(
        || Box::new(model.scanner()),
        |scanner, row| {
            let mut name = None;
            let damage = scanner.scan(&row.code, &mut |function| {
                name.get_or_insert_with(|| function.definition.name.to_vec());
            });
            Parsed { name: name.unwrap_or_default(), damage: damage.map(|damage| damage.kind) }
        },
    );
    parsed.collect()
}

pub(super) fn findings(data: &Dataset, parsed: &[Parsed]) -> Vec<Finding> {
    let graded = |count| by_share(count, data.rows.len(), [0.01, 0.2]);
    let left_out = |kind: Kind, lines: fn(&Source) -> &[u64], lack| {
        let places = data.sources.iter().flat_map(|source| {
            lines(source).iter().map(|line| format!("{}:{line}", source.path.display()))
        });
        let places: Vec<_> = places.collect();
        let summary = format!("{} rows have no {lack}", thousands(places.len()));
        kind.at(graded(places.len()).min(Severity::Warning), summary, places.into_iter())
    };
    let damaged = |kind: Kind, kinds: [DamageKind; 2], what| {
        let rows: Vec<_> = (0..parsed.len())
            .filter(|&row| parsed[row].damage.is_some_and(|kind| kinds.contains(&kind)))
            .collect();
        kind.of_rows(graded(rows.len()), data, &rows, what)
    };
    let findings = [
        left_out(EMPTY, |source| &source.without_code, "code"),
        left_out(UNLABELLED, |source| &source.without_label, "label"),
        damaged(
            CUT_OFF,
            [DamageKind::Unclosed, DamageKind::UnclosedComment],
            "rows end with a brace, parenthesis or comment still open",
        ),
        damaged(
            UNBALANCED,
            [DamageKind::Unopened, DamageKind::StrayCode],
            "rows close a brace that they never opened, or have code outside a function",
        ),
    ];
    findings.into_iter().flatten().collect()
}
