//! What the extractor says that it found.

use gate_core::{Artifact, GateError, Location};
use gate_values::{
    answer,
    json::{self, Document},
    text,
};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    role::Role,
    value::{Kind, Value},
};

const MOST_BYTES: u64 = 4 << 20;
const MOST_CLAIMS: usize = 1000;

#[derive(Debug, Clone)]
pub(crate) struct Claim {
    pub name: String,
    pub kind: Kind,
    pub role: Option<Role>,
    /// As it was given.
    pub written: String,
    /// `None` if it cannot be read as its kind.
    pub value: Option<Value>,
    pub page: Option<u32>,
    pub quote: Option<String>,
    /// Claims of one group are about one bank transaction.
    pub group: String,
    pub at: Location,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stated {
    name: Option<String>,
    kind: Option<String>,
    value: Json,
    currency: Option<String>,
    page: Json,
    quote: Option<String>,
    #[serde(alias = "transaction")]
    group: Json,
}

pub(crate) struct Claims {
    pub fields: Vec<Claim>,
    /// Pointers of the map under which the extractor's JSON has nothing.
    pub absent: Vec<String>,
}

impl Claims {
    pub(crate) fn read(claims: &Artifact, map: Option<&Artifact>) -> Result<Self, GateError> {
        let refuse = |why: &str| GateError::Input(format!("{}: {why}", claims.name()));
        let (root, mut absent) = (read_json(claims)?, Vec::new());
        let stated = match map {
            Some(map) => mapped(&root, map, &mut absent)?,
            None => {
                let (list, base) = root
                    .get("fields")
                    .map_or((&root, ""), |fields| (fields, "/fields"));
                let list = list.as_array().ok_or_else(|| {
                    refuse("it has no list `fields`; for an extractor's own JSON, give `--map`")
                })?;
                let one = |(rank, field)| {
                    let stated = Stated::deserialize(field)
                        .map_err(|error| refuse(&format!("{base}/{rank}: {error}")))?;
                    Ok((format!("{base}/{rank}"), stated))
                };
                list.iter()
                    .enumerate()
                    .map(one)
                    .collect::<Result<_, GateError>>()?
            }
        };
        match stated.len() {
            0 => return Err(refuse("it claims no field, so there is nothing to check")),
            1..=MOST_CLAIMS => {}
            _ => {
                return Err(GateError::Limit(format!(
                    "{} claims more than {MOST_CLAIMS} fields",
                    claims.name()
                )));
            }
        }
        let through = map
            .map(|map| format!(", as {} maps it", map.name()))
            .unwrap_or_default();
        let claim = |(pointer, stated): (String, Stated)| {
            stated
                .into_claim(Location::new(claims.name()).pointer(&pointer))
                .map_err(|why| refuse(&format!("{pointer}{through}: {why}")))
        };
        Ok(Self {
            fields: stated.into_iter().map(claim).collect::<Result<_, _>>()?,
            absent,
        })
    }
}

impl Stated {
    fn into_claim(self, at: Location) -> Result<Claim, String> {
        let name = self
            .name
            .filter(|name| !name.trim().is_empty())
            .ok_or("it has no `name`")?;
        let (parent, last) = name.rsplit_once(['.', '/']).unwrap_or(("", &name));
        let given = self.kind.map(|kind| {
            Kind::deserialize(Json::from(
                kind.trim().to_lowercase().replace(['-', ' '], "_"),
            ))
        });
        // A role fixes the kind, or calling a total `text` would dodge its role.
        let role = Role::named(last).filter(|_| parent.is_empty());
        let given = given
            .transpose()
            .map_err(|error| format!("its `kind`: {error}"))?;
        let kind = role
            .map(Role::kind)
            .or(given)
            .ok_or("it has no `kind`: one of amount, date, reference, iban, vat_id and text")?;
        let plain = |value: &Json| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let page = (!self.page.is_null()).then(|| {
            plain(&self.page)
                .trim()
                .parse()
                .map_err(|_| "its `page` is not a number")
        });
        let written = plain(&self.value);
        let is_scalar = self.value.is_string() || self.value.is_number();
        Ok(Claim {
            group: if self.group.is_null() {
                group_of(&name).to_owned()
            } else {
                plain(&self.group)
            },
            value: Value::read(kind, &written, self.currency.as_deref()).filter(|_| is_scalar),
            page: page.transpose()?,
            quote: self.quote.filter(|quote| !quote.trim().is_empty()),
            name,
            kind,
            role,
            written,
            at,
        })
    }
}

/// `payment.amount.value` is of `payment`, and `items[2].amount` of `items[2]`.
fn group_of(name: &str) -> &str {
    let mut ends = name
        .match_indices(['.', '/'])
        .filter(|(end, _)| *end > 0)
        .filter_map(|(end, _)| name.get(..end));
    let item = ends.clone().find(|start| {
        start
            .trim_end_matches(']')
            .ends_with(|c: char| c.is_ascii_digit())
    });
    item.or_else(|| ends.next()).unwrap_or_default()
}

fn read_json(artifact: &Artifact) -> Result<Json, GateError> {
    let refuse =
        |why: &dyn std::fmt::Display| GateError::Input(format!("{}: {why}", artifact.name()));
    let bytes = artifact.read(MOST_BYTES)?;
    let text = text::decode(&bytes).map_err(|error| refuse(&error))?;
    match Document::parse(&text) {
        // The next program might take the one that was not checked.
        Ok(document) => document
            .repeated_keys()
            .first()
            .map_or(Ok(document.value().clone()), |key| {
                Err(refuse(&format_args!("{key} is given twice")))
            }),
        Err(error) => answer::whole(&text).ok_or_else(|| refuse(&error)),
    }
}

/// A map is `{POINTER: KIND}` or `{POINTER: {"kind", "name"}}`, and `*` in a pointer stands for every item.
fn mapped(
    root: &Json,
    map: &Artifact,
    absent: &mut Vec<String>,
) -> Result<Vec<(String, Stated)>, GateError> {
    let refuse = |why: &str| GateError::Input(format!("{}: {why}", map.name()));
    let Json::Object(entries) = read_json(map)? else {
        return Err(refuse("it must be an object, from JSON pointer to kind"));
    };
    let mut stated = Vec::new();
    for (pattern, entry) in &entries {
        let steps = pattern.strip_prefix('/').ok_or_else(|| {
            refuse(&format!(
                "`{pattern}` is not a JSON pointer, such as /total"
            ))
        })?;
        let pointers = steps
            .split('/')
            .fold(vec![String::new()], |pointers, step| {
                let under = |pointer: &String| match root.pointer(pointer) {
                    Some(Json::Array(items)) if step == "*" => (0..items.len())
                        .map(|rank| format!("{pointer}/{rank}"))
                        .collect(),
                    Some(Json::Object(fields)) if step == "*" => {
                        fields.keys().map(|key| json::child(pointer, key)).collect()
                    }
                    _ => vec![format!("{pointer}/{step}")],
                };
                pointers.iter().flat_map(under).collect()
            });
        for pointer in pointers {
            let given = |key: &str| entry.get(key).and_then(Json::as_str).map(str::to_owned);
            let (parent, last) = pointer.rsplit_once('/').unwrap_or_default();
            // A line's `total` is not the invoice's.
            let is_item = pointer.split('/').any(|step| step.parse::<usize>().is_ok());
            let name =
                given("name").unwrap_or_else(|| if is_item { &pointer } else { last }.to_owned());
            let mut field = match root.pointer(&pointer) {
                Some(Json::Null) => continue,
                Some(field) if field.get("value").is_some() => Stated::deserialize(field)
                    .map_err(|error| refuse(&format!("{pointer}: {error}")))?,
                Some(value) => Stated {
                    value: value.clone(),
                    ..Stated::default()
                },
                None => {
                    absent.push(pointer);
                    continue;
                }
            };
            let item = pointer
                .rmatch_indices('/')
                .filter_map(|(end, _)| pointer.get(..end))
                .find(|above| {
                    above
                        .rsplit('/')
                        .next()
                        .is_some_and(|step| step.parse::<usize>().is_ok())
                });
            (field.name, field.kind) = (
                Some(name),
                given("kind").or(entry.as_str().map(str::to_owned)),
            );
            field.group = item.unwrap_or(if is_item { parent } else { "" }).into();
            stated.push((pointer, field));
        }
    }
    Ok(stated)
}
