//! The boxes and their invoices, as findings, tables and a summary.

use std::collections::BTreeMap;

use gate_core::{ColumnKind, Finding, Lang, Location, Rule, Table, Text, say};
use gate_dolibarr::Invoice;
use gate_values::Amount;
use serde_json::{Map, Value, json};

use super::{
    books::Books,
    declaration::{BookBox, Declaration, box_names},
    entries::Entries,
    rules,
    timing::tax_date,
};
use crate::fiscal::{
    boxes::{Boxes, plain},
    form::CA3,
};

const MOST_NAMED: usize = 5;

/// `FA-1, FA-2, FA-3, FA-4, FA-5 and 7 more`
pub(super) fn listed(invoices: &[&Invoice], lang: Lang) -> String {
    let named = invoices.iter().take(MOST_NAMED);
    let named = Vec::from_iter(named.map(|invoice| invoice.reference.as_str())).join(", ");
    match invoices.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => say!(lang, "{named} and {more} more", "{named} et {more} de plus"),
    }
}

/// Names the invoices that are in doubt, or in no box.
pub(super) fn uncounted(
    entries: &Entries<'_>,
    books: &Books<'_>,
    place: &Location,
    lang: Lang,
) -> Vec<Finding> {
    let finding = |rule: &Rule, invoices: &[&Invoice], cause: &str, message: String| {
        let pointer = invoices.first().map_or("", |invoice| &invoice.pointer);
        let amounts = Vec::from_iter(
            invoices
                .iter()
                .map(|it| (&it.reference, it.total.to_string())),
        );
        Finding::worded(rule, message, lang)
            .at(place.clone().pointer(pointer))
            .occurrences(invoices.len() as u64)
            .identified_by(json!([cause, amounts]).to_string())
    };

    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for (invoice, doubt) in &entries.unclassified {
        let party = books.party_name(invoice);
        by_cause.entry((*doubt, party)).or_default().push(*invoice);
    }

    let mut findings = Vec::new();
    for ((doubt, party), invoices) in by_cause {
        let mut named = listed(&invoices, lang);
        if !party.is_empty() {
            named = format!("{named} ({party})");
        }
        let cause = doubt.cause(lang);
        let message = say!(lang, "{named}: {cause}", "{named} : {cause}");
        let found = finding(
            &rules::UNCLASSIFIED,
            &invoices,
            &json!(doubt).to_string(),
            message,
        );
        findings.push(found.help(doubt.remedy(lang)));
    }

    for (rule, invoices) in [
        (&rules::DRAFT, &entries.drafts),
        (&rules::LEFT_OUT, &entries.left_out),
    ] {
        if !invoices.is_empty() {
            let named = listed(invoices, lang);
            let message = say!(lang, "in no box: {named}", "dans aucune case : {named}");
            findings.push(finding(rule, invoices, "", message));
        }
    }
    findings
}

/// A box that holds an amount on either side.
pub(super) struct Row<'a> {
    name: String,
    prepared: Option<Amount>,
    books: Amount,
    detail: Option<&'a BookBox<'a>>,
}

pub(super) fn rows<'a>(prepared: &Boxes, declaration: &'a Declaration<'a>) -> Vec<Row<'a>> {
    let mut euros = declaration.with_totals();
    let mut rows = Vec::new();
    for name in box_names() {
        let row = Row {
            prepared: prepared.euros(&name).cloned(),
            books: euros.remove(name.as_str()).unwrap_or_default(),
            detail: declaration.boxes.get(&name),
            name,
        };
        let is_prepared = row.prepared.as_ref().is_some_and(|euros| !euros.is_zero());
        if is_prepared || !row.books.is_zero() || row.detail.is_some() {
            rows.push(row);
        }
    }
    rows
}

