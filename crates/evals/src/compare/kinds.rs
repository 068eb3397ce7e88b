//! What a field holds: as the settings say, or else as its name suggests.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

const REFERENCES: &str = "number no nr num numero numéro ref reference référence id code account compte iban bic siren \
    siret sku phone tel telephone téléphone mobile fax zip postcode version";
/// Each of these names a reference only if it is the whole name.
const DOCUMENTS: &str = "invoice facture order commande";
const RATES: &str = "rate taux percent percentage pourcentage pct";
/// They outweigh a reference's word, as in `account_balance` and `number_of_items`.
const MEASURES: &str = "amount montant total price prix balance solde net gross ht ttc quantity quantité qty count of date";

/// What a field holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FieldKind {
    /// A number: `1.250` is a decimal, and `20` is `20 %`.
    Amount,
    /// A day, or an instant.
    Date,
    /// A text in which every digit and sign counts: `2026.10` is not `2026.1`.
    Reference,
}

/// How a field's values are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    As(FieldKind),
    /// Its name says that it is a percentage, with or without the sign.
    Rate,
    /// Its name says that it is no reference.
    Measure,
    ByShape,
}

impl Reading {
    /// From the last key of a pointer.
    pub(super) fn of_name(pointer: &str) -> Self {
        let (mut name, mut is_in_word) = (String::new(), false);
        for c in pointer.rsplit('/').next().unwrap_or_default().chars() {
            name.extend((is_in_word && c.is_uppercase()).then_some(' '));
            name.extend(c.to_lowercase());
            is_in_word = c.is_lowercase();
        }
        let has = |known: &str| {
            name.split(|c: char| !c.is_alphabetic())
                .any(|word| known.split(' ').any(|it| it == word))
        };
        if has(RATES) {
            Self::Rate
        } else if has(MEASURES) {
            Self::Measure
        } else if has(REFERENCES) || DOCUMENTS.split(' ').any(|document| document == name) {
            Self::As(FieldKind::Reference)
        } else {
            Self::ByShape
        }
    }
}

/// For `#[serde(deserialize_with)]`. TOML reads the key `lines.account` as a table within a table.
pub(super) fn by_field<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<String, FieldKind>, D::Error> {
    let (mut kinds, mut pending) = (
        BTreeMap::new(),
        Vec::from_iter(BTreeMap::<String, Value>::deserialize(from)?),
    );
    while let Some((name, value)) = pending.pop() {
        match value {
            Value::Object(inner) => pending.extend(
                inner
                    .into_iter()
                    .map(|(key, value)| (format!("{name}.{key}"), value)),
            ),
            kind => drop(kinds.insert(name, FieldKind::deserialize(kind).map_err(Error::custom)?)),
        }
    }
    Ok(kinds)
}
