//! The title, the decision and the fields of a decision record in Markdown.

mod sections;

use gate_values::WordList;

use sections::Section;

static DECISION: WordList = WordList::new(include_str!("../../data/decision-headings.txt"));
static LONGER: WordList = WordList::new(include_str!("../../data/longer-decision-headings.txt"));
static ASIDE: WordList = WordList::new(include_str!("../../data/aside-headings.txt"));
static QUALIFIERS: WordList = WordList::new(include_str!("../../data/decision-qualifiers.txt"));
static OUTCOME: WordList = WordList::new(include_str!("../../data/outcome-headings.txt"));

/// What parts a label from its value, as in `Status: accepted` and `Decision - use Rust`.
const SEPARATORS: [&str; 4] = [":", " - ", " – ", " — "];
/// The labels that may stand for the decision's heading.
const DECISION_LABELS: &[&str] = &["decision", "décision", "decision outcome", "chosen option"];

/// The names of fields, in English and French.
pub(crate) const STATUS: &[&str] = &["status", "statut"];
pub(crate) const DATE: &[&str] = &["date"];

/// A document, as plain text under its headings. The first section is what comes before any.
pub(crate) struct Outline(Vec<Section>);

impl Outline {
    pub(crate) fn of(markdown: &str) -> Self {
        Self(sections::parse(markdown))
    }

    /// From the front matter, or else the first heading, unless that is one such as `Context`.
    pub(crate) fn title(&self) -> String {
        let in_front_matter = self
            .0
            .first()
            .and_then(|top| labelled_value(&top.front_matter, &["title"]));
        let first_heading = self
            .0
            .get(1)
            .map(|first| first.heading.as_str())
            .filter(|heading| !value(heading).is_empty() || !names_section(heading));

        let title = in_front_matter.or(first_heading).unwrap_or_default();
        without_number(title).trim().to_owned()
    }

    /// The text of the decision, and where it begins: under the most preferred heading that has
    /// any, or else after a line such as `Decision:`, or else under a looser heading.
    pub(crate) fn decision(&self) -> Option<(String, usize)> {
        let labels = Vec::from_iter(self.0.iter().map(|section| label(&section.heading)));
        let under = |is_wanted: &dyn Fn(usize, &str) -> bool| {
            let sections = self.0.iter().zip(&labels).enumerate();
            sections
                .filter(|(index, (_, label))| is_wanted(*index, label))
                .map(|(index, (section, _))| (self.text_under(section, index), section.offset))
                .find(|(text, _)| !text.is_empty())
        };

        // `# Decision: use Rust` at the top is the title, and so is `# Design decisions`.
        let first = self.0.get(1);
        let has_labelled_title = first.is_some_and(|first| !value(&first.heading).is_empty());
        let has_title = first.is_some_and(|first| first.level == 1);
        let named = |name| {
            under(&|index, label| !(index == 1 && has_labelled_title) && is_headed(label, name))
        };

        DECISION
            .iter()
            .find_map(named)
            .or_else(|| self.labelled_decision())
            .or_else(|| under(&|index, label| !(index == 1 && has_title) && is_qualified(label)))
            .or_else(|| {
                self.field(STATUS)?;
                OUTCOME.iter().find_map(named)
            })
            .or_else(|| under(&|_, label| DECISION_LABELS.contains(&label)))
    }

    fn labelled_decision(&self) -> Option<(String, usize)> {
        self.0.iter().find_map(|section| {
            let text = single_spaced(after_label(&section.text, DECISION_LABELS)?);
            (!text.is_empty()).then_some((text, section.offset))
        })
    }

    /// What follows the heading's label, its text, and its subsections but for such as
    /// `Consequences`.
    fn text_under(&self, section: &Section, index: usize) -> String {
        let mut parts = vec![value(&section.heading), &section.text];

        let following = self.0.iter().skip(index + 1);
        for subsection in following.take_while(|next| next.level > section.level) {
            if !ASIDE.contains(&label(&subsection.heading)) {
                parts.push(&subsection.heading);
                parts.push(&subsection.text);
            }
        }
        single_spaced(parts)
    }

    /// All the text, without the headings.
    pub(crate) fn body(&self) -> String {
        single_spaced(self.0.iter().map(|section| section.text.as_str()))
    }

