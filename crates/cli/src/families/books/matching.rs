use anyhow::Result;
use gate_ledger_fc::reconcile::desk::{self, ManualMatch};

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
    let row = |made: &ManualMatch| {
        [
            made.id.clone(),
            made.bank.join(" + "),
            made.books.join(" + "),
            made.reason.clone(),
        ]
    };
    match (args.undo, args.reason) {
        (Some(id), _) => {
            let undone = app
                .reading_engine()
                .await?
                .commit(|cx| desk::undo(cx, &id, &by))
                .await?;
            app.output
                .show(&undone, || vec![format!("Undone: {}", undone.id)])
        }
        (None, Some(reason)) => {
            let made = app
                .writing_engine()
                .await?
                .commit(|cx| desk::match_lines(cx, &args.bank, &args.with, &reason, &by))
                .await?;
            app.output.show(&made, || columns([row(&made)]))
        }
        (None, None) => {
            let all = desk::matches(&app.reading_engine().await?.reader()).await?;
            app.output.show(&all, || {
                if all.is_empty() {
                    vec!["No manual match is in force.".to_owned()]
                } else {
                    columns(all.iter().map(row))
                }
            })
        }
    }
}
