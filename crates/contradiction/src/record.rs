//! Decision records in Markdown: Nygard's, MADR, and their many variants.

use gate_core::{Artifact, GateError};
use gate_values::{Date, read_date, text};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::design::{Design, MOST_BYTES};

/// How the heading of the decision begins, in order of preference.
const DECISION: [&str; 9] = [
    "decision outcome",
    "decision",
    "décision",
    "the decision",
    "chosen",
    "approach",
    "solution",
    "proposal",
    "proposed",
];
/// Words that make a heading be about something else, though it begins like one of those or stands under it.
const ASIDE: [&str; 13] = [
    "driver",
    "maker",
    "record",
    "criteria",
    "date",
    "consequence",
    "conséquence",
    "confirmation",
    "validation",
    "pros and cons",
    "alternative",
    "status",
    "context",
];
const OUT_OF_FORCE: [&str; 11] = [
    "supersed",
    "superced",
    "deprecat",
    "reject",
    "obsol",
    "withdrawn",
    "abandon",
    "replaced",
    "remplacé",
    "rejeté",
    "déprécié",
];

/// A decision record, read from its file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub(crate) file: String,
    pub(crate) design: Design,
    pub(crate) date: Option<Date>,
    pub(crate) retired: Option<String>,
}

impl Record {
    /// Reads a record, or `None` if the file has no decision, as an index has none. It is known by the artifact's name.
    pub fn read(artifact: &Artifact) -> Result<Option<Self>, GateError> {
        let bytes = artifact.read(MOST_BYTES)?;
        let text = text::decode(&bytes).map_err(|error| GateError::Input(format!("{}: {error}", artifact.name())))?;
        let outline = Outline::of(&text);
        let date = outline.field(&["date"]).and_then(|date| {
            let first = date.split([' ', 'T']).next().unwrap_or_default();
            read_date(&date, None).or_else(|_| read_date(first, None)).ok()
        });
        Ok(outline.decision().map(|(decision, _)| Self {
            file: artifact.name().to_owned(),
            design: Design::new(&outline.title(), &decision),
            date,
            retired: outline.field(&["status", "statut"]).filter(|status| is_out_of_force(status)),
        }))
    }
}

/// "Superseded by 7" is; "Accepted, supersedes 3" and "Partly superseded" are not.
fn is_out_of_force(status: &str) -> bool {
    let status = status.to_lowercase();
    let words = Vec::from_iter(status.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()));
    let leads = words
        .first()
        .is_some_and(|word| OUT_OF_FORCE.iter().any(|start| word.starts_with(start)) && !word.ends_with("es"));
    !status.contains("part") && (leads || status.contains("superseded by") || status.contains("superceded by"))
}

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

impl Section {
    /// The heading in lower case, without its number or emoji.
    fn label(&self) -> String {
        self.heading.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase()
    }

    fn is_aside(&self) -> bool {
        let label = self.label();
        !label.starts_with("decision and")
            && ASIDE.iter().any(|word| {
                label.split(' ').any(|own| own.starts_with(word)) || word.contains(' ') && label.contains(word)
            })
    }
}

impl Outline {
    pub(crate) fn of(markdown: &str) -> Self {
        let options =
            Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        let (mut done, mut section, mut within) = (Vec::new(), Section::default(), None);
        for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
            let said: &str = match &event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let next = Section { level: *level as usize, offset: range.start, ..Section::default() };
                    done.push(std::mem::replace(&mut section, next));
                    within = Some(TagEnd::Heading(*level));
                    continue;
                }
                Event::Start(tag @ (Tag::MetadataBlock(_) | Tag::CodeBlock(_) | Tag::Strikethrough)) => {
                    within = within.or(Some(tag.to_end()));
                    continue;
                }
                Event::End(end) if within == Some(*end) => {
                    within = None;
                    continue;
                }
                Event::Text(text) | Event::Code(text) => text,
                Event::SoftBreak | Event::HardBreak | Event::Start(Tag::List(_)) => "\n",
                Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::TableHead) => "\n",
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
        let heading = self
            .0
            .get(1)
            .filter(|first| !DECISION.contains(&first.label().as_str()) && (first.level == 1 || !first.is_aside()));
        let title = self
            .0
            .first()
            .and_then(|top| labelled(&top.front_matter, &["title"]))
            .or(heading.map(|first| first.heading.clone()));
        let title = title.unwrap_or_default();
        let bare = title.strip_prefix("ADR").unwrap_or(&title).trim_start_matches([' ', '-', '#']);
        let after = bare.trim_start_matches(|c: char| c.is_ascii_digit());
        let rest = after.trim_start_matches([' ', '.', ':', '-', '–', '—', ')']);
        let is_numbered = after.len() < bare.len() && rest.len() < after.len() && !rest.is_empty();
        (if is_numbered { rest } else { &title }).trim().to_owned()
    }

    /// The text of the decision, and where it begins.
    pub(crate) fn decision(&self) -> Option<(String, usize)> {
        // A title may begin with "Decision" or "Proposal" too, so the first heading counts only if it is that word alone.
        let heads = |start: &str, (rank, section): (usize, &Section)| {
            let label = section.label();
            (label == start || rank > 1 && label.starts_with(start) && !section.is_aside()).then_some(rank)
        };
        let ranks = DECISION
            .iter()
            .flat_map(|start| self.0.iter().enumerate().filter_map(move |section| heads(start, section)));
        let sections = ranks.filter_map(|rank| {
            let (head, after) = self.0.get(rank..)?.split_first()?;
            let under =
                after.iter().take_while(|section| section.level > head.level).filter(|section| !section.is_aside());
            let inline = head.heading.split_once(':').map_or("", |(_, said)| said);
            let parts = under.flat_map(|section| [section.heading.as_str(), &section.text]);
            Some((flowed([inline, &head.text].into_iter().chain(parts)), head.offset))
        });
        let one_line = self
            .0
            .iter()
            .filter_map(|section| Some((labelled(&section.text, &["decision", "décision"])?, section.offset)));
        sections.chain(one_line).find(|(text, _)| !text.is_empty())
    }

    pub(crate) fn body(&self) -> String {
        flowed(self.0.iter().map(|section| section.text.as_str()))
    }

    /// From the front matter, a section of that name, or a line such as `Status: accepted`.
    fn field(&self, names: &[&str]) -> Option<String> {
        self.0.iter().find_map(|section| {
            let own = names
                .contains(&section.label().as_str())
                .then(|| flowed([section.text.as_str()]).chars().take(200).collect());
            let lines = [&section.front_matter, &section.heading, &section.text];
            own.or_else(|| lines.into_iter().find_map(|text| labelled(text, names)))
        })
    }
}

fn labelled(text: &str, names: &[&str]) -> Option<String> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = pairs.find(|(name, _)| names.contains(&name.trim().to_lowercase().as_str()))?;
    Some(value.trim_matches([' ', '"', '\'', ':', '\r']).to_owned()).filter(|value| !value.is_empty())
}

fn flowed<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(parts.into_iter().flat_map(str::split_whitespace)).join(" ")
}
