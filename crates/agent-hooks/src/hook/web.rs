//! The addresses that Gemini CLI's `web_fetch` is given within a prompt.

use serde_json::{Map, Value};

/// What ends a sentence or closes a quotation after an address.
const PUNCTUATION: [char; 13] = [
    '.', ',', ';', ':', '!', '?', ')', ']', '}', '>', '"', '\'', '`',
];

/// Puts them under `url`, or `urls` if there are several, where a rule on a domain looks.
pub(super) fn name_urls(input: &mut Map<String, Value>) {
    let mut urls = Vec::new();
    if let Some(url) = input.remove("url")
        && !url.is_null()
    {
        urls.push(url);
    }
    let prompt = input
        .get("prompt")
        .and_then(Value::as_str)
        .unwrap_or_default();
    for url in prompt.split_whitespace().flat_map(urls_in_word) {
        urls.push(url.into());
    }
    urls.dedup();
    // The tool has no such argument, so one that the model wrote says nothing of what is fetched.
    input.remove("urls");
    if let [url] = urls.as_slice() {
        input.insert("url".to_owned(), url.clone());
    } else if !urls.is_empty() {
        input.insert("urls".to_owned(), urls.into());
    }
}

/// A model reads the prompt, so each address counts, even one within another.
/// `(https://a.org/x,https://b.org).` gives `https://a.org/x,https` and `https://b.org`.
fn urls_in_word(word: &str) -> Vec<String> {
    let pieces: Vec<&str> = word.split("://").collect();
    let mut urls = Vec::new();
    for (before, after) in pieces.iter().zip(pieces.iter().skip(1)) {
        let scheme = before
            .rsplit(|letter: char| !letter.is_ascii_alphabetic())
            .next()
            .unwrap_or_default();
        urls.push(format!(
            "{scheme}://{}",
            after.trim_end_matches(PUNCTUATION)
        ));
    }
    urls
}
