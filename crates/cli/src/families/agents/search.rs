//! `gate search`: finds calls and requests in the log.

use std::{path::Path, process::ExitCode};

use anyhow::Result;
use gate_core::{Lang, Text, say};
use gate_engine::Project;
use gate_grants::{
    Decision,
    calls::{self, Entry, Filter, RuleRecord, Step},
};

use super::authority;
use crate::{App, Invocation, output};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
A call must meet every condition. A text may be any part of what it is compared with, and letter \
case and accents do not count. Here --project is a condition too: a folder, or a part of a \
project's path. Without it, every project is searched. A secret is masked, so it cannot be found.")]
pub struct Args {
    /// The tool's name, and its command or arguments, such as 'git push'
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    command: Option<String>,
    /// A path that the call names, or a word of its command
    #[arg(long, value_name = "TEXT")]
    path: Option<String>,
    /// Who answered, who made the rule that decided, or who made the call
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only what this rule decided, even if it has ended
    #[arg(long, value_name = "ID")]
    grant: Option<String>,
    /// How many to show, the latest first
    #[arg(long, value_name = "N", default_value_t = 50)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    // The project may be on another machine, or gone.
    let project = invocation.project().map(project_text);
    if invocation.project().is_some_and(|folder| !folder.is_dir()) {
        invocation.set_project(".".into());
    }
    invocation.run(async |app| run(args, project, app).await)
}

fn project_text(given: &Path) -> String {
    match Project::of(given) {
        Ok(project) if given.is_dir() => project.root.to_string_lossy().into_owned(),
        _ => given.to_string_lossy().into_owned(),
    }
}

async fn run(args: Args, project: Option<String>, app: &App) -> Result<()> {
    let mut filter = Filter::default();
    filter.command = args.command;
    filter.path = args.path;
    filter.person = args.person;
    filter.project = project;
    filter.session = args.session;
    filter.grant = args.grant;

    let limit = args.limit as usize;
    // One more shows whether the list is whole.
    let mut entries = find(filter, limit + 1, app).await?;
    let has_more = entries.len() > limit;
    entries.truncate(limit);

    let lang = app.lang();
    app.output.show(&entries, || {
        if entries.is_empty() {
            return vec![say!(lang, "no call found", "aucun appel trouvé")];
        }
        entries.iter().flat_map(|one| lines(one, lang)).collect()
    })?;
    if has_more {
        output::note(&say!(
            lang,
            "there are older ones; raise `--limit`",
            "il y en a de plus anciens ; augmentez `--limit`"
        ));
    }
    Ok(())
}

async fn find(mut filter: Filter, count: usize, app: &App) -> Result<Vec<Entry>> {
    let client = authority::client(app)?;
    let engine = match client {
        Some(_) => app.engine(),
        None => app.reading_engine().await?,
    };

    let mut entries = Vec::new();
    loop {
        filter.limit = Some(count - entries.len());
        let found = match &client {
            Some(client) => client.search(&filter).await?,
            None => calls::search(engine.log()?.as_ref(), &filter).await?,
        };
        entries.extend(found.entries);
        filter.before = found.next;
        if found.next.is_none() || entries.len() >= count {
            return Ok(entries);
        }
    }
}

fn lines(entry: &Entry, lang: Lang) -> Vec<String> {
    let Entry {
        session,
        seq,
        tool,
        subject,
        ..
    } = entry;
    let at = output::time(entry.at);
    let mut outcome = step(entry.outcome).get(lang).to_owned();
    if let Some(person) = &entry.approver {
        outcome += &say!(lang, " by {person}", " par {person}");
    }
    if entry.outcome == Step::Decided(Decision::Rejected)
        && let Some(reason) = &entry.reason
    {
        outcome += &format!(" ({reason})");
    }
    let mut place = format!("session {session} #{seq}");
    if let Some(project) = &entry.project {
        place += &format!(" · {}", project.display());
    }

    let mut lines = vec![
        format!("{at}  {tool}  {subject}"),
        format!("  {outcome} · {place}"),
    ];
    lines.extend(entry.rules.iter().map(|rule| rule_line(rule, lang)));
    lines
}

fn step(step: Step) -> Text {
    match step {
        Step::Asked => Text::new("asked", "demandé"),
        Step::Deferred => Text::new("left to the agent", "laissé à l'agent"),
        Step::Decided(Decision::AutoApproved) => Text::new("auto approved", "approuvé d'office"),
        Step::Decided(Decision::Approved) => Text::new("approved", "approuvé"),
        Step::Decided(Decision::Rejected) => Text::new("rejected", "rejeté"),
        Step::Decided(Decision::Denied) => Text::new("denied", "interdit"),
        Step::Decided(_) => Text::new("withdrawn", "retiré"),
    }
}

fn rule_line(rule: &RuleRecord, lang: Lang) -> String {
    let id = &rule.grant.id;
    let mut line = say!(lang, "  rule {id}", "  règle {id}");
    if let Some(maker) = &rule.grant.terms.granted_by {
        line += &say!(lang, ", made by {maker}", ", créée par {maker}");
    }
    if let (Some(person), Some(at)) = (&rule.revoked_by, rule.revoked_at) {
        let at = output::time(at);
        line += &say!(
            lang,
            ", revoked by {person} at {at}",
            ", révoquée par {person} le {at}"
        );
    }
    line
}
