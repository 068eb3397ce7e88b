//! `gate approvals`.

use anyhow::Result;
use gate_card::ApprovalCard;
use gate_core::Lang;
use gate_grants::{GrantScope, desk::OpenRequest};
use serde::Serialize;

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

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    open: OpenRequest,
    /// A tool call has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    card: Option<ApprovalCard>,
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
    let lang = app.lang();
    let mut listed = Vec::new();
    for open in desk.requests().await? {
        let mut card = None;
        if !open.request.files().is_empty() {
            let read = desk.card(&open, lang).await;
            card = Some(read.unwrap_or_else(|why| ApprovalCard::unavailable(why, lang)));
        }
        listed.push(Listed { open, card });
    }

    app.output.show(&listed, || match listed.as_slice() {
        [] => vec!["No request is open.".to_owned()],
        all => all.iter().flat_map(|one| lines(one, lang)).collect(),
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

fn lines(Listed { open, card }: &Listed, lang: Lang) -> Vec<String> {
    let request = &open.request;
    let mut lines = vec![format!(
        "{}  {} · {} · session {} · {}",
        open.id,
        request.tool_name,
        request.tier,
        request.session_id,
        time(open.at)
    )];
    let mut fields = request.describe();
    if let Some(card) = card {
        fields.extend(card.rows(lang));
    }
    for (mut label, text) in fields {
        for line in text.split('\n') {
            lines.push(format!("  {label:<10} {line}"));
            label.clear();
        }
    }
    lines
}
