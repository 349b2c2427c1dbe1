//! Drives the program as a user does, and reads what it wrote as the audit does.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Output};
use vulngate_trainer::data::{Columns, Dataset};
use vulngate_trainer::study::{Outside, Plan};

const ROWS: usize = 80;

/// Both classes have the same tokens, so only their order gives the label away.
const BY_ORDER: [&str; 2] = ["read free", "free read"];
const BY_WORD: [&str; 2] = ["read read read read read", "free free free free free"];

fn write_data(folder: &Path, bodies: [&str; 2]) {
    let (mut data, mut folds) =
        ("func,target\n".to_string(), "protocol,seed,row,label,fold\n".to_string());
    for row in 0..ROWS {
        let (label, fold) = (row % 2, if row < 60 { "train" } else { "test" });
        let body = bodies[label];
        writeln!(data, "f{row} {body} {}end,{label}", "other ".repeat(row % 3)).unwrap();
        writeln!(folds, "given,1,{row},{label},{fold}").unwrap();
    }
    std::fs::write(folder.join("data.csv"), data).unwrap();
    std::fs::write(folder.join("folds.csv"), folds).unwrap();
}

/// The networks that have no pretrained encoder ignore it.
fn train(folder: &Path, network: &str) -> Output {
    let rest = "data.csv --folds folds.csv --out out.csv --patience 0";
    // A linear head needs more batches, and they cost little.
    let batches = if network == "encoder" { "400" } else { "40" };
    let encoder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/encoders/roberta-old-torch");
    let mut program = Command::new(env!("CARGO_BIN_EXE_vulngate-baselines"));
    program.current_dir(folder).arg(network).args(rest.split(' '));
    program
        .args(["--check-every", batches, "--encoder", encoder, "--cache", "cache"])
        .output()
        .unwrap()
}

#[derive(serde::Deserialize)]
struct Prediction {
    label: u8,
    probability: f64,
    flagged: u8,
}

fn learns(network: &str, bodies: [&str; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    write_data(folder.path(), bodies);
    let output = train(folder.path(), network);
    assert!(output.status.success(), "{output:?}");
    let mut table = csv::Reader::from_path(file("out.csv")).unwrap();
    let mut predictions: Vec<Prediction> = table.deserialize().map(Result::unwrap).collect();
    predictions.sort_by(|a, b| a.probability.total_cmp(&b.probability).then(b.label.cmp(&a.label)));
    assert!(predictions.is_sorted_by_key(|one| one.label), "{output:?}");
    // The threshold comes from ten rows, and may fall just inside a class.
    assert!(predictions.iter().filter(|one| one.flagged != one.label).count() <= 1, "{output:?}");
    let rows = Dataset::read(&[file("data.csv")], &Columns::default()).unwrap().rows;
    let plan = Plan::read(&file("folds.csv"), &rows).unwrap();
    Outside::read(network, &file("out.csv"), &rows, &plan).unwrap();
}

#[test]
fn the_cnn_learns() {
    learns("cnn", BY_ORDER);
}

#[test]
fn the_bilstm_learns() {
    learns("bilstm", BY_ORDER);
}

#[test]
fn the_transformer_learns() {
    learns("transformer", BY_ORDER);
}

#[test]
fn the_linear_head_learns() {
    learns("encoder", BY_WORD);
}

#[test]
fn the_hybrid_learns() {
    learns("hybrid", BY_ORDER);
}

#[test]
fn a_second_run_encodes_only_what_is_missing_and_predicts_the_same() {
    let folder = tempfile::tempdir().unwrap();
    write_data(folder.path(), BY_ORDER);
    let predictions = |new_chunks: usize| {
        let output = train(folder.path(), "encoder");
        let progress = String::from_utf8_lossy(&output.stderr);
        assert!(progress.contains(&format!("new chunks: {new_chunks}\n")), "{progress}");
        std::fs::read(folder.path().join("out.csv")).unwrap()
    };
    let first = predictions(ROWS);
    let mut cached = folder.path().join("cache");
    while cached.is_dir() {
        cached = cached.read_dir().unwrap().next().unwrap().unwrap().path();
    }
    std::fs::remove_file(cached).unwrap();
    assert_eq!(predictions(1), first);
}

#[test]
fn folds_of_other_data_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    write_data(folder.path(), BY_ORDER);
    std::fs::write(folder.path().join("data.csv"), "func,target\na,1\nb,0\n").unwrap();
    let output = train(folder.path(), "cnn");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 2: the folds do not match"));
    assert!(!folder.path().join("out.csv").exists());
}
