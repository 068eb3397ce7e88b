//! Tells from a server's count of tokens that it cut its input, as Ollama does with no other sign.

use serde_json::Value;

/// No model's window is smaller, so a shorter input is never cut.
const SMALLEST_WINDOW: u64 = 256;
/// The smallest of Ollama's default windows.
const SMALLEST_DEFAULT_WINDOW: u64 = 2048;
const USUAL_CHARACTERS_PER_TOKEN: u64 = 4;

/// How many tokens the server read, if that is too few for these texts.
pub(crate) fn tokens_read_if_cut(answer: &Value, texts: &[&str]) -> Option<u64> {
    let count = |key: &str| answer.get("usage")?.get(key)?.as_u64();
    // Some gateways count apart what came from the provider's cache, and some count nothing.
    let read = count("prompt_tokens")
        .filter(|read| *read > 0)?
        .saturating_add(count("cache_read_input_tokens").unwrap_or(0))
        .saturating_add(count("cache_creation_input_tokens").unwrap_or(0));

    let fewest: u64 = texts.iter().map(|text| fewest_tokens(text)).sum();
    let is_impossible = fewest > SMALLEST_WINDOW && read < fewest - fewest / 10;

    let characters: usize = texts.iter().map(|text| text.chars().count()).sum();
    let is_low = read < characters as u64 / USUAL_CHARACTERS_PER_TOKEN;
    (is_impossible || (is_low && fills_a_window(read))).then_some(read)
}

/// Ollama cuts to its window or to half of it plus two, and windows are powers of two.
fn fills_a_window(tokens: u64) -> bool {
    tokens >= SMALLEST_DEFAULT_WINDOW
        && (tokens.is_power_of_two() || (tokens - 2).is_power_of_two())
}

/// Tokenizers join no two words, and at most three digits: `{"total": 12500}` has at least 3
/// tokens. Scripts with no spaces rarely have more than three characters in one.
fn fewest_tokens(text: &str) -> u64 {
    let is_unspaced = |c: &char| matches!(c, '\u{3040}'..='\u{9fff}');
    let ends_word = |c: char| {
        c.is_whitespace()
            || is_unspaced(&c)
            || (c.is_ascii() && !c.is_ascii_alphabetic() && c != '\'')
    };

    let words = text.split(ends_word).filter(|word| !word.is_empty());
    let numbers = text.split(|c: char| !c.is_ascii_digit());
    let of_numbers: usize = numbers.map(|digits| digits.len().div_ceil(3)).sum();
    let unspaced = text.chars().filter(is_unspaced).count();
    (words.count() + of_numbers + unspaced / 3) as u64
}
