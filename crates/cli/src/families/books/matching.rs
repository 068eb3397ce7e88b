//! `gate match`: makes, lists and undoes the manual matches of the `reconcile` gate.

use anyhow::Result;
use gate_ledger_fc::reconcile::manual::{self, ManualMatch};

use crate::{App, args::Person, output::columns};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The bank's lines, by the ids that `reconcile` prints; without any, the matches are listed
    #[arg(value_name = "BANK-LINE", requires_all = ["with", "reason"])]
    bank: Vec<String>,
    /// The books' lines
    #[arg(long, value_name = "BOOK-LINE", num_args = 1.., requires = "bank")]
    with: Vec<String>,
    /// Why they belong together
    #[arg(long, value_name = "TEXT", requires = "bank")]
    reason: Option<String>,
    /// Undo this match instead
    #[arg(long, value_name = "ID", conflicts_with = "bank")]
    undo: Option<String>,
    #[command(flatten)]
    person: Person,
}

pub async fn run(args: Args, app: &App) -> Result<()> {
    let by = args.person.name();
    if let Some(id) = &args.undo {
        let engine = app.reading_engine().await?;
        let undone = engine.commit(|cx| manual::undo(cx, id, &by)).await?;
        app.output
            .show(&undone, || vec![format!("Undone: {}", undone.id)])
    } else if let Some(reason) = &args.reason {
        let engine = app.writing_engine().await?;
        let made = engine
            .commit(|cx| manual::match_lines(cx, &args.bank, &args.with, reason, &by))
            .await?;
        app.output.show(&made, || columns([row(&made)]))
    } else {
        let engine = app.reading_engine().await?;
        let all = manual::matches(&engine.reader()).await?;
        app.output.show(&all, || match all.as_slice() {
            [] => vec!["No manual match is in force.".to_owned()],
            all => columns(all.iter().map(row)),
        })
    }
}

fn row(made: &ManualMatch) -> [String; 4] {
    [
        made.id.clone(),
        made.bank.join(" + "),
        made.books.join(" + "),
        made.reason.clone(),
    ]
}
