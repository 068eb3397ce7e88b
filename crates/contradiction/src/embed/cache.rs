//! Keeps an embedder loaded between checks.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::Duration,
};

use futures_util::future::try_join;
use gate_core::{Context, GateError};

use super::Embedder;
use crate::EmbedderConfig;

/// Of the time that a check has left, a quarter is kept for its report, up to this much.
const TIME_TO_REPORT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct EmbedderCache {
    /// The program's own, which is used whatever the settings say.
    fixed: Option<Arc<dyn Embedder>>,
    loaded: Mutex<Option<(EmbedderConfig, Arc<dyn Embedder>)>>,
}

impl EmbedderCache {
    pub(crate) fn fixed(embedder: Arc<dyn Embedder>) -> Self {
        Self {
            fixed: Some(embedder),
            loaded: Mutex::default(),
        }
    }

    /// Runs the work on a thread of its own, where the model is loaded if it must be. It gives
    /// up shortly before the check would be stopped, since a stopped check proposes no decision.
    pub(crate) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        config: &EmbedderConfig,
        cx: &Context,
        work: impl FnOnce(&dyn Embedder, &Context) -> Result<T, GateError> + Send + 'static,
    ) -> Result<T, GateError> {
        let cache = Arc::clone(self);
        let config = config.clone();
        let (at_work, finished) = mpsc::channel();
        let working = cx.blocking(move |cx| {
            let _at_work = at_work;
            let embedder = cache.get(config, cx)?;
            work(embedder.as_ref(), cx)
        });

        let watching = cx.blocking(move |cx| wait_for(&finished, cx));
        let (result, ()) = try_join(working, watching).await?;
        Ok(result)
    }

    fn get(&self, config: EmbedderConfig, cx: &Context) -> Result<Arc<dyn Embedder>, GateError> {
        if let Some(fixed) = &self.fixed {
            return Ok(Arc::clone(fixed));
        }

        // The lock is held while the model loads, so that two checks do not both load it.
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((loaded_config, embedder)) = &*loaded
            && *loaded_config == config
        {
            return Ok(Arc::clone(embedder));
        }

        let embedder = super::open(&config, cx)?;
        *loaded = Some((config, Arc::clone(&embedder)));
        Ok(embedder)
    }
}

/// Ends when the work drops its end of the channel, or fails when time is nearly up.
fn wait_for(finished: &Receiver<()>, cx: &Context) -> Result<(), GateError> {
    let Some(left) = cx.time_left() else {
        return Ok(());
    };
    match finished.recv_timeout(left - TIME_TO_REPORT.min(left / 4)) {
        Err(RecvTimeoutError::Timeout) => Err(GateError::Unavailable(
            "the embedder, or its download, did not answer within the gate's `timeout`".to_owned(),
        )),
        _ => Ok(()),
    }
}
