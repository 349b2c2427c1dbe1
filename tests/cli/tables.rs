//! The tables in `tests/cases/tables`, each of which stands for a kind of file or fault.

use crate::Folder;
use crate::reports::{records, report};
use serde_json::{Value, json};
use std::path::Path;

fn with(names: &[&str]) -> Folder {
    let folder = Folder::new();
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/tables");
    for name in names {
        folder.write(name, std::fs::read(cases.join(name)).unwrap());
    }
    folder
}

fn objects(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn predictions_made_on_other_folds_are_refused() {
    let folder = with(&["plain.csv", "preds_random_folds.csv"]);
    let audit = |split, file| {
        folder.run(&format!(
            "audit plain.csv --data-only --split {split} --predictions m={file} --out a"
        ))
    };
    audit("random", "preds_random_folds.csv").ok();
    audit("project", "preds_random_folds.csv").fails_with("made on other folds");
    folder.write(
        "unnamed.csv",
        folder.read("preds_random_folds.csv").replacen("protocol", "note", 1),
    );
    audit("project", "unnamed.csv").fails_with("made on other folds");
}

#[test]
fn undated_rows_are_counted_and_the_rest_keep_their_columns() {
    let folder = with(&["undated.csv"]);
    let ran =
        folder.run("audit undated.csv --data-only --split chronological --write-clean c --out a");
    assert!(ran.ok().out.contains("300 without a date"));
    assert_eq!(report(&folder, "a")["clean"]["dropped"], json!({ "no-date": 300 }));
    let rows = records(&folder, "a/rows.csv");
    let given = records(&folder, "undated.csv");
    assert!(rows.iter().map(|row| &row["id"]).eq(given.iter().map(|row| &row["my_id"])));
    for side in ["train", "valid", "test"] {
        let placed = given.iter().zip(&rows).filter(|(_, row)| row["split"] == side);
        let expected = placed.map(|(row, _)| {
            let mut object = json!(row);
            object["target"] = json!(u8::from(row["target"] == "1"));
            object
        });
        let written = objects(&folder, &format!("c/{side}.jsonl"));
        assert!(!written.is_empty() && written.into_iter().eq(expected), "{side}");
    }
}

#[test]
fn clean_splits_are_read_back_as_they_were_meant() {
    let folder = Folder::new();
    let row = |file: usize, at: usize| {
        let code = format!("int f{file}_{at}();");
        format!(
            "{}\n",
            json!({ "body": code, "func": "?", "bad": at % 2, "repo": "p", "pair_id": at / 2 })
        )
    };
    for file in 0..2 {
        folder.write(format!("{file}.jsonl"), (0..40).map(|at| row(file, at)).collect::<String>());
    }
    let names = "--code-column body --label-column bad --project-column repo";
    folder.run(&format!("audit 0.jsonl 1.jsonl {names} --data-only --write-clean c --out a")).ok();
    let first = &objects(&folder, "c/train.jsonl")[0];
    assert_eq!([&first["original_func"], &first["project"], &first["repo"]], ["?", "p", "p"]);
    assert_eq!(folder.run("evaluate c/train.jsonl --json").json()["model"]["pairs"]["count"], 32);
}

#[test]
fn dates_are_read_for_certain_or_not_at_all() {
    let folder = with(&["dt_ymd2.csv", "epoch.jsonl", "plain.csv"]);
    let audit =
        |name| folder.run(&format!("audit {name} --data-only --split chronological --out a"));
    audit("dt_ymd2.csv").fails_with("line 2: the date \"18/01/26\" is ambiguous");
    let splits = |name| -> Vec<_> {
        audit(name).ok();
        records(&folder, "a/rows.csv").into_iter().map(|row| row["split"].clone()).collect()
    };
    assert_eq!(splits("epoch.jsonl"), splits("plain.csv"));
}

#[test]
fn columns_that_give_the_label_away_are_reported() {
    let found =
        with(&["leaky_column.csv"]).run("audit leaky_column.csv --data-only --out a").ok().out;
    let named = found.lines().filter(|line| line.contains("gives the label away"));
    let named: Vec<_> = named.filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(named, ["add_lines", "patch"]);
}

#[test]
fn publishers_files_are_read() {
    let folder = with(&["bigvul.json", "lz4.parquet", "paired.jsonl", "empty.csv"]);
    let evaluate = |name| folder.run(&format!("evaluate {name} --json")).json();
    assert_eq!(evaluate("bigvul.json")["rows"], 2);
    assert_eq!(evaluate("lz4.parquet")["rows"], 80);
    assert_eq!(evaluate("paired.jsonl")["model"]["pairs"]["count"], 3);
    let scored = folder.run("score empty.csv").lines();
    assert!(scored[0]["logit"].is_null() && scored[1]["logit"].is_number());
}

#[test]
fn a_file_that_is_no_table_is_called_so() {
    for name in ["d.xlsx", "dump.sql", "lfs-pointer.csv"] {
        let ran = with(&[name]).run(&format!("score {name}"));
        assert!(!ran.err.contains("--code-column"), "{}", ran.err);
        ran.fails_with("not a table");
    }
}
