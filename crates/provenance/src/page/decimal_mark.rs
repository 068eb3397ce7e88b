//! Settles whether `1.275` is a thousand and more, or one and a fraction.

use gate_documents::Format;
use gate_values::{
    DecimalMark::{self, Comma, Point},
    WordList,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FileText, PageText, PrintedAmount, amounts::Unit, language::Language};

static COMMA_CURRENCIES: WordList =
    WordList::new(include_str!("../../data/decimal-mark/comma-currencies.txt"));

/// Fewer figures with no currency may be a time or a list, as `10.30` and `12,14` are.
const ENOUGH_FIGURES: usize = 3;

/// How to read `1.275` and `1,275`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalSeparator {
    /// `1.275` is a fraction, and `1,275` is 1275.
    Point,
    /// `1,275` is a fraction, and `1.275` is 1275.
    Comma,
}

impl From<DecimalSeparator> for DecimalMark {
    fn from(setting: DecimalSeparator) -> Self {
        match setting {
            DecimalSeparator::Point => Point,
            DecimalSeparator::Comma => Comma,
        }
    }
}

/// How much speaks for each mark.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    points: usize,
    commas: usize,
}

impl Tally {
    pub(super) fn add(&mut self, mark: DecimalMark) {
        match mark {
            Point => self.points += 1,
            Comma => self.commas += 1,
        }
    }

    /// The mark that has over twice the other's count.
    pub(super) fn winner(self) -> Option<DecimalMark> {
        if self.points > 2 * self.commas {
            Some(Point)
        } else if self.commas > 2 * self.points {
            Some(Comma)
        } else {
            None
        }
    }

    fn count(self) -> usize {
        self.points + self.commas
    }
}

/// A figure that nothing settles keeps both its readings, and anchors in neither.
pub(super) fn settle(pages: &mut [PageText], file: &FileText, setting: Option<DecimalSeparator>) {
    if pages.iter().all(|page| open(page).next().is_none()) {
        return;
    }

    let evidence = Evidence::of(pages, file, setting.map(Into::into));
    for page in pages {
        let marks = Vec::from_iter(open(page).map(|figure| evidence.mark_of(page, figure)));
        let figures = page.amounts.iter_mut().chain(&mut page.measures);
        let still_open = figures.filter(|figure| figure.open_mark().is_some());
        for (figure, mark) in still_open.zip(marks) {
            if let Some(mark) = mark {
                figure.resolve(mark);
            }
        }
    }
}

fn figures<'p>(page: &'p PageText) -> impl Iterator<Item = &'p PrintedAmount> {
    page.amounts.iter().chain(&page.measures)
}

fn open<'p>(page: &'p PageText) -> impl Iterator<Item = &'p PrintedAmount> {
    figures(page).filter(|figure| figure.open_mark().is_some())
}

/// What a whole document shows of its decimal mark.
struct Evidence<'a> {
    file: &'a FileText<'a>,
    setting: Option<DecimalMark>,
    /// Of figures with a currency, such as `9,50 €`.
    money: Tally,
    /// Of figures with two decimals.
    cents: Tally,
    /// Of all figures, of which `3.2` may be a section's number.
    all: Tally,
    language: Language,
    has_round_prices: bool,
    delimiter: Option<u8>,
}

impl<'a> Evidence<'a> {
    fn of(pages: &[PageText], file: &'a FileText<'a>, setting: Option<DecimalMark>) -> Self {
        let [mut money, mut cents, mut all] = [Tally::default(); 3];
        for figure in pages.iter().flat_map(figures) {
            let Some(mark) = figure.shown_mark else {
                continue;
            };
            all.add(mark);
            if figure.currency.is_some() {
                money.add(mark);
            }
            if figure.has_cents {
                cents.add(mark);
            }
        }

        let language = Language::of(pages);
        let is_receipt = language.has_total && !file.format.is_rows();
        Self {
            file,
            setting,
            money,
            cents,
            all,
            has_round_prices: is_receipt && !language.has_three_decimals && are_round(pages),
            language,
            delimiter: file.delimiter(),
        }
    }

