use std::{process::Stdio, time::Duration};

use anyhow::{Context, Result, ensure};
use gate_agent_hooks::Proxy;
use gate_client::Client;
use gate_core::Verdict;
use gate_engine::Session;

use crate::{app::App, args::Within, interruption, output};

/// How long a server has to exit once its output has ended.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The SERVER in mcp:SERVER/TOOL [default: from the command, such as `filesystem`]
    #[arg(long)]
    name: Option<String>,
    /// How long an ungranted call is held for a person; 0s denies it at once, with a request to approve
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = gate_values::read_duration)]
    wait: Duration,
    #[command(flatten)]
    within: Within,
    /// The command that starts the server
    #[arg(last = true, required = true, value_name = "SERVER-COMMAND")]
    command: Vec<String>,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let name = args.name.unwrap_or_else(|| Proxy::server_name(args.command.iter().map(String::as_str)));
    ensure!(!name.trim().is_empty() && !name.contains(['/', '*']), "the server's name is blank, or has `/` or `*`");
    let session = args.within.session.unwrap_or_else(|| Session::new_id("mcp", app.engine().now()));
    let warden = app.warden(app.scope(Some(session.clone()), args.within.stage), None).await?;
    app.warn_of_operator_token(None).await;

    let (program, arguments) = args.command.split_first().context("no server command")?;
    let mut server = tokio::process::Command::new(program)
        .args(arguments)
        .env_remove(Client::TOKEN_VARIABLE)
        .env_remove("GATE_AGENT_TOKEN")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .with_context(|| format!("cannot start `{program}`"))?;
    let pipes = server.stdout.take().zip(server.stdin.take()).context("the server has no pipes")?;
    output::note(&format!("calls are checked as mcp:{name}/TOOL, in session {session}"));

    let proxy = Proxy::new(name, app.settings.tiers.clone(), args.wait);
    let relayed =
        proxy.run(&*warden, (tokio::io::stdin(), tokio::io::stdout()), pipes, Box::pin(interruption::notice())).await;
    if let Ok(status) = tokio::time::timeout(GRACE, server.wait()).await {
        let status = status?;
        ensure!(status.success(), "`{program}` failed ({status})");
    }
    Ok(relayed.map(|()| Verdict::Pass)?)
}
