//! What `scan` prints.

use crate::{FLAWED, Folder, HARMLESS, run_in};
use serde_json::Value;
use std::collections::BTreeSet;

fn results(log: &Value) -> &Vec<Value> {
    log["runs"][0]["results"].as_array().unwrap()
}

fn place(result: &Value) -> &Value {
    &result["locations"][0]["physicalLocation"]
}

#[test]
fn text_has_findings_first_copies_once_and_tests_last() {
    let folder = Folder::new();
    let tested = FLAWED.replace("greet", "check").replace("name);", "name); gets(line);");
    folder.write("a.c", FLAWED).write("b.c", FLAWED.replace('\t', "  ")).write("c.c", HARMLESS);
    let out = folder.write("tests/t.c", tested).run("scan").ok().out;
    let first = out.lines().nth(1).unwrap();
    assert!(first.starts_with("a.c:4:") && first.ends_with("(2 identical copies)"), "{out}");
    let order = out.split("Read first").nth(1).unwrap();
    assert!(order.contains("  3. check") && !out.contains("b.c:4"), "{out}");
    assert_eq!(folder.run("scan --all --format jsonl").lines().len(), 4);
}

#[test]
fn html_shows_the_source_as_text_and_needs_no_network() {
    let folder = Folder::new();
    let source = FLAWED.replace("name);", "name); /* <script>alert(1)</script> */");
    let page = folder.write("src/a&b.c", source).run("scan --format html").ok().out;
    assert!(page.contains("href=\"#file0\"") && page.contains("id=\"file0\""));
    assert!(page.contains("alert(1)") && page.contains("char line[8];"));
    assert!(!page.contains("<script") && !page.contains("a&b") && !page.contains("src="));
}

#[cfg(unix)]
#[test]
fn users_text_stays_text() {
    let folder = Folder::new();
    let source = "TEST(\"\u{9b}[x](y)\")\n{\n\tgets(line); /* \u{1b}]0;title\u{7} \u{202e} */\n}\n";
    folder.write("=cmd \u{1b}[31m#%.c", source);
    for format in ["text", "jsonl", "csv", "sarif", "html"] {
        let out = folder.run(&format!("scan . --format {format}")).ok().out;
        let is_inert = |c: char| c == '\n' || !(c.is_control() || c == '\u{202e}');
        assert!(out.contains("TEST") && out.chars().all(is_inert), "{out:?}");
    }
    assert!(folder.run("scan . --format csv").out.lines().nth(1).unwrap().starts_with("'=cmd"));
    let log = folder.run("scan . --format sarif").json();
    assert!(results(&log)[0]["message"]["text"].as_str().unwrap().contains("\\[x\\]"));
    assert_eq!(place(&results(&log)[0])["artifactLocation"]["uri"], "%3Dcmd%20%1B%5B31m%23%25.c");
    folder.run("scan . --write-baseline known.txt").ok();
    folder.run("scan . --baseline known.txt --fail").ok();
}

#[test]
fn sarif_fingerprints_are_distinct_and_survive_line_shifts() {
    let folder = Folder::new();
    let source = "void f(void)\n{\n\tgets(a);\n\tgets(a);\n}\n".repeat(2);
    let fingerprints = |source: &str| -> BTreeSet<_> {
        let log = folder.write("a.c", source).run("scan ./ --threshold 1 --format sarif").json();
        assert!(
            log["runs"][0]["tool"]["driver"]["rules"][0]["properties"]["security-severity"]
                .is_string()
        );
        assert!(!log.to_string().contains("primaryLocationLineHash"));
        results(&log).iter().map(|result| result["partialFingerprints"].to_string()).collect()
    };
    let before = fingerprints(&source);
    assert_eq!(before.len(), 4);
    assert_eq!(before, fingerprints(&format!("\n\n{HARMLESS}{source}")));
}

#[test]
fn sarif_paths_start_at_the_repository_and_a_function_stands_at_its_name() {
    let folder = Folder::new();
    folder.write(".git/HEAD", "").write("my src/a.c", "static int\none(void)\n{\n}\n");
    let log = run_in(&folder.path("my src"), "scan --threshold 0 --format sarif", b"").json();
    let place = place(&results(&log)[0]);
    assert_eq!(place["artifactLocation"]["uri"], "my%20src/a.c");
    assert_eq!(place["region"], serde_json::json!({ "startLine": 2 }));
}

#[test]
fn sarif_keeps_the_most_important_and_says_what_it_cut() {
    let folder = Folder::new();
    folder.write("a.c", "void f(char *a) { system(a); }\n".repeat(5010));
    let ran =
        folder.write("z.c", "void g(void) { gets(a); }").run("scan --threshold 1 --format sarif");
    assert!(
        ran.err.contains("cut to 5000 of 5011 results. Left out: errors 0, warnings 11"),
        "{}",
        ran.err
    );
    let log = ran.json();
    assert!(results(&log).len() == 5000 && results(&log)[0]["level"] == "error");
}
