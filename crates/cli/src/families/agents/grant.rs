use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use gate_grants::{Effect, Form, Grant, GrantScope, STARTER_NOTE, Terms, Tier, desk};
use gate_tui::Desk;
use gate_values::{json::Document, text};
use serde_json::json;

use super::authority;
use crate::{
    App,
    args::{Person, Subcommands, Within},
    inputs::Opener,
    output::{self, columns, time},
};

const LARGEST_SETTINGS: u64 = 16 << 20;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Allow a tool's calls without asking, or deny them
    Create(Box<Create>),
    /// Show the grants and deny rules in force
    List,
    /// End grants or deny rules; the log keeps them
    Revoke {
        /// As `gate grant list` shows them
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        #[command(flatten)]
        person: Person,
    },
    /// Carry over an agent's own permission rules
    Import {
        /// Whose rules they are
        #[arg(value_parser = ["claude-code"])]
        agent: String,
        /// Its settings file, such as ~/.claude/settings.json
        file: PathBuf,
        #[command(flatten)]
        place: Place,
    },
    /// Grant a set of read-only shell commands, such as `ls` and `git status`
    Starter {
        /// Where they hold
        #[arg(long, default_value = "global")]
        scope: GrantScope,
        /// Revoke the set instead, wherever it holds
        #[arg(long, conflicts_with = "scope")]
        revoke: bool,
        #[command(flatten)]
        within: Within,
        #[command(flatten)]
        person: Person,
    },
    /// Propose grants for what was asked most
    Suggest {
        /// How many at most
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
}

#[derive(Debug, clap::Args)]
pub struct Place {
    /// Where it holds: global, project, session or stage
    #[arg(long)]
    scope: GrantScope,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    person: Person,
}

