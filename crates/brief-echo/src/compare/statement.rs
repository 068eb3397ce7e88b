//! What a criterion says, in the parts that can be compared.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use foldhash::HashMap;

use super::{
    lexicon::{Language, List, Role},
    names::is_camel,
    quantity::{self, Quantity},
    text::Text,
    tokens::{self, Quoting, Token},
};
use crate::brief::without_id;

pub(super) struct Statement {
    pub(super) text: String,
    pub(super) language: Language,
    /// Hashes of what tells this statement from others.
    pub(super) terms: BTreeSet<u64>,
    /// As written, with compounds whole.
    pub(super) tokens: Vec<Token>,
    /// In order, with compounds opened and each quantity as one.
    pub(super) parts: Vec<Part>,
    /// By stem.
    pub(super) words: BTreeMap<Text, Word>,
    pub(super) quantities: Vec<Quantity>,
    /// Comparators written as signs, with no number beside them.
    pub(super) operators: Vec<Text>,
    pub(super) negations: usize,
}

/// The stems of the words read so far, by their spelling. A brief and its echo share most, and stemming is slow.
#[derive(Default)]
pub(super) struct Stems(HashMap<Text, Text>);

#[derive(Debug, Clone)]
pub(super) struct Word {
    pub(super) written: Text,
    pub(super) kind: Kind,
    /// Whether it stands in a clause without a negation, and whether in one with.
    pub(super) is_affirmed: bool,
    pub(super) is_negated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Marker,
    Plain,
    /// A proper noun or an acronym: it may be left out, and not replaced.
    Name,
    /// Code or quoted text: it must be there.
    Identifier,
}

#[derive(Debug, Clone)]
pub(super) struct Part {
    pub(super) written: Text,
    pub(super) folded: Text,
    pub(super) stem: Text,
    pub(super) class: Class,
    opens_clause: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Function,
    Negation,
    Operator,
    Number,
    Word(Kind),
}

impl Part {
    pub(super) fn is_content(&self) -> bool {
        self.is_value() || self.class == Class::Word(Kind::Plain)
    }

    pub(super) fn is_value(&self) -> bool {
        matches!(
            self.class,
            Class::Number | Class::Word(Kind::Name | Kind::Identifier)
        )
    }

    fn function(token: &Token) -> Self {
        let (written, folded) = (token.written.clone(), token.folded.clone());
        Self {
            written,
            stem: folded.clone(),
            folded,
            class: Class::Function,
            opens_clause: false,
        }
    }

    fn number(quantity: &Quantity) -> Self {
        let (written, stem) = (Text::new(&quantity.written), Text::new(&quantity.stem()));
        Self {
            written,
            folded: stem.clone(),
            stem,
            class: Class::Number,
            opens_clause: false,
        }
    }

    /// `rest` is the sentence from this token on.
    fn word(
        token: &Token,
        rest: &[Token],
        is_first: bool,
        language: Language,
        stems: &mut Stems,
    ) -> Self {
        let (
            lexicon,
            Token {
                written,
                folded,
                quoting,
            },
        ) = (language.lexicon(), token);
        let is_code = written.contains(|c: char| !c.is_alphabetic()) || is_camel(written);
        let is_letter = !is_first
            && written.len() == 1
            && *written != "I"
            && written.starts_with(char::is_uppercase);
        let role = lexicon
            .role(folded)
            .filter(|_| !is_letter && !lexicon.is_name(written));
        let is_capitalised = || {
            written
                .chars()
                .skip(usize::from(is_first))
                .any(char::is_uppercase)
        };
        let class = match role {
            _ if ["<", "<=", ">", ">=", "==", "!="].contains(&folded.as_str()) => Class::Operator,
            _ if !written.contains(char::is_alphanumeric) || written.starts_with('<') => {
                Class::Function
            }
            _ if ["one", "single"].contains(&folded.as_str()) => Class::Function,
            Some(Role::Marker) => Class::Word(Kind::Marker),
            Some(Role::Negation | Role::Exception) => Class::Negation,
            Some(Role::Filler | Role::Link) => Class::Function,
            None if is_code || *quoting != Quoting::None => Class::Word(Kind::Identifier),
            None if is_capitalised()
                || lexicon.is_name(written)
                || is_first && is_named_subject(rest, language) =>
            {
                Class::Word(Kind::Name)
            }
            None => Class::Word(Kind::Plain),
        };
        let stem = match class {
            Class::Word(_) if is_code => {
                folded.or_new(folded.replace('\\', "/").trim_start_matches("./"))
            }
            Class::Word(_) => stems
                .0
                .entry(written.clone())
                .or_insert_with(|| folded.or_new(&lexicon.stem(written)))
                .clone(),
            _ => folded.clone(),
        };
        let opens_clause = *quoting == Quoting::None
            && (",;:.()".contains(folded.as_str())
                || matches!(role, Some(Role::Link | Role::Exception)));
        Self {
            written: written.clone(),
            folded: folded.clone(),
            stem,
            class,
            opens_clause,
        }
    }
}

