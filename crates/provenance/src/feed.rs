//! The program that prints a bank statement. What it prints is recorded, so a replay does not run
//! it.

use std::process::Command;

use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{Context, GateError};
use serde_json::{Value, json};

use crate::{DateOrder, Source, source};

/// The statement, or no source if there is no feed.
pub(crate) async fn pull(
    feed: &[String],
    dates: Option<DateOrder>,
    cx: &Context,
) -> Result<Vec<Source>, GateError> {
    let Some((program, arguments)) = feed.split_first() else {
        return Ok(Vec::new());
    };

    // A replay has the setting as it was recorded, with its secrets masked.
    let question = gate_secrets::Secrets::default().mask_words(feed).join("\0");
    let recorded = cx
        .ask("feed", &question, run(program, arguments, cx))
        .await?;
    let bytes = from_record(&recorded).unwrap_or_default();

    let mut sources = cx
        .blocking(move |_| source::read("feed", &bytes, dates))
        .await?;
    match sources.as_mut_slice() {
        [only] if only.statement().is_some() => only.is_fresh = true,
        _ => {
            return Err(GateError::Unavailable(format!(
                "what the feed `{program}` printed is not a bank statement"
            )));
        }
    }
    Ok(sources)
}

async fn run(program: &str, arguments: &[String], cx: &Context) -> Result<Value, GateError> {
    let mut command = Command::new(program);
    command.args(arguments);
    if let Some(folder) = &cx.scope().folder {
        command.current_dir(folder);
    }

    let finished = gate_process::run(command, &[]).await?;
    if !finished.status.success() {
        return Err(GateError::Unavailable(format!(
            "the feed `{program}` failed ({}){}",
            finished.status,
            finished.last_words()
        )));
    }
    Ok(to_record(finished.output))
}

/// Text is recorded as text, so that a person can read the log.
fn to_record(output: Vec<u8>) -> Value {
    match String::from_utf8(output) {
        Ok(text) => text.into(),
        Err(binary) => json!({"base64": BASE64_STANDARD.encode(binary.as_bytes())}),
    }
}

fn from_record(recorded: &Value) -> Option<Vec<u8>> {
    if let Some(text) = recorded.as_str() {
        return Some(text.into());
    }
    let encoded = recorded.get("base64").and_then(Value::as_str)?;
    BASE64_STANDARD.decode(encoded).ok()
}
