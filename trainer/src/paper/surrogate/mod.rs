//! The paper's synthetic stand-in for Big-Vul (its sections 3.2 to 3.5).
//!
//! The paper lost its generator, so the templates here are ours; the sizes, the class prior and the
//! label noise are the paper's.

mod templates;

use crate::data::{Field, Row};
use crate::random::{self, Rng};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use templates::{DISTRACTORS, FAMILIES};

const COLUMNS: [&str; 36] = [
    "id",
    "Access Gained",
    "Attack Origin",
    "Authentication Required",
    "Availability",
    "CVE ID",
    "CWE ID",
    "Complexity",
    "Confidentiality",
    "Integrity",
    "Known Exploits",
    "Publish Date",
    "Score",
    "Summary",
    "Update Date",
    "Vulnerability Classification",
    "add_lines",
    "commit_id",
    "commit_message",
    "del_lines",
    "file_name",
    "files_changed",
    "func_after",
    "func_before",
    "lang",
    "lines_after",
    "lines_before",
    "parentID",
    "project",
    "vul",
    "func_name",
    "function_suffix",
    "lineage",
    "distractor_type",
    "distractor_count",
    "label_noise",
];
/// The predictor metadata that has gaps. The label is not among it, and is never imputed.
const WITH_GAPS: [&str; 4] = ["Access Gained", "Complexity", "Known Exploits", "Score"];
const PROJECTS: [&str; 8] =
    ["linux-kernel", "openssl", "ffmpeg", "httpd", "tcpdump", "libxml2", "php-src", "chromium"];
const SUFFIXES: [&str; 5] = ["req", "msg", "pkt", "data", "buf"];

/// The paper's number of records.
pub const RECORDS: usize = 188_636;
/// The exact copies that it appends to them.
const COPIES: usize = 200;
/// The size of its modelling subsample.
pub const SAMPLE: usize = 12_000;

/// What to generate.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Settings {
    /// Distinct records. Copies are added in the paper's proportion.
    pub records: usize,
    /// The share that is vulnerable before labels are inverted.
    pub prior: f64,
    /// The share, from the first record on, whose labels are inverted.
    pub noise: f64,
    /// The source of every random choice.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        // The paper gives 24.48% vulnerable after inverting 10%, which means 18.1% before.
        Self { records: RECORDS, prior: 0.181, noise: 0.1, seed: crate::fit::recipe::DEFAULT_SEED }
    }
}

type Cell = Cow<'static, str>;

/// A table in the 36-column schema.
pub struct Surrogate(Vec<[Cell; COLUMNS.len()]>);

fn column(name: &str) -> usize {
    COLUMNS
        .iter()
        .position(|known| *known == name)
        .unwrap_or_else(|| unreachable!("{name} is in the schema"))
}

impl Surrogate {
    /// The records, then the copies, with gaps in their metadata.
    pub fn generate(settings: &Settings) -> Self {
        let rng = &mut random::seeded(settings.seed, "surrogate");
        let mut records: Vec<_> =
            (0..settings.records).map(|id| record(id, settings, rng)).collect();
        let copied =
            random::sample((0..records.len()).collect(), records.len() * COPIES / RECORDS, rng);
        copied.into_iter().for_each(|at| records.push(records[at].clone()));
        Self(records)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.len()
    }

    /// Removes exact copies, and fills each gap with its column's mode, or 0 if it has none.
    pub fn clean(&mut self) {
        let firsts = crate::data::folds::group_by(&self.0);
        let mut is_first = firsts.iter().enumerate().map(|(row, first)| row == *first);
        self.0.retain(|_| is_first.next() == Some(true));
        for at in WITH_GAPS.map(column) {
            let mut counts = BTreeMap::new();
            self.0
                .iter()
                .filter(|row| !row[at].is_empty())
                .for_each(|row| *counts.entry(&row[at]).or_insert(0) += 1);
            let mode = counts
                .into_iter()
                .max_by_key(|(_, count)| *count)
                .map_or("0".into(), |(value, _)| value.clone());
            self.0
                .iter_mut()
                .filter(|row| row[at].is_empty())
                .for_each(|row| row[at] = mode.clone());
        }
    }

    /// A random subsample, in order.
    pub fn sample(&self, rows: usize, seed: u64) -> Self {
        let kept = random::sample(
            (0..self.0.len()).collect(),
            rows,
            &mut random::seeded(seed, "subsample"),
        );
        Self(kept.into_iter().map(|at| self.0[at].clone()).collect())
    }

    fn numbers(&self, name: &str) -> Vec<f64> {
        let at = column(name);
        self.0.iter().map(|row| row[at].parse().unwrap_or(f64::NAN)).collect()
    }

    /// Whether each row's label is inverted.
    pub(super) fn inverted(&self) -> Vec<bool> {
        self.numbers("label_noise").into_iter().map(|noise| noise == 1.0).collect()
    }

    /// The columns whose correlations the paper shows, under plainer names.
    pub(super) fn numeric_columns(&self) -> Vec<(&'static str, Vec<f64>)> {
        vec![
            ("inverted", self.numbers("label_noise")),
            ("distractors", self.numbers("distractor_count")),
            ("severity", self.numbers("Score")),
        ]
    }

