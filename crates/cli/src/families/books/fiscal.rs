//! What people answer to the `parity` and `filing` gates.

use anyhow::Result;
use gate_ledger_fc::fiscal::{
    Cause,
    desk::{self, Investigation},
};

use crate::{
    App,
    args::{Person, Subcommands},
    output::{columns, time},
};

#[derive(Debug, clap::Subcommand)]
pub enum Investigate {
    /// Show the open investigations, oldest first
    List {
        /// Show the closed ones too
        #[arg(long)]
        all: bool,
    },
    /// Give a divergence its cause
    Close {
        /// As `gate investigation list` shows it
        id: String,
        /// Whose error it was: books or atom
        #[arg(long)]
        cause: Cause,
        /// What was found
        #[arg(
            long,
            value_name = "TEXT",
            default_value = "",
            hide_default_value = true
        )]
        note: String,
        #[command(flatten)]
        person: Person,
    },
}

#[derive(Debug, clap::Args)]
pub struct SignOff {
    /// The type of declaration, such as CA3; without it, the sign-offs are listed
    #[arg(value_name = "TYPE", requires = "by")]
    declaration: Option<String>,
    /// The expert who has validated the method
    #[arg(long, value_name = "NAME", requires = "declaration")]
    by: Option<String>,
    /// What they looked at
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    note: String,
    /// Withdraw the sign-off instead
    #[arg(long, requires = "declaration")]
    withdraw: bool,
}

pub async fn investigate(
    Subcommands { command }: Subcommands<Investigate>,
    app: &App,
) -> Result<()> {
    let engine = app.reading_engine().await?;
    match command {
        Investigate::List { all } => {
            let mut found = desk::investigations(&engine.reader()).await?;
            found.retain(|investigation| all || investigation.closed.is_none());
            app.output.show(&found, || match found.as_slice() {
                [] => vec!["No investigation is open.".to_owned()],
                found => columns(found.iter().map(row)),
            })
        }
        Investigate::Close {
            id,
            cause,
            note,
            person,
        } => {
            let by = person.name();
            let closed = engine
                .commit(|cx| desk::close(cx, &id, cause, &note, &by))
                .await?;
            app.output.show(&closed, || columns([row(&closed)]))
        }
    }
}

fn row(found: &Investigation) -> [String; 5] {
    let about = Vec::from_iter(
        [&found.atom, &found.declaration, &found.period]
            .into_iter()
            .flatten()
            .cloned(),
    )
    .join(" ");
    let state = found.closed.as_ref().map_or("open".to_owned(), |closed| {
        format!("closed by {}: {}", closed.by, closed.cause)
    });
    let files = format!(
        "{} against {}, in {} of its boxes",
        found.prepared,
        found.filed,
        found.divergences.len()
    );
    [found.id.clone(), time(found.opened_at), state, about, files]
}

pub async fn sign_off(args: SignOff, app: &App) -> Result<()> {
    let row = |signed: &desk::SignOff| {
        [
            signed.declaration.clone(),
            signed.by.clone(),
            time(signed.at),
            signed.note.clone(),
        ]
    };
    let Some((declaration, by)) = args.declaration.zip(args.by) else {
        let all = desk::sign_offs(&app.reading_engine().await?.reader()).await?;
        return app.output.show(&all, || {
            if all.is_empty() {
                vec!["No type is signed off.".to_owned()]
            } else {
                columns(all.iter().map(row))
            }
        });
    };
    let engine = app.writing_engine().await?;
    let (signed, done) = match args.withdraw {
        true => (
            engine
                .commit(|cx| desk::withdraw(cx, &declaration, &by, &args.note))
                .await?,
            "Withdrawn",
        ),
        false => (
            engine
                .commit(|cx| desk::sign_off(cx, &declaration, &by, &args.note))
                .await?,
            "Signed off",
        ),
    };
    app.output.show(&signed, || {
        vec![format!("{done}: {}, by {}", signed.declaration, signed.by)]
    })
}
