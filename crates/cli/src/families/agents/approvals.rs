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
        /// Also make the suggested grants (for a file tool, of the whole project): stage, session, project or global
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
        Command::List => {
            let open = authority::desk(app, String::new())
                .await?
                .requests()
                .await?;
            app.output.show(&open, || match open.as_slice() {
                [] => vec!["No request is open.".to_owned()],
                open => open.iter().flat_map(lines).collect(),
            })
        }
        Command::Approve { id, grant, person } => {
            let answered = authority::desk(app, person.name())
                .await?
                .approve(&id, grant)
                .await?;
            let made = answered
                .grants
                .iter()
                .map(|grant| format!("Granted {}  {}", grant.id, grant.terms));
            app.output.show(&answered, || {
                [format!("Approved {id}")].into_iter().chain(made).collect()
            })
        }
        Command::Reject { id, reason, person } => {
            let answered = authority::desk(app, person.name())
                .await?
                .reject(&id, &reason)
                .await?;
            app.output
                .show(&answered, || vec![format!("Rejected {id}")])
        }
    }
}

fn lines(
    OpenRequest {
        id, at, request, ..
    }: &OpenRequest,
) -> Vec<String> {
    let head = format!(
        "{id}  {} · {} · session {} · {}",
        request.tool_name,
        request.tier,
        request.session_id,
        time(*at)
    );
    let fields = request.describe().into_iter().flat_map(|(label, text)| {
        let labels = [label].into_iter().chain(std::iter::repeat(String::new()));
        Vec::from_iter(
            labels
                .zip(text.split('\n'))
                .map(|(label, line)| format!("  {label:<10} {line}")),
        )
    });
    [head].into_iter().chain(fields).collect()
}
