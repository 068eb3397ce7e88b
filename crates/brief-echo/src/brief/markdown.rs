//! Which parts of a Markdown brief are criteria, and which tool wrote it.

use std::collections::HashSet;

use gate_values::{WordList, fold};

use super::{
    Criterion, Format,
    blocks::{self, Block, Kind},
    demands::{self, is_normative},
    ids, jira,
    lines::is_remark,
    lists, openspec,
    outline::{self, Run},
    sections, struck, table,
    titles::{Topic, topic},
};

static CONFIRMATIONS: WordList = WordList::new(include_str!("../../data/confirmations.txt"));

/// `base` is where the text begins in its file. `has_criteria_above` if its front matter has some.
pub(super) fn read(text: &str, base: usize, has_criteria_above: bool) -> (Format, Vec<Criterion>) {
    let body = jira::to_markdown(text);
    let blocks = struck::remove(blocks::parse(&body, base));

    if openspec::is_spec(&blocks) {
        return (Format::OpenSpec, openspec::criteria(&blocks));
    }
    if is_bmad(&blocks)
        && let Some(criteria) = own_section(&blocks, "accept")
    {
        return (Format::Bmad, criteria);
    }
    if is_backlog(text, &blocks)
        && let Some(criteria) = backlog_criteria(&blocks)
    {
        return (Format::Backlog, criteria);
    }

    let runs = outline::runs(&blocks);
    let criteria = criteria(&runs, has_criteria_above);
    (format(&blocks, &criteria), criteria)
}

/// One story. An epic has several, each under a heading such as `Story 1.2: Sign in`.
fn is_bmad(blocks: &[Block]) -> bool {
    let is_telling = |block: &Block| match block.kind {
        Kind::Heading(_) => block.text.contains("/ Subtasks") || block.text == "Dev Agent Record",
        Kind::Item { is_task: true, .. } => block.text.contains("(AC:"),
        _ => false,
    };
    let is_story = |title: &&str| {
        let (number, rest) = ids::number(title.strip_prefix("Story ").unwrap_or_default());
        !number.is_empty() && rest.starts_with(':')
    };
    blocks.iter().any(is_telling) && headings(blocks).filter(is_story).count() <= 1
}

fn is_backlog(text: &str, blocks: &[Block]) -> bool {
    let is_first = |block: &Block| block.is_task() && block.text.trim_start().starts_with("#1 ");
    text.contains("<!-- AC:BEGIN") || blocks.iter().any(is_first)
}

/// Both lists count from `#1`.
fn backlog_criteria(blocks: &[Block]) -> Option<Vec<Criterion>> {
    let mut criteria = own_section(blocks, "accept")?;
    let done = own_section(blocks, "done").unwrap_or_default();
    for (index, mut criterion) in done.into_iter().enumerate() {
        if criterion.id.is_empty() {
            criterion.id = (index + 1).to_string();
        }
        criterion.id.insert_str(0, "DoD-");
        criteria.push(criterion);
    }
    Some(criteria)
}

/// A story or a task goes on with its steps, notes and reviews, which speak of the criteria again.
/// So only the first of the highest headings that have this stem is read.
fn own_section(blocks: &[Block], stem: &str) -> Option<Vec<Criterion>> {
    let mut titles = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        if let Kind::Heading(level @ 2..) = block.kind
            && fold::text(&block.text).contains(stem)
            && topic(&block.text) == Some(Topic::Criteria)
        {
            titles.push((level, index));
        }
    }

    let (_, index) = titles.into_iter().min()?;
    let (title, below) = blocks.get(index..)?.split_first()?;
    Some(sections::criteria(title.body(below)))
}

fn headings(blocks: &[Block]) -> impl Iterator<Item = &str> {
    let headings = blocks.iter().filter(|block| block.is_heading());
    headings.map(|heading| heading.text.as_str())
}

fn format(blocks: &[Block], criteria: &[Criterion]) -> Format {
    let groups = || criteria.iter().filter_map(|one| one.group.as_ref());
    let has_title = |start| headings(blocks).any(|title| title.starts_with(start));

    if has_title("Feature Specification") || groups().any(|group| group.id.starts_with("US")) {
        Format::SpecKit
    } else if has_title("Bugfix Requirements")
        || groups().any(|group| ids::is_positional(&group.id))
    {
        Format::Kiro
    } else {
        Format::Other
    }
}

/// All that is announced as criteria or as requirements, and any requirement that stands elsewhere.
/// Where no criteria are announced, check boxes and the expected outcome serve.
fn criteria(runs: &[Run], has_criteria_above: bool) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    for run in runs {
        match run.place.topic {
            Some(Topic::Criteria) => criteria.extend(in_group(whole(run), run)),
            Some(Topic::Itself) => criteria.extend(in_group(itself(run), run)),
            _ => {}
        }
    }

    let are_announced = has_criteria_above || !criteria.is_empty();
    let mut elsewhere = Vec::new();
    for run in runs {
        match run.place.topic {
            Some(Topic::Requirements) if are_announced => {
                criteria.extend(in_group(beside_criteria(run), run));
            }
            Some(Topic::Outcome) if are_announced => {
                elsewhere.extend(in_group(scattered(run, true), run));
            }
            Some(Topic::Requirements | Topic::Outcome) => {
                criteria.extend(in_group(whole(run), run));
            }
            Some(Topic::Background) => elsewhere.extend(in_background(run, !are_announced)),
            None => elsewhere.extend(in_group(scattered(run, !are_announced), run)),
            _ => {}
        }
    }

    if !elsewhere.is_empty() {
        // `AC-1: covered by the login test` speaks of a criterion, and is not another.
        let named: HashSet<&str> = criteria.iter().map(|one| one.id.as_str()).collect();
        elsewhere.retain(|one| ids::is_positional(&one.id) || !named.contains(one.id.as_str()));
        criteria.extend(elsewhere);
    }
    criteria.sort_by_key(|criterion| criterion.span.start);
    criteria
}

