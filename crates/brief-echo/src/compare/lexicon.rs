//! What is known of English and French, from the word lists beside this file.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};

use super::tokens::{Token, fold};

/// A dimension, and a size in it.
pub(super) type Unit = (&'static str, f64);

/// The words of a phrase, and its sense.
type Comparator = (Vec<&'static str>, &'static str);

/// A section of the word lists, where each is explained.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum List {
    Articles,
    Connectors,
    Copulas,
    Counters,
    Deadlines,
    Delays,
    Directions,
    Everyone,
    Intervals,
    Modals,
    Nothing,
    Only,
    Padding,
    Remainder,
    Repeats,
    Spans,
    Changes,
    Common,
    Denials,
    Lapses,
    Limits,
    Mutual,
    Preserving,
}

const BY_FORM: [(&str, List); 16] = [
    ("articles", List::Articles),
    ("connectors", List::Connectors),
    ("copulas", List::Copulas),
    ("counters", List::Counters),
    ("deadlines", List::Deadlines),
    ("delays", List::Delays),
    ("directions", List::Directions),
    ("everyone", List::Everyone),
    ("intervals", List::Intervals),
    ("modals", List::Modals),
    ("nothing", List::Nothing),
    ("only", List::Only),
    ("padding", List::Padding),
    ("remainder", List::Remainder),
    ("repeats", List::Repeats),
    ("spans", List::Spans),
];
const BY_STEM: [(&str, List); 7] = [
    ("changes", List::Changes),
    ("common", List::Common),
    ("denials", List::Denials),
    ("lapses", List::Lapses),
    ("limits", List::Limits),
    ("mutual", List::Mutual),
    ("preserving", List::Preserving),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    English,
    French,
}

/// The lines of a list under one `[heading]`.
fn section(list: &'static str, name: &str) -> impl Iterator<Item = &'static str> {
    let lines = list
        .lines()
        .skip_while(move |line| {
            line.strip_prefix('[')
                .and_then(|rest| rest.strip_suffix(']'))
                != Some(name)
        })
        .skip(1);
    lines
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub(super) struct Lexicon {
    stemmer: Stemmer,
    /// Function words, by their folded form.
    roles: HashMap<&'static str, Role>,
    /// The stem of the word that stands for all its synonyms.
    synonyms: HashMap<String, String>,
    contrasts: Sets,
    alternatives: Sets,
    /// The lists that hold each folded form, and each stem.
    forms: HashMap<&'static str, Vec<List>>,
    stems: HashMap<String, Vec<List>>,
    names: HashSet<&'static str>,
    endings: Vec<&'static str>,
    /// By first word, the longest first.
    comparators: HashMap<&'static str, Vec<Comparator>>,
    pub(super) numbers: HashMap<&'static str, f64>,
    units: HashMap<&'static str, Unit>,
    pub(super) periods: HashMap<&'static str, Unit>,
    /// The dimension that each word makes of a time.
    pub(super) qualifiers: HashMap<&'static str, &'static str>,
}

/// The sets of words that exclude each other, which each stem is in.
#[derive(Default)]
struct Sets(HashMap<String, Vec<usize>>);

impl Sets {
    fn read(list: &'static str, name: &str, lexicon: &Lexicon) -> Self {
        let mut sets = Self::default();
        for (set, line) in section(list, name).enumerate() {
            line.split(' ')
                .for_each(|word| sets.0.entry(lexicon.stem(word)).or_default().push(set));
        }
        sets
    }

    fn share(&self, one: &str, other: &str) -> bool {
        let sets = |stem| self.0.get(stem).into_iter().flatten();
        one != other && sets(one).any(|set| sets(other).any(|its| its == set))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Filler,
    /// It begins a clause.
    Link,
    Negation,
    /// A negation that begins a clause: without, unless.
    Exception,
    /// It says little of the subject, and has opposites: before, all, must.
    Marker,
}

impl Language {
    pub(super) fn of<'a>(sentences: impl Iterator<Item = &'a str>) -> Self {
        let lean = |word: &str| match word.to_lowercase().as_str() {
            "le" | "la" | "les" | "un" | "une" | "des" | "du" | "de" | "est" | "sont" | "et"
            | "pas" | "dans" | "pour" | "en" => 1,
            "the" | "is" | "are" | "and" | "of" | "to" | "not" | "in" | "for" | "with" => -1,
            _ => 0,
        };
        if sentences
            .flat_map(str::split_whitespace)
            .map(lean)
            .sum::<i32>()
            > 0
        {
            Self::French
        } else {
            Self::English
        }
    }

    pub(super) fn lexicon(self) -> &'static Lexicon {
        static ENGLISH: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::new(include_str!("english.txt"), Algorithm::English));
        static FRENCH: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::new(include_str!("french.txt"), Algorithm::French));
        if self == Self::French {
            &FRENCH
        } else {
            &ENGLISH
        }
    }
}

