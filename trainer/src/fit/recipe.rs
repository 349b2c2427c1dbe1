//! A recipe is data: the settings of the one trainer.

use crate::evaluation::ThresholdRule;
use vulngate_core::model::format::MAX_BYTES;
use vulngate_core::text::TextMode;
use vulngate_core::{Count, WIDTH};

/// How a model is fitted.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The name that the model records.
    pub name: &'static str,
    /// How text is read.
    pub text_mode: TextMode,
    /// Whether counts enter as logarithms.
    pub logarithmic: bool,
    /// The structural branch's inputs.
    pub counts: Vec<Count>,
    /// How large the model is.
    pub size: Size,
    /// How the vocabularies are chosen.
    pub selection: Selection,
    /// How the weights are found.
    pub optimiser: Optimiser,
    /// How many networks learn from the labels, for AdamW to learn from their mean. With none, it
    /// learns from the labels itself.
    pub teachers: usize,
    /// How many generated pairs teach AdamW that a textbook flaw is worse than its fix.
    pub generated_pairs: usize,
    /// Whether each branch ends in a ReLU.
    pub rectified: bool,
    /// What the weights minimise.
    pub loss: Loss,
    /// How the branches are combined.
    pub fusion: Fusion,
    /// Which of the word, character and structural branches take part.
    pub branches: [bool; 3],
    /// How the validation rows set the threshold.
    pub threshold: ThresholdRule,
    /// The source of every random choice.
    pub seed: u64,
}

/// How large a model is. Every size has 400 word terms and 400 character terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Branches of 4 outputs, in at most 16 KiB.
    Small,
    /// Branches of 16 outputs, in at most 28 KiB.
    Standard,
    /// The paper's branches of 32 outputs, in at most 40 KiB.
    Wide,
}

impl Size {
    /// The outputs of each branch.
    pub fn width(self) -> usize {
        match self {
            Self::Small => WIDTH / 8,
            Self::Standard => WIDTH / 2,
            Self::Wide => WIDTH,
        }
    }

    /// No model of this size is larger.
    pub fn max_bytes(self) -> usize {
        match self {
            Self::Small => 16 * 1024,
            Self::Standard => 28 * 1024,
            Self::Wide => MAX_BYTES,
        }
    }
}

/// How a vocabulary is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The most frequent terms.
    Frequent,
    /// Frequent terms that explain what the structural counts leave unexplained.
    Informative,
}

/// How the weights are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimiser {
    /// The paper's full-batch gradient descent, with the SVD projections fixed.
    FullBatch,
    /// AdamW on small batches of noisy inputs. The projections are trained too.
    AdamW,
}

/// Changes to the class-weighted cross-entropy. Zero turns each off.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loss {
    /// The exponent of the focal loss.
    pub focal_gamma: f32,
    /// How far each label moves towards a half.
    pub label_smoothing: f32,
}

/// How the branches are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fusion {
    /// A softmax gate weighs them for each function.
    Gate,
    /// They weigh the same.
    Average,
    /// Each has output weights of its own.
    Concatenate,
}

/// Counts that mirror another, or that a word term tells as well.
const REDUNDANT: &[Count] =
    &[Count::BlockEnds, Count::ParenEnds, Count::OtherMarks, Count::OtherKeywords, Count::Elses];

/// The seed unless another is given.
pub const DEFAULT_SEED: u64 = 42;

impl Recipe {
    /// The pipeline that the paper ran.
    pub fn paper() -> Self {
        Self {
            name: "paper",
            text_mode: TextMode::Raw,
            logarithmic: false,
            counts: Count::ALL[..Count::Numbers as usize].to_vec(),
            size: Size::Wide,
            selection: Selection::Frequent,
            optimiser: Optimiser::FullBatch,
            teachers: 0,
            generated_pairs: 0,
            rectified: false,
            loss: Loss::default(),
            fusion: Fusion::Gate,
            branches: [true; 3],
            threshold: ThresholdRule::BestF1,
            seed: DEFAULT_SEED,
        }
    }

    /// The name and the options that differ from it, for a model's provenance.
    pub(crate) fn describe(&self) -> String {
        let options = [("focal", self.loss.focal_gamma), ("smoothing", self.loss.label_smoothing)];
        let used = options.iter().filter(|(_, value)| *value != 0.0);
        used.fold(self.name.into(), |text, (name, value)| format!("{text} {name}={value}"))
    }
}

impl Default for Recipe {
    /// The best recipe that we know for real code.
    fn default() -> Self {
        Self {
            name: "default",
            text_mode: TextMode::Tokens,
            logarithmic: true,
            counts: Count::ALL[Count::Numbers as usize..]
                .iter()
                .copied()
                .filter(|count| !REDUNDANT.contains(count))
                .collect(),
            size: Size::Standard,
            selection: Selection::Informative,
            optimiser: Optimiser::AdamW,
            teachers: 8,
            generated_pairs: 4000,
            rectified: true,
            loss: Loss { label_smoothing: 0.01, ..Loss::default() },
            ..Self::paper()
        }
    }
}
