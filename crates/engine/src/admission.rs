use gate_core::{GateError, async_trait, log::Batch};

use crate::Engine;

/// Has the last word on what an engine records for a caller. A server uses one to hold a token to
/// its rights.
#[async_trait]
pub trait Admission: Send + Sync {
    /// Returns the batch to append, which may have lost events or gained expectations. An error
    /// records nothing.
    ///
    /// It is called again whenever the decision is made again.
    async fn admit(&self, batch: Batch) -> Result<Batch, GateError>;
}

impl Engine {
    pub(crate) async fn admit(&self, batch: Batch) -> Result<Batch, GateError> {
        match &self.admission {
            Some(admission) => admission.admit(batch).await,
            None => Ok(batch),
        }
    }
}
