use gate_grants::{Effect, Tier, desk::OpenRequest};
use gate_report::{event_line, visible};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Color, Style, Stylize},
    text::Line,
    widgets::{Block, List, ListState, Padding, Paragraph},
};

use crate::{
    keys::CONFIRMATION,
    state::{Page, Prompt, State},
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
    let waiting = match state.requests.items.len() {
        _ if state.cut_off.is_some() => " cut off, trying again ".white().on_red(),
        0 => " nothing waits ".dim(),
        count => format!(" {count} waiting ").black().on_yellow(),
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
    let Some(OpenRequest { id, request, .. }) = state.requests.selected() else {
        let empty = Paragraph::new("A call that needs you will appear here.".dim());
        return frame.render_widget(empty.block(panel("Requests")), area);
    };
    let width = usize::from(panel("").inner(area).width);
    let mut lines = Vec::new();
    let (subject_fields, mut call_rows) = (request.describe_subject().len().max(1), 0);
    for (nth, (label, text)) in request.describe().into_iter().enumerate() {
        lines.extend(labelled(&label, &text, width));
        if nth < subject_fields {
            call_rows = lines.len();
        }
    }
    // The queue gets what the call leaves.
    let spare = usize::from(area.height).saturating_sub(call_rows + 2 * BORDER_ROWS);
    let queued = state.requests.items.len();
    let queue_height = if queued > 1 && spare > 0 {
        queued.min(MOST_QUEUED).min(spare) + BORDER_ROWS
    } else {
        0
    };
    let [queue, band] = Layout::vertical([height(queue_height), Constraint::Fill(1)]).areas(area);
    let row = |OpenRequest { request, .. }: &OpenRequest| {
        let first = request
            .describe_subject()
            .into_iter()
            .next()
            .map(|(_, text)| text)
            .unwrap_or_default();
        Line::raw(visible(&format!(
            "{} {}  {first}",
            request.tier, request.tool_name
        )))
    };
    list(
        frame,
        queue,
        "Requests",
        state.requests.items.iter().map(row).collect(),
        state.requests.at,
    );

    let colour = if request.tier == Tier::T4 {
        Color::Red
    } else {
        Color::Yellow
    };
    let title = format!(
        "{} · {} · session {} · {id}",
        request.tier, request.tool_name, request.session_id
    );
    let block = panel(&title).border_style(colour);
    let inside = block.inner(band);
    let hidden = lines.len().saturating_sub(inside.height.into());
    state.scroll = state.scroll.min(hidden);
    let mut shown = lines
        .iter()
        .take(call_rows)
        .skip(state.scroll)
        .take(inside.height.into());
    let has_text = |line: &Line| {
        line.spans
            .get(1)
            .is_some_and(|text| !text.content.trim().is_empty())
    };
    let is_blank = !lines.iter().take(call_rows).any(has_text);
    state.is_call_hidden = width < 2 || !shown.any(|line| is_blank || has_text(line));
    state.rows_shown = Some(inside.height.into());
    let block = match hidden - state.scroll {
        0 => block,
        more => block.title_bottom(format!(" {more} more lines: Space ").black().bg(colour)),
    };
    frame.render_widget(
        Paragraph::new(Vec::from_iter(lines.into_iter().skip(state.scroll))).block(block),
        band,
    );
}

/// A line with text has two spans: its margin, then the text.
fn labelled(label: &str, text: &str, width: usize) -> Vec<Line<'static>> {
    let (label, mut lines) = (visible(label), Vec::new());
    let margin = if width < LABEL_WIDTH + NARROWEST_BESIDE_LABEL {
        0
    } else {
        LABEL_WIDTH
    };
    let fits = Line::raw(&label).width() < margin;
    if !fits {
        lines.extend(
            wrap::rows(&label, width)
                .into_iter()
                .map(|row| Line::from(row.dim())),
        );
    }
    let labels = fits
        .then_some(label)
        .into_iter()
        .chain(std::iter::repeat(String::new()));
    let rows = labels.zip(wrap::rows(text, width - margin));
    lines.extend(
        rows.map(|(label, row)| Line::from(vec![format!("{label:<margin$}").dim(), row.into()])),
    );
    lines
}

