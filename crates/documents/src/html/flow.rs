//! Sets a page's words in lines, so that a table's cells stand beside and under each other.

use std::{collections::HashMap, ops::Range};

use super::{
    boxes::{self, Display},
    scene::OutOfSight,
    tree::{Element, Node, Text},
};
use crate::{
    Hidden, Line,
    layout::{self, CHARACTER_HEIGHT, CHARACTER_WIDTH, LINE_PITCH},
    line::Word,
};

/// So wide that no cell runs into the next, even in a table within tables.
const PAGE: Frame = Frame {
    left: 0.0,
    width: 500_000.0,
};

/// Parts two cells.
const GAP: f32 = 3.0 * CHARACTER_WIDTH;

/// The lines that a person sees, and the text that they do not.
pub(super) fn lines(root: &Element, out_of_sight: &OutOfSight) -> (Vec<Line>, Vec<Hidden>) {
    let mut flow = Flow {
        out_of_sight,
        words: Vec::new(),
        hidden: Vec::new(),
        table_rows: Vec::new(),
        x: 0.0,
        row: 0,
        is_after_space: false,
        is_after_gap: false,
    };
    flow.element(root, PAGE);

    let mut lines = layout::lines(flow.words);
    number_rows(&mut lines, &flow.table_rows);
    (lines, flow.hidden)
}

/// Gives each line its table's row, unless two tables side by side both have it.
fn number_rows(lines: &mut [Line], table_rows: &[Range<usize>]) {
    let mut numbers = HashMap::new();
    for (number, rows) in (0..).zip(table_rows) {
        for row in rows.clone() {
            let own = numbers.entry(row).and_modify(|own| *own = None);
            own.or_insert(Some(number));
        }
    }
    for line in lines {
        let [_, top, ..] = line.extent(0..1);
        let row = (top / LINE_PITCH).round() as usize;
        line.row = numbers.get(&row).copied().flatten();
    }
}

/// The page or the cell that is being filled.
#[derive(Clone, Copy)]
struct Frame {
    left: f32,
    width: f32,
}

struct Flow<'a> {
    out_of_sight: &'a OutOfSight,
    words: Vec<Word>,
    hidden: Vec<Hidden>,
    /// The lines that each table's row takes.
    table_rows: Vec<Range<usize>>,
    /// Where the next word goes.
    x: f32,
    row: usize,
    is_after_space: bool,
    /// Whether something that takes room, and is not read, comes before the next word.
    is_after_gap: bool,
}

