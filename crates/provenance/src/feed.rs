//! The program that prints a bank statement. What it prints is recorded, so a replay does not run it.

use std::process::Command;

use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{Context, GateError};
use serde_json::{Value, json};

use crate::{Content, Source, source};

pub(crate) async fn pull(feed: &[String], cx: &Context) -> Result<Vec<Source>, GateError> {
    let Some((program, arguments)) = feed.split_first() else {
        return Ok(Vec::new());
    };
    let run = async {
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
        // Text is recorded as text, so that a person can read the log.
        Ok(String::from_utf8(finished.output).map_or_else(
            |binary| json!({"base64": BASE64_STANDARD.encode(binary.as_bytes())}),
            Value::from,
        ))
    };
    // A replay has the setting as it was recorded, with its secrets masked.
    let question = gate_secrets::Secrets::default().mask_words(feed).join("\0");
    let answer: Value = cx.ask("feed", &question, run).await?;
    let binary = || BASE64_STANDARD.decode(answer.get("base64")?.as_str()?).ok();
    let bytes = answer
        .as_str()
        .map(|text| text.as_bytes().to_vec())
        .or_else(binary)
        .unwrap_or_default();
    let mut sources = cx.blocking(move |_| source::read("feed", &bytes)).await?;
    match sources.as_mut_slice() {
        [
            Source {
                content: Content::Statement(_),
                is_fresh,
                ..
            },
        ] => *is_fresh = true,
        _ => {
            return Err(GateError::Unavailable(format!(
                "what the feed `{program}` printed is not a bank statement"
            )));
        }
    }
    Ok(sources)
}
