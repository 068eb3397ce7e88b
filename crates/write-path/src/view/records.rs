//! The records that a manifest names by their ids, and its amounts.

use gate_card::{Anchors, MarkedValue};
use gate_core::{Lang, say};
use gate_values::{Amount, currency};
use jiff::tz::TimeZone;

use crate::{
    cell::{Cell, Cells},
    drafts,
    profile::Profile,
    projection::{Invoice, Projection},
    snapshot::{Key, Record, Snapshot},
};

/// All that gives an operation its words.
pub(super) struct Books<'a, 'p> {
    pub projection: &'a Projection<'a, 'p>,
    pub profile: &'p Profile,
    pub anchors: &'a Anchors,
    pub zone: &'a TimeZone,
    pub lang: Lang,
}

impl<'a, 'p> Books<'a, 'p> {
    /// `€1,200.00`, `1 200,00 €` or `1,200.00 USD`. A currency that is not known is not guessed.
    pub fn money(&self, amount: &Amount, code: &str) -> String {
        let number = self.lang.number(amount);
        match currency::code(code) {
            Some("EUR") if self.lang == Lang::Fr => format!("{number}\u{a0}€"),
            Some("EUR") if amount.is_negative() => format!("-€{}", self.lang.number(amount.abs())),
            Some("EUR") => format!("€{number}"),
            Some(code) => format!("{number}\u{a0}{code}"),
            None => number,
        }
    }

    pub fn home_currency(&self) -> &'a str {
        let snapshot = self.projection.snapshot;
        snapshot.and_then(Snapshot::home_currency).unwrap_or("")
    }

    /// The currency of the account that a bank line is on.
    pub fn account_currency(&self, line: &Cells<'p>) -> &'a str {
        match self.stored_account(line.text("account")) {
            Some(account) if account.cells.is_set("currency") => account.cells.text("currency"),
            _ => self.home_currency(),
        }
    }

    fn stored_account(&self, id: &str) -> Option<&'a Record<'p>> {
        self.projection.snapshot?.accounts.get(&Key::new("", id))
    }

    pub fn account(&self, label: String, id: &str) -> MarkedValue {
        let stored = self.stored_account(id);
        let name = stored.map(|account| first_set(&account.cells, &["label", "name"]));
        self.stored(label, id, name)
    }

    /// A record of one of the profile's `lists`, such as a product.
    pub fn listed(&self, label: String, list: &'static str, id: &str) -> MarkedValue {
        let snapshot = self.projection.snapshot;
        let Some(record) = snapshot.and_then(|books| books.listed.get(&Key::new(list, id))) else {
            return MarkedValue::new(label, self.number(id));
        };
        let full_name = ["first_name", "last_name"].map(|part| record.cells.text(part));
        let full_name = full_name.join(" ");
        let name = match full_name.trim() {
            "" => first_set(&record.cells, &["label", "name"]),
            name => name,
        };
        self.stored(label, id, Some(name))
    }

    /// A party of the books keeps the name that it has there, even if the manifest renames it.
    pub fn party(&self, label: String, named: &str) -> MarkedValue {
        let mut cells = Cells::default();
        cells.by_name.insert("party", Cell::Text(named.to_owned()));
        let Some(party) = self.projection.party_of(&cells) else {
            return self.stored(label, named, None);
        };

        let snapshot = self.projection.snapshot;
        match snapshot.and_then(|books| books.parties.get(&Key::new("", &party.id))) {
            Some(stored) => self.stored(label, &party.id, Some(stored.cells.text("name"))),
            None => MarkedValue {
                note: Some(say!(
                    self.lang,
                    "new: this draft creates it",
                    "nouveau : ce projet le crée"
                )),
                ..MarkedValue::new(label, party.cells.text("name"))
            },
        }
    }

    pub fn party_label(&self, ledger: &str) -> String {
        if self.profile.is_outgoing(ledger) {
            say!(self.lang, "supplier", "fournisseur")
        } else {
            say!(self.lang, "customer", "client")
        }
    }

    /// The invoice by its number, and then its party.
    pub fn invoice_and_party(&self, key: &Key<'p>) -> Vec<MarkedValue> {
        let label = if self.profile.is_outgoing(key.ledger) {
            say!(self.lang, "supplier's invoice", "facture fournisseur")
        } else {
            say!(self.lang, "customer's invoice", "facture client")
        };
        let mut values = vec![self.invoice(label, key)];

        if let Some(invoice) = self.projection.invoice(key) {
            let label = self.party_label(invoice.key.ledger);
            let mut party = self.party(label, invoice.cells.text("party"));
            if let Some(document) = self.document(invoice) {
                let name = party.text.clone();
                self.anchors.mark(&mut party, &document, "supplier", &name);
            }
            values.push(party);
        }
        values
    }

    pub fn invoice(&self, label: String, key: &Key<'p>) -> MarkedValue {
        let Some(invoice) = self.projection.invoice(key) else {
            return self.stored(label, &key.id, None);
        };
        let mut value = match invoice.stored {
            Some(stored) => {
                let number = first_set(&stored.cells, &["supplier_ref", "number"]);
                self.stored(label, &invoice.key.id, Some(number))
            }
            None => {
                let text = match invoice.cells.text("supplier_ref") {
                    "" => self.projection.name(key),
                    number => number.to_owned(),
                };
                let note = invoice.step.map(|step| {
                    let number = step.number();
                    say!(
                        self.lang,
                        "from operation {number}",
                        "de l'opération {number}"
                    )
                });
                MarkedValue {
                    note,
                    ..MarkedValue::new(label, text)
                }
            }
        };
        if let Some(document) = self.document(invoice) {
            let number = value.text.clone();
            self.anchors.mark(&mut value, &document, "number", &number);
        }
        value
    }

    /// The title under which `provenance` looked for an invoice's values, if it is a drafted bill.
    pub fn document(&self, invoice: &Invoice<'a, 'p>) -> Option<String> {
        let is_drafted = invoice.step.is_some() && invoice.is_bill(self.profile);
        is_drafted.then(|| drafts::title(invoice, self.projection))
    }

    /// A record by its name and id. Without a name, it says that the books lack it.
    fn stored(&self, label: String, id: &str, name: Option<&str>) -> MarkedValue {
        let lang = self.lang;
        let number = self.number(id);
        let (text, note) = match name {
            Some("") => (number, None),
            Some(name) => {
                let note = say!(lang, "{number} in the books", "{number} dans les comptes");
                (name.to_owned(), Some(note))
            }
            None => {
                let note = say!(lang, "not in the books", "absent des comptes");
                (number, self.projection.snapshot.map(|_| note))
            }
        };
        MarkedValue {
            note,
            ..MarkedValue::new(label, text)
        }
    }

    /// An id as `no. 7`. An alias or a lookup stays as it is.
    pub fn number(&self, id: &str) -> String {
        if id.is_empty() {
            say!(self.lang, "(none)", "(vide)")
        } else if id.starts_with(['@', '#']) {
            id.to_owned()
        } else {
            say!(self.lang, "no. {id}", "n° {id}")
        }
    }
}

fn first_set<'c>(cells: &'c Cells<'_>, names: &[&str]) -> &'c str {
    let mut texts = names.iter().map(|name| cells.text(name));
    texts.find(|text| !text.is_empty()).unwrap_or("")
}
