//! What gives a secret away in a text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// How the name of a secret ends, in lower case and without separators.
const ENDINGS: &str = "password|passwd|passphrase|motdepasse|secret|token|apikey|accesskey|privatekey|secretkey|\
    hmackey|securekey|authorization|cookie|credential|credentials|salt|passcrypted|passindatabase";
const VALUE: &str = r#"(?:\\?"([^"\n]+?)\\?"|'([^'\n]+)'|([^\s"'`&,;<>\\\[{][^\s"'`&<>\\]*))"#;

/// In each, the first group that matches is the secret.
#[expect(clippy::expect_used, reason = "the patterns are fixed, and a pack must not be written without them")]
static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let name = format!(
        r"(?i-u:password|passwd|passphrase|mot[ _-]de[ _-]passe|secret|token|_salt|_pwd|_pass|pass_crypted|{})",
        "(?:api|access|private|secret|hmac|secure)[_-]?key|_key"
    );
    let patterns = [
        r"://[^/\s:@]*:([^\s/]+)@".to_owned(),
        r"://([^/\s:@]{16,})@".to_owned(),
        format!(r#"(?:{name}|"pass\\?")\\?["']?[ \u{{a0}}]*[:=] *{VALUE}"#),
        format!(r"(?:^|\s)--?[A-Za-z-]*{name} +{VALUE}"),
        r"(?:^|\s)(?:-u|--user)[ =]?[^\s:]+:(\S+)".to_owned(),
        r#"[?&](?i-u:key|sig|signature|auth|pass|pwd)=([^\s"'&<>]+)"#.to_owned(),
        r#"(?i-u:authorization|cookie)"?: *"?([^"'\r\n]+)"#.to_owned(),
        r"Bearer +([A-Za-z0-9._~+/=-]{8,})".to_owned(),
        r"(?-u:\b)((?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|AKIA|AIza)[A-Za-z0-9_-]{16,})"
            .to_owned(),
        r"(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)".to_owned(),
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$))".to_owned(),
    ];
    patterns.iter().map(|pattern| Regex::new(pattern).expect("a valid pattern")).collect()
});

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = SHAPES.iter().filter(|shape| shape.is_match(text)).flat_map(|shape| shape.captures_iter(text));
    let secrets = found.filter_map(|groups| groups.iter().skip(1).flatten().next());
    secrets.filter(|secret| !["null", "null,"].contains(&secret.as_str())).map(|secret| secret.range())
}

/// Whether a field, an option or a variable of this name holds a secret.
pub(super) fn is_secret_name(name: &str) -> bool {
    let plain = String::from_iter(name.chars().filter(char::is_ascii_alphanumeric)).to_ascii_lowercase();
    ENDINGS.split('|').any(|ending| plain.ends_with(ending))
}
