//! What a verifier is asked, and the record of its answer.

use std::collections::BTreeSet;

use gate_core::{Artifact, Change, Context, Digest, GateError, log::Query};
use gate_events::atoms;

use super::{
    Attestation, Reply, Runtime, STREAM, Verdicts, Verification,
    event::VerificationEvent,
    files::{BriefFile, FileSet, is_hidden},
    prompt, runtimes,
    subject::{self, DOSSIER},
};
use crate::name;

const USUAL_CLAIM: &str =
    "The work that these artifacts describe is done, and all that they state is supported.";
const LONGEST_CLAIM: usize = 20_000;

/// A claim to refute, and the only files that the verifier gets.
#[derive(Debug, Clone)]
pub struct Brief {
    claim: String,
    atom: Option<String>,
    resolves: Option<String>,
    artifacts: FileSet,
    inputs: FileSet,
    authors: BTreeSet<String>,
    builder: Option<String>,
}

impl Brief {
    /// A claim about some artifacts: by default, that the work is done. A folder stands for the
    /// files right in it.
    pub fn new(claim: Option<&str>, artifacts: &[Artifact]) -> Result<Self, GateError> {
        let claim = checked_text("the claim", claim.unwrap_or(USUAL_CLAIM))?;
        let mut brief = Self::without_files(claim);
        for artifact in artifacts {
            for file in artifact.files()? {
                // Leaving it out would give a verdict on less than the folder.
                if file.name() != artifact.name() && is_hidden(&file) {
                    return Err(GateError::Input(format!(
                        "{} is hidden, and may hold secrets; name the files to verify one by one",
                        file.name()
                    )));
                }
                brief.artifacts.add_file(&file, "")?;
            }
        }
        brief.unless_empty("there is no artifact to verify")
    }

    /// The author's answer to a refutation, for a verifier to judge. Evidence that was turned down
    /// once is refused.
    pub async fn resolution(
        cx: &Context,
        id: &str,
        note: &str,
        evidence: &[Artifact],
    ) -> Result<Self, GateError> {
        let verdicts = Verdicts::read(cx).await?;
        let refuted = verdicts.refutation(id.trim())?;
        let note = checked_text("the note", note)?;

        let mut brief = Self {
            atom: refuted.atom.clone(),
            resolves: Some(refuted.id.clone()),
            authors: refuted.authors.iter().cloned().collect(),
            builder: refuted.builder.clone(),
            ..Self::without_files(prompt::resolution(refuted, &note))
        };
        for artifact in evidence {
            brief.artifacts.add_tree(artifact)?;
        }

        let offered = brief.artifacts.digests();
        for earlier in verdicts.answers_to(&refuted.id) {
            if subject::contents(&earlier.artifacts) == subject::contents(&offered) {
                return Err(GateError::Input(format!(
                    "{} has turned this evidence down: {}",
                    earlier.id,
                    earlier.reasons.join("; ")
                )));
            }
        }
        brief.unless_empty("a refutation is resolved with evidence, and there is none")
    }

    pub(crate) fn of_dossier(atom: &str, claim: String, dossier: String) -> Self {
        let mut brief = Self {
            atom: Some(atom.to_owned()),
            ..Self::without_files(claim)
        };
        brief.artifacts.add_text(DOSSIER, dossier);
        brief
    }

    /// Adds what the verifier may check the claim against: files, or whole folders. The verdict is
    /// not bound to them.
    pub fn inputs(mut self, inputs: &[Artifact]) -> Result<Self, GateError> {
        for input in inputs {
            self.inputs.add_tree(input)?;
        }
        Ok(self)
    }

    /// Adds sessions that made the work, and so may not judge it.
    pub fn authors(mut self, sessions: impl IntoIterator<Item = String>) -> Self {
        self.authors.extend(sessions);
        self
    }

    /// Names the model family that made the work, unless the brief knows it.
    pub fn built_by(self, family: Option<&str>) -> Self {
        Self {
            builder: self.builder.or(runtimes::family(family)),
            ..self
        }
    }

    /// The model family that made the work, if known.
    pub(super) fn builder(&self) -> Option<&str> {
        self.builder.as_deref()
    }

    /// Each file's relative path, and its content, to be written in an empty folder.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.all_files()
            .map(|file| (file.path.as_str(), file.bytes.as_slice()))
    }

    /// The prompt for a verifier that runs in a folder of the [files](Self::files). It quotes those
    /// that fit.
    pub fn prompt(&self) -> String {
        prompt::write(&self.claim, self.all_files()).text
    }

    /// The prompt for a model that can open nothing. It fails unless it can quote every file.
    pub fn whole_prompt(&self) -> Result<String, GateError> {
        prompt::write(&self.claim, self.all_files()).whole()
    }

    fn all_files(&self) -> impl Iterator<Item = &BriefFile> + Clone {
        self.artifacts.files.iter().chain(&self.inputs.files)
    }

    fn without_files(claim: String) -> Self {
        Self {
            claim,
            atom: None,
            resolves: None,
            artifacts: FileSet::under("artifacts"),
            inputs: FileSet::under("inputs"),
            authors: BTreeSet::new(),
            builder: None,
        }
    }

    fn unless_empty(self, complaint: &str) -> Result<Self, GateError> {
        if self.artifacts.files.is_empty() {
            Err(GateError::Input(complaint.to_owned()))
        } else {
            Ok(self)
        }
    }
}

/// Records a verifier's answer in its own session, which must be new, and in the verifications'
/// stream.
pub async fn record(
    cx: Context,
    brief: &Brief,
    runtime: &Runtime,
    session: &str,
    reply: &Reply,
) -> Result<Change<Verification>, GateError> {
    let session = name::checked("the verifier's session", session)?;
    if brief.authors.contains(&session)
        || !cx.read(Query::stream(&session).limit(1)).await?.is_empty()
    {
        return Err(GateError::Input(format!(
            "a verifier needs a new session, and `{session}` has done other work"
        )));
    }

    let attestation = Attestation {
        id: format!("v{}", Digest::of(&session).short(11)),
        conclusion: reply.conclusion,
        reasons: reply.reasons.clone(),
        claim: brief.claim.clone(),
        atom: brief.atom.clone(),
        resolves: brief.resolves.clone(),
        artifacts: brief.artifacts.digests(),
        inputs: brief.inputs.digests(),
        session: session.clone(),
        runtime: runtime.clone(),
        authors: brief.authors.iter().cloned().collect(),
        builder: brief.builder.clone(),
    };

    let mut verdicts = Verdicts::read(&cx).await?;
    verdicts.given.push((cx.now(), attestation.clone()));
    let verification = verdicts.describe(cx.now(), &attestation);

    let keys = brief.atom.as_deref().map(atoms::key);
    let event = VerificationEvent::Verdict(Box::new(attestation));
    Ok(Change::new(verification)
        .event(session, &event, keys.clone())?
        .event(STREAM, &event, keys)?)
}

fn checked_text(what: &str, text: &str) -> Result<String, GateError> {
    match text.trim() {
        "" => Err(GateError::Input(format!("{what} is empty"))),
        text if text.len() > LONGEST_CLAIM => Err(GateError::Limit(format!(
            "{what} is over {LONGEST_CLAIM} bytes"
        ))),
        text => Ok(text.to_owned()),
    }
}
