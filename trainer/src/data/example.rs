//! What fitting and scoring are given.

/// A function and its label: all that fitting may see.
#[derive(Clone, Copy, Debug)]
pub struct Example<'a> {
    /// Its source.
    pub code: &'a [u8],
    /// Its label.
    pub vulnerable: bool,
}

pub(crate) fn labels(examples: &[Example<'_>]) -> Vec<bool> {
    examples.iter().map(|example| example.vulnerable).collect()
}
