//! From an invoice to its document: the one that a provenance check read, or the one attached in
//! Dolibarr.

use std::{
    collections::HashMap,
    path::{Component, Path},
};

use gate_core::{Artifact, GateError};
use gate_dolibarr::{Document, Invoice, Side, Snapshot};
use gate_events::{checks::CheckedArtifact, summaries::ExtractedField};
use gate_values::{Amount, read_date};
use md5::{Digest, Md5};

use crate::{
    entry::{Check, Entry, checks},
    files::{Copier, FileCopy, LARGEST_COPY},
    words::plain_text,
};

const FOLDER: &str = "documents";

pub(crate) enum Source<'a> {
    Found(FileCopy, Basis<'a>),
    /// Dolibarr lists a file of this name, which was not to be had.
    Listed(&'a str),
    /// The file of this name is not the one that Dolibarr lists.
    Differs(&'a str),
}

impl Source<'_> {
    /// Where the pack holds it, if it does.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Found(copy, _) => copy.path(),
            Self::Listed(_) | Self::Differs(_) => None,
        }
    }
}

/// Why a document is taken for an invoice's source.
#[derive(Clone, Copy)]
pub(crate) enum Basis<'a> {
    /// This check found the invoice's number and the booked total in it.
    Confirmed(Check<'a>),
    /// This check found the number in it, but failed or did not find that total.
    Unconfirmed(Check<'a>),
    /// Dolibarr attaches it to the invoice.
    Attached,
    /// Its file name is the invoice's number.
    Named,
}

/// What a provenance check found of one invoice.
#[derive(Clone, Copy)]
pub(super) struct Bill<'a> {
    check: Check<'a>,
    fields: &'a [ExtractedField],
}

/// A check of claims is about one invoice. A check of a manifest lists its bills one after the
/// other, each from its `supplier` on.
pub(super) fn bills(check: Check<'_>) -> impl Iterator<Item = Bill<'_>> {
    let is_of_manifest = check.record.input("manifest").is_some();
    check
        .extracted_fields()
        .chunk_by(move |_, next| !is_of_manifest || next.name != "supplier")
        .filter(move |_| check.gate() == "provenance")
        .map(move |fields| Bill { check, fields })
}

pub(super) struct SourceFinder<'a, 'p> {
    bills_by_number: HashMap<String, Vec<Bill<'a>>>,
    attachments_by_invoice: HashMap<(Side, &'a str), Vec<&'a Document>>,
    folder: Option<&'p Path>,
}

impl<'a, 'p> SourceFinder<'a, 'p> {
    pub fn new(snapshot: &'a Snapshot, entries: &'a [Entry], folder: Option<&'p Path>) -> Self {
        let mut bills_by_number = HashMap::<_, Vec<_>>::new();
        for bill in checks(entries).flat_map(bills) {
            if let Some(number) = claimed_number(bill) {
                bills_by_number.entry(number).or_default().push(bill);
            }
        }

        let mut attachments_by_invoice = HashMap::<_, Vec<_>>::new();
        for document in &snapshot.documents {
            if let Some((side, id)) = &document.invoice {
                let invoice = (*side, id.as_str());
                attachments_by_invoice
                    .entry(invoice)
                    .or_default()
                    .push(document);
            }
        }
        Self {
            bills_by_number,
            attachments_by_invoice,
            folder,
        }
    }

    pub async fn find(
        &self,
        invoice: &'a Invoice,
        copier: &mut Copier<'_>,
    ) -> Result<Vec<Source<'a>>, GateError> {
        let mut sources = Vec::new();
        if let Some(bill) = self.best_bill(invoice) {
            let basis = if confirms(bill, invoice) {
                Basis::Confirmed(bill.check)
            } else {
                Basis::Unconfirmed(bill.check)
            };
            for file in files_with_the_number(bill) {
                sources.push(Source::Found(copier.copy(FOLDER, file).await?, basis));
            }
        }

        let attachments = self
            .attachments_by_invoice
            .get(&(invoice.side, &invoice.id));
        for document in attachments.into_iter().flatten() {
            sources.push(self.copy_attachment(document, copier)?);
        }

        let name = format!("{}.pdf", invoice.reference);
        if sources.is_empty()
            && let Some(bytes) = self.read(name.as_ref())
        {
            let copy = copier.put(FOLDER, &name, &bytes)?;
            sources.push(Source::Found(copy, Basis::Named));
        }
        Ok(sources)
    }

    /// The last check that confirms the invoice, else the last that is about it.
    fn best_bill(&self, invoice: &Invoice) -> Option<Bill<'a>> {
        let same_number = self.bills_by_number.get(&number(invoice))?;
        // Two suppliers may use one number, so the total or the date must agree too.
        same_number
            .iter()
            .copied()
            .filter(|bill| has_total(*bill, invoice) || has_date(*bill, invoice))
            .max_by_key(|bill| confirms(*bill, invoice))
    }

    fn copy_attachment(
        &self,
        document: &'a Document,
        copier: &mut Copier<'_>,
    ) -> Result<Source<'a>, GateError> {
        let name = &document.name;
        let subfolder = Path::new(document.folder.as_deref().unwrap_or_default());
        let places = [subfolder.join(name), name.into()];
        let candidates: Vec<_> = places.iter().filter_map(|place| self.read(place)).collect();

        let source = match candidates
            .iter()
            .find(|bytes| is_same_file(document, bytes))
        {
            Some(bytes) => Source::Found(copier.put(FOLDER, name, bytes)?, Basis::Attached),
            None if candidates.is_empty() => Source::Listed(name),
            None => Source::Differs(name),
        };
        Ok(source)
    }

    /// A file of the documents folder. The path comes from a snapshot, so it may lead outside the
    /// folder neither by `..` nor by a link.
    fn read(&self, place: &Path) -> Option<Vec<u8>> {
        let folder = self.folder?;
        if !place
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
        {
            return None;
        }
        let folder = dunce::canonicalize(folder).ok()?;
        let file = dunce::canonicalize(folder.join(place)).ok()?;
        if !file.starts_with(&folder) {
            return None;
        }
        Artifact::from_path(file)
            .read(LARGEST_COPY)
            .ok()
            .map(Vec::from)
    }
}

