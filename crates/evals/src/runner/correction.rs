//! What a person says that an atom got wrong, checked before anything is written.

use gate_core::{Artifact, GateError};
use gate_events::atoms::{Action, Item};
use serde_json::json;

use super::{Answer, Atom, Rejection};

/// A corrected or rejected item, as a person describes it. A rejected request fills in the gaps.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Correction {
    /// What the atom should have answered.
    pub answer: Answer,
    /// The person who adds the case.
    pub by: String,
    /// The document that the atom was given.
    pub input: Option<Artifact>,
    /// The request that was rejected. Its reason, person and session take precedence.
    pub rejection: Option<Rejection>,
    /// Why the atom's answer would not do.
    pub reason: Option<String>,
    /// Whether the item was rejected rather than corrected. With a `rejection`, it always was.
    pub rejected: bool,
    /// The item's id. By default, the case's name.
    pub item: Option<String>,
    /// The case's name. By default, the item's id, else the input's name.
    pub case: Option<String>,
    /// Whether the case may replace one of the same name.
    pub replace: bool,
}

/// A correction with nothing left open, for [`Atom::add`].
#[derive(Debug, Clone)]
pub struct NewCase {
    pub(super) name: String,
    pub(super) input: Artifact,
    pub(super) answer: Answer,
    pub(super) reason: Option<String>,
    pub(super) replace: bool,
    item: Option<String>,
    rejected: bool,
    by: String,
    rejection: Option<Rejection>,
}

impl Correction {
    /// A correction that replaces no case. It still needs an `input` or a `rejection`.
    pub fn new(answer: Answer, by: impl Into<String>) -> Self {
        Self {
            answer,
            by: by.into(),
            input: None,
            rejection: None,
            reason: None,
            rejected: false,
            item: None,
            case: None,
            replace: false,
        }
    }

    /// Applies the defaults. Fails if something is missing, or if the request is about other work.
    pub fn into_case(self, atom: &Atom) -> Result<NewCase, GateError> {
        let item = self.item_id()?;
        let rejection = self.rejection.as_ref();
        if let Some(other) = rejection.and_then(|rejection| rejection.atom.as_ref())
            && *other != atom.name
        {
            return Err(GateError::Input(format!(
                "the request is about the atom `{other}`, not `{}`",
                atom.name
            )));
        }

        let Some(input) = self.input.or_else(|| rejection?.input()) else {
            return Err(refusal(
                "the request does not show which document the atom was given; name it with \
                 `--input`",
            ));
        };

        let mut answer = self.answer;
        if let Answer::Fixed { output, .. } = &mut answer
            && output.is_none()
        {
            let shown = rejection.and_then(Rejection::output);
            *output = Some(shown.ok_or_else(Answer::no_output)?);
        }

        let Some(name) = self.case.or_else(|| item.clone()).or_else(|| stem(&input)) else {
            return Err(refusal("name the case with `--case` or `--item`"));
        };

        let reason = match rejection {
            Some(rejection) => Some(rejection.reason.trim()),
            None => self.reason.as_deref().map(str::trim),
        };
        if reason == Some("") {
            return Err(refusal("the reason is empty"));
        }

        Ok(NewCase {
            name,
            input,
            answer,
            reason: reason.map(str::to_owned),
            replace: self.replace,
            item,
            rejected: self.rejected || self.rejection.is_some(),
            by: self.by,
            rejection: self.rejection,
        })
    }

    fn item_id(&self) -> Result<Option<String>, GateError> {
        let given = gate_values::name::optional(json!(self.item))
            .map_err(|error| GateError::Input(format!("`--item`: {error}")))?;
        let requested = self
            .rejection
            .as_ref()
            .and_then(|rejection| rejection.item.clone());
        if self.item.is_some() && requested.is_some() && given != requested {
            return Err(refusal("the request is about another item"));
        }
        Ok(requested.or(given))
    }
}

impl NewCase {
    /// The item for the ladder, once the case has its final name.
    pub(super) fn item(&self, atom: &str, case: &str) -> Item {
        let action = if self.rejected {
            Action::Rejected
        } else {
            Action::Corrected
        };
        let mut item = Item::new(atom, self.item.as_deref().unwrap_or(case), action);
        item.manual = true;
        item.reason = self.reason.clone();
        match &self.rejection {
            Some(rejection) => {
                item.by = rejection.by.clone();
                item.session = Some(rejection.session.clone());
            }
            None => item.by = Some(self.by.clone()),
        }
        item
    }

    /// The answer to a request that names its atom has recorded the item by itself.
    pub(super) fn is_counted(&self) -> bool {
        self.rejection
            .as_ref()
            .is_some_and(|rejection| rejection.atom.is_some())
    }
}

fn stem(file: &Artifact) -> Option<String> {
    let name = file.file_name()?;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    Some(stem.to_owned())
}

fn refusal(message: &str) -> GateError {
    GateError::Input(message.to_owned())
}
