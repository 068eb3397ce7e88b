//! Finds the sections that hold criteria, and cuts them up as their author would.

use super::{
    Criterion,
    blocks::{Block, Kind},
    table, titled_readings,
    titles::{
        Topic, concludes_scenario, continues_scenario, is_introduction, is_remark, names_scenario,
        topic, without_id,
    },
};
use crate::compare::Specifics;

/// A bold line, or a short one that ends with a colon, ranks below every heading.
const LABEL: u8 = 7;
/// Items nested deeper are read as one, which bounds the recursion.
const DEEPEST: usize = 8;

pub(super) fn criteria(blocks: &[Block], has_some: bool) -> Vec<Criterion> {
    let announced = under(blocks, Topic::Criteria);
    if has_some || !announced.is_empty() {
        return announced;
    }
    let unannounced = |block: &Block| match &block.kind {
        Kind::Item { is_task: true, .. } => {
            Vec::from_iter(Criterion::new([block.text.clone()], block.span.clone()))
        }
        Kind::Table(rows) if table::names_criteria(rows) => table::criteria(rows),
        _ => Vec::new(),
    };
    Some(Vec::from_iter(blocks.iter().flat_map(unannounced)))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| under(blocks, Topic::Requirements))
}

fn under(mut blocks: &[Block], wanted: Topic) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    while let [first, rest @ ..] = blocks {
        blocks = rest;
        let Some(after_title) = announcement(first, wanted) else {
            continue;
        };
        let is_inside = |(rank, block): &(usize, &Block)| match (&first.kind, &block.kind) {
            (Kind::Heading(_) | Kind::Item { .. }, other) => first.kind.holds(other),
            (_, Kind::Heading(_)) => false,
            (_, Kind::Paragraph { .. }) => {
                *rank == 0 && after_title.trim().is_empty() || is_scenario_part(&block.text)
            }
            _ => true,
        };
        let (body, rest) = rest.split_at(rest.iter().enumerate().take_while(is_inside).count());
        let inline = Block {
            kind: Kind::Paragraph { is_bold: false },
            text: after_title.to_owned(),
            span: first.span.clone(),
        };
        criteria.extend(section(&[&[inline], body].concat()));
        blocks = rest;
    }
    criteria
}

fn is_scenario_part(text: &str) -> bool {
    names_scenario(text)
        || without_id(text).len() < text.trim_start().len()
        || text.trim_start().to_lowercase().starts_with("given")
}

/// If the block announces the topic, what it holds after that.
fn announcement(block: &Block, wanted: Topic) -> Option<&str> {
    if matches!(block.kind, Kind::Table(_) | Kind::Code) {
        return None;
    }
    if matches!(block.kind, Kind::Heading(_)) {
        return (topic(&block.text) == Some(wanted)).then_some("");
    }
    let mut rest = block.text.as_str();
    while !rest.is_empty() {
        let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
        let (title, after) = if line.contains(':') {
            rest.split_once(':')?
        } else {
            (line, below)
        };
        let is_sentence = title.trim_end().ends_with('.')
            || !line.contains(':') && title.split_whitespace().count() > 4;
        if !is_sentence && topic(title) == Some(wanted) {
            return Some(after);
        }
        rest = below;
    }
    None
}

fn level(block: &Block) -> Option<u8> {
    match block.kind {
        Kind::Heading(level) => Some(level),
        Kind::Paragraph { is_bold }
            if !block.text.trim().is_empty() && !block.text.trim().contains('\n') =>
        {
            (is_bold || block.text.trim_end().ends_with(':') || names_scenario(&block.text))
                .then_some(LABEL)
        }
        _ => None,
    }
}

/// Each sub-heading is a group of criteria, or is one.
fn section(blocks: &[Block]) -> Vec<Criterion> {
    let is_structured = blocks
        .iter()
        .any(|block| !matches!(block.kind, Kind::Paragraph { .. }) || level(block).is_some());
    let mut criteria = Vec::new();
    for part in blocks.chunk_by(|_, next| level(next).is_none()) {
        let (title, body) = match part {
            [title, body @ ..] if level(title).is_some() => (Some(title), body),
            body => (None, body),
        };
        if title.is_some_and(|title| topic(&title.text) == Some(Topic::Aside)) {
            continue;
        }
        let listed = listed(body);
        match title {
            Some(title) if listed.is_empty() || is_one_criterion(title, body, &listed) => {
                criteria.extend(titled(title, body))
            }
            None if listed.is_empty() && !is_structured => {
                criteria.extend(body.iter().flat_map(lines))
            }
            _ => {
                let measured = title.filter(|title| Specifics::of(&title.text).has_measure());
                criteria.extend(measured.and_then(|title| {
                    Criterion::new([without_id(&title.text).to_owned()], title.span.clone())
                }));
                criteria.extend(
                    body.iter()
                        .filter(|block| is_demand(block))
                        .flat_map(lines)
                        .chain(listed),
                );
            }
        }
    }
    criteria
}

/// A paragraph beside a list or above headings may be a criterion too.
fn is_demand(block: &Block) -> bool {
    let text = &block.text;
    let says_something = || {
        let specifics = Specifics::of(text);
        specifics.has_measure()
            || !is_introduction(text) && (specifics.is_demand() || specifics.is_statement())
    };
    matches!(block.kind, Kind::Paragraph { .. })
        && text.split_whitespace().count() >= 4
        && !is_remark(text)
        && !is_scenarios(block)
        && says_something()
}

