//! Cuts a brief into runs of blocks, by the heading or the label that each is under.

use gate_values::{WordList, fold};

use super::{
    Group,
    blocks::{Block, Kind},
    ids,
    lines::{begins_criterion, concludes_scenario, names_scenario},
    split_leading,
    titles::{Topic, topic},
    word_count,
};

static GROUP_WORDS: WordList = WordList::new(include_str!("../../data/group-words.txt"));

/// Labels nested deeper announce nothing, which bounds the recursion.
const DEEPEST: usize = 12;

/// Blocks in a row that have the same topic and group.
pub(super) struct Run<'a> {
    pub(super) place: Place,
    /// What follows the label on its own line, as in `Done when: it builds`.
    pub(super) lead: Option<Block>,
    pub(super) blocks: &'a [Block],
}

#[derive(Clone, Default)]
pub(super) struct Place {
    pub(super) topic: Option<Topic>,
    pub(super) group: Option<Group>,
    depth: usize,
}

impl Place {
    fn under(&self, topic: Option<Topic>) -> Self {
        Self {
            topic,
            group: self.group.clone(),
            depth: self.depth + 1,
        }
    }
}

pub(super) fn runs(blocks: &[Block]) -> Vec<Run<'_>> {
    let mut runs = Vec::new();
    cut(blocks, &Place::default(), None, &mut runs);
    runs
}

fn cut<'a>(blocks: &'a [Block], place: &Place, mut lead: Option<Block>, runs: &mut Vec<Run<'a>>) {
    let mut end_run = |run: Option<&'a [Block]>, runs: &mut Vec<Run<'a>>| {
        let blocks = run.unwrap_or_default();
        if lead.is_some() || !blocks.is_empty() {
            runs.push(Run {
                place: place.clone(),
                lead: lead.take(),
                blocks,
            });
        }
    };

    let mut start = 0;
    let mut index = 0;
    while let Some([title, below @ ..]) = blocks.get(index..) {
        let Some(part) = Part::opened_by(title, below, place) else {
            index += 1;
            continue;
        };
        end_run(blocks.get(start..index), runs);

        let length = 1 + part.body.len();
        let whole = blocks.get(index..index + length).unwrap_or_default();
        match part.place.topic {
            Some(Topic::Record) => {}
            Some(Topic::Itself) => runs.push(Run {
                place: part.place,
                lead: None,
                blocks: whole,
            }),
            _ => cut(part.body, &part.place, part.lead, runs),
        }
        index += length;
        start = index;
    }
    end_run(blocks.get(start..), runs);
}

/// What a title holds.
struct Part<'a> {
    place: Place,
    lead: Option<Block>,
    body: &'a [Block],
}

impl<'a> Part<'a> {
    fn opened_by(title: &Block, below: &'a [Block], place: &Place) -> Option<Self> {
        if place.depth > DEEPEST {
            None
        } else if title.is_heading() {
            Self::of_heading(title, title.body(below), place)
        } else if place.topic == Some(Topic::Criteria) {
            None
        } else {
            Self::of_label(title, below, place)
        }
    }

    fn of_heading(heading: &Block, body: &'a [Block], place: &Place) -> Option<Self> {
        let is_document = heading.kind == Kind::Heading(1);
        let is_left_out = matches!(place.topic, Some(Topic::Aside | Topic::Background));
        let has_criteria = || body.iter().any(announces_criteria);
        let part = |place| Self {
            place,
            lead: None,
            body,
        };

        if let Some(group) = named_group(&heading.text)
            && !is_document
            && place.topic != Some(Topic::Aside)
        {
            let mut inside = place.under((!has_criteria()).then_some(Topic::Itself));
            inside.group = Some(group);
            return Some(part(inside));
        }

        match (topic(&heading.text), place.topic) {
            (Some(topic @ (Topic::Aside | Topic::Record)), _) => {
                Some(part(place.under(Some(topic))))
            }
            (_, Some(Topic::Criteria)) => None,
            // `# Edit acceptance criteria` is the brief's own title.
            (Some(Topic::Criteria), _) if is_document && has_criteria() => None,
            (Some(topic), _) if topic == Topic::Criteria || !is_left_out => {
                Some(part(place.under(Some(topic))))
            }
            (None, Some(Topic::Requirements)) if has_criteria() => {
                let mut inside = place.under(None);
                inside.group = numbered_group(&heading.text).or(inside.group);
                Some(part(inside))
            }
            (None, None) if is_requirement(heading, body) && !has_criteria() => {
                Some(part(place.under(Some(Topic::Itself))))
            }
            _ => None,
        }
    }

