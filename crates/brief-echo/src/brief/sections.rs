//! Finds the sections that hold criteria, and cuts them up as their author would.

use super::{
    Criterion,
    blocks::{Block, Kind},
    demands::{self, has_measure, is_statement},
    lines::{
        begins_criterion, concludes_scenario, is_introduction, is_remark, names_scenario,
        without_id,
    },
    lists, table, titled_readings,
    titles::{Topic, topic},
    word_count,
};

/// The criteria under a title such as `Acceptance criteria`.
pub(super) fn announced(blocks: &[Block]) -> Vec<Criterion> {
    under(blocks, Topic::Criteria)
}

/// For a brief with no such title: its check boxes and its tables of criteria, or else what is
/// under `Requirements`.
pub(super) fn unannounced(blocks: &[Block]) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    for block in blocks {
        match &block.kind {
            Kind::Item { is_task: true, .. } => {
                criteria.extend(Criterion::new([&block.text], &block.span));
            }
            Kind::Table(rows) if table::names_criteria(rows) => {
                criteria.extend(table::criteria(rows));
            }
            _ => {}
        }
    }

    if criteria.is_empty() {
        under(blocks, Topic::Requirements)
    } else {
        criteria
    }
}

fn under(mut blocks: &[Block], wanted: Topic) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    while let [title, rest @ ..] = blocks {
        blocks = rest;
        let Some(after_title) = announcement(title, wanted) else {
            continue;
        };

        let (body, rest) = rest.split_at(section_length(title, after_title, rest));
        blocks = rest;
        let inline = Block {
            kind: Kind::Paragraph { is_bold: false },
            text: after_title.to_owned(),
            span: title.span.clone(),
        };
        criteria.extend(section(&[&[inline], body].concat()));
    }
    criteria
}

/// If the block announces the topic, what it holds after that. `Done when: it builds` gives `it
/// builds`, and `See the acceptance criteria.` announces nothing.
fn announcement(block: &Block, wanted: Topic) -> Option<&str> {
    match block.kind {
        Kind::Table(_) | Kind::Code => return None,
        Kind::Heading(_) => return (topic(&block.text) == Some(wanted)).then_some(""),
        Kind::Paragraph { .. } | Kind::Item { .. } => {}
    }

    let mut rest = block.text.as_str();
    while !rest.is_empty() {
        let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
        let has_colon = line.contains(':');
        let (title, after) = if has_colon {
            rest.split_once(':')?
        } else {
            (line, below)
        };

        let is_sentence = title.trim_end().ends_with('.') || !has_colon && word_count(title) > 4;
        if !is_sentence && topic(title) == Some(wanted) {
            return Some(after);
        }
        rest = below;
    }
    None
}

/// How many of the blocks are under the title. A label such as `Done when:` has no level, so its
/// section ends at the next heading, or at the next paragraph of ordinary prose.
fn section_length(title: &Block, after_title: &str, blocks: &[Block]) -> usize {
    let is_inside = |&(index, block): &(usize, &Block)| match (&title.kind, &block.kind) {
        (Kind::Heading(_) | Kind::Item { .. }, next) => title.kind.holds(next),
        (_, Kind::Heading(_)) => false,
        (_, Kind::Paragraph { .. }) => {
            let is_first_text = index == 0 && after_title.trim().is_empty();
            is_first_text || begins_criterion(&block.text)
        }
        _ => true,
    };
    blocks.iter().enumerate().take_while(is_inside).count()
}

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
fn section(blocks: &[Block]) -> Vec<Criterion> {
    let is_prose = |block: &Block| block.is_paragraph() && !is_subtitle(block);
    let is_all_prose = blocks.iter().all(is_prose);

    let mut criteria = Vec::new();
    for part in blocks.chunk_by(|_, next| !is_subtitle(next)) {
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
    criteria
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
    if listed.is_empty() || is_one_scenario {
        return Vec::from_iter(titled(title, body));
    }

    let mut criteria = Vec::new();
    if has_measure(without_id(&title.text)) {
        criteria.extend(Criterion::new([without_id(&title.text)], &title.span));
    }
    criteria.extend(demands(body));
    criteria.extend(listed);
    criteria
}

/// A title with its text, as one criterion. With no text, `The export has a header` is one, and
/// `Export` is not.
fn titled(title: &Block, body: &[Block]) -> Option<Criterion> {
    let heading = without_id(&title.text);
    let lines = body
        .iter()
        .flat_map(|block| block.text.lines().take_while(|line| !is_remark(line)));
    let text = Vec::from_iter(lines).join(" ");

    let is_bare_label = heading.trim_end().ends_with(':') || word_count(heading) < 3;
    if text.trim().is_empty() && is_bare_label {
        return None;
    }
    Criterion::new(titled_readings(heading, &text), &title.span)
}

/// The criteria in the paragraphs beside a list, or above subtitles.
fn demands(blocks: &[Block]) -> impl Iterator<Item = Criterion> {
    let demands = blocks.iter().filter(|block| is_demand(block));
    demands.flat_map(lists::by_line)
}

/// `The import must finish in 5 s` is, and `All of the following must hold` is not.
fn is_demand(block: &Block) -> bool {
    let text = &block.text;
    if !block.is_paragraph() || word_count(text) < 4 || is_remark(text) || lists::is_list(text) {
        return false;
    }

    has_measure(text) || !is_introduction(text) && (demands::is_demand(text) || is_statement(text))
}
