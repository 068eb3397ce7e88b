//! CII and UBL, by the names of EN 16931's elements.

use roxmltree::Node;
use serde::Serialize;

use crate::{
    Document, DocumentError, Format, MOST_TEXT_BYTES, Page, typeset,
    xml::{name, own_text},
};

const MOST_ELEMENTS: usize = 500_000;
/// Each element keeps a copy of its path and of its currency.
const MOST_NAME_BYTES: usize = 64 << 20;

/// What an element of an e-invoice stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Field {
    /// The total including VAT.
    Total,
    /// The total without VAT.
    NetTotal,
    /// The total of VAT.
    VatTotal,
    /// What is left to pay.
    Payable,
    /// The date of issue.
    IssueDate,
    /// The date by which to pay.
    DueDate,
    /// The invoice's number.
    Number,
    /// The account to pay to.
    Iban,
    /// The seller's VAT id.
    SellerVat,
    /// Free text.
    Note,
}

/// How each field's path ends. `^` is the root.
const FIELDS: [(&str, Field); 26] = [
    ("MonetarySummation/GrandTotalAmount", Field::Total),
    ("MonetarySummation/TaxBasisTotalAmount", Field::NetTotal),
    ("MonetarySummation/TaxTotalAmount", Field::VatTotal),
    ("MonetarySummation/DuePayableAmount", Field::Payable),
    (
        "ExchangedDocument/IssueDateTime/DateTimeString",
        Field::IssueDate,
    ),
    ("ExchangedDocument/IssueDateTime", Field::IssueDate),
    ("DueDateDateTime/DateTimeString", Field::DueDate),
    ("ExchangedDocument/ID", Field::Number),
    ("CreditorFinancialAccount/IBANID", Field::Iban),
    ("CreditorFinancialAccount/ProprietaryID", Field::Iban),
    (
        "SellerTradeParty/SpecifiedTaxRegistration/ID",
        Field::SellerVat,
    ),
    ("IncludedNote/Content", Field::Note),
    ("PaymentTerms/Description", Field::Note),
    ("^/LegalMonetaryTotal/TaxInclusiveAmount", Field::Total),
    ("^/LegalMonetaryTotal/TaxExclusiveAmount", Field::NetTotal),
    ("^/TaxTotal/TaxAmount", Field::VatTotal),
    ("^/LegalMonetaryTotal/PayableAmount", Field::Payable),
    ("^/IssueDate", Field::IssueDate),
    ("^/DueDate", Field::DueDate),
    ("^/PaymentMeans/PaymentDueDate", Field::DueDate),
    ("^/PaymentTerms/PaymentDueDate", Field::DueDate),
    ("^/ID", Field::Number),
    ("PayeeFinancialAccount/ID", Field::Iban),
    (
        "AccountingSupplierParty/Party/PartyTaxScheme/CompanyID",
        Field::SellerVat,
    ),
    ("^/Note", Field::Note),
    ("^/PaymentTerms/Note", Field::Note),
];

/// An element that has a value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Element {
    /// The names from the root down, without their prefixes.
    pub path: String,
    /// Its value. A date is written `YYYY-MM-DD`.
    pub text: String,
    /// What it stands for, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<Field>,
    /// Its currency, if it is an amount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

/// Whether the start of a text, in lower case, names CII or UBL. `<rsm:crossindustryinvoice` does;
/// a web page that mentions it does not.
pub(crate) fn is_named_in(start: &str) -> bool {
    (start.contains("crossindustry") || start.contains("urn:oasis:names:specification:ubl"))
        && !start.contains("<html")
}

/// The e-invoice that a PDF embeds.
#[cfg(feature = "pdf")]
pub(crate) fn read(text: &str) -> Result<Document, DocumentError> {
    let other = || DocumentError::Unsupported("XML that is neither CII nor UBL".to_owned());
    read_parsed(&crate::xml::parse(text.trim_start())?, text).ok_or_else(other)?
}

/// `None` if it is no e-invoice. The invoice may be in an envelope.
pub(crate) fn read_parsed(
    xml: &roxmltree::Document,
    text: &str,
) -> Option<Result<Document, DocumentError>> {
    let (format, root) = xml
        .descendants()
        .find_map(|node| Some((format_of(node)?, node)))?;
    Some(read_invoice(format, root, text))
}

