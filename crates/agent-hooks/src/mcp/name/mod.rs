//! The SERVER in `mcp:SERVER/TOOL`, for a server that nobody has named.
//!
//! A grant must not pass from one server to another, and a name is logged and shown to the model.
//! So a name is a label that is known to hold no key, then `~` and a digest of whatever else may
//! tell two servers apart.

mod command;
mod keys;
mod launch;
mod url;

use std::borrow::Cow;

use gate_core::Digest;
use gate_secrets::{MASK, Secrets, fingerprint};

pub(crate) use command::{name_of_command, name_of_command_line};
pub(super) use keys::names_a_key;
pub(crate) use url::name_of_url;

const DIGEST_DIGITS: usize = 10;

/// The name under which grants know a server's tool.
pub(crate) fn tool_name(server: &str, tool: &str) -> String {
    // An agent's own settings may name a server by a URL or a token.
    match Secrets::default().mask(server) {
        Cow::Borrowed(_) => format!("mcp:{server}/{tool}"),
        Cow::Owned(masked) => format!(
            "mcp:{}/{tool}",
            with_digest(&masked.replace(MASK, ""), &[fingerprint(server)])
        ),
    }
}

fn with_digest(label: &str, identity: &[String]) -> String {
    // `/` ends the server's name and `*` is a wildcard. Others would need quotes in a shell.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "@+-_.:".contains(c);
    let label = label.replace('/', "+").replace(|c| !is_plain(c), "-");
    let digest = Digest::of(identity.join("\0"));
    format!("{label}~{}", digest.short(DIGEST_DIGITS))
}

#[cfg(test)]
mod tests;
