//! Drives the program as a user does, and reads what it wrote as the audit does.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Output};
use vulngate_trainer::data::{Columns, Dataset};
use vulngate_trainer::study::{Outside, Plan};

const ROWS: usize = 80;

/// Both classes have the same tokens, so only their order gives the label away.
fn write_data(folder: &Path) {
    let (mut data, mut folds) =
        ("func,target\n".to_string(), "protocol,seed,row,label,fold\n".to_string());
    for row in 0..ROWS {
        let (label, fold) = (row % 2, if row < 60 { "train" } else { "test" });
        let body = ["read free", "free read"][label];
        writeln!(data, "f{row} {body} {}end,{label}", "other ".repeat(row % 3)).unwrap();
        writeln!(folds, "given,1,{row},{label},{fold}").unwrap();
    }
    std::fs::write(folder.join("data.csv"), data).unwrap();
    std::fs::write(folder.join("folds.csv"), folds).unwrap();
}

fn train(folder: &Path, network: &str) -> Output {
    let rest = "data.csv --folds folds.csv --out out.csv --check-every 30 --patience 0";
    let mut program = Command::new(env!("CARGO_BIN_EXE_vulngate-baselines"));
    program.current_dir(folder).arg(network).args(rest.split(' ')).output().unwrap()
}

fn learns(network: &str) {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    write_data(folder.path());
    let output = train(folder.path(), network);
    assert!(String::from_utf8_lossy(&output.stdout).contains("macro F1 1.0000"), "{output:?}");
    let rows = Dataset::read(&[file("data.csv")], &Columns::default()).unwrap().rows;
    let plan = Plan::read(&file("folds.csv"), &rows).unwrap();
    Outside::read(network, &file("out.csv"), &rows, &plan).unwrap();
}

#[test]
fn the_cnn_learns() {
    learns("cnn");
}

#[test]
fn the_bilstm_learns() {
    learns("bilstm");
}

#[test]
fn the_transformer_learns() {
    learns("transformer");
}

#[test]
fn folds_of_other_data_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    write_data(folder.path());
    std::fs::write(folder.path().join("data.csv"), "func,target\na,1\nb,0\n").unwrap();
    let output = train(folder.path(), "cnn");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 2: the folds do not match"));
    assert!(!folder.path().join("out.csv").exists());
}
