//! Secrets in a URL, but for those of its query, which have names.

use std::ops::Range;

use super::Word;
use crate::{lists::WEBHOOKS, value::is_random};

/// The password of `scheme://user:password@host`, or a token in the user's place.
pub(super) fn userinfo(scheme: Word<'_>) -> Option<Range<usize>> {
    let start = scheme.after.skip(&["://"])?;
    let authority = start
        .ahead()
        .split(|c: char| c.is_whitespace() || "/\\\"'`<>".contains(c))
        .next()?;
    let (userinfo, _host) = authority.rsplit_once('@')?;
    let (user, password) = userinfo.split_once(':').unwrap_or((userinfo, ""));

    // In `https://a.example:443#@b.example` the host is the first one, and a mask would hide that.
    let is_port = password
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .starts_with(['#', '?']);
    if user.contains(['#', '?']) || is_port {
        return None;
    }

    // As in `https://TOKEN@host` or `https://TOKEN:x-oauth-basic@host`.
    let is_token =
        user.len() >= 16 && !user.contains('.') && (password.is_empty() || is_random(user));
    let skipped = if is_token { 0 } else { user.len() + 1 };
    (skipped < userinfo.len()).then(|| start.at + skipped..start.at + userinfo.len())
}

/// The password of a connection string that has no `://`: Go's `ada:X@tcp(host)`, and Oracle's
/// `sqlplus ada/X@host` and `jdbc:oracle:thin:ada/X@host`.
pub(super) fn connection(user: Word<'_>) -> Option<Range<usize>> {
    let is_oracle = ["sqlplus ", "sqlplus -s ", "expdp ", "impdp ", ":thin:"]
        .iter()
        .any(|start| user.follows(start));
    let start = user.after.skip(&[if is_oracle { "/" } else { ":" }])?;
    let (password, end) = start.take_while(|c| !c.is_whitespace() && !"@:/\"'".contains(c));
    let is_password = is_oracle || end.skip(&["@tcp(", "@unix("]).is_some();
    (is_password && !password.is_empty()).then_some(start.at..end.at)
}

/// The rest of a URL such as `https://hooks.slack.com/services/…`.
pub(super) fn webhook(host: Word<'_>) -> Option<Range<usize>> {
    if !host.before.ends_with("://") {
        return None;
    }
    let start = host.start().skip(WEBHOOKS.entries())?;
    let (path, end) = start.take_while(|c| c.is_ascii_alphanumeric() || "_-:/".contains(c));
    (path.len() >= 16).then_some(start.at..end.at)
}
