//! Python's values as Rust's, and back.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyByteArray, PyString};

/// A function's text, borrowed from its Python object.
pub enum Code {
    Text(PyBackedStr),
    Bytes(PyBackedBytes),
}

impl Code {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl<'a, 'py> FromPyObject<'a, 'py> for Code {
    type Error = PyErr;

    fn extract(value: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        if !value.is_instance_of::<PyString>() {
            return match value.extract() {
                Ok(bytes) => Ok(Self::Bytes(bytes)),
                Err(_) => {
                    let found = value.get_type().name()?;
                    Err(PyTypeError::new_err(format!("a function is str or bytes, not {found}")))
                }
            };
        }
        // Python keeps the bytes of a file that is not UTF-8 as lone surrogates.
        value.extract().map(Self::Text).or_else(|_: PyErr| {
            let bytes = value.call_method1("encode", ("utf-8", "surrogateescape"))?;
            Ok(Self::Bytes(bytes.extract()?))
        })
    }
}

/// The memory of a NumPy array of `f64`.
pub fn buffer<'py>(py: Python<'py>, values: &[f64]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, size_of_val(values), |bytes| {
        for (to, value) in bytes.as_chunks_mut().0.iter_mut().zip(values) {
            *to = value.to_ne_bytes();
        }
        Ok(())
    })
}
