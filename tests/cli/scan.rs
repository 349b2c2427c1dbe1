use crate::{FLAWED, Folder, HARMLESS, cases, run_in};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

fn expected(name: &str) -> BTreeSet<String> {
    std::fs::read_to_string(cases(name).join("expected.tsv"))
        .unwrap()
        .lines()
        .skip(1)
        .map(Into::into)
        .collect()
}

fn text<'a>(function: &'a Value, field: &str) -> &'a str {
    function[field].as_str().unwrap()
}

#[test]
fn the_split_cases_are_found_exactly() {
    let ran = run_in(&cases("split"), "scan . --all --format jsonl", b"");
    assert!(!ran.err.contains("unbalanced"), "{}", ran.err);
    let found = ran.lines();
    let lines = found.iter().map(|f| {
        format!("{}\t{}\t{}\t{}", text(f, "path"), text(f, "name"), f["line"], f["end_line"])
    });
    assert_eq!((lines.collect::<BTreeSet<_>>(), found.len()), (expected("split"), 119));
    for name in [
        "store::Shelf::Bin::clear",
        "Tile::Edge::open",
        "SYSCALL_DEFINE2(poke)",
        "TEST(Ring)",
        "Box::count",
    ] {
        assert!(found.iter().any(|function| function["qualified_name"] == name), "{name}");
    }
}

#[test]
fn unusual_heads_have_their_own_names_and_all_damage_is_listed() {
    let scan = |name| run_in(&cases("names"), &format!("scan {name} --all --format jsonl"), b"");
    let in_c = ["atomic", "bit_int", "class", "in_ram", "requires", "template", "with$dollar"];
    assert_eq!(scan("c-names.c").field("name"), in_c);
    assert_eq!(scan("com-method.h").field("qualified_name"), ["CTile::Release"]);
    assert_eq!(scan("free-lambda.cc").cue_lines().len(), 3);
    for (name, line) in [("macro-ctor-name.cpp", 2), ("macro-ctor.cpp", 4), ("macro-dtor.cpp", 2)] {
        assert_eq!(scan(name).lines()[0]["start_line"], line, "{name}");
    }
    assert_eq!(scan("three-damaged-places.c").err.matches("unbalanced").count(), 3);
}

#[test]
fn textbook_flaws_have_their_cues_and_outscore_their_fixes() {
    let found = run_in(&cases("textbook"), "scan . --all --format jsonl", b"").lines();
    let cues = found.iter().flat_map(|f| {
        f["cues"].as_array().unwrap().iter().map(|cue| {
            format!("{}\t{}\t{}", text(f, "path").replace('\\', "/"), text(cue, "cwe"), cue["line"])
        })
    });
    assert_eq!(
        cues.collect::<BTreeSet<_>>(),
        expected("textbook").iter().map(|line| format!("flawed/{line}")).collect()
    );
    let logit = |path: String| {
        found.iter().find(|f| Path::new(text(f, "path")) == Path::new(&path)).unwrap()["logit"]
            .as_f64()
    };
    let ordered = (1..=12)
        .filter(|pair| logit(format!("flawed/{pair:02}.c")) > logit(format!("fixed/{pair:02}.c")))
        .count();
    assert!(ordered >= 10, "{ordered} of 12");
}

#[test]
fn a_function_scores_the_same_through_scan_and_score_even_next_to_damage() {
    let folder = Folder::new();
    let paper = include_bytes!("../../core/tests/golden/v1-paper.vgm");
    folder.write("paper.vgm", paper).write(
        "a.c",
        format!(
            "#include <a.h>\nint x;\nDECLARE(y)\n{FLAWED}int cut(void) {{\n\tif (x) {{\n{HARMLESS}"
        ),
    );
    for model in ["", " --model paper.vgm"] {
        let found = folder.run(&format!("scan a.c --all --format jsonl{model}")).lines();
        for (name, code) in [("greet", FLAWED), ("one", HARMLESS)] {
            let alone =
                run_in(folder.0.path(), &format!("score -{model}"), code.trim_end().as_bytes())
                    .json();
            assert_eq!(
                found.iter().find(|function| function["name"] == name).unwrap()["logit"],
                alone["logit"],
                "{name}{model}"
            );
        }
    }
}

