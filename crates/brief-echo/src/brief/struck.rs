//! Struck-out text. A criterion that is struck out is withdrawn, with any remark after it and all that is under it.

use super::{
    blocks::{Block, Kind},
    titles::without_id,
};
use crate::compare::fold;

/// Stands on each side of struck-out text. Unicode keeps it for a program's own use.
pub(super) const MARK: &str = "\u{fdd0}";

const WITHDRAWALS: [&str; 26] = [
    "dropped",
    "removed",
    "moved",
    "obsolete",
    "deferred",
    "postponed",
    "cancel",
    "superseded",
    "replaced by",
    "descoped",
    "withdrawn",
    "duplicate",
    "no longer",
    "not needed",
    "not required",
    "won't",
    "out of scope",
    "see ",
    "covered by",
    "abandonn",
    "supprime",
    "annule",
    "retire",
    "reporte",
    "hors perimetre",
    "voir ",
];

pub(super) fn remove(blocks: Vec<Block>) -> Vec<Block> {
    let (mut kept, mut withdrawn) = (Vec::new(), None);
    for mut block in blocks {
        if withdrawn
            .as_ref()
            .is_some_and(|above: &Kind| above.holds(&block.kind))
        {
            continue;
        }
        withdrawn = is_withdrawn(&block.text).then(|| block.kind.clone());
        match &mut block.kind {
            Kind::Table(rows) => {
                let is_main = |cell: &String, cells: &[String]| {
                    cells.iter().all(|other| other.len() <= cell.len())
                };
                let is_struck_sentence = |cell: &String| {
                    cell.split(MARK)
                        .nth(1)
                        .is_some_and(|struck| struck.split(' ').count() > 3)
                };
                rows.retain(|(cells, _)| {
                    !cells.iter().take(3).any(|cell| {
                        is_withdrawn(cell) && (is_struck_sentence(cell) || is_main(cell, cells))
                    })
                });
                rows.iter_mut()
                    .flat_map(|(cells, _)| cells)
                    .for_each(|cell| *cell = standing(cell));
            }
            Kind::Paragraph { .. } if block.text.contains(MARK) => {
                block.text = standing(
                    &Vec::from_iter(block.text.lines().filter(|line| !is_withdrawn(line)))
                        .join("\n"),
                )
            }
            _ if withdrawn.is_some() => continue,
            _ => block.text = standing(&block.text),
        }
        kept.push(block);
    }
    kept
}

fn standing(text: &str) -> String {
    text.split(MARK).step_by(2).collect()
}

/// In `~~10 MB~~ 20 MB is the limit`, what follows is a correction, and stands.
fn is_withdrawn(text: &str) -> bool {
    let Some((before, rest)) = text.split_once(MARK) else {
        return false;
    };
    let Some((struck, after)) = rest.split_once(MARK) else {
        return false;
    };
    let after = fold(&standing(after));
    let remark = after
        .trim_start_matches(|c: char| !c.is_alphanumeric() && !"([".contains(c))
        .trim_end_matches(['.', ' ']);
    let is_bracketed = remark.starts_with(['(', '[']) && remark.ends_with([')', ']']);
    let is_remark = remark.split_whitespace().count() < 3
        || WITHDRAWALS.iter().any(|word| remark.starts_with(word));
    !without_id(before).contains(char::is_alphanumeric)
        && (remark.is_empty() || is_bracketed || is_remark && struck.split_whitespace().count() > 2)
}
