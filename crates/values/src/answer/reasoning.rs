use std::ops::Range;

/// The tags that models put around their reasoning.
const NAMES: [&str; 5] = ["think", "thinking", "thought", "reasoning", "scratchpad"];
/// What gpt-oss writes before its answer.
const FINAL_CHANNEL: &str = "<|channel|>final<|message|>";

/// What follows the last closing think tag, up to any that opens and never closes: in
/// `<think>a</think>b<think>c`, that is `b`.
///
/// A tag inside a string or a code span is only spoken of.
pub(super) fn answer(text: &str) -> Range<usize> {
    let bytes = text.as_bytes();
    let mut answer = 0..text.len();
    if memchr::memchr(b'<', bytes).is_none() && !text.contains("THINK]") {
        return answer;
    }

    let mut in_string = false;
    let mut escaped_at = usize::MAX;
    // The answer if the tags in the open string count. They do if the line ends first, since the
    // quote was then a stray one.
    let mut if_stray = answer.clone();
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'\n' => {
                answer = if_stray.clone();
                in_string = false;
            }
            b'\\' if at != escaped_at => escaped_at = at + 1,
            b'"' if at != escaped_at => {
                if_stray = answer.clone();
                in_string = !in_string;
            }
            b'<' | b'[' if at != escaped_at => {
                let (before, rest) = bytes.split_at(at);
                if before.ends_with(b"`") {
                    continue;
                }
                match tag(rest) {
                    Some(Tag::Closing { length }) => if_stray = at + length..text.len(),
                    Some(Tag::Opening) => if_stray.end = if_stray.end.min(at),
                    None => continue,
                }
                if !in_string {
                    answer = if_stray.clone();
                }
            }
            _ => {}
        }
    }
    if_stray
}

enum Tag {
    Opening,
    Closing { length: usize },
}

/// The reasoning tag that `rest` begins with, such as `<think>`, `</Thinking>` or `[/THINK]`.
fn tag(rest: &[u8]) -> Option<Tag> {
    if rest.starts_with(FINAL_CHANNEL.as_bytes()) {
        return Some(Tag::Closing {
            length: FINAL_CHANNEL.len(),
        });
    }

    let (bracket, inside) = rest.split_first()?;
    let after_slash = inside.strip_prefix(b"/");
    let from_name = after_slash.unwrap_or(inside);
    let is_named = |name: &&str| match (bracket, from_name.split_at_checked(name.len())) {
        (b'<', Some((word, [b'>', ..]))) => word.eq_ignore_ascii_case(name.as_bytes()),
        (b'[', Some((word, [b']', ..]))) => word == b"THINK",
        _ => false,
    };
    let name = NAMES.into_iter().find(is_named)?;

    Some(match after_slash {
        Some(_) => Tag::Closing {
            length: name.len() + "</>".len(),
        },
        None => Tag::Opening,
    })
}
