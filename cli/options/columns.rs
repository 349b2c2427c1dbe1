//! The names of a data set's columns.

use crate::terminal::{counted, note};
use anyhow::{Result, anyhow};
use clap::Args;
use std::path::PathBuf;
use vulngate_trainer::data::{Cause, Columns, DataError, Dataset, Field, Table, Taken};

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
    fn options(&self) -> [(Field, &Option<String>); 8] {
        [
            (Field::Code, &self.code_column),
            (Field::Label, &self.label_column),
            (Field::Project, &self.project_column),
            (Field::Commit, &self.commit_column),
            (Field::Cve, &self.cve_column),
            (Field::Cwe, &self.cwe_column),
            (Field::Date, &self.date_column),
            (Field::Pair, &self.pair_column),
        ]
    }

    pub fn columns(&self, table: Table) -> Columns {
        let named = self.options().into_iter();
        Columns {
            named: named.filter_map(|(field, name)| Some((field, name.clone()?))).collect(),
            table,
        }
    }

    /// The same, and a column of identifiers.
    pub fn columns_with(&self, table: Table, id: Option<&str>) -> Columns {
        let mut columns = self.columns(table);
        columns.named.extend(id.map(|name| (Field::Id, name.into())));
        columns
    }

    /// Adds the option that would help, if there is one.
    pub fn advise(&self, error: DataError) -> anyhow::Error {
        let Cause::NoColumn { holds, .. } = error.cause else { return error.into() };
        if self.options().iter().any(|(field, _)| field.name() == holds) {
            return anyhow!("{error}: name it with --{holds}-column");
        }
        error.into()
    }

    /// Reads labelled files, and says what was taken from each and what was not.
    pub fn read(&self, paths: &[PathBuf]) -> Result<Dataset> {
        self.read_as(Table::Labelled, None, paths)
    }

    pub fn read_as(&self, table: Table, id: Option<&str>, paths: &[PathBuf]) -> Result<Dataset> {
        let columns = self.columns_with(table, id);
        let data = Dataset::read(paths, &columns).map_err(|error| self.advise(error))?;
        for source in &data.sources {
            let path = source.path.display();
            let pairs = if source.has_adjacent_pairs { ", pairs from adjacent rows" } else { "" };
            let rows = counted(source.rows, "row");
            note(format!("{path}: {rows}{}{pairs}", describe(&source.columns)));
            for (field, lack) in [(Field::Code, "code"), (Field::Label, "a label")] {
                if let lines @ [first, ..] = &*source.lines_without(field) {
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
