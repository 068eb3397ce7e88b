use std::io::{self, Write};

use askama::Template;
use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{
    Column, ColumnKind, Excerpt, Lang, Location, Mark, Picture, Report, Text, Verdict, say,
};

use crate::{
    Options,
    groups::{self, Group},
    text::visible,
    words,
};

/// Longer tables start folded.
const OPEN_ROWS: usize = 150;
/// A rule with more findings starts folded.
const OPEN_FINDINGS: usize = 5;
/// A highlight with more characters is a sentence, and takes a line of its own.
const LONGEST_FIGURE: usize = 40;

const TITLE: Text = Text::new("Check report", "Rapport de contrôle");
const FINDINGS: Text = Text::new("Findings", "Constats");
const REASON: Text = Text::new("Reason:", "Motif\u{a0}:");
/// The causes of errors come from parsers, programs and the system, and are not translated.
const CAUSE: Text = Text::new("Cause:", "Cause (message technique, en anglais)\u{a0}:");
const AS_RECORDED: Text = Text::new(
    "This check was made in French. Its own words are shown as they were recorded.",
    "Ce contrôle a été fait en anglais. Ses messages sont repris tels qu'ils ont été enregistrés.",
);

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    reports: &'a [Report],
    options: &'a Options,
    lang: Lang,
}

pub(crate) fn write(reports: &[Report], options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let page = Page {
        reports,
        options,
        lang: reports.first().map_or(Lang::En, |report| report.lang),
    };
    let html = page.render().map_err(io::Error::other)?;
    writeln!(out, "{html}")
}

impl Page<'_> {
    /// The gravest verdict of the page.
    fn verdict(&self) -> Verdict {
        self.reports
            .iter()
            .map(Report::verdict)
            .max()
            .unwrap_or(Verdict::Error)
    }

    fn title(&self, group: &Group<'_>) -> String {
        match self.options.rule(group.rule) {
            Some(rule) => visible(rule.title.get(self.lang)),
            None => visible(group.rule),
        }
    }

    fn badge(&self, group: &Group<'_>) -> &'static str {
        if group.acknowledged {
            words::acknowledged(self.lang)
        } else {
            words::severity(group.severity, self.lang)
        }
    }

    /// The help that all of a group's findings share, if they do.
    fn shared_help<'a>(&self, group: &Group<'a>) -> &'a str {
        let first = group
            .findings
            .first()
            .map_or("", |first| first.help.as_str());
        if group.findings.iter().all(|finding| finding.help == first) {
            first
        } else {
            ""
        }
    }

    /// The file is named only where the check had several.
    fn place(&self, report: &Report, at: &Location) -> String {
        let mut parts = Vec::new();
        if let Some(name) = &at.artifact
            && report.artifacts != [name.as_str()]
        {
            parts.push(file_name(name).to_owned());
        }
        if let Some(page) = at.page {
            parts.push(format!("page {page}"));
        }
        if let Some(line) = at.line {
            parts.push(say!(
                self.lang,
                "line {}",
                "ligne {}",
                self.lang.number(line)
            ));
        }
        parts.extend(at.field.clone());
        parts.extend(at.pointer.clone().filter(|pointer| !pointer.is_empty()));
        visible(&parts.join(" · "))
    }

    fn cell(&self, column: &Column, cell: &str) -> String {
        if is_number(column) {
            visible(&self.lang.number(cell))
        } else {
            visible(cell)
        }
    }
}

fn data_url(picture: &Picture) -> String {
    format!(
        "data:{};base64,{}",
        picture.media_type,
        BASE64_STANDARD.encode(&picture.bytes)
    )
}

/// In percent, so that the mark stays on its text at any size.
fn mark_style(picture: &Picture, mark: &Mark) -> String {
    let [x_percent, y_percent] = picture.size.map(|side| side / 100.0);
    let [left, top, right, bottom] = mark.bounds;

    let left = left / x_percent;
    let top = top / y_percent;
    let width = right / x_percent - left;
    let height = bottom / y_percent - top;
    format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%")
}

fn is_sentence(value: &str) -> bool {
    value.chars().count() > LONGEST_FIGURE
}

fn is_number(column: &Column) -> bool {
    column.kind == ColumnKind::Number
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn parts(excerpt: &Excerpt) -> (String, String, String) {
    excerpt.parts().map(visible).into()
}
