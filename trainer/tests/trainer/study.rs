use crate::surrogate;
use vulngate_trainer::data::folds::stratified;
use vulngate_trainer::data::{Field, Row};
use vulngate_trainer::paper::surrogate::{Settings, Surrogate};
use vulngate_trainer::study::{Method, Plan};
use vulngate_trainer::{Progress, Recipe};

#[test]
fn a_held_out_row_changes_no_byte_of_its_folds_model() {
    let rows = surrogate(240, 1);
    for (recipe, grouping) in [(Recipe::paper(), None), (Recipe::default(), Some(Field::Project))] {
        let (plan, method) = (
            Plan { grouping, ..Plan::by_rows("", &rows, 4, &[5]) },
            Method { recipe, safe_rows: 100 },
        );
        let run = &plan.runs[0];
        let model_with_changed = |changed: &[usize]| {
            let mut rows = rows.clone();
            for &at in changed {
                rows[at] = Row {
                    code: b"int changed(void) { return gets(0); }".repeat(99).into(),
                    vulnerable: !rows[at].vulnerable,
                    ..Row::default()
                };
            }
            method.run(&rows, (&plan, run), None, false, &Progress::hidden()).unwrap().fitted.bytes
        };
        let model = model_with_changed(&[]);
        assert!(
            model == model_with_changed(&run.test)
                && model != model_with_changed(&run.training[..9])
        );
    }
}

#[test]
fn folds_are_stratified_and_keep_groups_whole() {
    let labels: Vec<_> = (0..1000).map(|row| row % 7 == 0).collect();
    for group_size in [1, 5, 40] {
        let groups: Vec<_> = (0..1000).map(|row| row / group_size).collect();
        let folds = stratified(&labels, &groups, 5, 1);
        assert!(folds.chunks(group_size).all(|group| group.iter().all(|fold| *fold == group[0])));
        for fold in 0..5 {
            let [safe, vulnerable] = [false, true].map(|class| {
                folds.iter().zip(&labels).filter(|row| row == &(&fold, &class)).count()
            });
            assert!(
                safe.abs_diff(171) <= group_size + 1
                    && vulnerable.abs_diff(29) <= 1 + group_size / 7,
                "{group_size}: {safe} and {vulnerable}"
            );
        }
        assert_ne!(folds, stratified(&labels, &groups, 5, 2));
    }
}

#[test]
fn the_surrogate_has_the_papers_shape() {
    let mut table = Surrogate::generate(&Settings::default());
    assert_eq!(table.rows(), 188_836);
    table.clean();
    let rows = table.to_rows();
    let share =
        |rows: &[Row]| rows.iter().filter(|row| row.vulnerable).count() as f64 / rows.len() as f64;
    assert_eq!(rows.len(), 188_636);
    assert!(
        (share(&rows[..18_863]) - 0.819).abs() < 0.01
            && (share(&rows[18_863..]) - 0.181).abs() < 0.005
    );
    assert!(
        rows.iter().filter(|row| (170..=300).contains(&row.code.len())).count()
            > rows.len() * 9 / 10
    );

    let mut csv = Vec::new();
    table.sample(500, 1).write_csv(&mut csv, b',').unwrap();
    let records: Vec<_> = csv::Reader::from_reader(&*csv).records().map(Result::unwrap).collect();
    // Access Gained, Complexity, Known Exploits and Score had gaps.
    assert!(
        records.len() == 500
            && records
                .iter()
                .all(|row| row.len() == 36 && [1, 7, 10, 12].iter().all(|&at| !row[at].is_empty()))
    );
}
