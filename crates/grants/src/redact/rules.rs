//! A rule keeps a fingerprint of each word that holds a secret, and so still knows that word when a
//! call brings it.
//!
//! `-phunter2` is stored as `-p[***:FINGERPRINT]`.

use gate_secrets::{Reading, Secrets, fingerprint};

use super::{SHORTEST_ELSEWHERE, cut, line};
use crate::{Grant, Terms, authorizer::ParsedCall, shell};

const OPENING: &str = "[***:";

/// Makes a rule fit to be stored. One that is so already stays as it is.
pub(crate) fn mask(terms: &mut Terms) {
    let mut line = shell::quote(&terms.command);
    let ranges = line::hidden(&line, &Secrets::new(Reading::Command));
    let mut secrets = cut(&mut line, &ranges);
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    fingerprint_secrets(&mut terms.command, &secrets);
    if let Some(note) = &mut terms.note {
        *note = Secrets::new(Reading::Text).mask(note).into_owned();
    }
}

/// Puts a fingerprint in place of each secret in these words. `secrets` come longest first.
pub(super) fn fingerprint_secrets(words: &mut [String], secrets: &[String]) {
    // A rule is indexed by its program, so that stays.
    let program = words.iter().position(|word| !word.contains('='));
    for (at, word) in words.iter_mut().enumerate() {
        if Some(at) == program || has_fingerprint(word) {
            continue;
        }
        // No command that can be read holds this character.
        let mut marked = word.clone();
        for secret in secrets {
            if secret.len() >= SHORTEST_ELSEWHERE {
                marked = marked.replace(secret, "\0");
            } else if let Some(start) = marked.strip_suffix(secret) {
                marked = format!("{start}\0");
            }
        }
        if marked != *word {
            *word = marked.replace('\0', &format!("{OPENING}{}]", fingerprint(word)));
        }
    }
}

pub(crate) fn has_fingerprint(word: &str) -> bool {
    word.contains(OPENING)
}

/// The rules, with each fingerprinted word put back if the call has it.
pub(crate) fn restore_secrets(mut rules: Vec<Grant>, parsed: &ParsedCall) -> Vec<Grant> {
    for rule in &mut rules {
        let command = &mut rule.terms.command;
        if !command.iter().any(|word| has_fingerprint(word)) {
            continue;
        }

        // A fingerprint is slow, so none is taken of a word that the rule has in the clear.
        let mut candidates = parsed.outline().words;
        candidates.retain(|candidate| command.iter().all(|word| word != candidate));
        for word in command {
            let found = candidates
                .iter()
                .find(|candidate| is_fingerprint_of(word, candidate));
            if let Some(found) = found {
                *word = (*found).to_owned();
            }
        }
    }
    rules
}

/// Whether `stored`, such as `-p[***:FINGERPRINT]`, was made from this word.
fn is_fingerprint_of(stored: &str, word: &str) -> bool {
    let Some((start, _)) = stored.split_once(OPENING) else {
        return false;
    };
    let after_last = stored.rsplit(OPENING).next().unwrap_or_default();
    let Some((digits, end)) = after_last.split_once(']') else {
        return false;
    };
    word.starts_with(start) && word.ends_with(end) && fingerprint(word) == digits
}
