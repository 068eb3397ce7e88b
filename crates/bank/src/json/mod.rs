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
    let has = |keys: &[&str]| keys.iter().any(|key| head.contains(&format!("\"{key}\"")));
    let is_empty_page =
        || String::from_iter(head.split_whitespace()).contains("\"transactions\":[]");
    if has(&["transactions", "transaction", "transaction_id"])
        && (has(&["side", "amount_cents"])
            && has(&["side", "settled_at", "emitted_at", "local_amount"])
            || has(&["current_page"]) && is_empty_page())
    {
        return Some(Format::QontoJson);
    }
    let is_wise = has(&["transactions"])
        && has(&[
            "endOfStatementBalance",
            "runningBalance",
            "totalFees",
            "referenceNumber",
        ]);
    is_wise.then_some(Format::WiseJson)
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
    let pointers = match (root, root.get("transactions"), root.get("transaction")) {
        (Value::Array(items), ..) => {
            Vec::from_iter((0..items.len()).map(|index| format!("/{index}")))
        }
        (_, Some(Value::Array(items)), _) => (0..items.len())
            .map(|index| format!("/transactions/{index}"))
            .collect(),
        (_, _, Some(Value::Object(_))) => vec!["/transaction".to_owned()],
        _ => return None,
    };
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
            .find_map(|pointer| field::filled(&self.text(pointer)))
    }

    fn amount(&self, pointer: &str) -> Result<Amount, Fault> {
        let text = self.text(pointer);
        Amount::read(&text, Some(DecimalMark::Point))
            .map_err(|_| Fault::field(self.line, "amount", &text))
    }

    fn date(&self, pointers: &[&str]) -> Result<Option<Date>, Fault> {
        self.first(pointers)
            .map(|text| field::day(&text).ok_or_else(|| Fault::field(self.line, "date", &text)))
            .transpose()
    }
}