impl Lexicon {
    fn new(list: &'static str, algorithm: Algorithm) -> Self {
        let words = |name| section(list, name).flat_map(str::split_whitespace);
        let roles = [
            ("fillers", Role::Filler),
            ("links", Role::Link),
            ("negations", Role::Negation),
            ("exceptions", Role::Exception),
            ("markers", Role::Marker),
        ];
        let valued = |list, name| section(list, name).filter_map(|line| line.split_once(": "));
        let units = |(value, names): (&'static str, &'static str)| {
            let (size, dimension) = value.split_once(' ')?;
            let unit = (dimension, size.parse().ok()?);
            Some(names.split_whitespace().map(move |name| (name, unit)))
        };
        let phrases = |(sense, phrases): (&'static str, &'static str)| {
            phrases
                .split(", ")
                .map(move |phrase| (phrase.split(' ').collect(), sense))
        };
        let mut lexicon = Self {
            stemmer: Stemmer::create(algorithm),
            roles: roles
                .into_iter()
                .flat_map(|(name, role)| words(name).map(move |word| (word, role)))
                .collect(),
            synonyms: HashMap::default(),
            contrasts: Sets::default(),
            alternatives: Sets::default(),
            forms: HashMap::default(),
            stems: HashMap::default(),
            names: section(include_str!("names.txt"), "names")
                .flat_map(str::split_whitespace)
                .collect(),
            endings: words("endings").collect(),
            comparators: HashMap::default(),
            numbers: valued(list, "numbers")
                .flat_map(|(value, names)| {
                    names
                        .split(' ')
                        .filter_map(move |name| Some((name, value.parse().ok()?)))
                })
                .collect(),
            units: valued(list, "units")
                .chain(valued(include_str!("units.txt"), "units"))
                .filter_map(units)
                .flatten()
                .collect(),
            periods: valued(list, "periods")
                .filter_map(units)
                .flatten()
                .collect(),
            qualifiers: valued(list, "qualifiers")
                .flat_map(|(kind, names)| names.split(' ').map(move |name| (name, kind)))
                .collect(),
        };
        let comparators =
            valued(list, "comparators").chain(valued(include_str!("units.txt"), "comparators"));
        let mut comparators = Vec::<Comparator>::from_iter(comparators.flat_map(phrases));
        comparators.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len()));
        for (phrase, sense) in comparators {
            lexicon
                .comparators
                .entry(phrase.first().copied().unwrap_or_default())
                .or_default()
                .push((phrase, sense));
        }
        for line in section(list, "synonyms") {
            let stems: Vec<String> = line.split(' ').map(|word| lexicon.stem(word)).collect();
            lexicon.synonyms.extend(
                stems
                    .iter()
                    .cloned()
                    .zip(stems.first().into_iter().cycle().cloned()),
            );
        }
        lexicon.contrasts = Sets::read(list, "contrasts", &lexicon);
        lexicon.alternatives = Sets::read(list, "alternatives", &lexicon);
        for (name, class) in BY_FORM {
            words(name).for_each(|word| lexicon.forms.entry(word).or_default().push(class));
        }
        for (name, class) in BY_STEM {
            words(name).for_each(|word| {
                lexicon
                    .stems
                    .entry(lexicon.stem(word))
                    .or_default()
                    .push(class)
            });
        }
        lexicon
    }

    /// The same for a word's forms and synonyms.
    pub(super) fn stem(&self, word: &str) -> String {
        let mut stem = fold(&self.stemmer.stem(&word.to_lowercase()));
        // Text typed without accents keeps a final `e` that the French stemmer would have taken.
        if stem.len() > 4 && stem.ends_with('e') {
            stem.pop();
        }
        self.synonyms.get(&stem).cloned().unwrap_or(stem)
    }

    pub(super) fn role(&self, folded: &str) -> Option<Role> {
        self.roles.get(folded).copied()
    }

    pub(super) fn lists(&self, list: List, folded: &str) -> bool {
        self.forms
            .get(folded)
            .is_some_and(|lists| lists.contains(&list))
    }

    pub(super) fn lists_stem(&self, list: List, stem: &str) -> bool {
        self.stems
            .get(stem)
            .is_some_and(|lists| lists.contains(&list))
    }

    /// A spelling with capitals comes first: `Mb` is not `MB`.
    pub(super) fn unit(&self, token: &Token) -> Option<Unit> {
        self.units
            .get(token.written.as_str())
            .or_else(|| self.units.get(token.folded.as_str()))
            .copied()
    }

    /// The comparators that begin with this word. Those that follow their number begin with `_`.
    pub(super) fn comparators(&self, first: &str) -> &[Comparator] {
        self.comparators.get(first).map_or(&[], Vec::as_slice)
    }

    pub(super) fn sense_of(&self, phrase: &[&str]) -> Option<&'static str> {
        self.comparators(phrase.first()?)
            .iter()
            .find(|(known, _)| known == phrase)
            .map(|(_, sense)| *sense)
    }

    pub(super) fn is_name(&self, written: &str) -> bool {
        self.names.contains(written)
            || written.starts_with(char::is_uppercase)
                && self.names.contains(fold(written).as_str())
    }

    /// Whether any list has the word, or it ends as common words do.
    pub(super) fn is_common(&self, folded: &str) -> bool {
        let stem = self.stem(folded);
        self.endings.iter().any(|ending| folded.ends_with(ending))
            || [&self.contrasts.0, &self.alternatives.0]
                .iter()
                .any(|sets| sets.contains_key(&stem))
            || self.synonyms.contains_key(&stem)
            || self.stems.contains_key(&stem)
    }

    pub(super) fn are_alternatives(&self, one: &str, other: &str) -> bool {
        self.alternatives.share(one, other)
    }

    pub(super) fn are_opposed(&self, one: &str, other: &str) -> bool {
        let negates = |long: &str, short: &str| {
            short.len() > 2
                && long.strip_suffix(short).is_some_and(|prefix| {
                    ["un", "non", "dis", "in", "im", "de", "des"].contains(&prefix)
                })
        };
        self.contrasts.share(one, other) || negates(one, other) || negates(other, one)
    }

    /// The stem of `changed` for `unchanged`, and of `password` for `passwordless`.
    pub(super) fn affirmed(&self, word: &str) -> Option<String> {
        let rest = word
            .strip_prefix("un")
            .or(word.strip_prefix("non"))
            .or(word.strip_suffix("less"));
        rest.filter(|rest| rest.len() > 3)
            .map(|rest| self.stem(rest))
    }
}
