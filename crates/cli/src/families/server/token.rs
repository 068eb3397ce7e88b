use anyhow::{Context, Result};
use gate_server::{
    Role, Tokens,
    named::{self, Token},
};

use super::serve::{OPERATOR_TOKEN, variable};
use crate::{
    App,
    output::{self, columns, time},
};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "With no command, it prints the agents' shared token, which goes with the one \
    in GATE_TOKEN."
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Make a token, and print it this once. Every server of the store accepts it
    Create {
        /// Who or what holds it, such as alice@example.org or ci
        name: String,
        /// agent (checks), approver (also reads the log and answers requests) or operator
        /// (everything)
        #[arg(long)]
        role: Role,
    },
    /// Show the tokens in force, oldest first
    List,
    /// End a token on every server of the store
    Revoke {
        /// The token's name
        name: String,
    },
}

pub async fn run(args: Args, app: &App) -> Result<()> {
    match args.command {
        None => print_shared(app),
        Some(Command::Create { name, role }) => create(&name, role, app).await,
        Some(Command::List) => list(app).await,
        Some(Command::Revoke { name }) => {
            let revoked = app
                .reading_engine()
                .await?
                .commit(|cx| named::revoke(cx, &name))
                .await?;
            app.output
                .show(&revoked, || vec![format!("Revoked {}", revoked.name)])
        }
    }
}

async fn create(name: &str, role: Role, app: &App) -> Result<()> {
    let created = app
        .writing_engine()
        .await?
        .commit(|cx| named::create(cx, name, role))
        .await?;
    let store = app.settings.store()?;
    output::note(&format!(
        "this {role}'s token is for the servers of {store}, and cannot be shown again"
    ));
    app.output.show(&created, || vec![created.token.clone()])
}

async fn list(app: &App) -> Result<()> {
    let tokens = named::in_force(&app.reading_engine().await?.reader()).await?;
    let header = ["NAME", "ROLE", "CREATED", "BY"].map(str::to_owned);
    app.output.show(&tokens, || match tokens.as_slice() {
        [] => vec!["No named token is in force.".to_owned()],
        tokens => columns([header].into_iter().chain(tokens.iter().map(row))),
    })
}

fn row(token: &Token) -> [String; 4] {
    [
        token.name.clone(),
        token.role.to_string(),
        time(token.created_at),
        token.created_by.clone().unwrap_or_default(),
    ]
}

fn print_shared(app: &App) -> Result<()> {
    let operator = variable(OPERATOR_TOKEN).context("set GATE_TOKEN to the operator's token")?;
    Tokens::new(&operator).context(OPERATOR_TOKEN)?;
    let agent = Tokens::derive_agent(&operator);
    app.output.show(&agent, || vec![agent.clone()])
}
