//! Which lines of a page make one item, where the format does not say.
//!
//! A line with figures is an item. The lines of words between two of them go with one or the other,
//! as their spacing, indentation and letter case show:
//!
//! ```text
//! Brackets    3.00   24.00        Brackets              Brackets, zinc
//!   zinc plated                     8 x 3.00   24.00    plated     3.00   24.00
//! ```

use gate_values::WordList;

use crate::page::{PageText, Rect};

static UNITS: WordList = WordList::new(include_str!("../../data/quantity-words.txt"));

/// How many lines of words an item may have on one side of its figures.
const MOST_WRAPPED: usize = 12;

/// What a line looks like.
struct Shape {
    /// Of its first cell.
    start: Rect,
    right: f32,
    has_cells: bool,
    /// Money, or a cell that is only a number.
    has_figures: bool,
    /// A word that is neither a value nor a unit.
    has_description: bool,
    starts_with_date: bool,
    /// `plated` does, and `iPhone` does not.
    starts_in_lower_case: bool,
}

/// Where the words of a line with figures are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Words {
    Above,
    Beside,
    Below,
    /// It has no figures, as a header has none.
    Only,
}

/// For each line, the index of a line of its item, which is the same for all of them.
pub(super) fn of(page: &PageText) -> Vec<usize> {
    let shapes = Vec::from_iter((0..=page.row(page.len())).map(|line| Shape::of(page, line)));
    let mut items = Vec::with_capacity(shapes.len());
    let mut upper: Option<(usize, &Shape, Words)> = None;

    for (index, shape) in shapes.iter().enumerate() {
        let above = upper.map(|(_, above, _)| above);
        if !shape.is_row(above) {
            continue;
        }
        let between = shapes.get(items.len()..index).unwrap_or_default();
        let taken = lines_of_lower(upper, between, shape);
        add_words(
            &mut items,
            upper,
            between.get(..between.len() - taken).unwrap_or_default(),
        );
        items.resize(index + 1, index);

        let may_wait = upper.is_none_or(|(.., words)| matches!(words, Words::Only | Words::Below));
        let words = if !shape.has_figures {
            Words::Only
        } else if taken > 0 {
            Words::Above
        } else if !shape.has_description && may_wait {
            Words::Below
        } else {
            Words::Beside
        };
        upper = Some((index, shape, words));
    }

    let rest = shapes.get(items.len()..).unwrap_or_default();
    add_words(&mut items, upper, rest);
    items
}

/// How many of the lines just above a row are its own.
fn lines_of_lower(
    upper: Option<(usize, &Shape, Words)>,
    between: &[Shape],
    lower: &Shape,
) -> usize {
    let words = upper.map(|(.., words)| words);
    if !lower.has_figures || lower.starts_with_date || words == Some(Words::Below) {
        return 0;
    }

    // The lines that no blank space parts from it.
    let mut near = 0;
    let mut below = lower;
    for line in between.iter().rev().take(MOST_WRAPPED) {
        if line.is_apart_from(below) {
            break;
        }
        near += 1;
        below = line;
    }
    let (far, near) = between.split_at(between.len() - near);
    let (Some(first), Some(last)) = (near.first(), near.last()) else {
        return 0;
    };

    // In a table whose rows are spaced out, they are nearer to their own figures.
    if let Some(before) = far.last().or(upper.map(|(_, shape, _)| shape))
        && lower.has_cells
    {
        let mut previous = before;
        for (index, line) in near.iter().enumerate() {
            if previous.pitch_to(line) > 1.3 * last.pitch_to(lower) {
                return near.len() - index;
            }
            previous = line;
        }
    }

    let opens = |line: &Shape| !line.starts_in_lower_case && !line.is_indented_from(first);
    let starts_item = |line: &Shape| {
        let is_wrapped = upper.is_some_and(|(_, above, words)| {
            words == Words::Beside && line.is_indented_from(above)
        });
        opens(line) && !is_wrapped || line.starts_with_date
    };
    let opening = match words {
        Some(Words::Above | Words::Only) => near.iter().position(starts_item),
        None if !lower.has_description => near.iter().position(starts_item),
        _ => near.iter().rposition(starts_item),
    };
    let Some(opening) = opening else {
        return if lower.has_description {
            0
        } else {
            usize::from(words != Some(Words::Beside))
        };
    };

    let goes_on = !lower.has_description
        || lower.starts_in_lower_case
        || near
            .get(opening)
            .is_some_and(|line| lower.is_indented_from(line));
    if goes_on { near.len() - opening } else { 0 }
}

