//! The parser trips on quotes and brackets in a here-document within `$( )`, so quoted bodies are kept from it.

use gate_core::Digest;

use super::Script;

const MOST_TRIED: usize = 64;

struct Body<'a> {
    text: &'a str,
    stand_in: String,
    strips_tabs: bool,
}

/// Text that only looks like a here-document may be code, so the parser must find each stand-in as a whole body.
pub(super) fn parse_around(line: &str, parse: fn(&str) -> Script) -> Script {
    let (mut kept, mut bodies, mut rest) = (String::new(), Vec::new(), line);
    let mut may_end_early = false;
    for nth in 0..MOST_TRIED {
        let Some((before, after)) = rest.split_once("<<") else {
            break;
        };
        kept.extend([before, "<<"]);
        rest = after;
        let Some((head, delimiter, text, tail)) = split_quoted(after) else {
            continue;
        };
        // Within `$( )`, bash also ends the body at `EOF)`.
        may_end_early |= (kept.contains('(') && text.contains(delimiter))
            && text.lines().any(|row| {
                row.trim_start_matches('\t').starts_with(delimiter) && row.contains(')')
            });
        let stand_in = format!("text-{}-{nth}\n", Digest::of(line).short(16));
        kept.extend([head, "\n", &stand_in]);
        bodies.push(Body {
            text,
            stand_in,
            strips_tabs: head.starts_with('-'),
        });
        rest = tail;
    }
    let mut script = parse(&(kept + rest));
    if bodies.iter().all(|body| {
        script
            .sealed
            .contains(&(body.stand_in.clone(), body.strips_tabs))
    }) {
        script
            .inputs
            .extend(bodies.iter().map(|body| body.text.to_owned()));
    } else {
        script = parse(line);
    }
    script
        .unread
        .extend(may_end_early.then(|| "a here-document may end before its last line".to_owned()));
    script
}

/// From after `<<`: the rest of that line, the quoted delimiter, the body, and all from the closing line on.
fn split_quoted(text: &str) -> Option<(&str, &str, &str, &str)> {
    let (head, below) = text.split_once('\n')?;
    let word = head
        .strip_prefix('-')
        .unwrap_or(head)
        .trim_start_matches([' ', '\t']);
    let delimiter = match word.split_at_checked(1)? {
        (quote @ ("'" | "\""), quoted) => quoted.split_once(quote)?.0,
        ("\\", escaped) => escaped.split([' ', '\t']).next()?,
        _ => return None,
    };
    let mut length = 0;
    for row in below.split('\n') {
        if delimiter
            == if head.starts_with('-') {
                row.trim_start_matches('\t')
            } else {
                row
            }
        {
            let (body, tail) = below.split_at_checked(length)?;
            return Some((head, delimiter, body, tail));
        }
        length += row.len() + 1;
    }
    None
}
