use anyhow::Result;
use gate_llm::{Chat, Message};

use crate::{App, Diagnosis};

const CHECK: &str = "model";

/// Asks the chat model a question, as a prompt stage would.
pub async fn model(app: &App) -> Diagnosis {
    let chat = match super::chat(app) {
        Ok(chat) => chat,
        Err(error) => return Diagnosis::broken(CHECK, error.to_string(), "mend [chat]"),
    };
    if chat.url.is_empty() {
        let mend = "for prompt stages and `gate verify`, set `url` under [chat] to an \
                    OpenAI-compatible server";
        return Diagnosis::absent(CHECK, "no chat model is set", mend);
    }
    match ask(chat.clone()).await {
        Ok(()) => Diagnosis::ok(CHECK, format!("{} answers", chat.url)),
        Err(error) => {
            let key = &chat.api_key_env;
            let mend = format!("start the server, or mend [chat]; the key is read from {key}");
            Diagnosis::broken(CHECK, error.to_string(), mend)
        }
    }
}

async fn ask(mut chat: Chat) -> Result<()> {
    chat.max_tokens = Some(16);
    let question = [Message::user("Say OK.")];
    tokio::task::spawn_blocking(move || chat.complete(&question, None, Diagnosis::TIMEOUT))
        .await??;
    Ok(())
}