impl Flow<'_> {
    fn element(&mut self, element: &Element, frame: Frame) {
        let own = &element.style.own;
        let tag = element.tag;
        let is_block = match own.display {
            Display::None => false,
            _ if tag == "br" => true,
            Display::Inline | Display::Cell => false,
            Display::Atomic => boxes::is_block_tag(tag),
            Display::Block | Display::Columns(_) => {
                boxes::is_block_tag(tag) || own.float.is_none() && !tag.is_empty()
            }
        };
        // A term and its definition share a line, as a label and its value do.
        if is_block && tag != "dd" {
            self.new_line(frame);
        }

        if let Some(columns) = element.columns() {
            let (cells, others): (Vec<_>, Vec<_>) =
                element.elements().partition(|own| own.is_in_flow());
            for row in cells.chunks(columns) {
                self.cells(row, frame);
            }
            for other in others {
                self.element(other, frame);
                self.new_line(frame);
            }
            return;
        }

        let stands_apart = own.display != Display::None
            && (own.float.is_some() || own.is_out_of_flow() || own.display != Display::Inline);
        self.is_after_gap |= stands_apart;
        self.children(element, frame);
        self.is_after_gap |= stands_apart;
        if is_block && tag != "dt" {
            self.new_line(frame);
        }
    }

    fn children(&mut self, parent: &Element, frame: Frame) {
        let preformatted = parent.style.keeps_lines.then_some(frame);
        let mut follows_element = false;
        for child in &parent.children {
            match child {
                Node::Element(element) => {
                    self.separate(element, follows_element);
                    self.element(element, frame);
                }
                Node::Text(text) => self.text(text, preformatted),
            }
            follows_element = matches!(child, Node::Element(element) if !element.tag.is_empty());
        }
    }

    /// Parts an inline element from the text before it, since styles that are not read here may set
    /// the two far apart. `<b>3</b><b>120</b>` gives two cells, and `<b>Total</b><b>9</b>` two
    /// words; `1<b>20</b>` stays `120`, and `12<sup>50</sup>` gives `12,50`.
    fn separate(&mut self, next: &Element, follows_element: bool) {
        let first = first_text(next).filter(|text| self.why_hidden(text).is_none());
        let text = first.map_or("", |text| &text.content);
        let last = self.words.last().and_then(|word| word.text.chars().last());
        let digits_meet = last.is_some_and(|last| last.is_ascii_digit())
            && text.starts_with(|c: char| c.is_ascii_digit());

        if digits_meet && next.tag == "sup" && text.len() == 2 {
            self.word(",");
            self.is_after_space = false;
        } else if next.tag == "dd" || digits_meet && (follows_element || next.tag == "sup") {
            self.x += GAP;
        } else if follows_element && last.is_some_and(char::is_alphabetic) {
            self.is_after_space = true;
        }
    }

    /// One row. Its cells share the frame's width by their `colspan`.
    fn cells(&mut self, row: &[&Element], frame: Frame) {
        self.new_line(frame);
        let columns: f32 = row.iter().map(|cell| cell.colspan).sum();
        let column_width = frame.width / columns.max(1.0);
        let top = self.row;
        let rows_before = self.table_rows.len();

        let mut left = frame.left;
        let mut bottom = top;
        let mut tall_cells = 0;
        for cell in row {
            let cell_frame = Frame {
                left,
                width: column_width * cell.colspan,
            };
            self.x = left;
            self.row = top;
            self.element(cell, cell_frame);
            self.new_line(cell_frame);

            left += cell_frame.width;
            bottom = bottom.max(self.row);
            tall_cells += usize::from(self.row > top + 1);
        }

        // Two cells of several lines may be lists side by side, whose lines are the true rows.
        let is_innermost = self.table_rows.len() == rows_before;
        let is_of_table = row
            .iter()
            .all(|cell| cell.style.own.display == Display::Cell);
        if is_of_table && is_innermost && row.len() > 1 && tall_cells <= 1 {
            self.table_rows.push(top..bottom);
        }
        self.x = frame.left;
        self.row = bottom;
    }

    fn why_hidden(&self, text: &Text) -> Option<&'static str> {
        text.hidden
            .or_else(|| self.out_of_sight.get(&text.order).copied())
    }

    /// Ends the line, if it holds anything.
    fn new_line(&mut self, frame: Frame) {
        if self.x > frame.left {
            self.row += 1;
        }
        self.x = frame.left;
    }

    /// Preformatted text comes with its frame, and keeps its lines and spaces.
    fn text(&mut self, node: &Text, preformatted: Option<Frame>) {
        let text = &*node.content;
        if let Some(reason) = self.why_hidden(node) {
            self.is_after_gap |= reason != super::style::NOT_DISPLAYED && !text.trim().is_empty();
            if text.contains(char::is_alphanumeric) {
                self.hidden.push(Hidden {
                    text: crate::single_spaced(text),
                    reason,
                    place: None,
                });
            }
            return;
        }

        for piece in text.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            if !word.is_empty() {
                self.word(word);
            }
            match preformatted {
                Some(frame) if piece.ends_with('\n') => self.new_line(frame),
                Some(_) if word.is_empty() => self.x += CHARACTER_WIDTH,
                _ => {}
            }
            self.is_after_space = word.len() < piece.len();
        }
    }

    fn word(&mut self, word: &str) {
        // Digits on either side of a gap are two numbers.
        if std::mem::take(&mut self.is_after_gap)
            && word.starts_with(|c: char| c.is_ascii_digit())
            && let Some(last) = self.words.last()
            && last.text.ends_with(|c: char| c.is_ascii_digit())
            && last.bounds[1] == self.row as f32 * LINE_PITCH
        {
            self.x = self.x.max(last.bounds[2] + GAP);
        }
        if self.is_after_space {
            self.x += CHARACTER_WIDTH;
        }
        let left = self.x;
        let top = self.row as f32 * LINE_PITCH;
        self.x += word.chars().count() as f32 * CHARACTER_WIDTH;

        self.words.push(Word {
            text: word.to_owned(),
            bounds: [left, top, self.x, top + CHARACTER_HEIGHT],
            ..Word::default()
        });
    }
}

fn first_text<'a>(mut element: &'a Element<'a>) -> Option<&'a Text<'a>> {
    loop {
        match element.children.first()? {
            Node::Element(child) => element = child,
            Node::Text(text) => return Some(text),
        }
    }
}
