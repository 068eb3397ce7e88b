//! What a criterion says, in the parts that can be compared.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{
    lexicon::{Language, Role},
    quantity::{self, Quantity},
    tokens::{self, Token},
};
use crate::brief::without_id;

pub(super) struct Statement {
    pub(super) text: String,
    pub(super) language: Language,
    /// Hashes of what tells this statement from others.
    pub(super) terms: BTreeSet<u64>,
    /// By stem.
    pub(super) words: BTreeMap<String, Word>,
    pub(super) quantities: Vec<Quantity>,
    /// Comparators written as signs, with no number beside them.
    pub(super) operators: Vec<String>,
    pub(super) negations: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Word {
    pub(super) written: String,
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

impl Statement {
    pub(super) fn read(text: &str, language: Language) -> Self {
        let text = without_id(text);
        let tokens: Vec<Token> = tokens::split(text).into_iter().flat_map(open_compound).collect();
        let quantities = quantity::read(&tokens, language);
        let mut statement = Self {
            text: text.to_owned(),
            language,
            terms: BTreeSet::new(),
            words: BTreeMap::new(),
            quantities: Vec::new(),
            operators: Vec::new(),
            negations: 0,
        };
        let mut taken = vec![false; tokens.len()];
        for quantity in quantities.iter().filter(|quantity| !quantity.is_vague) {
            let ranks = quantity.tokens.clone().chain(quantity.bound.iter().flat_map(|bound| bound.tokens.clone()));
            ranks.for_each(|rank| taken.get_mut(rank).into_iter().for_each(|taken| *taken = true));
            statement.terms.insert(hash(quantity.size().to_bits()));
            statement.terms.extend(quantity.unit.map(|(dimension, _)| hash(dimension)));
        }
        let free: Vec<(usize, &Token)> =
            tokens.iter().enumerate().zip(taken).filter(|(_, taken)| !taken).map(|(token, _)| token).collect();
        let lexicon = language.lexicon();
        let opens_clause = |token: &Token| {
            !token.is_literal
                && (",;:.()".contains(&token.folded)
                    || matches!(lexicon.role(&token.folded), Some(Role::Link | Role::Exception)))
        };
        let has_second_half = free.iter().any(|(_, token)| {
            lexicon.role(&token.folded) == Some(Role::Negation) || ["que", "qu"].contains(&token.folded.as_str())
        });
        for clause in free.chunk_by(|_, (_, next)| !opens_clause(next)) {
            let negates = |(_, token): &&(usize, &Token)| match lexicon.role(&token.folded) {
                Some(Role::Negation | Role::Exception) => true,
                Some(Role::Marker) => ["ne", "n"].contains(&token.folded.as_str()) && !has_second_half,
                _ => false,
            };
            let negations = clause.iter().filter(negates).count();
            statement.negations += negations;
            clause.iter().for_each(|(rank, token)| statement.add(token, *rank == 0, negations > 0));
        }
        if statement.terms.is_empty() {
            statement.terms.extend(tokens.iter().map(|token| hash(&token.folded)));
        }
        Self { quantities, ..statement }
    }

    fn add(&mut self, token: &Token, is_first: bool, is_negated: bool) {
        let (lexicon, Token { written, folded, is_literal }) = (self.language.lexicon(), token);
        if ["<", "<=", ">", ">=", "==", "!="].contains(&folded.as_str()) {
            return self.operators.push(folded.clone());
        }
        let is_code = is_code(written);
        let kind = match lexicon.role(folded) {
            _ if !written.contains(char::is_alphanumeric)
                || written.starts_with('<')
                || ["one", "single"].contains(&folded.as_str()) =>
            {
                return;
            }
            Some(Role::Marker) => Kind::Marker,
            Some(_) => return,
            None if is_code || *is_literal => Kind::Identifier,
            None if written.chars().skip(usize::from(is_first)).any(char::is_uppercase) => Kind::Name,
            None => Kind::Plain,
        };
        let stem =
            if is_code { folded.replace('\\', "/").trim_start_matches("./").to_owned() } else { lexicon.stem(written) };
        if kind > Kind::Marker {
            self.terms.insert(hash(lexicon.affirmed(folded).filter(|_| !is_code).unwrap_or_else(|| stem.clone())));
        }
        let word = self.words.entry(stem).or_insert_with(|| Word {
            written: written.clone(),
            kind,
            is_affirmed: false,
            is_negated: false,
        });
        word.kind = word.kind.max(kind);
        *(if is_negated { &mut word.is_negated } else { &mut word.is_affirmed }) = true;
    }
}

/// `read-only`, `30-day` and `401/403` are two words each; `--dry-run` and `a/b.rs` are one.
fn open_compound(token: Token) -> Vec<Token> {
    let is_prose = token.written.starts_with(char::is_alphanumeric)
        && token.written.chars().all(|c| c.is_alphanumeric() || "-/".contains(c));
    if !is_prose || !token.written.contains(['-', '/']) {
        return vec![token];
    }
    let written = token.written.strip_prefix("non-").map_or(token.written.clone(), |rest| format!("non{rest}"));
    written
        .split(['-', '/'])
        .map(|part| Token { written: part.to_owned(), folded: tokens::fold(part), is_literal: token.is_literal })
        .collect()
}

fn is_code(word: &str) -> bool {
    let is_camel = word.chars().zip(word.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    word.contains(|c: char| !c.is_alphabetic()) || is_camel
}

fn hash(term: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    term.hash(&mut hasher);
    hasher.finish()
}
