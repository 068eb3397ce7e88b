//! What banks' APIs answer.

mod qonto;
mod wise;

use std::ops::Range;

use gate_values::{Amount, Date, DecimalMark, json::Document};
use serde_json::Value;

use crate::{
    Format, Statement,
    error::Fault,
    field::{self, Lines},
};

/// Goes by keys in the text, so that a file that is cut short is still known.
pub fn recognise(head: &str) -> Option<Format> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| head.contains(&format!("\"{key}\"")));

    let has_qonto_entry = has_any(&["side"])
        || has_any(&["amount_cents"]) && has_any(&["settled_at", "emitted_at", "local_amount"]);
    let is_empty_page = || {
        has_any(&["current_page"])
            && String::from_iter(head.split_whitespace()).contains("\"transactions\":[]")
    };
    if has_any(&["transactions", "transaction", "transaction_id"])
        && (has_qonto_entry || is_empty_page())
    {
        return Some(Format::QontoJson);
    }

    let wise_keys = [
        "endOfStatementBalance",
        "runningBalance",
        "totalFees",
        "referenceNumber",
    ];
    (has_any(&["transactions"]) && has_any(&wise_keys)).then_some(Format::WiseJson)
}

/// `None` if the keys were there by chance, in a document of another shape.
pub fn read(text: &str, format: Format) -> Option<Result<Statement, Fault>> {
    let document = match Document::parse(text) {
        Ok(document) => document,
        Err(error) if error.message.starts_with("EOF") => {
            return Some(Err(Fault::Truncated("its JSON is never closed".into())));
        }
        Err(error) => return Some(Err(Fault::at(error.line as u64, error.message))),
    };
    let root = document.value();
    let pages = page_pointers(root);
    let mut pointers = Vec::new();
    for page in &pages {
        pointers.extend(entry_pointers(root, page)?);
    }

    let lines = Lines::of(text);
    let item = |pointer: &str| {
        let span = document.span(pointer).unwrap_or_default();
        Item {
            value: root.pointer(pointer).unwrap_or(&Value::Null),
            line: lines.at(span.start),
            span,
        }
    };
    if let Some(repeated) = document.repeated_keys().first() {
        return Some(Err(Fault::at(
            item(repeated).line,
            format!("{repeated} is given twice"),
        )));
    }
    let items = pointers.iter().map(|pointer| item(pointer));
    Some(if format == Format::QontoJson {
        qonto::read(pages.iter().map(|page| item(page)), items)
    } else if pages != [""] {
        Err(Fault::at(1, "it is a list; give each statement as a file"))
    } else {
        wise::read(&item(""), items)
    })
}

/// The document is one page, or a list of pages, as `jq -s` makes of several.
fn page_pointers(root: &Value) -> Vec<String> {
    match root {
        Value::Array(pages) if pages.iter().any(|page| page.get("transactions").is_some()) => {
            (0..pages.len()).map(|index| format!("/{index}")).collect()
        }
        _ => vec![String::new()],
    }
}

/// Where a page's entries are: in a bare list, under `transactions`, or alone.
fn entry_pointers(root: &Value, at: &str) -> Option<Vec<String>> {
    let list = |key: &str, items: &[Value]| {
        (0..items.len())
            .map(|index| format!("{at}{key}/{index}"))
            .collect()
    };
    let page = root.pointer(at)?;
    match (page, page.get("transactions"), page.get("transaction")) {
        (Value::Array(items), ..) => Some(list("", items)),
        (_, Some(Value::Array(items)), _) => Some(list("/transactions", items)),
        (_, _, Some(Value::Object(_))) => Some(vec![format!("{at}/transaction")]),
        _ => None,
    }
}

/// An object, and the line where it starts.
struct Item<'a> {
    value: &'a Value,
    line: u64,
    span: Range<usize>,
}

impl Item<'_> {
    /// A string or a number as text. Anything else is empty.
    fn text(&self, pointer: &str) -> String {
        match self.value.pointer(pointer) {
            Some(Value::String(text)) => text.trim().to_owned(),
            Some(Value::Number(number)) => number.to_string(),
            _ => String::new(),
        }
    }

    fn first(&self, pointers: &[&str]) -> Option<String> {
        pointers
            .iter()
            .find_map(|pointer| field::non_blank(&self.text(pointer)))
    }

    fn amount(&self, pointer: &str) -> Result<Amount, Fault> {
        let text = self.text(pointer);
        Amount::read(&text, Some(DecimalMark::Point))
            .map_err(|_| Fault::field(self.line, "amount", &text))
    }

    /// The amount under a key, or else under its twin in cents, such as `amount_cents`.
    fn amount_or_cents(&self, pointer: &str) -> Result<Option<Amount>, Fault> {
        if !self.text(pointer).is_empty() {
            return self.amount(pointer).map(Some);
        }
        let cents = self.value.pointer(&format!("{pointer}_cents"));
        Ok(cents.and_then(Value::as_i64).map(Amount::from_cents))
    }

    fn count(&self, pointer: &str) -> Result<Option<u64>, Fault> {
        let read = |text: String| {
            let whole = text.strip_suffix(".0").unwrap_or(&text);
            whole
                .parse()
                .map_err(|_| Fault::field(self.line, pointer, &text))
        };
        self.first(&[pointer]).map(read).transpose()
    }

    fn date(&self, pointers: &[&str]) -> Result<Option<Date>, Fault> {
        self.first(pointers)
            .map(|text| field::required_day(&text, self.line))
            .transpose()
    }
}
