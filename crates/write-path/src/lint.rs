//! What a manifest may not do, following each invoice's state from step to step.

use std::collections::HashMap;

use gate_core::{Lang, Rule, say};

use crate::{
    cell::{Cells, cell, is_set},
    gates::manifest::{
        DETACHES_ORIGINAL, MALFORMED, MANUAL_REF, MUTATES_VALIDATED, PAYS_DRAFT, SKIPS_LOG,
        UNKNOWN_OPERATION, UNVERIFIED,
    },
    manifest::{Action, Deed, Flaw, Step},
    profile::{Offence, Profile},
    report::Fault,
    snapshot::{Key, Record, Snapshot},
    wording,
};

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    Draft,
    /// Absent from the snapshot, and named after the manifest created a draft.
    LikelyDraft,
    Sealed,
    Unknown,
}

pub(crate) fn lint<'p>(
    steps: &[Step<'p>],
    snapshot: Option<&Snapshot<'p>>,
    profile: &'p Profile,
    lang: Lang,
) -> Vec<(&'static Rule, Fault)> {
    let mut linter = Linter {
        profile,
        snapshot,
        lang,
        states: HashMap::new(),
        created: HashMap::new(),
        found: Vec::new(),
    };
    for step in steps {
        linter.step(step);
    }
    linter.found
}

