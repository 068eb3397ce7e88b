//! `gate mcp`.

use std::{
    process::{Command, ExitCode},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use gate_agent_hooks::{HttpServer, Proxy};
use gate_client::Client;
use gate_core::Verdict;
use gate_engine::Session;

use super::authority;
use crate::{App, Invocation, args::Within, interruption, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The SERVER in mcp:SERVER/TOOL [default: from the command or the URL, such as `filesystem`]
    #[arg(long)]
    name: Option<String>,
    /// How long an ungranted call is held for a person before it is denied, with a request to
    /// approve. Many clients give up after 60s
    #[arg(long, value_name = "DURATION", default_value = "45s")]
    #[arg(value_parser = gate_values::read_duration)]
    wait: Duration,
    #[command(flatten)]
    within: Within,
    /// The URL of a server that speaks Streamable HTTP, in place of a command
    #[arg(long, conflicts_with_all = ["url_env", "command"])]
    url: Option<String>,
    /// Like --url, for a URL with a key in it: the variable that holds the URL
    #[arg(long, value_name = "VARIABLE", conflicts_with = "command")]
    url_env: Option<String>,
    /// The variable that holds a token, which is sent as `Authorization: Bearer`
    #[arg(long, value_name = "VARIABLE", conflicts_with = "command")]
    bearer_env: Option<String>,
    /// A header that holds a key, and the variable with its value
    #[arg(long, value_name = "NAME=VARIABLE", conflicts_with = "command")]
    header_env: Vec<String>,
    /// A header that is no secret
    #[arg(long, value_name = "NAME=VALUE", conflicts_with = "command")]
    header: Vec<String>,
    /// The command that starts the server
    #[arg(last = true, value_name = "SERVER-COMMAND")]
    #[arg(required_unless_present_any = ["url", "url_env"])]
    command: Vec<String>,
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    invocation.act_as("hook:mcp");
    invocation.run(async |app| run(args, app).await)
}

async fn run(args: Args, app: &App) -> Result<Verdict> {
    let http_server = args.http_server()?;
    let name = args.server_name(http_server.as_ref())?;
    let session = args
        .within
        .session
        .unwrap_or_else(|| Session::new_id("mcp", app.engine().now()));

    let scope = app.scope(Some(session.clone()), args.within.stage);
    let warden = authority::warden(app, scope, None).await?;
    authority::warn_of_operator_token(app, None).await;
    output::note(&format!(
        "calls are checked as mcp:{name}/TOOL, in session {session}"
    ));

    let proxy = Proxy::new(name, super::tiers(&app.settings)?, args.wait);
    let client = (tokio::io::stdin(), tokio::io::stdout());
    let stop = Box::pin(interruption::notice());
    match http_server {
        Some(server) => proxy.run_http(&*warden, client, server, stop).await?,
        None => {
            let command = server_command(&args.command)?;
            proxy.run_command(&*warden, client, command, stop).await?
        }
    }
    Ok(Verdict::Pass)
}

/// The server gets none of gate's tokens.
fn server_command(words: &[String]) -> Result<Command> {
    let (program, arguments) = words.split_first().context("no server command")?;
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env_remove(Client::TOKEN_VARIABLE)
        .env_remove("GATE_AGENT_TOKEN");
    Ok(command)
}

impl Args {
    fn server_name(&self, http_server: Option<&HttpServer>) -> Result<String> {
        let name = match (&self.name, http_server) {
            (Some(name), _) => name.clone(),
            (None, Some(server)) => server.name(),
            (None, None) => {
                let folder = std::env::current_dir().context("cannot find the current folder")?;
                let words: Vec<&str> = self.command.iter().map(String::as_str).collect();
                Proxy::server_name(&words, &folder)
            }
        };
        Proxy::validate_name(&name)?;
        Ok(name)
    }
    fn http_server(&self) -> Result<Option<HttpServer>> {
        let mut server = match (&self.url, &self.url_env) {
            (Some(url), _) => HttpServer::new(url)?,
            (None, Some(variable)) => HttpServer::new(&secret(variable, "--url-env")?)?,
            (None, None) => return Ok(None),
        };
        for header in &self.header {
            let (name, value) = header
                .split_once('=')
                .context("--header takes NAME=VALUE")?;
            server = server.header(name, value)?;
        }
        for header in &self.header_env {
            let (name, variable) = header
                .split_once('=')
                .context("--header-env takes NAME=VARIABLE")?;
            server = server.secret_header(name, &secret(variable, "--header-env")?)?;
        }
        if let Some(variable) = &self.bearer_env {
            let token = secret(variable, "--bearer-env")?;
            server = server.secret_header("Authorization", &format!("Bearer {}", token.trim()))?;
        }
        if server.is_exposed() {
            output::warn("the calls and any key cross the network in clear; use https");
        }
        Ok(Some(server))
    }
}

/// The error does not quote `variable`: a shell or a client may have put the key itself in its
/// place.
fn secret(variable: &str, option: &str) -> Result<String> {
    let value = std::env::var(variable)
        .ok()
        .filter(|value| !value.trim().is_empty());
    value.ok_or_else(|| {
        anyhow!("{option} takes the name of a variable, and that variable is not set or is empty")
    })
}
