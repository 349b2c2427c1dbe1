//! The commands. Options arrive as their flags, so defaults and messages are the command's own.

use crate::calls::interruptible;
use crate::convert::Code;
use crate::model::Model;
use pyo3::prelude::*;
use std::ffi::OsString;
use vulngate_scan::OwnedModel;
use vulngate_trainer::audit::Side;
use vulngate_trainer::data::{Frame, Row, Value};

/// Runs the whole command, and returns its exit status.
#[pyfunction]
pub fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| vulngate::main(arguments))
}

/// Returns the records as a JSON array, and a sentence on each place that was not scanned.
#[pyfunction]
pub fn scan(py: Python<'_>, flags: Vec<OsString>) -> PyResult<(String, Vec<String>)> {
    interruptible(py, |progress| vulngate::jobs::scan(flags, progress))
}

#[pyfunction]
pub fn fit(
    py: Python<'_>,
    functions: Vec<Code>,
    labels: Vec<bool>,
    start: Option<Py<Model>>,
    flags: Vec<OsString>,
) -> PyResult<Model> {
    interruptible(py, |progress| {
        let row = |(code, vulnerable): (&Code, bool)| Row {
            code: code.bytes().into(),
            vulnerable,
            ..Row::default()
        };
        let rows: Vec<_> = functions.iter().zip(labels).map(row).collect();
        let start = start.as_ref().map(|model| &model.get().0);
        Ok(Model(OwnedModel::from_bytes(vulngate::jobs::fit(&rows, start, flags, progress)?)?))
    })
}

/// A cell is text, or a tuple of its JSON.
#[derive(FromPyObject)]
pub enum Cell {
    Text(Code),
    Json((String,)),
}

/// The names of the columns, and the rows.
type Table = (Vec<String>, Vec<Vec<Option<Cell>>>);

/// Returns the findings as a JSON array.
#[pyfunction]
pub fn audit(
    py: Python<'_>,
    train: Table,
    valid: Option<Table>,
    test: Option<Table>,
    flags: Vec<OsString>,
) -> PyResult<String> {
    let value = |cell| match cell {
        Cell::Text(code) => Value::Text(code.bytes().into()),
        Cell::Json((json,)) => Value::Json(json),
    };
    let frame = |(header, rows): Table| {
        let row =
            |cells: Vec<Option<Cell>>| cells.into_iter().map(|cell| cell.map(value)).collect();
        Frame { header, rows: rows.into_iter().map(row).collect() }
    };
    let tables = [(Side::Train, Some(train)), (Side::Valid, valid), (Side::Test, test)];
    let frames =
        tables.into_iter().filter_map(|(side, table)| Some((side, frame(table?)))).collect();
    interruptible(py, |progress| vulngate::jobs::audit(frames, flags, progress))
}
