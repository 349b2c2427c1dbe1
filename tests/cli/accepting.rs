//! Ignore comments and baselines.

use crate::{FLAWED, Folder, HARMLESS, cases, run_in};

const TWO_FLAWS: &str = "void ask(char *a, char *b)\n{\n\tgets(a);\n\tgets(b);\n}\n";

/// The lines of the cues that are reported in this source.
fn reported(source: &str) -> Vec<u64> {
    Folder::new().write("a.c", source).run("scan . --format jsonl").cue_lines()
}

fn with_baseline(source: &str) -> Folder {
    let folder = Folder::new();
    folder.write("src/a.c", source).run("scan . --write-baseline known.txt").ok();
    folder
}

fn gate(folder: &Folder, paths: &str) -> i32 {
    folder.run(&format!("scan {paths} --baseline known.txt --fail")).code
}

#[test]
fn a_comment_covers_its_own_statement() {
    for (comment, expected) in [
        ("gets(a); /* vulngate: ignore */", &[4][..]),
        ("/* vulngate:ignore */ gets(a);", &[4]),
        ("// vulngate: ignore, reviewed\n\t// More about it.\n\tgets(a);", &[6]),
        ("// vulngate: ignore\n\tif (a)\n\t\tgets(\n\t\t\ta);", &[7]),
        ("gets(\n\t\ta); // vulngate: ignore CWE-242", &[5]),
        ("gets(a); // vulngate: ignore CWE-120", &[3, 4]),
        ("// vulngate: ignore\n\n\tgets(a);", &[5, 6]),
        ("if (a) { // vulngate: ignore\n\tgets(a); }", &[4, 5]),
        ("gets(a); puts(\"// vulngate: ignore\");", &[3, 4]),
        ("gets(a); // Write vulngate: ignore to accept this.", &[3, 4]),
    ] {
        let source = TWO_FLAWS.replace("gets(a);", comment);
        assert_eq!(reported(&source), expected, "{comment}");
        assert_eq!(reported(&source.replace('\n', "\r\n")), expected, "{comment}");
    }
}

#[test]
fn a_comment_at_a_functions_head_or_end_covers_that_function() {
    for covered in [
        format!("/* vulngate: ignore */\n/* More about it. */\n{TWO_FLAWS}"),
        TWO_FLAWS.replace("*b)", "*b) // vulngate: ignore"),
        TWO_FLAWS.replace("}\n", "}; // vulngate: ignore\n"),
    ] {
        let folder = Folder::new();
        assert_eq!(folder.write("a.c", &covered).run("scan . --fail").code, 0, "{covered}");
        let ran = folder.write("a.c", covered + FLAWED).run("scan . --format jsonl");
        assert!(ran.err.contains("2 suppressed"), "{}", ran.err);
        assert_eq!(ran.field("name"), ["greet"]);
    }
}

#[test]
fn stray_markers_cover_nothing() {
    let cues =
        |name| run_in(&cases("gate"), &format!("scan {name} --format jsonl"), b"").cue_lines();
    assert_eq!(cues("ign_blank.c"), [8]);
    assert_eq!(cues("ign_class.cc"), [4, 8]);
    assert_eq!(cues("ign_include.c"), [5]);
    assert!(cues("ign_next.c").contains(&5) && !cues("ign_next.c").contains(&4));
    assert_eq!(cues("ign_one_line.c"), [6]);
}

#[test]
fn a_baseline_survives_edits_moves_and_fixes() {
    let folder = with_baseline(TWO_FLAWS);
    let written = folder.read("known.txt");
    assert!(written.lines().skip(1).is_sorted() && written.matches("\tgets\t").count() == 2);
    folder.write("known.txt", written.replace('\n', "\r\n").replace('\t', "  "));
    for edited in [
        TWO_FLAWS.replace("\tgets(b);\n", ""),
        TWO_FLAWS.replace("gets(b);", "log_it(a);\n\tif (b) {\n\t\tgets( b ); /* old */\n\t}"),
        TWO_FLAWS.replace("ask", "renamed"),
        HARMLESS.to_owned() + &TWO_FLAWS.replace('\n', " "),
    ] {
        assert_eq!(gate(folder.write("src/a.c", &edited), "."), 0, "{edited}");
    }
    folder.write("src/a.c", HARMLESS).write("lib/moved.c", TWO_FLAWS);
    assert_eq!([gate(&folder, "."), gate(&folder, "lib")], [0, 0]);
    assert_eq!(run_in(&folder.path("lib"), "scan . --fail --baseline ../known.txt", b"").code, 0);
}

