//! Duplicates, label conflicts, and what the given splits share.

use super::finding::{Finding, Kind, Severity, by_share, place};
use super::{Material, Side};
use crate::data::Field;
use rustc_hash::FxHashSet;
use vulngate_host::text::thousands;

const DUPLICATES: Kind =
    Kind("duplicates", "Keep one of each before splitting; --write-clean does.");
const NEAR_DUPLICATES: Kind = Kind(
    "near-duplicates",
    "Keep each cluster on one side of any split, as vulngate's own splits do.",
);
const LABEL_CONFLICTS: Kind =
    Kind("label-conflicts", "At least one of the labels is wrong. Check them, or leave both out.");
const CROSS_DUPLICATES: Kind = Kind(
    "cross-split-duplicates",
    "Remove them from the later split, or report results without them.",
);
const CROSS_NEAR: Kind = Kind(
    "cross-split-near-duplicates",
    "Report results without them too; --write-clean removes them.",
);
const CROSS_GROUPS: Kind = Kind(
    "cross-split-groups",
    "Split by commit or CVE; by project to claim results on unseen code.",
);

/// Rows that share a key with an earlier one, each with the first such row.
fn repeats<K: std::hash::Hash + Eq>(
    rows: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<(usize, usize)> {
    let mut firsts = rustc_hash::FxHashMap::default();
    rows.map(|row| (row, *firsts.entry(key(row)).or_insert(row)))
        .filter(|(row, first)| row != first)
        .collect()
}

pub(super) fn within(material: &Material<'_>) -> Vec<Finding> {
    let (data, similar, all) = (material.data, &material.similar, material.data.rows.len());
    // A function and its fix have different labels, so they are never counted as duplicates.
    let key = |of: &[usize], row: usize| (of[row], data.rows[row].vulnerable, material.side(row));
    let copies = repeats(0..all, |row| key(&similar.original, row));
    let is_copy: FxHashSet<_> = copies.iter().map(|(row, _)| *row).collect();
    let near =
        repeats((0..all).filter(|row| !is_copy.contains(row)), |row| key(&similar.cluster, row));
    let report = |kind: Kind, pairs: Vec<(usize, usize)>, shares, what| {
        let places = pairs
            .iter()
            .map(|&(row, first)| format!("{} is like {}", place(data, row), place(data, first)));
        kind.at(
            by_share(pairs.len(), all, shares),
            format!("{} rows {what}", thousands(pairs.len())),
            places,
        )
    };
    let conflicts = material.conflicts();
    let vulnerable = |rows: &mut dyn Iterator<Item = usize>| {
        rows.filter(|&row| data.rows[row].vulnerable).count()
    };
    let severity = by_share(
        vulnerable(&mut conflicts.iter().copied()),
        vulnerable(&mut (0..all)),
        [0.0, 0.02],
    );
    let findings = [
        report(
            DUPLICATES,
            copies,
            [0.005, 0.05],
            "repeat an earlier row, comments and white space aside",
        ),
        report(
            NEAR_DUPLICATES,
            near,
            [0.05, 0.3],
            "nearly repeat an earlier row with the same label",
        ),
        LABEL_CONFLICTS.of_rows(
            severity,
            data,
            &conflicts,
            "rows have code that appears under both labels",
        ),
    ];
    findings.into_iter().flatten().collect()
}

pub(super) fn across(material: &Material<'_>) -> Vec<Finding> {
    let (data, similar, mut findings) = (material.data, &material.similar, Vec::new());
    for (later, earlier) in
        [(Side::Test, Side::Train), (Side::Valid, Side::Train), (Side::Test, Side::Valid)]
    {
        let (rows, seen) = (material.rows_of(later), material.rows_of(earlier));
        let shared = |of: &[usize]| -> Vec<_> {
            let seen: FxHashSet<_> = seen.iter().map(|&row| of[row]).collect();
            rows.iter().copied().filter(|&row| seen.contains(&of[row])).collect()
        };
        // Only training rows are learnt by heart.
        let graded = |count, serious| {
            by_share(
                count,
                rows.len(),
                [0.0, if earlier == Side::Train { serious } else { f64::INFINITY }],
            )
        };
        let (copies, mut near) = (shared(&similar.original), shared(&similar.cluster));
        near.retain(|row| copies.binary_search(row).is_err());
        let what = format!("{later} rows are also in {earlier}, comments and white space aside");
        findings.extend(CROSS_DUPLICATES.of_rows(
            graded(copies.len(), 0.005),
            data,
            &copies,
            &what,
        ));
        let what = format!("more {later} rows have a near duplicate in {earlier}");
        findings.extend(CROSS_NEAR.of_rows(
            by_share(near.len(), rows.len(), [0.05, 0.3]),
            data,
            &near,
            &what,
        ));
        for field in [Field::Commit, Field::Cve, Field::Project] {
            let grouped = shared(&crate::study::plan::groups(data.rows.iter(), Some(field)));
            let severity =
                if field == Field::Project { Severity::Note } else { graded(grouped.len(), 0.005) };
            findings.extend(CROSS_GROUPS.of_rows(
                severity,
                data,
                &grouped,
                &format!("{later} rows share their {field} with {earlier}"),
            ));
        }
    }
    findings
}
