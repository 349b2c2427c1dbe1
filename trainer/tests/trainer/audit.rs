//! Each fault is planted in data that the audit is otherwise quiet on.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::collections::{BTreeMap, BTreeSet};
use vulngate_trainer::audit::{Experiments, Material, Side, Split};
use vulngate_trainer::data::{Columns, Dataset, Field, Row, Source};
use vulngate_trainer::{Progress, Recipe};

const ROWS: usize = 1200;
const SIDES: [Side; 2] = [Side::Train, Side::Test];

/// Distinct functions with random labels.
fn clean() -> Vec<Row> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let row = |line| {
        let mut name = || format!("v{}", rng.random_range(0..500));
        let statements: Vec<_> =
            (0..20).map(|_| format!("\t{} = {}({});\n", name(), name(), name())).collect();
        let code = format!(
            "int {}(void)\n{{\n{}}}\n",
            name(),
            statements[..rng.random_range(12..20)].concat()
        );
        Row {
            code: code.into_bytes().into(),
            vulnerable: rng.random_bool(0.3),
            line,
            ..Row::default()
        }
    };
    (0..ROWS as u64).map(row).collect()
}

fn data(rows: Vec<Row>) -> Dataset {
    Dataset { rows, sources: vec![Source::default(); 2] }
}

fn findings(rows: Vec<Row>) -> BTreeMap<&'static str, usize> {
    let inspection = Material::new(&data(rows), &SIDES, &Progress::hidden())
        .inspect(&Progress::hidden())
        .unwrap();
    inspection.findings.iter().map(|finding| (finding.kind, finding.count)).collect()
}

fn edit(row: &Row, from: &str, to: &str) -> Row {
    Row {
        code: str::from_utf8(&row.code).unwrap().replacen(from, to, 1).into_bytes().into(),
        ..row.clone()
    }
}

/// The findings when changed copies of the first rows are added.
fn with_copies(count: usize, change: impl Fn(&Row) -> Row) -> BTreeMap<&'static str, usize> {
    findings(clean().into_iter().chain(clean()[..count].iter().map(change)).collect())
}

#[test]
fn clean_data_has_no_findings() {
    assert_eq!(findings(clean()), [].into());
}

#[test]
fn copies_are_counted_by_kind() {
    assert_eq!(
        with_copies(7, |row| edit(row, "{", " {  // copied\r\n")),
        [("duplicates", 7)].into()
    );
    assert_eq!(
        with_copies(9, |row| edit(row, "int v", "int other_")),
        [("near-duplicates", 9)].into()
    );
    assert_eq!(
        with_copies(4, |row| Row { vulnerable: !row.vulnerable, ..row.clone() }),
        [("label-conflicts", 8)].into()
    );
    assert_eq!(
        with_copies(5, |row| Row { source: 1, ..edit(row, "\t", "    ") }),
        [("cross-split-duplicates", 5)].into()
    );
    assert_eq!(
        with_copies(6, |row| Row { source: 1, ..edit(row, "int", "long") }),
        [("cross-split-near-duplicates", 6)].into()
    );
    // A function and its fix are a pair.
    assert_eq!(
        with_copies(50, |row| Row { vulnerable: !row.vulnerable, ..edit(row, "{", "{ check();") }),
        [].into()
    );
}

#[test]
fn shared_groups_and_broken_functions_are_counted() {
    let mut rows = clean();
    for (at, row) in rows.iter_mut().enumerate() {
        (row.source, row.metadata) =
            (usize::from(at >= 1000), vec![(Field::Commit, (at % 1190).to_string().into())]);
    }
    (0..3).for_each(|at| rows[at] = edit(&rows[at], "}", ""));
    (3..5).for_each(|at| rows[at] = edit(&rows[at], "}", "}}"));
    assert_eq!(
        findings(rows),
        [("cross-split-groups", 10), ("cut-off-functions", 3), ("unbalanced-functions", 2)].into()
    );
}

#[test]
fn each_shortcut_is_found_and_no_other() {
    let planted = |change: &dyn Fn(&Row) -> Row| -> Vec<_> {
        findings(
            clean()
                .iter()
                .map(|row| if row.vulnerable { change(row) } else { row.clone() })
                .collect(),
        )
        .into_keys()
        .collect()
    };
    assert_eq!(planted(&|row| edit(row, "\t", " \t")), ["formatting-shortcut"]);
    assert_eq!(planted(&|row| edit(row, "{", "{/*X*/")), ["comment-shortcut"]);
    assert_eq!(planted(&|row| edit(row, "int ", "int bad_")), ["name-shortcut"]);
    assert_eq!(
        planted(&|row| edit(row, "(void)", &format!("(int {})", "a".repeat(200)))),
        ["length-shortcut"]
    );
    assert_eq!(
        planted(&|row| Row { metadata: vec![(Field::Cwe, "CWE-120".into())], ..row.clone() }),
        ["metadata-shortcut"]
    );
    let mut sorted = clean();
    sorted.sort_by_key(|row| row.vulnerable);
    assert_eq!(findings(sorted).into_keys().collect::<Vec<_>>(), ["row-order-shortcut"]);
}

#[test]
fn one_function_many_times_over_is_no_trouble() {
    assert_eq!(findings(vec![clean()[0].clone(); 100_000]), [("duplicates", 99_999)].into());
}

#[test]
fn no_group_or_near_duplicate_crosses_a_split_that_we_make() {
    // Rows 300 apart are near copies, and belong to different projects.
    let copy = |at: usize, row: &Row| {
        let date = format!("{}-01-15", 2000 + at % 19);
        let metadata = [(Field::Project, format!("p{}", at % 19)), (Field::Date, date)]
            .map(|(field, value)| (field, value.into()));
        Row {
            metadata: metadata.into_iter().filter(|_| !at.is_multiple_of(50)).collect(),
            line: at as u64 % 300,
            ..edit(row, "int", &format!("type{at}"))
        }
    };
    let originals = clean();
    let data = data((0..420).map(|at| copy(at, &originals[at % 300])).collect());
    let material = Material::new(&data, &SIDES, &Progress::hidden());
    for split in [Split::Random, Split::Grouped(Field::Project), Split::Chronological] {
        let experiments = Experiments {
            split: Some(split),
            folds: 4,
            seeds: vec![1],
            recipe: Recipe::paper(),
            compare: false,
            predictions: vec![],
            claims: vec![],
        };
        for run in material.main_plan(&experiments).unwrap().runs {
            let [training, test] =
                [&run.training, &run.test].map(|rows| rows.iter().map(|&row| &data.rows[row]));
            assert!(
                run.test.len() > 30
                    && training.clone().all(|seen| test.clone().all(|row| row.line != seen.line)),
                "{split:?}"
            );
            let [seen, tested] = [training, test]
                .map(|rows| rows.filter_map(|row| row.get(Field::Date)).collect::<BTreeSet<_>>());
            assert_eq!(seen.is_disjoint(&tested), split != Split::Random);
            assert!(split != Split::Chronological || seen.last() < tested.first());
        }
        let folder = tempfile::tempdir().unwrap();
        let written = material.clean(folder.path(), &experiments).unwrap();
        let cleaned = Dataset::read(
            &["train.jsonl", "test.jsonl"].map(|name| folder.path().join(name)),
            &Columns::default(),
        )
        .unwrap();
        assert_eq!(cleaned.rows.len(), written[0] + written[2]);
        assert!(
            findings(cleaned.rows).keys().all(|kind| !kind.ends_with("split-near-duplicates")),
            "{split:?}"
        );
    }
}
