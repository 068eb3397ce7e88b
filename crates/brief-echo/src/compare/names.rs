//! A changed name, identifier or piece of quoted text.

use foldhash::HashSet;

use super::{
    difference::{Change, Difference},
    lexicon::Lexicon,
    statement::{Kind, Statement, Word},
    tokens::{Quoting, Token, fold},
};

pub(super) fn compare(difference: &Difference<'_>) -> Result<(), Change> {
    let (asked, echoed) = (difference.asked.statement, difference.echoed.statement);
    let (lost, added) = (own_spellings(asked, echoed), own_spellings(echoed, asked));
    let change = lost
        .into_iter()
        .find_map(|token| respelt(token, &added, asked, echoed))
        .or_else(|| replaced(difference));
    change.map_or(Ok(()), Err)
}

/// Whether its very spelling counts, beyond its stem or its parts: `users`, `-v`, eu-west-1, fr-CH, 2024-01-31.
fn is_exact(token: &Token) -> bool {
    let word = &token.written;
    let is_label = word.contains(|c: char| c.is_ascii_digit())
        && word.matches('-').count() > usize::from(!word.starts_with(char::is_alphabetic));
    let is_word = word.contains(char::is_alphabetic)
        && !word.starts_with(|c: char| c == '<' || c.is_ascii_digit());
    let is_tag = word
        .split_once('-')
        .is_some_and(|(_, rest)| rest.starts_with(char::is_uppercase));
    is_label
        || is_tag
        || is_word && (token.quoting == Quoting::Code || word.starts_with('-') || is_camel(word))
}

pub(super) fn is_camel(word: &str) -> bool {
    word.chars()
        .zip(word.chars().skip(1))
        .any(|(a, b)| a.is_lowercase() && b.is_uppercase())
}

fn own_spellings<'a>(one: &'a Statement, other: &Statement) -> Vec<&'a Token> {
    let known = HashSet::<&str>::from_iter(other.tokens.iter().map(|token| token.written.as_str()));
    one.tokens
        .iter()
        .filter(|token| is_exact(token) && !known.contains(token.written.as_str()))
        .collect()
}

fn respelt(
    token: &Token,
    added: &[&Token],
    asked: &Statement,
    echoed: &Statement,
) -> Option<Change> {
    if let Some(other) = added.iter().find(|other| other.folded == token.folded) {
        // Case is often lost in prose, and never means nothing in a flag or in code.
        let is_code = token.quoting == Quoting::Code && other.quoting == Quoting::Code;
        let is_cased =
            echoed.text.contains(char::is_uppercase) && echoed.text.contains(char::is_lowercase);
        return (token.written.starts_with('-') || is_code && is_cased)
            .then(|| Change::became(&token.written, &other.written));
    }
    if is_spelt_out(&token.written, echoed)
        || echoed
            .tokens
            .iter()
            .any(|other| is_same_path(&token.folded, &other.folded))
    {
        return None;
    }
    match added.iter().find(|other| {
        asked
            .tokens
            .iter()
            .all(|known| !is_same_path(&known.folded, &other.folded))
    }) {
        Some(other) if !are_aliases(&token.folded, &other.folded, asked.language.lexicon()) => {
            Some(Change::became(&token.written, &other.written))
        }
        // `on` and `all` are no function words here.
        _ => asked
            .language
            .lexicon()
            .role(&token.folded)
            .map(|_| Change::lost(&token.written)),
    }
}

fn replaced(difference: &Difference<'_>) -> Option<Change> {
    let Difference {
        asked,
        echoed,
        lexicon,
    } = difference;
    let is_restated = |stem: &str, word: &Word| {
        echoed
            .statement
            .words
            .keys()
            .any(|other| is_same_path(stem, other))
            || echoed
                .own
                .iter()
                .any(|(_, added)| are_aliases(&fold(&word.written), &fold(&added.written), lexicon))
            || echoed
                .own
                .iter()
                .all(|(_, added)| added.kind < Kind::Identifier)
                && is_spelt_out(&word.written, echoed.statement)
    };
    let mut lost = asked
        .own
        .iter()
        .filter(|(stem, word)| word.kind >= Kind::Name && !is_restated(stem, word));
    lost.find_map(|(_, word)| {
        let is_like = |added: &&Word| {
            added.kind >= Kind::Name
                && (word.kind == Kind::Identifier || !is_spelt_out(&added.written, asked.statement))
                || word.kind == Kind::Identifier && added.kind == Kind::Plain
        };
        match echoed
            .own
            .iter()
            .map(|(_, added)| *added)
            .filter(is_like)
            .max_by_key(|added| added.kind)
        {
            Some(added) => Some(Change {
                is_omission: added.kind == Kind::Plain,
                ..Change::became(&word.written, &added.written)
            }),
            None => (word.kind == Kind::Identifier).then(|| Change::lost(&word.written)),
        }
    })
}

/// A path may be shortened to its end.
fn is_same_path(asked: &str, echoed: &str) -> bool {
    let (asked, echoed) = (asked.replace('\\', "/"), echoed.replace('\\', "/"));
    let is_tail = |long: &str, short: &str| {
        long.strip_suffix(short)
            .is_some_and(|head| head.ends_with(['/', '.', ':']))
    };
    asked == echoed || is_tail(&asked, &echoed) && echoed.len() > 4 || is_tail(&echoed, &asked)
}

/// Postgres and PostgreSQL, but not Java and JavaScript.
fn are_aliases(one: &str, other: &str, lexicon: &Lexicon) -> bool {
    one.len().min(other.len()) > 5
        && (one.starts_with(other) || other.starts_with(one))
        && lexicon.is_name(one)
        && lexicon.is_name(other)
}

/// `retry_after` may be written as words, and `Ctrl+S` as `Ctrl-S`.
fn is_spelt_out(word: &str, statement: &Statement) -> bool {
    let squeeze = |text: &str| text.replace(|c: char| !c.is_alphanumeric() && c != '#', "");
    let wanted = squeeze(&fold(word));
    let pieces = statement.tokens.iter().flat_map(|token| {
        token
            .folded
            .split(|c: char| !c.is_alphanumeric() && c != '#')
    });
    let pieces = Vec::from_iter(pieces.filter(|piece| !piece.is_empty()));
    !word.ends_with('+')
        && (0..pieces.len()).any(|start| {
            let mut rests = pieces
                .iter()
                .skip(start)
                .scan(wanted.as_str(), |rest, piece| {
                    *rest = rest.strip_prefix(piece)?;
                    Some(*rest)
                });
            rests.any(str::is_empty)
        })
}
