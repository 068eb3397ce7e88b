use anyhow::{Context, Result};
use serde_json::json;

use crate::{app::App, settings::trust};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Withdraw the trust
    #[arg(long)]
    revoke: bool,
}

pub fn run(args: &Args, app: &App) -> Result<()> {
    let file = app
        .project_file
        .as_ref()
        .with_context(|| format!("{} has no gate.toml", app.project.checkout.display()))?;
    let name = file.display().to_string();
    if args.revoke {
        trust::revoke(file)?;
        return app
            .output
            .show(&json!({"file": name, "trusted": false}), || {
                vec![format!("{name} can only tighten again")]
            });
    }
    let (digest, settings) = trust::grant(file)?;
    app.output.show(
        &json!({"file": name, "trusted": true, "digest": digest}),
        || {
            [format!("trusted {name}, until it changes:")]
                .into_iter()
                .chain(settings.iter().map(|line| format!("  {line}")))
                .collect()
        },
    )
}
