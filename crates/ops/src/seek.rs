//! Finds events in a long stream. The log reads oldest first, so its end is found by bisection.

use gate_core::{
    Context, GateError, Timestamp,
    log::{Query, StoredEvent},
};

const PAGE: usize = 2000;

/// The `seq` of the stream's last event, as this context sees it.
pub(crate) async fn head(cx: &Context, stream: &str) -> Result<u64, GateError> {
    // Any read leaves the stream's position in the trace.
    cx.read(Query::stream(stream).limit(0)).await?;
    Ok(cx
        .trace()
        .positions
        .get(stream)
        .copied()
        .unwrap_or_default())
}

/// The last `count` events of a key, oldest first. A million events take about twenty reads.
pub(crate) async fn last(
    cx: &Context,
    stream: &str,
    key: &str,
    count: usize,
) -> Result<Vec<StoredEvent>, GateError> {
    let mut low = 0;
    let mut high = head(cx, stream).await?;
    let mut after = 0;
    loop {
        // One more than is wanted shows whether `after` is too early.
        let query = Query::stream(stream).key(key).after(after);
        let found = cx.read(query.limit(count.saturating_add(1))).await?;
        if found.len() > count {
            low = found.first().map_or(after, |first| first.seq);
        } else if found.len() == count || after == 0 || low >= high {
            return Ok(found);
        } else {
            high = after;
        }
        after = low.midpoint(high);
    }
}

/// The `seq` after which events are recent. It takes the stream to be in order of time.
pub(crate) async fn before_recent(
    cx: &Context,
    stream: &str,
    is_old: impl Fn(Timestamp) -> bool,
) -> Result<u64, GateError> {
    let mut low = 0;
    let mut high = head(cx, stream).await?;
    while low < high {
        let middle = low.midpoint(high);
        let next = cx
            .read(Query::stream(stream).after(middle).limit(1))
            .await?;
        if next.first().is_some_and(|next| is_old(next.at)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Ok(low)
}

/// Visits every event that matches, a page at a time.
pub(crate) async fn each(
    cx: &Context,
    mut query: Query,
    mut visit: impl FnMut(StoredEvent) -> Result<(), GateError>,
) -> Result<(), GateError> {
    loop {
        let page = cx.read(query.clone().limit(PAGE)).await?;
        let next = page
            .last()
            .filter(|_| page.len() == PAGE)
            .map(|last| last.seq);
        for stored in page {
            visit(stored)?;
        }
        match next {
            Some(seq) => query = query.after(seq),
            None => return Ok(()),
        }
    }
}
