use std::{env, net::SocketAddr, process::ExitCode};

use anyhow::{Context, Result};
use gate_server::{Limits, Server, SingleSignOn, Tokens};
use serde_json::json;
use tokio::net::TcpListener;

use crate::{App, Invocation, interruption, output};

pub const OPERATOR_TOKEN: &str = "GATE_TOKEN";
const AGENT_TOKEN: &str = "GATE_AGENT_TOKEN";

#[derive(Debug, clap::Args)]
#[command(
    after_help = "GATE_TOKEN is the operator's token; without it, one is generated and printed. The agents' token \
    is GATE_AGENT_TOKEN, or else what `gate token` prints. `gate token create` makes named tokens."
)]
pub struct Args {
    /// The address and port; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:4283")]
    listen: String,
    /// A host name to answer to, with its port if it is a proxy's unusual one, besides localhost and addresses
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
    /// The header in which a single-sign-on proxy names the person, such as X-Forwarded-Email
    #[arg(long, value_name = "HEADER", requires = "sso_token")]
    sso_header: Option<String>,
    /// The name of the token that this proxy sends. The header is believed with no other
    #[arg(long, value_name = "NAME", requires = "sso_header")]
    sso_token: Option<String>,
    /// How many connections may be open; fewer if the limit on open files is low
    #[arg(long, value_name = "N", default_value_t = Limits::default().connections, value_parser = clap::value_parser!(u16).range(8..))]
    max_connections: u16,
    /// How many requests may be at work, for each caller
    #[arg(long, value_name = "N", default_value_t = Limits::default().requests, value_parser = clap::value_parser!(u16).range(1..))]
    max_requests: u16,
    /// How many may wait for a person or follow a stream, for each caller
    #[arg(long, value_name = "N", default_value_t = Limits::default().waits)]
    max_waits: u16,
    /// The largest multipart upload, in MiB
    #[arg(long, value_name = "MIB", default_value_t = (Limits::default().upload_bytes >> 20) as u32)]
    max_upload: u32,
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
    is_name
        .then(|| text.to_owned())
        .ok_or("write it as gate.example.org or gate.example.org:8443")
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
    let operator = given.clone().map_or_else(Tokens::generate, Ok)?;
    let tokens = Tokens::new(&operator).context(OPERATOR_TOKEN)?;
    let tokens = variable(AGENT_TOKEN)
        .iter()
        .try_fold(tokens, |all, agent| all.with_agent(agent))
        .context(AGENT_TOKEN)?;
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

    let server = Server::bare(app.writing_engine().await?, tokens)
        .limits(limits)
        .lang(app.lang());
    let mut server = args.allow_host.into_iter().fold(server, Server::allow_host);
    if let Some((header, token)) = args.sso_header.zip(args.sso_token) {
        server = server.single_sign_on(SingleSignOn::new(&header, &token)?);
    }
    for plugin in app.plugins() {
        server = server.routes(plugin.routes())?;
    }
    for gate in app.registry.iter() {
        server = server.configure(app.settings.check(gate.about().name)?)?;
    }
    let listener = TcpListener::bind(&args.listen)
        .await
        .with_context(|| format!("cannot listen on {}", args.listen))?;
    announce(
        listener.local_addr()?,
        given.is_none().then_some(&operator),
        app,
    )?;
    server.serve(listener, stop).await;
    Ok(())
}

/// A token that the user gave is never printed, since this may end in a log.
fn announce(address: SocketAddr, generated: Option<&str>, app: &App) -> Result<()> {
    if !address.ip().is_loopback() {
        output::warn(
            "other machines can reach this address, and tokens travel in clear; put a TLS proxy in front",
        );
    }
    let (url, agent) = (
        format!("http://{address}"),
        generated
            .filter(|_| variable(AGENT_TOKEN).is_none())
            .map(Tokens::derive_agent),
    );
    app.output.show(
        &json!({"url": url, "operatorToken": generated, "agentToken": agent}),
        || {
            let page = generated
                .map(|token| format!("The page, with the operator's token: {url}/#token={token}"));
            let agent = agent
                .as_ref()
                .map(|token| format!("The agents' token: {token}"));
            [format!("Listening on {url}")]
                .into_iter()
                .chain(page)
                .chain(agent)
                .collect()
        },
    )
}
