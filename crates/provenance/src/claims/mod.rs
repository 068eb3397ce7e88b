//! What the extractor says that it found.

mod formula;
mod map;
mod raw;

use std::fmt::Display;

use gate_core::{Artifact, GateError, Location, Phrase, phrase};
use gate_values::{answer, json::Document, text};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    Source,
    drafts::DraftClaims,
    role::{LooseRole, Role},
    value::{Kind, Value},
};
pub(crate) use formula::{Formula, Operation};
use raw::RawClaim;

const MOST_BYTES: u64 = 4 << 20;
/// The keys of a claims file. `gate dolibarr claims` writes the last four, to say which bill it is.
const FILE_KEYS: [&str; 6] = ["fields", "$schema", "ref", "supplier", "original", "folder"];
pub(crate) const MOST_CLAIMS: usize = 1000;

#[derive(Debug, Clone)]
pub(crate) struct Claim {
    pub name: String,
    pub kind: Kind,
    pub role: Option<Role>,
    /// As it was given.
    pub written: String,
    /// `None` if it cannot be read as its kind.
    pub value: Option<Value>,
    /// Other ways in which a drafted value may be printed. A file of claims gives none.
    pub alternatives: Vec<Value>,
    /// The title of the draft that it is part of.
    pub draft: Option<String>,
    /// The source that it cites.
    pub source: Option<String>,
    pub page: Option<u32>,
    pub quote: Option<String>,
    /// Claims of one group are about one bank transaction, or one line of a bill.
    pub group: String,
    /// Whether its group is a row in any document, as one that is given or a list's item is. A mere
    /// prefix, as in `seller.name`, is a row only among transactions.
    pub is_in_row: bool,
    pub formula: Option<Formula>,
    /// Whether it is an amount that another claim is worked out from.
    pub is_operand: bool,
    /// In the file of claims.
    pub location: Location,
}

#[derive(Default)]
pub(crate) struct Claims {
    pub fields: Vec<Claim>,
    /// Pointers of the map under which the extractor's JSON has nothing.
    pub absent: Vec<String>,
    /// Which fields must anchor in one source. With none, each may anchor in any.
    pub drafts: Vec<DraftClaims>,
    /// The fields that have a formula, each after its operands.
    pub derived: Vec<usize>,
}

impl Claims {
    pub(crate) fn read(file: &Artifact, map: Option<&Artifact>) -> Result<Self, GateError> {
        let root = read_json(file)?;
        let mut absent = Vec::new();
        let raw_claims = match map {
            Some(map) => map::apply(map, &root, &mut absent)?,
            None => listed(file, &root)?,
        };

        if raw_claims.is_empty() {
            let why = "it claims no field, so there is nothing to check";
            return Err(invalid(file, why));
        }
        if raw_claims.len() > MOST_CLAIMS {
            let message = format!("{} claims more than {MOST_CLAIMS} fields", file.name());
            return Err(GateError::Limit(message));
        }

        let through_map = match map {
            Some(map) => format!(", as {} maps it", map.name()),
            None => String::new(),
        };
        let mut fields = Vec::with_capacity(raw_claims.len());
        for (pointer, raw) in raw_claims {
            let claim = raw
                .into_claim(Location::new(file.name()).pointer(&pointer))
                .map_err(|why| invalid(file, format!("{pointer}{through_map}: {why}")))?;
            fields.push(claim);
        }
        Ok(Self {
            derived: formula::link(&mut fields).map_err(|why| invalid(file, why))?,
            fields,
            absent,
            drafts: Vec::new(),
        })
    }

    /// Gives each cited source its full name: `a.pdf` is `in/a.pdf` or `mail.eml#a.pdf`, if no
    /// other source ends so.
    pub(crate) fn complete_citations(&mut self, sources: &[Source]) {
        for cited in self
            .fields
            .iter_mut()
            .filter_map(|claim| claim.source.as_mut())
        {
            let short = cited.trim().trim_start_matches("./");
            let ends_so = |name: &&str| {
                name.strip_suffix(short)
                    .is_some_and(|start| start.is_empty() || start.ends_with(['/', '\\', '#']))
            };
            let names = sources.iter().map(|source| source.name.as_str());
            if let [only] = Vec::from_iter(names.filter(ends_so)).as_slice() {
                *cited = (*only).to_owned();
            }
        }
    }
}

