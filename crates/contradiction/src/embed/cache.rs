//! Keeps an embedder loaded between checks.

use std::sync::{Arc, Mutex, PoisonError};

use gate_core::{Context, GateError};

use super::Embedder;
use crate::EmbedderConfig;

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

    /// Runs the work on a thread of its own, where the model is loaded if it must be.
    pub(crate) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        config: &EmbedderConfig,
        cx: &Context,
        work: impl FnOnce(&dyn Embedder, &Context) -> Result<T, GateError> + Send + 'static,
    ) -> Result<T, GateError> {
        let cache = Arc::clone(self);
        let config = config.clone();
        cx.blocking(move |cx| {
            let embedder = cache.get(config, cx)?;
            work(embedder.as_ref(), cx)
        })
        .await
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
