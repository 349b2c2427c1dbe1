//! The fixture is written by `fixtures/make.py`.

use serde_json::{Value, from_value};
use std::collections::BTreeMap;
use vulngate_core::text::Reader;
use vulngate_core::{Model, TableCounter};
use vulngate_trainer::evaluation::{Metrics, Prediction};
use vulngate_trainer::fit::features::Features;
use vulngate_trainer::{Example, Progress, Recipe};

fn fixture<T: serde::de::DeserializeOwned>(pointer: &str) -> T {
    let all: Value = serde_json::from_str(include_str!("../fixtures/sklearn.json")).unwrap();
    from_value(all.pointer(pointer).unwrap().clone()).unwrap()
}

#[track_caller]
fn assert_close<K: Ord + std::fmt::Debug>(
    ours: BTreeMap<K, f64>,
    theirs: BTreeMap<K, f64>,
    tolerance: f64,
) {
    assert_eq!(ours.keys().collect::<Vec<_>>(), theirs.keys().collect::<Vec<_>>());
    for (key, value) in &ours {
        assert!(
            (value - theirs[key]).abs() < tolerance,
            "{key:?}: {value} against {}",
            theirs[key]
        );
    }
}

#[test]
fn vocabularies_idf_tf_idf_and_singular_values_match() {
    let codes: Vec<String> = fixture("/codes");
    let examples: Vec<_> =
        codes.iter().map(|code| Example { code: code.as_bytes(), vulnerable: false }).collect();
    let (features, inputs) =
        Features::fit(&examples, &Recipe::paper(), &Progress::hidden()).unwrap();
    for (branch, vocabulary) in features.vocabularies.iter().enumerate() {
        let entry = |at: usize, value: f32| {
            (String::from_utf8(vocabulary.terms[at].clone()).unwrap(), f64::from(value))
        };
        let idf = vocabulary.idf.iter().enumerate().map(|(at, &idf)| entry(at, idf));
        assert_close(idf.collect(), fixture(&format!("/branches/{branch}/idf")), 1e-5);
        for (input, theirs) in
            inputs.iter().zip(fixture::<Vec<_>>(&format!("/branches/{branch}/rows")))
        {
            assert_close(
                input.0[branch].iter().map(|&(at, value)| entry(at.into(), value)).collect(),
                theirs,
                1e-5,
            );
        }
        let theirs: Vec<f64> = fixture(&format!("/branches/{branch}/singular_values"));
        assert_close(
            vocabulary.singular_values.iter().copied().enumerate().collect(),
            theirs.into_iter().enumerate().collect(),
            1e-5,
        );
    }
}

#[test]
fn the_six_counts_match() {
    let model =
        Model::from_bytes(include_bytes!("../../../core/tests/golden/v1-paper.vgm")).unwrap();
    let mut reader = Reader::new(model.text_mode(), TableCounter::new(&model));
    for (code, theirs) in
        fixture::<Vec<String>>("/codes").iter().zip(fixture::<Vec<Vec<u32>>>("/structure"))
    {
        reader.push(code.as_bytes());
        assert_eq!(
            reader.finish(|_, tally| model
                .counts()
                .map(|count| tally.get(count))
                .collect::<Vec<_>>()),
            theirs,
            "{code:?}"
        );
    }
}

#[test]
fn metrics_match_with_tied_scores() {
    let rows = fixture::<Vec<f64>>("/metrics/scores")
        .into_iter()
        .zip(fixture::<Vec<bool>>("/metrics/labels"));
    let predictions: Vec<_> = rows
        .map(|(score, vulnerable)| Prediction {
            score,
            probability: score,
            flagged: score >= 0.5,
            vulnerable,
        })
        .collect();
    let names = Metrics::NAMES.iter().map(|(name, _)| name.to_string());
    assert_close(
        names.zip(Metrics::of(&predictions).values()).collect(),
        fixture("/metrics/expected"),
        1e-9,
    );
}