struct Linter<'a, 'p> {
    profile: &'p Profile,
    snapshot: Option<&'a Snapshot<'p>>,
    lang: Lang,
    states: HashMap<Key<'p>, State>,
    /// By ledger, the state of what the manifest has created, for an id that the snapshot lacks.
    created: HashMap<&'p str, State>,
    found: Vec<(&'static Rule, Fault)>,
}

impl<'a, 'p> Linter<'a, 'p> {
    fn step(&mut self, step: &Step<'p>) {
        let lang = self.lang;
        self.forbidden_keys(step);
        match &step.action {
            Err(flaw) => {
                let rule = if matches!(flaw, Flaw::Unknown | Flaw::Shapeless) {
                    &UNKNOWN_OPERATION
                } else {
                    &MALFORMED
                };
                self.raise(rule, step, "", wording::flaw(flaw, lang));
            }
            Ok(
                Action::Nothing
                | Action::CreateParty(..)
                | Action::EditParty(..)
                | Action::Upload { .. },
            ) => {}
            Ok(Action::Create {
                key,
                cells,
                validate,
                ..
            }) => {
                self.manual_number(step, cells.text("number"));
                self.states.insert(
                    key.clone(),
                    if *validate {
                        State::Sealed
                    } else {
                        State::Draft
                    },
                );
                let state = if *validate {
                    State::Sealed
                } else {
                    State::LikelyDraft
                };
                let known = self.created.entry(key.ledger).or_insert(state);
                *known = if *known == state {
                    state
                } else {
                    State::Unknown
                };
            }
            Ok(Action::On(key, deed)) => self.deed(step, key, deed),
            Ok(Action::Pay { shares, .. }) => {
                shares.iter().for_each(|(key, _)| self.settle(step, key))
            }
            Ok(Action::Detach(name)) => {
                self.raise(
                    &DETACHES_ORIGINAL,
                    step,
                    "",
                    say!(
                        lang,
                        "deletes the file {name}",
                        "supprime le fichier {name}"
                    ),
                );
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

    fn forbidden_keys(&mut self, step: &Step<'p>) {
        let lang = self.lang;
        for (key, offence) in self
            .profile
            .forbidden
            .iter()
            .filter(|(key, _)| step.body.get(*key).is_some_and(is_set))
        {
            let (rule, what) = match offence {
                Offence::ManualRef => (
                    &MANUAL_REF,
                    lang.pick("chooses the number", "impose le numéro"),
                ),
                Offence::SkipsLog => (
                    &SKIPS_LOG,
                    lang.pick(
                        "keeps the write out of the log",
                        "soustrait l'écriture au journal",
                    ),
                ),
                Offence::DetachesOriginal => (
                    &DETACHES_ORIGINAL,
                    lang.pick("replaces an original", "remplace un original"),
                ),
                Offence::MutatesValidated => (
                    &MUTATES_VALIDATED,
                    lang.pick("changes a validated document", "modifie une pièce validée"),
                ),
            };
            self.raise(
                rule,
                step,
                key,
                say!(lang, "`{key}` {what}", "« {key} » {what}"),
            );
        }
    }

    fn deed(&mut self, step: &Step<'p>, key: &Key<'p>, deed: &Deed<'p>) {
        let (lang, name) = (self.lang, self.name(key));
        match deed {
            Deed::Validate => drop(self.states.insert(key.clone(), State::Sealed)),
            Deed::OfferCredit | Deed::ApplyCredit => self.settle(step, key),
            Deed::Edit(cells) => self.edit(step, key, cells),
            Deed::AddLine(_) | Deed::EditLine(..) | Deed::DeleteLine(_) => {
                self.draft_only(
                    step,
                    key,
                    say!(
                        lang,
                        "changes the lines of {name}",
                        "modifie les lignes de {name}"
                    ),
                );
            }
            // Only a validated invoice can go back to draft, whatever is known of it.
            Deed::Reopen => {
                self.states.insert(key.clone(), State::Sealed);
                let what = say!(
                    lang,
                    "sets {name} back to draft",
                    "repasse {name} en brouillon"
                );
                self.raise(&MUTATES_VALIDATED, step, "", what);
            }
            Deed::Delete => {
                self.draft_only(step, key, say!(lang, "deletes {name}", "supprime {name}"));
                let mut files = self
                    .snapshot
                    .into_iter()
                    .flat_map(|snapshot| snapshot.files.all(key));
                if let Some(file) = files
                    .find(|file| !file.is_generated(self.profile))
                    .map(|file| file.cells.text("name"))
                {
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
        let (lang, name, profile) = (self.lang, self.name(key), self.profile);
        // Sending back what is stored changes nothing. An invoice that is a draft there may have changed since.
        let stored = self.stored(key).zip(self.snapshot);
        let stored = stored
            .filter(|(stored, _)| stored.is_sealed(profile) || self.state(key) == State::Draft);
        let (mut guarded, mut unknown) = (Vec::new(), Vec::new());
        for (sent, value) in &step.body {
            let mut fields = profile.invoice.fields.iter();
            let Some((meaning, field)) =
                fields.find(|(_, field)| field.keys.contains(sent) || field.sent.contains(sent))
            else {
                let protected = profile
                    .protected
                    .iter()
                    .chain(&profile.line.at)
                    .any(|key| key == sent);
                let keys = if protected {
                    &mut guarded
                } else {
                    &mut unknown
                };
                keys.push(sent.as_str());
                continue;
            };
            let same = stored.is_some_and(|(stored, snapshot)| {
                cell(value, field, &snapshot.zone)
                    .is_ok_and(|cell| stored.cells.0.get(meaning.as_str()) == Some(&cell))
            });
            if same || field.free {
                continue;
            }
            guarded.push(sent);
            if meaning == "number" {
                self.manual_number(step, cells.text("number"));
            } else if meaning == "status"
                && self.state(key) != State::Sealed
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
            self.draft_only(
                step,
                key,
                say!(lang, "changes {keys} of {name}", "modifie {keys} de {name}"),
            );
        } else if !unknown.is_empty() && matches!(self.state(key), State::Sealed | State::Unknown) {
            let keys = wording::shortened(&unknown.join(", "));
            let what = say!(
                lang,
                "sets {keys} of {name}, which the profile does not know",
                "fixe {keys} de {name}, que le profil ne connaît pas"
            );
            self.raise(&UNVERIFIED, step, "", what);
        }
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

    fn draft_only(&mut self, step: &Step<'p>, key: &Key<'p>, what: String) {
        let lang = self.lang;
        match self.state(key) {
            State::Draft | State::LikelyDraft => {}
            State::Sealed => {
                self.raise(
                    &MUTATES_VALIDATED,
                    step,
                    "",
                    say!(lang, "{what}, which was validated", "{what}, déjà validée"),
                );
            }
            State::Unknown => {
                self.raise(
                    &UNVERIFIED,
                    step,
                    "",
                    say!(
                        lang,
                        "{what}, which may be validated",
                        "{what}, peut-être validée"
                    ),
                );
            }
        }
    }

    fn settle(&mut self, step: &Step<'p>, key: &Key<'p>) {
        let (lang, name) = (self.lang, self.name(key));
        match self.state(key) {
            State::Draft => {
                self.raise(
                    &PAYS_DRAFT,
                    step,
                    &key.id,
                    say!(
                        lang,
                        "settles {name}, a draft",
                        "règle {name}, un brouillon"
                    ),
                );
            }
            State::LikelyDraft => {
                let what = say!(
                    lang,
                    "settles {name}, which may be a draft",
                    "règle {name}, peut-être un brouillon"
                );
                self.raise(&UNVERIFIED, step, &key.id, what);
            }
            State::Sealed | State::Unknown => {}
        }
        self.states.insert(key.clone(), State::Sealed);
    }

    fn stored(&self, key: &Key<'p>) -> Option<&'a Record<'p>> {
        self.snapshot?.invoices.get(key)
    }

    fn state(&self, key: &Key<'p>) -> State {
        let stored = || {
            self.stored(key).map(|row| {
                if row.is_sealed(self.profile) {
                    State::Sealed
                } else {
                    State::Draft
                }
            })
        };
        // Only books that list something can tell a new id from an old one.
        let listed = self
            .snapshot
            .is_some_and(|snapshot| !snapshot.invoices.rows.is_empty());
        let created = self.created.get(key.ledger).copied().filter(|_| listed);
        self.states
            .get(key)
            .copied()
            .or_else(stored)
            .or(created)
            .unwrap_or(State::Unknown)
    }

    fn name(&self, key: &Key<'p>) -> String {
        match self.snapshot {
            _ if key.id.starts_with('@') => key.id.clone(),
            Some(snapshot) => snapshot.name(key),
            None => format!("{}/{}", key.ledger, key.id),
        }
    }

    fn raise(&mut self, rule: &'static Rule, step: &Step<'p>, detail: &str, what: String) {
        self.found
            .push((rule, Fault::at_step(step, detail, &what, self.lang)));
    }
}
