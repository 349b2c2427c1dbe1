use crate::{FLAWED, Folder, HARMLESS};
use std::collections::BTreeSet;

fn flawed(name: &str) -> String {
    FLAWED.replace("greet", name)
}

#[test]
fn a_comment_suppresses_its_own_function_only() {
    let functions = [
        format!("// vulngate: ignore, reviewed\n/* More about it. */\n{}", flawed("above")),
        flawed("inside").replace("name);", "name); /* vulngate:ignore */"),
        flawed("behind").replace("}\n", "} // vulngate: ignore\n"),
        flawed("next"),
        flawed("quoted").replace("char line", "puts(\"// vulngate: ignore\"); char line"),
    ];
    let folder = Folder::new();
    let ran = folder.write("a.c", functions.concat()).run("scan . --format jsonl");
    assert!(ran.err.contains("3 suppressed"), "{}", ran.err);
    assert_eq!(ran.field("name"), ["next", "quoted"]);
    assert!(!folder.run("scan . --format sarif").ok().out.contains("above"));
    assert_eq!(
        (
            folder.run("scan . --fail").code,
            folder.write("a.c", functions[..3].concat()).run("scan . --fail").code
        ),
        (1, 0)
    );
}

#[test]
fn a_baseline_survives_moves_but_not_changes_or_copies() {
    let folder = Folder::new();
    folder.write("a.c", flawed("b") + &flawed("a")).run("scan . --write-baseline known.txt").ok();
    let written = folder.read("known.txt");
    assert!(written.lines().count() == 3 && written.lines().skip(1).is_sorted());
    let new = || folder.run("scan . --baseline known.txt --format jsonl").field("path");
    folder
        .write("known.txt", written.replace('\n', "\r\n"))
        .write("a.c", HARMLESS.to_owned() + &flawed("a").replace('\t', "  /* moved */ "))
        .write("b.c", flawed("b"));
    assert_eq!((new().len(), folder.run("scan . --baseline known.txt --fail").code), (0, 0));
    folder.write("0.c", flawed("a")).write("b.c", flawed("b").replace("[8]", "[4]"));
    assert_eq!(new(), ["0.c", "b.c"]);
    folder.write("known.txt", "a.c\tf\n").run("scan . --baseline known.txt").fails_with("line 1");
}

/// Baselines that a release has written must keep working.
#[test]
fn a_format_1_baseline_still_matches() {
    let folder = Folder::new();
    folder.write("a.c", FLAWED).write(
        "known.txt",
        "# vulngate baseline, format 1\na.c\tgreet\t1d86493213063b263f70151e68c40b68\n",
    );
    assert_eq!(
        (folder.run("scan . --fail").code, folder.run("scan . --fail --baseline known.txt").code),
        (1, 0)
    );
}

#[test]
fn a_diff_limits_the_scan_to_what_it_touches() {
    let folder = Folder::new();
    folder.write("src/a.c", ["a", "b", "c", "d"].map(flawed).concat()).write("src/lib/a.c", FLAWED);
    let hunks = "--- a/src/a.c\n+++ b/src/a.c\n@@ -5,0 +6 @@\n+void b(const char *name)\n@@ -10 +10,0 @@\n-int between;\n@@ -18,2 +18 @@\n \tchar line[8];\n-\tcheck(name);\n";
    for patch in [
        hunks.into(),
        format!("diff --git a/src/a.c b/src/a.c\nindex 1..2 100644\n{hunks}"),
        hunks.replace('\n', "\r\n"),
        hunks.replace('\n', "\r"),
    ] {
        assert_eq!(
            folder
                .write("p.diff", patch)
                .run("scan src --diff p.diff --format jsonl")
                .field("name"),
            ["b", "d"]
        );
    }
    assert_eq!(folder.write("p.diff", "").run("scan src --diff p.diff --fail").code, 0);
    folder
        .write("p.diff", hunks.replace("a.c", "gone.c"))
        .run("scan src --diff p.diff")
        .fails_with("gone.c");
    folder.write("p.diff", "not a patch\n").run("scan src --diff p.diff").fails_with("p.diff");
}

#[test]
fn sarif_fingerprints_are_distinct_and_survive_line_shifts() {
    let (folder, source) =
        (Folder::new(), FLAWED.replace("name);", "name);\n\tstrcpy(line, name);").repeat(2));
    let fingerprints = |source: &str| -> BTreeSet<_> {
        let run =
            &folder.write("my src/a.c", source).run("scan ./ --format sarif").json()["runs"][0];
        assert!(run["tool"]["driver"]["rules"][0]["properties"]["security-severity"].is_string());
        assert_eq!(
            run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "my%20src/a.c"
        );
        let cues = run["results"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|result| result["ruleId"] == "CWE-120");
        cues.map(|result| result["partialFingerprints"].to_string()).collect()
    };
    let before = fingerprints(&source);
    assert_eq!((before.len(), &before), (4, &fingerprints(&format!("\n\n{HARMLESS}{source}"))));
}

#[test]
fn sarif_is_cut_at_githubs_limit_and_says_so() {
    let folder = Folder::new();
    let ran = folder
        .write("a.c", "void f(void) { gets(a); }\n".repeat(25_010))
        .run("scan . --format sarif");
    assert!(ran.err.contains("cut to 25000 of"), "{}", ran.err);
    assert_eq!(ran.json()["runs"][0]["results"].as_array().unwrap().len(), 25_000);
}

#[test]
fn a_baseline_never_replaces_source() {
    let folder = Folder::new();
    folder.write("a.c", FLAWED).write("b.c", FLAWED);
    folder.run("scan --write-baseline a.c b.c").fails_with("a.c is named like a source file");
    assert_eq!(folder.read("a.c"), FLAWED);
}
