use std::io::{IsTerminal, stdin, stdout};

use anyhow::{Result, ensure};
use gate_tui::LocalDesk;

use crate::{app::App, args::Person};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    person: Person,
}

pub async fn run(args: Args, app: &App) -> Result<()> {
    ensure!(
        stdin().is_terminal() && stdout().is_terminal(),
        "`gate tui` needs a terminal; in a script, use `gate approvals`"
    );
    Ok(gate_tui::run(&LocalDesk::new(app.writing_engine().await?, args.person.name())).await?)
}
