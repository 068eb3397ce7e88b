//! How people write paths, and what only looks like one.

use gate_values::WordList;

pub(super) const LONGEST_PATH: usize = 1024;
const MOST_EXPANSIONS: usize = 256;

static PRODUCTS: WordList = WordList::new(include_str!("../../data/products.txt"));
static PRODUCT_ENDINGS: WordList = WordList::new(include_str!("../../data/product-endings.txt"));
static DOTTED_WORDS: WordList = WordList::new(include_str!("../../data/dotted-words.txt"));
static SLASHED_WORDS: WordList = WordList::new(include_str!("../../data/slashed-words.txt"));
static DOCUMENTS: WordList = WordList::new(include_str!("../../data/documents.txt"));

/// Whether it can be read in one way only, like `src/a_b.rs`.
pub(super) fn is_plain(text: &str) -> bool {
    text.split('/').all(|step| {
        step.starts_with(char::is_alphanumeric)
            && step.ends_with(char::is_alphanumeric)
            && step
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    })
}

/// `./src\a.rs:12`, `@src/a.rs#L12` and `src/a.rs::send` all give `src/a.rs`.
pub(super) fn normalise(written: &str) -> String {
    if is_plain(written) {
        return written.to_owned();
    }

    let path = written
        .trim()
        .trim_matches(['`', '"', '\''])
        .replace('\\', "/")
        .replace("%20", " ");
    without_position(&path)
        .trim_start_matches('@')
        .trim_start_matches("./")
        .replace("/./", "/")
        .replace("//", "/")
}

/// Without `:line`, `#anchor` or `::symbol`. The colon of `C:/src` is the path's own.
fn without_position(path: &str) -> &str {
    for (index, _) in path.match_indices([':', '#']) {
        let (file, from_mark) = path.split_at(index);
        let (_, position) = from_mark.split_at(1);
        let position = position.trim_start_matches(['L', ':']);
        if !file.is_empty() && !position.is_empty() && !position.starts_with('/') {
            return file;
        }
    }
    path
}

/// `a/{b,c}.rs` gives `a/b.rs` and `a/c.rs`.
pub(super) fn expand_braces(path: &str) -> Vec<String> {
    let mut pending = vec![path.to_owned()];
    let mut done = Vec::new();
    while let Some(path) = pending.pop() {
        let has_room = path.len() <= LONGEST_PATH && pending.len() + done.len() < MOST_EXPANSIONS;
        if has_room
            && let Some((opened, after)) = path.split_once('}')
            && let Some((before, choices)) = opened.rsplit_once('{')
            && choices.contains(',')
        {
            for choice in choices.split(',') {
                pending.push([before, choice.trim(), after].concat());
            }
        } else {
            done.push(path);
        }
    }
    done
}

/// Outside backticks, `a.rs`, `src/io` and `Makefile` are paths. `e.g`, `Node.js`, `v2.3`, `and/or`
/// and `TCP/IP` are not.
pub(super) fn looks_like_path(word: &str) -> bool {
    if word.starts_with("www.") {
        return false;
    }

    match word.rsplit_once('/') {
        Some((_, name)) => {
            let is_folder = word.contains(char::is_lowercase) && !SLASHED_WORDS.contains(word);
            is_folder || has_extension(name) || is_bare_file(word)
        }
        None => {
            has_extension(word) && !is_product(word) && !DOTTED_WORDS.contains_ignore_case(word)
                || is_bare_file(word)
        }
    }
}

/// `a.rs` and `a.*` have one. The versions `2.3` and `2.x` have not.
fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| {
        ending == "*" || ending.contains(char::is_alphabetic) && ending != "x"
    })
}

/// `Node.js` is a product, and `node.js` may be a file.
fn is_product(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(stem, ending)| {
        stem.starts_with(char::is_uppercase)
            && PRODUCTS.contains_ignore_case(stem)
            && PRODUCT_ENDINGS.contains_ignore_case(ending)
    })
}

/// `Makefile`, `README` and their kind.
pub(super) fn is_bare_file(word: &str) -> bool {
    let is_recipe =
        word.starts_with(char::is_uppercase) && word.ends_with("file") && word != "Profile";
    is_recipe || word == "justfile" || is_document(word)
}

pub(super) fn is_document(stem: &str) -> bool {
    DOCUMENTS.contains_ignore_case(stem)
}
