use std::collections::HashMap;

use gate_core::{Finding, Severity, say};

use super::{Contents, events};
use crate::{
    books::is_of_real_books,
    entry::{Entry, file_name},
    page::{Cell, Section, Span, Style::*, Table},
    select::BOOK_GATES,
    words,
};

pub(super) fn section(pack: &Contents<'_>) -> Section {
    let lang = pack.lang;
    let mut section = Section::new(
        "checks",
        lang.pick("Coherence checks", "Contrôles de cohérence"),
    );
    section.text(Quiet.of(lang.pick(
        "Every check is listed, also one that failed and was then made again.",
        "Tous les contrôles sont listés, y compris ceux qui ont échoué puis ont été refaits.",
    )));
    let (books, work): (Vec<_>, Vec<_>) = pack
        .checks()
        .partition(|check| check.is_check_of(&BOOK_GATES) && is_of_real_books(check, &pack.drills));
    section.table(
        lang.pick("Checks of the books", "Contrôles des comptes"),
        table(pack, books),
    );
    section.table(
        lang.pick(
            "Checks of the agents' work, and of drills",
            "Contrôles du travail des agents et des exercices",
        ),
        table(pack, work),
    );
    section.table(lang.pick("Findings", "Constats"), findings(pack));
    let answers = events::table(pack, |entry| {
        ["__acks__", "__manual_matches__"].contains(&entry.session())
    });
    section.table(
        lang.pick(
            "Explanations and matches by hand",
            "Justifications et rapprochements manuels",
        ),
        answers,
    );
    section.or_else(lang.pick(
        "No check was recorded.",
        "Aucun contrôle n'a été enregistré.",
    ))
}

pub(super) fn table<'e>(pack: &Contents<'_>, checks: impl IntoIterator<Item = &'e Entry>) -> Table {
    let lang = pack.lang;
    let row = |check: &Entry| {
        let gate = check.text("/gate");
        [
            pack.when(check),
            Cell::from_iter([
                Strong.of(words::gate(gate, lang)),
                Quiet.of(words::question(gate, lang).unwrap_or_default()),
            ]),
            result(check, pack),
            figures(check, pack).collect(),
            check
                .artifacts()
                .map(|file| pack.file(&file.name, file.digest))
                .collect(),
        ]
    };
    let head = lang.pick(
        "When|Check|Result|Figures|Files read",
        "Date|Contrôle|Résultat|Chiffres|Fichiers lus",
    );
    Table::new(head, checks.into_iter().map(row))
}

pub(super) fn result(check: &Entry, pack: &Contents<'_>) -> Cell {
    let lang = pack.lang;
    let mode = if check.text("/mode") == "enforce" {
        ""
    } else {
        lang.pick(
            "for information: it blocked nothing",
            "à titre indicatif, sans blocage",
        )
    };
    let count = |english, french, count: u64| {
        (count > 0).then(|| Quiet.of(pack.pair(english, french, lang.number(count))))
    };
    let counts = [
        count(
            "Findings",
            "Constats",
            check.items("/findings").len() as u64,
        ),
        count(
            "More, not recorded",
            "Autres, non consignés",
            check.unlisted_findings(),
        ),
    ];
    let head = [
        words::verdict(check.verdict(), lang),
        Quiet.of(mode),
        Quiet.of(check.text("/error")),
    ];
    head.into_iter()
        .chain(counts.into_iter().flatten())
        .collect()
}