    /// The first that gives an answer decides: the figure's type, the other amounts, the setting,
    /// what stands beside the figure, and then all weaker signs together.
    fn mark_of(&self, page: &PageText, figure: &PrintedAmount) -> Option<DecimalMark> {
        let printed = figure.open_mark()?;
        if self.file.format.is_xml() || self.file.is_json_number(page, &figure.span) {
            return Some(Point);
        }
        // A workbook's numbers are shown with a point. Its texts may have either mark.
        if self.file.format == Format::Xlsx && page.fills_cell(&figure.span) {
            let may_be_text = self.all.commas > 0 || self.by_currency(page, figure) == Some(Comma);
            return if may_be_text {
                self.setting
            } else {
                Some(Point)
            };
        }

        let by_cents = self.cents.winner();
        let by_amounts = by_cents.filter(|_| self.cents.count() >= ENOUGH_FIGURES);
        let firm = self.money.winner().or(by_amounts).or(self.setting);
        if let Some(mark) = firm.or(figure.mark_of_scale()) {
            return Some(mark);
        }

        if let Some(mark) = self.by_currency(page, figure) {
            return agreed([Some(mark), by_cents]);
        }
        if figure.unit.is_none() && self.has_round_prices {
            return agreed([Some(other(printed)), by_cents]);
        }
        if self.cents.count() > 0 && by_cents.is_none() {
            return None;
        }

        // `4.125%` is hardly in the thousands, and `€1,275` is written the English way.
        let is_rate = figure.unit == Some(Unit::Percent) && printed == Point;
        let is_english =
            printed == Comma && matches!(page.following(figure.span.start, 2), ['€', '1'..='9']);
        agreed([
            self.all.winner(),
            self.language.mark,
            self.by_format(page, figure),
            (is_rate || is_english).then_some(Point),
        ])
    }

    /// Money has two decimals, so `$1,275` and `1.275 €` are grouped as their countries group. A
    /// price for one unit may have three, as `€1.859/l` has.
    fn by_currency(&self, page: &PageText, figure: &PrintedAmount) -> Option<DecimalMark> {
        let currency = figure.currency.or(figure.currency_of_thousands())?;
        let usual = if COMMA_CURRENCIES.contains(currency) {
            Comma
        } else {
            Point
        };

        let next = page.after_space(figure.span.end);
        let mut words = ["per", "pro", "par", "le", "a litre", "a liter"].into_iter();
        let is_unit_price =
            page.at(next) == '/' || words.any(|word| page.end_of(word, next).is_some());
        let may_be_fraction = is_unit_price && usual == Comma || currency == "TND";
        (figure.open_mark() != Some(usual) && !may_be_fraction).then_some(usual)
    }

    /// Programs write a point, and part cells with semicolons where the comma is taken.
    fn by_format(&self, page: &PageText, figure: &PrintedAmount) -> Option<DecimalMark> {
        if !page.fills_cell(&figure.span) {
            return None;
        }
        match (self.file.format, self.delimiter, figure.open_mark()?) {
            (Format::Csv, Some(b','), _) | (Format::Xml | Format::Json, _, Point) => Some(Point),
            (Format::Csv, Some(b';'), Comma) => Some(Comma),
            _ => None,
        }
    }
}

/// As on a receipt in rupiah, with `12.500` and `50.000`: most end in two zeros, and one in `000`
/// or `500`.
fn are_round(pages: &[PageText]) -> bool {
    let mut endings = Vec::new();
    for page in pages {
        let prices = open(page).filter(|figure| figure.unit.is_none());
        endings.extend(prices.map(|figure| page.folded(figure.span.end - 3..figure.span.end)));
    }

    let round = endings.iter().filter(|end| matches!(end, [_, '0', '0']));
    2 * round.count() >= endings.len()
        && endings
            .iter()
            .any(|end| matches!(end, ['0' | '5', '0', '0']))
}

/// The one mark that all the signs give, of those that give any.
fn agreed<const N: usize>(signs: [Option<DecimalMark>; N]) -> Option<DecimalMark> {
    let mut marks = signs.into_iter().flatten();
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}

pub(super) fn other(mark: DecimalMark) -> DecimalMark {
    match mark {
        Point => Comma,
        Comma => Point,
    }
}
