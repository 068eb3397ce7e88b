//! The name of an MCP server under Cursor, which may send only the server's URL or command.
//!
//! The other agents send the name that their settings give a server, so Cursor's `mcp.json` is
//! asked first.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Payload, workspace::Workspace};
use crate::{Environment, environment::Settings, mcp};

type Servers = BTreeMap<String, Value>;

/// A URL or a command may hold a key, so neither is ever part of the name.
pub(super) fn name(payload: &Payload, workspace: &Workspace) -> String {
    let servers = configured(workspace);
    let given = payload.text("mcp_server_name");
    let url = payload.text("url").or(payload.text("mcp_server_url"));
    let command = payload.text("command");

    // Some versions send the name in place of the command.
    for name in [given, command].into_iter().flatten() {
        if servers.contains_key(name) {
            return name.to_owned();
        }
    }

    let listed = match (url, command) {
        (Some(url), _) => only_match(&servers, url, url_of),
        (None, Some(command)) => only_match(&servers, command, command_line_of),
        (None, None) => None,
    };
    if let Some(name) = listed.or(given.filter(|name| !name.contains("://"))) {
        return name.to_owned();
    }
    match (url.or(given), command) {
        (Some(url), _) => mcp::name_of_url(url),
        (None, Some(command)) => mcp::name_of_command_line(command, workspace.base()),
        (None, None) => String::new(),
    }
}

/// A project's entry replaces the user's of the same name.
fn configured(workspace: &Workspace) -> Servers {
    let user = Environment::current().map(|environment| environment.cursor_folder());
    let projects = workspace
        .roots()
        .iter()
        .rev()
        .map(|root| root.join(".cursor"));
    let mut servers = Servers::new();
    for folder in user.into_iter().chain(projects) {
        let settings = Settings::json(folder.join("mcp.json"));
        if let Some(Value::Object(listed)) = settings.value.get("mcpServers") {
            servers.extend(listed.clone());
        }
    }
    servers
}

/// The one server that is written this way, or else the one whose variables could expand to it.
fn only_match<'a>(
    servers: &'a Servers,
    payload: &str,
    written: fn(&Value) -> Option<String>,
) -> Option<&'a str> {
    let matching = |is_match: fn(&str, &str) -> bool| -> Vec<&'a str> {
        let found = servers
            .iter()
            .filter(|(_, server)| written(server).is_some_and(|text| is_match(&text, payload)));
        found.map(|(name, _)| name.as_str()).collect()
    };
    let mut names = matching(|text, payload| text == payload);
    if names.is_empty() {
        names = matching(could_expand_to);
    }
    match names.as_slice() {
        [name] => Some(name),
        _ => None,
    }
}

fn url_of(server: &Value) -> Option<String> {
    server.get("url")?.as_str().map(str::to_owned)
}

fn command_line_of(server: &Value) -> Option<String> {
    let program = server.get("command")?.as_str()?;
    let mut words = vec![program];
    if let Some(Value::Array(arguments)) = server.get("args") {
        words.extend(arguments.iter().filter_map(Value::as_str));
    }
    Some(words.join(" "))
}

/// `https://a.org/mcp?key=${env:KEY}` could expand to `https://a.org/mcp?key=k1`.
fn could_expand_to(template: &str, payload: &str) -> bool {
    let mut pieces = template.split("${");
    let start = pieces.next().unwrap_or_default();
    let mut literals: Vec<&str> = pieces
        .map(|piece| piece.split_once('}').map_or(piece, |(_, after)| after))
        .collect();
    let Some(end) = literals.pop() else {
        return false;
    };

    // A template that is all variables would claim every server.
    if start.is_empty()
        && end.is_empty()
        && literals.iter().all(|literal| literal.trim().is_empty())
    {
        return false;
    }

    let Some(mut rest) = payload
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end))
    else {
        return false;
    };
    for literal in literals {
        match rest.split_once(literal) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}
