//! What a line is, by its words: a step of a scenario, a remark, an introduction, or one with an
//! id.

use gate_values::{WordList, fold};

static TRIGGER_STEPS: WordList = WordList::new(include_str!("../../data/trigger-steps.txt"));
static OUTCOME_STEPS: WordList = WordList::new(include_str!("../../data/outcome-steps.txt"));
static ID_WORDS: WordList = WordList::new(include_str!("../../data/id-words.txt"));
static ID_PREFIXES: WordList = WordList::new(include_str!("../../data/id-prefixes.txt"));
static REMARK_WORDS: WordList = WordList::new(include_str!("../../data/remark-words.txt"));
static REMARK_NOUNS: WordList = WordList::new(include_str!("../../data/remark-nouns.txt"));
static REMARK_LABELS: WordList = WordList::new(include_str!("../../data/remark-labels.txt"));
static REMARK_PHRASES: WordList = WordList::new(include_str!("../../data/remark-phrases.txt"));
static INTRODUCTIONS: WordList = WordList::new(include_str!("../../data/introduction-words.txt"));

/// `Scenario: a late payment`
pub(super) fn names_scenario(line: &str) -> bool {
    first_word(line) == "scenario" && line.contains(':')
}

/// `Given an unpaid invoice`
pub(super) fn opens_scenario(line: &str) -> bool {
    line.trim_start().to_lowercase().starts_with("given")
}

/// `When 30 days pass`, or any line that concludes a scenario.
pub(super) fn continues_scenario(line: &str) -> bool {
    let word = first_word(line);
    TRIGGER_STEPS.contains(&word) || OUTCOME_STEPS.contains(&word)
}

/// `Then a reminder is sent`, or `And it is logged`.
pub(super) fn concludes_scenario(line: &str) -> bool {
    OUTCOME_STEPS.contains(&first_word(line))
}

/// `Scenario: …`, `Given …` and `AC-1: …` each begin a criterion.
pub(super) fn begins_criterion(text: &str) -> bool {
    names_scenario(text) || has_id(text.trim_start()) || opens_scenario(text)
}

/// Whether it begins with an id or a bullet.
pub(super) fn has_id(line: &str) -> bool {
    without_id(line).len() < line.len()
}

/// `- [ ] AC-01: It retries`, `FR-2 - It retries` and `3. It retries` all give `It retries`.
/// `3 retries are made` and `HTTP 404 is returned` have no id.
pub(crate) fn without_id(text: &str) -> &str {
    let text = without_bullet(text);

    let id = text.trim_start_matches(['[', '(', '#']);
    let (letters, rest) = split_leading(id, char::is_alphabetic);
    let is_id_word = ID_WORDS.contains(&fold::text(letters));
    let joiners: &[char] = if is_id_word || letters == "AC" {
        &['-', '_', ' ']
    } else {
        &['-', '_']
    };
    let rest = rest.strip_prefix(joiners).unwrap_or(rest);
    let (number, rest) = split_leading(rest, |c| c.is_ascii_digit() || c == '.');
    let (separator, rest) = split_leading(rest, |c| c.is_whitespace() || "*:)]-–—".contains(c));

    let is_prefix = is_id_word || letters.len() <= 4 && !letters.contains(char::is_lowercase);
    let has_number = number.starts_with(|c: char| c.is_ascii_digit());
    // `S3 buckets` is no id, and `S3: buckets`, `S3. Buckets` and `AC3 buckets` have one.
    let is_set_apart = separator.contains(char::is_whitespace)
        && (number.ends_with('.') || !separator.trim().is_empty() || ID_PREFIXES.contains(letters));

    let is_numbered = is_prefix && has_number && (is_set_apart || rest.is_empty());
    if is_numbered || is_id_word && separator.contains(':') {
        rest
    } else {
        text
    }
}

fn without_bullet(text: &str) -> &str {
    let mut text = text.trim_start_matches(|c: char| c.is_whitespace() || "*•☐☑✅".contains(c));
    for mark in ["[ ]", "[x]", "[X]", "- "] {
        text = text.strip_prefix(mark).unwrap_or(text);
    }
    text.trim_start()
}

/// Whether a line comments on a criterion. `Note: …`, `Owner: Ana` and `see the old ticket` do;
/// `Notes are saved` and `Owner gets a mail` are criteria.
pub(super) fn is_remark(line: &str) -> bool {
    let line = fold::text(line.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let (first, rest) = split_leading(&line, char::is_alphabetic);
    let is_label = rest.trim_start().starts_with(':');

    REMARK_WORDS.contains(first)
        || REMARK_NOUNS.contains(first) && (is_label || rest.starts_with(" that"))
        || REMARK_LABELS.contains(first) && is_label
        || REMARK_PHRASES.iter().any(|start| line.starts_with(start))
}

/// Whether a paragraph speaks of the criteria, and not of the work. `All the points below must
/// hold` does, and `It must stay below 200 ms` does not.
pub(super) fn is_introduction(text: &str) -> bool {
    let text = fold::text(text);
    let mut words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .peekable();

    while let Some(word) = words.next() {
        let next = words.peek().copied().unwrap_or_default();
        if INTRODUCTIONS.contains(word) && !next.starts_with(|c: char| c.is_ascii_digit()) {
            return true;
        }
    }
    false
}

fn first_word(line: &str) -> String {
    let (word, _) = split_leading(line.trim_start(), char::is_alphabetic);
    fold::text(word)
}

/// The leading characters that pass the test, and the rest.
fn split_leading(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}
