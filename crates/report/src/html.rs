use std::io::{self, Write};

use askama::Template;
use base64::{Engine, prelude::BASE64_STANDARD};
use gate_core::{Column, ColumnKind, Excerpt, Lang, Location, Mark, Picture, Report, Verdict};

use crate::{
    Options,
    groups::{self, Group},
    text::visible,
    words,
};

/// Longer tables start folded.
const OPEN_ROWS: usize = 150;
const OPEN_FINDINGS: usize = 5;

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
    writeln!(out, "{}", page.render().map_err(io::Error::other)?)
}

impl Page<'_> {
    fn say(&self, english: &'static str, french: &'static str) -> &'static str {
        self.lang.pick(english, french)
    }

    /// The gravest verdict of the page.
    fn verdict(&self) -> Verdict {
        self.reports
            .iter()
            .map(Report::verdict)
            .max()
            .unwrap_or(Verdict::Error)
    }

    fn title(&self, group: &Group<'_>) -> String {
        visible(
            self.options
                .rule(group.rule)
                .map_or(group.rule, |rule| rule.title.get(self.lang)),
        )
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
        let parts = [
            at.artifact
                .as_deref()
                .filter(|name| report.artifacts != [*name])
                .map(|name| file_name(name).to_owned()),
            at.page.map(|page| format!("page {page}")),
            at.line
                .map(|line| format!("{} {}", self.say("line", "ligne"), self.lang.number(line))),
            at.field.clone(),
            at.pointer.clone().filter(|pointer| !pointer.is_empty()),
        ];
        visible(&parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
    }

    fn cell(&self, column: &Column, cell: &str) -> String {
        visible(&if is_number(column) {
            self.lang.number(cell)
        } else {
            cell.to_owned()
        })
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
fn placing(picture: &Picture, mark: &Mark) -> String {
    let ([width, height], [left, top, right, bottom]) =
        (picture.size.map(|side| side / 100.0), mark.bounds);
    let (x, y) = (left / width, top / height);
    format!(
        "left:{x:.2}%;top:{y:.2}%;width:{:.2}%;height:{:.2}%",
        right / width - x,
        bottom / height - y
    )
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
