//! What a real Dolibarr answered.
//!
//! The books change only by a write. So a reply is filed under its request and the number of writes
//! before it, and reads may come in any order, any number of times.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufReader, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};

use crate::workspace;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub status: u16,
    pub body: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Recording {
    /// By request, each reply with the numbers of writes after which it was given. The replies to
    /// one request are much alike, and compress well side by side.
    replies: BTreeMap<String, Vec<(Vec<usize>, Reply)>>,
    /// The FEC, which the API does not give.
    pub fec: String,
}

impl Recording {
    pub fn load() -> Result<Self> {
        let file = File::open(path()).with_context(|| format!("{}", path().display()))?;
        Ok(serde_json::from_reader(BufReader::new(GzDecoder::new(
            file,
        )))?)
    }

    pub fn save(&self) -> Result<()> {
        let mut packed = GzEncoder::new(Vec::new(), Compression::best());
        packed.write_all(&serde_json::to_vec(self)?)?;
        workspace::write(&path(), packed.finish()?)
    }

    pub fn reply(&self, writes: usize, request: &str) -> Option<Reply> {
        let replies = self.replies.get(request)?;
        let (_, reply) = replies.iter().find(|(when, _)| when.contains(&writes))?;
        Some(reply.clone())
    }

    pub fn add(&mut self, writes: usize, request: &str, reply: &Reply) {
        if self.reply(writes, request).is_some() {
            return;
        }
        let replies = self.replies.entry(request.to_owned()).or_default();
        match replies.iter_mut().find(|(_, known)| known == reply) {
            Some((when, _)) => when.push(writes),
            None => replies.push((vec![writes], reply.clone())),
        }
    }
}

fn path() -> PathBuf {
    workspace::root().join("xtask/src/qa/dolibarr/recording.json.gz")
}