#[derive(Debug, clap::Args)]
pub struct Create {
    /// shell, file_write, file_read, web_fetch, web_search, mcp:SERVER/TOOL, or any other name
    #[arg(long)]
    tool: String,
    /// The highest tier that it allows, T0 to T4
    #[arg(long, required_unless_present_any = ["deny", "ask"])]
    tier: Option<Tier>,
    #[command(flatten)]
    place: Place,
    /// Only the shell commands that begin with these words
    #[arg(long, value_name = "PREFIX", conflicts_with = "path")]
    command: Option<String>,
    /// Only that command, with no further word
    #[arg(long, requires = "command")]
    exact: bool,
    /// Only while the command does no more than this: listing, reading, writing or ordinary
    #[arg(long, requires = "command")]
    form: Option<Form>,
    /// Let the command reach this folder or glob too, besides its project; may be repeated
    #[arg(long, value_name = "DIR", requires = "command")]
    folder: Vec<String>,
    /// Let the command leave the agent's sandbox without a question
    #[arg(long)]
    unsandboxed: bool,
    /// Only the URLs of this host; *.example.org is its sub-domains
    #[arg(long, value_name = "HOST", conflicts_with_all = ["command", "path"])]
    domain: Option<String>,
    /// Only the calls whose input meets this condition, in CEL, such as 'input.amount <= 50'
    #[arg(long, value_name = "CONDITION")]
    when: Option<String>,
    /// Only the paths that match; a relative one is relative to the project
    #[arg(long, value_name = "GLOB")]
    path: Option<String>,
    /// How long it holds, such as 8h [default: until revoked]
    #[arg(long, value_name = "DURATION", value_parser = gate_values::read_duration)]
    expires: Option<Duration>,
    /// Deny these calls at any tier, whatever is granted
    #[arg(long)]
    deny: bool,
    /// Have these calls ask at any tier, whatever is granted
    #[arg(long, conflicts_with = "deny")]
    ask: bool,
    /// Why; the agent reads a deny rule's note
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

pub async fn run(Subcommands { command }: Subcommands<Command>, app: &App) -> Result<()> {
    match command {
        Command::Create(args) => create(*args, app).await,
        Command::List => {
            let grants = authority::desk(app, String::new()).await?.grants().await?;
            app.output
                .show(&grants, || table(&grants, "No grant is in force."))
        }
        Command::Revoke { ids, person } => {
            revoke(&ids, &*authority::desk(app, person.name()).await?, app).await
        }
        Command::Import { file, place, .. } => import(file, place, app).await,
        Command::Starter {
            revoke: true,
            person,
            ..
        } => {
            let desk = authority::desk(app, person.name()).await?;
            let grants = desk.grants().await?;
            let starters = grants
                .into_iter()
                .filter(|grant| grant.terms.note.as_deref() == Some(STARTER_NOTE));
            revoke(&Vec::from_iter(starters.map(|grant| grant.id)), &*desk, app).await
        }
        Command::Starter {
            scope,
            within,
            person,
            ..
        } => {
            let place = app.scope(within.session, within.stage);
            let wanted = gate_grants::starter_set(scope, &place, &app.settings.config("grants")?)?;
            let grants = authority::writing_desk(app, person.name())
                .await?
                .grant(wanted, None)
                .await?;
            app.output.show(&grants, || table(&grants, ""))
        }
        Command::Suggest { limit } => {
            ensure!(
                app.settings.server.is_none(),
                "`gate grant suggest` reads every past request, and a server has no route for that; \
                 run it on the server's store, without `server`"
            );
            let proposals = desk::proposals(&app.reading_engine().await?.reader(), limit).await?;
            let line = |proposal: &desk::Proposal| {
                format!("{}  # asked {}×", proposal.command_line, proposal.asked)
            };
            app.output.show(&proposals, || match proposals.as_slice() {
                [] => vec!["Nothing was asked that a grant would spare.".to_owned()],
                proposals => proposals.iter().map(line).collect(),
            })
        }
    }
}

async fn create(args: Create, app: &App) -> Result<()> {
    let Place {
        scope,
        within,
        person,
    } = args.place;
    let place = app.scope(within.session, within.stage);
    let mut terms = Terms::new(scope, &place, &args.tool, args.tier.unwrap_or(Tier::T4))?;
    if let Some(prefix) = &args.command {
        terms = terms.command(prefix)?;
    }
    if let Some(glob) = &args.path {
        terms = terms.path(glob)?;
    }
    for folder in &args.folder {
        terms = terms.folder(folder)?;
    }
    if let Some(domain) = &args.domain {
        terms = terms.domain(domain)?;
    }
    if let Some(condition) = &args.when {
        terms = terms.when(condition)?;
    }
    terms.exact = args.exact;
    terms.form = args.form;
    terms.unsandboxed = args.unsandboxed;
    terms.effect = match (args.deny, args.ask) {
        (true, _) => Effect::Deny,
        (_, true) => Effect::Ask,
        _ => Effect::Allow,
    };
    terms.note = args.note;
    if let Some(ours) = gate_agent_hooks::shared_tool_name(&args.tool) {
        output::warn(&format!(
            "hooks call this tool `{ours}`, so no hook will match the rule; use `--tool {ours}`"
        ));
    }
    let made = authority::writing_desk(app, person.name())
        .await?
        .grant(vec![terms], args.expires)
        .await?;
    let grant = made.first().context("no grant was made")?;
    app.output
        .show(&grant, || vec![format!("{}  {}", grant.id, grant.terms)])
}

async fn revoke(ids: &[String], desk: &dyn Desk, app: &App) -> Result<()> {
    let revoked = desk.revoke(ids).await?;
    app.output.show(&revoked, || match revoked.as_slice() {
        [] => vec!["Nothing to revoke.".to_owned()],
        revoked => revoked
            .iter()
            .map(|grant| format!("Revoked {}  {}", grant.id, grant.terms))
            .collect(),
    })
}

async fn import(file: PathBuf, place: Place, app: &App) -> Result<()> {
    let artifact = Opener::default().open(file).await?;
    let (bytes, scope) = (
        artifact.read(LARGEST_SETTINGS)?,
        app.scope(place.within.session, place.within.stage),
    );
    let read = || {
        let text = text::decode(&bytes)?;
        let document = Document::parse(&text)?;
        // The last of two lists would win, and the deny rules of the first would be lost.
        ensure!(
            document.repeated_keys().is_empty(),
            "{} is given twice",
            document.repeated_keys().join(", ")
        );
        Ok(gate_grants::import_claude_code(
            document.value(),
            place.scope,
            &scope,
        )?)
    };
    let import = read().with_context(|| artifact.name().to_owned())?;
    let grants = authority::writing_desk(app, place.person.name())
        .await?
        .grant(import.terms, None)
        .await?;
    app.output.show(
        &json!({"grants": grants, "skipped": import.skipped}),
        || {
            let skipped = import.skipped.iter().map(|skipped| {
                format!(
                    "Not carried over: {} {}: {}",
                    json!(skipped.effect).as_str().unwrap_or_default(),
                    skipped.rule,
                    skipped.reason
                )
            });
            table(&grants, "No rule was carried over.")
                .into_iter()
                .chain(skipped)
                .collect()
        },
    )
}

fn table(grants: &[Grant], if_empty: &str) -> Vec<String> {
    if grants.is_empty() {
        return vec![if_empty.to_owned()];
    }
    let row = |Grant { id, terms, .. }: &Grant| {
        let (until, note) = (
            terms.expires_at.map(time).unwrap_or_default(),
            terms.note.clone().unwrap_or_default(),
        );
        [
            id.clone(),
            terms.scope.to_string(),
            terms.tool_name.clone(),
            terms.reach(),
            terms.subject(),
            terms.place(),
            until,
            note,
        ]
    };
    let head = [
        "ID", "SCOPE", "TOOL", "TIERS", "ONLY", "WHERE", "UNTIL", "NOTE",
    ]
    .map(str::to_owned);
    columns([head].into_iter().chain(grants.iter().map(row)))
}
