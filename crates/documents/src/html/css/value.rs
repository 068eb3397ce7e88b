//! A property's value, as a list of tokens.

use std::fmt;

use cssparser::{ParseError, Parser};

/// Red, green, blue and opacity, from 0 to 1.
pub(in crate::html) type Rgba = [f32; 4];

/// Words, units and the names of functions are in lower case.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::html) enum Token {
    Word(String),
    /// With its unit, which may be empty or `%`.
    Number(f32, String),
    Hash(String),
    Text(String),
    /// Whether the page itself holds what it names.
    Url {
        is_embedded: bool,
    },
    /// Bare parentheses have no name.
    Function(String, Vec<Token>),
    Sign(char),
    /// Whatever is in braces.
    Block,
    Other,
}

impl Token {
    pub(in crate::html) fn word(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            _ => None,
        }
    }

    /// About how much work it is to copy it.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Function(name, arguments) => 1 + name.len() / 16 + size(arguments),
            Self::Word(text) | Self::Number(_, text) | Self::Hash(text) | Self::Text(text) => {
                1 + text.len() / 16
            }
            _ => 1,
        }
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => f.write_str(word),
            Self::Number(number, unit) => write!(f, "{number}{unit}"),
            Self::Hash(digits) => write!(f, "#{digits}"),
            Self::Function(name, arguments) => write!(f, "{name}({})", written(arguments)),
            Self::Sign(sign) => write!(f, "{sign}"),
            _ => f.write_str("?"),
        }
    }
}

pub(super) fn size(value: &[Token]) -> usize {
    value.iter().map(Token::size).sum()
}

pub(super) fn written(value: &[Token]) -> String {
    Vec::from_iter(value.iter().map(Token::to_string)).join(" ")
}

/// The value, if it is one word.
pub(in crate::html) fn keyword(value: &[Token]) -> Option<&str> {
    match value {
        [only] => only.word(),
        _ => None,
    }
}

/// `current` is the colour of the text.
pub(in crate::html) fn colour(token: &Token, current: Rgba) -> Option<Rgba> {
    match token.word() {
        Some("currentcolor") => Some(current),
        Some("windowtext" | "canvastext" | "buttontext") => Some([0.0, 0.0, 0.0, 1.0]),
        Some("window" | "canvas") => Some([1.0; 4]),
        // The colour parser takes `fff` for `#fff`, and a browser may not.
        Some(word) if word.chars().all(|letter| letter.is_ascii_hexdigit()) => None,
        _ if matches!(token, Token::Number(..)) => None,
        _ => {
            let channels = csscolorparser::parse(&token.to_string()).ok()?.to_array();
            let is_finite = channels.iter().all(|channel| channel.is_finite());
            is_finite.then(|| channels.map(|channel| channel.clamp(0.0, 1.0)))
        }
    }
}

/// Reads up to the end of the input, or up to and with the first braces.
pub(super) fn tokens(input: &mut Parser) -> Vec<Token> {
    use cssparser::Token as Raw;

    let mut tokens = Vec::new();
    while tokens.last() != Some(&Token::Block)
        && let Ok(raw) = input.next()
    {
        tokens.push(match raw.clone() {
            Raw::Ident(name) if name.starts_with("--") => Token::Word(name.to_string()),
            Raw::Ident(word) => Token::Word(word.to_ascii_lowercase()),
            Raw::Number { value, .. } => Token::Number(value, String::new()),
            Raw::Percentage { unit_value, .. } => Token::Number(100.0 * unit_value, "%".to_owned()),
            Raw::Dimension { value, unit, .. } => Token::Number(value, unit.to_ascii_lowercase()),
            Raw::Hash(digits) | Raw::IDHash(digits) => Token::Hash(digits.to_string()),
            Raw::QuotedString(text) => Token::Text(text.to_string()),
            Raw::UnquotedUrl(address) => url(&address),
            Raw::Function(name) => function(&name.to_ascii_lowercase(), input),
            Raw::ParenthesisBlock => function("", input),
            Raw::CurlyBracketBlock => Token::Block,
            Raw::Delim(sign) => Token::Sign(sign),
            Raw::Comma => Token::Sign(','),
            Raw::Colon => Token::Sign(':'),
            _ => Token::Other,
        });
    }
    tokens
}

fn function(name: &str, input: &mut Parser) -> Token {
    let Ok(arguments) = input.parse_nested_block(|inner| Ok::<_, ParseError<()>>(tokens(inner)))
    else {
        return Token::Other;
    };
    match (name, arguments.as_slice()) {
        ("url", [Token::Text(address)]) => url(address),
        _ => Token::Function(name.to_owned(), arguments),
    }
}

/// `data:` holds a file, and `cid:` names a part of the same mail.
pub(super) fn url(address: &str) -> Token {
    let letters = address.chars().filter(|letter| *letter > ' ');
    let start = String::from_iter(letters.take(5)).to_ascii_lowercase();
    Token::Url {
        is_embedded: start == "data:" || start.starts_with("cid:"),
    }
}
