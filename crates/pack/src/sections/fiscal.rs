//! The tax returns that were checked, and what people said of them.

use std::collections::BTreeMap;

use gate_core::{Digest, GateError, Lang, Text, say};
use gate_events::{fiscal::SIGN_OFFS_STREAM, investigations};
use gate_values::{Amount, json, text};
use serde_json::Value;

use super::{Contents, checks::result, events};
use crate::{
    Secrets,
    entry::{Check, Entry, checks},
    files::{Copier, LARGEST_COPY},
    invoices::read_amount,
    page::{Cell, PageSection, Style::*, Table},
    words,
};

const CHECK_COLUMNS: [Text; 6] = [
    Text::new("When", "Date"),
    Text::new("Return", "Déclaration"),
    Text::new("Period", "Période"),
    Text::new("Prepared", "Préparée"),
    Text::new("Filed", "Déposée"),
    Text::new("Result", "Résultat"),
];
const BOX_COLUMNS: [Text; 2] = [Text::new("Box", "Case"), Text::new("Amount", "Montant")];
const VAT_COLUMNS: [Text; 4] = [
    Text::new("Box", "Case"),
    Text::new("Prepared", "Préparé"),
    Text::new("Books", "Comptes"),
    Text::new("Invoices", "Factures"),
];
/// The key under which a box holds its tax, beside its base.
const TAX: Text = Text::new(" tax", " taxe");

/// The boxes of each return, by its digest. Only one that is written in JSON has any, since an
/// accountant has no program to open it.
pub(crate) type Returns = BTreeMap<Digest, Vec<TaxBox>>;

pub(crate) struct TaxBox {
    name: String,
    amount: Amount,
}

pub(crate) async fn read_returns(
    entries: &[Entry],
    copier: &Copier<'_>,
) -> Result<Returns, GateError> {
    let mut returns = Returns::new();
    for check in checks(entries).filter(|check| check.is_of_tax_return()) {
        for file in check.artifacts() {
            if file.input == "snapshot" || returns.contains_key(&file.digest) {
                continue;
            }
            let bytes = copier.originals.open(file, LARGEST_COPY).await?;
            let boxes = bytes.and_then(|bytes| read_boxes(&bytes, copier.secrets));
            returns.insert(file.digest, boxes.unwrap_or_default());
        }
    }
    Ok(returns)
}

fn read_boxes(bytes: &[u8], secrets: &Secrets) -> Option<Vec<TaxBox>> {
    let text = text::decode(bytes).ok()?;
    let masked = secrets.mask(&text);
    let document = json::Document::parse(&masked).ok()?;
    boxes_under("", document.value())
}

/// `{"08": {"base": 100, "tax": 20}}` gives the boxes `08 base` and `08 tax`. If any value is no
/// amount, there are none: a return is shown whole or not at all.
fn boxes_under(name: &str, value: &Value) -> Option<Vec<TaxBox>> {
    let amount = match value {
        Value::Null => return Some(Vec::new()),
        Value::Object(fields) => {
            let mut boxes = Vec::new();
            for (key, value) in fields {
                boxes.extend(boxes_under(format!("{name} {key}").trim(), value)?);
            }
            return Some(boxes);
        }
        Value::String(text) => read_amount(text)?,
        other => other.to_string().parse().ok()?,
    };
    let name = name.to_owned();
    Some(vec![TaxBox { name, amount }])
}

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let mut section =
        PageSection::new("fiscal", say!(lang, "Tax returns", "Déclarations fiscales"));
    let rows = checks(pack.entries)
        .filter(|check| check.is_of_tax_return())
        .map(|check| check_row(check, pack));
    section.table(Table::new(CHECK_COLUMNS, lang, rows));

    for check in checks(pack.entries).filter(|check| check.gate() == "vat") {
        let summary = &check.record.outcome.summary;
        let boxes = summary.get("boxes").and_then(Value::as_object);
        let rows = boxes.into_iter().flatten();
        let rows = rows.map(|(name, compared)| compared_row(name, compared, lang));
        let period = check.period().unwrap_or_default();
        let file = check.record.input("prepared");
        let name = file.map_or("", |file| file.name.as_str());
        let heading = say!(
            lang,
            "{name} against the books of {period}",
            "{name} et les comptes de {period}"
        );
        section.titled_table(heading, Table::new(VAT_COLUMNS, lang, rows));
    }

    for (digest, boxes) in &pack.returns {
        let name = pack.copies.get(digest).map_or("", |copy| &copy.name);
        let rows = boxes.iter().map(|tax_box| box_row(tax_box, lang));
        let heading = format!("{name} ({})", digest.short(12));
        section.titled_table(heading, Table::new(BOX_COLUMNS, lang, rows));
    }

    section.titled_table(
        say!(
            lang,
            "Investigations and sign-offs",
            "Enquêtes et validations d'expert"
        ),
        events::of_streams(pack, &[investigations::STREAM, SIGN_OFFS_STREAM]),
    );
    section.if_no_table(say!(
        lang,
        "No return was checked.",
        "Aucune déclaration n'a été contrôlée."
    ));
    section
}

fn check_row(check: Check<'_>, pack: &Contents<'_>) -> [Cell; 6] {
    let lang = pack.lang;
    let declaration = check.record.declaration().unwrap_or_default();
    let gate = words::gate(check.gate(), lang);
    let period = match check.period() {
        Some(period) => Short.of(period),
        None => Quiet.of(say!(lang, "not stated", "non précisée")),
    };
    let file = |input| match check.record.input(input) {
        Some(file) => pack.file(&file.name, file.digest).into(),
        None => Cell::default(),
    };
    [
        pack.when(check.entry),
        Cell::from_iter([Strong.of(declaration), Quiet.of(gate)]),
        period.into(),
        file("prepared"),
        file("filed"),
        result(check, lang),
    ]
}

/// A box of a `vat` check's summary, with the invoices that fill it.
fn compared_row(name: &str, compared: &Value, lang: Lang) -> [Cell; 4] {
    let amount = |value: &Value| value.as_str()?.parse::<Amount>().ok();
    let figure = |key: &str| match amount(&compared[key]) {
        Some(amount) => Number.of(&amount).into(),
        None => Cell::default(),
    };
    let invoices = compared["invoices"].as_array().into_iter().flatten();
    let invoices = invoices.filter_map(|invoice| {
        let share = lang.number(amount(&invoice["amount"])?);
        Some(Plain.of(words::pair(invoice["ref"].as_str()?, &share, lang)))
    });
    [
        Plain.of(name).into(),
        figure("prepared"),
        figure("books"),
        Cell::from_iter(invoices),
    ]
}

fn box_row(tax_box: &TaxBox, lang: Lang) -> [Cell; 2] {
    let name = tax_box.name.replace(TAX.get(Lang::En), TAX.get(lang));
    [Plain.of(name).into(), Number.of(&tax_box.amount).into()]
}
