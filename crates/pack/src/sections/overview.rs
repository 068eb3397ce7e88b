//! What a reader sees first: the month in figures, and its gaps.

use gate_core::{Text, Verdict, say};
use gate_dolibarr::{Invoice, Side};
use gate_values::Amount;

use super::{Contents, approvals, invoices};
use crate::{
    Description, Gap, Topic, gaps,
    page::{Block, Cell, Figure, PageSection, Span, Style::*, Table},
};

pub(super) const GAPS: Text = Text::new("Gaps", "Lacunes");

const TOTALS_COLUMNS: [Text; 5] = [
    Text::new(
        "Validated, and dated in the month",
        "Validées et datées du mois",
    ),
    Text::new("Count", "Nombre"),
    Text::new("Net", "HT"),
    Text::new("VAT", "TVA"),
    Text::new("Total", "TTC"),
];
const GAP_COLUMNS: [Text; 2] = [
    Text::new("About", "Objet"),
    Text::new("What is missing or open", "Ce qui manque ou reste ouvert"),
];

pub(super) fn section(pack: &Contents<'_>, description: &Description) -> PageSection {
    let lang = pack.lang;
    let mut section = PageSection::new("overview", say!(lang, "Overview", "Synthèse"));
    section.paragraph(Plain.of(say!(
        lang,
        "Part of this firm's bookkeeping is drafted by software agents, then checked \
         automatically and by people. This pack shows what was done in the month, what was \
         checked and who approved it. It links each invoice to its document and its payment, and \
         names whatever is missing.",
        "Une partie de la comptabilité de cette entreprise est préparée par des agents logiciels, \
         puis contrôlée automatiquement et par des personnes. Ce dossier montre ce qui a été fait \
         dans le mois, ce qui a été contrôlé et qui l'a approuvé. Il relie chaque facture à sa \
         pièce et à son règlement, et nomme tout ce qui manque."
    )));
    for gap in &description.gaps {
        if [Gap::UNFINISHED_MONTH, Gap::EMPTY_MONTH].contains(&gap.kind) {
            section.paragraph(Bad.of(&gap.message));
        }
    }
    if pack.books.is_some() && description.firm.is_none() {
        section.paragraph(Quiet.of(say!(
            lang,
            "The snapshot does not name the firm. One taken with an administrator's key does.",
            "L'instantané ne nomme pas l'entreprise. Il faut pour cela le prendre avec la clé \
             d'un administrateur."
        )));
    }
    section
        .blocks
        .push(Block::Figures(figures(pack, description)));
    if pack.books.is_some() {
        let rows = Totals::of_each_side(pack).map(Totals::into_row);
        section.table(Table::new(TOTALS_COLUMNS, lang, rows));
    }
    section
}

pub(super) fn figures(pack: &Contents<'_>, description: &Description) -> Vec<Figure> {
    let lang = pack.lang;
    let share =
        |part: usize, all: usize| Strong.of(say!(lang, "{part} of {all}", "{part} sur {all}"));
    let link_if_shown = |span: Span, topic, anchor: &str| {
        if pack.shows(topic) {
            span.linked_to(anchor)
        } else {
            span
        }
    };

    let gap_style = if description.gaps.is_empty() {
        Good
    } else {
        Warning
    };
    let gap_count = gap_style.of(lang.number(description.gaps.len()));
    let without_gap = pack
        .invoices
        .iter()
        .filter(|linked| gaps::of_invoice(linked, pack).is_empty())
        .count();
    let passed = pack
        .checks()
        .filter(|check| check.verdict() <= Verdict::Flag)
        .count();
    let decided = approvals::requests(pack.entries)
        .iter()
        .filter(|request| {
            request
                .answer
                .is_some_and(|answer| answer.approver.is_some())
        })
        .count();

    vec![
        Figure {
            label: GAPS.get(lang).to_owned(),
            value: gap_count.linked_to("#gaps"),
        },
        Figure {
            label: say!(lang, "Invoices with no gap", "Factures sans lacune"),
            value: link_if_shown(
                share(without_gap, description.invoices),
                Topic::Books,
                "#invoices",
            ),
        },
        Figure {
            label: say!(lang, "Checks passed", "Contrôles acceptés"),
            value: share(passed, pack.checks().count()).linked_to("#checks"),
        },
        Figure {
            label: say!(lang, "Decisions by a person", "Décisions d'une personne"),
            value: link_if_shown(Number.of(decided), Topic::Approvals, "#approvals"),
        },
        Figure {
            label: say!(lang, "Journal records", "Lignes du journal"),
            value: Number.of(description.records).linked_to("#journal"),
        },
    ]
}

/// The sums of one side's booked invoices that are dated in the month.
pub(super) struct Totals {
    pub title: String,
    pub count: usize,
    pub net: Amount,
    pub vat: Amount,
    total: Amount,
}

impl Totals {
    pub fn of_each_side(pack: &Contents<'_>) -> [Self; 2] {
        [Side::Customer, Side::Supplier].map(|side| Self::of(side, pack))
    }

    fn of(side: Side, pack: &Contents<'_>) -> Self {
        let month = pack.period.month;
        let dated: Vec<&Invoice> = pack
            .invoices
            .iter()
            .filter(|linked| linked.is_booked())
            .map(|linked| linked.invoice)
            .filter(|invoice| invoice.side == side)
            .filter(|invoice| invoice.date.is_some_and(|day| month.holds(day)))
            .collect();
        Self {
            title: invoices::title(side, pack.lang),
            count: dated.len(),
            net: dated.iter().map(|invoice| &invoice.net).sum(),
            vat: dated.iter().map(|invoice| &invoice.vat).sum(),
            total: dated.iter().map(|invoice| &invoice.total).sum(),
        }
    }

    fn into_row(self) -> [Cell; 5] {
        [
            Strong.of(self.title).into(),
            Number.of(self.count).into(),
            Number.of(self.net).into(),
            Number.of(self.vat).into(),
            Number.of(self.total).into(),
        ]
    }
}

pub(super) fn gaps_section(pack: &Contents<'_>, description: &Description) -> PageSection {
    let lang = pack.lang;
    let mut section = PageSection::new("gaps", GAPS.get(lang));
    section.table(gap_table(pack, description));
    section.if_no_table(say!(
        lang,
        "No gap was found.",
        "Aucune lacune n'a été relevée."
    ));
    section
}

/// Neighbouring gaps of one subject share a row.
pub(super) fn gap_table(pack: &Contents<'_>, description: &Description) -> Table {
    let row = |gaps: &[Gap]| {
        [
            Cell::from_iter(gaps.first().map(|gap| Strong.of(&gap.subject))),
            gaps.iter().map(|gap| Plain.of(&gap.message)).collect(),
        ]
    };
    let groups = description.gaps.chunk_by(|a, b| a.subject == b.subject);
    Table::new(GAP_COLUMNS, pack.lang, groups.map(row))
}
