use std::collections::{BTreeMap, btree_map};

use gate_core::{Digest, GateError};
use gate_values::{Amount, json, text};
use serde_json::Value;

use super::{Contents, checks, events};
use crate::{
    entry::Entry,
    files::{Files, LARGEST_COPY},
    page::{Cell, Section, Style::*, Table},
    words,
};

const GATES: [&str; 2] = ["filing", "parity"];

/// The boxes of each return that is written in JSON, which an accountant has no program to open.
pub(crate) type Sheets = BTreeMap<Digest, Vec<(String, Amount)>>;

pub(crate) async fn boxes(entries: &[Entry], files: &Files<'_>) -> Result<Sheets, GateError> {
    let mut sheets = Sheets::new();
    for file in entries
        .iter()
        .filter(|entry| entry.is_check_of(&GATES))
        .flat_map(Entry::artifacts)
    {
        let btree_map::Entry::Vacant(place) = sheets.entry(file.digest) else {
            continue;
        };
        let bytes = files
            .shelf
            .open(&file, LARGEST_COPY)
            .await?
            .unwrap_or_default();
        let text = text::decode(&bytes).unwrap_or_default();
        let read = json::Document::parse(&files.secrets.mask(&text))
            .ok()
            .and_then(|it| amounts("", it.value()));
        place.insert(read.unwrap_or_default());
    }
    Ok(sheets)
}

/// A sheet is shown whole or not at all.
fn amounts(name: &str, value: &Value) -> Option<Vec<(String, Amount)>> {
    let amount = match value {
        Value::Null => return Some(Vec::new()),
        Value::Object(fields) => {
            let parts = fields
                .iter()
                .map(|(key, value)| amounts(format!("{name} {key}").trim(), value));
            return parts
                .collect::<Option<Vec<_>>>()
                .map(|parts| parts.concat());
        }
        Value::String(text) => text
            .parse()
            .ok()
            .or_else(|| Amount::read(text, None).ok())?,
        other => other.to_string().parse().ok()?,
    };
    Some(vec![(name.to_owned(), amount)])
}

pub(super) fn section(pack: &Contents<'_>) -> Section {
    let lang = pack.lang;
    let mut section = Section::new("fiscal", lang.pick("Tax returns", "Déclarations fiscales"));
    let row = |check: &Entry| {
        let file = |input| {
            check
                .input(input)
                .map(|file| pack.file(&file.name, file.digest))
                .into_iter()
                .collect()
        };
        let period = match check.text("/settings/period") {
            "" => Quiet.of(lang.pick("not stated", "non précisée")),
            period => Short.of(period),
        };
        let what = [
            Strong.of(check.text("/settings/declaration")),
            Quiet.of(words::gate(check.text("/gate"), lang)),
        ];
        [
            pack.when(check),
            Cell::from_iter(what),
            period.into(),
            file("prepared"),
            file("filed"),
            checks::result(check, pack),
        ]
    };
    let head = lang.pick(
        "When|Return|Period|Prepared|Filed|Result",
        "Date|Déclaration|Période|Préparée|Déposée|Résultat",
    );
    section.table(
        "",
        Table::new(
            head,
            pack.entries
                .iter()
                .filter(|entry| entry.is_check_of(&GATES))
                .map(row),
        ),
    );
    for (digest, boxes) in &pack.sheets {
        let name = pack.copies.get(digest).map_or("", |copy| &copy.name);
        let row = |(name, amount): &(String, Amount)| {
            [
                Plain
                    .of(name.replace(" tax", lang.pick(" tax", " taxe")))
                    .into(),
                Number.of(amount).into(),
            ]
        };
        let heading = format!("{name} ({})", digest.short(12));
        section.table(
            &heading,
            Table::new(
                lang.pick("Box|Amount", "Case|Montant"),
                boxes.iter().map(row),
            ),
        );
    }
    let answers = events::table(pack, |entry| {
        ["__investigations__", "__sign_offs__"].contains(&entry.session())
    });
    section.table(
        lang.pick(
            "Investigations and sign-offs",
            "Enquêtes et validations d'expert",
        ),
        answers,
    );
    section.or_else(lang.pick(
        "No return was checked.",
        "Aucune déclaration n'a été contrôlée.",
    ))
}
