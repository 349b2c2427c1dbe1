//! The names of a data set's columns.

use crate::terminal::{counted, note};
use anyhow::Result;
use clap::Args;
use std::path::PathBuf;
use vulngate_trainer::data::{Columns, Dataset, Field, Table, Taken};

#[derive(Args)]
#[command(next_help_heading = "Columns (found by their usual names unless given)")]
pub struct ColumnOptions {
    /// The function's source, before any fix
    #[arg(long, value_name = "NAME")]
    code_column: Option<String>,
    /// 1 or true if it is vulnerable
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// Its project
    #[arg(long, value_name = "NAME")]
    project_column: Option<String>,
    /// Its commit
    #[arg(long, value_name = "NAME")]
    commit_column: Option<String>,
    /// Its CVE
    #[arg(long, value_name = "NAME")]
    cve_column: Option<String>,
    /// Its CWE
    #[arg(long, value_name = "NAME")]
    cwe_column: Option<String>,
    /// Its date
    #[arg(long, value_name = "NAME")]
    date_column: Option<String>,
    /// What it shares with its fix
    #[arg(long, value_name = "NAME")]
    pair_column: Option<String>,
}

impl ColumnOptions {
    pub fn columns(&self, table: Table) -> Columns {
        let options = [
            (Field::Code, &self.code_column),
            (Field::Label, &self.label_column),
            (Field::Project, &self.project_column),
            (Field::Commit, &self.commit_column),
            (Field::Cve, &self.cve_column),
            (Field::Cwe, &self.cwe_column),
            (Field::Date, &self.date_column),
            (Field::Pair, &self.pair_column),
        ];
        let named = options.into_iter().filter_map(|(field, name)| Some((field, name.clone()?)));
        Columns { named: named.collect(), table }
    }

    /// Reads labelled files, and says what was taken from each and what was not.
    pub fn read(&self, paths: &[PathBuf]) -> Result<Dataset> {
        let data = Dataset::read(paths, &self.columns(Table::Labelled))?;
        for source in &data.sources {
            let path = source.path.display();
            note(format!("{path}: {}{}", counted(source.rows, "row"), describe(&source.columns)));
            for (lines, lack) in
                [(&source.without_code, "code"), (&source.without_label, "a label")]
            {
                if let Some(first) = lines.first() {
                    let rows = counted(lines.len(), "row");
                    note(format!(
                        "{path}: left out {rows} without {lack}, the first at line {first}"
                    ));
                }
            }
        }
        Ok(data)
    }
}

pub fn describe(columns: &Taken) -> String {
    columns.iter().map(|(field, name)| format!(", {field} from `{name}`")).collect()
}
