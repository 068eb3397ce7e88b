//! `gate approvals`.

use anyhow::Result;
use gate_card::ApprovalCard;
use gate_core::{Lang, say};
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
        /// Make just the grants that `list` prints, for a file tool too
        #[arg(long, requires = "grant")]
        narrow: bool,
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
        Command::Approve {
            id,
            grant,
            narrow,
            person,
        } => approve(&id, grant, narrow, &person, app).await,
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
        [] => vec![say!(
            lang,
            "No request is open.",
            "Aucune demande n'est ouverte."
        )],
        all => all.iter().flat_map(|one| lines(one, lang)).collect(),
    })
}

async fn approve(
    id: &str,
    grant: Option<GrantScope>,
    narrow: bool,
    person: &Person,
    app: &App,
) -> Result<()> {
    let desk = authority::desk(app, person.name()).await?;
    let answered = match grant {
        Some(scope) if narrow => desk.approve_narrowly(id, scope).await?,
        _ => desk.approve(id, grant).await?,
    };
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
    lines.extend(labelled(open.arguments(lang)));
    for line in open.diff.iter().flat_map(|diff| &diff.lines) {
        lines.push(format!("    {} {}", line.kind.sign(), line.text));
    }
    let label = say!(lang, "Caution", "Attention");
    let cautions = open.cautions(lang).into_iter();
    lines.extend(labelled(cautions.map(|text| (label.clone(), text))));
    lines.extend(labelled(request.circumstances(lang)));
    if let Some(card) = card {
        lines.extend(labelled(card.rows(lang)));
    }
    lines
}

fn labelled(rows: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    let mut lines = Vec::new();
    for (mut label, text) in rows {
        for line in text.split('\n') {
            lines.push(format!("  {label:<10} {line}"));
            label.clear();
        }
    }
    lines
}