/// Adds the lines of words that follow a row. They are its own until one starts something else.
fn add_words(items: &mut Vec<usize>, upper: Option<(usize, &Shape, Words)>, lines: &[Shape]) {
    let mut item = upper;
    let mut previous = upper.map(|(_, shape, _)| shape);
    for line in lines {
        let index = items.len();
        let is_near = previous.is_some_and(|previous| !previous.is_apart_from(line));
        let own = item.filter(|(head, shape, words)| {
            let is_wrapped = line.starts_in_lower_case || line.is_indented_from(shape);
            let is_in_table = shape.has_cells && matches!(words, Words::Beside | Words::Below);
            is_near
                && index - head <= MOST_WRAPPED
                && !line.starts_with_date
                && (is_wrapped || is_in_table)
        });

        let (head, ..) = *item.insert(own.unwrap_or((index, line, Words::Only)));
        items.push(head);
        previous = Some(line);
    }
}

impl Shape {
    fn of(page: &PageText, line: usize) -> Self {
        let span = page.row_span(line);
        let cells = page.placed_cells(line);
        let passed = page
            .amounts
            .partition_point(|own| own.span.start < span.start);
        let mut amounts = page
            .amounts
            .iter()
            .skip(passed)
            .take_while(|own| own.span.start < span.end);
        let passed = page
            .dates
            .partition_point(|own| own.span.start < span.start);
        let first_word = page.printed(span.clone());
        let first_word = first_word.split(' ').next().unwrap_or_default();

        let plain = span.clone().map(|at| {
            if page.is_in_value(at) {
                ' '
            } else {
                page.at(at)
            }
        });
        let is_description = |word: &str| word.len() > 2 && !UNITS.contains(word);
        Self {
            start: cells.first().map(|cell| cell.rect).unwrap_or_default(),
            right: cells.last().map_or(0.0, |cell| cell.rect.right),
            has_cells: cells.len() > 1,
            has_figures: amounts.any(|own| {
                own.is_money || cells.len() > 1 && cells.iter().any(|cell| cell.span == own.span)
            }),
            has_description: String::from_iter(plain)
                .split(|c: char| !c.is_alphabetic())
                .any(is_description),
            starts_with_date: page
                .dates
                .get(passed)
                .is_some_and(|own| own.span.start == span.start),
            starts_in_lower_case: first_word.starts_with(char::is_lowercase)
                && !first_word.contains(char::is_uppercase),
        }
    }

    /// Whether it has figures, or is a row of words. Cells that leave the first column empty are
    /// wrapped ones, and a dated line may have its figures on the next.
    fn is_row(&self, upper: Option<&Self>) -> bool {
        let is_wrapped =
            upper.is_some_and(|upper| upper.has_figures && self.is_indented_from(upper));
        self.has_figures || self.has_cells && !is_wrapped && !self.starts_with_date
    }

    /// A total that is set far to the right is not indented.
    fn is_indented_from(&self, other: &Self) -> bool {
        self.start.left > other.start.left + self.start.height() / 2.0
            && self.start.left < other.right
    }

    fn pitch_to(&self, below: &Self) -> f32 {
        below.start.top - self.start.top
    }

    /// Whether a blank line would fit between them.
    fn is_apart_from(&self, below: &Self) -> bool {
        self.pitch_to(below) > 2.2 * self.start.height().max(below.start.height())
    }
}
