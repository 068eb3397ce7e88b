//! Pages through the whole log, and checks its chains on the way.

use gate_core::{
    Digest,
    log::{Chains, Log, LogError, Record},
};

const PAGE: usize = 64;

/// Visits each record with its position and the hash before it, up to a position or else to the
/// end. Returns the last position visited.
pub(super) async fn scan(
    log: &dyn Log,
    up_to: Option<u64>,
    mut visit: impl FnMut(u64, Record, Digest) -> Result<(), LogError>,
) -> Result<u64, LogError> {
    let mut chains = Chains::default();
    let mut reached = 0;
    loop {
        let mut page = log.scan(reached, PAGE).await?;
        page.retain(|(position, _)| up_to.is_none_or(|last| *position <= last));
        if page.is_empty() {
            break;
        }
        for (position, record) in page {
            reached = position;
            let previous = chains.follow(&record).map_err(|_| broken_chain(&record))?;
            visit(position, record, previous)?;
        }
    }
    // A reading that stops short misses the events that account for later erasures.
    if up_to.is_none() {
        chains.finish()?;
    }
    Ok(reached)
}

fn broken_chain(record: &Record) -> LogError {
    let Record { stream, seq, .. } = record;
    LogError::Damaged(format!(
        "the chain of `{stream}` breaks at event {seq}; run `gate log verify`"
    ))
}
