//! CII and UBL, by the names of EN 16931's elements. A document type is refused, so no entity is ever fetched.

use roxmltree::Node;
use serde::Serialize;

use crate::{Document, DocumentError, Format, Page, layout};

const MOST_DEPTH: usize = 100;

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

/// `start` is in lower case.
pub(crate) fn is_named_in(start: &str) -> bool {
    ["crossindustry", "urn:oasis:names:specification:ubl"]
        .iter()
        .any(|name| start.contains(name))
        && !start.contains("<html")
}

pub(crate) fn read(text: &str) -> Result<Document, DocumentError> {
    if depth(text) > MOST_DEPTH {
        return Err(DocumentError::Limit("XML may be nested 100 deep"));
    }
    let xml = roxmltree::Document::parse(text.trim_start()).map_err(|error| match error {
        roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
            DocumentError::Truncated
        }
        roxmltree::Error::DtdDetected => {
            DocumentError::Damaged("it has a DOCTYPE, whose entities are never read".to_owned())
        }
        error => DocumentError::Damaged(error.to_string()),
    })?;
    let format = |node: &Node| match node.tag_name().name() {
        "CrossIndustryInvoice" | "CrossIndustryDocument" => Some((Format::Cii, node.id())),
        "Invoice" | "CreditNote"
            if node
                .tag_name()
                .namespace()
                .is_some_and(|space| space.contains(":ubl:")) =>
        {
            Some((Format::Ubl, node.id()))
        }
        _ => None,
    };
    let (format, root) = xml
        .descendants()
        .find_map(|node| format(&node))
        .ok_or_else(|| DocumentError::Unsupported("XML that is neither CII nor UBL".to_owned()))?;
    let leaves = xml
        .get_node(root)
        .into_iter()
        .flat_map(|root| root.descendants())
        .filter(|node| {
            node.is_element() && node.first_element_child().is_none() && !is_attachment(node)
        });
    let leaves = Vec::from_iter(leaves.map(|node| {
        (
            node,
            String::from_iter(
                node.children()
                    .filter(Node::is_text)
                    .filter_map(|part| part.text()),
            ),
        )
    }));
    let is_currency = |node: &Node| {
        matches!(
            node.tag_name().name(),
            "InvoiceCurrencyCode" | "DocumentCurrencyCode"
        )
    };
    let own_currency = leaves
        .iter()
        .find(|(node, _)| is_currency(node))
        .map(|(_, code)| code.trim());

    let mut document = Document::new(format, Vec::new());
    let (mut lines, mut counted, mut number) = (
        Vec::new(),
        0,
        1 + (text.len() - text.trim_start().len()).min(
            text.lines()
                .take_while(|line| line.trim().is_empty())
                .count(),
        ),
    );
    for (node, value) in leaves.iter().filter(|(_, value)| !value.trim().is_empty()) {
        let mut names = Vec::from_iter(
            node.ancestors()
                .take_while(|above| above.id() != root)
                .map(|above| above.tag_name().name()),
        );
        names.reverse();
        let (path, value) = (
            names.join("/"),
            Vec::from_iter(value.split_whitespace()).join(" "),
        );
        let currency = path.ends_with("Amount").then(|| {
            node.attribute("currencyID")
                .or(own_currency)
                .unwrap_or_default()
        });
        // VAT may be given a second time in the tax office's currency, and a tax number is no VAT id.
        let is_main = currency
            .zip(own_currency)
            .is_none_or(|(given, own)| given == own)
            && node.attribute("schemeID") != Some("FC");
        let rooted = format!("^/{path}");
        let field = FIELDS
            .iter()
            .find(|(end, _)| rooted.ends_with(end))
            .filter(|_| is_main)
            .map(|(_, field)| *field);
        let date = path
            .contains("Date")
            .then(|| gate_values::read_date(value.get(..10).unwrap_or(&value), None).ok())
            .flatten();
        let text = date.map_or(value, |date| date.to_string());
        number += xml
            .input_text()
            .get(counted..node.range().start)
            .map_or(0, |passed| passed.matches('\n').count());
        counted = node.range().start;
        lines.push(layout::typed(&text, lines.len() * 100, Some(number as u64)));
        document.elements.push(Element {
            path,
            text,
            field,
            currency: currency.map(str::to_owned),
        });
    }
    document.pages.push(Page::of_lines(lines));
    Ok(document)
}

/// A file in base64, which says nothing to a reader.
fn is_attachment(node: &Node) -> bool {
    node.tag_name().name().contains("Binary")
}

/// An upper bound, found without the parser, which recurses.
fn depth(text: &str) -> usize {
    let steps =
        text.split('<')
            .skip(1)
            .map(|tag| match tag.split('>').next().unwrap_or_default() {
                tag if tag.starts_with('/') => -1,
                tag if tag.starts_with(['!', '?']) || tag.ends_with('/') => 0,
                _ => 1,
            });
    steps
        .fold((0_usize, 0), |(now, most), step| {
            (now.saturating_add_signed(step), most.max(now))
        })
        .1
}
