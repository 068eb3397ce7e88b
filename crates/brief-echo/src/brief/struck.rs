//! Struck-out text. A criterion that is struck out is withdrawn, with any remark after it and all
//! that is under it.

use gate_values::{WordList, fold};

use super::{
    blocks::{Block, Kind, Row},
    ids::without_id,
    word_count,
};

/// Stands on each side of struck-out text. Unicode keeps it for a program's own use.
pub(super) const MARK: &str = "\u{fdd0}";

static WITHDRAWALS: WordList = WordList::new(include_str!("../../data/withdrawals.txt"));

pub(super) fn remove(blocks: Vec<Block>) -> Vec<Block> {
    let mut kept = Vec::new();
    let mut withdrawn: Option<Kind> = None;

    for mut block in blocks {
        if let Some(above) = &withdrawn
            && above.holds(&block.kind)
        {
            continue;
        }
        withdrawn = is_withdrawn(&block.text).then(|| block.kind.clone());

        match &mut block.kind {
            Kind::Table(rows) => {
                rows.retain(|row| !is_row_withdrawn(row));
                for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
                    *cell = unstruck(cell);
                }
            }
            // Each line of a paragraph may be a criterion of its own.
            Kind::Paragraph { .. } if block.text.contains(MARK) => {
                let lines = block.text.lines();
                let lines = lines.map(|line| if is_withdrawn(line) { "" } else { line });
                block.text = unstruck(&Vec::from_iter(lines).join("\n"));
            }
            _ if withdrawn.is_some() => continue,
            _ if block.text.contains(MARK) => block.text = unstruck(&block.text),
            _ => {}
        }
        kept.push(block);
    }
    kept
}

/// The text without what is struck out.
fn unstruck(text: &str) -> String {
    text.split(MARK).step_by(2).collect()
}

/// `1 | ~~It retries three times~~ | Ana` is withdrawn, and `1 | It retries | ~~Ana~~` is not. The
/// struck cell must be among the first three, and be a sentence or the longest.
fn is_row_withdrawn(row: &Row) -> bool {
    row.cells.iter().take(3).any(|cell| {
        let struck = cell.split(MARK).nth(1).unwrap_or_default();
        let is_sentence = struck.split(' ').count() > 3;
        let is_longest = row.cells.iter().all(|other| other.len() <= cell.len());
        is_withdrawn(cell) && (is_sentence || is_longest)
    })
}

/// `~~It retries twice~~ (see #12)` and `~~It retries twice~~ moved to the next sprint` are
/// withdrawn. In `~~10 MB~~ 20 MB is the limit`, what follows is a correction, and stands.
fn is_withdrawn(text: &str) -> bool {
    let mut parts = text.splitn(3, MARK);
    let (Some(before), Some(struck), Some(after)) = (parts.next(), parts.next(), parts.next())
    else {
        return false;
    };
    if without_id(before).contains(char::is_alphanumeric) {
        return false;
    }

    let after = fold::text(&unstruck(after));
    let remark = after
        .trim_start_matches(|c: char| !c.is_alphanumeric() && c != '(' && c != '[')
        .trim_end_matches(['.', ' ']);
    let is_bracketed = remark.starts_with(['(', '[']) && remark.ends_with([')', ']']);
    let is_reason = word_count(remark) < 3 || starts_with_withdrawal(remark);

    remark.is_empty() || is_bracketed || is_reason && word_count(struck) > 2
}

fn starts_with_withdrawal(remark: &str) -> bool {
    WITHDRAWALS
        .iter()
        .any(|entry| match entry.strip_suffix('*') {
            Some(stem) => remark.starts_with(stem),
            None => remark
                .strip_prefix(entry)
                .is_some_and(|rest| rest.starts_with(' ')),
        })
}
