//! The overview once more, in Markdown, for a mail or a ticket.

use gate_core::{Lang, say};

use super::{
    Contents, TITLE,
    overview::{self, GAPS, Totals},
};
use crate::{Description, page::escape_markdown, words};

const MOST_GAPS: usize = 20;

pub(crate) fn markdown(pack: &Contents<'_>, description: &Description) -> String {
    let lang = pack.lang;
    let page = pack.page(TITLE, &[]);
    let mut text = format!(
        "# {}\n\n{}\n\n",
        page.title,
        escape_markdown(&page.subtitle)
    );
    for figure in overview::figures(pack, description) {
        text += &item(&figure.label, &figure.value.shown(&lang), lang);
    }

    if let Some(digest) = description.snapshot {
        for totals in Totals::of_each_side(pack) {
            let count = lang.number(totals.count);
            let net = lang.number(totals.net);
            let vat = lang.number(totals.vat);
            let sums = say!(
                lang,
                "{count} dated in the month, {net} net, {vat} VAT",
                "{count} du mois, {net} HT, {vat} de TVA"
            );
            text += &item(&totals.title, &sums, lang);
        }
        let label = say!(lang, "Snapshot", "Instantané");
        text += &item(&label, &digest.to_string(), lang);
    }

    if !description.gaps.is_empty() {
        text += &format!("\n## {}\n\n", GAPS.get(lang));
    }
    for gap in description.gaps.iter().take(MOST_GAPS) {
        text += &item(&gap.subject, &gap.message, lang);
    }
    let more = description.gaps.len().saturating_sub(MOST_GAPS);
    if more > 0 {
        text += &say!(lang, "- and {more} more\n", "- et {more} de plus\n");
    }

    text += &say!(
        lang,
        "\nThe whole pack opens from index.html.\n",
        "\nLe dossier complet s'ouvre par index.html.\n"
    );
    text
}

fn item(label: &str, value: &str, lang: Lang) -> String {
    format!("- {}\n", escape_markdown(&words::pair(label, value, lang)))
}
