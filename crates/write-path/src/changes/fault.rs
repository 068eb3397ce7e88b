//! A change, worded and placed.

use gate_core::{Lang, say};

use super::{Change, Subject, What};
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
        let (record, cells) = (self.record, &self.record.cells);
        let removed = matches!(self.what, What::Removed);
        // People know an invoice by the number that it had, unless that was a draft's.
        let known = before
            .invoices
            .get(&record.key)
            .is_some_and(|old| removed || old.is_sealed(before.profile));
        let subject = match self.subject {
            Subject::Party => cells.text("name").to_owned(),
            Subject::Bank => format!(
                "{} {}",
                lang.pick("bank line", "écriture bancaire"),
                record.key.id
            ),
            _ if known => before.name(&record.key),
            _ => after.name(&record.key),
        };
        let message = about(&subject, &format!("{}{ending}", self.words(lang)), lang);
        let (what, pointer) = match &self.what {
            What::Field(spot, was, is) => (
                format!("{:?} {}\0{was}\0{is}", spot.line, spot.name),
                spot.pointer(record, after.profile),
            ),
            other => (format!("{other:?}"), record.pointer.clone()),
        };
        let content = ["id", "name", "md5", "total", "amount"]
            .map(|name| cells.0.get(name).map(Cell::to_string).unwrap_or_default());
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
        let (id, name) = (cells.text("id"), cells.text("name"));
        let amount = lang.number(cells.amount(if self.subject == Subject::Invoice {
            "total"
        } else {
            "amount"
        }));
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
        match &self.what {
            What::Added => say!(lang, "{thing} was added", "{thing} en plus"),
            What::Removed => say!(lang, "{thing} vanished", "{thing} a disparu"),
            What::Replaced => say!(lang, "{thing} was replaced", "{thing} a été remplacé"),
            What::Field(spot, was, is) => {
                let (was, is) = (spot.show(was, lang), spot.show(is, lang));
                let label = match self.subject {
                    Subject::Invoice if spot.name == "total" && spot.line.is_none() => {
                        String::new()
                    }
                    Subject::Payment => format!("{id}, {} ", spot.label(lang)),
                    _ => format!("{} ", spot.label(lang)),
                };
                say!(
                    lang,
                    "{label}{was} became {is}",
                    "{label}{was} est devenu {is}"
                )
            }
            What::LineCount(was, is) => {
                say!(
                    lang,
                    "the lines went from {was} to {is}",
                    "les lignes passent de {was} à {is}"
                )
            }
            What::Phase(was, is) => {
                let (was, is) = (wording::phase(*was, lang), wording::phase(*is, lang));
                say!(
                    lang,
                    "went from {was} to {is}",
                    "passe de « {was} » à « {is} »"
                )
            }
            What::ClosedUnpaid(due) => {
                let due = lang.number(due);
                say!(
                    lang,
                    "was marked as paid with {due} still due",
                    "a été classée payée avec un reste dû de {due}"
                )
            }
            What::Unnumbered => say!(
                lang,
                "left draft with no number",
                "a quitté l'état de brouillon sans numéro"
            ),
        }
    }
}
