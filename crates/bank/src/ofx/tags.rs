//! Tags and the text after each. An XML parser would refuse OFX 1, which closes no leaf, and much real OFX 2.

use std::iter;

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

/// The name of the tag that begins the text, and what follows it.
fn split_tag(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('<')?;
    let (name, after) =
        inner.split_at(inner.find(|c: char| !c.is_ascii_alphanumeric() && !"/._".contains(c))?);
    let after = after.trim_start();
    let after = match after.strip_prefix("xmlns") {
        Some(attributes) => attributes.trim_start_matches(|c| c != '>' && c != '<'),
        None => after.trim_start_matches('/'),
    };
    Some((name, after.strip_prefix('>')?)).filter(|_| !name.is_empty())
}

/// Takes all up to the next tag. A `<` or `&` that begins nothing is text, as banks leave them unescaped.
fn take_text(rest: &mut &str) -> String {
    let mut text = String::new();
    loop {
        let (plain, marked) = rest.split_at(rest.find(['<', '&']).unwrap_or(rest.len()));
        text.push_str(plain);
        *rest = if let Some(data) = marked.strip_prefix("<![CDATA[") {
            let (data, after) = data.split_once("]]>").unwrap_or((data, ""));
            text.push_str(data);
            after
        } else if let Some(comment) = marked.strip_prefix("<!--") {
            comment.split_once("-->").map_or("", |(_, after)| after)
        } else if marked.is_empty() || split_tag(marked).is_some() {
            *rest = marked;
            return text.trim().to_owned();
        } else {
            let mut chars = marked.chars();
            let first = chars.next().unwrap_or_default();
            let (character, after) = escape(marked).unwrap_or((first, chars.as_str()));
            text.push(character);
            after
        };
    }
}

/// Only the predefined entities and numbered characters are known.
fn escape(text: &str) -> Option<(char, &str)> {
    let inner = text.strip_prefix('&')?;
    let (name, after) = inner.split_at(inner.bytes().take(10).position(|byte| byte == b';')?);
    let character = match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => ' ',
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((character, after.get(1..)?))
}
