//! Draws the state: a line on top, the page, and the keys below.

use gate_core::{Lang, say};
use gate_grants::{Effect, Grant, Tier, desk::OpenRequest};
use gate_report::{event_line, visible};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Color, Style, Stylize},
    text::Line,
    widgets::{Block, List, ListState, Padding, Paragraph},
};

use crate::{
    diff,
    footer::footer,
    state::{Page, State},
    wrap,
};

const LABEL_WIDTH: usize = 11;
const MOST_QUEUED: usize = 5;
/// In less room, a label takes a line of its own.
const NARROWEST_BESIDE_LABEL: usize = 8;
const BORDER_ROWS: usize = 2;
/// The top line, and a panel with two lines in it.
const ROWS_BEFORE_FOOTER: usize = 5;

/// Also keeps `state.scroll` within what there is to show.
pub(crate) fn draw(frame: &mut Frame, state: &mut State) {
    let mut footer = footer(state, frame.area().width.into());
    // A prompt says what a key would grant, so it is never cut.
    if state.prompt.is_none() {
        footer.truncate(usize::from(frame.area().height).saturating_sub(ROWS_BEFORE_FOOTER));
    }
    let heights = [
        Constraint::Length(1),
        Constraint::Fill(1),
        height(footer.len()),
    ];
    let [top, body, bottom] = Layout::vertical(heights).areas(frame.area());
    let lang = state.lang;
    let waiting = match state.requests.items.len() {
        _ if state.read_error.is_some() => {
            say!(lang, " cut off, trying again ", " coupé, nouvel essai ")
                .white()
                .on_red()
        }
        0 => say!(lang, " nothing waits ", " rien en attente ").dim(),
        count => say!(lang, " {count} waiting ", " {count} en attente ")
            .black()
            .on_yellow(),
    };
    frame.render_widget(Line::from(vec![" gate ".bold(), waiting]), top);
    match state.page {
        Page::Requests => requests(frame, body, state),
        Page::Grants => grants(frame, body, state),
        Page::Events => events(frame, body, state),
    }
    frame.render_widget(Paragraph::new(footer), bottom);
}

fn height(rows: usize) -> Constraint {
    Constraint::Length(u16::try_from(rows).unwrap_or(u16::MAX))
}

fn panel(title: &str) -> Block<'static> {
    Block::bordered()
        .title(format!(" {} ", visible(title)))
        .padding(Padding::horizontal(1))
}

fn list(frame: &mut Frame, area: Rect, title: &str, rows: Vec<Line>, at: usize) {
    let list = List::new(rows)
        .block(panel(title))
        .highlight_symbol("› ")
        .highlight_style(Style::new().reversed());
    frame.render_stateful_widget(
        list,
        area,
        &mut ListState::default().with_selected(Some(at)),
    );
}

fn requests(frame: &mut Frame, area: Rect, state: &mut State) {
    let lang = state.lang;
    let title = say!(lang, "Requests", "Demandes");
    let Some(open) = state.requests.selected() else {
        let advice = say!(
            lang,
            "A call that needs you will appear here.",
            "Un appel qui attend votre réponse s'affichera ici."
        );
        let empty = Paragraph::new(advice.dim());
        frame.render_widget(empty.block(panel(&title)), area);
        return;
    };
    let details = Details::of(open, state, panel("").inner(area).width.into());

    // The queue gets what the call leaves.
    let spare = usize::from(area.height).saturating_sub(details.call_rows + 2 * BORDER_ROWS);
    let queued = state.requests.items.len();
    let queue_height = if queued > 1 && spare > 0 {
        queued.min(MOST_QUEUED).min(spare) + BORDER_ROWS
    } else {
        0
    };
    let [queue, below] = Layout::vertical([height(queue_height), Constraint::Fill(1)]).areas(area);

    let rows = state
        .requests
        .items
        .iter()
        .map(|open| queue_row(open, lang))
        .collect();
    list(frame, queue, &title, rows, state.requests.at);
    details.draw(frame, below, state);
}

fn queue_row(open: &OpenRequest, lang: Lang) -> Line<'static> {
    let request = &open.request;
    let fields = open.arguments(lang);
    let first = fields.first().map_or("", |(_, text)| text);
    let row = format!("{} {}  {first}", request.tier, request.tool_name);
    Line::raw(visible(&row))
}

/// The selected request, laid out for a width.
struct Details {
    title: String,
    colour: Color,
    width: usize,
    lines: Vec<Line<'static>>,
    /// How many of the first lines show the call itself. The others say where and why it asks.
    call_rows: usize,
}

