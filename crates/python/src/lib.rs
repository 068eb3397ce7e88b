//! `gate_checks._native`: it passes Python's values to [`Embedded`], and releases the GIL.
//!
//! The package around it, in `gate_checks/`, gives the calls their public form. Keep this crate
//! thin: it is compiled after the command, and reuses everything else of that build.

mod request;

use std::{cell::OnceCell, path::PathBuf};

use gate_cli::{
    Cli,
    embedded::{Embedded, IsCancelled},
};
use gate_core::{Artifact, Inputs, Report};
use gate_grants::{Authorization, Call};
use pyo3::{
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
    types::PyBytes,
};

use request::Request;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Host>()?;
    module.add_class::<Request>()
}

/// The input that it is for, its name if it has one, and its bytes or its path.
type Given<'py> = (String, Option<String>, Bound<'py, PyAny>);

/// Every gate, with the settings and the stores that are in use.
#[pyclass(frozen, module = "gate_checks._native")]
struct Host(Embedded);

#[pymethods]
impl Host {
    #[new]
    fn new() -> PyResult<Self> {
        match Cli::standard().embed() {
            Ok(embedded) => Ok(Self(embedded)),
            Err(error) => Err(PyRuntimeError::new_err(error.to_string())),
        }
    }

    /// Returns the report as JSON.
    fn check(
        &self,
        py: Python<'_>,
        gate: &str,
        artifacts: Vec<Given<'_>>,
        request: &Request,
    ) -> PyResult<String> {
        let mut inputs = Inputs::new();
        for (input, name, content) in artifacts {
            let mut artifact = match content.cast::<PyBytes>() {
                Ok(bytes) => Artifact::from_bytes(Artifact::UNNAMED, bytes.as_bytes()),
                Err(_) => Artifact::from_path(content.extract::<PathBuf>()?),
            };
            if let Some(name) = name {
                artifact = artifact.named(name);
            }
            inputs = inputs.with(input, artifact);
        }

        let report = without_gil(py, request, &|is_cancelled| {
            self.0.check(gate, &inputs, &request.options, is_cancelled)
        })?;
        serde_json::to_string(&report).map_err(invalid)
    }

    /// Returns `allow`, `pending` or `deny`, the reason, and the id of any open request.
    fn authorize(
        &self,
        py: Python<'_>,
        call: &str,
        request: &Request,
    ) -> PyResult<(&'static str, String, Option<String>)> {
        let call: Call = serde_json::from_str(call).map_err(invalid)?;
        let report = without_gil(py, request, &|is_cancelled| {
            self.0.authorize(&call, &request.options, is_cancelled)
        })?;
        Ok(match Authorization::from(report) {
            Authorization::Allow(basis) => ("allow", basis.to_string(), None),
            Authorization::Pending { request, reason } => ("pending", reason, request),
            Authorization::Deny(reason) => ("deny", reason, None),
            // A function has no rules of its own to be left to.
            Authorization::LeftToAgent => ("deny", "no grant covers the call".to_owned(), None),
        })
    }

    fn pause(&self, py: Python<'_>) {
        py.detach(|| self.0.pause());
    }

    fn resume(&self) {
        self.0.resume();
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| self.0.close());
    }

    fn is_inherited(&self) -> bool {
        self.0.is_inherited()
    }
}

/// Python's signal handlers still run. What one raises, as Ctrl-C's does, stops the check.
fn without_gil(
    py: Python<'_>,
    request: &Request,
    check: &(dyn Fn(IsCancelled<'_>) -> Report + Sync),
) -> PyResult<Report> {
    py.detach(|| {
        let raised = OnceCell::new();
        let report = check(&|| {
            if let Some(Err(error)) = Python::try_attach(|py| py.check_signals()) {
                raised.get_or_init(|| error);
            }
            raised.get().is_some() || request.is_cancelled()
        });
        match raised.into_inner() {
            Some(error) => Err(error),
            None => Ok(report),
        }
    })
}

fn invalid(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
