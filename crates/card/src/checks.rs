//! Which of a session's checks are of the files to approve. Digests decide that, and never names.

use std::collections::HashSet;

use gate_core::{Digest, GateError, Lang, Verdict, log::StoredEvent, say};
use gate_events::{
    approvals::{APPROVAL_GATE, ShownArtifact},
    checks::{Checked, CheckedArtifact},
    summaries::{Extracted, SummaryPart},
};

use crate::{Anchors, CardCheck, Describer};

/// The inputs that hold the work which a check judges. Its other inputs are what the work is judged
/// against: two drafts may share an invoice, and share no check for that.
const SUBJECT_INPUTS: [&str; 3] = ["manifest", "claims", "artifact"];
const SOURCE_INPUT: &str = "source";
const MOST_FINDINGS: usize = 20;

/// The checks of some files.
#[derive(Debug)]
pub struct OwnChecks {
    digests: HashSet<Digest>,
    /// Oldest first.
    checks: Vec<OwnCheck>,
}

/// A recorded check of a file to approve.
#[derive(Debug)]
pub struct OwnCheck {
    /// Its place in the session's stream.
    pub seq: u64,
    /// The record.
    pub checked: Checked,
    actor: Option<String>,
}

impl OwnCheck {
    /// Whether an operator or a user of the store ran it. Any other caller may be the draft's
    /// author, who then chose what the check read.
    fn is_evidence(&self) -> bool {
        let Some(actor) = &self.actor else {
            return true;
        };
        matches!(actor.split(':').next(), Some("user" | "operator"))
    }

    /// Whether it asks the same question, so that its answer replaces the earlier one.
    fn repeats(&self, earlier: &Self) -> bool {
        fn inputs(check: &Checked) -> impl Iterator<Item = (&str, Digest)> {
            let files = check.artifacts.iter();
            files.map(|file| (file.input.as_str(), file.digest))
        }
        let ours = &self.checked;
        let theirs = &earlier.checked;
        ours.gate == theirs.gate
            && inputs(ours).eq(inputs(theirs))
            && ours.settings == theirs.settings
            && ours.policy.severities == theirs.policy.severities
            && (self.is_evidence() || !earlier.is_evidence())
    }

    fn findings(&self, lang: Lang) -> Vec<String> {
        let outcome = &self.checked.outcome;
        let listed = outcome.findings.iter().take(MOST_FINDINGS);
        let left = outcome.counts.values().sum::<u64>();
        let left = left.saturating_sub(listed.clone().map(|found| found.occurrences).sum());

        let mut lines = Vec::from_iter(self.checked.error.clone());
        for finding in listed {
            let message = &finding.message;
            lines.push(match &finding.acknowledged {
                Some(why) => say!(
                    lang,
                    "{message} (acknowledged: {why})",
                    "{message} (justifié : {why})"
                ),
                None => message.clone(),
            });
        }
        if left > 0 {
            lines.push(say!(lang, "and {left} more", "et {left} de plus"));
        }
        lines
    }
}

impl OwnChecks {
    /// No check yet of these files.
    pub fn of(files: &[ShownArtifact]) -> Self {
        Self {
            digests: files.iter().map(|file| file.sha256).collect(),
            checks: Vec::new(),
        }
    }

    /// Takes the session's next check, and keeps it if it is of these files.
    pub fn offer(&mut self, stored: StoredEvent) -> Result<(), GateError> {
        if stored.erased || !self.are_own(&CheckedArtifact::all_in(&stored.event)?) {
            return Ok(());
        }
        let check = OwnCheck {
            seq: stored.seq,
            checked: Checked::from_event(stored.event, &stored.stream)?,
            actor: stored.actor,
        };
        if check.checked.gate != APPROVAL_GATE {
            self.checks.retain(|earlier| !check.repeats(earlier));
            self.checks.push(check);
        }
        Ok(())
    }

    /// If no input is known to hold the work, all must be among the files.
    fn are_own(&self, read: &[CheckedArtifact]) -> bool {
        let is_subject = |file: &&CheckedArtifact| SUBJECT_INPUTS.contains(&file.input.as_str());
        let mut subjects: Vec<&CheckedArtifact> = read.iter().filter(is_subject).collect();
        if subjects.is_empty() {
            subjects.extend(read);
        }
        !subjects.is_empty() && subjects.iter().all(|file| self.holds(file))
    }

    fn holds(&self, file: &CheckedArtifact) -> bool {
        self.digests.contains(&file.digest)
    }

    /// The checks whose findings were recorded in another language than this.
    pub fn in_other_language(&mut self, lang: Lang) -> Vec<&mut OwnCheck> {
        let mut checks = Vec::from_iter(&mut self.checks);
        checks.retain(|check| check.checked.scope.lang != lang);
        checks.retain(|check| !check.checked.outcome.findings.is_empty());
        checks
    }

