//! What keeps a pack safe once it is written: its digest in the log, and its archiving.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use gate_core::{
    Change, Context, Digest, GateError,
    log::{Query, StoredEvent},
};
use serde::{Deserialize, Serialize};

use crate::Written;

pub(crate) const STREAM: &str = "__packs__";

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
enum PackEvent {
    PackWrittenEvent {
        month: String,
        digest: Digest,
        format: u32,
        files: usize,
        gaps: usize,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        project_id: Option<PathBuf>,
    },
}

/// Records a pack's digest, unless the log has it. An engine commits the change.
pub async fn record(cx: Context, pack: &Written) -> Result<Change, GateError> {
    let key = format!("pack:{}", pack.digest);
    if !cx.read(Query::stream(STREAM).key(&key)).await?.is_empty() {
        return Ok(Change::new(()));
    }
    let (digest, files, about) = (pack.digest, pack.files, &pack.description);
    let (month, format, gaps) = (about.month.to_string(), about.format, about.gaps.len());
    let event = PackEvent::PackWrittenEvent {
        month,
        digest,
        format,
        files,
        gaps,
        project_id: pack.project.clone(),
    };
    Ok(Change::new(()).event(STREAM, &event, [key])?)
}

/// The digest of every pack that the log has recorded, oldest first.
pub async fn recorded(cx: &Context) -> Result<Vec<Digest>, GateError> {
    let digest = |stored: &StoredEvent| {
        let PackEvent::PackWrittenEvent { digest, .. } = stored.event.to_typed()?;
        Ok(digest)
    };
    cx.read(Query::stream(STREAM).key("PackWrittenEvent"))
        .await?
        .iter()
        .map(digest)
        .collect()
}

/// Runs a command, with no shell. The folder's absolute path replaces each argument `{}`, or else comes last.
pub async fn archive(
    command: &[String],
    folder: &Path,
    timeout: Duration,
) -> Result<(), GateError> {
    let Some((program, arguments)) = command.split_first() else {
        return Err(GateError::Setting(
            "no command is set; give `archive` under [pack] in gate.toml".to_owned(),
        ));
    };
    let unreadable = |cause| GateError::Read {
        artifact: folder.display().to_string(),
        cause,
    };
    let (folder, mut command) = (
        std::path::absolute(folder).map_err(unreadable)?,
        Command::new(program),
    );
    command.args(arguments.iter().map(|word| {
        if word == "{}" {
            folder.as_os_str()
        } else {
            word.as_ref()
        }
    }));
    if !arguments.iter().any(|word| word == "{}") {
        command.arg(&folder);
    }
    let failure = match tokio::time::timeout(timeout, gate_process::run(command, &[])).await {
        Ok(finished) => finished?.failure(),
        Err(_) => Some(format!(
            "did not end within {timeout:?}; raise `timeout` under [pack]"
        )),
    };
    failure.map_or(Ok(()), |failure| {
        Err(GateError::Unavailable(format!("`{program}` {failure}")))
    })
}
