//! `gate dolibarr`: takes a snapshot, applies a manifest, and turns supplier invoices into claims.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gate_core::Verdict;
use gate_dolibarr::{Client, InvoiceClaims, Snapshot, claims_of, supplier_claims};

use super::apply;
use crate::{
    App,
    args::Subcommands,
    inputs::Opener,
    output::{self, columns},
    progress::Bar,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Read the books, by GET alone, and print them as JSON; the key comes from DOLIBARR_API_KEY
    Snapshot(Server),
    /// Send a manifest that the linter passes, once; the key comes from DOLIBARR_API_KEY
    Apply(apply::Args),
    /// Say that a write which got no reply will never take effect, so that it may be sent again
    Lost {
        /// The write's number, which `gate dolibarr apply` gave when it stopped
        write: u64,
        #[command(flatten)]
        server: Server,
    },
    /// List the booked supplier invoices, or print one as claims for the provenance gate
    Claims {
        /// From `gate dolibarr snapshot`
        #[arg(long, value_name = "FILE")]
        snapshot: PathBuf,
        /// Print this invoice's claims, as JSON
        #[arg(long = "ref", value_name = "REF")]
        reference: Option<String>,
    },
}

/// The Dolibarr to talk to.
#[derive(Debug, clap::Args)]
pub struct Server {
    /// Such as https://erp.example.com
    #[arg(long, env = "DOLIBARR_URL", hide_env_values = true)]
    url: String,
    /// The server's zone, such as Europe/Paris, if it does not tell
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// Accept books with no invoice, which is also what a key without right 262 is shown
    #[arg(long)]
    allow_empty: bool,
}

impl Server {
    pub fn client(&self) -> Result<Client> {
        let client = Client::from_environment(&self.url)?.allow_empty(self.allow_empty);
        match &self.timezone {
            Some(zone) => Ok(client.timezone(zone)?),
            None => Ok(client),
        }
    }
}

pub async fn run(Subcommands { command }: Subcommands<Command>, app: &App) -> Result<Verdict> {
    match command {
        Command::Apply(args) => return apply::run(args, app).await,
        Command::Lost { write, server } => apply::declare_lost(write, &server, app).await?,
        Command::Snapshot(server) => take_snapshot(server.client()?).await?,
        Command::Claims {
            snapshot,
            reference,
        } => show_claims(snapshot, reference, app).await?,
    }
    Ok(Verdict::Pass)
}

async fn take_snapshot(client: Client) -> Result<()> {
    let bar = Bar::new("reading");
    let advance = bar.listener();
    let task = tokio::task::spawn_blocking(move || {
        client
            .snapshot(|progress| advance(progress.done as u64, progress.total.unwrap_or(0) as u64))
    });
    let capture = task.await??;
    drop(bar);

    for warning in &capture.warnings {
        output::warn(warning);
    }
    output::print(|out| gate_report::write_json(&capture.json, out))?;
    Ok(())
}

async fn show_claims(path: PathBuf, reference: Option<String>, app: &App) -> Result<()> {
    let mut opener = Opener::default();
    let file = opener.open(path).await?;
    let name = file.name();
    let bytes = file.read(Snapshot::MOST_BYTES)?;
    let snapshot = Snapshot::read(&bytes).with_context(|| name.to_owned())?;

    let all = supplier_claims(&snapshot);
    ensure!(!all.is_empty(), "{name} has no booked supplier invoice");
    let Some(reference) = reference else {
        return app.output.show(&all, || list(&all));
    };

    let one = claims_of(&all, &reference)
        .with_context(|| format!("{name} has no booked supplier invoice `{reference}`"))?;
    output::print(|out| gate_report::write_json(one, out))?;
    Ok(())
}

fn list(all: &[InvoiceClaims]) -> Vec<String> {
    let row = |claims: &InvoiceClaims| {
        let supplier = claims.supplier.as_deref().unwrap_or_default();
        let original = claims.original.as_deref().unwrap_or("(no original)");
        [&claims.reference, supplier, original].map(str::to_owned)
    };
    let mut lines = columns(all.iter().map(row));
    lines.push("`--ref REF` prints one invoice's claims, and `--format json` all.".to_owned());
    lines
}
