//! What the extractor says that it found.

mod map;

use std::fmt::Display;

use gate_core::{Artifact, GateError, Location};
use gate_values::{answer, json::Document, text};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    drafts::DraftClaims,
    role::Role,
    value::{Kind, Value},
};

const MOST_BYTES: u64 = 4 << 20;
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
    pub page: Option<u32>,
    pub quote: Option<String>,
    /// Claims of one group are about one bank transaction, or one line of a bill.
    pub group: String,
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
}

/// A field as JSON gives it, before it is checked.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a field, as an object")]
struct RawClaim {
    name: Option<String>,
    kind: Option<String>,
    value: Json,
    currency: Option<String>,
    page: Json,
    quote: Option<String>,
    #[serde(alias = "transaction")]
    group: Json,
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
            fields,
            absent,
            drafts: Vec::new(),
        })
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
            currency: currency.map(str::to_owned),
            ..RawClaim::default()
        };
        let mut claim = raw.into_claim(location)?;
        for other in spellings.iter().skip(1) {
            let value = Value::read(claim.kind, other, currency);
            claim.alternatives.extend(value);
        }
        Ok(claim)
    }

    /// Its value, then the alternatives.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.value.iter().chain(&self.alternatives)
    }

    /// `total`, or in a draft `FA-42, total`.
    pub(crate) fn label(&self) -> String {
        match &self.draft {
            Some(title) => format!("{title}, {}", self.name),
            None => self.name.clone(),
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

    let mut claims = Vec::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let pointer = format!("{base}/{index}");
        let raw = RawClaim::deserialize(item)
            .map_err(|error| invalid(file, format!("{pointer}: {error}")))?;
        claims.push((pointer, raw));
    }
    Ok(claims)
}

impl RawClaim {
    fn into_claim(self, location: Location) -> Result<Claim, String> {
        let name = not_blank(self.name).ok_or("it has no `name`")?;
        let role = Role::named(&name);

        // A role fixes the kind, or calling a total `text` would dodge its role.
        let given_kind = self.kind.as_deref().map(read_kind).transpose()?;
        let kind = role
            .map(Role::kind)
            .or(given_kind)
            .ok_or("it has no `kind`: one of amount, number, percent, date, reference, iban, vat_id and text")?;

        let written = unquoted(&self.value);
        let value = match self.value {
            Json::String(_) | Json::Number(_) => {
                Value::read(kind, &written, self.currency.as_deref())
            }
            _ => None,
        };
        let group = match &self.group {
            Json::Null => group_of(&name).to_owned(),
            given => unquoted(given),
        };

        Ok(Claim {
            page: read_page(&self.page)?,
            quote: not_blank(self.quote),
            name,
            kind,
            role,
            written,
            value,
            alternatives: Vec::new(),
            draft: None,
            group,
            location,
        })
    }
}

/// `payment.amount.value` is of `payment`, and `bank.items[2].amount` of `bank.items[2]`.
fn group_of(name: &str) -> &str {
    let mut ancestors = name
        .match_indices(['.', '/'])
        .filter(|(end, _)| *end > 0)
        .filter_map(|(end, _)| name.get(..end));
    let is_item = |path: &&str| {
        path.trim_end_matches(']')
            .ends_with(|c: char| c.is_ascii_digit())
    };

    let item = ancestors.clone().find(is_item);
    item.or_else(|| ancestors.next()).unwrap_or_default()
}

/// `vat_id` may be written `VAT id` or `vat-id`.
fn read_kind(written: &str) -> Result<Kind, String> {
    let name = written.trim().to_lowercase().replace(['-', ' '], "_");
    Kind::deserialize(Json::from(name)).map_err(|error| format!("its `kind`: {error}"))
}

fn read_page(page: &Json) -> Result<Option<u32>, &'static str> {
    if page.is_null() {
        return Ok(None);
    }
    match unquoted(page).trim().parse() {
        Ok(number) => Ok(Some(number)),
        Err(_) => Err("its `page` is not a number"),
    }
}

fn unquoted(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn not_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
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
