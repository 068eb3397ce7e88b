//! `gate approvals`.

use anyhow::Result;
use gate_grants::{GrantScope, desk::OpenRequest};

use super::authority;
use crate::{
    App,
    args::{Person, Subcommands},
    output::time,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show the open requests, oldest first
    List,
    /// Let the call or the artifacts through, once
    Approve {
        /// The request
        id: String,
        /// Also make the suggested grants (for a file tool, of the whole project): stage, session,
        /// project or global
        #[arg(long, value_name = "SCOPE")]
        grant: Option<GrantScope>,
        #[command(flatten)]
        person: Person,
    },
    /// Refuse the call or the artifacts
    Reject {
        /// The request
        id: String,
        /// What the agent is told
        #[arg(long, value_name = "TEXT")]
        reason: String,
        #[command(flatten)]
        person: Person,
    },
}

pub async fn run(Subcommands { command }: Subcommands<Command>, app: &App) -> Result<()> {
    match command {
        Command::List => list(app).await,
        Command::Approve { id, grant, person } => approve(&id, grant, &person, app).await,
        Command::Reject { id, reason, person } => reject(&id, &reason, &person, app).await,
    }
}

async fn list(app: &App) -> Result<()> {
    let desk = authority::desk(app, String::new()).await?;
    let open = desk.requests().await?;
    app.output.show(&open, || match open.as_slice() {
        [] => vec!["No request is open.".to_owned()],
        open => open.iter().flat_map(lines).collect(),
    })
}

async fn approve(id: &str, grant: Option<GrantScope>, person: &Person, app: &App) -> Result<()> {
    let desk = authority::desk(app, person.name()).await?;
    let answered = desk.approve(id, grant).await?;
    app.output.show(&answered, || {
        let mut lines = vec![format!("Approved {id}")];
        for grant in &answered.grants {
            lines.push(format!("Granted {}  {}", grant.id, grant.terms));
        }
        lines
    })
}

async fn reject(id: &str, reason: &str, person: &Person, app: &App) -> Result<()> {
    let desk = authority::desk(app, person.name()).await?;
    let answered = desk.reject(id, reason).await?;
    app.output
        .show(&answered, || vec![format!("Rejected {id}")])
}

fn lines(open: &OpenRequest) -> Vec<String> {
    let request = &open.request;
    let mut lines = vec![format!(
        "{}  {} · {} · session {} · {}",
        open.id,
        request.tool_name,
        request.tier,
        request.session_id,
        time(open.at)
    )];
    for (mut label, text) in request.describe() {
        for line in text.split('\n') {
            lines.push(format!("  {label:<10} {line}"));
            label.clear();
        }
    }
    lines
}
