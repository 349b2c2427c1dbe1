//! Everything that is fitted before the network: vocabularies, IDF, SVD and scaling.

mod frequent;
mod informative;
pub(crate) mod streams;
mod svd;

use crate::data::Example;
use crate::fit::error::{FitError, check_stop};
use crate::fit::recipe::Recipe;
use crate::fit::recipe::Selection;
use rayon::prelude::*;
use vulngate_core::model::vocabulary::{BUCKETS, FILTER_BYTES, Probe};
use vulngate_core::model::{HeadWeights, u16s};
use vulngate_core::text::{Reader, TextMode};
use vulngate_core::{Count, Counter, Model, TERMS, TermIndex};
use vulngate_host::Progress;
use vulngate_host::float::{Input, Sparse, Vector, frequency, normalise, structure};

type Terms = Vec<Vec<u8>>;

/// A stored IDF of 1.
pub(super) const IDF_ONE: f32 = 4096.0;

/// One branch's terms and their weights.
pub struct Vocabulary {
    /// In the order that a model stores them.
    pub terms: Vec<Vec<u8>>,
    /// Smoothed inverse document frequencies.
    pub idf: Vec<f32>,
    /// The leading singular values of the TF-IDF matrix.
    pub singular_values: Vec<f64>,
    /// Terms by dimensions.
    pub(crate) projection: Vec<Vector>,
}

/// The mean and standard deviation of one structural count.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub mean: f32,
    pub deviation: f32,
}

/// Fitted preprocessing. It can only be made from training rows.
pub struct Features {
    /// Of the words and of the characters.
    pub vocabularies: [Vocabulary; 2],
    pub(crate) scales: Vec<Scale>,
    pub(crate) extractor: Extractor,
}

/// Turns code into counts.
pub(crate) struct Extractor {
    pub mode: TextMode,
    pub logarithmic: bool,
    pub counts: Vec<Count>,
    index: TermIndex,
}

