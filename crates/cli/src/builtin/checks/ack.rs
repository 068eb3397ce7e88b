use anyhow::Result;

use crate::{
    App,
    output::{columns, time},
};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("action").required(true))]
pub struct Args {
    /// The finding's id, from its report; it follows the content, not the line
    #[arg(required_unless_present = "list")]
    finding: Option<String>,
    /// Why the finding is acceptable
    #[arg(long, value_name = "TEXT", group = "action")]
    reason: Option<String>,
    /// Make the finding count again
    #[arg(long, group = "action")]
    revoke: bool,
    /// List the acknowledgements in force
    #[arg(long, group = "action", conflicts_with = "finding")]
    list: bool,
}

pub async fn run(args: Args, app: &App) -> Result<()> {
    match (args.finding, args.reason) {
        (Some(finding), Some(reason)) => {
            let engine = app.writing_engine().await?;
            let made = engine.acknowledge(finding.trim(), &reason).await?;
            app.output
                .show(&made, || vec![format!("acknowledged {}", made.finding)])
        }
        (Some(finding), None) => {
            let engine = app.reading_engine().await?;
            let revoked = engine.revoke_acknowledgement(finding.trim()).await?;
            app.output.show(&revoked, || {
                vec![format!("{} counts again", revoked.finding)]
            })
        }
        (None, _) => {
            let all = app.reading_engine().await?.acknowledgements().await?;
            app.output.show(&all, || {
                columns(
                    all.iter()
                        .map(|ack| [ack.finding.clone(), time(ack.at), ack.reason.clone()]),
                )
            })
        }
    }
}
