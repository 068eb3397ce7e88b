//! Writes outside the grammar, following each invoice's state from step to step.

use std::collections::HashMap;

use gate_core::{Lang, Rule, say};
use serde_json::Value;

use super::{
    Linter,
    rules::{
        DETACHES_ORIGINAL, MALFORMED, MANUAL_REF, MUTATES_VALIDATED, PAYS_DRAFT, SKIPS_LOG,
        UNKNOWN_OPERATION, UNREAD, UNVERIFIED,
    },
};
use crate::{
    cell::{Cells, cell, is_set},
    manifest::{Action, InvoiceAction, Step, StepError},
    profile::{Field, Profile, Violation},
    snapshot::{Key, Record, Snapshot},
    wording,
};

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    Draft,
    /// Absent from the snapshot, and named after the manifest created a draft.
    LikelyDraft,
    Validated,
    Unknown,
}

pub(super) fn check<'p>(linter: &mut Linter<'_, '_, 'p>, steps: &[Step<'p>]) {
    let mut states = States {
        profile: linter.books.profile,
        snapshot: linter.books.snapshot,
        lang: linter.lang,
        states: HashMap::new(),
        created: HashMap::new(),
        linter,
    };
    for step in steps {
        states.step(step);
    }
}

struct States<'l, 'b, 'a, 'p> {
    linter: &'l mut Linter<'b, 'a, 'p>,
    profile: &'p Profile,
    snapshot: Option<&'a Snapshot<'p>>,
    lang: Lang,
    states: HashMap<Key<'p>, State>,
    /// By ledger, the state of what the manifest has created, for an id that the snapshot lacks.
    created: HashMap<&'p str, State>,
}

impl<'a, 'p> States<'_, '_, 'a, 'p> {
    fn step(&mut self, step: &Step<'p>) {
        let lang = self.lang;
        self.forbidden_keys(step);
        self.unread_keys(step);
        match &step.action {
            Err(error) => {
                let rule = if matches!(error, StepError::Unknown | StepError::NotAnOperation) {
                    &UNKNOWN_OPERATION
                } else {
                    &MALFORMED
                };
                self.raise(rule, step, "", wording::step_error(error, lang));
            }
            Ok(
                Action::Nothing
                | Action::CreateParty(..)
                | Action::EditParty(..)
                | Action::CreatePartyAccount(..)
                | Action::EditPartyAccount(..)
                | Action::BankEntry { .. }
                | Action::LinkBankLine(..)
                | Action::Transfer { .. }
                | Action::CreateSalary(..)
                | Action::PaySalary { .. }
                | Action::Upload { .. },
            ) => {}
            Ok(Action::Create {
                key,
                cells,
                validate,
                ..
            }) => {
                self.manual_number(step, cells.text("number"));
                self.create(key, *validate);
            }
            Ok(Action::OnInvoice(key, action)) => self.invoice_action(step, key, action),
            Ok(Action::Pay { shares, .. }) => {
                for (key, _) in shares {
                    self.settle(step, key);
                }
            }
            Ok(Action::Detach(name)) => {
                let what = say!(
                    lang,
                    "deletes the file {name}",
                    "supprime le fichier {name}"
                );
                self.raise(&DETACHES_ORIGINAL, step, "", what);
            }
            Ok(Action::Rewrite(_)) => {
                let what = say!(
                    lang,
                    "rewrites a payment or its state, with no money moving",
                    "réécrit un règlement ou son état, sans mouvement de fonds"
                );
                self.raise(&MUTATES_VALIDATED, step, "", what);
            }
        }
    }

    fn create(&mut self, key: &Key<'p>, is_validated: bool) {
        let (by_alias, by_new_id) = if is_validated {
            (State::Validated, State::Validated)
        } else {
            (State::Draft, State::LikelyDraft)
        };
        self.states.insert(key.clone(), by_alias);

        // Once drafts and validated invoices were both created, a new id may be either.
        let known = self.created.entry(key.ledger).or_insert(by_new_id);
        if *known != by_new_id {
            *known = State::Unknown;
        }
    }

