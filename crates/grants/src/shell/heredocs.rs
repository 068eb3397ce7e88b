//! The parser trips on quotes and brackets in a here-document within `$( )`, so quoted bodies are
//! kept from it.

use gate_core::Digest;

use super::Script;

const MOST_TRIED: usize = 64;

/// A here-document's body, and the text that the parser gets in its place.
struct Body<'a> {
    text: &'a str,
    placeholder: String,
    strips_tabs: bool,
}

/// The text after a `<<` whose delimiter is quoted.
struct Quoted<'a> {
    /// The rest of the line that opens it.
    head: &'a str,
    delimiter: &'a str,
    body: &'a str,
    /// All from the closing line on.
    tail: &'a str,
}

/// Parses a line with a placeholder for each quoted body.
///
/// Text that only looks like a here-document may be code, so the parser must find each placeholder
/// as a whole body. If not, the line is parsed as it is.
pub(super) fn parse_around(line: &str, parse: fn(&str) -> Script) -> Script {
    let mut kept = String::new();
    let mut bodies = Vec::new();
    let mut rest = line;
    let mut may_end_early = false;

    for nth in 0..MOST_TRIED {
        let Some((before, after)) = rest.split_once("<<") else {
            break;
        };
        kept.extend([before, "<<"]);
        rest = after;
        let Some(quoted) = Quoted::split(after) else {
            continue;
        };

        may_end_early |= kept.contains('(') && quoted.may_close_substitution();
        let placeholder = format!("text-{}-{nth}\n", Digest::of(line).short(16));
        kept.extend([quoted.head, "\n", &placeholder]);
        bodies.push(Body {
            text: quoted.body,
            placeholder,
            strips_tabs: quoted.head.starts_with('-'),
        });
        rest = quoted.tail;
    }

    let mut script = parse(&(kept + rest));
    let is_found = |body: &Body| {
        let expected = (body.placeholder.clone(), body.strips_tabs);
        script.quoted_bodies.contains(&expected)
    };
    if bodies.iter().all(is_found) {
        let texts = bodies.iter().map(|body| body.text.to_owned());
        script.inputs.extend(texts);
    } else {
        script = parse(line);
    }

    if may_end_early {
        let why = "a here-document may end before its last line";
        script.unread.push(why.to_owned());
    }
    script
}

/// From after `<<`: the rest of that line, the quoted delimiter, the body, and all from the closing
/// line on.
impl<'a> Quoted<'a> {
    /// `'EOF' > a\ntext\nEOF` has the delimiter `EOF` and the body `text\n`. A bare `EOF` gives
    /// `None`.
    fn split(text: &'a str) -> Option<Self> {
        let (head, below) = text.split_once('\n')?;
        let strips_tabs = head.starts_with('-');
        let word = head.strip_prefix('-').unwrap_or(head);
        let delimiter = match word.trim_start_matches([' ', '\t']).split_at_checked(1)? {
            (quote @ ("'" | "\""), quoted) => quoted.split_once(quote)?.0,
            ("\\", escaped) => escaped.split([' ', '\t']).next()?,
            _ => return None,
        };

        let mut length = 0;
        for row in below.split('\n') {
            let content = if strips_tabs {
                row.trim_start_matches('\t')
            } else {
                row
            };
            if content == delimiter {
                let (body, tail) = below.split_at_checked(length)?;
                return Some(Self {
                    head,
                    delimiter,
                    body,
                    tail,
                });
            }
            length += row.len() + 1;
        }
        None
    }

    /// Within `$( )`, bash also ends the body at a line such as `EOF)`.
    fn may_close_substitution(&self) -> bool {
        let closes = |row: &str| {
            row.trim_start_matches('\t').starts_with(self.delimiter) && row.contains(')')
        };
        self.body.contains(self.delimiter) && self.body.lines().any(closes)
    }
}
