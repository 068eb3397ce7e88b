//! What people answer to the `parity` and `filing` gates.

use anyhow::Result;
use gate_ledger_fc::fiscal::{
    Cause,
    investigations::{self, Investigation},
    sign_offs,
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
            let log = engine.reader();
            let found = if all {
                investigations::all(&log).await?
            } else {
                investigations::open(&log, None).await?
            };
            app.output.show(&found, || match found.as_slice() {
                [] => vec!["No investigation is open.".to_owned()],
                found => columns(found.iter().map(investigation_row)),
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
                .commit(|cx| investigations::close(cx, &id, cause, &note, &by))
                .await?;
            app.output
                .show(&closed, || columns([investigation_row(&closed)]))
        }
    }
}

fn investigation_row(found: &Investigation) -> [String; 5] {
    let about: Vec<_> = [&found.atom, &found.declaration, &found.period]
        .into_iter()
        .filter_map(Option::as_deref)
        .collect();
    let state = match &found.closed {
        Some(closed) => format!("closed by {}: {}", closed.by, closed.cause),
        None => "open".to_owned(),
    };
    let files = format!(
        "{} against {}, in {} of its boxes",
        found.prepared,
        found.filed,
        found.divergences.len()
    );
    [
        found.id.clone(),
        time(found.opened_at),
        state,
        about.join(" "),
        files,
    ]
}

pub async fn sign_off(args: SignOff, app: &App) -> Result<()> {
    let (Some(declaration), Some(by)) = (&args.declaration, &args.by) else {
        return list_sign_offs(app).await;
    };

    let engine = app.writing_engine().await?;
    let signed = if args.withdraw {
        engine
            .commit(|cx| sign_offs::withdraw(cx, declaration, by, &args.note))
            .await?
    } else {
        engine
            .commit(|cx| sign_offs::sign(cx, declaration, by, &args.note))
            .await?
    };

    let done = if args.withdraw {
        "Withdrawn"
    } else {
        "Signed off"
    };
    app.output.show(&signed, || {
        vec![format!("{done}: {}, by {}", signed.declaration, signed.by)]
    })
}

async fn list_sign_offs(app: &App) -> Result<()> {
    let engine = app.reading_engine().await?;
    let all = sign_offs::in_force(&engine.reader()).await?;
    app.output.show(&all, || match all.as_slice() {
        [] => vec!["No type is signed off.".to_owned()],
        all => columns(all.iter().map(sign_off_row)),
    })
}

fn sign_off_row(signed: &sign_offs::SignOff) -> [String; 4] {
    [
        signed.declaration.clone(),
        signed.by.clone(),
        time(signed.at),
        signed.note.clone(),
    ]
}
