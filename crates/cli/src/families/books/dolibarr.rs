use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gate_dolibarr::{Client, Snapshot, supplier_claims};

use crate::{
    App,
    args::Subcommands,
    inputs::Opener,
    output::{self, columns},
    progress::Bar,
};

const LARGEST_SNAPSHOT: u64 = 1 << 30;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Read the books, by GET alone, and print them as JSON; the key comes from DOLIBARR_API_KEY
    Snapshot {
        /// Such as https://erp.example.com
        #[arg(long)]
        url: String,
        /// The server's zone, such as Europe/Paris, if it does not tell
        #[arg(long, value_name = "ZONE")]
        timezone: Option<String>,
        /// Accept books with no invoice, which is also what a key without right 262 is shown
        #[arg(long)]
        allow_empty: bool,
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

pub async fn run(Subcommands { command }: Subcommands<Command>, app: &App) -> Result<()> {
    match command {
        Command::Snapshot {
            url,
            timezone,
            allow_empty,
        } => {
            let client = Client::from_environment(&url)?.allow_empty(allow_empty);
            let client = timezone
                .iter()
                .try_fold(client, |client, zone| client.timezone(zone))?;
            let bar = Bar::new("reading");
            let tell = bar.listener();
            let taking = move || {
                client.snapshot(|progress| {
                    tell(progress.done as u64, progress.total.unwrap_or(0) as u64)
                })
            };
            let capture = tokio::task::spawn_blocking(taking).await??;
            drop(bar);
            capture
                .warnings
                .iter()
                .for_each(|warning| output::warn(warning));
            output::print(|out| gate_report::write_json(&capture.json, out)).map(drop)
        }
        Command::Claims {
            snapshot,
            reference,
        } => {
            let mut opener = Opener::default();
            let file = opener.open(snapshot).await?;
            let all = supplier_claims(
                &Snapshot::read(&file.read(LARGEST_SNAPSHOT)?)
                    .with_context(|| file.name().to_owned())?,
            );
            ensure!(
                !all.is_empty(),
                "{} has no booked supplier invoice",
                file.name()
            );
            let Some(reference) = reference else {
                let rows = all.iter().map(|claims| {
                    let original = claims
                        .original
                        .clone()
                        .unwrap_or_else(|| "(no original)".to_owned());
                    [
                        claims.reference.clone(),
                        claims.supplier.clone().unwrap_or_default(),
                        original,
                    ]
                });
                let hint =
                    "`--ref REF` prints one invoice's claims, and `--format json` all.".to_owned();
                return app
                    .output
                    .show(&all, || columns(rows).into_iter().chain([hint]).collect());
            };
            let one = all
                .iter()
                .find(|claims| claims.reference.eq_ignore_ascii_case(&reference));
            let one = one.with_context(|| {
                format!(
                    "{} has no booked supplier invoice `{reference}`",
                    file.name()
                )
            })?;
            output::print(|out| gate_report::write_json(one, out)).map(drop)
        }
    }
}
