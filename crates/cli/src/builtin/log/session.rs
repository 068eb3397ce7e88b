use anyhow::Result;
use gate_engine::Session;

use crate::{
    App,
    args::Subcommands,
    output::{columns, time},
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List the sessions, oldest first
    List,
    /// Mark a session as completed; further work opens it again
    Complete {
        /// The session's id
        id: String,
    },
}

pub async fn run(Subcommands { command }: Subcommands<Command>, app: &App) -> Result<()> {
    let engine = app.reading_engine().await?;
    match command {
        Command::List => {
            let sessions = engine.sessions().await?;
            let header = ["SESSION", "STATE", "EVENTS", "STARTED"].map(str::to_owned);
            app.output.show(&sessions, || {
                columns([header].into_iter().chain(sessions.iter().map(row)))
            })
        }
        Command::Complete { id } => {
            let session = engine.complete(&id).await?;
            app.output
                .show(&session, || vec![format!("completed {id}")])
        }
    }
}

fn row(session: &Session) -> [String; 4] {
    let state = if session.completed {
        "completed"
    } else {
        "open"
    };
    [
        session.id.clone(),
        state.to_owned(),
        session.events.to_string(),
        time(session.started_at),
    ]
}