impl Features {
    /// Fits on `examples`, and returns their inputs too.
    pub fn fit(
        examples: &[Example<'_>],
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<(Self, Vec<Input>), FitError> {
        let ranked = match recipe.selection {
            Selection::Frequent => {
                frequent::most_frequent(examples, recipe.text_mode, 2 * TERMS, progress)
            }
            Selection::Informative => informative::most_informative(examples, recipe, progress),
        };
        Self::with_terms(ranked, examples, recipe, progress)
    }

    /// Fits on `examples`, with the terms that best explain a probability for each.
    pub(super) fn fit_to_targets(
        examples: &[Example<'_>],
        targets: &[f32],
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self, FitError> {
        let ranked = informative::explaining(examples, targets, recipe, progress);
        Ok(Self::with_terms(ranked, examples, recipe, progress)?.0)
    }

    fn with_terms(
        ranked: [Terms; 2],
        examples: &[Example<'_>],
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<(Self, Vec<Input>), FitError> {
        check_stop(progress)?;
        let terms = arrange(ranked, room_for_words(recipe));
        let extractor =
            Extractor::new(&terms, recipe.text_mode, recipe.logarithmic, recipe.counts.clone());
        progress.stage("weighing terms", 3);
        let mut inputs = extractor.extract(examples);
        check_stop(progress)?;
        progress.advance(1);
        let scales = fit_scales(inputs.iter().map(|input| &input.0[2]), recipe.counts.len());
        let mut branches = 0..;
        let vocabularies = terms.map(|terms| Vocabulary {
            idf: fit_idf(&inputs, branches.next().unwrap_or(0), terms.len()),
            terms,
            singular_values: Vec::new(),
            projection: Vec::new(),
        });
        let mut features = Self { vocabularies, scales, extractor };
        inputs.par_iter_mut().for_each(|input| features.weigh(input));
        features.vocabularies.par_iter_mut().enumerate().try_for_each(|(branch, vocabulary)| {
            (vocabulary.singular_values, vocabulary.projection) =
                svd::truncated_svd(&inputs, branch, vocabulary.terms.len())?;
            progress.advance(1);
            Ok::<_, FitError>(())
        })?;
        Ok((features, inputs))
    }

    /// A model's own terms and IDF, with the counts scaled to `examples`, and their inputs.
    pub(super) fn stored(model: &Model<'_>, examples: &[Example<'_>]) -> (Self, Vec<Input>) {
        let contents = model.contents();
        let words = (0..contents.words.gains.len()).map(|at| contents.word_term(at).into());
        let characters =
            (0..contents.characters.gains.len()).map(|at| contents.character_term(at).into());
        let terms = [words.collect(), characters.collect()];
        let counts = model.counts().collect();
        let extractor = Extractor::new(&terms, model.text_mode(), contents.logarithmic, counts);
        let vocabulary = |terms, idf| Vocabulary {
            terms,
            idf: u16s(idf).map(|idf| f32::from(idf) / IDF_ONE).collect(),
            singular_values: Vec::new(),
            projection: Vec::new(),
        };
        let [words, characters] = terms;
        let vocabularies = [
            vocabulary(words, contents.words.idf),
            vocabulary(characters, contents.characters.idf),
        ];
        let mut inputs = extractor.extract(examples);
        let scales = fit_scales(inputs.iter().map(|input| &input.0[2]), extractor.counts.len());
        let features = Self { vocabularies, scales, extractor };
        inputs.par_iter_mut().for_each(|input| features.weigh(input));
        (features, inputs)
    }

    /// The inputs of any functions. Their labels are not read.
    pub fn transform(&self, examples: &[Example<'_>]) -> Vec<Input> {
        let mut inputs = self.extractor.extract(examples);
        inputs.par_iter_mut().for_each(|input| self.weigh(input));
        inputs
    }

    /// Applies IDF, the L2 norm and the scaling.
    fn weigh(&self, Input([words, characters, structure]): &mut Input) {
        for (entries, vocabulary) in [words, characters].into_iter().zip(&self.vocabularies) {
            entries.iter_mut().for_each(|(term, value)| *value *= vocabulary.idf[*term as usize]);
            normalise(entries);
        }
        standardise(structure, &self.scales);
    }
}

impl Extractor {
    fn new(terms: &[Terms; 2], mode: TextMode, logarithmic: bool, counts: Vec<Count>) -> Self {
        let [words, characters] = terms.each_ref().map(|terms| terms.iter().map(Vec::as_slice));
        Self { mode, logarithmic, counts, index: TermIndex::new(words, characters) }
    }

    fn extract(&self, examples: &[Example<'_>]) -> Vec<Input> {
        let reader = || Box::new(Reader::new(self.mode, self.index.counter()));
        let inputs = examples.par_iter().map_init(reader, |reader, example| {
            reader.push(example.code);
            reader.finish(|counter, tally| {
                let [words, characters] = counter.counts().each_ref().map(|counts| {
                    let mut entries =
                        Vec::with_capacity(counts.iter().filter(|&&n| n != 0).count());
                    let present = (0..).zip(counts).filter(|&(_, &n)| n != 0);
                    entries
                        .extend(present.map(|(term, &n)| (term, frequency(n, self.logarithmic))));
                    entries
                });
                Input([words, characters, structure(tally, &self.counts, self.logarithmic)])
            })
        });
        inputs.collect()
    }
}

/// The bytes left for the text of word terms in a model of this recipe.
fn room_for_words(recipe: &Recipe) -> usize {
    let width = recipe.size.width();
    let term_tables =
        2 * (FILTER_BYTES + 2 * (BUCKETS + 1) + TERMS * (2 + 1 + width)) + (2 + 5) * TERMS;
    let structure = recipe.counts.len() * (1 + 4 + width);
    let head = 3 * width * (4 + HeadWeights::BYTES);
    let lengths_and_provenance = 320;
    recipe.size.max_bytes() - term_tables - structure - head - lengths_and_provenance
}

/// Keeps the best terms that a model has room for, in its order.
fn arrange([words, mut characters]: [Terms; 2], mut room: usize) -> [Terms; 2] {
    let mut kept = Vec::new();
    for term in words {
        // Leave three bytes for each term still to come.
        if kept.len() < TERMS && term.len() + 3 * (TERMS - kept.len() - 1) <= room {
            room -= term.len();
            kept.push(term);
        }
    }
    kept.sort_by_cached_key(|term| (Probe::of_word_term(term).bucket_number(), term.clone()));
    characters.truncate(TERMS);
    characters
        .sort_by_cached_key(|term| (Probe::of_character_term(term).bucket_number(), term.clone()));
    [kept, characters]
}

fn fit_idf(inputs: &[Input], branch: usize, terms: usize) -> Vec<f32> {
    let mut documents = vec![0u32; terms];
    for &(term, _) in inputs.iter().flat_map(|input| &input.0[branch]) {
        documents[usize::from(term)] += 1;
    }
    let idf = |with: u32| 1.0 + libm::log((1 + inputs.len()) as f64 / f64::from(1 + with));
    documents.into_iter().map(|with| idf(with) as f32).collect()
}

pub(crate) fn fit_scales<'a>(rows: impl Iterator<Item = &'a Sparse>, width: usize) -> Vec<Scale> {
    let (mut sums, mut total) = (vec![(0.0, 0.0); width], 0.0);
    for row in rows {
        total += 1.0;
        for &(at, value) in row {
            let (sum, squares) = &mut sums[usize::from(at)];
            (*sum, *squares) = (*sum + f64::from(value), *squares + f64::from(value).powi(2));
        }
    }
    let scale = |(sum, squares): (f64, f64)| {
        let (mean, mean_square) = (sum / total, squares / total);
        // A constant is left unscaled, as scikit-learn leaves it.
        let variance = mean_square - mean * mean;
        let deviation = if variance > 1e-10 * mean_square { variance.sqrt() } else { 1.0 };
        Scale { mean: mean as f32, deviation: deviation as f32 }
    };
    sums.into_iter().map(scale).collect()
}

pub(crate) fn standardise(row: &mut Sparse, scales: &[Scale]) {
    for ((_, value), scale) in row.iter_mut().zip(scales) {
        *value = (*value - scale.mean) / scale.deviation;
    }
}
