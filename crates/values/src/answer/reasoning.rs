use std::ops::Range;

const NAMES: [&str; 5] = ["think", "thinking", "thought", "reasoning", "scratchpad"];
/// What gpt-oss writes before its answer.
const FINAL_CHANNEL: &str = "<|channel|>final<|message|>";

/// What follows the last closing think tag, up to any that opens and never closes.
///
/// A tag inside a string or a code span is only spoken of.
pub(super) fn answer(text: &str) -> Range<usize> {
    let (bytes, mut answer) = (text.as_bytes(), 0..text.len());
    if memchr::memchr(b'<', bytes).is_none() && !text.contains("THINK]") {
        return answer;
    }
    let (mut in_string, mut escaped_at) = (false, usize::MAX);
    // What a tag inside a string would do, should the line end show that the quote was a stray one.
    let mut if_stray = answer.clone();
    for (at, byte) in bytes
        .iter()
        .enumerate()
        .filter(|(_, byte)| matches!(byte, b'"' | b'\\' | b'\n' | b'<' | b'['))
    {
        match byte {
            b'\n' => (answer, in_string) = (if_stray.clone(), false),
            _ if at == escaped_at => {}
            b'\\' => escaped_at = at + 1,
            b'"' => (if_stray, in_string) = (answer.clone(), !in_string),
            _ if text.get(..at).is_some_and(|before| before.ends_with('`')) => {}
            _ => {
                match tag(bytes.get(at..).unwrap_or_default()) {
                    Some((true, length)) => if_stray = at + length..text.len(),
                    Some((false, _)) => if_stray.end = if_stray.end.min(at),
                    None => continue,
                }
                if !in_string {
                    answer = if_stray.clone();
                }
            }
        }
    }
    if_stray
}

/// Whether the tag at the start of `rest` closes reasoning, and its length.
fn tag(rest: &[u8]) -> Option<(bool, usize)> {
    if rest.starts_with(FINAL_CHANNEL.as_bytes()) {
        return Some((true, FINAL_CHANNEL.len()));
    }
    let (opener, inside) = rest.split_first()?;
    let (closes, name) = inside
        .strip_prefix(b"/")
        .map_or((false, inside), |name| (true, name));
    let names_it = |known: &&str| match (opener, name.split_at_checked(known.len())) {
        (b'<', Some((word, [b'>', ..]))) => word.eq_ignore_ascii_case(known.as_bytes()),
        (b'[', Some((word, [b']', ..]))) => word == b"THINK",
        _ => false,
    };
    NAMES
        .into_iter()
        .find(names_it)
        .map(|known| (closes, known.len() + 2 + usize::from(closes)))
}
