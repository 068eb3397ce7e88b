//! The lines below the page: what has just happened or is being asked, and the keys.

use gate_core::{Text, say};
use gate_grants::{Tier, desk::OpenRequest};
use ratatui::{style::Style, text::Line};

use crate::{
    keys::CONFIRMATION,
    state::{Page, Prompt, State, Width},
    wrap,
};

pub(crate) fn footer(state: &State, width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut add = |text: &str, style: Style| {
        for row in wrap::rows(text, width) {
            lines.push(Line::styled(row, style));
        }
    };

    let has_failed = matches!(state.notice, Some(Err(_)));
    if let Some(why) = &state.read_error
        && state.prompt.is_none()
        && !has_failed
    {
        add(why, Style::new().red());
    }
    match &state.notice {
        Some(Ok(done)) => add(done, Style::new().green()),
        Some(Err(why)) => add(why, Style::new().red()),
        None => add(&question(state), Style::new().bold()),
    }
    add(key_help(state).get(state.lang), Style::new().dim());
    lines
}

/// What the prompt asks, if there is one.
fn question(state: &State) -> String {
    let lang = state.lang;
    match &state.prompt {
        None => String::new(),
        Some(Prompt::Scope(width)) => offer(state, *width),
        Some(Prompt::Reason(reason)) => say!(lang, "Reason: {reason}▏", "Motif : {reason}▏"),
        Some(Prompt::Confirm(_, typed)) => {
            let is_t4 = |open: &OpenRequest| open.request.tier == Tier::T4;
            let why = if state.requests.selected().is_some_and(is_t4) {
                say!(lang, "This is a T4 call.", "C'est un appel T4.")
            } else {
                say!(
                    lang,
                    "A check has not passed.",
                    "Un contrôle n'est pas accepté."
                )
            };
            let word = CONFIRMATION.get(lang);
            say!(
                lang,
                "{why} Type {word} to approve it: {typed}▏",
                "{why} Tapez {word} pour approuver : {typed}▏"
            )
        }
        Some(Prompt::Revoke) => {
            let terms = state.grants.selected().map(|grant| grant.terms.to_string());
            say!(
                lang,
                "Revoke {}?",
                "Révoquer {} ?",
                terms.unwrap_or_default()
            )
        }
    }
}

fn key_help(state: &State) -> Text {
    match (&state.prompt, state.page) {
        (Some(Prompt::Scope(_)), _) if has_wider_grant(state) => Text::new(
            "s/Enter this session  p this project  g everywhere  w wider/narrower  Esc back",
            "s/Entrée cette session  p ce projet  g partout  w élargir/restreindre  Échap retour",
        ),
        (Some(Prompt::Scope(_)), _) => Text::new(
            "s/Enter this session  p this project  g everywhere  Esc back",
            "s/Entrée cette session  p ce projet  g partout  Échap retour",
        ),
        (Some(Prompt::Reason(_)), _) => {
            Text::new("Enter reject  Esc back", "Entrée rejeter  Échap retour")
        }
        (Some(Prompt::Confirm(..)), _) => {
            Text::new("Enter confirm  Esc back", "Entrée confirmer  Échap retour")
        }
        (Some(Prompt::Revoke), _) => {
            Text::new("x/y revoke  Esc back", "x/y révoquer  Échap retour")
        }
        (None, Page::Requests) if state.requests.items.is_empty() => Text::new(
            "G grants  e events  q quit",
            "G autorisations  e événements  q quitter",
        ),
        (None, Page::Requests) => Text::new(
            "Enter/a once  A always  r reject  ↑↓ select  G grants  e events  q quit",
            "Entrée/a une fois  A toujours  r rejeter  ↑↓ choisir  G autorisations  \
             e événements  q quitter",
        ),
        (None, Page::Grants) => Text::new(
            "x revoke  ↑↓ select  Esc back  q quit",
            "x révoquer  ↑↓ choisir  Échap retour  q quitter",
        ),
        (None, Page::Events) => Text::new(
            "←→ session  ↑↓ scroll  Esc back  q quit",
            "←→ session  ↑↓ défiler  Échap retour  q quitter",
        ),
    }
}

fn has_wider_grant(state: &State) -> bool {
    offer(state, Width::Wide) != offer(state, Width::Narrow)
}

/// What `A` would grant.
fn offer(state: &State, width: Width) -> String {
    let Some(OpenRequest { request, .. }) = state.requests.selected() else {
        return String::new();
    };
    let lang = state.lang;
    let grants = match width {
        Width::Narrow => request.describe_narrow_grants(lang),
        Width::Wide => request.describe_grants(lang),
    };
    if grants.is_empty() {
        return say!(
            lang,
            "No grant can cover this; go back and approve it once.",
            "Aucune autorisation ne peut couvrir cet appel ; revenez l'approuver une fois."
        );
    }
    let grants = grants.join("; ");
    let tier = request.tier;
    say!(
        lang,
        "Always allow {grants}, up to {tier}, in:",
        "Toujours autoriser {grants}, jusqu'à {tier}, dans :"
    )
}
