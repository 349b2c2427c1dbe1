//! What a network is given for a function. All that is fitted here comes from the training rows.

use crate::pretrained::Vectors;
use crate::tokens::Vocabulary;
use vulngate_core::Count;
use vulngate_core::text::{Reader, Sink, TextMode};
use vulngate_trainer::Example;

/// The last two are empty where there is no pretrained encoder.
pub struct Input {
    pub tokens: Vec<u32>,
    pub semantic: Vec<f32>,
    pub counts: Vec<f32>,
}

/// The size of the vocabulary, and the lengths of an input's two vectors.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub vocabulary: usize,
    pub semantic: usize,
    pub counts: usize,
}

pub struct Inputs<'a> {
    vocabulary: Vocabulary,
    vectors: Option<&'a Vectors<'a>>,
    semantic: Scaler,
    counts: Scaler,
}

impl<'a> Inputs<'a> {
    /// `vectors` must have every function that is read, now or later.
    pub fn fit(training: &[Example<'_>], vectors: Option<&'a Vectors<'a>>) -> Self {
        let mut semantic = Scaler::default();
        let mut counts = Scaler::default();
        if let Some(vectors) = vectors {
            for example in training {
                semantic.add(&vectors[example.code]);
                counts.add(&log_counts(example.code));
            }
        }
        Self { vocabulary: Vocabulary::fit(training), vectors, semantic, counts }
    }

    pub fn read(&self, code: &[u8]) -> Input {
        let tokens = self.vocabulary.encode(code);
        match self.vectors {
            Some(vectors) => Input {
                tokens,
                semantic: self.semantic.scale(&vectors[code]),
                counts: self.counts.scale(&log_counts(code)),
            },
            None => Input { tokens, semantic: Vec::new(), counts: Vec::new() },
        }
    }

    pub fn sizes(&self) -> Sizes {
        Sizes {
            vocabulary: self.vocabulary.size(),
            semantic: self.semantic.columns.len(),
            counts: self.counts.columns.len(),
        }
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }
}

struct Unread;

impl Sink for Unread {
    fn streams(&mut self, _words: &[u8], _characters: &[u8]) {}

    fn clear(&mut self) {}
}

/// The core's structural counts. Those of raw text stay zero, so layout is not among them.
fn log_counts(code: &[u8]) -> Vec<f32> {
    let mut reader = Reader::new(TextMode::Tokens, Unread);
    reader.push(code);
    reader.finish(|_, tally| {
        Count::ALL.iter().map(|&count| (tally.get(count) as f32).ln_1p()).collect()
    })
}

/// Gives each column a mean of zero and a variance of one, by Welford's running sums.
#[derive(Default)]
struct Scaler {
    rows: f64,
    columns: Vec<Column>,
}

#[derive(Clone, Default)]
struct Column {
    mean: f64,
    squared_deviations: f64,
}

impl Scaler {
    fn add(&mut self, row: &[f32]) {
        self.rows += 1.0;
        self.columns.resize(row.len(), Column::default());
        for (column, &value) in self.columns.iter_mut().zip(row) {
            let deviation = f64::from(value) - column.mean;
            column.mean += deviation / self.rows;
            column.squared_deviations += deviation * (f64::from(value) - column.mean);
        }
    }

    /// A column that never varied becomes zero: its weights have learnt nothing.
    fn scale(&self, row: &[f32]) -> Vec<f32> {
        let scaled = |(column, &value): (&Column, &f32)| {
            let spread = (column.squared_deviations / self.rows).sqrt();
            if spread > 0.0 { ((f64::from(value) - column.mean) / spread) as f32 } else { 0.0 }
        };
        self.columns.iter().zip(row).map(scaled).collect()
    }
}

#[test]
fn columns_are_scaled_by_the_rows_that_were_added() {
    let mut scaler = Scaler::default();
    scaler.add(&[1.0, 5.0]);
    scaler.add(&[5.0, 5.0]);
    assert_eq!(scaler.scale(&[7.0, 9.0]), [2.0, 0.0]);
}
