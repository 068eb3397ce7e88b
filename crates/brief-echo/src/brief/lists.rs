//! The criteria of a list, a table, a fenced scenario, or a run of plain lines.

use super::{
    Criterion,
    blocks::{Block, Kind},
    demands::has_measure,
    ids,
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
            || continues_scenario(&next.text) && is_only_given(&above.text)
    };

    let mut criteria = Vec::new();
    for group in list.chunk_by(belongs_to_item_above) {
        if let [parent, children @ ..] = group {
            criteria.extend(item(parent, children));
        }
    }
    criteria
}

/// `Given a card` waits for its `When`. `Given a card, when it is used, then it pays` is whole.
fn is_only_given(text: &str) -> bool {
    opens_scenario(text)
        && !text
            .split_whitespace()
            .any(|word| word.eq_ignore_ascii_case("then"))
}

/// Nested words complete their parent, and nested sentences are criteria of their own. An item
/// with a number or an id keeps all that is nested in it, since a plan cites it as a whole.
///
/// ```text
/// - It exports to:             - Export:
///   - CSV                        - The file has a header
///   - JSON                       - Dates are in ISO form
///
/// one criterion                two criteria
/// ```
pub(super) fn item(parent: &Block, all_children: &[Block]) -> Vec<Criterion> {
    let first_with_id = all_children
        .iter()
        .position(|child| ids::has_requirement_id(&child.text));
    if let Some(first) = first_with_id
        && parent.depth() < DEEPEST
        && ids::has_requirement_id(&parent.text)
    {
        let (details, requirements) = all_children.split_at(first);
        let mut criteria = Vec::from_iter(whole(parent, details));
        criteria.extend(items(requirements));
        return criteria;
    }

    let children = without_remarks(all_children);
    let is_cited_whole = number(parent).is_some() || ids::split(&parent.text).0.is_some();
    let are_apart =
        first_with_id.is_some() || !is_cited_whole && stand_alone(&children, parent.depth());
    if children.is_empty() || parent.depth() >= DEEPEST || !are_apart {
        return Vec::from_iter(whole(parent, all_children));
    }

    let is_label = parent.text.trim_end().ends_with(':') || word_count(&parent.text) < 4;
    let mut criteria = Vec::new();
    if !is_label || has_measure(&parent.text) {
        criteria.extend(whole(parent, &[]));
    }
    criteria.extend(items(&children));
    criteria
}

/// An item with all that is nested in it, as one criterion. Remarks may be left out of a quote.
pub(super) fn whole(parent: &Block, all_children: &[Block]) -> Option<Criterion> {
    let span = parent.span_with(all_children);
    let with = |details: &str| {
        if parent.text.trim_end().ends_with([':', '.', '?']) {
            format!("{} {details}", parent.text)
        } else {
            format!("{}: {details}", parent.text)
        }
    };

    let criterion = if all_children.is_empty() {
        Criterion::new([&parent.text], &span)
    } else {
        let children = without_remarks(all_children);
        let details = joined(&children);
        let mut readings = vec![with(&joined(all_children))];
        if children.is_empty() {
            readings.insert(0, parent.text.clone());
        } else {
            readings.insert(0, with(&details));
        }
        // The parent is then only the scenario's name.
        if opens_scenario(&details) {
            readings.push(details);
        }
        Criterion::new(readings, &span)
    };
    Some(criterion?.or_id(number(parent).as_deref()))
}

fn number(item: &Block) -> Option<String> {
    match item.kind {
        Kind::Item { number, .. } => number.map(|number| number.to_string()),
        _ => None,
    }
}

/// Whether nested items are check boxes or sentences, and not mere words or a scenario's steps.
fn stand_alone(children: &[Block], top: usize) -> bool {
    if children.iter().any(|child| concludes_scenario(&child.text)) {
        return false;
    }
    let are_nested = children.iter().all(|child| child.depth() > top);

    children.iter().any(Block::is_task)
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
    let lines = block.text.lines().map(str::trim).enumerate();
    let lines = Vec::from_iter(lines.filter(|(_, line)| !is_preamble(line)));
    let text =
        |lines: &[(usize, &str)]| Vec::from_iter(lines.iter().map(|(_, line)| *line)).join(" ");

    let mut criteria = Vec::new();
    for group in lines.chunk_by(|(_, above), (_, line)| continues_line(above, line)) {
        let [(first, name), steps @ ..] = group else {
            continue;
        };
        let mut readings = Vec::new();
        if names_scenario(name) {
            readings.push(text(steps));
        }
        readings.push(text(group));

        let last = steps.last().map_or(first, |(last, _)| last);
        criteria.extend(Criterion::new(
            readings,
            &block.span_of_lines(*first, *last),
        ));
    }
    criteria
}

/// Gherkin's comments, tags and `Feature:` line.
fn is_preamble(line: &str) -> bool {
    let is_comment = line.starts_with('#') && !has_id(line);
    line.is_empty() || is_comment || line.starts_with('@') || line.starts_with("Feature:")
}

/// A line in lower case continues a sentence, and `When …` continues `Given …`. After `Then …`, a
/// `When …` begins another scenario.
fn continues_line(above: &str, line: &str) -> bool {
    let ends_scenario = concludes_scenario(above) && !concludes_scenario(line);
    let is_next_step = continues_scenario(line) && !ends_scenario && !above.ends_with('.');

    let is_named = names_scenario(above) || has_id(above) && opens_scenario(line);

    !has_id(line) && (is_named || line.starts_with(char::is_lowercase) || is_next_step)
}
