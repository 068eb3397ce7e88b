use std::io::{self, Write};

use annotate_snippets::{
    AnnotationKind, Level, Origin, Renderer, Snippet,
    renderer::{AnsiColor, Style},
};
use gate_core::{Excerpt, Finding, Lang, Report, Severity, Verdict};

use crate::{
    Options,
    groups::{self, Group},
    text::visible,
    words,
};

const SHOWN_PER_RULE: usize = 3;
const WIDTH: usize = 120;

pub(crate) fn write(reports: &[Report], options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let renderer = if options.color {
        Renderer::styled()
    } else {
        Renderer::plain()
    }
    .term_width(WIDTH);
    for report in reports {
        for group in groups::of(report) {
            let shown = if options.all {
                group.findings.len()
            } else {
                group.findings.len().min(SHOWN_PER_RULE)
            };
            for (rank, finding) in group.findings.iter().take(shown).enumerate() {
                let repeats_help = group
                    .findings
                    .first()
                    .is_some_and(|first| rank > 0 && first.help == finding.help);
                let rest = if rank + 1 == shown {
                    rest(&group, shown, report.lang)
                } else {
                    Vec::new()
                };
                writeln!(
                    out,
                    "{}\n",
                    renderer.render(&[diagnostic(finding, !repeats_help, rest, report.lang)])
                )?;
            }
        }
        conclude(report, options.color, out)?;
    }
    Ok(())
}

fn diagnostic(
    finding: &Finding,
    with_help: bool,
    notes: Vec<String>,
    lang: Lang,
) -> annotate_snippets::Group<'static> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::NOTE,
    };
    let name = finding
        .acknowledged
        .as_ref()
        .map_or(words::severity(finding.severity, lang), |_| {
            words::acknowledged(lang)
        });
    let title = level
        .with_name(name)
        .primary_title(visible(&finding.message))
        .id(visible(&finding.rule));
    let (mut group, at) = (
        annotate_snippets::Group::with_title(title),
        &finding.location,
    );
    let note = |name: &'static str, text: &str| Level::NOTE.with_name(name).message(visible(text));
    let label = at.field.as_deref().or(at.pointer.as_deref());
    group = match (&finding.excerpt, &at.artifact) {
        // The renderer works the place out from the excerpt, which is right only if that was not cut.
        (Some(excerpt), Some(name))
            if excerpt
                .mark
                .as_ref()
                .is_some_and(|mark| Some(mark.start as u64 + 1) == at.column) =>
        {
            group.element(snippet(excerpt, at.line, label).path(visible(name)))
        }
        (Some(excerpt), _) => group
            .element(snippet(excerpt, at.line, label))
            .element(note(lang.pick("at", "lieu"), &at.to_string())),
        (None, Some(_)) => group.element(Origin::path(visible(&at.to_string()))),
        (None, None) => group,
    };
    if let Some(reason) = &finding.acknowledged {
        group = group.element(note(lang.pick("reason", "motif"), reason));
    } else if with_help && !finding.help.is_empty() {
        group = group.element(
            Level::HELP
                .with_name(lang.pick("help", "aide"))
                .message(visible(&finding.help)),
        );
    }
    if finding.severity > Severity::Info {
        group = group.element(note("id", &finding.id));
    }
    group.elements(notes.iter().map(|text| note("note", text)))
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
    let snippet =
        Snippet::source(shown.text).line_start(line.unwrap_or(1).min(u32::MAX.into()) as usize);
    match excerpt.mark {
        Some(_) => snippet.annotation(
            AnnotationKind::Primary
                .span(before..before + marked)
                .label(label.map(visible)),
        ),
        None => snippet.fold(false),
    }
}

/// Sums up the findings that are not shown in full.
fn rest(group: &Group<'_>, shown: usize, lang: Lang) -> Vec<String> {
    const LISTED_LINES: usize = 8;
    let hidden = group.findings.get(shown..).unwrap_or_default();
    let mut notes = Vec::new();
    if !hidden.is_empty() {
        let last_file = group
            .findings
            .iter()
            .take(shown)
            .next_back()
            .map(|finding| &finding.location.artifact);
        let nearby = hidden
            .iter()
            .filter(|finding| Some(&finding.location.artifact) == last_file);
        let mut lines: Vec<String> = nearby
            .filter_map(|finding| Some(finding.location.line?.to_string()))
            .take(LISTED_LINES)
            .collect();
        lines.extend((!lines.is_empty() && lines.len() < hidden.len()).then(|| "…".to_owned()));
        let word = if lines.len() > 1 {
            lang.pick("lines", "lignes")
        } else {
            lang.pick("line", "ligne")
        };
        let lines = if lines.is_empty() {
            String::new()
        } else {
            format!(" ({word} {})", lines.join(", "))
        };
        let count = lang.number(hidden.len());
        notes.push(lang.pick(
            format!("{count} more like this{lines}; `--all` shows them"),
            format!("{count} de plus{lines}\u{a0}; `--all` les affiche"),
        ));
    }
    notes.extend((group.unlisted() > 0).then(|| words::unlisted(group.unlisted(), lang)));
    notes
}

fn conclude(report: &Report, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let highlights = &report.outcome.highlights;
    let width = highlights
        .iter()
        .map(|highlight| highlight.label.chars().count())
        .max()
        .unwrap_or(0);
    for highlight in highlights {
        writeln!(
            out,
            "  {}",
            safe_line(&format!("{:width$}  {}", highlight.label, highlight.value))
        )?;
    }
    if let Some(session) = &report.session {
        writeln!(
            out,
            "  {} {}",
            report
                .lang
                .pick("recorded in session", "enregistré dans la session"),
            visible(session)
        )?;
    }
    let hue = match report.verdict() {
        Verdict::Pass => AnsiColor::Green,
        Verdict::Flag | Verdict::Pending => AnsiColor::Yellow,
        Verdict::Fail | Verdict::Error => AnsiColor::Red,
    };
    let style = if color {
        hue.on_default().bold()
    } else {
        Style::new()
    };
    writeln!(
        out,
        "{style}{}{style:#}",
        safe_line(&words::conclusion(report))
    )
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
