//! The card of the request on screen. Only that one is read, since a card may take a while.

use gate_card::ApprovalCard;
use gate_core::{Lang, say};
use gate_grants::desk::OpenRequest;

use crate::{Desk, state::State};

/// A card, and the request that it is of.
#[derive(Debug)]
pub(crate) struct ReadCard {
    request: String,
    card: ApprovalCard,
}

impl ReadCard {
    /// One card that cannot be read must not cut the screen off from the other requests.
    pub(crate) async fn of(open: &OpenRequest, desk: &dyn Desk, lang: Lang) -> Self {
        let card = desk.card(open, lang).await;
        Self {
            request: open.id.clone(),
            card: card.unwrap_or_else(|why| ApprovalCard::unavailable(why, lang)),
        }
    }
}

impl State {
    fn selected_card(&self) -> Option<&ApprovalCard> {
        let open = self.requests.selected()?;
        let read = self.card.as_ref().filter(|read| read.request == open.id)?;
        Some(&read.card)
    }

    /// Whether the selected request is for files whose card has not come yet.
    pub(crate) fn awaits_card(&self) -> bool {
        let has_files = |open: &OpenRequest| !open.request.files().is_empty();
        self.requests.selected().is_some_and(has_files) && self.selected_card().is_none()
    }

    pub(crate) fn has_failed_check(&self) -> bool {
        self.selected_card()
            .is_some_and(|card| card.has_failed_check)
    }

    /// The selected request's card, as labels and texts.
    pub(crate) fn card_rows(&self) -> Vec<(String, String)> {
        if self.awaits_card() {
            let waiting = say!(self.lang, "Reading the checks…", "Lecture des contrôles…");
            return vec![(String::new(), waiting)];
        }
        let card = self.selected_card();
        card.map(|card| card.rows(self.lang)).unwrap_or_default()
    }
}
