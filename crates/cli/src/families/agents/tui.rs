use std::io::{IsTerminal, stdin, stdout};

use anyhow::{Result, ensure};

use super::authority;
use crate::{App, args::Person};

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
    let desk = authority::writing_desk(app, args.person.name()).await?;
    // A wrong URL or token would never mend, so it is an error and not a screen.
    desk.requests().await?;
    Ok(gate_tui::run(&*desk, app.lang()).await?)
}
