//! What a reader sees first: the month in figures, and its gaps. The Markdown summary says the same.

use gate_core::{Verdict, say};
use gate_dolibarr::{Invoice, Side};
use gate_values::Amount;

use super::{Contents, approvals, invoices};
use crate::{
    Description,
    page::{Block, Section, Span, Style::*, Table, markdown as escaped},
    words,
};

const MOST_GAPS_IN_SUMMARY: usize = 20;

pub(super) fn section(pack: &Contents<'_>, description: &Description) -> Section {
    let mut section = Section::new("overview", pack.lang.pick("Overview", "Synthèse"));
    section.text(Plain.of(pack.lang.pick(
        "Part of this firm's bookkeeping is drafted by software agents, then checked automatically and by people. This \
         pack shows what was done in the month, what was checked and who approved it. It links each invoice to its \
         document and its payment, and names whatever is missing.",
        "Une partie de la comptabilité de cette entreprise est préparée par des agents logiciels, puis contrôlée \
         automatiquement et par des personnes. Ce dossier montre ce qui a été fait dans le mois, ce qui a été contrôlé \
         et qui l'a approuvé. Il relie chaque facture à sa pièce et à son règlement, et nomme tout ce qui manque.",
    )));
    let grave = description
        .gaps
        .iter()
        .filter(|gap| ["unfinished-month", "empty-month"].contains(&gap.kind));
    grave.for_each(|gap| section.text(Bad.of(&gap.message)));
    section
        .blocks
        .push(Block::Figures(figures(pack, description)));
    if pack.books.is_some() {
        section.table("", totals(pack));
    }
    section
}

fn figures(pack: &Contents<'_>, description: &Description) -> Vec<(&'static str, Span)> {
    let lang = pack.lang;
    let whole = pack
        .trails
        .iter()
        .filter(|trail| crate::gaps::of_invoice(trail, pack).is_empty())
        .count();
    let (invoices, checks) = (description.invoices, pack.checks().count());
    let passed = pack
        .checks()
        .filter(|check| check.verdict() <= Verdict::Flag)
        .count();
    let decided = approvals::all(pack.entries)
        .iter()
        .filter_map(|(_, it)| *it)
        .filter(|it| !it.text("/approver").is_empty())
        .count();
    let share =
        |part: usize, all: usize| Strong.of(say!(lang, "{part} of {all}", "{part} sur {all}"));
    let gaps = if description.gaps.is_empty() {
        Good
    } else {
        Warning
    }
    .of(lang.number(description.gaps.len()));
    vec![
        (lang.pick("Gaps", "Lacunes"), gaps.to("#gaps")),
        (
            lang.pick("Invoices with no gap", "Factures sans lacune"),
            share(whole, invoices).to("#invoices"),
        ),
        (
            lang.pick("Checks passed", "Contrôles acceptés"),
            share(passed, checks).to("#checks"),
        ),
        (
            lang.pick("Decisions by a person", "Décisions d'une personne"),
            Number.of(decided).to("#approvals"),
        ),
        (
            lang.pick("Journal records", "Lignes du journal"),
            Number.of(description.records).to("#journal"),
        ),
    ]
}

fn totals(pack: &Contents<'_>) -> Table {
    let row = |side: Side| {
        let trails = pack
            .trails
            .iter()
            .filter(|trail| trail.is_booked() && trail.invoice.side == side);
        let dated = trails
            .map(|trail| trail.invoice)
            .filter(|it| it.date.is_some_and(|day| pack.period.month.holds(day)));
        let sum =
            |part: fn(&Invoice) -> &Amount| Number.of(dated.clone().map(part).sum::<Amount>());
        let (title, count) = (
            Strong.of(invoices::title(side, pack.lang)),
            Number.of(dated.clone().count()),
        );
        [
            title,
            count,
            sum(|it| &it.net),
            sum(|it| &it.vat),
            sum(|it| &it.total),
        ]
        .map(Into::into)
    };
    let head = pack.lang.pick(
        "Validated, and dated in the month|Count|Net|VAT|Total",
        "Validées et datées du mois|Nombre|HT|TVA|TTC",
    );
    Table::new(head, [Side::Customer, Side::Supplier].map(row))
}

pub(super) fn gaps(pack: &Contents<'_>, description: &Description) -> Section {
    let mut section = Section::new("gaps", pack.lang.pick("Gaps", "Lacunes"));
    section.table("", gap_table(pack, description));
    section.or_else(
        pack.lang
            .pick("No gap was found.", "Aucune lacune n'a été relevée."),
    )
}

pub(super) fn gap_table(pack: &Contents<'_>, description: &Description) -> Table {
    let rows = description
        .gaps
        .chunk_by(|a, b| a.subject == b.subject)
        .map(|gaps| {
            let subject = gaps
                .iter()
                .take(1)
                .map(|gap| Strong.of(&gap.subject))
                .collect();
            [
                subject,
                gaps.iter().map(|gap| Plain.of(&gap.message)).collect(),
            ]
        });
    Table::new(
        pack.lang.pick(
            "About|What is missing or open",
            "Objet|Ce qui manque ou reste ouvert",
        ),
        rows,
    )
}

pub(crate) fn markdown(pack: &Contents<'_>, description: &Description) -> String {
    let lang = pack.lang;
    let page = pack.page(lang.pick("Audit pack", "Dossier d'audit"), &[]);
    let item =
        |label: &str, value: &str| format!("- {}\n", escaped(&words::pair(label, value, lang)));
    let mut text = format!("# {}\n\n{}\n\n", page.title, escaped(&page.subtitle));
    text.extend(
        figures(pack, description)
            .iter()
            .map(|(label, span)| item(label, &span.shown(&lang))),
    );
    if let Some(digest) = description.snapshot {
        for row in totals(pack).rows {
            let cells = Vec::from_iter(
                row.cells
                    .iter()
                    .flat_map(|cell| &cell.0)
                    .map(|span| span.shown(&lang)),
            );
            if let [title, count, net, vat, _] = cells.as_slice() {
                text += &item(
                    title,
                    &say!(
                        lang,
                        "{count} dated in the month, {net} net, {vat} VAT",
                        "{count} du mois, {net} HT, {vat} de TVA"
                    ),
                );
            }
        }
        text += &item(lang.pick("Snapshot", "Instantané"), &digest.to_string());
    }
    if !description.gaps.is_empty() {
        text += lang.pick("\n## Gaps\n\n", "\n## Lacunes\n\n");
    }
    text.extend(
        description
            .gaps
            .iter()
            .take(MOST_GAPS_IN_SUMMARY)
            .map(|gap| item(&gap.subject, &gap.message)),
    );
    if let more @ 1.. = description.gaps.len().saturating_sub(MOST_GAPS_IN_SUMMARY) {
        text += &say!(lang, "- and {more} more\n", "- et {more} de plus\n");
    }
    text + lang.pick(
        "\nThe whole pack opens from index.html.\n",
        "\nLe dossier complet s'ouvre par index.html.\n",
    )
}
