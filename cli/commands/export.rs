use crate::options::ModelOption;
use crate::terminal::stdout;
use anyhow::{Context, Result};
use std::io::{self, Write};
use std::path::PathBuf;
use vulngate_host::output::{Kind, check_output, write_atomically};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A C source file with the array and its size
    C,
    /// The model file itself
    Vgm,
}

#[derive(clap::Args)]
pub struct Export {
    /// What to write
    #[arg(long, value_enum, default_value = "c")]
    format: Format,
    /// The array's name; its size is NAME_size
    #[arg(long, default_value = "vulngate_model_data", value_parser = identifier)]
    name: String,
    /// Where to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    model: ModelOption,
}

fn identifier(name: &str) -> Result<String, &'static str> {
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    let is_valid =
        starts_well && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_valid { Ok(name.into()) } else { Err("not a C identifier") }
}

impl Export {
    pub fn run(self) -> Result<()> {
        if let Some(path) = &self.out {
            let kind = match self.format {
                Format::C => Kind { name: "model in C", beginnings: &[b"/* A vulngate model"] },
                Format::Vgm => Kind::MODEL,
            };
            check_output(path, kind, &self.model.model)?;
        }
        let model = self.model.load()?;
        let bytes = model.bytes();
        let write = |out: &mut dyn Write| {
            match self.format {
                Format::C => write_array(out, &self.name, bytes)?,
                Format::Vgm => out.write_all(bytes)?,
            }
            out.flush()
        };
        match &self.out {
            Some(path) => write_atomically(path, write)
                .with_context(|| format!("cannot write {}", path.display())),
            None => Ok(write(&mut stdout())?),
        }
    }
}

fn write_array(out: &mut dyn Write, name: &str, bytes: &[u8]) -> io::Result<()> {
    writeln!(out, "/* A vulngate model, written by `vulngate export`. */\n#include <stddef.h>\n")?;
    writeln!(
        out,
        "const size_t {name}_size = {0};\nconst unsigned char {name}[{0}] = {{",
        bytes.len()
    )?;
    for row in bytes.chunks(16) {
        writeln!(
            out,
            "   {}",
            row.iter().map(|byte| format!(" 0x{byte:02x},")).collect::<String>()
        )?;
    }
    writeln!(out, "}};")
}
