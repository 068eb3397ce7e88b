//! A brief's ids, and which criteria each stands for.

use std::ops::Range;

use foldhash::HashMap;
use gate_values::WordList;

use super::written::{LETTERED, WrittenId};
use crate::{
    brief::{Brief, Format},
    quote::{tokens, write_folded},
};

static LABELS: WordList = WordList::new(include_str!("../../data/plans/labels.txt"));

/// Prefixes that are a criterion's wherever they are found.
const COMMON_PREFIXES: [&str; 4] = ["fr", "nfr", "sc", "us"];
const MOST_NAME_TOKENS: usize = 40;

/// Some criteria, which [`Ids::criteria`] lists.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    places: Range<usize>,
    /// Whether the id is only that of the requirement above them, as Kiro's `2` is for `2.1`.
    pub(crate) is_vague: bool,
}

impl Target {
    /// From this one to that one, as in `AC-1..AC-3`. `None` if they are the wrong way round.
    pub(super) fn through(&self, last: &Self) -> Option<Self> {
        (self.places.start <= last.places.start).then_some(Self {
            places: self.places.start..last.places.end,
            is_vague: self.is_vague || last.is_vague,
        })
    }
}

pub(super) enum Lookup {
    Found(Target),
    /// It is written as a criterion's id, and the brief has none such.
    Unknown,
    /// It is something else, such as `UTF-8` or `T012`.
    Unrelated,
}

pub(crate) struct Ids<'a> {
    brief: &'a Brief,
    /// Each criterion's index: first those of `numbered`, in its order, then those with names.
    order: Vec<usize>,
    /// Each criterion's place in `order`.
    places: Vec<usize>,
    /// Prefixes and numbers, sorted, so that a range or a story is a run of them.
    numbered: Vec<(String, Vec<u32>)>,
    /// The wording of each name, and with `None`, of each of its beginnings.
    names: HashMap<String, Option<Target>>,
}

impl<'a> Ids<'a> {
    pub(crate) fn of(brief: &'a Brief) -> Self {
        let mut numbered = Vec::new();
        let mut named = Vec::new();
        for (index, criterion) in brief.criteria.iter().enumerate() {
            match WrittenId::at(&criterion.id) {
                Some(id) if id.text == criterion.id && brief.format != Format::OpenSpec => {
                    numbered.push(((id.prefix, id.numbers), index))
                }
                _ => named.push(index),
            }
        }
        numbered.sort_unstable();
        let (numbered, order) = numbered.into_iter().unzip();

        let mut ids = Self {
            brief,
            order,
            places: vec![0; brief.criteria.len()],
            numbered,
            names: HashMap::default(),
        };
        for index in named {
            ids.add_named(index);
        }
        for (place, index) in ids.order.iter().enumerate() {
            if let Some(own) = ids.places.get_mut(*index) {
                *own = place;
            }
        }
        ids
    }

    /// An OpenSpec requirement's name stands for its scenarios too, which follow it.
    fn add_named(&mut self, index: usize) {
        let Some(criterion) = self.brief.criteria.get(index) else {
            return;
        };
        let place = self.order.len();
        self.order.push(index);

        let group = criterion.group.as_ref().map(|group| &group.id);
        for name in [&criterion.id].into_iter().chain(group) {
            let name = name.trim_start_matches(|c: char| !c.is_alphanumeric());
            let mut wording = String::new();
            for token in tokens(name).take(MOST_NAME_TOKENS) {
                write_folded(name.get(token).unwrap_or_default(), &mut wording);
                wording.push(' ');
                self.names.entry(wording.clone()).or_default();
            }

            let target = self
                .names
                .entry(wording)
                .or_default()
                .get_or_insert(Target {
                    places: place..place,
                    is_vague: false,
                });
            if target.places.end == place {
                target.places.end += 1;
            }
        }
    }

    /// The indexes of a target's criteria in the brief.
    pub(crate) fn criteria(&self, target: &Target) -> &[usize] {
        self.order.get(target.places.clone()).unwrap_or_default()
    }

    pub(crate) fn target_of(&self, criterion: usize) -> Option<Target> {
        let place = *self.places.get(criterion)?;
        Some(Target {
            places: place..place + 1,
            is_vague: false,
        })
    }

    pub(super) fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// The longest name that a text begins with, and its length.
    pub(super) fn name_at(&self, text: &str) -> Option<(Target, usize)> {
        let mut wording = String::new();
        let mut longest = None;
        for token in tokens(text) {
            write_folded(text.get(token.clone())?, &mut wording);
            wording.push(' ');
            match self.names.get(&wording) {
                Some(Some(target)) => longest = Some((target.clone(), token.end)),
                Some(None) => {}
                None => break,
            }
        }
        longest
    }

    pub(super) fn look_up(&self, id: &WrittenId<'_>) -> Lookup {
        let prefix = id.prefix.as_str();
        if prefix.is_empty() || LABELS.contains(prefix) {
            return self.look_up_labelled(id);
        }
        // "Gives us 2 days" cites no story.
        let is_lower_case = id.text.starts_with(char::is_lowercase);
        if is_lower_case && id.is_spaced {
            return Lookup::Unrelated;
        }

        match self.find(prefix, &id.numbers) {
            Some(target) => Lookup::Found(target),
            None if is_lower_case || id.is_spaced => Lookup::Unrelated,
            None if self.has_prefix(prefix) || self.is_foreign(prefix) => Lookup::Unknown,
            None => Lookup::Unrelated,
        }
    }

    /// `AC-2`, `#2` and `criterion 2` all find `2` or `AC2`. The last two also find `FR-002`, in a
    /// brief that has no other prefix.
    fn look_up_labelled(&self, id: &WrittenId<'_>) -> Lookup {
        let is_abbreviation = matches!(id.prefix.as_str(), "ac" | "acs" | "ca");
        let only_prefix = match (self.numbered.first(), self.numbered.last()) {
            (Some((first, _)), Some((last, _))) if first == last && !is_abbreviation => first,
            _ => "",
        };

        let prefixes = [id.prefix.as_str(), "", "ac", "ca", only_prefix];
        let found = prefixes
            .iter()
            .find_map(|prefix| self.find(prefix, &id.numbers));
        found.map_or(Lookup::Unknown, Lookup::Found)
    }

    /// The criterion with this number, else those under it. `2a` is a point of `2`.
    fn find(&self, prefix: &str, numbers: &[u32]) -> Option<Target> {
        let start = self
            .numbered
            .partition_point(|(own, path)| (own.as_str(), path.as_slice()) < (prefix, numbers));
        let from_start = self.numbered.get(start..)?;
        let under =
            from_start.partition_point(|(own, path)| own == prefix && path.starts_with(numbers));

        if under == 0 {
            let (last, above) = numbers.split_last()?;
            return (*last >= LETTERED).then(|| self.find(prefix, above))?;
        }
        let is_exact = from_start.first()?.1 == numbers;
        Some(Target {
            places: start..start + if is_exact { 1 } else { under },
            // A story is spec-kit's only way to cite its scenarios.
            is_vague: !is_exact && prefix != "us",
        })
    }

    fn has_prefix(&self, prefix: &str) -> bool {
        let found = self
            .numbered
            .binary_search_by(|(own, _)| own.as_str().cmp(prefix));
        found.is_ok()
    }

    /// Whether the prefix can only be that of another brief. A BMAD story may cite its PRD.
    fn is_foreign(&self, prefix: &str) -> bool {
        COMMON_PREFIXES.contains(&prefix) && self.brief.format != Format::Bmad
    }
}
