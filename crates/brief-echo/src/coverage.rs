//! What a plan does with each criterion of its brief.

use std::ops::Range;

use crate::cite::{Citation, Ids};

pub(crate) struct Coverage {
    /// One for each criterion, in the brief's order.
    pub(crate) fates: Vec<Fate>,
    /// The cited ids that the brief lacks.
    pub(crate) unknown: Vec<Written>,
}

/// Some words of the plan, and where they are.
#[derive(Debug, Clone)]
pub(crate) struct Written {
    pub(crate) text: String,
    /// In a block, an item's place is looked for only if a finding needs it.
    pub(crate) span: Option<Range<usize>>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Fate {
    pub(crate) mention: Mention,
    /// The indexes of the first steps that cite it.
    pub(crate) steps: Vec<usize>,
    pub(crate) altered: Option<Written>,
    pub(crate) deferred: Option<Deferred>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mention {
    #[default]
    None,
    /// Only the requirement above it is cited, or the plan cites only user stories.
    Vague,
    /// It is quoted or cited.
    Named,
}

#[derive(Debug, Clone)]
pub(crate) struct Deferred {
    pub(crate) passage: Written,
    pub(crate) has_reason: bool,
}

/// The worst that happens to a criterion.
pub(crate) enum Status<'a> {
    Carried,
    Unnamed,
    Deferred(&'a Written),
    DeferredWithoutReason(&'a Written),
    Altered(&'a Written),
    Dropped,
}

impl Coverage {
    pub(crate) fn new(criteria: usize) -> Self {
        Self {
            fates: vec![Fate::default(); criteria],
            unknown: Vec::new(),
        }
    }

    pub(crate) fn carry(&mut self, criteria: &[usize], mention: Mention) {
        for index in criteria {
            if let Some(fate) = self.fates.get_mut(*index) {
                fate.mention = fate.mention.max(mention);
            }
        }
    }

    /// Carries what a citation names.
    pub(crate) fn cite(&mut self, citation: &Citation, ids: &Ids<'_>) {
        for target in &citation.targets {
            let mention = if target.is_vague {
                Mention::Vague
            } else {
                Mention::Named
            };
            self.carry(ids.criteria(target), mention);
        }
    }

    pub(crate) fn add_unknown(&mut self, citation: &Citation, span: Option<&Range<usize>>) {
        for id in &citation.unknown {
            self.unknown.push(Written {
                text: id.clone(),
                span: span.cloned(),
            });
        }
    }

    pub(crate) fn alter(&mut self, criterion: usize, text: &str, span: Option<&Range<usize>>) {
        if let Some(fate) = self.fates.get_mut(criterion) {
            fate.altered.get_or_insert_with(|| Written {
                text: text.to_owned(),
                span: span.cloned(),
            });
        }
    }
}

impl Fate {
    pub(crate) fn status(&self) -> Status<'_> {
        if let Some(words) = &self.altered {
            return Status::Altered(words);
        }
        match (&self.deferred, self.mention) {
            (Some(deferred), Mention::None) if !deferred.has_reason => {
                Status::DeferredWithoutReason(&deferred.passage)
            }
            (Some(deferred), _) => Status::Deferred(&deferred.passage),
            (None, Mention::None) => Status::Dropped,
            (None, Mention::Vague) => Status::Unnamed,
            (None, Mention::Named) => Status::Carried,
        }
    }
}

impl Status<'_> {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Carried => "carried",
            Self::Unnamed => "unnamed",
            Self::Deferred(_) => "deferred",
            Self::Altered(_) => "altered",
            Self::Dropped | Self::DeferredWithoutReason(_) => "dropped",
        }
    }
}