impl Claim {
    /// A value that may be printed in any of these ways.
    pub(crate) fn drafted(
        name: &str,
        kind: &str,
        spellings: &[String],
        currency: Option<&str>,
        location: Location,
    ) -> Result<Self, String> {
        let raw = RawClaim {
            name: Some(name.to_owned()),
            kind: Some(kind.to_owned()),
            value: spellings.first().cloned().unwrap_or_default().into(),
            currency: currency
                .filter(|_| kind == Kind::Amount.name())
                .map(str::to_owned),
            ..RawClaim::default()
        };
        let mut claim = raw.into_claim(location)?;
        for other in spellings.iter().skip(1) {
            let value = Value::read(claim.kind, other, currency);
            claim.alternatives.extend(value);
        }
        Ok(claim)
    }

    /// The `tax` of a row is that row's, and not the document's.
    pub(crate) fn loose_role(&self) -> Option<LooseRole> {
        let may_have_one = self.kind == Kind::Amount && !self.is_in_row;
        may_have_one.then(|| LooseRole::named(&self.name)).flatten()
    }

    /// Its value, then the alternatives.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.value.iter().chain(&self.alternatives)
    }

    /// Whether it may anchor in that source. To cite a mail is to cite its attachments too.
    pub(crate) fn allows(&self, source: &str) -> bool {
        self.source.as_ref().is_none_or(|cited| {
            let rest = source.strip_prefix(cited);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
        })
    }

    /// `total`, or in a draft `FA-42, total`.
    pub(crate) fn label(&self) -> Phrase {
        let name = self.worded_name();
        match &self.draft {
            Some(title) => phrase!("{title}, {name}", "{title}, {name:#}"),
            None => name,
        }
    }

    /// A name that the user chose stays as it is. A draft's names are the gate's own.
    pub(crate) fn worded_name(&self) -> Phrase {
        match crate::drafts::name_in_french(&self.name) {
            Some(french) if self.draft.is_some() => Phrase::new(self.name.clone(), french),
            _ => self.name.clone().into(),
        }
    }
}

/// The items of `{"fields": […]}` or of a bare list, each with its JSON pointer.
fn listed(file: &Artifact, root: &Json) -> Result<Vec<(String, RawClaim)>, GateError> {
    let (list, base) = match root.get("fields") {
        Some(fields) => (fields, "/fields"),
        None => (root, ""),
    };
    let Some(items) = list.as_array() else {
        let why = "it has no list `fields`; for an extractor's own JSON, give `--map`";
        return Err(invalid(file, why));
    };

    let mut keys = root
        .as_object()
        .into_iter()
        .flat_map(|object| object.keys());
    if let Some(key) = keys.find(|key| !FILE_KEYS.contains(&key.as_str())) {
        let why = format!(
            "`{key}` stands beside `fields`, where nothing is checked: claim it or remove it"
        );
        return Err(invalid(file, why));
    }

    let mut claims = Vec::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let pointer = format!("{base}/{index}");
        let raw = RawClaim::deserialize(item)
            .map_err(|error| invalid(file, format!("{pointer}: {error}")))?;
        claims.push((pointer, raw));
    }
    Ok(claims)
}

/// Plain JSON, or a model's answer that has it in a fence.
fn read_json(file: &Artifact) -> Result<Json, GateError> {
    let bytes = file.read(MOST_BYTES)?;
    let text = text::decode(&bytes).map_err(|error| invalid(file, error))?;

    let document = match Document::parse(&text) {
        Ok(document) => document,
        Err(error) => return answer::whole(&text).ok_or_else(|| invalid(file, error)),
    };
    // The next program might take the one that was not checked.
    if let Some(key) = document.repeated_keys().first() {
        return Err(invalid(file, format!("{key} is given twice")));
    }
    Ok(document.value().clone())
}

fn invalid(file: &Artifact, why: impl Display) -> GateError {
    GateError::Input(format!("{}: {why}", file.name()))
}
