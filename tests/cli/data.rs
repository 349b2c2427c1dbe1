use crate::{FLAWED, Folder, HARMLESS, run_in};
use serde_json::json;
use vulngate_core::SMALL_MODEL;

#[test]
fn generate_train_inspect_evaluate_and_score() {
    let folder = Folder::new();
    folder.run("generate --out train.csv --rows 500 --noise 0").ok();
    folder.run("generate --out test.jsonl --rows 3000 --noise 0 --seed 2").ok();
    let trained =
        folder.run("train train.csv --recipe paper --focal-gamma 2 --seed 9 --out m.vgm").ok();
    assert!(
        trained.err.contains("code from `func_before`, label from `vul`") && trained.out.is_empty()
    );
    let held = folder.run("inspect --model m.vgm --json").json();
    assert_eq!(
        (&held["recipe"], &held["seed"], &held["text_mode"]),
        (&json!("paper focal=2"), &json!(9), &json!("raw"))
    );
    assert_eq!(
        held["training"]["rows"].as_u64().unwrap() + held["validation"]["rows"].as_u64().unwrap(),
        500
    );

    let figures = folder.run("evaluate test.jsonl --model m.vgm --json").json();
    assert!(
        figures["model"]["f1"].as_f64().unwrap() > 0.9
            && figures["length"]["f1"].as_f64().unwrap() < 0.5,
        "{figures}"
    );
    assert!(folder.run("evaluate test.jsonl --model m.vgm").ok().out.contains("length alone"));
    let scores = folder.run("score test.jsonl --model m.vgm --threads 1").ok().out;
    assert_eq!(scores, folder.run("score test.jsonl --model m.vgm --threads 3").ok().out);
    assert_eq!(
        (
            scores.lines().count(),
            folder.run("score test.jsonl --format csv").ok().out.lines().count()
        ),
        (3003, 3004)
    );
    assert_eq!(folder.run("bench test.jsonl --json").json()["functions"], 3003);
}

#[test]
fn every_row_keeps_its_place_and_scores_as_on_standard_input() {
    let folder = Folder::new();
    let long = FLAWED.repeat(2000);
    folder.write(
        "rows.jsonl",
        [
            json!({ "func": FLAWED }),
            json!({ "func": null }),
            json!({ "func": "" }),
            json!({ "func": long }),
        ]
        .map(|row| format!("{row}\n"))
        .concat(),
    );
    let rows = folder.run("score rows.jsonl").lines();
    let alone = |code: &str| run_in(folder.0.path(), "score -", code.as_bytes()).json();
    assert_eq!([&rows[0], &rows[3]], [&alone(FLAWED), &alone(&long)]);
    assert_eq!(rows[1], rows[2]);
    assert!(rows[1]["logit"].is_null() && rows[0]["gates"].as_array().unwrap().len() == 3);
}