fn figures(check: &Entry, pack: &Contents<'_>) -> impl Iterator<Item = Span> {
    let period = check
        .days()
        .map(|(from, to)| format!("{} – {}", pack.day(from), pack.day(to)));
    let period = period.map(|days| pack.pair("Period", "Période", days));
    let balances = [
        (
            "/summary/bankBalance/closing",
            "Closing balance at the bank",
            "Solde final en banque",
        ),
        (
            "/summary/bookBalance/closing",
            "Closing balance in the books",
            "Solde final en comptabilité",
        ),
    ];
    let balances = balances
        .into_iter()
        .filter(|(pointer, ..)| !check.text(pointer).is_empty());
    let balances = balances
        .map(|(at, english, french)| pack.pair(english, french, pack.lang.number(check.text(at))));
    let summary = check
        .event
        .get("summary")
        .and_then(|summary| summary.as_object())
        .into_iter()
        .flatten();
    let known = summary.filter(|(name, _)| {
        !["from", "to"].contains(&name.as_str()) && words::field(name, pack.lang).is_some()
    });
    let known = known
        .filter(|(_, value)| !value.is_array())
        .filter_map(|(name, value)| events::field(name, value, pack));
    let anchors = check.items("/summary/fields").iter().filter_map(|field| {
        let found = field.pointer("/anchor/text").or(field.get("value"))?;
        let label = words::field(field.get("name")?.as_str()?, pack.lang)
            .or(field.get("name")?.as_str())?;
        let text = words::pair(
            label,
            found
                .as_str()
                .map_or_else(|| found.to_string(), str::to_owned),
            pack.lang,
        );
        Some(if field.get("anchor").is_some() {
            Plain.of(text)
        } else {
            Bad.of(text + pack.lang.pick(" (not found)", " (introuvable)"))
        })
    });
    period
        .into_iter()
        .chain(known)
        .chain(balances)
        .map(|text| Plain.of(text))
        .chain(anchors)
}

fn findings(pack: &Contents<'_>) -> Table {
    let (lang, mut standing) = (pack.lang, HashMap::new());
    for entry in pack.entries {
        match entry.kind() {
            "FindingAcknowledgedEvent" => standing.insert(entry.text("/finding"), entry),
            "AcknowledgementRevokedEvent" => standing.remove(entry.text("/finding")),
            _ => None,
        };
    }
    let row = |(check, finding): (&Entry, Finding)| {
        let rule = pack
            .request
            .rules
            .iter()
            .find(|rule| rule.id == finding.rule);
        let weight = match finding.severity {
            _ if finding.acknowledged.is_some() => Good.of(lang.pick("explained", "justifié")),
            Severity::Error => Bad.of(lang.pick("error", "erreur")),
            Severity::Warning => Warning.of(lang.pick("warning", "avertissement")),
            Severity::Info => Quiet.of(lang.pick("note", "remarque")),
        };
        let is_quoted = check.text("/scope/lang") != lang.pick("en", "fr");
        let message = if is_quoted {
            pack.pair("As recorded", "Texte d'origine", &finding.message)
        } else {
            finding.message
        };
        let file = finding
            .location
            .artifact
            .as_deref()
            .map(file_name)
            .unwrap_or_default();
        let line = finding
            .location
            .line
            .map(|line| say!(lang, ", line {line}", ", ligne {line}"))
            .unwrap_or_default();
        let title = rule.map_or(finding.rule.as_str(), |rule| words::rule(rule, lang));
        let explanation = match standing.get(finding.id.as_str()) {
            Some(ack) => {
                Cell::from_iter([Plain.of(ack.text("/reason")), Quiet.of(pack.time(ack.at))])
            }
            None => finding
                .acknowledged
                .iter()
                .map(|reason| Plain.of(reason))
                .collect(),
        };
        let what = Cell::from_iter([
            Strong.of(title),
            Plain.of(message),
            Quiet.of(format!("{file}{line}")),
        ]);
        [
            pack.when(check),
            Plain.of(words::gate(check.text("/gate"), lang)).into(),
            weight.into(),
            what,
            explanation,
        ]
    };
    let all = pack
        .checks()
        .flat_map(|check| check.findings().map(move |finding| (check, finding)));
    Table::new(
        lang.pick(
            "When|Check|Weight|Finding|Explanation",
            "Date|Contrôle|Gravité|Constat|Justification",
        ),
        all.map(row),
    )
}
