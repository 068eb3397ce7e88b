use std::sync::OnceLock;

/// A list kept in a data file, and split at its first use.
///
/// The file has one entry a line, trimmed. Blank lines and lines that begin with `#` are left out.
///
/// ```
/// use gate_values::WordList;
///
/// // In a crate: `WordList::new(include_str!("../data/totals.txt"))`.
/// static TOTALS: WordList = WordList::new("# Labels of a total.\ntotal\namount due\n");
///
/// assert!(TOTALS.contains("amount due"));
/// assert!(TOTALS.contains_ignore_case("Total"));
/// assert_eq!(TOTALS.entries(), ["total", "amount due"]);
/// ```
#[derive(Debug)]
pub struct WordList {
    file: &'static str,
    entries: OnceLock<Vec<&'static str>>,
}

impl WordList {
    /// A list from the text of its file.
    pub const fn new(file: &'static str) -> Self {
        Self {
            file,
            entries: OnceLock::new(),
        }
    }

    /// The entries, in the file's order.
    #[inline]
    pub fn entries(&self) -> &[&'static str] {
        self.entries.get_or_init(|| split(self.file))
    }

    /// Goes through the entries, in the file's order.
    pub fn iter(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.entries().iter().copied()
    }

    /// Whether an entry is exactly this word.
    #[inline]
    pub fn contains(&self, word: &str) -> bool {
        self.position(word).is_some()
    }

    /// Whether an entry is this word, whatever the case of its ASCII letters.
    pub fn contains_ignore_case(&self, word: &str) -> bool {
        self.iter().any(|entry| entry.eq_ignore_ascii_case(word))
    }

    /// The index of this word among the entries, for a list in order of preference.
    #[inline]
    pub fn position(&self, word: &str) -> Option<usize> {
        self.iter().position(|entry| entry == word)
    }
}

fn split(file: &'static str) -> Vec<&'static str> {
    file.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect()
}
