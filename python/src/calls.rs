//! Runs Rust for Python: without the GIL, open to Ctrl-C, and with errors as exceptions.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::io;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use vulngate_host::Progress;
use vulngate_scan::{LoadError, SelectionError};

pyo3::create_exception!(vulngate, Error, PyValueError, "Bad input, in the command's own words.");

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

pub fn exception(error: anyhow::Error) -> PyErr {
    let message = vulngate::message(&error);
    let system = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(LoadError::Io(cause)), _) | (_, Some(SelectionError::Root { cause, .. })) => {
            Some(cause)
        }
        _ => error.downcast_ref::<io::Error>(),
    };
    match system {
        Some(cause) => io::Error::new(cause.kind(), message).into(),
        None => Error::new_err(message),
    }
}

/// Runs a job on threads of its own. A shared pool would hang in a process that Python has forked.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Progress) -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(|error| exception(error.into()))?;
    let progress = &Progress::hidden();
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move |_| drop(sender.send(job(progress))));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(outcome) => return outcome.map_err(exception),
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(Error::new_err("the job died"));
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| progress.stop())?;
                    }
                }
            }
        })
    })
}