/// Whether the bytes have the MD5 that Dolibarr recorded, if it recorded one.
fn is_same_file(document: &Document, bytes: &[u8]) -> bool {
    let Some(recorded) = &document.md5 else {
        return true;
    };
    recorded.eq_ignore_ascii_case(&hex::encode(Md5::digest(bytes)))
}

/// The source in which a check found the number. If that was a mail's attachment, whose digest is
/// no source's, every source is kept.
fn files_with_the_number(bill: Bill<'_>) -> Vec<&CheckedArtifact> {
    let anchor = anchored(bill, "number").and_then(|field| field.anchor.as_ref());
    let holds_number = |file: &&CheckedArtifact| {
        anchor.is_some_and(|anchor| anchor.sha256 == file.digest.to_string())
    };

    let mut files: Vec<_> = bill
        .check
        .artifacts()
        .iter()
        .filter(|file| file.input == "source")
        .collect();
    if files.iter().any(holds_number) {
        files.retain(holds_number);
    }
    files
}

/// The number printed on an invoice, [normalised](normalise).
pub(super) fn number(invoice: &Invoice) -> String {
    normalise(
        invoice
            .supplier_reference
            .as_ref()
            .unwrap_or(&invoice.reference),
    )
}

/// The invoice number that a provenance check found in its source, [normalised](normalise).
pub(super) fn claimed_number(bill: Bill<'_>) -> Option<String> {
    let number = normalise(&anchored_value(bill, "number")?);
    (!number.is_empty()).then_some(number)
}

/// `fa-2026/07` gives `FA202607`.
fn normalise(number: &str) -> String {
    number
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_uppercase)
        .collect()
}

fn confirms(bill: Bill<'_>, invoice: &Invoice) -> bool {
    bill.check.verdict().proceeds() && has_total(bill, invoice)
}

/// The sign does not count, since a credit note prints its total either way.
fn has_total(bill: Bill<'_>, invoice: &Invoice) -> bool {
    let billed = invoice
        .foreign
        .as_ref()
        .map_or(&invoice.total, |foreign| &foreign.total);
    let found = anchored_value(bill, "total").and_then(|total| read_amount(&total));
    found.is_some_and(|found| found.abs() == billed.abs())
}

/// A plain decimal such as `1234.5`, else an amount as people write it, such as `1 234,50 €`.
pub(crate) fn read_amount(text: &str) -> Option<Amount> {
    text.parse().ok().or_else(|| Amount::read(text, None).ok())
}

fn has_date(bill: Bill<'_>, invoice: &Invoice) -> bool {
    let found = anchored_value(bill, "issue_date").and_then(|day| read_date(&day, None).ok());
    found.is_some() && found == invoice.date
}

fn anchored<'a>(bill: Bill<'a>, name: &str) -> Option<&'a ExtractedField> {
    bill.fields
        .iter()
        .find(|field| field.name == name && field.anchored)
}

fn anchored_value(bill: Bill<'_>, name: &str) -> Option<String> {
    anchored(bill, name).map(|field| plain_text(&field.value))
}
