//! `gate grant`.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use gate_agent_hooks::{import_claude_code, shared_tool_name};
use gate_core::Scope;
use gate_grants::{
    Effect, Form, Grant, GrantScope, Terms, Tier, desk, revoke_starter_set, starter_set,
};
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
        Command::Create(args) => create(&args, app).await,
        Command::List => list(app).await,
        Command::Revoke { ids, person } => revoke(&ids, &person, app).await,
        Command::Import { file, place, .. } => import(file, &place, app).await,
        Command::Starter {
            revoke: true,
            person,
            ..
        } => revoke_starter(&person, app).await,
        Command::Starter {
            scope,
            within,
            person,
            ..
        } => {
            starter(
                &Place {
                    scope,
                    within,
                    person,
                },
                app,
            )
            .await
        }
        Command::Suggest { limit } => suggest(limit, app).await,
    }
}

impl Place {
    /// This project, with the session and stage that were named.
    fn in_project(&self, app: &App) -> Scope {
        app.scope(self.within.session.clone(), self.within.stage.clone())
    }

    async fn grant(
        &self,
        wanted: Vec<Terms>,
        lifetime: Option<Duration>,
        app: &App,
    ) -> Result<Vec<Grant>> {
        let desk = authority::writing_desk(app, self.person.name()).await?;
        Ok(desk.grant(wanted, lifetime).await?)
    }
}

impl Create {
    fn terms(&self, app: &App) -> Result<Terms> {
        // A deny or ask rule needs no tier, and holds at all of them.
        let tier = self.tier.unwrap_or(Tier::T4);
        let mut terms = Terms::new(
            self.place.scope,
            &self.place.in_project(app),
            &self.tool,
            tier,
        )?;
        if let Some(prefix) = &self.command {
            terms = terms.command(prefix)?;
        }
        if let Some(glob) = &self.path {
            terms = terms.path(glob)?;
        }
        for folder in &self.folder {
            terms = terms.folder(folder)?;
        }
        if let Some(domain) = &self.domain {
            terms = terms.domain(domain)?;
        }
        if let Some(condition) = &self.when {
            terms = terms.when(condition)?;
        }

        terms.exact = self.exact;
        terms.form = self.form;
        terms.unsandboxed = self.unsandboxed;
        terms.note = self.note.clone();
        if self.deny {
            terms.effect = Effect::Deny;
        } else if self.ask {
            terms.effect = Effect::Ask;
        }
        Ok(terms)
    }
}

async fn create(args: &Create, app: &App) -> Result<()> {
    let terms = args.terms(app)?;
    if let Some(ours) = shared_tool_name(&args.tool) {
        output::warn(&format!(
            "hooks call this tool `{ours}`, so no hook will match the rule; use `--tool {ours}`"
        ));
    }
    let made = args.place.grant(vec![terms], args.expires, app).await?;
    let grant = made.first().context("no grant was made")?;
    app.output
        .show(&grant, || vec![format!("{}  {}", grant.id, grant.terms)])
}

async fn list(app: &App) -> Result<()> {
    let desk = authority::desk(app, String::new()).await?;
    let grants = desk.grants().await?;
    app.output
        .show(&grants, || table(&grants, "No grant is in force."))
}

async fn starter(place: &Place, app: &App) -> Result<()> {
    let config = app.settings.config("grants")?;
    let wanted = starter_set(place.scope, &place.in_project(app), &config)?;
    let grants = place.grant(wanted, None, app).await?;
    app.output.show(&grants, || table(&grants, ""))
}

async fn suggest(limit: usize, app: &App) -> Result<()> {
    ensure!(
        app.settings.server.is_none(),
        "`gate grant suggest` reads every past request, and a server has no route for that; \
         run it on the server's store, without `server`"
    );
    let engine = app.reading_engine().await?;
    let proposals = desk::proposals(&engine.reader(), limit).await?;

    let line = |proposal: &desk::Proposal| {
        format!("{}  # asked {}×", proposal.command_line, proposal.asked)
    };
    app.output.show(&proposals, || match proposals.as_slice() {
        [] => vec!["Nothing was asked that a grant would spare.".to_owned()],
        proposals => proposals.iter().map(line).collect(),
    })
}

async fn revoke(ids: &[String], person: &Person, app: &App) -> Result<()> {
    let desk = authority::desk(app, person.name()).await?;
    show_revoked(&desk.revoke(ids).await?, app)
}

async fn revoke_starter(person: &Person, app: &App) -> Result<()> {
    let desk = authority::desk(app, person.name()).await?;
    show_revoked(&revoke_starter_set(&*desk).await?, app)
}

fn show_revoked(revoked: &[Grant], app: &App) -> Result<()> {
    let line = |grant: &Grant| format!("Revoked {}  {}", grant.id, grant.terms);
    app.output.show(&revoked, || match revoked {
        [] => vec!["Nothing to revoke.".to_owned()],
        revoked => revoked.iter().map(line).collect(),
    })
}

async fn import(file: PathBuf, place: &Place, app: &App) -> Result<()> {
    let artifact = Opener::default().open(file).await?;
    let settings = artifact.read(LARGEST_SETTINGS)?;
    let import = import_claude_code(&settings, place.scope, &place.in_project(app))
        .with_context(|| artifact.name().to_owned())?;
    let grants = place.grant(import.terms, None, app).await?;

    let report = json!({"grants": grants, "skipped": import.skipped});
    app.output.show(&report, || {
        let mut lines = table(&grants, "No rule was carried over.");
        for skipped in &import.skipped {
            lines.push(format!(
                "Not carried over: {} {}: {}",
                skipped.effect, skipped.rule, skipped.reason
            ));
        }
        lines
    })
}

fn table(grants: &[Grant], if_empty: &str) -> Vec<String> {
    if grants.is_empty() {
        return vec![if_empty.to_owned()];
    }

    let head = [
        "ID", "SCOPE", "TOOL", "TIERS", "ONLY", "WHERE", "UNTIL", "NOTE",
    ];
    let mut rows = vec![head.map(str::to_owned)];
    for Grant { id, terms, .. } in grants {
        rows.push([
            id.clone(),
            terms.scope.to_string(),
            terms.tool_name.clone(),
            terms.reach(),
            terms.subject(),
            terms.place(),
            terms.expires_at.map(time).unwrap_or_default(),
            terms.note.clone().unwrap_or_default(),
        ]);
    }
    columns(rows)
}
