//! Whether a text is a criterion in its own words.

mod diff;
mod likeness;
mod tokens;

use foldhash::HashMap;

use crate::{brief::Criterion, markup};
pub(crate) use diff::word_diff;
pub(crate) use likeness::Stems;
pub(crate) use tokens::{is_in_word, tokens, write_folded};

/// A brief's criteria, by their wording.
pub(crate) struct Quotes {
    whole: HashMap<String, Vec<usize>>,
    /// Those that the brief has in pieces, such as a scenario's steps. No punctuation between the
    /// pieces is the author's, so any will do.
    pieced: HashMap<String, Vec<usize>>,
}

impl Quotes {
    /// Each criterion comes with its index. `brief` is the text that they were read from.
    pub(crate) fn of<'c>(
        criteria: impl Iterator<Item = (usize, &'c Criterion)>,
        brief: &str,
    ) -> Self {
        let mut whole: HashMap<String, Vec<usize>> = HashMap::default();
        let mut pieced: HashMap<String, Vec<usize>> = HashMap::default();

        for (index, criterion) in criteria {
            let source = brief.get(criterion.span.clone()).unwrap_or_default();
            for reading in &criterion.readings {
                let is_pieced = is_pieced(reading, source);
                let mut add = |text: &str| {
                    whole.entry(wording(text)).or_default().push(index);
                    if is_pieced {
                        pieced.entry(unjointed(text)).or_default().push(index);
                    }
                };
                add(reading);

                // A JSON brief's strings still have their markup. `__init__` is a name.
                let plain = markup::plain(reading);
                if plain != *reading && !reading.contains("__") {
                    add(&plain);
                }
            }
        }
        Self { whole, pieced }
    }

    /// The criteria that this text quotes, with nothing added.
    pub(crate) fn find(&self, text: &str) -> &[usize] {
        // What looks like markup or a list marker may be the criterion's own sign, so the text is
        // first tried as it is.
        if let Some(found) = self.find_literal(text) {
            return found;
        }
        let plain = markup::plain(text);
        let forms = [
            plain.as_ref(),
            without_marker(text),
            without_marker(&plain),
            unquoted(without_marker(&plain)),
        ];
        let mut others = forms.into_iter().filter(|form| *form != text);
        others
            .find_map(|form| self.find_literal(form))
            .unwrap_or_default()
    }

    fn find_literal(&self, text: &str) -> Option<&[usize]> {
        if let Some(found) = self.whole.get(&wording(text)) {
            return Some(found);
        }
        if self.pieced.is_empty() {
            return None;
        }
        self.pieced.get(&unjointed(text)).map(Vec::as_slice)
    }
}

/// What counts of a text. ``It’s  under `10MB`.`` gives `it ' s under 10 mb `.
pub(crate) fn wording(text: &str) -> String {
    let text = without_final_stop(text);
    let mut wording = String::with_capacity(text.len() + text.len() / 4);
    for token in tokens(text) {
        write_folded(text.get(token).unwrap_or_default(), &mut wording);
        wording.push(' ');
    }
    wording
}

/// The [`wording`] without what may join two pieces: a list marker, or punctuation before a space.
fn unjointed(text: &str) -> String {
    let words = text
        .lines()
        .enumerate()
        .map(|(index, line)| {
            if index > 0 {
                without_marker(line)
            } else {
                line
            }
        })
        .flat_map(str::split_whitespace)
        .map(|word| word.strip_suffix([',', ':', ';', '.']).unwrap_or(word));
    wording(&Vec::from_iter(words).join(" "))
}

/// Whether a reading was put together from several items, cells or sentences of its source. A
/// sentence that is only wrapped was not.
fn is_pieced(reading: &str, source: &str) -> bool {
    if source.contains(reading) {
        return false;
    }
    let opens_piece = |line: &str| {
        let words = line.trim_start_matches([' ', '\t', '*', '_']);
        words.starts_with(char::is_uppercase)
    };
    source.lines().skip(1).any(opens_piece)
        || !wording(&markup::plain(source)).contains(&wording(reading))
}

/// The dots of `git add .` and `cd ..` are no full stop.
fn without_final_stop(text: &str) -> &str {
    let text = text.trim_end();
    match text.strip_suffix('.') {
        Some(rest) if rest.ends_with(['.', ' ']) => text,
        Some(rest) => rest,
        None => text.strip_suffix([';', '。', '।', '۔']).unwrap_or(text),
    }
}

/// `- [x] 2. It retries` gives `It retries`.
pub(crate) fn without_marker(text: &str) -> &str {
    let mut text = text.trim_start();
    for marker in ["- ", "* ", "+ ", "• ", "[ ] ", "[x] ", "[X] "] {
        text = text.strip_prefix(marker).unwrap_or(text).trim_start();
    }

    // `404. ` is more likely a part of the criterion.
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_number = matches!(text.len() - rest.len(), 1 | 2);
    match rest.strip_prefix(". ").or(rest.strip_prefix(") ")) {
        Some(words) if is_number => words.trim_start(),
        _ => text,
    }
}

/// `“It retries”.` gives `It retries`.
fn unquoted(text: &str) -> &str {
    without_final_stop(text)
        .strip_prefix(['"', '“', '«', '„', '「'])
        .and_then(|rest| rest.strip_suffix(['"', '”', '»', '“', '」']))
        .unwrap_or(text)
}
