//! The reproduction in a few plain sentences. Each conclusion is a function of figures.

use super::published::{HEADLINE, Origin, Subject};
use super::reproduction::{Compared, Reproduction};
use crate::study::claims::{Claim, Verdict};
use crate::study::{Measured, ModelName, Protocol, Ranged};

/// A difference in a figure that is too small to speak of, however sure it is.
const SLIGHT: f64 = 0.005;
/// Figures that lie so close count as the same.
const CLOSE: f64 = 0.01;

impl Reproduction {
    /// The findings in a few plain sentences.
    pub fn lead(&self) -> Vec<String> {
        let mut lead = vec![self.preprocessing(), self.noise(), self.templates(), self.variants()];
        lead.push(self.verdicts());
        lead.extend(self.largest_disagreement());
        if !self.settings.are_the_papers() {
            lead.push(
                "The settings are not the paper's, so no verdict here is about the paper.".into(),
            );
        }
        lead
    }

    fn preprocessing(&self) -> String {
        let length = self.fold_local().model(&ModelName::Length).map_or(f64::NAN, macro_f1);
        format!(
            "The paper reports macro F1 {HEADLINE}. We measure {:.4} as it was executed, and {:.4} \
             with preprocessing fitted inside each fold; length alone has {length:.4}. {}",
            macro_f1(self.as_executed().leading()),
            self.macro_f1,
            Leak::of(self.as_executed(), self.fold_local()).judge("Preprocessing first"),
        )
    }

    fn noise(&self) -> String {
        if self.inverted_labels == 0 {
            return "No label is inverted here, so the figures measure the model on these \
                    templates."
                .into();
        }
        format!(
            "A classifier that knew every true label would have {:.4}, and against the true labels \
             the model has {:.4}. {}",
            self.noise_ceiling,
            self.macro_f1_on_clean_labels,
            meaning(self.macro_f1, self.noise_ceiling, self.macro_f1_on_clean_labels)
        )
    }

    fn templates(&self) -> String {
        let grouped = self.by_lineage();
        let families = grouped.runs.iter().map(|run| run.metrics.macro_f1);
        let masked = self.study.diagnostics.as_ref().map(|found| found.cues_masked.macro_f1);
        format!(
            "On a template family that it has never seen, it has {:.4} ({:.2} to {:.2} by \
             family). {} With library names such as strcpy masked, the final fold-local run has \
             {:.4}.",
            macro_f1(grouped.leading()),
            families.clone().fold(f64::NAN, f64::min),
            families.fold(f64::NAN, f64::max),
            Leak::of(self.fold_local(), grouped).judge("Sharing templates"),
            masked.unwrap_or(f64::NAN),
        )
    }

    fn variants(&self) -> String {
        let is_other = |model: &&Measured| {
            !matches!(model.name, ModelName::Full | ModelName::OutsideAtHalf(_))
        };
        let others: Vec<_> = self.fold_local().models.iter().filter(is_other).collect();
        let apart = others.iter().filter(|model| (macro_f1(model) - self.macro_f1).abs() > SLIGHT);
        let apart: Vec<_> = apart.map(|it| format!("{} {:.3}", it.name, macro_f1(it))).collect();
        let rest = if apart.is_empty() {
            String::new()
        } else {
            format!(" The others: {}.", apart.join(", "))
        };
        format!(
            "Of {} baselines and variants, {} come within {SLIGHT} of the gated fusion's macro \
             F1.{rest}",
            others.len(),
            others.len() - apart.len(),
        )
    }

    fn verdicts(&self) -> String {
        let tally = |origin| {
            let claims = self.claims.iter().filter(move |claim| claim.origin == origin);
            let count = |verdict| claims.clone().filter(|it| it.checked.verdict == verdict).count();
            let counts = [
                (count(Verdict::Reproduced), "reproduced"),
                (count(Verdict::Contradicted), "contradicted"),
                (count(Verdict::Unsupported), "not measured here"),
            ];
            let found = counts.iter().filter(|(count, _)| *count > 0);
            let found: Vec<_> = found.map(|(count, what)| format!("{count} {what}")).collect();
            (claims.count(), found.join(", "))
        };
        let (computed, of_computed) = tally(Origin::Computed);
        let (typed_in, of_typed_in) = tally(Origin::HardCoded);
        format!(
            "Of the {computed} figures that the paper computed: {of_computed}. \
             Of the {typed_in} that it says were hard-coded: {of_typed_in}."
        )
    }

