use gate_report::visible;
use ratatui::{style::Style, text::Span};

/// Harmless rows no wider than `width`. No space is dropped, since a person approves what they see.
pub(crate) fn rows(text: &str, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.split('\n') {
        let (line, mut row, mut used) = (Span::raw(visible(line)), String::new(), 0);
        for grapheme in line.styled_graphemes(Style::new()) {
            let cells = Span::raw(grapheme.symbol).width();
            if used + cells > width && used > 0 {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            row.push_str(grapheme.symbol);
            used += cells;
        }
        rows.push(row);
    }
    rows
}