    /// The lines before the first heading, and those right under the title.
    pub(crate) fn opening_lines(&self) -> impl Iterator<Item = &str> {
        let opening = self.0.iter().take(2);
        opening
            .filter(|section| !names_section(&section.heading))
            .flat_map(|section| section.text.lines())
    }

    /// From the front matter, a section of that name, or a line such as `Status: accepted`.
    pub(crate) fn field(&self, names: &[&str]) -> Option<&str> {
        self.0.iter().find_map(|section| {
            let text = section.text.trim();
            if !text.is_empty() && is_labelled(&section.heading, names) {
                return Some(text);
            }
            [&section.front_matter, &section.heading, &section.text]
                .into_iter()
                .find_map(|text| labelled_value(text, names))
        })
    }
}

/// `decision and rationale` counts as `decision`. `decision drivers` does not.
fn is_headed(label: &str, name: &str) -> bool {
    let goes_on_from = |start| {
        label
            .strip_prefix(start)
            .is_some_and(|rest| rest.starts_with(' '))
    };
    label == name || name == "decision" && LONGER.iter().any(goes_on_from)
}

/// `proposed decision` and `summary of the decision` are. `decision drivers` is not.
fn is_qualified(label: &str) -> bool {
    let is_decision = |word: &str| matches!(word.trim_end_matches('s'), "decision" | "décision");
    let mut words = label
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty());
    words.clone().any(is_decision)
        && words.all(|word| is_decision(word) || QUALIFIERS.contains(word))
}

/// Whether the line has one of these labels.
pub(crate) fn is_labelled(line: &str, names: &[&str]) -> bool {
    names.contains(&label(line).as_str())
}

/// Whether a heading or a line names one of a record's usual sections.
fn names_section(heading: &str) -> bool {
    let label = label(heading);
    DECISION.contains(&label) || ASIDE.contains(&label)
}

/// `ADR-007: Use Rust` and `7. Use Rust` give `Use Rust`. `3D views` stays as it is.
fn without_number(title: &str) -> &str {
    let from_number = title.strip_prefix("ADR").unwrap_or(title);
    let from_number = from_number.trim_start_matches([' ', '-', '#']);
    let after_number = from_number.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = after_number.trim_start_matches([' ', '.', ':', '-', '–', '—', ')']);

    let has_number = after_number.len() < from_number.len();
    let has_separator = rest.len() < after_number.len();
    if has_number && has_separator && !rest.is_empty() {
        rest
    } else {
        title
    }
}

/// The lines after a label that stands for a heading, as `Decision:` or a bold `Decision` does, up
/// to the next such.
fn after_label<'a>(
    text: &'a str,
    names: &[&str],
) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let mut lines = text.lines();
    let labelled = lines.find(|line| is_labelled(line, names))?;

    let below = lines.take_while(|line| !names_section(line));
    Some(std::iter::once(value(labelled)).chain(below))
}

/// `Status: "accepted"`, and `Status` over `accepted`, both give `accepted`.
fn labelled_value<'a>(text: &'a str, names: &[&str]) -> Option<&'a str> {
    after_label(text, names)?
        .map(|line| line.trim_matches([' ', '"', '\'', ':', '\r']))
        .find(|line| !line.is_empty())
}

/// `2. Decision (final): use Rust` gives `decision`.
fn label(line: &str) -> String {
    let (name, _) = split_label(line);
    let name = name.split(['(', '{']).next().unwrap_or_default();
    let name = name.trim_matches(|c: char| !c.is_alphabetic());
    name.to_lowercase()
}

/// `2 - Decision - use Rust` gives `use Rust`.
fn value(line: &str) -> &str {
    let (_, value) = split_label(line);
    value.trim()
}

fn split_label(line: &str) -> (&str, &str) {
    let line = line.trim_start_matches(|c: char| !c.is_alphabetic());
    SEPARATORS
        .into_iter()
        .filter_map(|separator| line.split_once(separator))
        .min_by_key(|(name, _)| name.len())
        .unwrap_or((line, ""))
}

/// Markdown knows neither a heading whose `#` has a no-break space after it, nor front matter whose
/// lines end in a lone CR.
pub(crate) fn normalised(text: &str) -> String {
    let text = text.replace("#\u{a0}", "# ");
    if text.contains('\n') {
        text
    } else {
        text.replace('\r', "\n")
    }
}

pub(crate) fn single_spaced<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(parts.into_iter().flat_map(str::split_whitespace)).join(" ")
}
