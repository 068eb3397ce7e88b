//! Stores that stay open from one check to the next.

use std::sync::{Arc, Mutex};

use gate_core::log::Log;

use super::lock;
use crate::settings::Location;

const MOST_OPEN: usize = 16;

/// Oldest first.
#[derive(Default)]
pub(crate) struct Stores(Mutex<Vec<Open>>);

struct Open {
    /// The setting `store`, which unlike a displayed location has any password.
    setting: Option<String>,
    file: Option<FileId>,
    log: Arc<dyn Log>,
}

/// The device and the inode, which no other file can have while this one is open.
type FileId = (u64, u64);

impl Stores {
    /// The store, unless its file has been deleted or replaced since it was opened.
    pub fn get(&self, setting: Option<&str>, location: &Location) -> Option<Arc<dyn Log>> {
        let mut stores = lock(&self.0);
        let is_named = |open: &Open| open.setting.as_deref() == setting;
        let open = stores.iter().find(|open| is_named(open))?;
        if open.file == file_id(location) {
            return Some(Arc::clone(&open.log));
        }
        stores.retain(|open| !is_named(open));
        None
    }

    pub fn keep(&self, setting: Option<&str>, location: &Location, log: Arc<dyn Log>) {
        let file = file_id(location);
        if location.file().is_some() && file.is_none() {
            return;
        }

        let mut stores = lock(&self.0);
        stores.retain(|open| open.setting.as_deref() != setting);
        if stores.len() >= MOST_OPEN {
            stores.remove(0);
        }
        stores.push(Open {
            setting: setting.map(str::to_owned),
            file,
            log,
        });
    }
}

#[cfg(unix)]
fn file_id(location: &Location) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;

    let metadata = location.file()?.metadata().ok()?;
    Some((metadata.dev(), metadata.ino()))
}

/// Windows lets nobody replace a file that SQLite has open.
#[cfg(not(unix))]
fn file_id(location: &Location) -> Option<FileId> {
    location.file()?.exists().then_some((0, 0))
}
