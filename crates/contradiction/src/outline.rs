//! Markdown as sections, and the title, the decision and the fields among them.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Headings of the decision, in order of preference.
const DECISION: &str = "decision outcome|decision|decisions|décision|décisions|the decision|our decision|final decision|\
    decision taken|decision made|chosen option|chosen solution|approach|solution|proposed solution|proposed approach|\
    proposed design|proposal|design";
/// Headings that may stand under the decision's, or after it, and are not part of it.
const ASIDE: &str = "consequences|conséquences|positive consequences|negative consequences|confirmation|validation|\
    pros and cons of the options|alternatives|alternatives considered|considered options|status|statut|date|context|\
    contexte|context and problem statement|decision drivers|deciders|links|references|more information";
const FIELDS: &str = "status|statut|date";

/// A document, as plain text under its headings. The first section is what comes before any.
pub(crate) struct Outline(Vec<Section>);

#[derive(Default)]
struct Section {
    level: usize,
    heading: String,
    text: String,
    offset: usize,
    front_matter: String,
}

impl Outline {
    pub(crate) fn of(markdown: &str) -> Self {
        let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
            | Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH;
        let (mut done, mut section, mut within) = (Vec::new(), Section::default(), None);
        let (mut heads, mut column, mut field) = (Vec::<String>::new(), 0, String::new());
        for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
            let said: &str = match &event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let next = Section {
                        level: *level as usize,
                        offset: range.start,
                        ..Section::default()
                    };
                    done.push(std::mem::replace(&mut section, next));
                    within = Some(TagEnd::Heading(*level));
                    continue;
                }
                Event::Start(
                    tag @ (Tag::MetadataBlock(_) | Tag::CodeBlock(_) | Tag::Strikethrough),
                ) => {
                    within = within.or(Some(tag.to_end()));
                    continue;
                }
                Event::End(end) if within == Some(*end) => {
                    within = None;
                    continue;
                }
                Event::Text(text) | Event::Code(text) => text,
                Event::SoftBreak | Event::HardBreak | Event::Start(Tag::List(_)) => "\n",
                Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => "\n",
                // A table may give the status and the date as columns. They are read as if each had its line.
                Event::End(TagEnd::TableHead) => {
                    let start = section.text.rfind('\n').map_or(0, |end| end + 1);
                    heads = section
                        .text
                        .get(start..)
                        .unwrap_or_default()
                        .split(": ")
                        .map(label)
                        .collect();
                    if heads.iter().filter(|head| is_in(FIELDS, head)).count() > 1 {
                        section.text.truncate(start);
                    } else {
                        heads.clear();
                    }
                    "\n"
                }
                Event::Start(Tag::TableHead) => {
                    heads.clear();
                    continue;
                }
                Event::Start(Tag::TableRow) => {
                    column = 0;
                    continue;
                }
                Event::Start(Tag::TableCell) if column < heads.len() => {
                    field.clear();
                    field.extend(["\n", heads.get(column).map_or("", String::as_str), ": "]);
                    column += 1;
                    &field
                }
                Event::End(TagEnd::TableCell) => ": ",
                _ => continue,
            };
            match within {
                None => section.text.push_str(said),
                Some(TagEnd::Heading(_)) => section.heading.push_str(said),
                Some(TagEnd::MetadataBlock(_)) => section.front_matter.push_str(said),
                Some(_) => {}
            }
        }
        done.push(section);
        Self(done)
    }

    /// Without its number: `ADR-007: Use Rust` and `7. Use Rust` give `Use Rust`.
    pub(crate) fn title(&self) -> String {
        let heading = self.0.get(1).filter(|first| {
            first.heading.contains(':')
                || ![DECISION, ASIDE]
                    .iter()
                    .any(|list| is_in(list, &label(&first.heading)))
        });
        let title = self
            .0
            .first()
            .and_then(|top| first_line(&top.front_matter, "title"))
            .or(heading.map(|first| first.heading.clone()));
        let title = title.unwrap_or_default();
        let bare = title
            .strip_prefix("ADR")
            .unwrap_or(&title)
            .trim_start_matches([' ', '-', '#']);
        let after = bare.trim_start_matches(|c: char| c.is_ascii_digit());
        let rest = after.trim_start_matches([' ', '.', ':', '-', '–', '—', ')']);
        let is_numbered = after.len() < bare.len() && rest.len() < after.len() && !rest.is_empty();
        (if is_numbered { rest } else { &title }).trim().to_owned()
    }

    /// The text of the decision, and where it begins.
    pub(crate) fn decision(&self) -> Option<(String, usize)> {
        // As in "Decision and rationale" or "Decision 2". A title may begin so too.
        let is_longer = |label: &str| {
            [
                "decision and ",
                "decision & ",
                "decision - ",
                "decision / ",
                "décision et ",
            ]
            .iter()
            .any(|start| label.starts_with(start))
        };
        let heads = |name: &str, (rank, section): (usize, &Section)| {
            let (label, is_title) = (
                label(&section.heading),
                rank == 1 && section.heading.contains(':'),
            );
            (!is_title && (label == name || name == "decision" && is_longer(&label)))
                .then_some(rank)
        };
        let ranks = DECISION.split('|').flat_map(|name| {
            self.0
                .iter()
                .enumerate()
                .filter_map(move |section| heads(name, section))
        });
        let sections = ranks.filter_map(|rank| {
            let (head, after) = self.0.get(rank..)?.split_first()?;
            let under = after
                .iter()
                .take_while(|section| section.level > head.level);
            let parts = under
                .filter(|section| !is_in(ASIDE, &label(&section.heading)))
                .flat_map(|section| [section.heading.as_str(), &section.text]);
            let inline = head.heading.split_once(':').map_or("", |(_, said)| said);
            Some((
                flowed([inline, &head.text].into_iter().chain(parts)),
                head.offset,
            ))
        });
        let unheaded = self.0.iter().filter_map(|section| {
            Some((
                flowed(after_label(&section.text, "decision|décision")?),
                section.offset,
            ))
        });
        sections.chain(unheaded).find(|(text, _)| !text.is_empty())
    }

    pub(crate) fn body(&self) -> String {
        flowed(self.0.iter().map(|section| section.text.as_str()))
    }

    /// From the front matter, a section of that name, or a line such as `Status: accepted`.
    pub(crate) fn field(&self, names: &str) -> Option<String> {
        self.0.iter().find_map(|section| {
            let own = is_in(names, &label(&section.heading))
                .then(|| section.text.trim().to_owned())
                .filter(|text| !text.is_empty());
            own.or_else(|| {
                [&section.front_matter, &section.heading, &section.text]
                    .into_iter()
                    .find_map(|text| first_line(text, names))
            })
        })
    }
}

/// What follows a label that stands for a heading, as `Decision:` or a bold `Decision` does, up to the next such.
fn after_label<'a>(text: &'a str, names: &str) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let mut lines = text.lines();
    let rest = lines
        .find(|line| is_in(names, &label(line)))?
        .split_once(':')
        .map_or("", |(_, rest)| rest);
    Some([rest].into_iter().chain(
        lines.take_while(|line| !is_in(ASIDE, &label(line)) && !is_in(DECISION, &label(line))),
    ))
}

fn first_line(text: &str, names: &str) -> Option<String> {
    let mut lines =
        after_label(text, names)?.map(|line| line.trim_matches([' ', '"', '\'', ':', '\r']));
    lines.find(|line| !line.is_empty()).map(str::to_owned)
}

fn flowed<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(parts.into_iter().flat_map(str::split_whitespace)).join(" ")
}

fn is_in(list: &str, label: &str) -> bool {
    list.split('|').any(|listed| listed == label)
}

/// In lower case, without its number or emoji, nor what follows a colon.
fn label(heading: &str) -> String {
    heading
        .split([':', '('])
        .next()
        .unwrap_or_default()
        .trim_matches(|c: char| !c.is_alphabetic())
        .to_lowercase()
}
