//! The open connections, and which one to close when there is no room for another.
//!
//! A connection is held by an actor while it serves their request, and else by nobody: it is idle,
//! has shown no token yet, or is still being sent an answer. Whoever holds the most gives up their
//! oldest, so a flood only displaces itself.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio_util::sync::CancellationToken;

#[derive(Default, Clone)]
pub(crate) struct Connections(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    open: HashMap<u64, Entry>,
    /// Counts the changes to the table. It gives ids, and says which entry is older.
    clock: u64,
}

struct Entry {
    holder: Option<String>,
    since: u64,
    closing: CancellationToken,
}

/// A connection's entry in the table.
#[derive(Clone)]
pub(crate) struct Connection {
    id: u64,
    all: Connections,
}

/// An actor's hold on a connection, which ends with this value.
pub(crate) struct Lease(Connection);

impl Connections {
    /// Adds a connection, which must close once `closing` is cancelled.
    pub(crate) fn add(&self, closing: CancellationToken) -> Connection {
        let mut table = self.table();
        table.clock += 1;
        let id = table.clock;
        let entry = Entry {
            holder: None,
            since: id,
            closing,
        };
        table.open.insert(id, entry);
        Connection {
            id,
            all: self.clone(),
        }
    }

    /// Tells one connection to close.
    pub(crate) fn evict(&self) {
        let mut table = self.table();
        if let Some(entry) = table.victim().and_then(|id| table.open.remove(&id)) {
            entry.closing.cancel();
        }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Table {
    fn victim(&self) -> Option<u64> {
        let mut counts = HashMap::new();
        for entry in self.open.values() {
            *counts.entry(entry.holder.as_deref()).or_insert(0_usize) += 1;
        }
        let (greediest, _) = counts
            .into_iter()
            .max_by_key(|(holder, count)| (*count, holder.is_none()))?;
        let held = self
            .open
            .iter()
            .filter(|(_, entry)| entry.holder.as_deref() == greediest);
        held.min_by_key(|(_, entry)| entry.since).map(|(id, _)| *id)
    }
}

impl Connection {
    pub(crate) fn lease(&self, actor: &str) -> Lease {
        self.hand_to(Some(actor.to_owned()));
        Lease(self.clone())
    }

    pub(crate) fn remove(&self) {
        self.all.table().open.remove(&self.id);
    }

    fn hand_to(&self, holder: Option<String>) {
        let mut table = self.all.table();
        table.clock += 1;
        let now = table.clock;
        if let Some(entry) = table.open.get_mut(&self.id) {
            entry.holder = holder;
            entry.since = now;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.hand_to(None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whoever_holds_the_most_loses_their_oldest_and_an_idle_one_goes_first() {
        let connections = Connections::default();
        let holders = [
            Some("alice"),
            Some("bot"),
            None,
            Some("bot"),
            Some("bot"),
            None,
        ];
        let closings = holders.map(|_| CancellationToken::new());
        let mut leases = Vec::new();
        for (holder, closing) in holders.iter().zip(&closings) {
            let connection = connections.add(closing.clone());
            leases.extend(holder.map(|actor| connection.lease(actor)));
        }
        for rank in [1, 2, 3, 5] {
            assert!(!closings[rank].is_cancelled(), "{rank}");
            connections.evict();
            assert!(closings[rank].is_cancelled(), "{rank}");
        }
    }
}
