use crate::options::ModelOption;
use crate::terminal::{note, stdout};
use anyhow::{Context, Result};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use vulngate_core::SMALL_MODEL;
use vulngate_host::c_array::{self, CArray, Name};
use vulngate_host::output::{Kind, Refusal, Staged, check_output, is_stream};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// C or C++ source with the array and its size; with --out, also a header beside it
    C,
    /// That header alone
    H,
    /// The model file itself
    Vgm,
}

#[derive(clap::Args)]
pub struct Export {
    /// What to write
    #[arg(long, value_enum, default_value = "c")]
    format: Format,
    /// The array's name; its size is NAME_size
    #[arg(long, default_value = "vulngate_model_data")]
    name: Name,
    /// Where to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Export the small model that ships with vulngate, for a device with little flash
    #[arg(long, conflicts_with = "model")]
    small: bool,
    #[command(flatten)]
    model: ModelOption,
}

impl Export {
    pub fn run(self) -> Result<()> {
        if let Some(path) = &self.out {
            let kind = if self.format == Format::Vgm { Kind::MODEL } else { c_array::KIND };
            check_output(path, kind, &self.model.model)?;
        }
        let model = self.model.load()?;
        let bytes = if self.small { SMALL_MODEL } else { model.bytes() };
        let array = CArray { name: &self.name, bytes };
        let write = |out: &mut dyn Write| -> io::Result<()> {
            match self.format {
                Format::C => array.write_source(out)?,
                Format::H => array.write_header(out)?,
                Format::Vgm => out.write_all(bytes)?,
            }
            out.flush()
        };
        let Some(path) = &self.out else { return Ok(write(&mut stdout())?) };
        let header = self.header_beside(path)?;
        let mut files = Staged::default();
        files.add(path, write).with_context(|| cannot_write(path))?;
        if let Some(header) = header {
            files
                .add(&header, |out| array.write_header(out))
                .with_context(|| cannot_write(&header))?;
        }
        files.commit().with_context(|| cannot_write(path))
    }

    /// Where the header of the source `path` goes, if it gets one.
    fn header_beside(&self, path: &Path) -> Result<Option<PathBuf>> {
        let header = path.with_extension("h");
        if self.format != Format::C || is_stream(path) || header == path {
            return Ok(None);
        }
        match check_output(&header, c_array::KIND, &self.model.model) {
            // The source needs no header, and the user may have written one.
            Err(error) if matches!(error.refusal, Refusal::OtherKind(_)) => {
                note(format!("warning: {error}"));
                Ok(None)
            }
            checked => Ok(checked.map(|()| Some(header))?),
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
