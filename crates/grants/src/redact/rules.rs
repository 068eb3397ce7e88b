//! A rule keeps a fingerprint of each word that holds a secret, and so still knows that word when a call brings it.
//!
//! `-phunter2` is stored as `-p[***:FINGERPRINT]`.

use gate_secrets::{Reading, Secrets, fingerprint};

use super::{SHORTEST_ELSEWHERE, cut, line};
use crate::{Grant, Terms, judge::Subject, shell};

const OPENING: &str = "[***:";

/// Makes a rule fit to be stored. One that is so already stays as it is.
pub(crate) fn mask(terms: &mut Terms) {
    let mut line = shell::quote(&terms.command);
    let places = line::hidden(&line, &Secrets::new(Reading::Command));
    let mut secrets = cut(&mut line, &places);
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    seal(&mut terms.command, &secrets);
    if let Some(note) = &mut terms.note {
        *note = Secrets::new(Reading::Text).mask(note).into_owned();
    }
}

/// `secrets` come longest first.
pub(super) fn seal(words: &mut [String], secrets: &[String]) {
    // A rule is filed under its program, so that stays.
    let program = words.iter().position(|word| !word.contains('='));
    for (at, word) in words.iter_mut().enumerate() {
        if Some(at) == program || is_sealed(word) {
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

pub(crate) fn is_sealed(word: &str) -> bool {
    word.contains(OPENING)
}

/// The rules, with each sealed word put back if the call has it.
pub(crate) fn unsealed(mut rules: Vec<Grant>, subject: &Subject) -> Vec<Grant> {
    for rule in rules
        .iter_mut()
        .filter(|rule| rule.terms.command.iter().any(|word| is_sealed(word)))
    {
        let mut candidates = subject.outline().words;
        // A fingerprint is slow, so none is taken of a word that the rule has in the clear.
        candidates.retain(|candidate| rule.terms.command.iter().all(|word| word != candidate));
        for word in &mut rule.terms.command {
            if let Some(found) = candidates
                .iter()
                .find(|candidate| is_seal_of(word, candidate))
            {
                *word = (*found).to_owned();
            }
        }
    }
    rules
}

fn is_seal_of(sealed: &str, word: &str) -> bool {
    let start = sealed.split_once(OPENING).map(|(start, _)| start);
    let last = sealed
        .rsplit_once(OPENING)
        .and_then(|(_, rest)| rest.split_once(']'));
    let (Some(start), Some((digits, end))) = (start, last) else {
        return false;
    };
    word.starts_with(start) && word.ends_with(end) && fingerprint(word) == digits
}
