//! Cuts a section that holds criteria as its author would.

use super::{
    Criterion,
    blocks::{self, Block, Kind},
    demands::{self, has_measure, is_statement},
    ids,
    lines::{begins_criterion, concludes_scenario, is_introduction, is_remark, names_scenario},
    lists, titled_readings,
    titles::{Topic, topic},
    word_count,
};

/// A heading, or one line that serves as one: `**Speed**`, `Speed:` or `Scenario: a late payment`.
fn is_subtitle(block: &Block) -> bool {
    let text = block.text.trim();
    match block.kind {
        Kind::Heading(_) => true,
        Kind::Paragraph { is_bold } if !text.is_empty() && !text.contains('\n') => {
            is_bold || text.ends_with(':') || names_scenario(text)
        }
        _ => false,
    }
}

/// In a section of nothing but prose, each line is a criterion. In any other, each subtitle heads a
/// group of criteria, or is one.
pub(super) fn criteria(blocks: &[Block]) -> Vec<Criterion> {
    let is_prose = |block: &Block| block.is_paragraph() && !is_subtitle(block);
    let is_all_prose = blocks.iter().all(is_prose);

    let mut criteria = Vec::new();
    let mut rest = blocks;
    while let [first, below @ ..] = rest {
        let (part, after) = rest.split_at(1 + part_length(first, below));
        rest = after;
        match part {
            [title, body @ ..] if is_subtitle(title) => criteria.extend(subsection(title, body)),
            body => {
                let listed = lists::criteria(body);
                if listed.is_empty() && is_all_prose {
                    criteria.extend(body.iter().flat_map(lists::by_line));
                } else {
                    criteria.extend(demands(body));
                    criteria.extend(listed);
                }
            }
        }
    }
    criteria.sort_by_key(|criterion| criterion.span.start);
    criteria
}

/// How many blocks go with this one. A title with an id, such as `FR-001: Bills`, keeps the labels
/// that are below it.
fn part_length(first: &Block, below: &[Block]) -> usize {
    let keeps_labels = is_subtitle(first) && ids::has_requirement_id(&first.text);
    let is_inside = |next: &&Block| {
        let is_label = next.is_paragraph() && !begins_criterion(&next.text);
        let is_aside = || topic(&next.text) == Some(Topic::Aside);
        !is_subtitle(next) || keeps_labels && is_label && !is_aside()
    };
    below.iter().take_while(is_inside).count()
}

/// `### Speed` over a list gives the list's items, and over a paragraph one criterion. `### Under
/// 200 ms` is a criterion too, beside its items. `### Notes` gives nothing.
fn subsection(title: &Block, body: &[Block]) -> Vec<Criterion> {
    if topic(&title.text) == Some(Topic::Aside) {
        return Vec::new();
    }

    let listed = lists::criteria(body);
    let mut lines = body.iter().flat_map(|block| block.text.lines());
    let is_one_scenario =
        listed.len() == 1 && lines.any(concludes_scenario) && !title.text.trim_end().ends_with(':');
    // `AC1: Export` is cited as a whole, unless its items have ids of their own.
    let (id, name) = ids::split(&title.text);
    let has_own_ids = listed.iter().any(|one| !ids::is_positional(&one.id));
    let is_cited_whole = id.is_some_and(|id| !ids::is_positional(id)) && !has_own_ids;
    if listed.is_empty() || is_one_scenario || is_cited_whole {
        let criterion = titled(name, title, body);
        return Vec::from_iter(criterion.map(|criterion| criterion.with_id(id)));
    }

    let mut criteria = Vec::new();
    if has_measure(name) || demands::is_normative(name) {
        criteria.extend(Criterion::new([&title.text], &title.span));
    }
    criteria.extend(demands(body));
    criteria.extend(listed);
    criteria
}

/// A title with its text, as one criterion. With no text, `The export has a header` is one, and
/// `Export` is not.
pub(super) fn titled(name: &str, title: &Block, body: &[Block]) -> Option<Criterion> {
    let mut without_remarks = body.to_vec();
    for block in &mut without_remarks {
        let lines = block.text.lines().take_while(|line| !is_remark(line));
        block.text = Vec::from_iter(lines).join(" ");
    }
    let text = blocks::text(&without_remarks);

    let is_bare_label = name.trim_end().ends_with(':') || word_count(name) < 3;
    if text.is_empty() && is_bare_label && !ids::has_requirement_id(&title.text) {
        return None;
    }
    Criterion::new(titled_readings(name, &text), &title.span_with(body))
}

/// The criteria in the paragraphs beside a list, or above subtitles.
fn demands(blocks: &[Block]) -> impl Iterator<Item = Criterion> {
    let demands = blocks.iter().filter(|block| is_demand(block));
    demands.flat_map(lists::by_line)
}

/// `The import must finish in 5 s` is, and `All of the following must hold` is not.
fn is_demand(block: &Block) -> bool {
    let text = &block.text;
    if !block.is_paragraph() || lists::is_list(text) {
        return false;
    }
    if begins_criterion(text) {
        return true;
    }
    if word_count(text) < 4 || is_remark(text) {
        return false;
    }

    has_measure(text) || !is_introduction(text) && (demands::is_demand(text) || is_statement(text))
}
