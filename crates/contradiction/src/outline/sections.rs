//! Markdown as plain text under headings, without its code blocks or what is struck out.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{DATE, STATUS, label};

/// Ends each cell of a table, so that the row `| Status | accepted |` reads as a labelled line.
const CELL_END: &str = ": ";

#[derive(Default)]
pub(super) struct Section {
    /// That of its heading, or 0 for what comes before any.
    pub level: usize,
    pub heading: String,
    pub text: String,
    pub offset: usize,
    pub front_matter: String,
}

pub(super) fn parse(markdown: &str) -> Vec<Section> {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
        | Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH;

    let mut builder = Builder::default();
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        builder.add(event, span.start);
    }
    builder.finished.push(builder.current);

    let mut sections = builder.finished;
    for section in &mut sections {
        section.heading = without_template_tags(&section.heading);
        section.text = without_template_tags(&section.text);
        // TOML's `status = "accepted"` then reads as a labelled line.
        section.front_matter = section.front_matter.replace(" = ", ": ");
    }
    sections
}

/// A site generator's instructions, such as `<%= partial "footer" %>`, are no part of the text.
fn without_template_tags(text: &str) -> String {
    let mut text = text.to_owned();
    for (open, close) in [("<%", "%>"), ("{%", "%}"), ("{/*", "*/}")] {
        let mut kept = String::new();
        let mut rest = text.as_str();
        while let Some((before, tag)) = rest.split_once(open)
            && let Some((_, after)) = tag.split_once(close)
        {
            kept.push_str(before);
            rest = after;
        }
        text = kept + rest;
    }
    text
}

#[derive(Default)]
struct Builder {
    finished: Vec<Section>,
    current: Section,
    /// The end of the open element whose text is not the section's own.
    within: Option<TagEnd>,
    /// The titles of the open table's columns, if they are a record's fields.
    field_columns: Vec<String>,
    column: usize,
}

impl Builder {
    fn add(&mut self, event: Event, offset: usize) {
        match event {
            Event::Start(tag) => self.start(&tag, offset),
            Event::End(end) if self.within == Some(end) => self.within = None,
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => self.write("\n"),
            Event::End(TagEnd::TableHead) => self.end_table_head(),
            Event::End(TagEnd::TableCell) => self.write(CELL_END),
            Event::Text(text) | Event::Code(text) => self.write(&text),
            Event::SoftBreak | Event::HardBreak => self.write("\n"),
            _ => {}
        }
    }

    fn start(&mut self, tag: &Tag, offset: usize) {
        match tag {
            Tag::Heading { level, .. } => {
                self.finished.push(std::mem::take(&mut self.current));
                self.current.level = *level as usize;
                self.current.offset = offset;
                self.within = Some(tag.to_end());
            }
            Tag::MetadataBlock(_) | Tag::CodeBlock(_) | Tag::Strikethrough => {
                self.within.get_or_insert(tag.to_end());
            }
            Tag::List(_) => self.write("\n"),
            Tag::TableHead => self.field_columns.clear(),
            Tag::TableRow => self.column = 0,
            Tag::TableCell => {
                if let Some(field) = self.field_columns.get(self.column) {
                    self.write(&format!("\n{field}: "));
                    self.column += 1;
                }
            }
            _ => {}
        }
    }

    /// `| Status | Date |` over `| accepted | 2026-01-13 |` reads as if each field had its line.
    fn end_table_head(&mut self) {
        let text = &mut self.current.text;
        let head_start = text.rfind('\n').map_or(0, |end| end + 1);
        let (_, head) = text.split_at(head_start);
        let titles = Vec::from_iter(head.split(CELL_END).map(label));

        let is_field = |title: &&str| STATUS.contains(title) || DATE.contains(title);
        if titles.iter().map(String::as_str).filter(is_field).count() > 1 {
            text.truncate(head_start);
            self.field_columns = titles;
        }
        self.write("\n");
    }

    fn write(&mut self, text: &str) {
        match self.within {
            None => self.current.text.push_str(text),
            Some(TagEnd::Heading(_)) => self.current.heading.push_str(text),
            Some(TagEnd::MetadataBlock(_)) => self.current.front_matter.push_str(text),
            Some(_) => {}
        }
    }
}
