//! What gives a secret away in a text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{markup, outline, tables};

/// How the name of a secret ends, in lower case and without separators.
const ENDINGS: &str = "password|passwd|passphrase|motdepasse|secret|token|apikey|accesskey|privatekey|secretkey|\
    hmackey|securekey|authorization|cookie|credential|credentials|salt|passcrypted|passindatabase|pwd|passcode|\
    passwords|secrets|apikeys|passwordhash|passwort|signingkey|encryptionkey";
/// Too short to be taken for an ending, as in `bypass`, so they count only as a name's last word.
const LAST_WORDS: &str = "pass|pw|mdp|psk|pin|otp|totp|auth";
const VALUE: &str = r#"(?:\\?"([^"\n]+?)\\?"|'([^'\n]+)'|([^\s"'`&,;<>\\\[{][^\s"'`&<>\\]*))"#;

/// In each, the first group that matches is the secret.
static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let name = format!(
        r"(?i-u:password|passwd|passphrase|mot[ _-]de[ _-]passe|secret|token|_salt|pwd|passcode|\bmdp|_pass|pass_crypted|{})",
        "(?:api|access|private|secret|hmac|secure)[_-]?key|_key"
    );
    let patterns = [
        r"://[^/\s:@]*:([^\s/]+)@".to_owned(),
        r"://([^/\s:@]{16,})@".to_owned(),
        format!(r#"(?:{name}|"pass\\?")\\?["']?[ \t\u{{a0}}]*(?:=>|[:=])[ \t]*{VALUE}"#),
        format!(r#"(?-u:\b)(?i-u:{LAST_WORDS})={VALUE}"#),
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
    patterns.iter().map(|pattern| compiled(pattern)).collect()
});

/// A text that has none of these has no secret's name, and its structure need not be read.
static HINT: LazyLock<Regex> = LazyLock::new(|| compiled(&format!(r"(?i-u:pass|key|{ENDINGS}|(?:{LAST_WORDS})\b)")));

#[expect(clippy::expect_used, reason = "the patterns are fixed, and a pack must not be written without them")]
pub(super) fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = SHAPES.iter().filter(|shape| shape.is_match(text)).flat_map(|shape| shape.captures_iter(text));
    let secrets = found.filter_map(|groups| groups.iter().skip(1).flatten().next());
    let readers = [markup::find, outline::find, tables::find].into_iter().take(if HINT.is_match(text) { 3 } else { 0 });
    let places = secrets.map(|secret| secret.range()).chain(readers.flat_map(|find| find(text)));
    let is_blank =
        |found: &str| ["", "null", "true", "false", super::MASK].contains(&found.trim().trim_end_matches(','));
    places.filter(move |place| !text.get(place.clone()).is_none_or(is_blank))
}

/// Whether a field, an option or a variable of this name holds a secret.
pub(super) fn is_secret_name(name: &str) -> bool {
    let plain = String::from_iter(name.chars().filter(char::is_ascii_alphanumeric)).to_ascii_lowercase();
    let word = last_word(name.trim());
    ENDINGS.split('|').any(|ending| plain.ends_with(ending))
        || LAST_WORDS.split('|').any(|short| word.eq_ignore_ascii_case(short))
}

/// Of `db_pass` or `dbPass`. A space parts no words here, since a boarding pass is no secret.
fn last_word(name: &str) -> &str {
    let word = name.rsplit(['_', '-', '.', ':']).next().unwrap_or(name);
    let capital = word.rfind(char::is_uppercase).filter(|_| !word.contains(' ') && word.ends_with(char::is_lowercase));
    capital.and_then(|at| word.get(at..)).unwrap_or(word)
}
