//! A sentence as words, numbers and signs.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::text::Text;

/// Lower case, with no accents.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkd()
            .filter(|c| !is_combining_mark(*c))
            .flat_map(char::to_lowercase)
            .collect()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Token {
    pub(super) written: Text,
    pub(super) folded: Text,
    pub(super) quoting: Quoting,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    None,
    Quotes,
    Code,
}

impl Token {
    pub(super) fn new(written: &str, quoting: Quoting) -> Self {
        let is_folded = written
            .bytes()
            .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        let written = Text::new(written);
        let folded = if is_folded {
            written.clone()
        } else {
            Text::new(&fold(&written))
        };
        Self {
            written,
            folded,
            quoting,
        }
    }
}

const CONTRACTIONS: [(&str, &str); 14] = [
    ("can't", "can not"),
    ("cannot", "can not"),
    ("Cannot", "Can not"),
    ("won't", "will not"),
    ("n't", " not"),
    ("'s ", " "),
    ("≤", " <= "),
    ("≥", " >= "),
    ("≠", " != "),
    (" other than ", " except "),
    ("km/h", "kph"),
    ("×", " x "),
    (" per cent ", " % "),
    (" pour cent ", " % "),
];

pub(super) fn split(sentence: &str) -> Vec<Token> {
    let composed = || sentence.nfc().collect::<String>().replace(['’', '‘'], "'");
    let sentence = if sentence.is_ascii() {
        sentence.to_owned()
    } else {
        composed()
    } + " ";
    let sentence = CONTRACTIONS.iter().fold(sentence, |text, (short, long)| {
        if text.contains(short) {
            text.replace(short, long)
        } else {
            text
        }
    });
    let (mut tokens, mut rest, mut closer) = (Vec::new(), sentence.as_str(), None);
    while let Some(first) = rest.chars().next() {
        let length = token_length(rest);
        let (written, after) = rest.split_at(length.unwrap_or(first.len_utf8()));
        rest = after;
        match (first, closer) {
            _ if length.is_some() => {
                let quoting = closer.map_or(Quoting::None, |mark| {
                    if mark == '`' {
                        Quoting::Code
                    } else {
                        Quoting::Quotes
                    }
                });
                match first {
                    '1'..='9' => tokens.extend(
                        dimensions(written)
                            .into_iter()
                            .map(|piece| Token::new(piece, quoting)),
                    ),
                    _ => tokens.push(Token::new(written, quoting)),
                }
            }
            (_, Some(awaited)) if first == awaited => closer = None,
            ('`' | '"', None) if rest.contains(first) => closer = Some(first),
            ('“', None) => closer = Some('”'),
            ('«', None) => closer = Some('»'),
            _ => {}
        }
    }
    tokens
}

/// `1200x800` is two numbers.
fn dimensions(word: &str) -> Vec<&str> {
    let is_sign = |(at, _): &(usize, &str)| {
        word.get(..*at)
            .is_some_and(|before| before.ends_with(|c: char| c.is_ascii_digit()))
            && word
                .get(at + 1..)
                .is_some_and(|after| after.starts_with(|c: char| c.is_ascii_digit()))
    };
    let signs = word.match_indices(['x', 'X']);
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, _) in signs.filter(is_sign) {
        pieces.extend([word.get(start..at).unwrap_or_default(), "x"]);
        start = at + 1;
    }
    pieces.extend(word.get(start..));
    pieces
}

fn token_length(text: &str) -> Option<usize> {
    if let Some(operator) = ["<=", ">=", "==", "!=", "->", "=>"]
        .into_iter()
        .find(|operator| text.starts_with(operator))
    {
        return Some(operator.len());
    }
    let placeholder = text
        .strip_prefix('<')
        .map(|inside| inside.trim_start_matches(|c: char| c.is_alphabetic() || "_-".contains(c)));
    if let Some(after) = placeholder
        .filter(|after| after.len() + 1 < text.len())
        .and_then(|after| after.strip_prefix('>'))
    {
        return Some(text.len() - after.len());
    }
    let first = text.chars().next()?;
    let lead = text
        .bytes()
        .take(2)
        .take_while(|byte| b"-./_~$@".contains(byte))
        .count();
    let word = text
        .get(lead..)
        .filter(|word| word.starts_with(char::is_alphanumeric) && (lead == 0 || first != '$'));
    match word {
        Some(word) => Some(lead + word_length(word)),
        None => "<>=%€$£¥₹,;:.()+".contains(first).then(|| first.len_utf8()),
    }
}

/// Punctuation belongs to a word when more of the word follows: `a.rs`, `1,000`, `50 000`, `retry_after`.
fn word_length(text: &str) -> usize {
    let (mut end, mut is_number) = (0, true);
    for (at, character) in text.char_indices() {
        if character.is_alphanumeric() || character == '_' {
            (end, is_number) = (
                at + character.len_utf8(),
                is_number && character.is_ascii_digit(),
            );
            continue;
        }
        let after = text.get(at + character.len_utf8()..).unwrap_or_default();
        let digits_after = || after.bytes().take(4).take_while(u8::is_ascii_digit).count();
        match character {
            ',' if is_number && digits_after() > 0 => {}
            ' ' | '\u{a0}' | '\u{202f}'
                if is_number
                    && digits_after() == 3
                    && at == end
                    && text.get(..at).is_some_and(is_grouped) => {}
            '.' | '/' | '\\' | '-' | ':' | '*' | '@'
                if after.starts_with(|c: char| c.is_alphanumeric() || "_:*/.".contains(c)) => {}
            // `Ctrl+S`, `C++` and `C#`; after a number, a plus says "or more".
            '+' if text.starts_with(char::is_alphabetic)
                && after.starts_with(char::is_alphanumeric) => {}
            '+' | '#'
                if at == end
                    && text.starts_with(['C', 'F'])
                    && text.get(1..at).is_some_and(|run| ["", "+"].contains(&run)) =>
            {
                end = at + 1
            }
            _ => break,
        }
    }
    end
}

/// `50` and `1 000` may go on with a group; `2024` and `404` beside another status code are less likely to.
fn is_grouped(number: &str) -> bool {
    number
        .rsplit(char::is_whitespace)
        .next()
        .is_some_and(|group| group.len() <= 3)
        && number.len() < 20
}
