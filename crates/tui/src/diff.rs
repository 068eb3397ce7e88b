//! An edit's diff, laid out for a width.

use gate_grants::{Diff, LineKind};
use ratatui::{
    style::{Style, Stylize},
    text::{Line, Span},
};

use crate::wrap;

const MARGIN: usize = 2;

/// Each row has two spans: its sign, then its text. Only a line's first row has the sign, so a
/// long line cannot pose as two.
pub(crate) fn rows(diff: &Diff, width: usize) -> Vec<Line<'static>> {
    let mut rows = Vec::new();
    for line in &diff.lines {
        let style = match line.kind {
            LineKind::Heading => Style::new().cyan(),
            LineKind::Kept => Style::new(),
            LineKind::Removed => Style::new().red(),
            LineKind::Added => Style::new().green(),
        };
        let mut sign = line.kind.sign();
        let text = gate_report::visible(&line.text);
        for row in wrap::rows(&text, width.saturating_sub(MARGIN)) {
            let spans = vec![format!("{sign} ").bold(), Span::raw(row)];
            rows.push(Line::from(spans).style(style));
            sign = '↪';
        }
    }
    rows
}