fn is_scenarios(paragraph: &Block) -> bool {
    paragraph
        .text
        .lines()
        .filter(|line| is_scenario_part(line))
        .count()
        > 1
}

fn is_one_criterion(title: &Block, body: &[Block], listed: &[Criterion]) -> bool {
    let is_scenario = listed.len() == 1
        && body
            .iter()
            .any(|block| block.text.lines().any(concludes_scenario));
    is_scenario && !title.text.trim_end().ends_with(':')
}

fn titled(title: &Block, body: &[Block]) -> Option<Criterion> {
    let heading = without_id(&title.text);
    let lines = body
        .iter()
        .flat_map(|block| block.text.lines().take_while(|line| !is_remark(line)));
    let text = Vec::from_iter(lines).join(" ");
    if text.trim().is_empty()
        && (heading.trim_end().ends_with(':') || heading.split_whitespace().count() < 3)
    {
        return None;
    }
    Criterion::new(titled_readings(heading, &text), title.span.clone())
}

fn listed(blocks: &[Block]) -> Vec<Criterion> {
    let is_item = |block: &Block| matches!(block.kind, Kind::Item { .. });
    let criteria = |run: &[Block]| match run {
        [
            Block {
                kind: Kind::Table(rows),
                ..
            },
        ] => table::criteria(rows),
        [
            code @ Block {
                kind: Kind::Code, ..
            },
        ] if code.text.lines().any(concludes_scenario) => lines(code),
        [
            text @ Block {
                kind: Kind::Paragraph { .. },
                ..
            },
        ] if is_scenarios(text) => lines(text),
        _ if run.iter().all(is_item) => items(run),
        _ => Vec::new(),
    };
    blocks
        .chunk_by(|a, b| is_item(a) && is_item(b))
        .flat_map(criteria)
        .collect()
}

fn depth(block: &Block) -> usize {
    if let Kind::Item { depth, .. } = block.kind {
        depth
    } else {
        0
    }
}

/// Nested sentences are criteria of their own, and nested words complete their parent. Remarks are neither.
fn items(list: &[Block]) -> Vec<Criterion> {
    let top = list.first().map_or(0, depth);
    let goes_on = |before: &Block, next: &Block| {
        depth(next) > top
            || concludes_scenario(&next.text)
            || continues_scenario(&next.text)
                && before.text.trim_start().to_lowercase().starts_with("given")
    };
    let criteria = |family: &[Block]| {
        let [parent, children @ ..] = family else {
            return Vec::new();
        };
        let all = Vec::from_iter(children.iter().map(|child| child.text.as_str())).join(", ");
        let children = without_remarks(children);
        let details = Vec::from_iter(children.iter().map(|child| child.text.as_str())).join(", ");
        let is_label =
            parent.text.trim_end().ends_with(':') || parent.text.split_whitespace().count() < 4;
        let are_tasks = children
            .iter()
            .any(|child| matches!(child.kind, Kind::Item { is_task: true, .. }));
        let are_sentences = children.iter().all(|child| depth(child) > top)
            && children
                .iter()
                .any(|child| child.text.split_whitespace().count() >= 3);
        let joint = if parent.text.trim_end().ends_with([':', '.']) {
            " "
        } else {
            ": "
        };
        let whole = format!("{}{joint}{details}", parent.text);
        let own =
            |readings: Vec<String>| Vec::from_iter(Criterion::new(readings, parent.span.clone()));
        match () {
            () if children.is_empty() => {
                own(vec![parent.text.clone(), format!("{} {all}", parent.text)])
            }
            () if children.iter().any(|child| concludes_scenario(&child.text)) => {
                own(vec![whole, details])
            }
            () if top >= DEEPEST || !(are_sentences || are_tasks) => own(vec![whole]),
            () if is_label && !Specifics::of(&parent.text).has_measure() => items(&children),
            () => [own(vec![parent.text.clone()]), items(&children)].concat(),
        }
    };
    list.chunk_by(goes_on).flat_map(criteria).collect()
}

fn without_remarks(items: &[Block]) -> Vec<Block> {
    let (mut kept, mut remark_depth) = (Vec::new(), usize::MAX);
    for item in items {
        if depth(item) <= remark_depth {
            remark_depth = if is_remark(&item.text) {
                depth(item)
            } else {
                usize::MAX
            };
            kept.extend((remark_depth == usize::MAX).then(|| item.clone()));
        }
    }
    kept
}

/// Plain lines: each is a criterion, unless it goes on the sentence or the scenario above it.
fn lines(block: &Block) -> Vec<Criterion> {
    let is_preamble = |line: &&str| {
        line.is_empty() || line.starts_with(['#', '@']) || line.starts_with("Feature:")
    };
    let lines: Vec<&str> = block
        .text
        .lines()
        .map(str::trim)
        .filter(|line| !is_preamble(line))
        .collect();
    let goes_on = |above: &&str, line: &&str| {
        let is_marked = without_id(line).len() < line.len();
        let ends_scenario = concludes_scenario(above) && !concludes_scenario(line);
        !is_marked
            && (names_scenario(above)
                || line.starts_with(char::is_lowercase)
                || continues_scenario(line) && !ends_scenario && !above.ends_with('.'))
    };
    let criterion = |group: &[&str]| {
        let steps = group
            .split_first()
            .filter(|(title, _)| names_scenario(title))
            .map(|(_, steps)| steps.join(" "));
        Criterion::new(
            steps.into_iter().chain([group.join(" ")]),
            block.span.clone(),
        )
    };
    lines.chunk_by(goes_on).filter_map(criterion).collect()
}