    /// The checks that took this file as a describer's draft, oldest first.
    pub fn of_draft(&self, describer: &Describer, draft: Digest) -> Vec<&OwnCheck> {
        let took_it = |check: &&OwnCheck| {
            let taken = check.checked.input(describer.input);
            taken.is_some_and(|file| file.digest == draft)
        };
        self.checks.iter().filter(took_it).collect()
    }

    /// The books and profiles that may name what a draft holds: each distinct pair that a check
    /// which is evidence has read, latest first.
    pub fn references(
        &self,
        describer: &Describer,
        draft: Digest,
    ) -> Vec<[Option<&CheckedArtifact>; 2]> {
        let mut checks = self.of_draft(describer, draft);
        checks.retain(|check| check.is_evidence());
        checks.retain(|check| check.checked.outcome.verdict != Verdict::Error);
        // A draft may have failed on books that were out of date. That failure is on the card.
        prefer(&mut checks, |check| {
            check.checked.outcome.verdict.proceeds()
        });

        let mut pairs = Vec::new();
        let mut seen = HashSet::new();
        for OwnCheck { checked, .. } in checks.into_iter().rev() {
            let mut books_inputs = describer.books_inputs.iter();
            let books = books_inputs.find_map(|input| checked.input(input));
            let pair = [books, checked.input(describer.profile_input)];
            if seen.insert(pair.map(|file| file.map(|file| file.digest))) {
                pairs.push(pair);
            }
        }
        prefer(&mut pairs, |[books, _]| books.is_some());
        pairs
    }

    /// What was found of a draft's values. A search in the files to approve comes before any other,
    /// and is the only one that counts from a caller who is no operator.
    pub fn anchors(&self, describer: &Describer, draft: Digest, lang: Lang) -> Anchors {
        let mut searches = Vec::new();
        for check in self.of_draft(describer, draft) {
            let is_in_files = self.other_sources(check).is_empty();
            if (is_in_files || check.is_evidence())
                && let Ok(extracted) = Extracted::of(&check.checked.outcome)
            {
                searches.push((is_in_files, extracted.fields));
            }
        }
        prefer(&mut searches, |(is_in_files, _)| *is_in_files);

        let mut anchors = Anchors::default();
        for field in searches.iter().flat_map(|(_, fields)| fields) {
            anchors.add(field, lang);
        }
        anchors
    }

    fn other_sources<'a>(&self, check: &'a OwnCheck) -> Vec<&'a CheckedArtifact> {
        let read = check.checked.artifacts.iter();
        read.filter(|file| file.input == SOURCE_INPUT && !self.holds(file))
            .collect()
    }

    /// The checks as the card shows them, under the titles that the describers give them.
    pub fn shown(&self, describers: &[Describer], lang: Lang) -> Vec<CardCheck> {
        let mut shown = Vec::new();
        for check in &self.checks {
            let gate = &check.checked.gate;
            let mut titles = describers.iter().flat_map(|describer| describer.checks);
            let title = titles.find(|(name, _)| name == gate);
            shown.push(CardCheck {
                title: title.map_or_else(|| gate.clone(), |(_, title)| title.get(lang).to_owned()),
                gate: gate.clone(),
                seq: check.seq,
                verdict: check.checked.outcome.verdict,
                note: self.note(check, lang),
                cautions: self.cautions(check, lang),
                findings: check.findings(lang),
            });
        }
        shown
    }

    fn note(&self, check: &OwnCheck, lang: Lang) -> String {
        let read = check.checked.artifacts.iter();
        let (own, others): (Vec<_>, Vec<_>) = read.partition(|file| self.holds(file));

        let mut note = say!(lang, "Of {}", "De {}", names(&own));
        if !others.is_empty() {
            note += &say!(lang, ", with {}", ", avec {}", names(&others));
        }
        if let Some(actor) = &check.actor {
            note += &say!(lang, "; run by {actor}", " ; lancé par {actor}");
        }
        note
    }

    fn cautions(&self, check: &OwnCheck, lang: Lang) -> Vec<String> {
        let mut cautions = Vec::new();
        let others = self.other_sources(check);
        if !others.is_empty() {
            cautions.push(say!(
                lang,
                "It looked in a source that is not among the files to approve: {}",
                "Il a cherché dans une source absente des fichiers à approuver : {}",
                names(&others)
            ));
        }

        let mut read = check.checked.artifacts.iter();
        if !check.is_evidence() && read.any(|file| !self.holds(file)) {
            cautions.push(say!(
                lang,
                "No operator ran it, and whoever did chose the other files that it read.",
                "Aucun opérateur ne l'a lancé, et son auteur a choisi les autres fichiers lus."
            ));
        }
        cautions
    }
}

/// Keeps the items that are preferred, if there are any.
fn prefer<T>(items: &mut Vec<T>, is_preferred: impl Fn(&T) -> bool) {
    if items.iter().any(&is_preferred) {
        items.retain(is_preferred);
    }
}

fn names(files: &[&CheckedArtifact]) -> String {
    let names: Vec<&str> = files.iter().map(|file| file_name(&file.name)).collect();
    names.join(", ")
}

/// The last part of a path, which may be another system's.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