    fn unread_keys(&mut self, step: &Step<'p>) {
        if !step.unread.is_empty() {
            let keys = wording::shortened(&step.unread.join(", "));
            let what = say!(
                self.lang,
                "sets {keys}, which the profile does not know",
                "fixe {keys}, que le profil ne connaît pas"
            );
            self.raise(&UNREAD, step, "", what);
        }
    }

    fn forbidden_keys(&mut self, step: &Step<'p>) {
        let lang = self.lang;
        for (key, violation) in &self.profile.forbidden {
            if !step.body.get(key).is_some_and(is_set) {
                continue;
            }
            let (rule, effect) = match violation {
                Violation::ManualRef => (
                    &MANUAL_REF,
                    say!(lang, "chooses the number", "impose le numéro"),
                ),
                Violation::SkipsLog => (
                    &SKIPS_LOG,
                    say!(
                        lang,
                        "keeps the write out of the log",
                        "soustrait l'écriture au journal"
                    ),
                ),
                Violation::DetachesOriginal => (
                    &DETACHES_ORIGINAL,
                    say!(lang, "replaces an original", "remplace un original"),
                ),
                Violation::MutatesValidated => (
                    &MUTATES_VALIDATED,
                    say!(
                        lang,
                        "changes a validated document",
                        "modifie une pièce validée"
                    ),
                ),
            };
            let what = say!(lang, "`{key}` {effect}", "« {key} » {effect}");
            self.raise(rule, step, key, what);
        }
    }

    fn invoice_action(&mut self, step: &Step<'p>, key: &Key<'p>, action: &InvoiceAction<'p>) {
        let lang = self.lang;
        let name = self.name(key);
        match action {
            InvoiceAction::Validate => {
                self.states.insert(key.clone(), State::Validated);
            }
            InvoiceAction::OfferCredit | InvoiceAction::ApplyCredit(_) => self.settle(step, key),
            InvoiceAction::Edit(cells) => self.edit(step, key, cells),
            InvoiceAction::AddLine(_)
            | InvoiceAction::Deduct(_)
            | InvoiceAction::EditLine(..)
            | InvoiceAction::DeleteLine(_) => {
                let what = say!(
                    lang,
                    "changes the lines of {name}",
                    "modifie les lignes de {name}"
                );
                self.draft_only(step, key, what);
            }
            // Only a validated invoice can go back to draft, whatever is known of it.
            InvoiceAction::Reopen => {
                self.states.insert(key.clone(), State::Validated);
                let what = say!(
                    lang,
                    "sets {name} back to draft",
                    "repasse {name} en brouillon"
                );
                self.raise(&MUTATES_VALIDATED, step, "", what);
            }
            InvoiceAction::Delete => {
                let what = say!(lang, "deletes {name}", "supprime {name}");
                self.draft_only(step, key, what);
                if let Some(file) = self.first_upload(key) {
                    let what = say!(
                        lang,
                        "deletes {file} with {name}",
                        "supprime {file} avec {name}"
                    );
                    self.raise(&DETACHES_ORIGINAL, step, "", what);
                }
            }
        }
    }

    fn edit(&mut self, step: &Step<'p>, key: &Key<'p>, cells: &Cells<'p>) {
        let lang = self.lang;
        let profile = self.profile;
        let name = self.name(key);

        // The keys that a validated invoice must not receive.
        let mut guarded = Vec::new();
        for (sent, value) in &step.body {
            let Some((meaning, field)) = profile.invoice.field_sent_as(sent) else {
                if profile.protected.contains(sent) || profile.line.at.as_ref() == Some(sent) {
                    guarded.push(sent.as_str());
                }
                continue;
            };
            if field.free || self.is_stored_value(key, meaning, field, value) {
                continue;
            }

            guarded.push(sent);
            if meaning == "number" {
                self.manual_number(step, cells.text("number"));
            } else if meaning == "status"
                && self.state(key) != State::Validated
                && !cells.is("status", &profile.values.draft)
            {
                let what = say!(
                    lang,
                    "sets `{sent}` of {name} without validating it",
                    "fixe « {sent} » de {name} sans la valider"
                );
                self.raise(&SKIPS_LOG, step, sent, what);
            }
        }

        if !guarded.is_empty() {
            let keys = guarded.join(", ");
            let what = say!(lang, "changes {keys} of {name}", "modifie {keys} de {name}");
            self.draft_only(step, key, what);
        }
    }