fn in_group(mut criteria: Vec<Criterion>, run: &Run) -> Vec<Criterion> {
    for criterion in &mut criteria {
        criterion.group.clone_from(&run.place.group);
    }
    criteria
}

fn whole(run: &Run) -> Vec<Criterion> {
    match &run.lead {
        Some(lead) => sections::criteria(&[std::slice::from_ref(lead), run.blocks].concat()),
        None => sections::criteria(run.blocks),
    }
}

/// A story or a requirement that announces no criteria has those that it lists, or else is one.
fn itself(run: &Run) -> Vec<Criterion> {
    let (Some(group), [heading, body @ ..]) = (&run.place.group, run.blocks) else {
        return sections::criteria(run.blocks);
    };
    if ids::has_requirement_id(&heading.text) {
        return sections::criteria(run.blocks);
    }

    let listed = lists::criteria(body);
    if !listed.is_empty() {
        return listed;
    }
    let story = sections::titled(&group.title, heading, body);
    let id = (!ids::is_positional(&group.id)).then_some(group.id.as_str());
    Vec::from_iter(story.map(|story| story.with_id(id)))
}

/// Beside the criteria, prose counts only if it asks for something. The numbers of a list are left
/// to the criteria, which a plan means by them.
fn beside_criteria(run: &Run) -> Vec<Criterion> {
    let mut criteria = whole(run);
    if run.blocks.iter().all(Block::is_paragraph) {
        criteria.retain(|one| !one.id.is_empty() || demands::is_demand(one.text()));
    }
    for criterion in &mut criteria {
        if ids::is_positional(&criterion.id) {
            criterion.id.clear();
        }
    }
    criteria
}

/// What is a requirement under any heading: a line with an id such as `FR-001`, an item with `MUST`
/// or `SHALL` in capitals, and a table of acceptance criteria.
fn scattered(run: &Run, with_check_boxes: bool) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    let mut rest = run.blocks;
    while let [block, below @ ..] = rest {
        rest = below;
        match &block.kind {
            Kind::Item { .. } => {
                let children = block.body(below);
                if let Some(found) = scattered_item(block, children, with_check_boxes) {
                    criteria.extend(found);
                    rest = below.get(children.len()..).unwrap_or_default();
                }
            }
            Kind::Paragraph { .. } => {
                let is_in_group = run.place.group.is_some();
                let is_stated = |line: &str| is_in_group && is_normative(line) && !is_remark(line);
                let mut lines = block.text.lines();
                if lines.any(|line| ids::has_requirement_id(line) || is_stated(line)) {
                    let found = lists::by_line(block).into_iter();
                    criteria
                        .extend(found.filter(|one| !one.id.is_empty() || is_stated(one.text())));
                }
            }
            Kind::Table(rows) if with_check_boxes && table::names_criteria(rows) => {
                criteria.extend(table::criteria(rows));
            }
            Kind::Table(rows) => criteria.extend(table::requirements(rows)),
            _ => {}
        }
    }
    criteria
}

/// `None` leaves the nested items to be looked at by themselves.
fn scattered_item(
    item: &Block,
    children: &[Block],
    with_check_boxes: bool,
) -> Option<Vec<Criterion>> {
    if ids::has_requirement_id(&item.text) {
        return Some(lists::item(item, children));
    }
    if item.is_task() {
        let is_read = with_check_boxes && !is_confirmation(item);
        return is_read.then(|| check_box(item, children));
    }

    // `What if it is late?` over `It MUST be refused` makes sense only as a whole.
    let is_answered = item.text.trim_end().ends_with('?')
        && children.iter().any(|child| is_normative(&child.text));
    (is_answered || is_normative(&item.text)).then(|| Vec::from_iter(lists::whole(item, children)))
}

fn check_box(item: &Block, children: &[Block]) -> Vec<Criterion> {
    if !children.iter().any(Block::is_task) {
        return lists::item(item, children);
    }
    let mut criteria = Vec::from_iter(lists::whole(item, &[]));
    criteria.extend(lists::criteria(children));
    criteria
}

/// An assumption or a glossary may say `MUST` and ask for nothing, so it is read only if it has an id
/// or a check box.
fn in_background(run: &Run, with_check_boxes: bool) -> Vec<Criterion> {
    let is_wanted =
        |block: &Block| ids::has_requirement_id(&block.text) || with_check_boxes && block.is_task();
    if !run.blocks.iter().any(is_wanted) {
        return Vec::new();
    }
    scattered(run, with_check_boxes)
}

/// What an issue's form has its author tick: `I have searched the existing issues`.
fn is_confirmation(item: &Block) -> bool {
    let text = fold::text(item.text.trim_start()).replace('’', "'");
    CONFIRMATIONS.iter().any(|start| text.starts_with(start))
}
