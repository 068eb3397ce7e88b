//! A list of criteria in YAML or TOML front matter. Other keys matter only for the paths that they name.

use gate_values::answer;

use super::{
    Criterion, json,
    titles::{Topic, topic},
};

/// The criteria, and the offset of the body.
pub(super) fn read(text: &str) -> (Vec<Criterion>, usize) {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    let Some((_, fence)) = lines.next().filter(|(_, first)| matches!(first.trim_end(), "---" | "+++")) else {
        return (Vec::new(), 0);
    };
    let matter: Vec<(usize, &str)> =
        lines.clone().take_while(|(_, line)| line.trim_end() != fence.trim_end()).collect();
    let is_keyed = matter.first().is_some_and(|(_, first)| first.contains([':', '=']) && !first.starts_with('#'));
    let Some((at, closing)) = lines.nth(matter.len()).filter(|_| is_keyed) else { return (Vec::new(), 0) };

    let mut criteria = Vec::new();
    for entry in matter.chunk_by(|_, (_, next)| !next.starts_with(char::is_alphabetic)) {
        let [(_, first), rest @ ..] = entry else { continue };
        let Some((_, inline)) =
            first.split_once([':', '=']).filter(|(key, _)| topic(&json::spaced(key)) == Some(Topic::Criteria))
        else {
            continue;
        };
        let value: String = [inline].into_iter().chain(rest.iter().map(|(_, line)| *line)).collect();
        match (answer::whole(&value), inline.trim().strip_prefix('[')) {
            (Some(list), _) => json::list(&list, text, &mut criteria),
            (None, Some(bare)) => json::list(&bare.trim_end_matches(']').split(',').collect(), text, &mut criteria),
            (None, None) => {
                criteria.extend(rest.chunk_by(|_, (_, next)| !next.trim_start().starts_with("- ")).filter_map(item))
            }
        }
    }
    (criteria, at + closing.len())
}

fn item(lines: &[(usize, &str)]) -> Option<Criterion> {
    let (at, first) = lines.first()?;
    let values = lines
        .iter()
        .map(|(_, line)| line.trim().trim_start_matches("- "))
        .filter(|line| !line.starts_with("id:") && !line.starts_with('#'));
    let bare = |line| {
        ["text:", "description:", "criterion:", ">-", ">", "|"]
            .iter()
            .fold(line, |line: &str, key| line.strip_prefix(key).unwrap_or(line).trim())
    };
    let text = values.map(bare).collect::<Vec<_>>().join(" ");
    let unquoted = ['"', '\''].into_iter().find_map(|quote| text.trim().strip_prefix(quote)?.strip_suffix(quote));
    Criterion::new([unquoted.unwrap_or(&text).replace("\\\"", "\"")], *at..at + first.len())
}
