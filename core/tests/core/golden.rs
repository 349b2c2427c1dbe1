//! Models that a release has written must give the same scores in every later one. Never change
//! the files in `golden/`: add files for a new format version.

use crate::{models, stream};

#[test]
fn format_1_models_give_their_recorded_scores() {
    let source = include_bytes!("../golden/source.cpp");
    let mut lines = String::new();
    for model in models() {
        let functions = stream(model, source, 64).0;
        let scores = functions
            .iter()
            .map(|function| function.score)
            .chain([model.score(source), model.score(b"")]);
        for score in scores {
            let (logit, probability, gates) =
                (score.logit.0, score.probability.0, score.gates.map(|gate| gate.0));
            lines += &format!("{logit} {probability} {} {gates:?}\n", score.flagged);
        }
    }
    assert_eq!(lines, include_str!("../golden/v1-scores.txt"), "\n{lines}");
}
