//! A pack's digest in the log, which shows later that its checksums were not rewritten.

use gate_core::{Change, Context, Digest, GateError, log::Query};
use gate_events::packs::{PackWritten, STREAM};

use crate::{Verification, Written};

/// Records a pack's digest, unless the log has it. An engine commits the change.
pub async fn record(cx: Context, pack: &Written) -> Result<Change, GateError> {
    let key = format!("pack:{}", pack.digest);
    let earlier = cx.read(Query::stream(STREAM).key(&key)).await?;
    if !earlier.is_empty() {
        return Ok(Change::new(()));
    }

    let event = PackWritten {
        month: pack.description.month.to_string(),
        digest: pack.digest,
        format: pack.description.format,
        files: pack.files,
        gaps: pack.description.gaps.len(),
        project_id: pack.project.clone(),
    };
    Ok(Change::new(()).event(STREAM, &event, [key])?)
}

impl Verification {
    /// [Requires](Self::require) the pack's digest to be one that the log has recorded. A log that
    /// has recorded none cannot tell, and then this returns `false`.
    pub async fn require_recorded(&mut self, cx: &Context) -> Result<bool, GateError> {
        let digests = recorded(cx).await?;
        if digests.is_empty() {
            return Ok(false);
        }
        self.require(&digests);
        Ok(true)
    }
}

/// The digest of every pack that the log has recorded, oldest first.
async fn recorded(cx: &Context) -> Result<Vec<Digest>, GateError> {
    let mut digests = Vec::new();
    for stored in cx
        .read(Query::stream(STREAM).key(PackWritten::TYPE))
        .await?
    {
        let pack: PackWritten = stored.event.into_typed()?;
        digests.push(pack.digest);
    }
    Ok(digests)
}
