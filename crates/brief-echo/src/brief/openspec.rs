//! OpenSpec: each requirement is a criterion, and so is each of its scenarios. Names are the ids.

use super::{
    Criterion, Group,
    blocks::{self, Block},
    lines::{is_remark, names_scenario},
};

pub(super) fn is_spec(blocks: &[Block]) -> bool {
    let has_layout = |block: &Block| {
        block.is_heading() && (operation(block).is_some() || names_scenario(&block.text))
    };
    blocks.iter().any(|block| requirement_name(block).is_some()) && blocks.iter().any(has_layout)
}

pub(super) fn criteria(blocks: &[Block]) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    let mut is_removed = false;

    let mut rest = blocks;
    while let [block, below @ ..] = rest {
        rest = below;
        if let Some(operation) = operation(block) {
            is_removed = operation == "removed";
        }
        let Some(name) = requirement_name(block) else {
            continue;
        };

        // A scenario is often typed at its requirement's own level.
        let is_inside = |next: &&Block| {
            requirement_name(next).is_none()
                && (block.kind.holds(&next.kind) || names_scenario(&next.text))
        };
        let (body, after) = below.split_at(below.iter().take_while(is_inside).count());
        rest = after;

        let mut found = if is_removed {
            Vec::from_iter(removal(name, block))
        } else {
            requirement(name, block, body)
        };
        for criterion in &mut found {
            criterion.group = Some(Group {
                id: name.to_owned(),
                title: String::new(),
            });
        }
        criteria.extend(found);
    }
    criteria
}

/// `ADDED Requirements` gives `added`.
fn operation(block: &Block) -> Option<&'static str> {
    let (first, rest) = block.text.trim().split_once(' ')?;
    if !block.is_heading() || !rest.eq_ignore_ascii_case("requirements") {
        return None;
    }
    ["added", "modified", "removed", "renamed"]
        .into_iter()
        .find(|known| first.eq_ignore_ascii_case(known))
}

fn requirement_name(block: &Block) -> Option<&str> {
    let (label, name) = block.text.split_once(':')?;
    (block.is_heading() && label.trim().eq_ignore_ascii_case("requirement")).then(|| name.trim())
}

/// Taking a feature out is work too, and a plan can forget it.
fn removal(name: &str, heading: &Block) -> Option<Criterion> {
    let criterion = Criterion::new([format!("Remove {name}")], &heading.span)?;
    Some(criterion.with_id(Some(name)))
}

fn requirement(name: &str, heading: &Block, body: &[Block]) -> Vec<Criterion> {
    let opens_part = |block: &Block| block.is_heading() || names_scenario(&block.text);
    let length = body.iter().take_while(|block| !opens_part(block)).count();
    let (statement, scenarios) = body.split_at(length);

    let mut criteria = Vec::from_iter(named(name, name, heading, statement));
    for part in scenarios.chunk_by(|_, next| !opens_part(next)) {
        let [title, steps @ ..] = part else { continue };
        if steps.is_empty() && !names_scenario(&title.text) || is_remark(&title.text) {
            continue;
        }
        let scenario = match title.text.split_once(':') {
            Some((_, scenario)) if names_scenario(&title.text) => scenario.trim(),
            _ => title.text.trim(),
        };
        let first_line = scenario.lines().next().unwrap_or_default();
        criteria.extend(named(
            &format!("{name} / {first_line}"),
            scenario,
            title,
            steps,
        ));
    }
    criteria
}

/// The name is an id, so a quote may leave it out.
fn named(id: &str, name: &str, title: &Block, body: &[Block]) -> Option<Criterion> {
    let text = blocks::text(body);
    let readings = if text.is_empty() {
        vec![name.to_owned()]
    } else if name.contains('\n') {
        vec![format!("{name} {text}")]
    } else {
        let with_name = format!("{name}: {text}");
        vec![text, with_name]
    };
    Some(Criterion::new(readings, &title.span_with(body))?.with_id(Some(id)))
}