    /// Whether an edit sends back what is stored, which changes nothing.
    fn is_stored_value(&self, key: &Key<'p>, meaning: &str, field: &Field, value: &Value) -> bool {
        let (Some(snapshot), Some(stored)) = (self.snapshot, self.stored(key)) else {
            return false;
        };
        // A stored draft that an earlier step validated may have changed since.
        if !stored.was_validated(self.profile) && self.state(key) != State::Draft {
            return false;
        }
        cell(value, field, &snapshot.zone)
            .is_ok_and(|sent| stored.cells.by_name.get(meaning) == Some(&sent))
    }

    fn first_upload(&self, key: &Key<'p>) -> Option<&'a str> {
        let mut files = self.snapshot?.files.all(key);
        let upload = files.find(|file| !file.is_generated(self.profile))?;
        Some(upload.cells.text("name"))
    }

    fn manual_number(&mut self, step: &Step<'p>, number: &str) {
        if !number.is_empty() && self.profile.provisional_id(number).is_none() {
            let what = say!(
                self.lang,
                "chooses the number {number}",
                "impose le numéro {number}"
            );
            self.raise(&MANUAL_REF, step, "number", what);
        }
    }

    /// Reports an action that only a draft may undergo, unless the invoice is one.
    fn draft_only(&mut self, step: &Step<'p>, key: &Key<'p>, what: String) {
        match self.state(key) {
            State::Draft | State::LikelyDraft => {}
            State::Validated => {
                let what = say!(
                    self.lang,
                    "{what}, which was validated",
                    "{what}, déjà validée"
                );
                self.linter.raise(&MUTATES_VALIDATED, step, "", what);
            }
            State::Unknown => {
                let what = say!(
                    self.lang,
                    "{what}, which may be validated",
                    "{what}, peut-être validée"
                );
                self.linter.raise(&UNVERIFIED, step, "", what);
            }
        }
    }

    fn settle(&mut self, step: &Step<'p>, key: &Key<'p>) {
        let lang = self.lang;
        let name = self.name(key);
        match self.state(key) {
            State::Draft => {
                let what = say!(
                    lang,
                    "settles {name}, a draft",
                    "règle {name}, un brouillon"
                );
                self.linter.raise(&PAYS_DRAFT, step, &key.id, what);
            }
            State::LikelyDraft => {
                let what = say!(
                    lang,
                    "settles {name}, which may be a draft",
                    "règle {name}, peut-être un brouillon"
                );
                self.linter.raise(&UNVERIFIED, step, &key.id, what);
            }
            State::Validated | State::Unknown => {}
        }
        self.states.insert(key.clone(), State::Validated);
    }

    fn stored(&self, key: &Key<'p>) -> Option<&'a Record<'p>> {
        self.snapshot?.invoices.get(key)
    }

    /// What an earlier step made of an invoice, else what the snapshot says, else what the
    /// manifest's creations suggest.
    fn state(&self, key: &Key<'p>) -> State {
        if let Some(state) = self.states.get(key) {
            return *state;
        }
        if let Some(stored) = self.stored(key) {
            return if stored.was_validated(self.profile) {
                State::Validated
            } else {
                State::Draft
            };
        }

        // Only books that list something can tell a new id from an old one.
        let lists_invoices = self
            .snapshot
            .is_some_and(|snapshot| !snapshot.invoices.rows.is_empty());
        match self.created.get(key.ledger) {
            Some(state) if lists_invoices => *state,
            _ => State::Unknown,
        }
    }

    fn name(&self, key: &Key<'p>) -> String {
        match self.snapshot {
            _ if key.id.starts_with('@') => key.id.clone(),
            Some(snapshot) => snapshot.name(key),
            None => format!("{}/{}", key.ledger, key.id),
        }
    }

    fn raise(&mut self, rule: &'static Rule, step: &Step<'p>, detail: &str, what: String) {
        self.linter.raise_even_if_applied(rule, step, detail, what);
    }
}
