//! `gate atom`: an atom's place on the ladder.

pub mod view;

use anyhow::Result;
use gate_autonomy::{AuditResult, Bar, desk};
use gate_core::Verdict;
use gate_events::atoms::{Action, Item};

use crate::{App, args::Person};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Add an atom at A0, or change its bar or whether it is reversible
    Add {
        /// The atom
        name: String,
        /// It only reads, or what it does can be undone; A3 needs this
        #[arg(long)]
        reversible: bool,
        /// Withdraw --reversible
        #[arg(long, conflicts_with = "reversible")]
        irreversible: bool,
        /// The share of critical fields that its golden set must get right, such as 0.95 [default:
        /// 0.98]
        #[arg(long, value_name = "SHARE")]
        bar: Option<Bar>,
        #[command(flatten)]
        person: Person,
    },
    /// Show an atom's level, and what the next one still needs
    Show {
        /// The atom
        name: String,
    },
    /// Show every atom
    List,
    /// Move an atom up one level, if nothing is missing
    Promote {
        /// The atom
        name: String,
        #[command(flatten)]
        person: Person,
    },
    /// Record by hand what became of an item; it is marked as manual
    Record {
        /// The atom
        name: String,
        /// What became of the item
        #[arg(ignore_case = true)]
        action: ItemAction,
        /// The item, or the incident; it counts once
        #[arg(long, value_name = "ID")]
        item: String,
        /// Why it was corrected or rejected, or what went wrong
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        #[command(flatten)]
        person: Person,
    },
    /// Draw and show the sample that A3 needs, or record what was found in one of its items
    Audit {
        /// The atom
        name: String,
        /// What was found: clean, minor, or material, which is an incident
        #[arg(requires = "item")]
        result: Option<AuditResult>,
        /// The item of the sample
        #[arg(long, value_name = "ID", requires = "result")]
        item: Option<String>,
        /// What was found, in words
        #[arg(long, value_name = "TEXT", requires = "result")]
        note: Option<String>,
        #[command(flatten)]
        person: Person,
    },
    /// Print the evidence for the next promotion, as a verifier is given it
    Dossier {
        /// The atom
        name: String,
    },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum ItemAction {
    /// Approved as it was
    Approved,
    /// A field or its class was changed; the streak starts again
    Corrected,
    /// Refused; the streak starts again
    Rejected,
    /// It did harm; the atom drops one level
    Incident,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    // Only `add` can begin a store: the others need an atom that is in one.
    let adds = matches!(args.command, Command::Add { .. });
    let engine = if adds {
        app.writing_engine().await?
    } else {
        app.reading_engine().await?
    };
    let output = app.output;

    match args.command {
        Command::Add {
            name,
            reversible,
            irreversible,
            bar,
            person,
        } => {
            // With neither flag, a known atom stays as it is.
            let reversible = (reversible || irreversible).then_some(reversible);
            let by = person.name();
            let mut standing = engine
                .commit(|cx| desk::add(cx, &name, reversible, &by))
                .await?;
            if let Some(bar) = bar {
                standing = engine
                    .commit(|cx| desk::set_bar(cx, &name, bar, &by))
                    .await?;
            }
            output.show(&standing, || view::standing(&standing))?;
        }
        Command::Show { name } => {
            let standing = gate_autonomy::standing(&engine.reader(), &name).await?;
            output.show(&standing, || view::standing(&standing))?;
        }
        Command::List => {
            let all = gate_autonomy::list(&engine.reader()).await?;
            output.show(&all, || view::list(&all))?;
        }
        Command::Promote { name, person } => {
            let by = person.name();
            let promotion = engine.commit(|cx| desk::promote(cx, &name, &by)).await?;
            output.show(&promotion, || view::promotion(&promotion))?;
            return Ok(promotion.verdict());
        }
        Command::Record {
            name,
            action,
            item,
            reason,
            person,
        } => {
            let mut item = Item::new(name, item, action.into());
            item.by = Some(person.name());
            item.reason = reason;
            let recorded = engine.commit(|cx| desk::record(cx, item.clone())).await?;
            output.show(&recorded, || view::recorded(&item, &recorded))?;
        }
        Command::Audit {
            name,
            result: Some(result),
            item: Some(item),
            note,
            person,
        } => {
            let by = person.name();
            let standing = engine
                .commit(|cx| desk::audit(cx, &name, &item, result, &by, note.as_deref()))
                .await?;
            output.show(&standing, || {
                view::audit(&standing).unwrap_or_else(|| view::standing(&standing))
            })?;
        }
        Command::Audit { name, .. } => {
            let standing = engine.commit(|cx| desk::draw(cx, &name)).await?;
            output.show(&standing, || {
                view::audit(&standing).unwrap_or_else(|| view::no_audit(&standing))
            })?;
            if standing.audit.is_none() {
                return Ok(Verdict::Fail);
            }
        }
        Command::Dossier { name } => {
            let text = gate_autonomy::dossier(&engine.reader(), &name).await?;
            let value: serde_json::Value = serde_json::from_str(&text)?;
            output.show(&value, || text.lines().map(str::to_owned).collect())?;
        }
    }
    Ok(Verdict::Pass)
}

impl From<ItemAction> for Action {
    fn from(action: ItemAction) -> Self {
        match action {
            ItemAction::Approved => Self::Approved,
            ItemAction::Corrected => Self::Corrected,
            ItemAction::Rejected => Self::Rejected,
            ItemAction::Incident => Self::Incident,
        }
    }
}