impl Details {
    fn of(open: &OpenRequest, state: &State, width: usize) -> Self {
        let OpenRequest { id, request, .. } = open;
        let lang = state.lang;
        let lay_out = |fields: Vec<(String, String)>| {
            let fields = fields.into_iter();
            fields.flat_map(move |(label, text)| labelled(&label, &text, width))
        };

        let mut lines = Vec::from_iter(lay_out(state.card_rows()));
        lines.extend(lay_out(open.arguments(lang)));
        // These come before a diff, whose end may be many pages away.
        for caution in open.cautions(lang) {
            let rows = labelled(&say!(lang, "Caution", "Attention"), &caution, width);
            lines.extend(rows.into_iter().map(Stylize::yellow));
        }
        if let Some(diff) = &open.diff {
            lines.extend(diff::rows(diff, width));
        }
        let call_rows = lines.len().max(1);
        lines.extend(lay_out(request.circumstances(lang)));

        let title = format!(
            "{} · {} · session {} · {id}",
            request.tier, request.tool_name, request.session_id
        );
        let colour = if request.tier == Tier::T4 || state.has_failed_check() {
            Color::Red
        } else {
            Color::Yellow
        };
        Self {
            title,
            colour,
            width,
            lines,
            call_rows,
        }
    }

    fn draw(self, frame: &mut Frame, area: Rect, state: &mut State) {
        let mut block = panel(&self.title).border_style(self.colour);
        let rows = usize::from(block.inner(area).height);
        let hidden = self.lines.len().saturating_sub(rows);
        state.scroll = state.scroll.min(hidden);
        state.is_call_hidden = state.awaits_card() || !self.shows_call(state.scroll, rows);
        state.rows_shown = Some(rows);

        let more = hidden - state.scroll;
        if more > 0 {
            let hint = say!(
                state.lang,
                " {more} more lines: Space ",
                " encore {more} lignes : Espace "
            );
            block = block.title_bottom(hint.black().bg(self.colour));
        }
        let lines: Vec<Line> = self.lines.into_iter().skip(state.scroll).collect();
        frame.render_widget(Paragraph::new(lines).block(block), area);
    }

    /// Whether some of the call's own text is on screen. Of a call with no text, a label is enough.
    fn shows_call(&self, scroll: usize, rows: usize) -> bool {
        let call = self.lines.iter().take(self.call_rows);
        let is_blank = !call.clone().any(has_text);
        let mut shown = call.skip(scroll).take(rows);
        self.width >= 2 && shown.any(|line| is_blank || has_text(line))
    }
}

/// Whether a line of [`labelled`] has more than its label.
fn has_text(line: &Line) -> bool {
    line.spans
        .get(1)
        .is_some_and(|text| !text.content.trim().is_empty())
}

/// A line with text has two spans: its margin, then the text.
fn labelled(label: &str, text: &str, width: usize) -> Vec<Line<'static>> {
    let margin = if width < LABEL_WIDTH + NARROWEST_BESIDE_LABEL {
        0
    } else {
        LABEL_WIDTH
    };
    let mut label = visible(label);
    let mut lines = Vec::new();

    if Line::raw(&label).width() >= margin {
        for row in wrap::rows(&label, width) {
            lines.push(Line::from(row.dim()));
        }
        label.clear();
    }
    for row in wrap::rows(text, width - margin) {
        lines.push(Line::from(vec![
            format!("{label:<margin$}").dim(),
            row.into(),
        ]));
        label.clear();
    }
    lines
}

fn grants(frame: &mut Frame, area: Rect, state: &State) {
    let title = say!(
        state.lang,
        "Grants in force: {}",
        "Autorisations en vigueur : {}",
        state.grants.items.len()
    );
    let rows = state
        .grants
        .items
        .iter()
        .map(|grant| grant_row(grant, state.lang))
        .collect();
    list(frame, area, &title, rows, state.grants.at);
}

fn grant_row(Grant { id, terms, .. }: &Grant, lang: Lang) -> Line<'static> {
    let mut text = format!("{id}  {terms}");
    if let Some(end) = terms.expires_at {
        let end = end.strftime("%Y-%m-%d %H:%MZ");
        text += &say!(lang, " · until {end}", " · jusqu'au {end}");
    }
    let line = Line::raw(visible(&text));
    if terms.effect == Effect::Deny {
        line.red()
    } else {
        line
    }
}

fn events(frame: &mut Frame, area: Rect, state: &mut State) {
    let sessions = &state.sessions;
    let title = match sessions.selected() {
        Some(id) => say!(
            state.lang,
            "Session {id} ({} of {})",
            "Session {id} ({} sur {})",
            sessions.at + 1,
            sessions.items.len()
        ),
        None => say!(state.lang, "No session yet", "Aucune session"),
    };
    let block = panel(&title);
    let inside = block.inner(area);

    let mut lines = Vec::new();
    for event in &state.events {
        let rows = wrap::rows(&event_line(event), inside.width.into());
        for (nth, row) in rows.into_iter().enumerate() {
            let line = Line::raw(row);
            lines.push(if nth == 0 { line } else { line.dim() });
        }
    }

    // The latest event is at the bottom, and scrolling goes back from there.
    let hidden = lines.len().saturating_sub(inside.height.into());
    state.scroll = state.scroll.min(hidden);
    state.rows_shown = Some(inside.height.into());
    lines.drain(..hidden - state.scroll);
    frame.render_widget(Paragraph::new(lines).block(block), area);
}
