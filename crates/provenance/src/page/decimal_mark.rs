//! Settles whether `1.234` is a thousand and more, or one and a fraction.

use gate_documents::Format;
use gate_values::DecimalMark;

use super::{PageText, amounts, folded};
use crate::value::Kind;

/// The format decides, then the document's other amounts. With neither, JSON, XML and English
/// prose have a decimal point.
pub(super) fn settle(pages: &mut [PageText], format: Format) {
    let mark = if format.is_xml() {
        Some(DecimalMark::Point)
    } else {
        amounts::common_mark(pages.iter().flat_map(|page| &page.amounts))
    };
    let is_data = matches!(format, Format::Json | Format::Xml);
    let prefers_point = mark.is_none() && (is_data || has_english_fractions(pages));

    for page in pages {
        for figure in page.amounts.iter_mut().chain(&mut page.measures) {
            // `€1.234` keeps its own country's grouping in any text.
            let may_be_english = matches!(figure.currency, None | Some("$" | "USD" | "GBP"));
            if prefers_point && may_be_english {
                figure.resolve(Some(DecimalMark::Point));
            } else {
                figure.resolve(mark);
            }
        }
    }
}

/// As in `the ratio is 3.142`. A round figure such as `50.000` is rather a price in thousands, on a
/// receipt with a few English words.
fn has_english_fractions(pages: &[PageText]) -> bool {
    let figures = pages
        .iter()
        .flat_map(|page| page.amounts.iter().chain(&page.measures));
    let fractions = Vec::from_iter(figures.filter_map(|figure| figure.with_decimal_point()));

    !fractions.is_empty()
        && fractions.iter().all(|fraction| !fraction.is_whole_cents())
        && pages.iter().any(is_english)
}

/// The word is compared as it is printed, since `thé` is French.
fn is_english(page: &PageText) -> bool {
    let mut found = page.find(Kind::Text, &folded("the")).into_iter();
    found.any(|word| page.printed(word).eq_ignore_ascii_case("the"))
}