    /// The rows as a reader would take them from the file.
    pub fn to_rows(&self) -> Vec<Row> {
        let code = column("func_before");
        let label = column("vul");
        let known = [
            (Field::Project, column("project")),
            (Field::Cwe, column("CWE ID")),
            (Field::Lineage, column("lineage")),
        ];
        let row = |(number, cells): (usize, &[Cell; 36])| Row {
            code: cells[code].as_bytes().into(),
            vulnerable: cells[label] == "1",
            source: 0,
            line: number as u64 + 1,
            number,
            metadata: known.iter().map(|&(field, at)| (field, (*cells[at]).into())).collect(),
        };
        self.0.iter().enumerate().map(row).collect()
    }

    pub(super) fn to_csv(&self) -> Vec<u8> {
        let mut csv = Vec::new();
        self.write_csv(&mut csv, b',').unwrap_or_else(|_| unreachable!("memory takes any rows"));
        csv
    }

    /// Writes delimited text.
    pub fn write_csv(&self, out: &mut dyn Write, separator: u8) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
        writer.write_record(COLUMNS)?;
        self.0
            .iter()
            .try_for_each(|row| writer.write_record(row.iter().map(|cell| cell.as_bytes())))?;
        writer.flush()
    }

    /// Writes JSON Lines, with numbers as numbers and gaps as null.
    pub fn write_jsonl(&self, out: &mut dyn Write) -> io::Result<()> {
        const NUMERIC: [&str; 7] =
            ["id", "Score", "add_lines", "del_lines", "vul", "distractor_count", "label_noise"];
        for row in &self.0 {
            for (at, (name, cell)) in COLUMNS.iter().zip(row).enumerate() {
                write!(out, "{}\"{name}\":", if at == 0 { '{' } else { ',' })?;
                match &**cell {
                    "" => out.write_all(b"null")?,
                    number if NUMERIC.contains(name) => out.write_all(number.as_bytes())?,
                    text => serde_json::to_writer(&mut *out, text)?,
                }
            }
            out.write_all(b"}\n")?;
        }
        Ok(())
    }
}

fn record(id: usize, settings: &Settings, rng: &mut Rng) -> [Cell; COLUMNS.len()] {
    let family = &FAMILIES[rng.random_range(0..FAMILIES.len() as u32) as usize];
    let is_flawed = rng.random_bool(settings.prior);
    let is_inverted = id < (settings.records as f64 * settings.noise) as usize;
    let (distractor_type, mut distractors) =
        DISTRACTORS[rng.random_range(0..DISTRACTORS.len() as u32) as usize];
    distractors.shuffle(rng);
    let distractors = &distractors[..rng.random_range(3..=5u32) as usize];
    let (before, after) =
        distractors.split_at(rng.random_range(0..=distractors.len() as u32) as usize);
    let suffix = SUFFIXES[id % SUFFIXES.len()];
    let name = format!("handle_{id}{suffix}");
    let function = |form: &[&str]| {
        let body = [before, &form[..1], after, &form[1..]].concat().join("\n    ");
        format!("int {name}({}) {{\n    {body}\n}}", family.parameters)
    };
    let form = if is_flawed { family.vulnerable } else { family.safe };
    let changed = |of: &[&'static str], other: &[&str]| -> Vec<_> {
        of.iter().copied().filter(|line| !other.contains(line)).collect()
    };
    let removed = changed(form, family.safe);
    let added = changed(family.safe, form);
    let year = rng.random_range(2005..2020);
    let month = rng.random_range(1..=12);
    let day = rng.random_range(1..=28);
    let [commit, parent] = [(); 2].map(|()| format!("{:032x}", rng.random::<u128>()));
    let score = format!("{:.1}", f64::from(rng.random_range(10..=100)) / 10.0);
    let [lacks_access, lacks_complexity, lacks_score] = [(); 3].map(|()| rng.random_bool(0.02));
    let mut pick = |choices: &[&'static str]| Cell::from(*choices.choose(rng).unwrap_or(&""));
    let unless = |is_gap: bool, cell: Cell| if is_gap { "".into() } else { cell };
    let impacts = ["None", "Partial", "Complete"];
    let flag = |value| Cell::from(if value { "1" } else { "0" });
    [
        id.to_string().into(),
        unless(lacks_access, pick(&["Guest", "User", "Admin"])),
        pick(&["Remote", "Local"]),
        pick(&["Not required", "Single system"]),
        pick(&impacts),
        format!("SYNTHETIC-{year}-{id}").into(),
        family.cwe.into(),
        unless(lacks_complexity, pick(&["Low", "Medium", "High"])),
        pick(&impacts),
        pick(&impacts),
        "".into(),
        format!("{year}-{month:02}-{day:02}").into(),
        unless(lacks_score, score.into()),
        "A generated record.".into(),
        format!("{}-{month:02}-{day:02}", year + 1).into(),
        pick(&["DoS", "Overflow", "Exec Code", "Bypass"]),
        added.len().to_string().into(),
        commit.into(),
        "Update a handler".into(),
        removed.len().to_string().into(),
        pick(&["server.c", "parser.c", "session.c", "util.c"]),
        pick(&["1", "2", "3"]),
        function(family.safe).into(),
        function(form).into(),
        "C".into(),
        added.join("\n").into(),
        removed.join("\n").into(),
        parent.into(),
        PROJECTS[id % PROJECTS.len()].into(),
        flag(is_flawed != is_inverted),
        name.clone().into(),
        suffix.into(),
        family.name.into(),
        distractor_type.into(),
        distractors.len().to_string().into(),
        flag(is_inverted),
    ]
}
