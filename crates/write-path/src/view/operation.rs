//! One operation in words.

use gate_card::{MarkedValue, ValueGroup, WordedOperation};
use gate_core::{Lang, say};
use serde_json::{Map, Value};

use super::{
    body::{Body, unworded},
    fields::Subject,
    records::Books,
};
use crate::{
    cell::{Cells, scalar},
    drafts::IBAN_TITLE,
    manifest::{Action, Captures, Entry, Step},
    profile::Operation,
    wording,
};

pub(super) fn word<'p>(step: &Step<'p>, entry: &Value, books: &Books<'_, 'p>) -> WordedOperation {
    let read = Entry::read(entry, books.profile).operation;
    let (Ok(action), Ok((operation, captures))) = (&step.action, read) else {
        return unreadable(step, entry, books.lang);
    };

    let mut writer = Writer {
        books,
        lang: books.lang,
        index: step.index,
        operation,
        captures,
        body: Body::new(&step.body),
        values: Vec::new(),
        groups: Vec::new(),
    };
    let heading = writer.action(action);

    let mut values = writer.values;
    values.extend(writer.body.rest());
    let mut written = step.title.clone();
    let no_keys = Map::new();
    let mut envelope = Body::new(entry.as_object().unwrap_or(&no_keys));
    let body = if step.request.is_some() {
        envelope.take("method");
        envelope.take("path");
        "body"
    } else {
        envelope.take("op");
        "input"
    };
    if envelope.get(body).is_some_and(Value::is_object) {
        envelope.take(body);
    }
    if let Some(alias) = envelope.get("ref").and_then(scalar) {
        written += &format!(" @{}", alias.trim_start_matches('@'));
        envelope.take("ref");
    }
    values.extend(envelope.rest());

    let mut groups = writer.groups;
    if !values.is_empty() {
        let title = None;
        groups.insert(0, ValueGroup { title, values });
    }
    WordedOperation {
        heading,
        written,
        groups,
    }
}

/// The whole entry as it is written, after the reason.
fn unreadable(step: &Step<'_>, entry: &Value, lang: Lang) -> WordedOperation {
    let mut whole = unworded("JSON", entry);
    let error = step.action.as_ref().err();
    whole.note = error.map(|error| wording::step_error(error, lang));
    WordedOperation {
        heading: say!(
            lang,
            "An operation that cannot be put into words",
            "Une opération qui ne peut être mise en mots"
        ),
        written: step.title.clone(),
        groups: vec![ValueGroup {
            title: None,
            values: vec![whole],
        }],
    }
}

/// Gathers the values of one operation. A method for an action returns its heading.
pub(super) struct Writer<'w, 'a, 'p> {
    pub books: &'w Books<'a, 'p>,
    pub lang: Lang,
    /// The step's place in the manifest.
    pub index: usize,
    pub operation: &'p Operation,
    captures: Captures<'p>,
    pub body: Body<'w>,
    pub values: Vec<MarkedValue>,
    /// What follows the operation's own values.
    pub groups: Vec<ValueGroup>,
}

impl<'p> Writer<'_, '_, 'p> {
    fn action(&mut self, action: &Action<'p>) -> String {
        let books = self.books;
        let lang = self.lang;
        let party = books.subject(&books.profile.party);
        let mut details = books.subject(&books.profile.party_account);
        details.document = Some(IBAN_TITLE.to_owned());

        match action {
            Action::Nothing => say!(
                lang,
                "Read, or draw a document again",
                "Lire, ou régénérer un document"
            ),
            Action::CreateParty(_, cells) => {
                self.fields(cells, &party);
                say!(lang, "Create a third party", "Créer un tiers")
            }
            Action::EditParty(key, cells) => {
                let label = say!(lang, "third party", "tiers");
                self.argument("id", books.party(label, &key.id));
                self.fields(cells, &party);
                say!(lang, "Change a third party", "Modifier un tiers")
            }
            Action::CreatePartyAccount(_, cells) => {
                self.fields(cells, &details);
                say!(
                    lang,
                    "Add bank details",
                    "Ajouter des coordonnées bancaires"
                )
            }
            Action::EditPartyAccount(key, cells) => {
                self.id("id", say!(lang, "bank details", "coordonnées"), &key.id);
                self.fields(cells, &details);
                say!(
                    lang,
                    "Change bank details",
                    "Modifier des coordonnées bancaires"
                )
            }
            Action::Create {
                key,
                cells,
                lines,
                validate,
            } => self.create(key, cells, lines, *validate),
            Action::OnInvoice(key, action) => self.on_invoice(key, action),
            Action::Pay {
                shares,
                payment,
                bank,
            } => self.pay(shares, payment, bank),
            Action::BankEntry { line, link, .. } => self.bank_entry(line, link.as_ref()),
            Action::LinkBankLine(key, link) => {
                self.id("id", say!(lang, "bank line", "écriture bancaire"), &key.id);
                self.fields(link, &books.subject(&books.profile.bank_link));
                say!(lang, "Link a bank line", "Lier une écriture bancaire")
            }
            Action::Transfer { from, to } => self.transfer(from, to),
            Action::CreateSalary(_, cells) => {
                self.fields(cells, &books.subject(&books.profile.salary));
                say!(lang, "Book a salary", "Enregistrer un salaire")
            }
            Action::PaySalary {
                salary,
                amount,
                payment,
                bank,
            } => self.pay_salary(salary, amount.as_ref(), payment, bank),
            Action::Upload {
                ledger,
                number,
                name,
                md5,
            } => self.upload(ledger, number, name, md5.as_deref()),
            Action::Detach(name) => {
                self.argument(
                    "name",
                    MarkedValue::new(say!(lang, "file", "fichier"), name),
                );
                say!(
                    lang,
                    "Delete an attached file",
                    "Supprimer une pièce jointe"
                )
            }
            Action::Rewrite(key) => {
                if let Some(key) = key {
                    self.values.extend(books.invoice_and_party(key));
                }
                say!(
                    lang,
                    "Rewrite a payment or a bank line",
                    "Réécrire un règlement ou une écriture bancaire"
                )
            }
        }
    }

    pub fn fields(&mut self, cells: &Cells<'p>, subject: &Subject<'_, 'p>) {
        let fields = self.books.fields(cells, subject, &mut self.body);
        self.values
            .extend(fields.into_iter().map(|(_, value)| value));
    }

    /// Takes the key of an argument that the card says. If the path gives the argument, the body's
    /// key says something else, and is left.
    pub fn take(&mut self, argument: &str) {
        if !self.captures.contains_key(argument)
            && let Some(key) = self.operation.arguments.get(argument)
        {
            self.body.take(key);
        }
    }

    pub fn argument(&mut self, argument: &str, value: MarkedValue) {
        self.take(argument);
        self.values.push(value);
    }

    /// An argument that is a record with no name.
    pub fn id(&mut self, argument: &str, label: String, id: &str) {
        self.argument(argument, MarkedValue::new(label, self.books.number(id)));
    }
}
