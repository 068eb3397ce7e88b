//! Dates such as `2026年1月13日`, `二〇二六年一月十三日`, `令和8年1月13日` and `2026년 1월 13일`.

use super::{PrintedDate, date};
use crate::page::PageText;

const DIGITS: &str = "〇一二三四五六七八九";

/// The eras of Japan and Taiwan, each with the year before its first.
const ERAS: [(&str, i16); 5] = [
    ("令和", 2018),
    ("平成", 1988),
    ("昭和", 1925),
    ("民國", 1911),
    ("民国", 1911),
];

pub(super) fn scan(page: &PageText) -> Vec<PrintedDate> {
    let letters = page.folded.iter().enumerate();
    letters
        .filter(|(_, letter)| matches!(letter, '年' | '년'))
        .filter_map(|(index, _)| read(page, index))
        .collect()
}

fn read(page: &PageText, year_sign: usize) -> Option<PrintedDate> {
    let (start, year) = year_before(page, year_sign)?;
    let (month, end) = number_with_sign(page, year_sign + 1, "月월")?;
    let (day, end) = number_with_sign(page, end, "日号號일")?;
    Some(PrintedDate::new(start..end, date(year, month, day)?))
}

/// Where the year starts, and which it is. Two digits with no era may be of any era.
fn year_before(page: &PageText, sign: usize) -> Option<(usize, i16)> {
    let before_space = |index: usize| index - usize::from(page.before(index, 1) == ' ');
    let end = before_space(sign);
    let length = (1..=5)
        .take_while(|back| is_numeral(page.before(end, *back)))
        .count();
    let start = end - length;
    let year = number(page.folded(start..end))?;

    let era_start = before_space(start).saturating_sub(2);
    match ERAS.iter().find(|(name, _)| {
        page.folded(era_start..era_start + 2)
            .iter()
            .copied()
            .eq(name.chars())
    }) {
        Some((_, before_first)) => Some((era_start, year.checked_add(*before_first)?)),
        None => (year >= 1000).then_some((start, year)),
    }
}

/// The number before one of the signs, and where the sign ends.
fn number_with_sign(page: &PageText, from: usize, signs: &str) -> Option<(i16, usize)> {
    let start = page.after_space(from);
    let end = (start..start + 4).find(|index| !is_numeral(page.at(*index)))?;
    let sign = page.after_space(end);
    let number = number(page.folded(start..end))?;
    signs.contains(page.at(sign)).then_some((number, sign + 1))
}

fn is_numeral(letter: char) -> bool {
    letter == '十' || digit(letter).is_some()
}

/// `26`, `二六` and `二十六` give 26.
fn number(numerals: &[char]) -> Option<i16> {
    match *numerals {
        [] => None,
        ['十'] => Some(10),
        ['十', units] => Some(10 + digit(units)?),
        [tens, '十'] => Some(10 * digit(tens)?),
        [tens, '十', units] => Some(10 * digit(tens)? + digit(units)?),
        _ => numerals.iter().try_fold(0_i16, |number, numeral| {
            number.checked_mul(10)?.checked_add(digit(*numeral)?)
        }),
    }
}

fn digit(numeral: char) -> Option<i16> {
    match numeral {
        '0'..='9' => Some(numeral.to_digit(10)? as i16),
        '零' | '○' => Some(0),
        _ => Some(DIGITS.chars().position(|digit| digit == numeral)? as i16),
    }
}