fn grants(frame: &mut Frame, area: Rect, state: &State) {
    let rows = state.grants.items.iter().map(|grant| {
        let until = grant
            .terms
            .expires_at
            .map(|end| end.strftime(" · until %Y-%m-%d %H:%MZ").to_string());
        let line = Line::raw(visible(&format!(
            "{}  {}{}",
            grant.id,
            grant.terms,
            until.unwrap_or_default()
        )));
        if grant.terms.effect == Effect::Deny {
            line.red()
        } else {
            line
        }
    });
    list(
        frame,
        area,
        &format!("Grants in force: {}", state.grants.items.len()),
        rows.collect(),
        state.grants.at,
    );
}

fn events(frame: &mut Frame, area: Rect, state: &mut State) {
    let block = panel(&match state.sessions.selected() {
        Some(id) => format!(
            "Session {id} ({} of {})",
            state.sessions.at + 1,
            state.sessions.items.len()
        ),
        None => "No session yet".to_owned(),
    });
    let inside = block.inner(area);
    let rows = state.events.iter().flat_map(|event| {
        let rows = wrap::rows(&event_line(event), inside.width.into())
            .into_iter()
            .enumerate();
        rows.map(|(nth, row)| {
            if nth == 0 {
                Line::raw(row)
            } else {
                Line::raw(row).dim()
            }
        })
    });
    let rows = Vec::from_iter(rows);
    state.rows_shown = Some(inside.height.into());
    let hidden = rows.len().saturating_sub(inside.height.into());
    state.scroll = state.scroll.min(hidden);
    frame.render_widget(
        Paragraph::new(Vec::from_iter(rows.into_iter().skip(hidden - state.scroll))).block(block),
        area,
    );
}

fn footer(state: &State, width: usize) -> Vec<Line<'static>> {
    let (said, keys) = match (&state.prompt, state.page) {
        (Some(Prompt::Scope), _) => (
            offer(state),
            "s/Enter this session  p this project  g everywhere  Esc back",
        ),
        (Some(Prompt::Reason(reason)), _) => {
            (format!("Reason: {reason}▏"), "Enter reject  Esc back")
        }
        (Some(Prompt::Confirm(_, word)), _) => (
            format!("This is a T4 call. Type {CONFIRMATION} to approve it: {word}▏"),
            "Enter confirm  Esc back",
        ),
        (Some(Prompt::Revoke), _) => {
            let terms = state.grants.selected().map(|grant| grant.terms.to_string());
            (
                format!("Revoke {}?", terms.unwrap_or_default()),
                "x/y revoke  Esc back",
            )
        }
        (None, Page::Requests) if state.requests.items.is_empty() => {
            (String::new(), "G grants  e events  q quit")
        }
        (None, Page::Requests) => (
            String::new(),
            "Enter/a once  A always  r reject  ↑↓ select  G grants  e events  q quit",
        ),
        (None, Page::Grants) => (String::new(), "x revoke  ↑↓ select  Esc back  q quit"),
        (None, Page::Events) => (String::new(), "←→ session  ↑↓ scroll  Esc back  q quit"),
    };
    let (said, style) = match &state.notice {
        Some(Ok(done)) => (done, Style::new().green()),
        Some(Err(why)) => (why, Style::new().red()),
        None => (&said, Style::new().bold()),
    };
    let styled = |text: &str, style| {
        wrap::rows(text, width)
            .into_iter()
            .map(move |row| Line::styled(row, style))
    };
    let cut_off = state
        .cut_off
        .iter()
        .filter(|_| state.prompt.is_none() && state.notice.as_ref().is_none_or(Result::is_ok));
    let cut_off = cut_off.flat_map(|why| styled(why, Style::new().red()));
    cut_off
        .chain(styled(said, style))
        .chain(styled(keys, Style::new().dim()))
        .collect()
}

/// What `A` would grant.
fn offer(state: &State) -> String {
    let Some(OpenRequest { request, .. }) = state.requests.selected() else {
        return String::new();
    };
    match request.describe_grants().as_slice() {
        [] => "No grant can cover this; go back and approve it once.".to_owned(),
        grants => format!(
            "Always allow {}, up to {}, in:",
            grants.join("; "),
            request.tier
        ),
    }
}
