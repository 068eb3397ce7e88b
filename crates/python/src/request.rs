use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use gate_cli::embedded;
use pyo3::prelude::*;

use crate::invalid;

/// The options of one check, and the means to cancel it from another thread.
#[pyclass(frozen, module = "gate_checks._native")]
pub(crate) struct Request {
    pub options: embedded::Request,
    is_cancelled: AtomicBool,
}

#[pymethods]
impl Request {
    /// It reads the environment with the GIL held, so `os.environ` cannot change meanwhile.
    #[new]
    #[pyo3(signature = (
        *, settings=None, session=None, stage=None, mode=None, project=None, store=None,
        server=None, lang=None, wait=None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        settings: Option<&str>,
        session: Option<String>,
        stage: Option<String>,
        mode: Option<String>,
        project: Option<PathBuf>,
        store: Option<PathBuf>,
        server: Option<String>,
        lang: Option<String>,
        wait: Option<f64>,
    ) -> PyResult<Self> {
        let mut options = embedded::Request::from_environment().map_err(invalid)?;
        options.session = session.or(options.session);
        options.stage = stage.or(options.stage);
        options.project = project.or(options.project);
        options.mode = mode;
        options.server = server;
        options.lang = lang;

        if let Some(json) = settings {
            options.settings = serde_json::from_str(json).map_err(invalid)?;
        }
        if let Some(store) = store {
            let text = store.into_os_string().into_string();
            options.store = Some(text.map_err(|_| invalid("`store` is not UTF-8"))?);
        }
        if let Some(seconds) = wait {
            let wait = Duration::try_from_secs_f64(seconds);
            options.wait = Some(wait.map_err(|_| invalid("`wait` takes seconds, from 0"))?);
        }
        Ok(Self {
            options,
            is_cancelled: AtomicBool::new(false),
        })
    }

    fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Request {
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}
