//! A model's scores, features and explanations.

use crate::calls::{exception, interruptible};
use crate::convert::{Code, buffer};
use anyhow::Context;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rayon::prelude::*;
use std::path::PathBuf;
use vulngate_host::output::{Kind, check_output, write_atomically};
use vulngate_scan::OwnedModel;
use vulngate_scan::explain::Explainer;
use vulngate_scan::format::{ExplanationRecord, ScoreFields};

/// Less code is done sooner than threads are started.
const BYTES_FOR_THREADS: usize = 1 << 18;
const ROWS_PER_TASK: usize = 256;

#[pyclass(frozen, module = "vulngate._native")]
pub struct Model(pub OwnedModel);

#[pymethods]
impl Model {
    #[new]
    fn new(bytes: Vec<u8>) -> PyResult<Self> {
        OwnedModel::from_bytes(bytes).map(Self).map_err(|error| exception(error.into()))
    }

    #[staticmethod]
    #[pyo3(signature = (path))]
    fn load(path: Option<PathBuf>) -> PyResult<Self> {
        vulngate::load_model(path.as_deref()).map(Self).map_err(exception)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        check_output(&path, Kind::MODEL, None::<PathBuf>)
            .map_err(|error| exception(error.into()))?;
        let written = write_atomically(&path, |out| out.write_all(self.0.bytes()));
        written.with_context(|| format!("cannot write {}", path.display())).map_err(exception)
    }

    fn to_bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    fn terms(&self) -> Vec<String> {
        Explainer::new(self.0.indexed()).terms().map(|term| term.to_string()).collect()
    }

    fn width(&self) -> usize {
        Explainer::new(self.0.indexed()).width()
    }

    /// For each function: the logit, the probability, whether it is flagged, and the three gates.
    fn scores<'py>(
        &self,
        py: Python<'py>,
        functions: Vec<Option<Code>>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        table(py, &functions, 6, || {
            let mut scorer = Box::new(self.0.indexed().scorer());
            move |code: &[u8], row: &mut [f64]| {
                let ScoreFields { logit, probability, flagged, gates } = scorer.score(code).into();
                row[..3].copy_from_slice(&[logit, probability, flagged.into()]);
                row[3..].copy_from_slice(&gates);
            }
        })
    }

    fn term_counts<'py>(
        &self,
        py: Python<'py>,
        functions: Vec<Option<Code>>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let explainer = Explainer::new(self.0.indexed());
        table(py, &functions, explainer.terms().count(), || {
            |code: &[u8], row: &mut [f64]| fill(row, explainer.term_counts(code))
        })
    }

    fn embeddings<'py>(
        &self,
        py: Python<'py>,
        functions: Vec<Option<Code>>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let explainer = Explainer::new(self.0.indexed());
        table(py, &functions, 3 * explainer.width(), || {
            |code: &[u8], row: &mut [f64]| fill(row, explainer.embeddings(code))
        })
    }

    /// As JSON.
    fn explain(&self, py: Python<'_>, function: Code) -> PyResult<String> {
        let model = self.0.indexed();
        let json = py.detach(|| {
            let explanation = Explainer::new(model).explain(function.bytes());
            let score = model.scorer().score(function.bytes());
            serde_json::to_string(&ExplanationRecord::new(score, 1, &explanation))
        });
        json.map_err(|error| exception(error.into()))
    }
}

fn fill(row: &mut [f64], values: Vec<impl Into<f64>>) {
    row.iter_mut().zip(values).for_each(|(to, value)| *to = value.into());
}

/// A row of `width` numbers for each function. One without code gets NaN, as `score` gives it nulls.
fn table<'py, W: FnMut(&[u8], &mut [f64])>(
    py: Python<'py>,
    functions: &[Option<Code>],
    width: usize,
    new_writer: impl Fn() -> W + Sync,
) -> PyResult<Bound<'py, PyByteArray>> {
    let mut values = vec![f64::NAN; functions.len() * width];
    let write = |functions: &[Option<Code>], rows: &mut [f64]| {
        let mut writer = new_writer();
        for (code, row) in functions.iter().zip(rows.chunks_mut(width.max(1))) {
            if let Some(code) = code.as_ref().filter(|code| !code.bytes().trim_ascii().is_empty()) {
                writer(code.bytes(), row);
            }
        }
    };
    if functions.iter().flatten().map(|code| code.bytes().len()).sum::<usize>() < BYTES_FOR_THREADS
    {
        py.detach(|| write(functions, &mut values));
    } else {
        interruptible(py, |progress| {
            let rows = values.par_chunks_mut(ROWS_PER_TASK * width.max(1));
            let tasks = functions.par_chunks(ROWS_PER_TASK).zip(rows);
            tasks
                .filter(|_| !progress.is_stopped())
                .for_each(|(functions, rows)| write(functions, rows));
            Ok(())
        })?;
    }
    buffer(py, &values)
}
