//! What `inspect` shows of a file of signatures.

use crate::terminal::{counted, json_document, plain, stdout};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::path::Path;
use vulngate_host::text::thousands;
use vulngate_scan::fixes::{MAGIC, Signatures, VERSION};

/// Whether a file starts as signatures do. A pipe is not opened, which would use it up.
pub fn holds_signatures(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC
}

/// Lists the projects of a file, or of the built-in set.
pub fn show(path: Option<&Path>, as_json: bool) -> Result<()> {
    let signatures = match path {
        Some(path) => Signatures::read(path).with_context(|| path.display().to_string())?,
        None => Signatures::builtin()?,
    };
    let mut out = stdout();
    if as_json {
        let mut report = to_json(&signatures);
        report["signed"] = json!(signatures.fixes().collect::<Vec<_>>());
        json_document(&mut out, &report)?;
        return Ok(out.flush()?);
    }
    let size = counted(signatures.bytes(), "byte");
    writeln!(out, "{}. Format {VERSION}, {size}.\n", signatures.coverage())?;
    writeln!(out, "{:20}{:>6}  {:12}{:14}Address", "Project", "Fixes", "As of", "Revision")?;
    for (project, fixes) in signatures.projects() {
        let line = format!(
            "{:20}{:>6}  {}  {:14.12}{}",
            project.name,
            thousands(fixes),
            project.date(),
            project.revision,
            project.address.as_deref().unwrap_or_default(),
        );
        writeln!(out, "{}", plain(line.trim_end()))?;
    }
    Ok(out.flush()?)
}

pub fn to_json(signatures: &Signatures) -> Value {
    let projects = signatures.projects().map(|(project, fixes)| {
        json!({
            "name": project.name,
            "fixes": fixes,
            "as_of": project.date().to_string(),
            "revision": project.revision,
            "address": project.address,
        })
    });
    json!({
        "format_version": VERSION,
        "bytes": signatures.bytes(),
        "fixes": signatures.coverage().fixes,
        "projects": projects.collect::<Vec<_>>(),
    })
}
