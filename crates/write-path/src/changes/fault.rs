//! A change, worded and placed.

use gate_core::{Lang, say};

use super::{Change, ChangeKind, Subject};
use crate::{
    cell::Cell,
    report::{Fault, Side},
    snapshot::{Key, Record, Snapshot},
    unknown::{self, Difference},
    wording::{self, about},
};

impl<'p> Change<'_, 'p> {
    /// Words it, and ends with `ending`.
    pub fn fault(
        &self,
        before: &Snapshot<'p>,
        after: &Snapshot<'p>,
        ending: &str,
        lang: Lang,
    ) -> Fault {
        let record = self.record;
        let cells = &record.cells;
        let removed = matches!(self.kind, ChangeKind::Removed);
        // People know an invoice by the number that it had, unless that was a draft's.
        let known = before
            .invoices
            .get(&record.key)
            .is_some_and(|old| removed || old.was_validated(before.profile));
        let subject = match self.subject {
            Subject::Party => cells.text("name").to_owned(),
            Subject::Bank | Subject::BankLink => {
                say!(lang, "bank line {}", "écriture bancaire {}", record.key.id)
            }
            Subject::Account => say!(lang, "account {}", "compte {}", name_or_id(record)),
            Subject::PartyAccount | Subject::Credit => {
                let key = Key::new("", cells.text("party"));
                let party = after.parties.get(&key).or(before.parties.get(&key));
                party.map_or(key.id, |party| name_or_id(party).to_owned())
            }
            Subject::Salary | Subject::SalaryPayment => {
                say!(lang, "salary {}", "salaire {}", record.key.id)
            }
            Subject::Listed => format!("{}, {}", record.key.ledger, name_or_id(record)),
            Subject::Section => format!("`{}`", record.key.id),
            _ if known => before.name(&record.key),
            _ => after.name(&record.key),
        };
        let message = about(&subject, &format!("{}{ending}", self.words(lang)), lang);

        // Acknowledgements are stored under this identity, so the names that `{:?}` prints must
        // stay.
        let (what, pointer) = match &self.kind {
            ChangeKind::Field(field, was, is) => (
                format!("{:?} {}\0{was}\0{is}", field.line, field.name),
                field.pointer(record, after.profile),
            ),
            ChangeKind::Unknown(line, differences) => {
                let holder = wording::holder(record, *line, after.profile);
                let first = differences.first().map_or("", |[pointer, ..]| pointer);
                (
                    format!("{line:?} {differences:?}"),
                    format!("{holder}{first}"),
                )
            }
            // These are known by all that they hold, since an id says little of them.
            other
                if matches!(
                    self.subject,
                    Subject::Section | Subject::PartyAccount | Subject::BankLink
                ) =>
            {
                let values = Vec::from_iter(cells.by_name.values().map(Cell::to_string));
                (
                    format!("{other:?} {values:?} {:?}", cells.unknown),
                    record.pointer.clone(),
                )
            }
            other => (format!("{other:?}"), record.pointer.clone()),
        };
        let content = ["id", "name", "md5", "total", "amount"].map(|name| {
            cells
                .by_name
                .get(name)
                .map(Cell::to_string)
                .unwrap_or_default()
        });
        let identity = format!(
            "{:?}\0{}/{}\0{}\0{what}",
            self.subject,
            record.key.ledger,
            record.key.id,
            content.join("\0")
        );
        Fault {
            message,
            identity,
            side: if removed { Side::Before } else { Side::After },
            pointer,
        }
    }

    fn words(&self, lang: Lang) -> String {
        let cells = &self.record.cells;
        let id = cells.text("id");
        let name = cells.text("name");
        let field = if matches!(self.subject, Subject::Invoice | Subject::Credit) {
            "total"
        } else {
            "amount"
        };
        let amount = lang.number(cells.amount(field));
        let thing = match self.subject {
            Subject::Invoice => say!(lang, "an invoice of {amount}", "une facture de {amount}"),
            Subject::Party => say!(lang, "a third party", "un tiers"),
            Subject::Payment | Subject::SalaryPayment => say!(
                lang,
                "payment {id} of {amount}",
                "le règlement {id} de {amount}"
            ),
            Subject::Bank => say!(lang, "a movement of {amount}", "un mouvement de {amount}"),
            Subject::File => say!(lang, "the file {name}", "le fichier {name}"),
            Subject::Account | Subject::PartyAccount => {
                let iban = wording::shortened(cells.text("iban"));
                say!(lang, "the bank account {iban}", "le compte bancaire {iban}")
            }
            Subject::BankLink => {
                let kind = wording::shortened(cells.text("type"));
                say!(lang, "a link of type {kind}", "un lien de type {kind}")
            }
            Subject::Credit => say!(lang, "a credit of {amount}", "un crédit de {amount}"),
            Subject::Salary => say!(lang, "a salary of {amount}", "un salaire de {amount}"),
            Subject::Listed => say!(lang, "a record", "une fiche"),
            Subject::Section => say!(
                lang,
                "a part that the profile does not know",
                "une partie inconnue du profil"
            ),
        };
        match &self.kind {
            ChangeKind::Added => say!(lang, "{thing} was added", "{thing} en plus"),
            ChangeKind::Removed => say!(lang, "{thing} vanished", "{thing} a disparu"),
            ChangeKind::Replaced => say!(lang, "{thing} was replaced", "{thing} a été remplacé"),
            ChangeKind::Field(field, was, is) => {
                let was = field.show(was, lang);
                let is = field.show(is, lang);
                let label = match self.subject {
                    Subject::Invoice if field.name == "total" && field.line.is_none() => {
                        String::new()
                    }
                    Subject::Payment | Subject::SalaryPayment => {
                        format!("{id}, {} ", field.label(lang))
                    }
                    Subject::Credit => format!("{thing}, {} ", field.label(lang)),
                    _ => format!("{} ", field.label(lang)),
                };
                say!(
                    lang,
                    "{label}{was} became {is}",
                    "{label}{was} est devenu {is}"
                )
            }
            ChangeKind::Unknown(line, differences) => unknown_words(*line, differences, lang),
            ChangeKind::LineCount(was, is) => {
                say!(
                    lang,
                    "the lines went from {was} to {is}",
                    "les lignes passent de {was} à {is}"
                )
            }
            ChangeKind::Phase(was, is) => {
                let was = wording::phase(*was, lang);
                let is = wording::phase(*is, lang);
                say!(
                    lang,
                    "went from {was} to {is}",
                    "passe de « {was} » à « {is} »"
                )
            }
            ChangeKind::ClosedUnpaid(due) if cells.is_set("closing_reason") => {
                let due = lang.number(due);
                let reason = wording::shortened(cells.text("closing_reason"));
                say!(
                    lang,
                    "was closed with {due} written off ({reason})",
                    "a été classée avec un abandon de {due} ({reason})"
                )
            }
            ChangeKind::ClosedUnpaid(due) => {
                let due = lang.number(due);
                say!(
                    lang,
                    "was marked as paid with {due} still due",
                    "a été classée payée avec un reste dû de {due}"
                )
            }
            ChangeKind::Unnumbered => say!(
                lang,
                "left draft with no number",
                "a quitté l'état de brouillon sans numéro"
            ),
        }
    }
}

fn name_or_id<'a>(record: &'a Record<'_>) -> &'a str {
    match record.cells.text("name") {
        "" => &record.key.id,
        name => name,
    }
}

/// The first few differences, and how many others there are.
fn unknown_words(line: Option<usize>, differences: &[Difference<'_>], lang: Lang) -> String {
    const SHOWN: usize = 3;

    let value = |text: &str| match text {
        "" => say!(lang, "(none)", "(vide)"),
        _ => wording::shortened(text),
    };
    let mut parts = Vec::new();
    if let Some(line) = line {
        parts.push(say!(lang, "line {}", "ligne {}", line + 1));
    }
    for [pointer, was, is] in differences.iter().take(SHOWN) {
        let key = match unknown::name(pointer) {
            "" => String::new(),
            key => format!("`{}` ", wording::shortened(key)),
        };
        let was = value(was);
        let is = value(is);
        parts.push(say!(
            lang,
            "{key}{was} became {is}",
            "{key}{was} est devenu {is}"
        ));
    }
    if differences.len() > SHOWN {
        let more = lang.number(differences.len() - SHOWN);
        parts.push(say!(lang, "and {more} more", "et {more} de plus"));
    }
    parts.join(", ")
}
