mod audit;
mod fitting;
mod reading;
mod real_data;
mod shipped;
mod sklearn;
mod study;

use vulngate_trainer::data::Row;
use vulngate_trainer::fit::{Fitted, Partition, fit};
use vulngate_trainer::paper::surrogate::{Settings, Surrogate};
use vulngate_trainer::{Example, Progress, Recipe};

/// Generated rows whose labels are all true.
fn surrogate(records: usize, seed: u64) -> Vec<Row> {
    let mut table = Surrogate::generate(&Settings { records, noise: 0.0, prior: 0.3, seed });
    table.clean();
    table.to_rows()
}

fn examples(rows: &[Row]) -> Vec<Example<'_>> {
    rows.iter().map(Row::example).collect()
}

fn fitted(rows: &[Row], recipe: &Recipe) -> Fitted {
    fit(&Partition::new(&examples(rows), None, recipe.seed).unwrap(), recipe, &Progress::hidden())
        .unwrap()
}
