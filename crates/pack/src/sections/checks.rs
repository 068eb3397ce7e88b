//! Every check of the books and of the agents' work, with its findings.

use std::collections::HashMap;

use gate_core::{Finding, Lang, Mode, Severity, Text, Timestamp, say};
use gate_events::{
    acknowledgements::{self, AckEvent},
    matches,
    summaries::ExtractedField,
};

use super::{Contents, events};
use crate::{
    entry::{Body, Check, Entry, file_name},
    page::{Cell, PageSection, Span, Style::*, Table},
    words,
};

const CHECK_COLUMNS: [Text; 5] = [
    Text::new("When", "Date"),
    Text::new("Check", "Contrôle"),
    Text::new("Result", "Résultat"),
    Text::new("Figures", "Chiffres"),
    Text::new("Files read", "Fichiers lus"),
];
const FINDING_COLUMNS: [Text; 5] = [
    Text::new("When", "Date"),
    Text::new("Check", "Contrôle"),
    Text::new("Weight", "Gravité"),
    Text::new("Finding", "Constat"),
    Text::new("Explanation", "Justification"),
];

pub(super) fn section(pack: &Contents<'_>) -> PageSection {
    let lang = pack.lang;
    let title = say!(lang, "Coherence checks", "Contrôles de cohérence");
    let mut section = PageSection::new("checks", title);
    section.paragraph(Quiet.of(say!(
        lang,
        "Every check is listed, also one that failed and was then made again.",
        "Tous les contrôles sont listés, y compris ceux qui ont échoué puis ont été refaits."
    )));

    let (of_books, of_work): (Vec<_>, Vec<_>) = pack
        .checks()
        .partition(|check| check.is_of_book_gate() && check.is_of_real_books(&pack.drills));
    section.titled_table(
        say!(lang, "Checks of the books", "Contrôles des comptes"),
        table(pack, of_books),
    );
    section.titled_table(
        say!(
            lang,
            "Checks of the agents' work, and of drills",
            "Contrôles du travail des agents et des exercices"
        ),
        table(pack, of_work),
    );
    section.titled_table(say!(lang, "Findings", "Constats"), findings_table(pack));
    section.titled_table(
        say!(
            lang,
            "Explanations and matches by hand",
            "Justifications et rapprochements manuels"
        ),
        events::of_streams(pack, &[acknowledgements::STREAM, matches::STREAM]),
    );
    section.if_no_table(say!(
        lang,
        "No check was recorded.",
        "Aucun contrôle n'a été enregistré."
    ));
    section
}

pub(super) fn table<'e>(pack: &Contents<'_>, checks: impl IntoIterator<Item = Check<'e>>) -> Table {
    let rows = checks.into_iter().map(|check| check_row(check, pack));
    Table::new(CHECK_COLUMNS, pack.lang, rows)
}

fn check_row(check: Check<'_>, pack: &Contents<'_>) -> [Cell; 5] {
    let name = words::gate(check.gate(), pack.lang);
    let question = words::question(check.gate(), pack.lang).unwrap_or_default();
    [
        pack.when(check.entry),
        Cell::from_iter([Strong.of(name), Quiet.of(question)]),
        result(check, pack.lang),
        figures(check, pack),
        pack.files_read(check),
    ]
}

/// The verdict, and how much stands behind it.
pub(super) fn result(check: Check<'_>, lang: Lang) -> Cell {
    let mut cell = Cell::from(words::verdict(check.verdict(), lang));
    if check.record.mode != Mode::Enforce {
        cell.push(Quiet.of(say!(
            lang,
            "for information: it blocked nothing",
            "à titre indicatif, sans blocage"
        )));
    }
    if let Some(error) = &check.record.error {
        cell.push(Quiet.of(say!(
            lang,
            "{error}",
            "Cause (message technique, en anglais)\u{a0}: {error}"
        )));
    }
    if !check.findings().is_empty() {
        let count = lang.number(check.findings().len());
        cell.push(Quiet.of(say!(lang, "Findings: {count}", "Constats\u{a0}: {count}")));
    }
    if check.unlisted_findings() > 0 {
        let count = lang.number(check.unlisted_findings());
        cell.push(Quiet.of(say!(
            lang,
            "More, not recorded: {count}",
            "Autres, non consignés\u{a0}: {count}"
        )));
    }
    cell
}

