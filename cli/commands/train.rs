use crate::options::{ColumnOptions, RecipeOptions, list};
use crate::terminal::{counted, note, percent};
use anyhow::{Context, Result};
use std::path::PathBuf;
use vulngate_core::Model;
use vulngate_host::output::{Kind, check_output, write_atomically};
use vulngate_trainer::fit::{Partition, fit};

#[derive(clap::Args)]
pub struct Train {
    /// Labelled functions: JSON Lines, JSON, CSV, TSV or Parquet, plain, .gz or .zst
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Other labelled functions, to calibrate on and pick the threshold [default: a sixth of DATA]
    #[arg(long, value_name = "FILE")]
    valid: Vec<PathBuf>,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    recipe: RecipeOptions,
    #[command(flatten)]
    columns: ColumnOptions,
}

impl Train {
    pub fn run(self) -> Result<()> {
        let cannot_write = || format!("cannot write {}", self.out.display());
        let inputs = [&*self.data, &self.valid].concat();
        check_output(&self.out, Kind::MODEL, &inputs)?;

        let (training, validation) =
            (self.columns.read(&self.data)?, self.columns.read(&self.valid)?);
        let (recipe, validation) = (self.recipe.recipe(), validation.examples());
        let validation = (!self.valid.is_empty()).then_some(&*validation);
        let partition = Partition::new(&training.examples(), validation, recipe.seed)
            .with_context(|| list(&inputs))?;
        if partition.leaked() > 0 {
            note(format!(
                "left out {} that training also has",
                counted(partition.leaked(), "validation row")
            ));
        }
        if partition.is_held_out() {
            note(format!(
                "held out {} for calibration",
                counted(partition.validation().len(), "training row")
            ));
        }
        let model = fit(&partition, &recipe, &crate::terminal::progress_bar())?.bytes;
        write_atomically(&self.out, |out| out.write_all(&model)).with_context(cannot_write)?;
        let threshold = percent(Model::from_bytes(&model)?.threshold().probability());
        note(format!(
            "wrote {}: {}, flags from {threshold}",
            self.out.display(),
            counted(model.len(), "byte")
        ));
        Ok(())
    }
}
