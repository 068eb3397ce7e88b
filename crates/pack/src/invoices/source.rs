//! From an invoice to its document: the one that a provenance check read, or the one attached in Dolibarr.

use std::{
    collections::HashMap,
    path::{Component, Path},
};

use gate_core::{Artifact, GateError};
use gate_dolibarr::{Document, Invoice, Side, Snapshot};
use gate_values::{Amount, read_date};
use md5::{Digest, Md5};
use serde_json::Value;

use crate::{
    entry::{Entry, Reference},
    files::{Copy, Files, LARGEST_COPY},
};

const FOLDER: &str = "documents";

pub(crate) enum Source<'a> {
    Found(Copy, Proof<'a>),
    /// Dolibarr lists a file of this name, which was not to be had.
    Listed(&'a str),
    /// The file of this name is not the one that Dolibarr lists.
    Differs(&'a str),
}

/// Why a document is taken for an invoice's source.
pub(crate) enum Proof<'a> {
    /// This check looked in it for the invoice's figures. It found the booked total, or did not.
    Checked(&'a Entry, bool),
    /// Dolibarr attaches it to the invoice.
    Attached,
    /// It bears the invoice's number.
    Named,
}

pub(super) struct Sources<'a, 'p> {
    checks: HashMap<String, Vec<&'a Entry>>,
    attached: HashMap<(Side, &'a str), Vec<&'a Document>>,
    folder: Option<&'p Path>,
}

impl<'a, 'p> Sources<'a, 'p> {
    pub fn of(snapshot: &'a Snapshot, entries: &'a [Entry], folder: Option<&'p Path>) -> Self {
        let mut sources = Self {
            checks: HashMap::new(),
            attached: HashMap::new(),
            folder,
        };
        for (number, check) in entries
            .iter()
            .filter_map(|check| Some((claimed_number(check)?, check)))
        {
            sources.checks.entry(number).or_default().push(check);
        }
        for document in &snapshot.documents {
            if let Some((side, id)) = &document.invoice {
                sources
                    .attached
                    .entry((*side, id))
                    .or_default()
                    .push(document);
            }
        }
        sources
    }

    pub async fn find(
        &self,
        invoice: &'a Invoice,
        files: &mut Files<'_>,
    ) -> Result<Vec<Source<'a>>, GateError> {
        let mut found = Vec::new();
        // Two suppliers may use one number, so the total or the date must agree too.
        let checks = self
            .checks
            .get(&number(invoice))
            .into_iter()
            .flatten()
            .copied();
        let checks = checks.filter(|check| has_total(check, invoice) || has_date(check, invoice));
        let is_proved = |check: &Entry| check.verdict().proceeds() && has_total(check, invoice);
        if let Some(check) = checks.max_by_key(|check| is_proved(check)) {
            let digest = anchored(check, "number")
                .and_then(|field| field.pointer("/anchor/sha256")?.as_str());
            let mut read = Vec::from_iter(check.artifacts().filter(|file| file.input == "source"));
            let holds_number = |file: &Reference| digest == Some(&file.digest.to_string());
            // An attachment has a digest of its own, which is not that of its mail.
            if read.iter().any(holds_number) {
                read.retain(holds_number);
            }
            for file in read {
                found.push(Source::Found(
                    files.copy(FOLDER, &file).await?,
                    Proof::Checked(check, is_proved(check)),
                ));
            }
        }
        for Document {
            name, folder, md5, ..
        } in self
            .attached
            .get(&(invoice.side, &invoice.id))
            .into_iter()
            .flatten()
        {
            let places = [
                Path::new(folder.as_deref().unwrap_or_default()).join(name),
                name.into(),
            ];
            let read = Vec::from_iter(places.iter().filter_map(|place| self.read(place)));
            let is_same = |bytes: &&Vec<u8>| {
                md5.as_ref()
                    .is_none_or(|md5| md5.eq_ignore_ascii_case(&hex::encode(Md5::digest(bytes))))
            };
            found.push(match read.iter().find(is_same) {
                Some(bytes) => Source::Found(files.put(FOLDER, name, bytes)?, Proof::Attached),
                None if read.is_empty() => Source::Listed(name),
                None => Source::Differs(name),
            });
        }
        let name = format!("{}.pdf", invoice.reference);
        if let Some(bytes) = found.is_empty().then(|| self.read(name.as_ref())).flatten() {
            found.push(Source::Found(
                files.put(FOLDER, &name, &bytes)?,
                Proof::Named,
            ));
        }
        Ok(found)
    }

    /// A snapshot's text never leads outside the folder, by `..` or by a link.
    fn read(&self, place: &Path) -> Option<Vec<u8>> {
        let is_below = place
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        let folder = dunce::canonicalize(self.folder.filter(|_| is_below)?).ok()?;
        let file = dunce::canonicalize(folder.join(place))
            .ok()
            .filter(|file| file.starts_with(&folder))?;
        Artifact::from_path(file)
            .read(LARGEST_COPY)
            .ok()
            .map(Vec::from)
    }
}

/// The number printed on an invoice, without its punctuation.
pub(super) fn number(invoice: &Invoice) -> String {
    plain(
        invoice
            .supplier_reference
            .as_ref()
            .unwrap_or(&invoice.reference),
    )
}

/// The invoice number that a provenance check found in its source.
pub(super) fn claimed_number(check: &Entry) -> Option<String> {
    let number = (check.gate()? == "provenance").then(|| value(check, "number"))??;
    Some(plain(&number)).filter(|number| !number.is_empty())
}

fn plain(number: &str) -> String {
    number
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_uppercase)
        .collect()
}

fn has_total(check: &Entry, invoice: &Invoice) -> bool {
    let billed = invoice
        .foreign
        .as_ref()
        .map_or(&invoice.total, |foreign| &foreign.total);
    let found = value(check, "total").and_then(|total| {
        total
            .parse()
            .ok()
            .or_else(|| Amount::read(&total, None).ok())
    });
    found.is_some_and(|found: Amount| found.abs() == billed.abs())
}

fn has_date(check: &Entry, invoice: &Invoice) -> bool {
    value(check, "issue_date")
        .and_then(|day| read_date(&day, None).ok())
        .is_some_and(|day| Some(day) == invoice.date)
}

fn anchored<'a>(check: &'a Entry, name: &str) -> Option<&'a Value> {
    let is_it = |field: &&Value| field["name"] == name && field["anchored"] == true;
    check.items("/summary/fields").iter().find(is_it)
}

fn value(check: &Entry, name: &str) -> Option<String> {
    let value = anchored(check, name)?.get("value")?;
    Some(
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned),
    )
}
