use crate::Folder;
use serde_json::Value;
use std::collections::BTreeMap;

fn report(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(&format!("{name}/report.json"))).unwrap()
}

fn records(folder: &Folder, name: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(folder.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_old_report_whole() {
    let folder = Folder::new();
    folder.run("generate --rows 300 --out a.csv").ok();
    folder.write("out/folds.csv", "old").write("out/report.html", "old");
    std::os::unix::fs::symlink("/dev/full", folder.path("out/report.json")).unwrap();
    folder
        .run("audit a.csv --data-only --split random --out out")
        .fails_with("report.json: No space left");
    assert_eq!([folder.read("out/folds.csv"), folder.read("out/report.html")], ["old"; 2]);
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 3);
}

#[test]
fn reproduce_writes_a_report_that_its_predictions_bear_out() {
    let folder = Folder::new();
    folder.run("reproduce --out r --rows 5000 --sample 900 --folds 2 --seeds 1,2").ok();
    let (report, mut outcomes) = (report(&folder, "r"), BTreeMap::<_, [[f64; 2]; 2]>::new());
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
    let (recomputed, stated) =
        (outcomes.values().map(macro_f1).sum::<f64>() / 4.0, report["macro_f1"].as_f64().unwrap());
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