    /// A label has no level. It holds the items nested in it, or else all up to the next heading or
    /// the next paragraph of ordinary prose.
    fn of_label(label: &Block, below: &'a [Block], place: &Place) -> Option<Self> {
        let (topic, after) = announcement(label)?;
        let has_lead = !after.trim().is_empty();
        let is_heeded = match topic {
            Topic::Criteria => true,
            Topic::Requirements | Topic::Outcome => {
                place.topic.is_none() && (label.is_paragraph() || !has_lead)
            }
            Topic::Aside => label.is_paragraph() && !has_lead,
            _ => false,
        };
        if !is_heeded {
            return None;
        }

        let is_inside = |&(index, block): &(usize, &Block)| match (&label.kind, &block.kind) {
            (Kind::Item { .. }, next) => label.kind.holds(next),
            (_, Kind::Heading(_)) => false,
            (_, Kind::Paragraph { .. }) => {
                let is_first_text = index == 0 && !has_lead;
                (is_first_text || begins_criterion(&block.text)) && !announces_criteria(block)
            }
            _ => true,
        };
        let length = below.iter().enumerate().take_while(is_inside).count();

        Some(Self {
            place: place.under(Some(topic)),
            lead: has_lead.then(|| label.tail(after)),
            body: below.get(..length)?,
        })
    }
}

/// `FR-001: Bills`, or `Scenario 1: Late bill` over steps.
fn is_requirement(heading: &Block, body: &[Block]) -> bool {
    let mut lines = body.iter().flat_map(|block| block.text.lines());
    ids::has_requirement_id(&heading.text)
        || names_scenario(&heading.text) && lines.any(concludes_scenario)
}

fn announces_criteria(block: &Block) -> bool {
    if block.is_heading() {
        topic(&block.text) == Some(Topic::Criteria)
    } else {
        announcement(block).is_some_and(|(topic, _)| topic == Topic::Criteria)
    }
}

/// What a paragraph or an item announces, and what it holds after that. `Done when: it builds`
/// gives `it builds`, and `See the acceptance criteria.` announces nothing.
fn announcement(block: &Block) -> Option<(Topic, &str)> {
    if !block.is_paragraph() && !block.is_item() {
        return None;
    }

    let mut first = None;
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
        if !is_sentence && !ids::has_requirement_id(line) {
            match topic(title) {
                Some(Topic::Criteria) => return Some((Topic::Criteria, after)),
                Some(Topic::Background) | None => {}
                Some(other) => first = first.or(Some((other, after))),
            }
        }
        rest = below;
    }
    first
}

/// `User Story 2 - Borrow` is the group `US2`, and `Requirement 3: Loans` the group `3`.
fn named_group(heading: &str) -> Option<Group> {
    let (words, rest) = split_leading(heading, |c| !c.is_ascii_digit());
    let (number, rest) = ids::number(rest);
    if number.is_empty() {
        return None;
    }

    let words = fold::text(words.trim_matches(|c: char| !c.is_alphabetic()));
    let id = match words.as_str() {
        "user story" | "us" => format!("US{number}"),
        known if GROUP_WORDS.contains(known) => number.to_owned(),
        _ if !words.is_empty() && has_priority(rest) => format!("US{number}"),
        _ => return None,
    };
    let (_, title) = ids::separator(rest);
    let title = title.split("(Priority").next().unwrap_or(title);
    Some(Group {
        id,
        title: title.trim().to_owned(),
    })
}

/// spec-kit ends a story's heading with `(Priority: P1)`, of which any translation keeps `P1`.
fn has_priority(title: &str) -> bool {
    let Some(open) = title.trim_end().strip_suffix([')', '）']) else {
        return false;
    };
    let before = open.strip_suffix(|c: char| c.is_ascii_digit());
    let label = before.and_then(|before| before.strip_suffix('P'));
    label.is_some_and(|label| label.trim_end().ends_with([':', '：']))
}

/// `3. Loans`, or `REQ-3: Loans`.
fn numbered_group(heading: &str) -> Option<Group> {
    let (id, title) = ids::split(heading);
    Some(Group {
        id: id?.to_owned(),
        title: title.to_owned(),
    })
}
