use super::coverage;
use crate::options::{ModelOption, load_model};
use crate::terminal::{decimal, json_document, plain, stdout};
use anyhow::Result;
use bstr::ByteSlice;
use serde_json::{Map, Value, json};
use std::io::Write;
use std::path::PathBuf;
use vulngate_core::model::format::Rows;
use vulngate_core::model::u16s;
use vulngate_scan::fixes::Signatures;

#[derive(clap::Args)]
pub struct Inspect {
    /// A model, or a file of signatures
    #[arg(conflicts_with = "model")]
    file: Option<PathBuf>,
    /// List the projects of the built-in signatures, or of FILE
    #[arg(long, conflicts_with = "model")]
    fixes: bool,
    /// Print JSON, with every term and its IDF, or every fix
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelOption,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        if self.fixes || self.file.as_deref().is_some_and(coverage::holds_signatures) {
            return coverage::show(self.file.as_deref(), self.json);
        }
        let path = self.file.or(self.model.model);
        let loaded = load_model(path.as_deref())?;
        let model = loaded.indexed().model();
        let bytes = loaded.bytes();
        let contents = model.contents();
        let (head, provenance) = (contents.head.scalars(), contents.provenance());
        let rows = |rows: Rows<'_>| {
            let sha256: String = rows.checksum.iter().map(|byte| format!("{byte:02x}")).collect();
            json!({ "rows": rows.total, "vulnerable": rows.vulnerable, "sha256": sha256 })
        };
        let mut report = json!({
            "format_version": contents.version(),
            "bytes": bytes.len(),
            "recipe": provenance.recipe.to_str_lossy(),
            "seed": provenance.seed,
            "text_mode": format!("{:?}", model.text_mode()).to_lowercase(),
            "logarithmic_counts": contents.logarithmic,
            "rectified": contents.rectified,
            "dimensions": contents.width(),
            "word_terms": contents.words.gains.len(),
            "character_terms": contents.characters.gains.len(),
            "structural_counts": model.counts().count(),
            "calibration": { "slope": decimal(head.slope), "offset": decimal(head.offset) },
            "threshold": { "logit": decimal(head.threshold), "probability": decimal(model.threshold().probability().0) },
            "training": rows(provenance.training),
            "validation": rows(provenance.validation),
        });
        if path.is_none() {
            let signatures = Signatures::builtin()?;
            report["fixes"] = match self.json {
                true => coverage::to_json(&signatures),
                false => format!("{}; --fixes lists them", signatures.coverage()).into(),
            };
        }
        let mut out = stdout();
        if self.json {
            let entry =
                |text: &[u8], idf| (text.to_str_lossy().into(), json!(f64::from(idf) / 4096.0));
            let words = u16s(contents.words.idf)
                .enumerate()
                .map(|(at, idf)| entry(contents.word_term(at), idf));
            let grams = u16s(contents.characters.idf)
                .enumerate()
                .map(|(at, idf)| entry(contents.character_term(at), idf));
            report["idf"] = json!({ "word": words.collect::<Map<_, _>>(), "char": grams.collect::<Map<_, _>>() });
            report["counts"] = model.counts().map(|count| count.describe()).collect();
            json_document(&mut out, &report)?;
        } else {
            for (name, value) in report.as_object().into_iter().flatten() {
                writeln!(out, "{:20}{}", name.replace('_', " "), plain(prose(value)))?;
            }
        }
        Ok(out.flush()?)
    }
}

fn prose(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name} {}", prose(value)))
            .collect::<Vec<_>>()
            .join(", "),
        other => other.to_string(),
    }
}
