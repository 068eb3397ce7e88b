//! What on a page may be a reference or a code.

use super::{PageText, Span};

const LONGEST_GROUP: usize = 12;
const LONGEST_CODE: usize = 45;

impl PageText<'_> {
    /// Each word with a digit that is no amount or date, with the groups that follow a country's
    /// letters. `No: FA-42, VAT FR 32 123456789` gives `FA-42` and `FR 32 123456789`.
    pub(crate) fn identifiers(&self) -> Vec<Span> {
        let is_separator = |letter: &char| letter.is_whitespace() || ":;()#°".contains(*letter);
        let mut spans = Vec::<Span>::new();
        let mut is_in_code = false;
        let mut start = 0;

        for word in self.folded.split(is_separator) {
            let last_letter = word.iter().rposition(|letter| letter.is_alphanumeric());
            let end = last_letter.map_or(start, |last| start + last + 1);
            let has_digit = word.iter().any(char::is_ascii_digit) && !self.is_in_value(start);
            let may_be_group = is_in_code && has_digit && word.len() <= LONGEST_GROUP;

            if may_be_group
                && let Some(code) = spans.last_mut()
                && code.len() < LONGEST_CODE
                && code.end + 1 == start
                && self.at(code.end) == ' '
            {
                code.end = end;
            } else {
                let has_country = self.starts_with_country(word, start);
                is_in_code = has_country && word.len() <= 4;
                if has_digit || has_country {
                    spans.push(start..end);
                }
            }
            start += word.len() + 1;
        }
        spans
    }

    /// Two capitals before figures, as in `FR76` and `FR 32`, or Austria's `ATU`.
    fn starts_with_country(&self, word: &[char], start: usize) -> bool {
        let first_two = self.printed.get(start..start + 2);
        first_two.is_some_and(|two| two.iter().all(char::is_ascii_uppercase))
            && (self.at(start + 2).is_ascii_digit()
                || word.len() == 2 && self.at(start + 3).is_ascii_digit()
                || word.starts_with(&['a', 't', 'u']))
    }
}
