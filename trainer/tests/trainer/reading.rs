use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::io::Write;
use std::path::Path;
use vulngate_trainer::data::{Columns, Dataset, Field};

const F: &str = "int f(char *s) {\n\treturn puts(\"a, b\");\n}";
const G: &str = "void g(void) {}";
const CSV: &str =
    "func,target\n\"int f(char *s) {\n\treturn puts(\"\"a, b\"\");\n}\",1\nvoid g(void) {},0\n";

fn read_with(name: &str, bytes: &[u8], columns: &Columns) -> Result<Dataset, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Dataset::read(&[folder.path().join(name)], columns).map_err(|error| error.to_string())
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Dataset, String> {
    read_with(name, bytes.as_ref(), &Columns::default())
}

fn rows(data: &Dataset) -> Vec<(&str, bool)> {
    data.rows.iter().map(|row| (str::from_utf8(&row.code).unwrap(), row.vulnerable)).collect()
}

fn compress(format: niffler::Format, bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    niffler::get_writer(Box::new(&mut packed), format, niffler::Level::One)
        .unwrap()
        .write_all(bytes)
        .unwrap();
    packed
}

#[test]
fn every_layout_gives_the_same_rows() {
    let (f, g) = (serde_json::to_string(F).unwrap(), serde_json::to_string(G).unwrap());
    let jsonl = format!(
        "{{\"func\":{f},\"target\":1,\"hash\":340282366920938463463374607431768211455}}\n\n{{\"target\":0.0,\"func\":{g}}}"
    );
    let utf16: Vec<_> =
        format!("\u{feff}{CSV}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with = |separator: &str| {
        CSV.replace(",target", &format!("{separator}target"))
            .replace(",1", &format!("{separator}TRUE"))
            .replace(",0", &format!("{separator}False"))
    };
    let files: [(&str, Vec<u8>); 13] = [
        ("a.csv", CSV.into()),
        ("a.csv", format!("\u{feff}Exported functions, all of them\n\n{}\n;\n", with(";").replace("func;", " FUNC ;")).replace('\n', "\r\n").into()),
        ("a.csv", CSV.replace('\n', "\r").into()),
        ("a.csv", utf16),
        ("a.tsv", with("\t").into()),
        ("a.csv.gz", compress(niffler::Format::Gzip, CSV.as_bytes())),
        ("big-vul.csv", format!(",func_after,func_before,vul\n0,fixed,\"{}\",1.0\n1,{G},{G},0.0", F.replace('"', "\"\"")).into()),
        ("a.jsonl", jsonl.replace('\n', "\r\n").into()),
        ("a.jsonl", jsonl.replace('\n', "\r").into()),
        ("diversevul.json", jsonl.clone().into()),
        ("a.jsonl.zst", compress(niffler::Format::Zstd, jsonl.as_bytes())),
        ("devign.json", format!(" [\n{{\"func\":{f},\"target\":true}},\n{{\"func\":{g},\"target\":\"0\"}}]\n").into()),
        ("megavul.json", format!("[{{\"func\":\"fixed\",\"func_before\":{f},\"is_vul\":true}},{{\"func\":{g},\"func_before\":null,\"is_vul\":false}}]").into()),
    ];
    for (at, (name, bytes)) in files.into_iter().enumerate() {
        assert_eq!(rows(&read(name, bytes).unwrap()), [(F, true), (G, false)], "file {at}");
    }
    assert_eq!(
        rows(&read("vulnerables.json", format!("[{{\"code\":{f}}}]")).unwrap()),
        [(F, true)]
    );
    assert_eq!(
        rows(&read("non-vulnerables.json", format!("[{{\"code\":{g}}}]")).unwrap()),
        [(G, false)]
    );
    let named = Columns {
        named: vec![(Field::Code, "Body".into()), (Field::Label, "bad".into())],
        ..Columns::default()
    };
    assert_eq!(
        rows(&read_with("a.csv", b"func,body,target,bad\nx,y,0,1", &named).unwrap()),
        [("y", true)]
    );
}

#[test]
fn parquet_with_boolean_labels_and_lists() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/hub.parquet");
    let data = Dataset::read(&[path], &Columns::default()).unwrap();
    assert_eq!(rows(&data), [(F, true), (G, false)]);
    assert_eq!(
        (
            data.rows[0].get(Field::Cwe),
            data.rows[1].get(Field::Cwe),
            &*data.sources[0].without_code
        ),
        (Some("CWE-120 CWE-78"), None, &[3][..])
    );
}