#[test]
fn score_carries_an_identifier_as_it_is() {
    let folder = Folder::new();
    let rows = r#"{"key":340282366920938463463374607431768211455,"func":"a"} {"key":"=a,b"}"#;
    folder.write("rows.jsonl", rows);
    let json = folder.run("score rows.jsonl --id-column key").ok().out;
    assert!(
        json.starts_with(r#"{"id":340282366920938463463374607431768211455,"logit":"#),
        "{json}"
    );
    assert!(json.contains(r#"{"id":"=a,b","logit":null,"#), "{json}");
    let csv = folder.run("score rows.jsonl --id-column key --format csv").ok().out;
    assert!(csv.starts_with("id,logit,") && csv.ends_with("\"'=a,b\",,,,,,\n"), "{csv}");
    folder.run("score rows.jsonl --id-column other").fails_with("no id column");
    folder
        .write("a.csv", "text,x\na,b")
        .run("score a.csv")
        .fails_with("name it with --code-column");
}

#[test]
fn a_threshold_or_a_bound_on_false_alarms_sets_every_verdict() {
    let folder = Folder::new();
    folder.run("generate --out d.csv --rows 600").ok();
    folder.run("train d.csv --recipe paper --threshold 0.25 --out m.vgm").ok();
    let threshold = &folder.run("inspect m.vgm --json").json()["threshold"]["probability"];
    assert!((threshold.as_f64().unwrap() - 0.25).abs() < 0.001, "{threshold}");
    for row in folder.run("score d.csv --model m.vgm --threshold 0.1").lines() {
        assert_eq!(row["flagged"], row["probability"].as_f64().unwrap() >= 0.1);
    }
    let figures =
        |options| folder.run(&format!("evaluate d.csv --model m.vgm --json {options}")).json();
    let bounded = figures("--max-fpr 0.2");
    for ranking in ["model", "length"] {
        assert_eq!(figures("--threshold 0")[ranking]["recall"], 1.0);
        assert!(bounded[ranking]["specificity"].as_f64().unwrap() >= 0.8);
    }
    let scored = folder.run("score d.csv --model m.vgm --max-fpr 0.2 --valid d.csv").lines();
    let flagged = scored.iter().filter(|row| row["flagged"] == true).count() as f64;
    let [recall, precision] =
        ["recall", "precision"].map(|it| bounded["model"][it].as_f64().unwrap());
    assert_eq!(flagged, (bounded["vulnerable"].as_f64().unwrap() * recall / precision).round());
    folder.run("score d.csv --max-fpr 0.2").fails_with("--valid");
}

#[test]
fn pairs_are_reported_where_rows_are_paired() {
    let pair = |id, flawed, fixed| {
        format!(
            "{}\n{}\n",
            json!({ "func": flawed, "target": 1, "pair_id": id }),
            json!({ "func": fixed, "target": 0, "pair_id": id })
        )
    };
    let folder = Folder::new();
    folder.write(
        "pairs.jsonl",
        [
            pair(1, FLAWED, HARMLESS),
            pair(2, FLAWED, HARMLESS),
            pair(3, HARMLESS, FLAWED),
            pair(4, FLAWED, FLAWED),
        ]
        .concat(),
    );
    let pairs = &folder.run("evaluate pairs.jsonl --json").json()["length"]["pairs"];
    assert_eq!(
        (&pairs["count"], &pairs["ordered_correctly"], &pairs["neither_flagged"]),
        (&json!(4), &json!(0.625), &json!(1.0))
    );
}

#[test]
fn bad_data_is_named_and_leaves_the_model_untouched() {
    let rows = |count: usize, label: fn(usize) -> usize| -> String {
        (0..count).map(|at| format!("{{\"func\":\"f{at}\",\"target\":{}}}\n", label(at))).collect()
    };
    let cases = [
        ("{\"func\":\"a\"}\n".into(), "bad.jsonl, line 1: no label column"),
        (rows(50, |_| 0), "bad.jsonl: one class only"),
        (rows(6, |at| at % 2), "bad.jsonl: too few training rows"),
        (rows(50, |at| at % 2) + "{\"func\":", "bad.jsonl, line 51: broken row"),
    ];
    let folder = Folder::new();
    for (text, cause) in cases {
        folder
            .write("m.vgm", "VGM\x1aprecious")
            .write("bad.jsonl", text)
            .run("train bad.jsonl --out m.vgm")
            .fails_with(cause);
        assert_eq!(folder.read("m.vgm"), "VGM\x1aprecious");
    }
    folder.run("train bad.jsonl --out bad.jsonl").fails_with("would be overwritten");
    folder.run("train bad.jsonl --out missing/m.vgm").fails_with("cannot write");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_bad_model_is_named() {
    let folder = Folder::new();
    folder.run("export --format vgm --out m.vgm").ok();
    let mut model = std::fs::read(folder.path("m.vgm")).unwrap();
    assert!(
        folder
            .run("export --name m --model m.vgm")
            .ok()
            .out
            .contains(&format!("m[{}] = {{\n    0x56, 0x47,", model.len()))
    );
    folder
        .write("m.vgm", &model[..999])
        .run("inspect m.vgm")
        .fails_with("m.vgm: the model is truncated");
    model[999] ^= 1;
    folder.write("m.vgm", &model).run("inspect m.vgm").fails_with("corrupt");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    folder.write("rows.jsonl", "{\"func\":\"a\"}\n".repeat(50_000));
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_vulngate"));
    let mut child = command
        .arg("score")
        .arg(folder.path("rows.jsonl"))
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_source_gets_a_header_beside_it() {
    let folder = Folder::new();
    for _ in 0..2 {
        folder.run("export --small --name brain --out model.c").ok();
    }
    let declaration = format!("extern const unsigned char brain[{}];", SMALL_MODEL.len());
    assert!(folder.read("model.c").contains(&declaration));
    assert!(folder.read("model.h").contains(&declaration));
    assert_eq!(
        folder.run("export --small --name brain --format h").ok().out,
        folder.read("model.h")
    );
}

#[test]
fn a_header_of_the_users_is_left_alone() {
    let folder = Folder::new();
    let ran = folder.write("model.h", "int precious;").run("export --out model.c").ok();
    assert!(ran.err.contains("model.h"));
    assert_eq!(folder.read("model.h"), "int precious;");
    assert!(folder.read("model.c").contains("0x56, 0x47, 0x4d"));
}

#[test]
fn the_small_model_is_exported_whole() {
    let folder = Folder::new();
    folder.run("export --small --format vgm --out small.vgm").ok();
    assert_eq!(std::fs::read(folder.path("small.vgm")).unwrap(), SMALL_MODEL);
    folder.run("export --small --model small.vgm").fails_with("cannot be used with");
}

#[test]
fn a_name_that_would_not_compile_is_refused() {
    let folder = Folder::new();
    for name in ["int", "class", "_Bool", "size_t", "__asm__"] {
        folder.run(&format!("export --name {name}")).fails_with("keyword");
    }
    folder.run("export --name 2nd").fails_with("not a C identifier");
    folder.run("export --name integer").ok();
}