    fn largest_disagreement(&self) -> Option<String> {
        let is_disputed = |claim: &&Compared| {
            claim.origin == Origin::Computed && claim.checked.verdict == Verdict::Contradicted
        };
        let ours = |claim: &Compared| claim.checked.measured.map_or(f64::NAN, |ours| ours.value);
        let gap = |claim: &Compared| (claim.checked.claim.value - ours(claim)).abs();
        let mut disputed: Vec<_> = self.claims.iter().filter(is_disputed).collect();
        disputed.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
        let (largest, others) = disputed.split_first()?;
        let briefly = |claim: &&Compared| {
            let Claim { metric, value, .. } = &claim.checked.claim;
            format!("{} ({metric} {:.2} against {value:.2})", claim.reported.entry, ours(claim))
        };
        let next: Vec<_> = others.iter().take(2).map(briefly).collect();
        let next =
            if next.is_empty() { String::new() } else { format!(" Next: {}.", next.join(" and ")) };
        let Compared { checked, reported, .. } = largest;
        let why = match reported.subject {
            Subject::OneFold { kept: kept @ ..100 } => self.why_truncation_differs(kept)?,
            _ => String::new(),
        };
        Some(format!(
            "The largest disagreement with a computed figure is {} ({}): {} {:.2}, against the \
             paper's {:.2}.{why}{next}",
            reported.entry,
            reported.place,
            checked.claim.metric,
            ours(largest),
            checked.claim.value,
        ))
    }

    fn why_truncation_differs(&self, kept: usize) -> Option<String> {
        let found = self.study.diagnostics.as_ref()?;
        let whole = found.truncated(100)?;
        let cut = found.truncated(kept)?;
        Some(format!(
            " The model flags {:.0}% of the functions that are cut so, against {:.0}% of whole \
             ones, and its ROC-AUC goes from {:.2} to {:.2}. What a cut removes depends on the \
             templates, and the paper's are lost.",
            100.0 * cut.flagged,
            100.0 * whole.flagged,
            whole.one_fold.metrics.roc_auc,
            cut.one_fold.metrics.roc_auc,
        ))
    }
}

fn macro_f1(model: &Measured) -> f64 {
    model.estimate.metrics.macro_f1
}

/// What a macro F1 says, beside a perfect classifier's and its own against the true labels.
fn meaning(measured: f64, ceiling: f64, on_true_labels: f64) -> &'static str {
    let is_at_ceiling = (ceiling - measured).abs() < CLOSE && on_true_labels > 1.0 - 2.0 * CLOSE;
    if is_at_ceiling && (ceiling - HEADLINE).abs() < CLOSE {
        "So the headline measures the inverted labels, not the model."
    } else if is_at_ceiling {
        "So our figure is as high as these labels allow."
    } else if measured > ceiling + CLOSE {
        "So the model follows the inverted labels, not the true ones."
    } else if measured < ceiling - CLOSE {
        "So the model falls short of what these labels allow."
    } else {
        "So the two are level on these labels, but the model has not learnt all the true ones."
    }
}

/// What the full model gains under a protocol that leaks. ROC-AUC needs no threshold.
struct Leak {
    roc_auc: Ranged,
    macro_f1: Ranged,
}

impl Leak {
    fn of(leaking: &Protocol, sound: &Protocol) -> Self {
        let gain = leaking.leading().minus(sound.leading());
        Self { roc_auc: gain.of(|it| it.roc_auc), macro_f1: gain.of(|it| it.macro_f1) }
    }

    fn judge(&self, leak: &str) -> String {
        let gains = |figure: Ranged| figure.low > 0.0 && figure.value >= SLIGHT;
        let conclusion = match (gains(self.roc_auc), gains(self.macro_f1)) {
            (true, _) => "flatters the ranking",
            (false, true) => "helps to place the threshold, but not clearly the ranking",
            (false, false) => "brings no clear gain",
        };
        let Self { roc_auc, macro_f1 } = self;
        format!(
            "{leak} {conclusion} (ROC-AUC {:+.4}, macro F1 {:+.4}).",
            roc_auc.value, macro_f1.value
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_meaning_follows_from_the_figures() {
        assert!(meaning(0.851, 0.851, 0.9999).contains("headline measures the inverted labels"));
        assert!(meaning(0.95, 0.95, 0.9999).contains("as high as these labels allow"));
        assert!(meaning(0.70, 0.851, 0.80).contains("falls short"));
        assert!(meaning(0.85, 0.09, 0.0).contains("follows the inverted labels"));
        assert!(meaning(0.46, 0.455, 0.4).contains("has not learnt"));
    }

    #[test]
    fn a_leak_counts_if_its_gain_is_both_sure_and_large() {
        let around =
            |value: f64, error: f64| Ranged { value, low: value - error, high: value + error };
        let judge = |roc_auc, macro_f1| Leak { roc_auc, macro_f1 }.judge("It");
        let sure = around(0.07, 0.01);
        assert_eq!(
            judge(sure, sure),
            "It flatters the ranking (ROC-AUC +0.0700, macro F1 +0.0700)."
        );
        for none in [around(0.07, 0.1), around(0.001, 0.0001), around(-0.07, 0.01)] {
            assert!(judge(none, sure).contains("the threshold, but not clearly the ranking"));
            assert!(judge(none, none).contains("no clear gain"));
        }
    }
}
