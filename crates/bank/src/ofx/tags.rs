//! Tags and the text after each. An XML parser would refuse OFX 1, which closes no leaf, and much
//! real OFX 2.

use std::iter;

use gate_values::entities;

pub struct Tag {
    /// In capitals, with the slash of a closing tag.
    pub name: String,
    pub text: String,
    pub offset: usize,
}

pub fn tags(text: &str) -> impl Iterator<Item = Tag> {
    let mut rest = text;
    iter::from_fn(move || {
        take_text(&mut rest);
        let offset = text.len() - rest.len();
        let (name, after) = split_tag(rest)?;
        rest = after;
        Some(Tag {
            name: name.to_ascii_uppercase(),
            text: take_text(&mut rest),
            offset,
        })
    })
}

/// The name of the tag that begins the text, and what follows: `<NAME>ACME` gives `NAME` and
/// `ACME`.
fn split_tag(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('<')?;
    let name_length = inner.find(|c: char| !c.is_ascii_alphanumeric() && !"/._".contains(c))?;
    if name_length == 0 {
        return None;
    }

    let (name, after) = inner.split_at(name_length);
    let after = after.trim_start();
    let after = match after.strip_prefix("xmlns") {
        Some(attributes) => attributes.trim_start_matches(|c| c != '>' && c != '<'),
        None => after.trim_start_matches('/'),
    };
    Some((name, after.strip_prefix('>')?))
}

/// Takes all up to the next tag. A `<` or `&` that begins nothing is text, as banks leave them
/// unescaped.
fn take_text(rest: &mut &str) -> String {
    let mut text = String::new();
    loop {
        let (plain, markup) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
        text.push_str(&entities::decode(&plain.replace("&nbsp;", " ")));

        if let Some(section) = markup.strip_prefix("<![CDATA[") {
            let (data, after) = section.split_once("]]>").unwrap_or((section, ""));
            text.push_str(data);
            *rest = after;
        } else if let Some(comment) = markup.strip_prefix("<!--") {
            *rest = comment.split_once("-->").map_or("", |(_, after)| after);
        } else if let Some(after) = markup.strip_prefix('<')
            && split_tag(markup).is_none()
        {
            text.push('<');
            *rest = after;
        } else {
            *rest = markup;
            return text.trim().to_owned();
        }
    }
}