/// One line for each element that has a value.
fn read_invoice(format: Format, root: Node, text: &str) -> Result<Document, DocumentError> {
    let xml = root.document();
    let leaves: Vec<(Node, String)> = root
        .descendants()
        .filter(|node| is_leaf(*node))
        .map(|node| (node, own_text(node)))
        .collect();
    let text_bytes: usize = leaves.iter().map(|(_, value)| value.len()).sum();
    if leaves.len() > MOST_ELEMENTS || text_bytes > MOST_TEXT_BYTES {
        return Err(typeset::TOO_MUCH_TEXT);
    }
    let invoice_currency = leaves
        .iter()
        .find(|(node, _)| matches!(name(*node), "InvoiceCurrencyCode" | "DocumentCurrencyCode"))
        .map(|(_, code)| code.trim());

    let mut document = Document::new(format, Vec::new());
    let mut lines = Vec::new();
    let mut line_number = 1 + leading_blank_lines(text);
    let mut counted_to = 0;
    let mut bytes = 0;
    for (node, value) in leaves.iter().filter(|(_, value)| !value.trim().is_empty()) {
        let start = node.range().start;
        let passed = xml.input_text().get(counted_to..start).unwrap_or_default();
        line_number += passed.matches('\n').count() as u64;
        counted_to = start;

        let element = element(*node, root, value, invoice_currency);
        bytes += element.path.len() + element.currency.as_ref().map_or(0, String::len);
        if bytes > MOST_NAME_BYTES {
            return Err(DocumentError::Limit(
                "an e-invoice's paths may have 64 MiB together",
            ));
        }
        // The lines are far apart, so that none is taken for the label of the next.
        let row = lines.len() * 100;
        lines.push(typeset::line(&element.text, row, Some(line_number)));
        document.elements.push(element);
    }

    document.pages.push(Page::of_lines(lines));
    Ok(document)
}

/// The parser is not given these, so its positions leave them out.
fn leading_blank_lines(text: &str) -> u64 {
    let blank = text.lines().take_while(|line| line.trim().is_empty());
    blank.count() as u64
}

/// The format of which this is the root element.
fn format_of(node: Node) -> Option<Format> {
    let namespace = node.tag_name().namespace().unwrap_or_default();
    match name(node) {
        "CrossIndustryInvoice" | "CrossIndustryDocument" => Some(Format::Cii),
        "Invoice" | "CreditNote" if namespace.contains(":ubl:") => Some(Format::Ubl),
        _ => None,
    }
}

/// A `BinaryObject` is left out: it is a file in base64, which says nothing to a reader.
fn is_leaf(node: Node) -> bool {
    node.is_element() && node.first_element_child().is_none() && !name(node).contains("Binary")
}

fn element(node: Node, root: Node, value: &str, invoice_currency: Option<&str>) -> Element {
    let path = path(node, root);

    let currency = path.ends_with("Amount").then(|| {
        let own = node.attribute("currencyID");
        own.or(invoice_currency).unwrap_or_default()
    });

    // VAT may be given a second time in the tax office's currency, and a tax number is no VAT id.
    let is_in_other_currency = currency.zip(invoice_currency).is_some_and(|(a, b)| a != b);
    let is_tax_number = node.attribute("schemeID") == Some("FC");
    let field = if is_in_other_currency || is_tax_number {
        None
    } else {
        field_at(&path)
    };

    // `20260113` and `2026-01-13+01:00` both give `2026-01-13`.
    let mut text = crate::single_spaced(value);
    if path.contains("Date")
        && let Ok(date) = gate_values::read_date(text.get(..10).unwrap_or(&text), None)
    {
        text = date.to_string();
    }

    Element {
        path,
        text,
        field,
        currency: currency.map(str::to_owned),
    }
}

fn path(node: Node, root: Node) -> String {
    let below_root = node.ancestors().take_while(|above| *above != root);
    let mut names = Vec::from_iter(below_root.map(name));
    names.reverse();
    names.join("/")
}

/// `ID` is the invoice's number, and `OrderReference/ID` is no known field.
fn field_at(path: &str) -> Option<Field> {
    let from_root = format!("^/{path}");
    let (_, field) = FIELDS.iter().find(|(end, _)| from_root.ends_with(end))?;
    Some(*field)
}