pub(super) fn boxes_summary(rows: &[Row<'_>]) -> Value {
    let mut boxes = Map::new();
    for row in rows {
        let mut fields = Map::new();
        fields.insert(
            "prepared".to_owned(),
            json!(row.prepared.as_ref().map(plain)),
        );
        fields.insert("books".to_owned(), plain(&row.books).into());
        if let Some(detail) = row.detail {
            let invoices = detail.invoices.iter().map(
                |(invoice, amount)| json!({"ref": invoice.reference, "amount": amount.to_string()}),
            );
            fields.insert("exact".to_owned(), detail.exact.to_string().into());
            fields.insert("declared".to_owned(), detail.declared.to_string().into());
            fields.insert("invoices".to_owned(), invoices.collect());
        }
        boxes.insert(row.name.clone(), fields.into());
    }
    boxes.into()
}

pub(super) fn unclassified_summary(entries: &Entries<'_>) -> Value {
    let all = entries.unclassified.iter();
    all.map(|(invoice, doubt)| json!({"ref": invoice.reference, "cause": doubt}))
        .collect()
}

/// The whole return, then each box's invoices.
pub(super) fn tables(rows: &[Row<'_>], books: &Books<'_>, lang: Lang) -> Vec<Table> {
    let columns = [
        (Text::new("Box", "Case").get(lang), ColumnKind::Text),
        (Text::new("Label", "Libellé").get(lang), ColumnKind::Text),
        (
            Text::new("Prepared", "Préparé").get(lang),
            ColumnKind::Number,
        ),
        (Text::new("Books", "Comptes").get(lang), ColumnKind::Number),
        (
            Text::new("Difference", "Écart").get(lang),
            ColumnKind::Number,
        ),
    ];
    let mut overview = Table::new(say!(lang, "Boxes, in euros", "Cases, en euros"), columns);
    for row in rows {
        let difference = match &row.prepared {
            Some(prepared) => plain(&(prepared.clone() - &row.books)),
            // A total that may stay blank is no difference.
            None if row.detail.is_none() => String::new(),
            None => plain(&-row.books.clone()),
        };
        overview.rows.push(vec![
            row.name.clone(),
            label(&row.name, lang),
            row.prepared.as_ref().map(plain).unwrap_or_default(),
            plain(&row.books),
            difference,
        ]);
    }

    let mut tables = vec![overview];
    for row in rows {
        if let Some(detail) = row.detail {
            tables.push(invoices_table(&row.name, detail, books, lang));
        }
    }
    tables
}

fn invoices_table(name: &str, detail: &BookBox<'_>, books: &Books<'_>, lang: Lang) -> Table {
    let columns = [
        (Text::new("Invoice", "Facture").get(lang), ColumnKind::Text),
        (Text::new("Date", "Date").get(lang), ColumnKind::Text),
        (Text::new("Party", "Tiers").get(lang), ColumnKind::Text),
        (
            Text::new("In this box", "Dans cette case").get(lang),
            ColumnKind::Number,
        ),
    ];
    let title = match label(name, lang) {
        label if label.is_empty() => say!(lang, "Box {name}", "Case {name}"),
        label => say!(lang, "Box {name}: {label}", "Case {name} : {label}"),
    };
    let plain_row =
        |title, amount: &Amount| vec![title, String::new(), String::new(), amount.to_string()];

    let mut table = Table::new(title, columns);
    for (invoice, amount) in &detail.invoices {
        table.rows.push(vec![
            invoice.reference.clone(),
            tax_date(invoice)
                .map(|date| lang.date(date))
                .unwrap_or_default(),
            books.party_name(invoice).to_owned(),
            amount.to_string(),
        ]);
    }
    if !detail.declared.is_zero() {
        let title = say!(lang, "From no invoice", "Hors factures");
        table.rows.push(plain_row(title, &detail.declared));
    }
    table.footer = plain_row("Total".to_owned(), &detail.exact);
    table
}

fn label(name: &str, lang: Lang) -> String {
    let base = name.strip_suffix(" base");
    if let Some(rate) = CA3.rate(base.unwrap_or(name)) {
        let rate = lang.number(rate.to_string().trim_end_matches('0').trim_end_matches('.'));
        return match base {
            Some(_) => say!(lang, "Base at {rate} %", "Base à {rate} %"),
            None => say!(lang, "VAT at {rate} %", "TVA à {rate} %"),
        };
    }
    let label = CA3.line(name).and_then(|line| line.label);
    label.map_or("", |label| label.get(lang)).to_owned()
}
