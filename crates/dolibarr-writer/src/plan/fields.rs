//! A body is made from the values that the linter read, and only from those that are listed.

use gate_values::entities;
use gate_write_path::grammar::{Cell, Cells, Step};
use serde_json::Value;

use super::{Body, Planned, Planner, refuse};

/// A field of the profile, the API's key for it, and how it is sent.
pub(super) type Field = (&'static str, &'static str, Kind);

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// A number or a code, where unset is `0`.
    Code,
    Date,
    /// Text of at most this many characters, from which Dolibarr strips what looks like markup.
    Label(usize),
    /// The same, on several lines.
    Address,
    /// Text that Dolibarr stores as HTML. The manifest has it under one of these keys.
    Html(&'static [&'static str]),
    /// The id of a row of this list of the snapshot.
    Id(&'static str),
    /// Dolibarr works it out, or the caller sends it.
    Omitted,
}

impl<'p> Planner<'_, 'p> {
    /// `written` is the manifest's own object, which keeps the line breaks of a text.
    pub(super) fn body(
        &self,
        cells: &Cells<'p>,
        written: &Body,
        known: &[&[Field]],
    ) -> Planned<Body> {
        let mut body = Body::new();
        for (name, cell) in &cells.by_name {
            let mut fields = known.iter().copied().flatten();
            let Some(&(_, key, kind)) = fields.find(|(known, ..)| known == name) else {
                if !cell.is_set() {
                    continue;
                }
                let name = name.replace('_', " ");
                return refuse(format!("its {name} cannot be sent here; remove it"));
            };
            if let Some(value) = self.value(key, kind, cell, written)? {
                set(&mut body, key, value);
            }
        }
        Ok(body)
    }

    fn value(&self, key: &str, kind: Kind, cell: &Cell, written: &Body) -> Planned<Option<String>> {
        let text = cell.to_string();
        let value = match kind {
            Kind::Omitted => return Ok(None),
            Kind::Code | Kind::Id(_) if text.is_empty() => "0".to_owned(),
            Kind::Date if text.is_empty() => text,
            Kind::Code => text,
            Kind::Id(list) => self.id(list, &text)?,
            Kind::Date => self.books.midnight(&text)?,
            Kind::Label(longest) => label(key, text, longest)?,
            Kind::Address => label(key, with_line_breaks(written, &[key], text), 255)?,
            Kind::Html(keys) => {
                html_escape::encode_text(&with_line_breaks(written, keys, text)).into_owned()
            }
        };
        Ok(Some(value))
    }
}

/// Every value goes as text, so that no amount passes through a float.
pub(super) fn set(body: &mut Body, key: &str, value: impl ToString) {
    body.insert(key.to_owned(), value.to_string().into());
}

/// Puts the step's mark after whatever the manifest says under this key.
pub(super) fn add_mark(body: &mut Body, key: &str, step: &Step<'_>) {
    let drafted = body.get(key).and_then(Value::as_str).unwrap_or_default();
    let marked = format!("{drafted} {}", step.mark);
    set(body, key, marked.trim_start());
}

/// Copies a key that the gates do not read, since the API never shows it again.
pub(super) fn copy(body: &mut Body, key: &str, step: &Step<'_>) {
    if let Some(value @ (Value::String(_) | Value::Number(_))) = step.body.get(key) {
        body.insert(key.to_owned(), value.clone());
    }
}

pub(super) fn label(key: &str, text: String, longest: usize) -> Planned<String> {
    if text.chars().count() > longest {
        return refuse(format!(
            "its `{key}` has more than the {longest} characters that Dolibarr keeps"
        ));
    }

    // `a < b` is kept, and `a<b` loses the rest of the text.
    let mut after_bracket = text.split('<').skip(1);
    let has_tag = after_bracket.any(|rest| !rest.starts_with(' '));
    if has_tag || text.contains('\\') || text.contains("../") {
        return refuse(format!(
            "Dolibarr would change its `{key}`; put a space after `<`, and use no `\\` or `../`"
        ));
    }
    Ok(text)
}

/// The text as the manifest has it, if that differs from `plain` only in its white space.
fn with_line_breaks(written: &Body, keys: &[&str], plain: String) -> String {
    for key in keys {
        let Some(Value::String(text)) = written.get(*key) else {
            continue;
        };
        let mut text = entities::decode(text.trim()).into_owned();
        for line_break in ["\r\n", "<br>", "<br/>", "<br />"] {
            text = text.replace(line_break, "\n");
        }
        if text.split_whitespace().eq(plain.split_whitespace()) {
            return text;
        }
    }
    plain
}
