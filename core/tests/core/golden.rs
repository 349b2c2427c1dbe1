//! Models that a release has written must give the same scores in every later one. Never change
//! the files in `golden/`: add files for a new format version.

use crate::{NARROW_MODELS, models, stream};
use vulngate_core::Model;

fn scores(model: &Model<'_>) -> String {
    let source = include_bytes!("../golden/source.cpp");
    let functions = stream(model, source, 64).0;
    let whole = [model.score(source), model.score(b"")];
    let mut lines = String::new();
    for score in functions.iter().map(|function| function.score).chain(whole) {
        let gates = score.gates.map(|gate| gate.0);
        lines +=
            &format!("{} {} {} {gates:?}\n", score.logit.0, score.probability.0, score.flagged);
    }
    lines
}

#[test]
fn format_1_models_give_their_recorded_scores() {
    let lines: String = models().iter().map(scores).collect();
    assert_eq!(lines, include_str!("../golden/v1-scores.txt"), "\n{lines}");
}

#[test]
fn format_2_models_give_their_recorded_scores() {
    let lines = NARROW_MODELS.map(|bytes| scores(&Model::from_bytes(bytes).unwrap())).concat();
    assert_eq!(lines, include_str!("../golden/v2-scores.txt"), "\n{lines}");
}
