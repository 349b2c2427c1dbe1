//! Each figure against a value that is worked out another way.

use super::*;
use vulngate_core::Model;

fn predictions(rows: &[(f64, bool)]) -> Vec<Prediction> {
    rows.iter().map(|&(score, label)| Prediction::from_logit(score, score > 0.0, label)).collect()
}

fn row(code: String, vulnerable: bool) -> Row {
    Row { code: code.into_bytes().into(), vulnerable, ..Row::default() }
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} against {expected}");
}

#[test]
fn an_interval_is_the_middle_95_percent_of_the_defined_values() {
    let values = (0..=200).rev().map(f64::from).chain([f64::NAN]);
    let resamples: Vec<_> = values.map(|f1| Metrics { f1, ..Metrics::default() }).collect();
    let Interval { low, high } = Interval::of(&resamples);
    assert_eq!([low.f1, high.f1], [5.0, 195.0]);
}

#[test]
fn the_interval_of_accuracy_is_the_binomial_one_of_its_groups() {
    // 400 independent outcomes, 80% right, have a standard error of 0.02 however often each is copied.
    for copies in [1, 5] {
        let groups: Vec<_> = (0..400 * copies).map(|row| row / copies).collect();
        let outcomes: Vec<_> = groups.iter().map(|group| (1.0, group % 5 != 0)).collect();
        let rows: Vec<_> = (0..groups.len()).collect();
        let resamples =
            Bootstrap::new(&groups, 2000, 1).resample(&[(&rows, &predictions(&outcomes))]);
        let Interval { low, high } = Interval::of(&resamples);
        assert_near(low.accuracy, 0.8 - 1.96 * 0.02, 0.004);
        assert_near(high.accuracy, 0.8 + 1.96 * 0.02, 0.004);
        let paired = Interval::of_difference(&resamples, &resamples);
        assert_eq!([paired.low.accuracy, paired.high.accuracy], [0.0; 2]);
    }
}

#[test]
fn recall_at_the_top_counts_rows_or_lines_and_shares_ties() {
    // Of 100 rows, those ranked 0, 3, 9 and 50 are vulnerable, and those from 8 to 11 tie.
    // The first has 51 lines and the others one, so a fifth of the lines is 30 of its 51.
    let ranks = || (0..100).map(|rank| (rank, [0, 3, 9, 50].contains(&rank)));
    let score = |rank: i32| f64::from(if (8..12).contains(&rank) { -8 } else { -rank });
    let lines = |rank| "x;\n".repeat(if rank == 0 { 51 } else { 1 });
    let rows: Vec<_> = ranks().map(|(rank, label)| row(lines(rank), label)).collect();
    let scores: Vec<_> = ranks().map(|(rank, label)| (score(rank), label)).collect();
    let triage = Triage::of(&rows.iter().collect::<Vec<_>>(), &predictions(&scores));
    assert_near(triage.recall_top_1_percent, 1.0 / 4.0, 1e-12);
    assert_near(triage.recall_top_5_percent, 2.0 / 4.0, 1e-12);
    assert_near(triage.recall_top_10_percent, 2.5 / 4.0, 1e-12);
    assert_near(triage.recall_at_20_percent_of_lines, 30.0 / 51.0 / 4.0, 1e-12);
}

#[test]
fn line_accuracy_counts_flaw_lines_among_the_top_ten() {
    // Comments are the longest lines and add nothing to a score, so the two rankings disagree.
    let comments = "/* a comment that is longer than any code here */\n".repeat(12);
    let code = format!("{comments}void f(char *s) {{ strcpy(b, s); }}\n");
    let flawed_at = |code: &str, lines: &str| Row {
        metadata: vec![(Field::FlawLines, lines.into())],
        ..row(code.into(), true)
    };
    let rows = [
        flawed_at(&code, "13"),
        flawed_at(&code, "[12, 13]"),
        flawed_at(&code, "10"),
        flawed_at(&code, "11"),
        flawed_at("too short;\n", "1"),
        row(code.clone(), true),
    ];
    let model = include_bytes!("../../../core/tests/golden/v1-default.vgm");
    let model = IndexedModel::new(Model::from_bytes(model).unwrap());
    assert!(model.model().score(code.as_bytes()).logit > model.model().score(b"").logit);
    let accuracy = LineAccuracy::of(&model, &rows.iter().collect::<Vec<_>>()).unwrap();
    assert_eq!((accuracy.functions, accuracy.explained, accuracy.longest), (4, 0.5, 0.25));
}

#[test]
fn calibration_at_two_scores_meets_their_softened_shares() {
    // 10 of 100 rows are vulnerable at a score of 0, and 60 of 100 at 2. Platt's targets are 71/72
    // and 1/132, and two parameters can meet the mean target at both scores.
    let scores: Vec<_> = (0..200).map(|row| if row < 100 { 0.0 } else { 2.0 }).collect();
    let labels: Vec<_> = (0..200).map(|row| !(10..140).contains(&row)).collect();
    let logit = |share: f64| {
        let target = share * 71.0 / 72.0 + (1.0 - share) / 132.0;
        (target / (1.0 - target)).ln()
    };
    let calibration = Calibration::fit(&scores, &labels);
    assert_near(calibration.apply(0.0), logit(0.1), 1e-4);
    assert_near(calibration.apply(2.0), logit(0.6), 1e-4);
    let backwards: Vec<_> = scores.iter().map(|score| -score).collect();
    assert!(Calibration::fit(&backwards, &labels).slope > 0.0);
}

#[test]
fn the_interval_of_a_small_ece_lies_around_it() {
    // In each bin, exactly as many rows are vulnerable as stated, so any resample does worse.
    let prediction = |row: usize| {
        let probability = (row % 9 + 1) as f64 / 10.0;
        let vulnerable = row / 9 % 10 <= row % 9;
        Prediction { score: probability, probability, flagged: false, vulnerable }
    };
    let predictions: Vec<_> = (0..900).map(prediction).collect();
    let rows: Vec<_> = (0..900).collect();
    let resamples = Bootstrap::new(&rows, 200, 1).resample(&[(&rows, &predictions)]);
    let Interval { low, high } = Interval::of(&resamples);
    assert_near(Metrics::of(&predictions).ece, 0.0, 1e-9);
    assert!(low.ece == 0.0 && (0.005..0.03).contains(&high.ece), "{} to {}", low.ece, high.ece);
}

#[test]
fn length_is_read_in_the_direction_that_the_rows_favour() {
    for long_is_vulnerable in [true, false] {
        let rows: Vec<_> =
            (1..=20).map(|n| row("é".repeat(n), (n > 12) == long_is_vulnerable)).collect();
        let examples: Vec<_> = rows.iter().map(Row::example).collect();
        let baseline = length::fit(&examples, ThresholdRule::BestF1);
        let metrics = Metrics::of(&length::predict(baseline, &examples));
        assert_eq!([metrics.f1, metrics.roc_auc], [1.0; 2]);
        assert_eq!(baseline.threshold, if long_is_vulnerable { 13 } else { 12 });
    }
}
