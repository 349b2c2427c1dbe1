//! The fitted weights, which are data: see `weights.tsv`.

use super::signal::Signal;
use std::fmt;
use std::sync::LazyLock;

/// What each signal adds to the log-odds of a later security fix.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// In the order of [`Signal::ALL`], for a ranking without the history.
    pub plain: Vec<f32>,
    /// For one with it.
    pub with_history: Vec<f32>,
}

const HEADER: &str = "signal\tplain\twith_history";

impl Weights {
    /// Those that ship with vulngate.
    pub fn builtin() -> &'static Self {
        static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
            Weights::parse(include_str!("weights.tsv")).expect("a test reads the same file")
        });
        &WEIGHTS
    }

    /// Reads what `Display` writes, after any lines of comment.
    fn parse(text: &str) -> Option<Self> {
        let mut lines = text.lines().skip_while(|&line| line != HEADER).skip(1);
        let rows = Signal::ALL.iter().map(|signal| {
            let cells = lines.next()?.strip_prefix(signal.name())?.strip_prefix('\t')?;
            let (plain, with_history) = cells.split_once('\t')?;
            plain.parse::<f32>().ok().zip(with_history.parse::<f32>().ok())
        });
        let (plain, with_history) = rows.collect::<Option<_>>()?;
        Some(Self { plain, with_history })
    }

    pub(super) fn of(&self, has_history: bool) -> &[f32] {
        if has_history { &self.with_history } else { &self.plain }
    }
}

impl fmt::Display for Weights {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADER}")?;
        let mut rows = Signal::ALL.iter().zip(&self.plain).zip(&self.with_history);
        rows.try_for_each(|((signal, plain), with_history)| {
            writeln!(out, "{}\t{plain:.3}\t{with_history:.3}", signal.name())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_weights_are_whole_and_only_one_set_uses_the_history() {
        let weights = Weights::builtin();
        assert_eq!(Weights::parse(&weights.to_string()).as_ref(), Some(weights));
        for &signal in Signal::ALL {
            assert!(!signal.needs_history() || weights.plain[signal as usize] == 0.0);
        }
    }
}
