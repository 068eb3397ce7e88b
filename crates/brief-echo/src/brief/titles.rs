//! What a heading, a label or a key announces.

use crate::compare::fold;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    Criteria,
    /// Criteria only where a brief has no other.
    Requirements,
    /// What is never a criterion, even under a heading that announces them.
    Aside,
}

const CRITERIA_PHRASES: [&str; 17] = [
    "acceptance criteri",
    "acceptance scenario",
    "acceptance condition",
    "acceptance checklist",
    "success criteri",
    "exit criteri",
    "completion criteri",
    "definition of done",
    "done when",
    "conditions of satisfaction",
    "d acceptation",
    "d acceptance",
    "criteres de validation",
    "criteres de recette",
    "criteres de succes",
    "criteres de reussite",
    "definition de termine",
];
const CRITERIA_TITLES: [&str; 12] = [
    "acceptance",
    "acceptance tests",
    "criteria",
    "criterion",
    "ac",
    "acs",
    "dod",
    "criteres",
    "acceptation",
    "recette",
    "definition du fini",
    "termine quand",
];
const REQUIREMENTS: [&str; 6] = [
    "requirements",
    "functional requirements",
    "exigences",
    "exigences fonctionnelles",
    "expected behavior",
    "expected behaviour",
];
const ASIDES: [&str; 14] = [
    "note",
    "notes",
    "out of scope",
    "non goals",
    "not in scope",
    "hors perimetre",
    "remarque",
    "remarques",
    "example",
    "examples",
    "exemple",
    "exemples",
    "references",
    "open questions",
];
const LONGEST_TITLE: usize = 8;

pub(super) fn topic(title: &str) -> Option<Topic> {
    let title = title
        .split('(')
        .next()
        .filter(|before| !before.trim().is_empty())
        .unwrap_or(title);
    let title = fold(title);
    let words: Vec<&str> = title
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let phrase = words.join(" ");
    let is_numbered = title
        .trim_end_matches([':', ' '])
        .ends_with(|c: char| c.is_ascii_digit());
    match phrase.as_str() {
        _ if words.len() > LONGEST_TITLE => None,
        phrase if ASIDES.contains(&phrase) || phrase.starts_with("non acceptance") => {
            Some(Topic::Aside)
        }
        phrase if REQUIREMENTS.contains(&phrase) => Some(Topic::Requirements),
        phrase if CRITERIA_TITLES.contains(&phrase) && !is_numbered => Some(Topic::Criteria),
        phrase => CRITERIA_PHRASES
            .iter()
            .any(|known| phrase.contains(known))
            .then_some(Topic::Criteria),
    }
}

/// Whether a line goes on a scenario: When, Then, And.
pub(super) fn continues_scenario(line: &str) -> bool {
    starts_with_any(
        line,
        &[
            "when", "then", "and", "but", "quand", "lorsque", "alors", "et", "mais",
        ],
    )
}

/// Whether a line is the outcome of a scenario, or adds to one.
pub(super) fn concludes_scenario(line: &str) -> bool {
    starts_with_any(line, &["then", "and", "but", "alors", "et", "mais"])
}

pub(super) fn names_scenario(line: &str) -> bool {
    starts_with_any(line, &["scenario"]) && line.contains(':')
}

fn starts_with_any(line: &str, words: &[&str]) -> bool {
    line.trim_start()
        .split(|c: char| !c.is_alphabetic())
        .next()
        .is_some_and(|first| words.contains(&fold(first).as_str()))
}

/// Takes off an id such as `AC-01:`, `FR-2 -` or `3.`.
pub(crate) fn without_id(text: &str) -> &str {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "*•☐☑✅".contains(c));
    let text = ["[ ]", "[x]", "[X]", "- "]
        .iter()
        .fold(text, |text, mark| text.strip_prefix(mark).unwrap_or(text))
        .trim_start();
    let inner = text.trim_start_matches(['[', '(', '#']);
    let digits = inner.trim_start_matches(char::is_alphabetic);
    let letters = inner.strip_suffix(digits).unwrap_or_default();
    let is_word =
        ["criterion", "critere", "scenario", "requirement"].contains(&fold(letters).as_str());
    let joined = digits
        .strip_prefix(['-', '_'])
        .or(digits
            .strip_prefix(' ')
            .filter(|_| is_word || letters == "AC"))
        .unwrap_or(digits);
    let after = joined.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = joined.strip_suffix(after).unwrap_or_default();
    let rest = after.trim_start_matches(|c: char| c.is_whitespace() || "*:)]-–—".contains(c));
    let separator = after.strip_suffix(rest).unwrap_or_default();
    let is_known = ["AC", "FR", "SC", "CA", "REQ", "NFR"].contains(&letters);
    let is_marked = separator.contains(char::is_whitespace)
        && (number.ends_with('.') || !separator.trim().is_empty() || is_known);
    let is_label = is_word || letters.len() <= 4 && !letters.contains(char::is_lowercase);
    match () {
        () if is_label
            && number.starts_with(|c: char| c.is_ascii_digit())
            && (is_marked || rest.is_empty()) =>
        {
            rest
        }
        () if is_word && separator.contains(':') => rest,
        () => text,
    }
}

/// Whether a line comments on a criterion: "Note: …", "see the old ticket".
pub(super) fn is_remark(line: &str) -> bool {
    const OPENINGS: &str = "note notes nb see cf ref refs why because rationale reason context background example examples \
        currently today related ticket todo fyi hint tip http https voir remarque exemple pourquoi contexte actuellement";
    const LABELS: &str =
        "owner priority status estimate source link test tests verification verified evidence";
    let line = fold(line.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let (first, rest) = line.split_at(
        line.find(|c: char| !c.is_alphabetic())
            .unwrap_or(line.len()),
    );
    let is_in = |list: &str| list.split_whitespace().any(|word| word == first);
    // "Notes are saved" is a criterion.
    let is_subject = first.ends_with('s') && !first.starts_with("http")
        || ["note", "ticket", "context", "reason"].contains(&first);
    let is_labelled = rest.trim_start().starts_with(':');
    is_in(OPENINGS) && (is_labelled || !is_subject || rest.starts_with(" that"))
        || is_in(LABELS) && is_labelled
        || ["e.g", "i.e", "for example", "par exemple"]
            .iter()
            .any(|opening| line.starts_with(opening))
}

/// Whether a paragraph speaks of the criteria, and not of the work.
pub(super) fn is_introduction(text: &str) -> bool {
    const WORDS: &str = "following below above these criteria criterion checklist box boxes ids done story ticket pr \
        suivant suivants suivantes dessous ces criteres";
    let text = fold(text);
    // "Below 200 ms" is a comparator.
    let words = Vec::from_iter(
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty()),
    );
    let nexts = words
        .iter()
        .skip(1)
        .map(|next| next.starts_with(|c: char| c.is_ascii_digit()))
        .chain([false]);
    words.iter().zip(nexts).any(|(word, is_counted)| {
        !is_counted && WORDS.split_whitespace().any(|known| known == *word)
    })
}