impl Statement {
    pub(super) fn read(text: &str, language: Language) -> Self {
        Self::read_with(text, language, &mut Stems::default())
    }

    /// `stems` must be of the same language.
    pub(super) fn read_with(text: &str, language: Language, stems: &mut Stems) -> Self {
        let (text, lexicon) = (without_id(text), language.lexicon());
        let tokens = tokens::split(text);
        let mut opened = Vec::with_capacity(tokens.len());
        tokens
            .iter()
            .for_each(|token| open_compound(token, &mut opened));
        let quantities = quantity::read(&opened, language);
        let parts = parts(&opened, &quantities, language, stems);
        let (mut terms, mut words) = (BTreeSet::new(), BTreeMap::new());
        for quantity in quantities.iter().filter(|quantity| !quantity.is_vague) {
            terms.insert(hash((quantity.size() as f32).to_bits()) | NUMBER_TERM);
            terms.extend(quantity.unit.map(|(dimension, _)| {
                hash(if dimension.ends_with("time") {
                    "time"
                } else {
                    dimension
                })
            }));
        }
        for clause in parts.chunk_by(|_, next| !next.opens_clause) {
            let is_negated = clause.iter().any(|part| part.class == Class::Negation);
            for Part {
                written,
                folded,
                stem,
                class,
                ..
            } in clause
            {
                let Class::Word(kind) = *class else { continue };
                if kind > Kind::Marker {
                    let affirmed = lexicon
                        .affirmed(folded)
                        .filter(|_| folded.chars().all(char::is_alphabetic));
                    terms.insert(hash(affirmed.as_deref().unwrap_or(stem)));
                }
                let new = || Word {
                    written: written.clone(),
                    kind,
                    is_affirmed: false,
                    is_negated: false,
                };
                let word = words.entry(stem.clone()).or_insert_with(new);
                word.kind = word.kind.max(kind);
                *(if is_negated {
                    &mut word.is_negated
                } else {
                    &mut word.is_affirmed
                }) = true;
            }
        }
        if terms.is_empty() {
            terms.extend(opened.iter().map(|token| hash(&token.folded)));
        }
        let of_class = |class| parts.iter().filter(move |part| part.class == class);
        let operators = of_class(Class::Operator)
            .map(|part| part.folded.clone())
            .collect();
        let negations = of_class(Class::Negation).count();
        Self {
            text: text.to_owned(),
            language,
            terms,
            tokens,
            parts,
            words,
            quantities,
            operators,
            negations,
        }
    }

    /// Whether the two have the same words in the same order.
    pub(super) fn is_copy_of(&self, other: &Self) -> bool {
        let [own, its] = [self, other].map(|one| {
            one.parts
                .iter()
                .map(|part| &part.stem)
                .filter(|stem| **stem != ".")
        });
        own.eq(its)
    }

