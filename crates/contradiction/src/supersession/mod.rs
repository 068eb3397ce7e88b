//! The records that a document says it supersedes, or is superseded by.
//!
//! Such a statement silences a flag, so only plain ones are read. `Supersedes ADR-2 and ADR-3` names
//! two records. `It does not supersede ADR-2` and `ADR-5 supersedes ADR-2` name none.

mod tokens;

use gate_values::WordList;

use crate::{Decision, file_name};
use tokens::Token;

static SUBJECTS: WordList = WordList::new(include_str!("../../data/supersession-subjects.txt"));
static FILLERS: WordList = WordList::new(include_str!("../../data/supersession-fillers.txt"));
static IN_PART: WordList = WordList::new(include_str!("../../data/in-part-words.txt"));

/// How far from its verb a statement is read, in tokens or in the items of its list.
const REACH: usize = 200;
const MOST_STATEMENTS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Supersedes,
    SupersedesInPart,
    SupersededBy,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub relation: Relation,
    target: Target,
    pub offset: usize,
}

#[derive(Debug)]
enum Target {
    Number(u64),
    /// A path or a URL.
    File(String),
    /// Its words, in lower case.
    Title(Vec<String>),
}

impl Statement {
    /// The decision that it names, in a document with this path.
    pub(crate) fn find<'a>(&self, earlier: &[&'a Decision], path: &str) -> Option<&'a Decision> {
        let having = |test: &dyn Fn(&Decision, &str) -> bool| {
            let mut found = earlier.to_vec();
            found.retain(|own| own.file.as_deref().is_some_and(|file| test(own, file)));
            // Each folder of records has its own number 2.
            if found.len() > 1 {
                let folder = file_name::folder(path);
                found.retain(|own| own.file.as_deref().and_then(file_name::folder) == folder);
            }
            match found.as_slice() {
                [only] => Some(*only),
                _ => None,
            }
        };
        let numbered = |number| having(&|_, file| file_name::number(file) == Some(number));

        match &self.target {
            Target::Number(number) => numbered(*number),
            Target::Title(title) => having(&|own, _| words_of(&own.title) == *title),
            Target::File(link) => {
                let name = file_name::record_name(link);
                let named = having(&|_, file| file_name::record_name(file) == name);
                if named.is_some() || link.contains("://") {
                    return named;
                }
                // A link often outlives its file's name.
                numbered(file_name::number(link)?)
            }
        }
    }
}

pub(crate) fn statements(markdown: &str) -> Vec<Statement> {
    let blocks = tokens::blocks(markdown);

    let mut statements = Vec::new();
    for (block_index, block) in blocks.iter().enumerate() {
        for (index, (token, offset)) in block.iter().enumerate() {
            let Token::Word(verb) = token else { continue };
            let Some(relation) = relation_of(verb) else {
                continue;
            };
            let before = block
                .get(index.saturating_sub(REACH)..index)
                .unwrap_or_default();
            if !verb.starts_with(char::is_uppercase) && !is_about_itself(before) {
                continue;
            }

            let after = block.get(index + 1..).unwrap_or_default();
            let following = blocks.get(block_index + 1..).unwrap_or_default();
            let is_partial = words(before)
                .last()
                .is_some_and(|own| IN_PART.contains(&own));
            for object in objects(after, following) {
                let says_in_part = words(sentence(object)).any(|own| IN_PART.contains(&own));
                let relation = match relation {
                    Relation::Supersedes if is_partial || says_in_part => {
                        Relation::SupersedesInPart
                    }
                    other => other,
                };
                statements.extend(targets(object).into_iter().map(|target| Statement {
                    relation,
                    target,
                    offset: *offset,
                }));
            }
            if statements.len() >= MOST_STATEMENTS {
                return statements;
            }
        }
    }
    statements
}

type Tokens = [(Token, usize)];

fn relation_of(verb: &str) -> Option<Relation> {
    let verb = verb.to_lowercase().replace("superc", "supers");
    match verb.trim_end_matches("by").trim_end_matches(['_', '-']) {
        "supersedes" | "supersede" | "superseding" | "replaces" | "obsoletes" | "remplace" => {
            Some(Relation::Supersedes)
        }
        "superseded" | "replaced" | "remplacé" | "remplacée" => Some(Relation::SupersededBy),
        _ => None,
    }
}

