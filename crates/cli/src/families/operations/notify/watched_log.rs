//! A log that announces the requests that are written to it.
//!
//! Every request passes here once, whichever command or gate opened it. The delivery then goes on
//! by itself, so no answer waits for it.

use std::{
    env,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
    sync::Arc,
    thread,
};

use anyhow::Result;
use gate_core::{
    Digest, Lang, async_trait,
    log::{Appended, Batch, Checkpoint, Erasure, Log, LogError, Query, Record},
};
use gate_engine::Engine;
use gate_ops::notifications::{self, Notification};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::{Job, Settings, TABLE, page, receivers};
use crate::{App, background};

/// A burst of requests starts no more programs or connections than this at once.
static DELIVERIES: Semaphore = Semaphore::const_new(4);

/// The log itself, unless the settings name a receiver.
pub fn watch(log: Arc<dyn Log>, app: &App) -> Result<Arc<dyn Log>> {
    let settings: Settings = app.settings.table(TABLE)?;
    if !settings.has_receiver() {
        return Ok(log);
    }

    let page = page(&settings, app);
    let sender = if app.goes_on_running() {
        Sender::Task {
            settings: Arc::new(settings),
            engine: app.engine().with_log(Arc::clone(&log)),
        }
    } else {
        Sender::Child {
            table: app.settings.table(TABLE)?,
            store: app.settings.store.clone(),
            project: app.workspace.clone(),
        }
    };
    Ok(Arc::new(WatchedLog {
        log,
        sender,
        page,
        lang: app.lang(),
    }))
}

struct WatchedLog {
    log: Arc<dyn Log>,
    sender: Sender,
    page: String,
    lang: Lang,
}

enum Sender {
    /// A server, or a program that embeds gate.
    Task {
        settings: Arc<Settings>,
        engine: Engine,
    },
    /// A command such as a hook, whose caller waits for it to exit.
    Child {
        table: Value,
        store: Option<String>,
        project: Option<PathBuf>,
    },
}

impl Sender {
    fn start(&self, notifications: Vec<Notification>) -> Result<()> {
        match self {
            Self::Task { settings, engine } => {
                for notification in notifications {
                    let task = deliver(Arc::clone(settings), notification, engine.clone());
                    background::spawn(task);
                }
                Ok(())
            }
            Self::Child {
                table,
                store,
                project,
            } => {
                let job = Job {
                    table: table.clone(),
                    store: store.clone(),
                    notifications,
                };
                start_child(&job, project.as_ref())
            }
        }
    }
}

async fn deliver(settings: Arc<Settings>, notification: Notification, engine: Engine) {
    let _turn = DELIVERIES.acquire().await;
    match receivers::deliver(&settings, &notification, &engine).await {
        Ok(None) => {}
        Ok(Some(error)) => tracing::warn!("a notification was not delivered: {error}"),
        Err(error) => tracing::warn!("a notification was not recorded: {error:#}"),
    }
}

/// The child holds none of our pipes and leads its own process group, so it outlives us, and nobody
/// waits for it.
fn start_child(job: &Job, project: Option<&PathBuf>) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command
        .args(["notify", "--job"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    if let Some(project) = project {
        command.arg("--project").arg(project);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let mut child = command.spawn()?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(&serde_json::to_vec(job)?)?;
    }
    // A proxy runs for hours, and would gather zombies.
    thread::Builder::new().spawn(move || child.wait())?;
    Ok(())
}

#[async_trait]
impl Log for WatchedLog {
    async fn append(&self, mut batch: Batch) -> Result<Appended, LogError> {
        let own_events = batch.events.len();
        let due = notifications::add_due(&mut batch, &self.page, self.lang);
        let mut appended = self.log.append(batch).await?;
        appended.seqs.truncate(own_events);

        if !due.is_empty()
            && !appended.repeated
            && let Err(error) = self.sender.start(due)
        {
            // It stays due in the log, and the digest reports it.
            tracing::warn!("a notification was not sent: {error:#}");
        }
        Ok(appended)
    }

    async fn read(&self, query: &Query) -> Result<Vec<Record>, LogError> {
        self.log.read(query).await
    }

    async fn head(&self, stream: &str) -> Result<u64, LogError> {
        self.log.head(stream).await
    }

    async fn streams(&self) -> Result<Vec<String>, LogError> {
        self.log.streams().await
    }

    async fn scan(&self, after: u64, limit: usize) -> Result<Vec<(u64, Record)>, LogError> {
        self.log.scan(after, limit).await
    }

    async fn blob(&self, digest: Digest) -> Result<Option<Vec<u8>>, LogError> {
        self.log.blob(digest).await
    }

    async fn audit(&self) -> Result<Vec<String>, LogError> {
        self.log.audit().await
    }

    async fn read_with_head(&self, query: &Query) -> Result<(u64, Vec<Record>), LogError> {
        self.log.read_with_head(query).await
    }

    async fn checkpoint(&self) -> Result<Checkpoint, LogError> {
        self.log.checkpoint().await
    }

    async fn erase(&self, erasure: Erasure, batch: Batch) -> Result<(), LogError> {
        self.log.erase(erasure, batch).await
    }

    async fn purge(&self) -> Result<(), LogError> {
        self.log.purge().await
    }
}
