use std::io::{self, Write};

use annotate_snippets::{
    AnnotationKind, Level, Message, Origin, Renderer, Snippet,
    renderer::{AnsiColor, Style},
};
use gate_core::{Excerpt, Finding, Lang, Report, Severity, Text, Verdict, say};

use crate::{
    Options,
    groups::{self, Group},
    table,
    text::visible,
    words,
};

const SHOWN_PER_RULE: usize = 3;
const SHOWN_TABLES: usize = 3;
const SHOWN_ROWS: usize = 50;
/// How many line numbers sum up the findings that are not shown.
const LISTED_LINES: usize = 8;
const WIDTH: usize = 120;

const AT: Text = Text::new("at", "lieu");
const REASON: Text = Text::new("reason", "motif");
const NOTE: Text = Text::new("note", "remarque");
const HELP: Text = Text::new("help", "aide");

type Diagnostic = annotate_snippets::Group<'static>;

pub(crate) fn write(reports: &[Report], options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let renderer = if options.color {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let renderer = renderer.term_width(WIDTH);
    let most_shown = if options.all {
        usize::MAX
    } else {
        SHOWN_PER_RULE
    };

    for report in reports {
        for group in groups::of(report) {
            for diagnostic in diagnostics(&group, most_shown, report.lang) {
                writeln!(out, "{}\n", renderer.render(&[diagnostic]))?;
            }
        }
        write_tables(report, options.all, out)?;
        write_conclusion(report, options.color, out)?;
    }
    Ok(())
}

fn write_tables(report: &Report, shows_all: bool, out: &mut dyn Write) -> io::Result<()> {
    let (most_tables, most_rows) = if shows_all {
        (usize::MAX, usize::MAX)
    } else {
        (SHOWN_TABLES, SHOWN_ROWS)
    };
    let primary = report.outcome.tables.iter().filter(|table| table.primary);
    for table in primary.take(most_tables) {
        for line in table::lines(table, most_rows, report.lang) {
            writeln!(out, "  {}", safe_line(&line))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The first findings of a group. The last one carries notes on those that are left out.
fn diagnostics(group: &Group<'_>, most_shown: usize, lang: Lang) -> Vec<Diagnostic> {
    let (shown, hidden) = group
        .findings
        .split_at(most_shown.min(group.findings.len()));
    let first_help = shown.first().map(|first| &first.help);

    let mut diagnostics = Vec::new();
    for (index, finding) in shown.iter().enumerate() {
        let repeats_help = index > 0 && first_help == Some(&finding.help);
        let mut diagnostic = diagnostic(finding, !repeats_help, lang);

        let is_last = index + 1 == shown.len();
        if is_last && !hidden.is_empty() {
            diagnostic =
                diagnostic.element(note(NOTE.get(lang), &more_like(finding, hidden, lang)));
        }
        if is_last && group.unlisted() > 0 {
            diagnostic = diagnostic.element(note(
                NOTE.get(lang),
                &words::unlisted(group.unlisted(), lang),
            ));
        }
        diagnostics.push(diagnostic);
    }
    diagnostics
}

fn diagnostic(finding: &Finding, with_help: bool, lang: Lang) -> Diagnostic {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::NOTE,
    };
    let name = match finding.acknowledged {
        Some(_) => words::acknowledged(lang),
        None => words::severity(finding.severity, lang),
    };
    let title = level
        .with_name(name)
        .primary_title(visible(&finding.message))
        .id(visible(&finding.rule));

    let mut diagnostic = with_place(Diagnostic::with_title(title), finding, lang);
    if let Some(reason) = &finding.acknowledged {
        diagnostic = diagnostic.element(note(REASON.get(lang), reason));
    } else if with_help && !finding.help.is_empty() {
        let help = Level::HELP.with_name(HELP.get(lang));
        diagnostic = diagnostic.element(help.message(visible(&finding.help)));
    }
    if finding.severity > Severity::Info {
        diagnostic = diagnostic.element(note("id", &finding.id));
    }
    diagnostic
}

fn with_place(diagnostic: Diagnostic, finding: &Finding, lang: Lang) -> Diagnostic {
    let at = &finding.location;
    let Some(excerpt) = &finding.excerpt else {
        return match at.artifact {
            Some(_) => diagnostic.element(Origin::path(visible(&at.to_string()))),
            None => diagnostic,
        };
    };

    let label = at.field.as_deref().or(at.pointer.as_deref());
    let snippet = snippet(excerpt, at.line, label);

    // The renderer works the place out from the excerpt, which is right only if that was not cut.
    if let Some(name) = &at.artifact
        && let Some(mark) = &excerpt.mark
        && at.column == Some(mark.start as u64 + 1)
    {
        diagnostic.element(snippet.path(visible(name)))
    } else {
        diagnostic
            .element(snippet)
            .element(note(AT.get(lang), &at.to_string()))
    }
}

fn note(name: &'static str, text: &str) -> Message<'static> {
    Level::NOTE.with_name(name).message(visible(text))
}

fn snippet(
    excerpt: &Excerpt,
    line: Option<u64>,
    label: Option<&str>,
) -> Snippet<'static, annotate_snippets::Annotation<'static>> {
    let mut shown = excerpt.clone();
    shown.text = visible(&excerpt.text);
    let [before, marked, _] = shown.parts().map(str::len);

    // The renderer adds to the line number, so it must stay clear of the type's end.
    let line = line.unwrap_or(1).min(u32::MAX.into());
    let snippet = Snippet::source(shown.text).line_start(line as usize);
    match excerpt.mark {
        Some(_) => snippet.annotation(
            AnnotationKind::Primary
                .span(before..before + marked)
                .label(label.map(visible)),
        ),
        None => snippet.fold(false),
    }
}

/// Sums up the findings after the last one shown: "2 more like this (lines 7, 9)". Only lines of
/// that one's file are listed.
fn more_like(last_shown: &Finding, hidden: &[&Finding], lang: Lang) -> String {
    let mut lines: Vec<String> = hidden
        .iter()
        .filter(|finding| finding.location.artifact == last_shown.location.artifact)
        .filter_map(|finding| finding.location.line)
        .take(LISTED_LINES)
        .map(|line| line.to_string())
        .collect();
    if !lines.is_empty() && lines.len() < hidden.len() {
        lines.push("…".to_owned());
    }

    let lines = match lines.as_slice() {
        [] => String::new(),
        [line] => say!(lang, " (line {line})", " (ligne {line})"),
        _ => say!(lang, " (lines {})", " (lignes {})", lines.join(", ")),
    };
    let count = lang.number(hidden.len());
    say!(
        lang,
        "{count} more like this{lines}; `--all` shows them",
        "{count} de plus{lines}\u{a0}; `--all` les affiche"
    )
}

fn write_conclusion(report: &Report, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let highlights = &report.outcome.highlights;
    let width = highlights
        .iter()
        .map(|highlight| highlight.label.chars().count())
        .max()
        .unwrap_or(0);
    for highlight in highlights {
        let line = format!("{:width$}  {}", highlight.label, highlight.value);
        writeln!(out, "  {}", safe_line(&line))?;
    }

    if let Some(session) = &report.session {
        let line = say!(
            report.lang,
            "recorded in session {}",
            "enregistré dans la session {}",
            visible(session)
        );
        writeln!(out, "  {line}")?;
    }

    let style = if color {
        verdict_style(report.verdict())
    } else {
        Style::new()
    };
    let conclusion = safe_line(&words::conclusion(report));
    writeln!(out, "{style}{conclusion}{style:#}")
}

fn verdict_style(verdict: Verdict) -> Style {
    let color = match verdict {
        Verdict::Pass => AnsiColor::Green,
        Verdict::Flag | Verdict::Pending => AnsiColor::Yellow,
        Verdict::Fail | Verdict::Error => AnsiColor::Red,
    };
    color.on_default().bold()
}

/// A CI runner obeys a line that begins with `::`.
fn safe_line(line: &str) -> String {
    let line = visible(line);
    if line.trim_start().starts_with("::") {
        line.replacen("::", "∶:", 1)
    } else {
        line
    }
}
