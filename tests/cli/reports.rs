use crate::Folder;
use serde_json::Value;
use std::collections::BTreeMap;

pub fn report(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(&format!("{name}/report.json"))).unwrap()
}

pub fn records(folder: &Folder, name: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(folder.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_old_report_whole() {
    let folder = Folder::new();
    folder.run("generate --rows 300 --out a.csv").ok();
    folder.run("audit a.csv --data-only --split lineage --out out").ok();
    let files = || ["out/folds.csv", "out/report.html"].map(|name| folder.read(name));
    let old = files();
    std::fs::remove_file(folder.path("out/report.json")).unwrap();
    std::os::unix::fs::symlink("/dev/full", folder.path("out/report.json")).unwrap();
    folder
        .run("audit a.csv --data-only --split project --out out")
        .fails_with("report.json: No space left");
    assert!(files() == old);
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 4);
}

#[test]
fn reproduce_writes_a_report_that_its_predictions_bear_out() {
    let folder = Folder::new();
    folder.run("reproduce --out r --rows 5000 --sample 900 --folds 2 --seeds 1,2").ok();
    let report = report(&folder, "r");
    let mut outcomes = BTreeMap::<_, [[f64; 2]; 2]>::new();
    for row in records(&folder, "r/predictions.csv")
        .iter()
        .filter(|row| row["protocol"] == "fold-local" && row["model"] == "gated fusion")
    {
        outcomes.entry((row["seed"].clone(), row["fold"].clone())).or_default()
            [usize::from(row["label"] == "1")][usize::from(row["flagged"] == "1")] += 1.0;
    }
    let macro_f1 = |[[tn, fp], [fn_, tp]]: &[[f64; 2]; 2]| {
        tp / (2.0 * tp + fp + fn_) + tn / (2.0 * tn + fp + fn_)
    };
    let recomputed = outcomes.values().map(macro_f1).sum::<f64>() / 4.0;
    let stated = report["macro_f1"].as_f64().unwrap();
    assert!(
        (recomputed - stated).abs() < 1e-9
            && (stated - report["noise_ceiling"].as_f64().unwrap()).abs() < 0.03,
        "{recomputed} and {stated}"
    );
    assert_eq!(
        [0, 1, 2].map(|at| report["protocols"][at]["runs"].as_array().unwrap().len()),
        [4, 4, 6]
    );
    let page = folder.read("r/report.html");
    assert!(
        page.contains("<svg")
            && page.contains("hard-coded")
            && !page.contains("not drawn")
            && !page.contains("<script")
            && !page.contains(" src=")
    );
    folder.run("evaluate r/data.csv --model r/model.vgm").ok();

    // An audit in its place leaves only its own files, and its input.
    folder.run("audit r/data.csv --data-only --out r").ok();
    let exists = |name| folder.path("r").join(name).exists();
    assert_eq!(["data.csv", "model.vgm", "predictions.csv"].map(exists), [true, false, false]);
}

#[test]
fn reproduce_without_noise_blames_no_inverted_labels() {
    let run = "reproduce --out r --rows 600 --sample 400 --folds 2 --seeds 1 --noise 0";
    let lead = Folder::new().run(run).ok().out;
    assert!(
        lead.contains("No label is inverted") && !lead.contains("measures the inverted"),
        "{lead}"
    );
    assert!(lead.contains("no verdict here is about the paper"), "{lead}");
}

#[test]
fn a_report_replaces_only_a_report() {
    let folder = Folder::new();
    folder.run("generate --rows 300 --out a.csv").ok();
    folder.run("export --format vgm --out out.vgm").ok();
    folder.write("out/model.vgm", std::fs::read(folder.path("out.vgm")).unwrap());
    folder.write("out/predictions.csv", "row,probability\n");
    folder.run("audit a.csv --data-only --out out").ok();
    assert!(folder.path("out/model.vgm").exists() && folder.path("out/predictions.csv").exists());
    let good = folder.read("out/report.html");
    folder.run("audit a.csv --out out").fails_with("predictions.csv: it exists and is not");
    std::fs::remove_file(folder.path("out/predictions.csv")).unwrap();
    for mistake in ["--predictions m=typo.csv", "--split chronological --date-column Summary"] {
        assert_eq!(folder.run(&format!("audit a.csv {mistake} --out out")).code, 2);
        assert!(folder.read("out/report.html") == good, "{mistake}");
    }
}

#[test]
fn an_outside_model_gets_its_threshold_as_ours_do_or_is_not_compared_at_one() {
    let folder = Folder::new();
    folder.run("generate --out d.csv --rows 600").ok();
    folder.run("audit d.csv --data-only --split project --out a").ok();
    // It ranks perfectly, and never reaches 0.5.
    let timid = |name: &str, row: &BTreeMap<String, String>| match &*row["fold"] {
        "train" => String::new(),
        fold => format!("{},{name}{fold},0.{}\n", row["row"], row["label"]),
    };
    let judge = |options: &str, name| {
        let rows: String =
            records(&folder, "a/folds.csv").iter().map(|row| timid(name, row)).collect();
        folder.write("p.csv", format!("row,fold,probability\n{rows}"));
        folder
            .run(&format!("audit d.csv --data-only {options} --predictions timid=p.csv --out b"))
            .ok();
        report(&folder, "b")["protocols"][0]["models"].clone()
    };
    let models = judge("--split project", "renamed ");
    assert_eq!([&models[0]["f1"], &models[1]["f1"]], [1.0, 0.0]);
    assert_eq!([&models[1]["name"], &models[2]["name"]], ["timid, at 0.5", "length alone"]);
    assert_eq!(judge("--split project --threshold 0.5", "")[0]["f1"], 0.0);

    folder.run("generate --out t.csv --rows 200 --seed 2").ok();
    folder.run("audit d.csv --test t.csv --data-only --out a").ok();
    let lead = &judge("--test t.csv", "")[0]["minus_length"]["low"];
    assert!(lead["macro_f1"].is_null() && lead["pr_auc"].as_f64().unwrap() > 0.0, "{lead}");
    let page = folder.read("b/report.html");
    assert!(
        page.contains("not comparable") && !page.contains(">worse<") && !page.contains("on trust")
    );
}

#[cfg(unix)]
#[test]
fn a_piped_input_has_the_checksum_of_its_bytes() {
    let folder = Folder::new();
    let rows = b"func,target\na,1\n";
    crate::run_in(folder.0.path(), "audit /dev/stdin --data-only --out a", rows).ok();
    assert_eq!(
        report(&folder, "a")["files"][0]["sha256"],
        "835c26837c6d6cae73a4fb15eec68829a381ecc7a958a6bcf58698ff12a3ba20"
    );
}

#[test]
fn audit_takes_outside_predictions_and_claims_and_refuses_mismatches() {
    let folder = Folder::new();
    folder.run("generate --out d.csv --rows 900").ok();
    assert_eq!(folder.run("audit d.csv --data-only --fail --split lineage --out a").code, 1);
    let kinds: Vec<_> = report(&folder, "a")["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["kind"].clone())
        .collect();
    assert!(
        kinds.contains(&"near-duplicates".into()) && kinds.contains(&"row-order-shortcut".into()),
        "{kinds:?}"
    );

    let folds = records(&folder, "a/folds.csv");
    let oracle: String = folds
        .iter()
        .map(|row| {
            format!(
                "{};{};0,{}\n",
                row["row"],
                row["label"],
                if row["label"] == "1" { 9 } else { 1 }
            )
        })
        .collect();
    folder.write(
        "claims.csv",
        "Model,Metric,Value\nOracle,F1,100%\noracle,AUC,0.6\nLineVul,F1,0.91\n",
    );
    let audit = |rows: &str| {
        let command = "audit d.csv --split lineage --recipe paper --no-ablations --predictions oracle=p.csv --claims claims.csv --out a";
        folder.write("p.csv", format!("row;label;probability\n{rows}")).run(command)
    };
    audit(&oracle).ok();
    assert!(folder.read("a/report.html").contains("taken on trust"));
    let verdicts: Vec<_> = report(&folder, "a")["claims"]
        .as_array()
        .unwrap()
        .iter()
        .map(|claim| claim["verdict"].clone())
        .collect();
    assert_eq!(verdicts, ["reproduced", "contradicted", "unsupported"]);
    audit(oracle.split_once('\n').unwrap().1).fails_with("has none for seed 42");
    audit(&oracle.repeat(2)).fails_with("is predicted twice");
    audit(&oracle.replace(";1;", ";0;")).fails_with("another label");
    audit(&oracle.replace("0,9", "9")).fails_with("not a number from 0 to 1");
}

#[test]
fn users_text_stays_text_in_a_report_and_inputs_are_never_overwritten() {
    let folder = Folder::new();
    let rows: String = (0..60)
        .map(|at| format!("int f{at}() {{}},{},</svg><script>&{}\n", at % 2, at % 3))
        .collect();
    folder
        .write("train.jsonl", "")
        .write("d.csv", format!("func,target,project\n{rows}"))
        .run("audit d.csv --recipe paper --no-ablations --out a")
        .ok();
    let page = folder.read("a/report.html");
    assert!(page.contains("script") && !page.contains("<script"));
    folder
        .run("audit train.jsonl --data-only --write-clean . --out a")
        .fails_with("would be overwritten");
}