/// What the check's summary says, as far as a reader can use it.
fn figures(check: Check<'_>, pack: &Contents<'_>) -> Cell {
    let lang = pack.lang;
    let mut cell = Cell::default();
    if let Some(days) = check.days() {
        let from = lang.date(days.from);
        let to = lang.date(days.to);
        cell.push(Plain.of(say!(
            lang,
            "Period: {from} – {to}",
            "Période\u{a0}: {from} – {to}"
        )));
    }

    for (name, value) in &check.record.outcome.summary {
        let is_period = name == "from" || name == "to";
        let has_label = words::field(name, lang).is_some();
        if has_label
            && !is_period
            && !value.is_array()
            && let Some(figure) = events::field(name, value, pack)
        {
            cell.push(Plain.of(figure));
        }
    }

    if let Some(reconciled) = check.reconciled() {
        if let Some(bank) = &reconciled.bank_balance {
            let amount = lang.number(&bank.closing);
            cell.push(Plain.of(say!(
                lang,
                "Closing balance at the bank: {amount}",
                "Solde final en banque\u{a0}: {amount}"
            )));
        }
        let amount = lang.number(&reconciled.book_balance.closing);
        cell.push(Plain.of(say!(
            lang,
            "Closing balance in the books: {amount}",
            "Solde final en comptabilité\u{a0}: {amount}"
        )));
    }

    for field in check.extracted_fields() {
        cell.push(extracted_field(field, lang));
    }
    cell
}

/// A value as its source prints it, or else as it was claimed.
fn extracted_field(field: &ExtractedField, lang: Lang) -> Span {
    let label = &field_label(&field.name, lang);
    match &field.anchor {
        Some(anchor) => Plain.of(words::pair(label, &anchor.text, lang)),
        None => {
            let claim = words::pair(label, words::plain_text(&field.value), lang);
            Bad.of(say!(lang, "{claim} (not found)", "{claim} (introuvable)"))
        }
    }
}

/// `lines.0.amount` gives `Line 1, amount`. A name that is not known stays as it is.
fn field_label(name: &str, lang: Lang) -> String {
    if let Some((index, field)) = name
        .strip_prefix("lines.")
        .and_then(|rest| rest.split_once('.'))
        && let Ok(index) = index.parse::<u32>()
    {
        let number = u64::from(index) + 1;
        let field = match field {
            "amount" => Text::new("amount", "montant").get(lang),
            "description" => Text::new("description", "désignation").get(lang),
            "price" => Text::new("unit price", "prix unitaire").get(lang),
            other => other,
        };
        return say!(lang, "Line {number}, {field}", "Ligne {number}, {field}");
    }
    words::field(name, lang).unwrap_or(name).to_owned()
}

/// The acknowledgements in force, by finding: the reason, and when it was given.
type Explanations<'a> = HashMap<&'a str, (&'a str, Timestamp)>;

fn explanations(entries: &[Entry]) -> Explanations<'_> {
    let mut in_force = Explanations::new();
    for entry in entries {
        match &entry.body {
            Body::Acknowledgement(AckEvent::FindingAcknowledgedEvent { finding, reason }) => {
                in_force.insert(finding, (reason, entry.at));
            }
            Body::Acknowledgement(AckEvent::AcknowledgementRevokedEvent { finding }) => {
                in_force.remove(finding.as_str());
            }
            _ => {}
        }
    }
    in_force
}

fn findings_table(pack: &Contents<'_>) -> Table {
    let lang = pack.lang;
    let explanations = explanations(pack.entries);
    let mut rows = Vec::new();
    for check in pack.checks() {
        for finding in check.findings() {
            let explanation = match explanations.get(finding.id.as_str()) {
                Some((reason, at)) => Cell::from_iter([Plain.of(reason), Quiet.of(pack.time(*at))]),
                None => Plain
                    .of(finding.acknowledged.as_deref().unwrap_or_default())
                    .into(),
            };
            rows.push([
                pack.when(check.entry),
                Plain.of(words::gate(check.gate(), lang)).into(),
                weight(finding, lang).into(),
                describe(finding, check, pack),
                explanation,
            ]);
        }
    }
    Table::new(FINDING_COLUMNS, lang, rows)
}

fn weight(finding: &Finding, lang: Lang) -> Span {
    if finding.acknowledged.is_some() {
        return Good.of(say!(lang, "explained", "justifié"));
    }
    match finding.severity {
        Severity::Error => Bad.of(say!(lang, "error", "erreur")),
        Severity::Warning => Warning.of(say!(lang, "warning", "avertissement")),
        Severity::Info => Quiet.of(say!(lang, "note", "remarque")),
    }
}

/// The rule's title, the message and the place.
fn describe(finding: &Finding, check: Check<'_>, pack: &Contents<'_>) -> Cell {
    let lang = pack.lang;
    let rule = pack
        .request
        .rules
        .iter()
        .find(|rule| rule.id == finding.rule);
    let title = rule.map_or(finding.rule.as_str(), |rule| rule.title.get(lang));

    let mut message = finding.message.clone();
    if check.record.scope.lang != lang {
        message = say!(
            lang,
            "As recorded: {message}",
            "Texte d'origine\u{a0}: {message}"
        );
    }

    let artifact = finding.location.artifact.as_deref().unwrap_or_default();
    let mut place = file_name(artifact).to_owned();
    if let Some(line) = finding.location.line {
        place += &say!(lang, ", line {line}", ", ligne {line}");
    }
    Cell::from_iter([Strong.of(title), Plain.of(message), Quiet.of(place)])
}
