//! A change, worded and placed.

use gate_core::{Lang, say};

use super::{Change, ChangeKind, Subject};
use crate::{
    cell::Cell,
    report::{Fault, Side},
    snapshot::Snapshot,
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
            Subject::Bank => say!(lang, "bank line {}", "écriture bancaire {}", record.key.id),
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
        let field = if self.subject == Subject::Invoice {
            "total"
        } else {
            "amount"
        };
        let amount = lang.number(cells.amount(field));
        let thing = match self.subject {
            Subject::Invoice => say!(lang, "an invoice of {amount}", "une facture de {amount}"),
            Subject::Party => say!(lang, "a third party", "un tiers"),
            Subject::Payment => say!(
                lang,
                "payment {id} of {amount}",
                "le règlement {id} de {amount}"
            ),
            Subject::Bank => say!(lang, "a movement of {amount}", "un mouvement de {amount}"),
            Subject::File => say!(lang, "the file {name}", "le fichier {name}"),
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
                    Subject::Payment => format!("{id}, {} ", field.label(lang)),
                    _ => format!("{} ", field.label(lang)),
                };
                say!(
                    lang,
                    "{label}{was} became {is}",
                    "{label}{was} est devenu {is}"
                )
            }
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
