//! What is known of English and French, from the word lists beside this file.

use std::{collections::HashMap, sync::LazyLock};

use rust_stemmers::{Algorithm, Stemmer};

use super::tokens::fold;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    English,
    French,
}

/// The lines of a list under one `[heading]`.
fn section(list: &'static str, name: &str) -> impl Iterator<Item = &'static str> {
    let lines = list
        .lines()
        .skip_while(move |line| line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) != Some(name))
        .skip(1);
    lines.take_while(|line| !line.starts_with('[')).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub(super) struct Lexicon {
    stemmer: Stemmer,
    /// Function words, by their folded form.
    roles: HashMap<&'static str, Role>,
    /// The stem of the word that stands for all its synonyms.
    synonyms: HashMap<String, String>,
    /// The sets of words that exclude each other, by stem.
    contrasts: HashMap<String, Vec<usize>>,
    denials: Vec<String>,
    pub(super) comparators: Vec<(Vec<&'static str>, &'static str)>,
    pub(super) numbers: HashMap<&'static str, f64>,
    /// Each unit's dimension, and its size in it.
    pub(super) units: HashMap<&'static str, (&'static str, f64)>,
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
            "le" | "la" | "les" | "un" | "une" | "des" | "du" | "de" | "est" | "sont" | "et" | "pas" | "dans"
            | "pour" | "en" => 1,
            "the" | "is" | "are" | "and" | "of" | "to" | "not" | "in" | "for" | "with" => -1,
            _ => 0,
        };
        if sentences.flat_map(str::split_whitespace).map(lean).sum::<i32>() > 0 { Self::French } else { Self::English }
    }

    pub(super) fn lexicon(self) -> &'static Lexicon {
        static ENGLISH: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::new(include_str!("english.txt"), Algorithm::English));
        static FRENCH: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::new(include_str!("french.txt"), Algorithm::French));
        if self == Self::French { &FRENCH } else { &ENGLISH }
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
        let units = [list, include_str!("units.txt")].into_iter().flat_map(|list| valued(list, "units")).filter_map(
            |(value, names)| {
                let (size, dimension) = value.split_once(' ')?;
                let unit = (dimension, size.parse().ok()?);
                Some(names.split_whitespace().map(move |name| (name, unit)))
            },
        );
        let phrases = |(sense, phrases): (&'static str, &'static str)| {
            phrases.split(", ").map(move |phrase| (phrase.split(' ').collect(), sense))
        };
        let mut lexicon = Self {
            stemmer: Stemmer::create(algorithm),
            roles: roles.into_iter().flat_map(|(name, role)| words(name).map(move |word| (word, role))).collect(),
            synonyms: HashMap::new(),
            contrasts: HashMap::new(),
            denials: Vec::new(),
            comparators: valued(list, "comparators")
                .chain(valued(include_str!("units.txt"), "comparators"))
                .flat_map(phrases)
                .collect(),
            numbers: valued(list, "numbers")
                .flat_map(|(value, names)| names.split(' ').filter_map(move |name| Some((name, value.parse().ok()?))))
                .collect(),
            units: units.flatten().collect(),
        };
        lexicon.comparators.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len()));
        for line in section(list, "synonyms") {
            let stems: Vec<String> = line.split(' ').map(|word| lexicon.stem(word)).collect();
            lexicon.synonyms.extend(stems.iter().cloned().zip(stems.first().into_iter().cycle().cloned()));
        }
        for (set, line) in section(list, "contrasts").enumerate() {
            for word in line.split(' ') {
                lexicon.contrasts.entry(lexicon.stem(word)).or_default().push(set);
            }
        }
        lexicon.denials = words("denials").map(|word| lexicon.stem(word)).collect();
        lexicon
    }

    /// The same for a word's forms and synonyms.
    pub(super) fn stem(&self, word: &str) -> String {
        let stem = fold(&self.stemmer.stem(&word.to_lowercase()));
        // Text typed without accents keeps a final `e` that the French stemmer would have taken.
        let stem = stem.strip_suffix('e').filter(|short| short.len() > 3).map_or(stem.clone(), str::to_owned);
        self.synonyms.get(&stem).cloned().unwrap_or(stem)
    }

    pub(super) fn role(&self, folded: &str) -> Option<Role> {
        self.roles.get(folded).copied()
    }

    /// Whether the word negates by its meaning, as "refuse" or "unchanged" do.
    pub(super) fn denies(&self, stem: &str) -> bool {
        self.denials.iter().any(|denial| denial == stem)
    }

    pub(super) fn are_opposed(&self, one: &str, other: &str) -> bool {
        let negates = |long: &str, short: &str| {
            short.len() > 2
                && long
                    .strip_suffix(short)
                    .is_some_and(|prefix| ["un", "non", "dis", "in", "im", "de", "des"].contains(&prefix))
        };
        let sets = |stem| self.contrasts.get(stem).into_iter().flatten();
        one != other
            && (sets(one).any(|set| sets(other).any(|its| its == set)) || negates(one, other) || negates(other, one))
    }

    /// The stem of `changed` for `unchanged`.
    pub(super) fn affirmed(&self, word: &str) -> Option<String> {
        word.strip_prefix("un").or(word.strip_prefix("non")).filter(|rest| rest.len() > 3).map(|rest| self.stem(rest))
    }
}
