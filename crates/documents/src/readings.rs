//! Merges two readings of one picture by tesseract.

use crate::ocr::{LINE, Row, SHEET, WORD};

/// By so much confidence, one reading of a word is clearly the better.
const MARGIN: f32 = 15.0;

/// The words of two `tsv` outputs for the same picture, as one. A word that only one reading has
/// is kept. Where both have one, the surer stands. Figures that
/// they read differently and about as surely, such as `16/03` and `18/03`, count as unread.
pub fn merge_readings(first: &str, second: &str) -> String {
    // Only the first reading can follow a page that lies turned.
    if crate::ocr::turns(first).iter().any(|turns| *turns != 0) {
        return first.to_owned();
    }

    let first = sheets(first);
    let mut second = sheets(second).into_iter();

    let mut tsv = String::new();
    for mut sheet in first {
        if let Some(other) = second.next() {
            sheet.merge(other.words);
        }

        sheet.row.write_to(&mut tsv);
        for word in &sheet.words {
            word.line.write_to(&mut tsv);
            word.row.write_to(&mut tsv);
        }
    }
    tsv
}

struct Sheet<'a> {
    row: Row<'a>,
    words: Vec<Word<'a>>,
}

struct Word<'a> {
    row: Row<'a>,
    line: Row<'a>,
}

fn sheets(tsv: &str) -> Vec<Sheet<'_>> {
    let mut sheets = Vec::new();
    let mut line = None;

    for row in tsv.lines().map(Row::parse) {
        match row.level {
            SHEET => sheets.push(Sheet {
                row,
                words: Vec::new(),
            }),
            LINE => line = Some(row),
            WORD if !row.text.is_empty() => {
                if let Some(sheet) = sheets.last_mut()
                    && let Some(line) = line
                {
                    sheet.words.push(Word { row, line });
                }
            }
            _ => {}
        }
    }
    sheets
}

impl<'a> Sheet<'a> {
    fn merge(&mut self, others: Vec<Word<'a>>) {
        let mut added = Vec::new();

        for other in others {
            let is_rival = |own: &Word| own.overlaps(&other);
            let mut rivals = self.words.iter().filter(|own| is_rival(own));
            if rivals.all(|own| other.is_better_than(own)) {
                self.words.retain(|own| !is_rival(own));
                added.push(other);
                continue;
            }

            for own in self.words.iter_mut().filter(|own| is_rival(own)) {
                if own.disagrees_with(&other) && !own.is_better_than(&other) {
                    own.row.confidence = 0.0;
                }
            }
        }
        self.words.extend(added);
    }
}

impl Word<'_> {
    /// Whether the two share half of the smaller one's box.
    fn overlaps(&self, other: &Self) -> bool {
        let Self { row: a, .. } = self;
        let Self { row: b, .. } = other;
        let width = (a.left + a.width).min(b.left + b.width) - a.left.max(b.left);
        let height = (a.top + a.height).min(b.top + b.height) - a.top.max(b.top);
        let smaller = (a.width * a.height).min(b.width * b.height);

        width > 0.0 && height > 0.0 && 2.0 * width * height >= smaller
    }

    fn is_better_than(&self, other: &Self) -> bool {
        let margin = if self.disagrees_with(other) {
            MARGIN
        } else {
            0.0
        };
        self.row.confidence > other.row.confidence + margin
    }

    /// `18/03` does with `16/03`, and `4.70` with `470`. `55,00` does not with `55.00`, nor with
    /// `55`, which is only a part of it.
    fn disagrees_with(&self, other: &Self) -> bool {
        let own = self.figures();
        let others = other.figures();
        !own.contains(&others) && !others.contains(&own)
    }

    /// `RM12,50.` gives `12.50`.
    fn figures(&self) -> String {
        let mut figures = self.row.text.replace(',', ".");
        figures.retain(|letter| letter.is_ascii_digit() || letter == '.');
        figures.trim_matches('.').to_owned()
    }
}

impl Row<'_> {
    fn write_to(&self, tsv: &mut String) {
        let Self {
            level,
            left,
            top,
            width,
            height,
            confidence,
            text,
        } = self;
        let row = format!(
            "{level}\t0\t0\t0\t0\t0\t{left}\t{top}\t{width}\t{height}\t{confidence}\t{text}\n"
        );
        tsv.push_str(&row);
    }
}

#[cfg(test)]
mod tests {
    use super::merge_readings;
    use crate::Page;

    /// One line of words, each with its left edge and its confidence.
    fn reading(words: &[(u32, u32, &str)]) -> String {
        let mut rows = vec![
            "1\t1\t0\t0\t0\t0\t0\t0\t500\t500\t-1\t".to_owned(),
            "4\t1\t1\t1\t1\t0\t0\t10\t500\t20\t-1\t".to_owned(),
        ];
        for (left, confidence, text) in words {
            rows.push(format!(
                "5\t1\t1\t1\t1\t1\t{left}\t10\t50\t20\t{confidence}\t{text}"
            ));
        }
        rows.join("\n")
    }

    #[test]
    fn each_reading_fills_the_others_gaps_and_disputed_figures_are_unread() {
        let label = (0, 90, "Total");
        for (first, second, expected) in [
            (None, Some((80, "13.10")), "13.10"),
            (Some((80, "13.10")), None, "13.10"),
            (Some((80, "13.10")), Some((75, "13,10")), "13.10"),
            (Some((80, "13.1")), Some((85, "13.10")), "13.10"),
            (Some((85, "1310")), Some((80, "13.10")), "\u{fffd}"),
            (Some((50, "43.10")), Some((94, "13.10")), "13.10"),
            (Some((94, "13.10")), Some((50, "43.10")), "13.10"),
            (Some((89, "18.10")), Some((86, "13.10")), "\u{fffd}"),
        ] {
            let [first, second] = [first, second].map(|amount| match amount {
                Some((confidence, text)) => reading(&[label, (300, confidence, text)]),
                None => reading(&[label]),
            });

            let mut page = Page::default();
            page.add_ocr(&merge_readings(&first, &second));
            let lines = Vec::from_iter(page.lines.iter().map(|line| line.text.as_str()));
            assert_eq!(lines, [format!("Total\t{expected}")]);
        }
    }
}
