//! The criteria of a list, a table, a fenced scenario, or a run of plain lines.

use super::{
    Criterion,
    blocks::{Block, Kind},
    demands::has_measure,
    lines::{
        begins_criterion, concludes_scenario, continues_scenario, has_id, is_remark,
        names_scenario, opens_scenario,
    },
    table, word_count,
};

/// Items nested deeper are read as one, which bounds the recursion.
const DEEPEST: usize = 8;

/// Those of the blocks that list criteria. Ordinary paragraphs and code give none.
pub(super) fn criteria(blocks: &[Block]) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    for run in blocks.chunk_by(|a, b| a.is_item() && b.is_item()) {
        let Some(block) = run.first() else { continue };
        match &block.kind {
            Kind::Item { .. } => criteria.extend(items(run)),
            Kind::Table(rows) => criteria.extend(table::criteria(rows)),
            Kind::Code if block.text.lines().any(concludes_scenario) => {
                criteria.extend(by_line(block));
            }
            Kind::Paragraph { .. } if is_list(&block.text) => criteria.extend(by_line(block)),
            _ => {}
        }
    }
    criteria
}

/// Whether a paragraph is a list without bullets, as with `AC-1: …` over `AC-2: …`.
pub(super) fn is_list(paragraph: &str) -> bool {
    let starts = paragraph.lines().filter(|line| begins_criterion(line));
    starts.count() > 1
}

/// `- Given …`, `- When …` and `- Then …` are one criterion, though none is under another.
fn items(list: &[Block]) -> Vec<Criterion> {
    let top = list.first().map_or(0, Block::depth);
    let belongs_to_item_above = |above: &Block, next: &Block| {
        next.depth() > top
            || concludes_scenario(&next.text)
            || continues_scenario(&next.text) && opens_scenario(&above.text)
    };

    let mut criteria = Vec::new();
    for group in list.chunk_by(belongs_to_item_above) {
        if let [parent, children @ ..] = group {
            criteria.extend(item(parent, children, top));
        }
    }
    criteria
}

/// Nested words complete their parent, and nested sentences are criteria of their own.
///
/// ```text
/// - It exports to:             - Export:
///   - CSV                        - The file has a header
///   - JSON                       - Dates are in ISO form
///
/// one criterion                two criteria
/// ```
fn item(parent: &Block, all_children: &[Block], top: usize) -> Vec<Criterion> {
    let one = |readings: &[&str]| Vec::from_iter(Criterion::new(readings, &parent.span));

    let children = without_remarks(all_children);
    if children.is_empty() {
        let with_remarks = format!("{} {}", parent.text, joined(all_children));
        return one(&[&parent.text, &with_remarks]);
    }

    let details = joined(&children);
    let whole = if parent.text.trim_end().ends_with([':', '.']) {
        format!("{} {details}", parent.text)
    } else {
        format!("{}: {details}", parent.text)
    };
    if children.iter().any(|child| concludes_scenario(&child.text)) {
        return one(&[&whole, &details]);
    }
    if top >= DEEPEST || !stand_alone(&children, top) {
        return one(&[&whole]);
    }

    let is_label = parent.text.trim_end().ends_with(':') || word_count(&parent.text) < 4;
    let mut criteria = Vec::new();
    if !is_label || has_measure(&parent.text) {
        criteria = one(&[&parent.text]);
    }
    criteria.extend(items(&children));
    criteria
}

/// Whether nested items are check boxes or sentences, and not mere words.
fn stand_alone(children: &[Block], top: usize) -> bool {
    let is_task = |child: &Block| matches!(child.kind, Kind::Item { is_task: true, .. });
    let are_nested = children.iter().all(|child| child.depth() > top);

    children.iter().any(is_task)
        || are_nested && children.iter().any(|child| word_count(&child.text) >= 3)
}

fn joined(items: &[Block]) -> String {
    Vec::from_iter(items.iter().map(|item| item.text.as_str())).join(", ")
}

/// Without `- Note: …`, and all that is nested under it.
fn without_remarks(items: &[Block]) -> Vec<Block> {
    let mut kept = Vec::new();
    let mut remark_depth = None;
    for item in items {
        if remark_depth.is_some_and(|depth| item.depth() > depth) {
            continue;
        }
        if is_remark(&item.text) {
            remark_depth = Some(item.depth());
        } else {
            remark_depth = None;
            kept.push(item.clone());
        }
    }
    kept
}

/// Each line is a criterion, unless it continues the one above it. A scenario may be restated
/// without its name.
pub(super) fn by_line(block: &Block) -> Vec<Criterion> {
    let lines = block.text.lines().map(str::trim);
    let lines = Vec::from_iter(lines.filter(|line| !is_preamble(line)));

    let mut criteria = Vec::new();
    for group in lines.chunk_by(|above, line| continues_line(above, line)) {
        let mut readings = Vec::new();
        if let [name, steps @ ..] = group
            && names_scenario(name)
        {
            readings.push(steps.join(" "));
        }
        readings.push(group.join(" "));
        criteria.extend(Criterion::new(readings, &block.span));
    }
    criteria
}

/// Gherkin's comments, tags and `Feature:` line.
fn is_preamble(line: &str) -> bool {
    line.is_empty() || line.starts_with(['#', '@']) || line.starts_with("Feature:")
}

/// A line in lower case continues a sentence, and `When …` continues `Given …`. After `Then …`, a
/// `When …` begins another scenario.
fn continues_line(above: &str, line: &str) -> bool {
    let ends_scenario = concludes_scenario(above) && !concludes_scenario(line);
    let is_next_step = continues_scenario(line) && !ends_scenario && !above.ends_with('.');

    !has_id(line) && (names_scenario(above) || line.starts_with(char::is_lowercase) || is_next_step)
}
