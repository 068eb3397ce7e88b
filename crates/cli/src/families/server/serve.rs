use std::{env, net::SocketAddr, process::ExitCode};

use anyhow::{Context, Result};
use gate_server::{Limits, Server, SingleSignOn, Tokens};
use serde_json::json;
use tokio::net::TcpListener;

use crate::{App, Invocation, background, interruption, output};

pub const OPERATOR_TOKEN: &str = "GATE_TOKEN";
const AGENT_TOKEN: &str = "GATE_AGENT_TOKEN";

#[derive(Debug, clap::Args)]
#[command(
    after_help = "GATE_TOKEN is the operator's token; without it, one is generated and printed. \
    The agents' token is GATE_AGENT_TOKEN, or else what `gate token` prints. \
    `gate token create` makes named tokens."
)]
pub struct Args {
    /// The address and port; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:4283")]
    listen: String,
    /// A host name to answer to, with its port if it is a proxy's unusual one, besides localhost
    /// and addresses
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
    /// The header in which a single-sign-on proxy names the person, such as X-Forwarded-Email
    #[arg(long, value_name = "HEADER", requires = "sso_token")]
    sso_header: Option<String>,
    /// The name of the token that this proxy sends. The header is believed with no other
    #[arg(long, value_name = "NAME", requires = "sso_header")]
    sso_token: Option<String>,
    /// How many connections may be open; fewer if the limit on open files is low
    #[arg(long, value_name = "N", default_value_t = Limits::default().connections)]
    #[arg(value_parser = clap::value_parser!(u16).range(8..))]
    max_connections: u16,
    /// How many requests may be at work, for each caller
    #[arg(long, value_name = "N", default_value_t = Limits::default().requests)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    max_requests: u16,
    /// How many may wait for a person or follow a stream, for each caller
    #[arg(long, value_name = "N", default_value_t = Limits::default().waits)]
    max_waits: u16,
    /// The largest multipart upload, in MiB
    #[arg(long, value_name = "MIB")]
    #[arg(default_value_t = (Limits::default().upload_bytes >> 20) as u32)]
    max_upload: u32,
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
    if !is_name {
        return Err("write it as gate.example.org or gate.example.org:8443");
    }
    Ok(text.to_owned())
}

pub fn variable(name: &str) -> Option<String> {
    env::var_os(name)
        .map(|value| value.to_string_lossy().trim().to_owned())
        .filter(|value| !value.is_empty())
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    invocation.become_service();
    invocation.run(async |app| run(args, app).await)
}

async fn run(args: Args, app: &App) -> Result<()> {
    let stop = interruption::shutdown()?;
    let given = variable(OPERATOR_TOKEN);
    let is_generated = given.is_none();
    let operator = given.map_or_else(Tokens::generate, Ok)?;
    let mut tokens = Tokens::new(&operator).context(OPERATOR_TOKEN)?;
    if let Some(agent) = variable(AGENT_TOKEN) {
        tokens = tokens.with_agent(&agent).context(AGENT_TOKEN)?;
    }

    let mut limits = Limits::default();
    limits.connections = args.max_connections;
    limits.requests = args.max_requests;
    limits.waits = args.max_waits;
    limits.upload_bytes = u64::from(args.max_upload) << 20;
    limits.fit_to_open_files();
    if limits.connections < args.max_connections {
        output::warn(&format!(
            "the limit on open files leaves room for {} connections",
            limits.connections
        ));
    }

    let listener = TcpListener::bind(&args.listen)
        .await
        .with_context(|| format!("cannot listen on {}", args.listen))?;
    let address = listener.local_addr()?;
    app.served_at.get_or_init(|| format!("http://{address}"));

    let engine = app.writing_engine().await?;
    let mut server = Server::bare(engine, tokens).limits(limits).lang(app.lang());
    for name in args.allow_host {
        server = server.allow_host(name);
    }
    if let Some((header, token)) = args.sso_header.zip(args.sso_token) {
        server = server.single_sign_on(SingleSignOn::new(&header, &token)?);
    }
    for plugin in app.plugins() {
        server = server.routes(plugin.routes())?;
        server = plugin.prepare_server(app, server);
    }
    for gate in app.registry.iter() {
        server = server.configure(app.settings.check(gate.about().name)?)?;
    }

    let generated = is_generated.then_some(operator.as_str());
    announce(address, generated, app)?;
    server.serve(listener, stop).await;
    background::finish();
    Ok(())
}

/// A token that the user gave is never printed, since this may end in a log.
fn announce(address: SocketAddr, generated: Option<&str>, app: &App) -> Result<()> {
    if !address.ip().is_loopback() {
        output::warn(
            "other machines can reach this address, and tokens travel in clear; put a TLS proxy \
             in front",
        );
    }
    let url = format!("http://{address}");
    let mut lines = vec![format!("Listening on {url}")];
    let mut agent = None;
    if let Some(operator) = generated {
        lines.push(format!(
            "The page, with the operator's token: {url}/#token={operator}"
        ));
        if variable(AGENT_TOKEN).is_none() {
            let token = Tokens::derive_agent(operator);
            lines.push(format!("The agents' token: {token}"));
            agent = Some(token);
        }
    }
    let shown = json!({"url": url, "operatorToken": generated, "agentToken": agent});
    app.output.show(&shown, || lines)
}
