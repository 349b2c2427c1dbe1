//! The folds and the predictions as CSV. Every figure of a report can be recomputed from them.

use crate::data::Row;
use crate::study::{Plan, Study, TRAIN, VALID};
use std::io::{self, Write};
use vulngate_host::text::csv_text;

/// A line per protocol, seed and row, with the fold that tests the row; or `train` or `valid` for a
/// row that is never tested.
pub(super) fn write_folds(out: &mut dyn Write, rows: &[Row], plans: &[&Plan]) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(["protocol", "seed", "row", "file", "line", "label", "fold"])?;
    for plan in plans {
        for runs in plan.runs.chunk_by(|a, b| a.seed == b.seed) {
            let mut folds = vec![None; rows.len()];
            runs[0].training.iter().for_each(|&row| folds[row] = Some(TRAIN));
            runs[0].validation.iter().for_each(|&row| folds[row] = Some(VALID));
            runs.iter()
                .for_each(|run| run.test.iter().for_each(|&row| folds[row] = Some(&run.fold)));
            for (at, (row, fold)) in rows.iter().zip(folds).enumerate() {
                if let Some(fold) = fold {
                    writer.serialize((
                        &plan.name,
                        runs[0].seed,
                        at,
                        row.source,
                        row.line,
                        u8::from(row.vulnerable),
                        csv_text(fold),
                    ))?;
                }
            }
        }
    }
    writer.flush()
}

pub(super) fn write_predictions(out: &mut dyn Write, study: &Study) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record([
        "protocol",
        "model",
        "seed",
        "fold",
        "row",
        "label",
        "probability",
        "flagged",
    ])?;
    for protocol in &study.protocols {
        for (run, outcome) in protocol.plan.runs.iter().zip(&protocol.outcomes) {
            for (model, predictions) in &outcome.predictions {
                let (model, fold) = (csv_text(model), csv_text(&run.fold));
                for (row, p) in run.test.iter().zip(predictions) {
                    writer.serialize((
                        &protocol.name,
                        &model,
                        run.seed,
                        &fold,
                        row,
                        u8::from(p.vulnerable),
                        p.probability,
                        u8::from(p.flagged),
                    ))?;
                }
            }
        }
    }
    writer.flush()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::Run;

    #[test]
    fn the_first_protocols_folds_are_read_back() {
        let rows: Vec<_> =
            (0..20).map(|at| Row { vulnerable: at % 3 == 0, ..Row::default() }).collect();
        let folded = Plan::by_rows("folded", &rows, 3, &[1, 2]);
        let (training, validation, test) = (vec![0, 5], vec![2], vec![3, 19]);
        let runs = vec![Run { seed: 1, fold: "test".into(), training, validation, test }];
        let given = Plan { name: "given".into(), runs, ..folded.clone() };
        for plans in [[&folded, &given], [&given, &folded]] {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            write_folds(&mut file, &rows, &plans).unwrap();
            let read = Plan::read(file.path(), &rows).unwrap();
            assert_eq!(format!("{read:?}"), format!("{:?}", plans[0]));
        }
    }
}