#[test]
fn rows_without_code_or_label_are_counted_at_their_lines() {
    for ending in ["\n", "\r\n", "\r"] {
        let data =
            read("a.csv", "func,target\n\"a\nb\",1\n\n\nc,\n,1\nd,NaN".replace('\n', ending))
                .unwrap();
        assert_eq!(
            (data.rows[0].line, &*data.sources[0].without_label, &*data.sources[0].without_code),
            (2, &[6, 8][..], &[7][..])
        );
    }
    // The fixed function must never stand in for the vulnerable one.
    let data =
        read("a.jsonl", "{\"func\":\"fixed\",\"func_before\":null,\"is_vul\":true}").unwrap();
    assert_eq!((data.rows.len(), &*data.sources[0].without_code), (0, &[1][..]));
}

#[test]
fn bad_files_name_the_line_and_the_cause() {
    let cut = compress(niffler::Format::Zstd, CSV.repeat(50).as_bytes());
    let cases: [(&[u8], &str); 10] = [
        (b"", "no rows"),
        (b"func,target\n", "no rows"),
        (b"text,target\na,1\n", "line 1: no code column"),
        (b"{\"func\":\"a\"}\n", "line 1: no label column"),
        (b"{\"func\":\"a\",\"target\":1}\n{\"func\":\"b\",\"tar\n", "line 2: broken row"),
        (b"func,target\na,1\nb,2\n", "line 3: the label \"2\""),
        (b"func,target\na,1\nb,c,0\n", "line 3: broken row: it has 3 fields"),
        (b"target,func\n1,a\n0,\"b\n1,c\n", "line 3: broken row: a quote is never closed"),
        (b"func,target,Target\na,1,0\n", "two columns are named"),
        (&cut[..cut.len() - 5], "incomplete"),
    ];
    for (bytes, expected) in cases {
        let error = read("bad", bytes).map(|data| data.rows.len()).unwrap_err();
        assert!(error.contains("bad") && error.contains(expected), "{error}");
    }
}

#[test]
fn pythons_nan_is_a_missing_value() {
    let objects = [
        r#"{"func": "f(\"NaN\\\\\", NaN)", "cve": NaN, "size": [NaN], "target": 1}"#,
        r#"{"func": NaN, "target": 0}"#,
        r#"{"func": "g", "target": NaN}"#,
    ];
    for text in [objects.join("\n"), format!("[{}]", objects.join(","))] {
        let data = read("a.json", &text).unwrap();
        assert_eq!(rows(&data), [(r#"f("NaN\\", NaN)"#, true)]);
        assert_eq!(
            (&*data.sources[0].without_code, &*data.sources[0].without_label),
            (&[2][..], &[3][..])
        );
        assert!(data.rows[0].metadata.is_empty());
        for broken in ["None", "Nat", "NaNa"] {
            assert!(read("a.json", text.replace("[NaN]", broken)).is_err(), "{broken}");
        }
    }
}

#[test]
fn a_row_past_the_limit_is_refused_and_a_long_one_is_not() {
    let piece = compress(niffler::Format::Zstd, &[b'a'; 1 << 20]);
    let bomb =
        [compress(niffler::Format::Zstd, b"target,func\n1,"), piece.repeat(100_000)].concat();
    assert!(read("bomb.csv.zst", bomb).is_err_and(|error| error.contains("limit of 256 MiB")));
    assert_eq!(
        read("long.csv", format!("target,func\n1,{}", "a".repeat(5 << 20))).unwrap().rows[0]
            .code
            .len(),
        5 << 20
    );
}

#[test]
fn a_file_that_expands_hugely_is_refused_whatever_its_rows() {
    let header = compress(niffler::Format::Zstd, b"target,func,unused\n");
    let long = [&b"1,a,"[..], &[b'a'; 1 << 20], b"\n"].concat();
    for (rows, limit) in
        [(long, "200 times its size"), (b"1,\n".repeat(1 << 18), "10,000,000 rows")]
    {
        let bomb = [header.clone(), compress(niffler::Format::Zstd, &rows).repeat(10_000)].concat();
        assert!(read("bomb.csv.zst", bomb).is_err_and(|error| error.contains(limit)));
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_code_survives_csv_and_json(written in prop::collection::vec(("[a-c][a-c,;\t\n\"'é{\\[ ]{0,20}", any::<bool>()), 1..8), separator in prop::sample::select(&b",;\t|"[..])) {
        let mut csv = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        csv.write_record(["func", "target"]).unwrap();
        written.iter().for_each(|row| csv.serialize(row).unwrap());
        let json: String = written.iter().map(|(func, target)| format!("{}\n", serde_json::json!({ "func": func, "target": target }))).collect();
        let expected: Vec<_> = written.iter().map(|(code, label)| (&**code, *label)).collect();
        for data in [read("a", csv.into_inner().unwrap()).unwrap(), read("a", json).unwrap()] {
            prop_assert_eq!(rows(&data), &*expected);
        }
    }
}
