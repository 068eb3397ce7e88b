use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;

use crate::{App, Invocation, settings::trust};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Withdraw the trust
    #[arg(long)]
    revoke: bool,
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    invocation.keep_quiet_on_trust();
    invocation.run(async move |app| run(&args, app))
}

fn run(args: &Args, app: &App) -> Result<()> {
    let file = app
        .project_file
        .as_ref()
        .with_context(|| format!("{} has no gate.toml", app.project.checkout.display()))?;
    let name = file.display().to_string();

    if args.revoke {
        trust::revoke(file)?;
        let shown = json!({"file": name, "trusted": false});
        return app
            .output
            .show(&shown, || vec![format!("{name} can only tighten again")]);
    }

    let (digest, settings) = trust::grant(file, &app.host.schema)?;
    let mut lines = vec![format!("trusted {name}, until it changes:")];
    lines.extend(settings.iter().map(|line| format!("  {line}")));
    let shown = json!({"file": name, "trusted": true, "digest": digest});
    app.output.show(&shown, || lines)
}