#[test]
fn a_baseline_covers_no_copy_and_nothing_new() {
    let folder = with_baseline(TWO_FLAWS);
    folder.write("0/copy.c", TWO_FLAWS);
    assert_eq!(folder.run("scan . --baseline known.txt --format jsonl").field("path").len(), 1);
    assert_eq!([gate(&folder, "src"), gate(&folder, "0")], [0, 1]);
    for edited in [
        TWO_FLAWS.replace("gets(b);", "gets(b);\n\tgets(b);"),
        TWO_FLAWS.replace("gets(b);", "gets(b + 1);"),
        TWO_FLAWS.replace("\tgets(b);\n", "") + "void other(char *b) { gets(b); }",
    ] {
        assert_eq!(gate(folder.write("src/a.c", &edited), "src"), 1, "{edited}");
    }
}

#[test]
fn white_space_in_a_string_is_code() {
    let source = "void ask(char *a) { check(gets(a), \"rm -rf /tmp/a\"); }";
    assert_eq!(
        gate(with_baseline(source).write("src/a.c", source.replace("/tmp", "/ tmp")), "."),
        1
    );
}

/// Baselines that a release has written must keep working.
#[test]
fn stored_baselines_still_match() {
    for stored in [
        "# vulngate baseline, format 1\na.c\tgreet\t1d86493213063b263f70151e68c40b68\n",
        "# vulngate baseline, format 2\na.c\tgreet\tunbounded-copy\ta5ba0c8fcb37dd2f\n",
    ] {
        let folder = Folder::new();
        folder.write("a.c", FLAWED).write("known.txt", stored);
        assert_eq!([folder.run("scan . --fail").code, gate(&folder, ".")], [1, 0]);
        assert_eq!(gate(folder.write("sub/copy.c", FLAWED), "sub"), 1);
        assert_eq!(gate(folder.write("a.c", HARMLESS), "sub"), 0);
    }
}

#[test]
fn a_bad_baseline_names_its_fault() {
    let folder = Folder::new();
    let run = |text| {
        folder.write("a.c", FLAWED).write("known.txt", text).run("scan . --baseline known.txt")
    };
    run("\na.c\tf\n").fails_with("line 2");
    run("# vulngate baseline, format 3\n").fails_with("newer format 3");
}

#[test]
fn unscanned_code_fails_until_it_is_accepted() {
    let lost = format!("{HARMLESS}/* never closed\n{FLAWED}");
    for (name, text) in [("src/lost.c", lost.as_bytes()), ("src/blob.c", &[0; 99])] {
        let folder = Folder::new();
        folder.write("a.c", HARMLESS).write(name, text);
        assert_eq!(folder.run("scan . --fail").code, 1, "{name}");
        folder.run("scan . --fail --exclude src").ok();
        folder.run("scan . --write-baseline known.txt").ok();
        assert_eq!(gate(&folder, "."), 0, "{name}");
    }
    assert_eq!(gate(with_baseline(&lost).write("src/a.c", lost.clone() + TWO_FLAWS), "."), 1);
}

#[test]
fn fail_on_selects_by_level_and_a_score_is_only_advice() {
    let folder = Folder::new();
    let codes = |source| {
        let flags = ["--fail", "--fail-on error", "--fail-on score", "--fail-on error,score"];
        folder.write("a.c", source);
        flags.map(|flag| folder.run(&format!("scan . --threshold 0 {flag}")).code)
    };
    assert_eq!(codes(HARMLESS), [0, 0, 1, 1]);
    assert_eq!(codes("void run(char *a) { system(a); }"), [1, 0, 1, 1]);
    assert_eq!(codes(TWO_FLAWS), [1, 1, 1, 1]);
    folder.run("scan . --threshold 0 --write-baseline known.txt").ok();
    folder.run("scan . --threshold 0 --baseline known.txt --fail-on score").ok();
}
