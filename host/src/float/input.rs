//! From a function's counts to the network's inputs.

use vulngate_core::model::u16s;
use vulngate_core::{Count, Model, Tally, TermCounts};

/// Places and values of a vector's non-zero entries, in order.
pub type Sparse = Vec<(u16, f32)>;

/// One function as the word, character and structural branches see it.
#[derive(Clone, Debug, Default)]
pub struct Input(pub [Sparse; 3]);

impl Input {
    /// What a stored model makes of a function's counts. The structural ones are not standardised.
    pub fn of(model: &Model<'_>, [words, characters]: &TermCounts, tally: &Tally) -> Self {
        let contents = model.contents();
        let weigh = |counts: &[u16], idf| {
            let present = (0..).zip(counts).zip(u16s(idf)).filter(|((_, count), _)| **count != 0);
            let value =
                |((at, &count), idf)| (at, frequency(count, contents.logarithmic) * f32::from(idf));
            let mut entries: Sparse = present.map(value).collect();
            normalise(&mut entries);
            entries
        };
        Self([
            weigh(words, contents.words.idf),
            weigh(characters, contents.characters.idf),
            structure(tally, &model.counts().collect::<Vec<_>>(), contents.logarithmic),
        ])
    }
}

/// What a term that occurs `count` times weighs, before IDF.
pub fn frequency(count: u16, logarithmic: bool) -> f32 {
    if logarithmic { 1.0 + libm::logf(count.into()) } else { count.into() }
}

/// Scales to an L2 norm of one.
pub fn normalise(entries: &mut Sparse) {
    let norm = entries.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
    entries.iter_mut().for_each(|(_, value)| *value /= norm.max(f32::MIN_POSITIVE));
}

/// The values of some structural counts, zeros included.
pub fn structure(tally: &Tally, counts: &[Count], logarithmic: bool) -> Sparse {
    let values = counts.iter().map(|&count| tally.get(count) as f32);
    (0..).zip(values.map(|value| if logarithmic { libm::log1pf(value) } else { value })).collect()
}
