//! What every format says in the same way.

use gate_core::{Lang, Mode, Report, Severity, Verdict};

use crate::groups;

pub(crate) fn verdict(verdict: Verdict, lang: Lang) -> &'static str {
    match verdict {
        Verdict::Pass => lang.pick("pass", "accepté"),
        Verdict::Flag => lang.pick("flag", "accepté avec réserves"),
        Verdict::Pending => lang.pick("pending", "en attente"),
        Verdict::Fail => lang.pick("fail", "refusé"),
        Verdict::Error => lang.pick("could not check", "contrôle impossible"),
    }
}

pub(crate) fn severity(severity: Severity, lang: Lang) -> &'static str {
    match severity {
        Severity::Error => lang.pick("error", "erreur"),
        Severity::Warning => lang.pick("warning", "avertissement"),
        Severity::Info => lang.pick("note", "remarque"),
    }
}

pub(crate) fn acknowledged(lang: Lang) -> &'static str {
    lang.pick("acknowledged", "justifié")
}

/// French sets a space before a colon.
pub(crate) fn colon(lang: Lang) -> &'static str {
    lang.pick(":", "\u{a0}:")
}

pub(crate) fn unlisted(count: u64, lang: Lang) -> String {
    let count = lang.number(count);
    lang.pick(
        format!("{count} more of this rule, not listed; raise `max_findings` to see them"),
        format!("{count} de plus pour cette règle, hors liste\u{a0}; augmentez `max_findings` pour les voir"),
    )
}

/// `fec: fail (2 errors, 1 warning)`, with what else a reader must know to trust it.
pub(crate) fn conclusion(report: &Report) -> String {
    let stage = report
        .stage
        .iter()
        .filter(|stage| **stage != report.gate)
        .map(|stage| format!("{stage} · "))
        .collect::<String>();
    format!(
        "{stage}{}{} {}",
        report.gate,
        colon(report.lang),
        status(report)
    )
}

pub(crate) fn status(report: &Report) -> String {
    let (lang, colon) = (report.lang, colon(report.lang));
    let mut status = match report.mode {
        Mode::Off => {
            return lang
                .pick("skipped (mode off)", "ignoré (mode off)")
                .to_owned();
        }
        Mode::Shadow => {
            return lang
                .pick(
                    "verdict not shown (shadow mode)",
                    "verdict masqué (mode shadow)",
                )
                .to_owned();
        }
        Mode::Advisory | Mode::Enforce => verdict(report.verdict(), lang).to_owned(),
    };
    let mut notes = tally(report);
    if let Some(enforced) = report.enforced_verdict {
        let advisory = lang.pick("advisory mode; if enforced", "mode advisory\u{a0}; sinon");
        notes.push(format!("{advisory}{colon} {}", verdict(enforced, lang)));
    }
    if !notes.is_empty() {
        status += &format!(" ({})", notes.join(", "));
    }
    let question = report
        .outcome
        .feedback
        .as_ref()
        .filter(|_| report.verdict() == Verdict::Pending);
    if let Some(reason) = report.error.as_ref().or(question) {
        status += &format!("{colon} {reason}");
    }
    status
}

fn tally(report: &Report) -> Vec<String> {
    let (groups, lang) = (groups::of(report), report.lang);
    let count = |word: &str, plural: &str, counts: &dyn Fn(&groups::Group<'_>) -> bool| {
        let total = groups
            .iter()
            .filter(|group| counts(group))
            .fold(0_u64, |sum, group| sum.saturating_add(group.total));
        (total > 0).then(|| {
            format!(
                "{} {word}{}",
                lang.number(total),
                if total > 1 { plural } else { "" }
            )
        })
    };
    let open = [Severity::Error, Severity::Warning, Severity::Info].map(|level| {
        count(severity(level, lang), "s", &|group| {
            group.severity == level && !group.acknowledged
        })
    });
    open.into_iter()
        .chain([count(acknowledged(lang), lang.pick("", "s"), &|group| {
            group.acknowledged
        })])
        .flatten()
        .collect()
}