/// Whether the verb opens its clause, or follows such words as `this record also`.
fn is_about_itself(before: &Tokens) -> bool {
    for (token, _) in before.iter().rev() {
        match token {
            Token::Word(word) => {
                let word = word.to_lowercase();
                if SUBJECTS.contains(&word) {
                    return true;
                }
                if !FILLERS.contains(&word) && !IN_PART.contains(&word) {
                    return false;
                }
            }
            Token::Link(_) | Token::Close => return false,
            Token::Pause | Token::Stop | Token::Open => return true,
            Token::Wrap => {}
        }
    }
    true
}

/// What follows the verb. If that is only `:` or `by`, the items of the list below it.
fn objects<'a>(after: &'a Tokens, following: &'a [tokens::Block]) -> Vec<&'a Tokens> {
    if !words(after).all(|word| FILLERS.contains(&word)) || !references(after).is_empty() {
        return vec![after];
    }
    let items = following.iter().take(REACH).map(Vec::as_slice);
    items
        .take_while(|item| !references(item).is_empty())
        .collect()
}

/// With no reference, the rest of the sentence may be a title.
fn targets(object: &Tokens) -> Vec<Target> {
    let references = references(object);
    if !references.is_empty() {
        return references;
    }

    let title = words_of(&Vec::from_iter(words(sentence(object))).join(" "));
    if title.is_empty() {
        return Vec::new();
    }
    vec![Target::Title(title)]
}

/// Those before the first word that is neither a reference nor a filler. `ADR-2 (Use Kafka) and 3,
/// but builds on ADR-4` gives 2 and 3.
fn references(object: &Tokens) -> Vec<Target> {
    let mut found = Vec::new();
    let mut depth = 0_usize;
    let mut follows_adr = false;
    for (index, (token, _)) in object.iter().enumerate().take(REACH) {
        match token {
            Token::Open => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            Token::Pause | Token::Wrap => {}
            Token::Stop => break,
            Token::Link(link) => {
                let path = link.split(['#', '?']).next().unwrap_or_default();
                found.push(Target::File(path.to_owned()));
            }
            Token::Word(word) => {
                let word = word.to_lowercase();
                let counts_things = matches!(
                    object.get(index + 1),
                    Some((Token::Word(next), _)) if !matches!(next.as_str(), "and" | "et")
                );
                match reference(&word, follows_adr || !counts_things) {
                    Some(target) => found.push(target),
                    None if FILLERS.contains(&word) || IN_PART.contains(&word) => {}
                    None => break,
                }
                follows_adr = word.ends_with("adr");
            }
        }
    }
    found
}

/// `adr-2`, `0002` and `2-kafka.md` name a record. A bare `2` may be that of `2 servers`.
fn reference(word: &str, may_be_bare: bool) -> Option<Target> {
    if file_name::is_markdown(word) {
        return Some(Target::File(word.to_owned()));
    }
    let word = word.trim_start_matches("l'");
    let is_padded = word.starts_with('0') && !word.contains('.');
    if word.starts_with("adr") || is_padded {
        return file_name::number(word).map(Target::Number);
    }
    word.parse()
        .ok()
        .filter(|_| may_be_bare)
        .map(Target::Number)
}

/// Up to the end of the sentence or of the line. A full stop within an aside is neither.
fn sentence(tokens: &Tokens) -> &Tokens {
    let mut depth = 0_usize;
    for (index, (token, _)) in tokens.iter().enumerate() {
        match token {
            Token::Open => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        if index == REACH || depth == 0 && matches!(token, Token::Stop | Token::Wrap) {
            return tokens.split_at(index).0;
        }
    }
    tokens
}

/// In lower case.
fn words(tokens: &Tokens) -> impl Iterator<Item = String> {
    tokens.iter().filter_map(|(token, _)| match token {
        Token::Word(word) => Some(word.to_lowercase()),
        _ => None,
    })
}

fn words_of(title: &str) -> Vec<String> {
    title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}