#[test]
fn encodings_and_line_ends_change_neither_lines_nor_scores() {
    let (folder, source) = (Folder::new(), format!("/* é */\n{FLAWED}"));
    let units = || format!("\u{feff}{source}").encode_utf16().collect::<Vec<_>>().into_iter();
    folder
        .write("plain.c", &source)
        .write("crlf.C", source.replace('\n', "\r\n"))
        .write("bom.cpp", format!("\u{feff}{source}"));
    folder.write("latin1.c", source.chars().map(|c| c as u8).collect::<Vec<_>>());
    folder
        .write("le.c", units().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .write("be.h", units().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let found = folder.run("scan . --format jsonl").lines();
    assert_eq!(found.len(), 6);
    assert!(
        found.iter().all(|f| f["logit"] == found[0]["logit"]
            && f["line"] == 2
            && f["cues"][0]["line"] == 5)
    );
}

#[test]
fn ignores_and_excludes_are_honoured_and_nothing_else_is_lost_silently() {
    let folder = Folder::new();
    for name in ["src/a.c", "src/.hidden/b.c", "src/build/c.c", "src/vendor/d.c", "src/e_test.c"] {
        folder.write(name, FLAWED);
    }
    folder
        .write("src/.gitignore", "build/\n")
        .write("src/blob.c", [0; 99])
        .write("src/open.c", "int f() {")
        .write("src/notes.txt", FLAWED);
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path("src/loop")).unwrap();
    let ran = folder.run("scan src src/a.c --exclude vendor --exclude *_test.c --format jsonl");
    assert!(
        ran.err.contains("blob.c: skipped: binary") && ran.err.contains("open.c:1: unbalanced"),
        "{}",
        ran.err
    );
    assert_eq!(
        ran.field("path").iter().map(Path::new).collect::<Vec<_>>(),
        ["src/.hidden/b.c", "src/a.c"].map(Path::new)
    );
    assert_eq!(
        folder.run("scan src --no-ignore --exclude src/vendor/** --format jsonl").lines().len(),
        4
    );
    folder.run("scan missing").fails_with("missing");
    folder.run("scan src/blob.c").fails_with("no C or C++ source file");
    folder.write("docs/a.txt", "").run("scan docs").fails_with("no C or C++ source file");
}

#[test]
fn the_top_is_the_same_at_any_thread_count() {
    let folder = Folder::new();
    for file in 0..40 {
        folder.write(
            format!("{file}.c"),
            (0..90)
                .map(|at| {
                    format!(
                        "int f{at}(int n) {{ {} }}\n",
                        "n += g(n);".repeat((at * 7 + file) % 23)
                    )
                })
                .collect::<String>(),
        );
    }
    let all = folder.run("scan . --all --format jsonl --threads 1").lines();
    assert!(
        all.len() == 3600
            && all.is_sorted_by(|a, b| a["priority"].as_f64() >= b["priority"].as_f64())
    );
    assert_eq!(folder.run("scan . --top 30 --format jsonl --threads 4").lines(), all[..30]);
    assert_eq!(
        folder.run("scan . --threads 1").ok().out,
        folder.run("scan . --threads 3").ok().out
    );
}

#[test]
fn explain_points_at_the_flaw() {
    let folder = Folder::new();
    folder.write("a.c", format!("{HARMLESS}{FLAWED}"));
    let explained = folder.run("explain a.c:7 --json").json();
    let strongest =
        explained["lines"].as_array().unwrap().iter().max_by(|a, b| {
            a["attribution"].as_f64().partial_cmp(&b["attribution"].as_f64()).unwrap()
        });
    assert_eq!((&explained["name"], &strongest.unwrap()["line"]), (&json!("greet"), &json!(8)));
    let shown = folder.run("explain a.c").ok().out;
    assert!(shown.contains("gates:") && shown.contains("^ CWE-120"), "{shown}");
    folder.run("explain a.c:99").fails_with("no function at line 99");
}
