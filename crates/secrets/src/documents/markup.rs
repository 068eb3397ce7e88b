//! XML and HTML: the elements and attributes that are named like a secret.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use regex::Regex;

use super::compiled;
use crate::is_secret_name;

static TAG: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"<(/?)([\w:.-]+)((?:"[^"<]*"|'[^'<]*'|[^<>"'])*)>"#));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')"#));
/// `<key>password</key><string>X</string>`
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"(?i)<(?:key|name)>([^<]+)</(?:key|name)>\s*<(?:value|string)>([^<]+)")
});

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let pairs = PAIR.captures_iter(text).filter(|pair| {
        pair.get(1)
            .is_some_and(|name| is_secret_name(name.as_str()))
    });
    let (mut found, mut open) = (
        Vec::from_iter(pairs.filter_map(|pair| Some(pair.get(2)?.range()))),
        HashMap::new(),
    );
    for tag in TAG.captures_iter(text) {
        let (Some(whole), Some(rest)) = (tag.get(0), tag.get(3)) else {
            continue;
        };
        let (_, [slash, name, _]) = tag.extract();
        if !slash.is_empty() {
            found.extend(open.remove(name).map(|start| start..whole.start()));
            continue;
        }
        let attributes = ATTRIBUTE.captures_iter(rest.as_str());
        let attributes = Vec::from_iter(
            attributes.filter_map(|it| Some((it.get(1)?.as_str(), it.get(2).or(it.get(3))?))),
        );
        // As in `<property name="password" value="X"/>`.
        let is_label = |key: &str| {
            ["name", "key", "id", "type"]
                .iter()
                .any(|label| key.eq_ignore_ascii_case(label))
        };
        let is_secret = is_secret_name(name)
            || attributes
                .iter()
                .any(|(key, value)| is_label(key) && is_secret_name(value.as_str()));
        for (key, value) in attributes {
            if is_secret_name(key) || is_secret && key.eq_ignore_ascii_case("value") {
                found.push(rest.start() + value.start()..rest.start() + value.end());
            }
        }
        if is_secret && !rest.as_str().ends_with('/') {
            open.entry(name).or_insert(whole.end());
        }
    }
    found
}
