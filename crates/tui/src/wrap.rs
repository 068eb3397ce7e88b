use gate_report::visible;
use ratatui::{style::Style, text::Span};

/// Harmless rows no wider than `width`, broken after a space where there is one. No space is
/// dropped, since a person approves what they see.
pub(crate) fn rows(text: &str, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.split('\n') {
        let line = visible(line);
        let mut row = String::new();
        let mut used = 0;
        for word in line.split_inclusive(' ').map(Span::raw) {
            // A word that is wider than any row is cut where it stands.
            let mut starts_row = used + word.width() > width && word.width() <= width;
            for grapheme in word.styled_graphemes(Style::new()) {
                let cells = Span::raw(grapheme.symbol).width();
                if used > 0 && (starts_row || used + cells > width) {
                    rows.push(std::mem::take(&mut row));
                    used = 0;
                }
                starts_row = false;
                row.push_str(grapheme.symbol);
                used += cells;
            }
        }
        rows.push(row);
    }
    rows
}
