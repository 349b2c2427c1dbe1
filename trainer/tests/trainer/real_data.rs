//! Checks on the public data sets, in the folder that `VULNGATE_DATA` names. Run them with
//! `cargo test --workspace -- --ignored`.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};
use std::path::PathBuf;
use vulngate_core::{BUILTIN_MODEL, IndexedModel, Model};
use vulngate_trainer::audit::{Finding, Kind, Material, Severity, Side};
use vulngate_trainer::data::{Columns, Dataset};
use vulngate_trainer::evaluation::{Metrics, predict, score_all};
use vulngate_trainer::fit::{Partition, Prepared};
use vulngate_trainer::study::diagnostics::Rounding;
use vulngate_trainer::{Progress, Recipe};

fn read(names: &[&str]) -> Dataset {
    let folder = PathBuf::from(
        std::env::var_os("VULNGATE_DATA").expect("VULNGATE_DATA names the data folder"),
    );
    Dataset::read(
        &names.iter().map(|name| folder.join(name)).collect::<Vec<_>>(),
        &Columns::default(),
    )
    .unwrap()
}

fn findings(data: &Dataset) -> Vec<Finding> {
    Material::new(data, &[Side::Train, Side::Test], &Progress::hidden())
        .inspect(&Progress::hidden())
        .findings
}

/// Trains on PrimeVul, checks the rounding on valid, and returns its PR-AUC there.
fn train(recipe: &Recipe) -> f64 {
    let (training, validation) =
        (read(&["primevul/train.jsonl.zst"]), read(&["primevul/valid.jsonl.zst"]));
    let validation = validation.examples();
    let partition = Partition::new(&training.examples(), Some(&validation), recipe.seed).unwrap();
    let prepared = Prepared::fit(&partition, recipe, &Progress::hidden()).unwrap();
    let fitted = prepared.train(recipe, &Progress::hidden()).unwrap();
    let predictions =
        predict(&IndexedModel::new(Model::from_bytes(&fitted.bytes).unwrap()), &validation);
    let rounding = Rounding::of(&fitted, &prepared.features.transform(&validation), &predictions);
    println!("{}: {}", recipe.name, serde_json::to_string(&rounding).unwrap());
    assert!(rounding.share_within_0_05 >= 0.999 && rounding.pr_auc_difference.abs() <= 0.002);
    Metrics::of(&predictions).pr_auc
}

#[test]
#[ignore = "needs VULNGATE_DATA"]
fn the_shipped_models_have_the_figures_of_the_model_card() {
    let test = read(&["primevul/test.jsonl.zst"]);
    let card = include_str!("../../../docs/model.md");
    for (bytes, size) in crate::shipped::SHIPPED {
        let model = IndexedModel::new(Model::from_bytes(bytes).unwrap());
        let Metrics { f1, pr_auc, vd_s, .. } = Metrics::of(&predict(&model, &test.examples()));
        let cells = [
            format!("| {:.1} (", 100.0 * f1),
            format!("| {pr_auc:.3} ("),
            format!("| {:.1} (", 100.0 * vd_s),
        ];
        let is_its_row = |line: &str| cells.iter().all(|cell| line.contains(cell));
        assert!(card.lines().any(is_its_row), "{size:?}: {cells:?}");
    }
}

#[test]
#[ignore = "needs VULNGATE_DATA"]
fn the_default_recipe_beats_length() {
    // Length has 0.12 here.
    let pr_auc = train(&Recipe { teachers: 2, ..Recipe::default() });
    assert!(pr_auc > 0.18, "{pr_auc}");
}

#[test]
#[ignore = "needs VULNGATE_DATA"]
fn the_paper_recipe_does_as_the_reference_does() {
    // benches/reference.py has 0.096 here, from other initial weights.
    let pr_auc = train(&Recipe::paper());
    assert!((0.08..0.125).contains(&pr_auc), "{pr_auc}");
}

#[test]
#[ignore = "needs VULNGATE_DATA"]
fn the_index_and_the_tables_agree_on_real_code() {
    let (data, paper) = (
        read(&["primevul/valid.jsonl.zst"]),
        include_bytes!("../../../core/tests/golden/v1-paper.vgm"),
    );
    for model in [BUILTIN_MODEL, paper].map(|bytes| Model::from_bytes(bytes).unwrap()) {
        let indexed = score_all(&IndexedModel::new(model.clone()), &data.examples());
        assert!(data.rows.iter().map(|row| model.score(&row.code)).eq(indexed));
    }
}

#[test]
#[ignore = "needs VULNGATE_DATA"]
fn the_audit_finds_the_known_leaks() {
    let found = findings(&read(&["primevul/train.jsonl.zst", "primevul/test.jsonl.zst"]));
    assert!(
        found.iter().any(|finding| finding.kind == Kind::CrossSplitDuplicates
            && finding.count.abs_diff(907) < 10)
    );
    let found = findings(&read(&["bigvul/all.jsonl.zst"]));
    assert!(
        found.iter().any(|finding| finding.kind == Kind::FormattingShortcut
            && finding.severity == Severity::Serious)
    );
}

#[test]
#[ignore = "needs VULNGATE_DATA"]
fn the_audit_is_quiet_on_distinct_functions_with_random_labels() {
    let (mut data, mut rng) =
        (read(&["primevul/train.jsonl.zst"]), Xoshiro256PlusPlus::seed_from_u64(1));
    data.rows.shuffle(&mut rng);
    let mut seen = std::collections::HashSet::new();
    data.rows.truncate(5000);
    data.rows.retain(|row| seen.insert(vulngate_host::source::fingerprint(&row.code)));
    data.rows.iter_mut().for_each(|row| row.vulnerable = rng.random_bool(0.1));
    // Real functions do resemble each other now and then, and PrimeVul cuts some of them off.
    let loud: Vec<_> = findings(&data)
        .into_iter()
        .filter(|finding| finding.severity != Severity::Note)
        .map(|finding| finding.kind)
        .collect();
    assert!(loud.iter().all(|kind| *kind == Kind::CutOffFunctions), "{loud:?}");
}

#[test]
#[ignore = "needs VULNGATE_DATA"]
fn the_publishers_own_layouts_are_read() {
    let data = read(&["formats/big-vul-sample.csv", "formats/primevul-sample.jsonl"]);
    let count = |source| {
        [true, false].map(|class| {
            data.rows.iter().filter(|row| row.source == source && row.vulnerable == class).count()
        })
    };
    assert_eq!([count(0), count(1)], [[100, 100], [43, 107]]);
    assert!(data.sources[0].columns.iter().any(|(_, name)| name == "func_before"));
}
