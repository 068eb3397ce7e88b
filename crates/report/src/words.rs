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
    let conclusion = format!("{}{} {}", report.gate, report.lang.colon(), status(report));
    match &report.stage {
        Some(stage) if *stage != report.gate => format!("{stage} · {conclusion}"),
        _ => conclusion,
    }
}

fn status(report: &Report) -> String {
    let lang = report.lang;
    match report.mode {
        Mode::Off => say!(lang, "skipped (mode off)", "ignoré (mode off)"),
        Mode::Shadow => say!(
            lang,
            "verdict not shown (shadow mode)",
            "verdict masqué (mode shadow)"
        ),
        Mode::Advisory | Mode::Enforce => verdict_with_details(report),
    }
}

fn verdict_with_details(report: &Report) -> String {
    let lang = report.lang;
    let mut status = verdict(report.verdict(), lang).to_owned();

    let mut notes = counts(report);
    if let Some(enforced) = report.enforced_verdict {
        notes.push(say!(
            lang,
            "advisory mode; if enforced: {}",
            "mode advisory\u{a0}; sinon\u{a0}: {}",
            verdict(enforced, lang)
        ));
    }
    if !notes.is_empty() {
        status += &format!(" ({})", notes.join(", "));
    }

    let question = match report.verdict() {
        Verdict::Pending => report.outcome.feedback.as_ref(),
        _ => None,
    };
    if let Some(reason) = report.error.as_ref().or(question) {
        status += &format!("{} {reason}", lang.colon());
    }
    status
}

/// Such as `2 errors`, `1 warning` and `3 acknowledged`.
fn counts(report: &Report) -> Vec<String> {
    let lang = report.lang;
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
