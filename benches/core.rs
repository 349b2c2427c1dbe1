//! The core's parts on one thread, and the paper's cross-validation.
//! `VULNGATE_BENCH` may name a data set to take real code from.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rayon::prelude::*;
use std::hint::black_box;
use vulngate_core::text::{Reader, Sink, TextMode, comments};
use vulngate_core::{BUILTIN_MODEL, Counter, IndexedModel, Model, TableCounter, TermIndex};
use vulngate_trainer::data::{Columns, Dataset};
use vulngate_trainer::paper::surrogate::{SAMPLE, Surrogate};
use vulngate_trainer::study::{Method, Plan};
use vulngate_trainer::{Progress, Recipe};

const MEGABYTE: usize = 1_000_000;

fn source() -> Vec<u8> {
    let code = match std::env::var_os("VULNGATE_BENCH") {
        Some(path) => Dataset::read(&[path.into()], &Columns::default())
            .unwrap()
            .rows
            .iter()
            .flat_map(|row| row.code.to_vec())
            .collect(),
        None => include_bytes!("../firmware-sim/sample.c").to_vec(),
    };
    code.into_iter().cycle().take(MEGABYTE).collect()
}

#[derive(Clone, Default)]
struct Streams(Vec<u8>, Vec<u8>);

impl Sink for Streams {
    fn streams(&mut self, words: &[u8], characters: &[u8]) {
        self.0.extend(words);
        self.1.extend(characters);
    }

    fn clear(&mut self) {}
}

fn text(criterion: &mut Criterion) {
    let (source, model) = (source(), IndexedModel::new(Model::builtin().unwrap()));
    let mut reader = Reader::new(TextMode::Tokens, Streams::default());
    reader.push(&source);
    let Streams(words, characters) = reader.finish(|streams, _| streams.clone());
    let mut group = criterion.benchmark_group("text");
    group.throughput(Throughput::Bytes(MEGABYTE as u64));
    group.bench_function("lexing", |b| {
        b.iter(|| comments(&source, |comment| _ = black_box(comment)))
    });
    let (mut hashing, mut indexed) = (TableCounter::new(model.model()), model.counter());
    group.bench_function("n-grams by hashing", |b| b.iter(|| hashing.streams(&words, &characters)));
    group.bench_function("n-grams by index", |b| b.iter(|| indexed.streams(&words, &characters)));
    group.bench_function("splitting and scoring", |b| {
        b.iter(|| model.scanner().scan(&source, &mut |function| _ = black_box(function)))
    });
    group.finish();

    // The same 400 terms, counted in the same text by two general matchers.
    let terms: Vec<_> =
        (0..400).map(|term| model.model().contents().character_term(term)).collect();
    let index = TermIndex::new(std::iter::empty(), terms.iter().copied());
    let dfa = aho_corasick::AhoCorasick::builder()
        .kind(Some(aho_corasick::AhoCorasickKind::DFA))
        .build(&terms)
        .unwrap();
    let double_array = daachorse::DoubleArrayAhoCorasick::<u32>::new(&terms).unwrap();
    let ours = || {
        let mut counter = index.counter();
        counter.streams(&[], &characters);
        counter.counts()[1]
    };
    let by_dfa =
        || tally(dfa.find_overlapping_iter(&characters).map(|found| found.pattern().as_usize()));
    let by_double_array = || {
        tally(double_array.find_overlapping_iter(&characters).map(|found| found.value() as usize))
    };
    assert!(ours() == by_dfa() && ours() == by_double_array());
    let mut group = criterion.benchmark_group("characters");
    group.throughput(Throughput::Bytes(characters.len() as u64));
    group.bench_function("vulngate", |b| b.iter(ours));
    group.bench_function("aho-corasick", |b| b.iter(by_dfa));
    group.bench_function("daachorse", |b| b.iter(by_double_array));
}

fn tally(found: impl Iterator<Item = usize>) -> [u16; 400] {
    let mut counts = [0u16; 400];
    found.for_each(|term| counts[term] = counts[term].saturating_add(1));
    counts
}

fn arithmetic(criterion: &mut Criterion) {
    let model = Model::builtin().unwrap();
    let mut reader = Reader::new(model.text_mode(), TableCounter::new(&model));
    reader.push(&source()[..1000]);
    let (terms, tally) = reader.finish(|counter, tally| (*counter.counts(), tally.clone()));
    criterion.bench_function("network", |b| b.iter(|| model.judge(black_box(&terms), &tally)));
    criterion
        .bench_function("model load", |b| b.iter(|| Model::from_bytes(black_box(BUILTIN_MODEL))));
    criterion.bench_function("index build", |b| b.iter(|| IndexedModel::new(model.clone())));
}

fn whole_function(criterion: &mut Criterion) {
    let (source, model) = (source(), IndexedModel::new(Model::builtin().unwrap()));
    // Past any opening comment, which would make the short cases look faster than they are.
    let start = source.iter().position(|&byte| byte == b'{').unwrap_or(0);
    let source = [&source[start..], &source[..start]].concat();
    let (mut group, mut scorer) = (criterion.benchmark_group("function"), model.scorer());
    for bytes in [100, 1000, 10_000, MEGABYTE] {
        group.throughput(Throughput::Bytes(bytes as u64));
        group.bench_function(format!("{bytes} bytes"), |b| {
            b.iter(|| scorer.score(black_box(&source[..bytes])))
        });
    }
}

/// The paper's 4 folds and 3 seeds, on all threads: preprocessing, training and scoring.
fn folds(criterion: &mut Criterion) {
    let rows = std::cell::LazyCell::new(|| {
        Surrogate::generate(&Default::default()).sample(SAMPLE, 42).to_rows()
    });
    let (method, quiet) =
        (Method { recipe: Recipe::paper(), safe_rows: usize::MAX }, Progress::hidden());
    criterion.benchmark_group("folds").sample_size(10).bench_function("12 runs", |b| {
        let (rows, plan) = (&*rows, Plan::by_rows("", &rows, 4, &[42, 123, 456]));
        b.iter(|| {
            plan.runs
                .par_iter()
                .for_each(|run| drop(method.run(rows, (&plan, run), None, false, &quiet).unwrap()))
        });
    });
}

criterion_group!(benches, text, arithmetic, whole_function, folds);
criterion_main!(benches);
