//! What banks' APIs answer.

mod qonto;
mod wise;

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
    let pointers = entry_pointers(root)?;

    let lines = Lines::of(text);
    let item = |pointer: &str| Item {
        value: root.pointer(pointer).unwrap_or(&Value::Null),
        line: lines.at(document.span(pointer).map_or(0, |span| span.start)),
    };
    if let Some(repeated) = document.repeated_keys().first() {
        return Some(Err(Fault::at(
            item(repeated).line,
            format!("{repeated} is given twice"),
        )));
    }
    let items = pointers.iter().map(|pointer| item(pointer));
    Some(if format == Format::QontoJson {
        qonto::read(items)
    } else {
        wise::read(&item(""), items)
    })
}

/// Where the entries are: in a bare list, in a page of the list, or alone.
fn entry_pointers(root: &Value) -> Option<Vec<String>> {
    let list = |at: &str, items: &[Value]| {
        (0..items.len())
            .map(|index| format!("{at}/{index}"))
            .collect()
    };
    match (root, root.get("transactions"), root.get("transaction")) {
        (Value::Array(items), ..) => Some(list("", items)),
        (_, Some(Value::Array(items)), _) => Some(list("/transactions", items)),
        (_, _, Some(Value::Object(_))) => Some(vec!["/transaction".to_owned()]),
        _ => None,
    }
}

/// An object, and the line where it starts.
struct Item<'a> {
    value: &'a Value,
    line: u64,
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

    fn date(&self, pointers: &[&str]) -> Result<Option<Date>, Fault> {
        self.first(pointers)
            .map(|text| field::required_day(&text, self.line))
            .transpose()
    }
}
