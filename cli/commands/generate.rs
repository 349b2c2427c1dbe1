use crate::options::SurrogateOptions;
use crate::terminal::{counted, note};
use anyhow::{Context, Result, bail};
use std::path::PathBuf;
use vulngate_host::output::{Kind, check_output, is_stream, write_atomically};
use vulngate_trainer::paper::surrogate::Surrogate;

const GENERATED: Kind = Kind {
    name: "generated data set",
    beginnings: &[b"id,Access Gained,", b"id\tAccess Gained\t", b"{\"id\":"],
};

#[derive(clap::Args)]
pub struct Generate {
    /// Where to write: a .csv, .tsv or .jsonl file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Remove the exact copies and fill the gaps in the metadata
    #[arg(long)]
    clean: bool,
    /// Clean, and write only a random N rows; the paper models 12000
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    #[command(flatten)]
    surrogate: SurrogateOptions,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let separator = match self.out.extension().unwrap_or_default().to_ascii_lowercase().to_str()
        {
            Some("csv") => Some(b','),
            Some("tsv") => Some(b'\t'),
            Some("jsonl" | "ndjson" | "json") => None,
            Some("") if is_stream(&self.out) => None,
            _ => bail!("{}: the name must end in .csv, .tsv or .jsonl", self.out.display()),
        };
        check_output(&self.out, GENERATED, None::<PathBuf>)?;
        let settings = self.surrogate.settings();
        let mut table = Surrogate::generate(&settings);
        if self.clean || self.sample.is_some() {
            table.clean();
        }
        if let Some(rows) = self.sample {
            table = table.sample(rows, settings.seed);
        }
        let written = write_atomically(&self.out, |out| match separator {
            Some(separator) => table.write_csv(out, separator),
            None => table.write_jsonl(out),
        });
        written.with_context(|| format!("cannot write {}", self.out.display()))?;
        note(format!("wrote {}: {}", self.out.display(), counted(table.rows(), "row")));
        Ok(())
    }
}
