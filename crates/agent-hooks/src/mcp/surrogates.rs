//! JavaScript writes half a surrogate pair when it cuts a text inside an emoji. JSON allows that,
//! and readers differ: some refuse the message, and Python turns `\udcc3\udca9` in a path into `é`.

use std::borrow::Cow;

const ESCAPE: usize = r"\u0000".len();

/// Puts `\ufffd` in place of each lone surrogate. Nothing moves.
pub(super) fn repair(json: &[u8]) -> Cow<'_, [u8]> {
    let mut repaired = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(skipped) = json
        .get(at..)
        .and_then(|rest| rest.iter().position(|byte| *byte == b'\\'))
    {
        at += skipped;
        match (code_unit(json, at), code_unit(json, at + ESCAPE)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 2 * ESCAPE,
            (Some(0xD800..=0xDFFF), _) => {
                if let Some(escape) = repaired.to_mut().get_mut(at..at + ESCAPE) {
                    escape.copy_from_slice(br"\ufffd");
                }
                at += ESCAPE;
            }
            // What follows the backslash may be another one.
            _ => at += 2,
        }
    }
    repaired
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
    u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_lone_half_is_replaced() {
        let repaired =
            super::repair(br"\ud83d\ude00 \uD83D\ud83d\ude00 \ude00 \\ud83d \u00e9 \ud83d");
        assert_eq!(
            &*repaired,
            br"\ud83d\ude00 \ufffd\ud83d\ude00 \ufffd \\ud83d \u00e9 \ufffd"
        );
    }
}
