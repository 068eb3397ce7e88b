//! What every format says in the same way.

use gate_core::{Lang, Mode, Report, Severity, Text, Verdict, say};

use crate::groups::{self, Group};

pub(crate) fn verdict(verdict: Verdict, lang: Lang) -> &'static str {
    let text = match verdict {
        Verdict::Pass => Text::new("pass", "accepté"),
        Verdict::Flag => Text::new("flag", "accepté avec réserves"),
        Verdict::Pending => Text::new("pending", "en attente"),
        Verdict::Fail => Text::new("fail", "refusé"),
        Verdict::Error => Text::new("could not check", "contrôle impossible"),
    };
    text.get(lang)
}

pub(crate) fn severity(severity: Severity, lang: Lang) -> &'static str {
    let text = match severity {
        Severity::Error => Text::new("error", "erreur"),
        Severity::Warning => Text::new("warning", "avertissement"),
        Severity::Info => Text::new("note", "remarque"),
    };
    text.get(lang)
}

pub(crate) fn acknowledged(lang: Lang) -> &'static str {
    Text::new("acknowledged", "justifié").get(lang)
}

pub(crate) fn unlisted(count: u64, lang: Lang) -> String {
    let count = lang.number(count);
    say!(
        lang,
        "{count} more of this rule, not listed; raise `max_findings` to see them",
        "{count} de plus pour cette règle, hors liste\u{a0}; \
         augmentez `max_findings` pour les voir"
    )
}

/// `fec: fail (2 errors, 1 warning)`, with what else a reader must know to trust it.
pub(crate) fn conclusion(report: &Report) -> String {
    let heading = heading(report, report.lang);
    match reason(report) {
        Some(reason) => format!("{heading}{} {reason}", report.lang.colon()),
        None => heading,
    }
}

/// The conclusion without the gate's own words, so that it can be in any language.
pub(crate) fn heading(report: &Report, lang: Lang) -> String {
    let heading = format!("{}{} {}", report.gate, lang.colon(), status(report, lang));
    match &report.stage {
        Some(stage) if *stage != report.gate => format!("{stage} · {heading}"),
        _ => heading,
    }
}

/// Why the gate could not check, or what it asks of a person.
pub(crate) fn reason(report: &Report) -> Option<&str> {
    if matches!(report.mode, Mode::Off | Mode::Shadow) {
        return None;
    }
    let question = match report.verdict() {
        Verdict::Pending => report.outcome.feedback.as_deref(),
        _ => None,
    };
    report.error.as_deref().or(question)
}

fn status(report: &Report, lang: Lang) -> String {
    match report.mode {
        Mode::Off => say!(lang, "skipped (mode off)", "ignoré (désactivé)"),
        Mode::Shadow => say!(
            lang,
            "verdict not shown (shadow mode)",
            "verdict masqué (mode d'observation)"
        ),
        Mode::Advisory | Mode::Enforce => verdict_with_details(report, lang),
    }
}

fn verdict_with_details(report: &Report, lang: Lang) -> String {
    let mut status = verdict(report.verdict(), lang).to_owned();

    let mut notes = counts(report, lang);
    if let Some(enforced) = report.enforced_verdict {
        notes.push(say!(
            lang,
            "advisory mode; if enforced: {}",
            "mode indicatif\u{a0}; sinon\u{a0}: {}",
            verdict(enforced, lang)
        ));
    }
    if !notes.is_empty() {
        status += &format!(" ({})", notes.join(", "));
    }
    status
}

/// Such as `2 errors`, `1 warning` and `3 acknowledged`.
fn counts(report: &Report, lang: Lang) -> Vec<String> {
    let (excused, open): (Vec<_>, Vec<_>) = groups::of(report)
        .into_iter()
        .partition(|group| group.acknowledged);

    let mut counts = Vec::new();
    for level in [Severity::Error, Severity::Warning, Severity::Info] {
        let word = severity(level, lang);
        match total(open.iter().filter(|group| group.severity == level)) {
            0 => {}
            1 => counts.push(format!("1 {word}")),
            many => counts.push(format!("{} {word}s", lang.number(many))),
        }
    }
    match total(excused.iter()) {
        0 => {}
        1 => counts.push(format!("1 {}", acknowledged(lang))),
        many => counts.push(say!(
            lang,
            "{} acknowledged",
            "{} justifiés",
            lang.number(many)
        )),
    }
    counts
}

fn total<'a>(groups: impl Iterator<Item = &'a Group<'a>>) -> u64 {
    groups.map(|group| group.total).fold(0, u64::saturating_add)
}