    pub(super) fn clauses(&self) -> impl Iterator<Item = &[Part]> {
        self.parts.chunk_by(|_, next| !next.opens_clause)
    }
}

fn parts(
    tokens: &[Token],
    quantities: &[Quantity],
    language: Language,
    stems: &mut Stems,
) -> Vec<Part> {
    let exact = || quantities.iter().filter(|quantity| !quantity.is_vague);
    let bounds: BTreeSet<usize> = exact()
        .flat_map(|one| &one.bound)
        .flat_map(|bound| bound.tokens.clone())
        .collect();
    let (mut parts, mut numbers, mut at) = (
        Vec::<Part>::with_capacity(tokens.len()),
        exact().peekable(),
        0,
    );
    while let Some(rest @ [token, ..]) = tokens.get(at..) {
        let number = numbers.next_if(|quantity| quantity.tokens.start == at);
        let is_first = parts
            .last()
            .is_none_or(|last| [".", ":", ";"].contains(&last.folded.as_str()));
        parts.push(match number {
            Some(quantity) => Part::number(quantity),
            None if bounds.contains(&at) => Part::function(token),
            None => Part::word(token, rest, is_first, language, stems),
        });
        at = number.map_or(at + 1, |quantity| quantity.tokens.end);
    }
    // `ne` negates only where nothing completes it.
    let completes = |part: &Part| {
        language.lexicon().role(&part.folded) == Some(Role::Negation)
            || ["que", "qu"].contains(&part.folded.as_str())
    };
    if language == Language::French && !parts.iter().any(completes) {
        parts
            .iter_mut()
            .filter(|part| ["ne", "n"].contains(&part.folded.as_str()))
            .for_each(|ne| ne.class = Class::Negation);
    }
    parts
}

/// A capital says nothing of a first word. A name is a subject with no article, that is no common word.
fn is_named_subject(tokens: &[Token], language: Language) -> bool {
    let ([subject, verb, object, ..], lexicon) = (tokens, language.lexicon()) else {
        return false;
    };
    let takes_object = lexicon.role(&object.folded).is_none()
        && object.folded.starts_with(char::is_alphanumeric)
        || [List::Articles, List::Everyone]
            .iter()
            .any(|list| lexicon.lists(*list, &object.folded));
    let is_singular = match lexicon.role(&verb.folded) {
        None => language == Language::English && verb.folded.ends_with('s') && takes_object,
        Some(_) if ["must", "shall", "should", "can", "will"].contains(&verb.folded.as_str()) => {
            !subject.folded.ends_with('s')
        }
        Some(_) => ["is", "has", "does", "est", "doit"].contains(&verb.folded.as_str()),
    };
    subject.written.starts_with(char::is_uppercase)
        && is_singular
        && !lexicon.is_common(&subject.folded)
}

/// `read-only`, `30-day` and `401/403` are two words each; `--dry-run` and `a/b.rs` are one.
fn open_compound(token: &Token, opened: &mut Vec<Token>) {
    let is_prose = token.written.starts_with(char::is_alphanumeric)
        && token
            .written
            .chars()
            .all(|c| c.is_alphanumeric() || "-/".contains(c))
        || token.written.starts_with(|c: char| c.is_ascii_digit())
            && token.written.matches('-').count() == 1;
    if !is_prose || !token.written.contains(['-', '/']) {
        return opened.push(token.clone());
    }
    let written = match token.written.split_once('-') {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case("non") => format!("{prefix}{rest}"),
        _ => token.written.to_string(),
    };
    let pieces = written
        .split('/')
        .flat_map(|choice| ["/"].into_iter().chain(choice.split('-')))
        .skip(1);
    opened.extend(
        pieces
            .filter(|piece| !piece.is_empty())
            .map(|piece| Token::new(piece, token.quoting)),
    );
}

/// The bit that is set in the term of a number, and in no other.
pub(super) const NUMBER_TERM: u64 = 1;

fn hash(term: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    term.hash(&mut hasher);
    hasher.finish() & !NUMBER_TERM
}
