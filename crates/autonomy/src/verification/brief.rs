//! What a verifier is asked, and the record of its answer.

use std::collections::BTreeSet;

use gate_core::{Artifact, Change, Context, Digest, GateError, log::Query};
use gate_events::atoms;

use super::{
    Attestation, Register, Reply, Ruling, Runtime, STREAM, Verification,
    event::VerificationEvent,
    exhibit::{Exhibit, Exhibits, is_dotted},
    prompt, roster,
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
    artifacts: Exhibits,
    inputs: Exhibits,
    authors: BTreeSet<String>,
    builder: Option<String>,
}

impl Brief {
    /// A claim about some artifacts: by default, that the work is done. A folder stands for the files right in it.
    pub fn new(claim: Option<&str>, artifacts: &[Artifact]) -> Result<Self, GateError> {
        let mut brief = Self::blank(statement("the claim", claim.unwrap_or(USUAL_CLAIM))?);
        for artifact in artifacts {
            let files = artifact.files()?;
            // Leaving it out would give a verdict on less than the folder.
            if let Some(hidden) = files
                .iter()
                .find(|file| file.name() != artifact.name() && is_dotted(file))
            {
                let why = "is hidden, and may hold secrets; name the files to verify one by one";
                return Err(GateError::Input(format!("{} {why}", hidden.name())));
            }
            files
                .iter()
                .try_for_each(|file| brief.artifacts.add_file(file, ""))?;
        }
        brief.unless_empty("there is no artifact to verify")
    }

    /// The author's answer to a refutation, for a verifier to judge. Evidence that it has turned down is not heard again.
    pub async fn resolution(
        cx: &Context,
        id: &str,
        note: &str,
        evidence: &[Artifact],
    ) -> Result<Self, GateError> {
        let register = Register::read(cx).await?;
        let refuted = register.refutation(id.trim())?;
        let mut brief = Self::blank(prompt::resolution(refuted, &statement("the note", note)?));
        evidence
            .iter()
            .try_for_each(|artifact| brief.artifacts.add_tree(artifact))?;
        (brief.atom, brief.resolves) = (refuted.atom.clone(), Some(refuted.id.clone()));
        (brief.authors, brief.builder) = (
            refuted.authors.iter().cloned().collect(),
            refuted.builder.clone(),
        );
        let seen = brief.artifacts.seen();
        let is_same =
            |tried: &&Attestation| subject::contents(&tried.artifacts) == subject::contents(&seen);
        if let Some(Attestation { id, reasons, .. }) =
            register.answers_to(&refuted.id).find(is_same)
        {
            return Err(GateError::Input(format!(
                "{id} has turned this evidence down: {}",
                reasons.join("; ")
            )));
        }
        brief.unless_empty("a refutation is resolved with evidence, and there is none")
    }

    pub(crate) fn of_dossier(atom: &str, claim: String, dossier: String) -> Self {
        let mut brief = Self {
            atom: Some(atom.to_owned()),
            ..Self::blank(claim)
        };
        brief.artifacts.add_text(DOSSIER, dossier);
        brief
    }

    /// Adds what the verifier may check the claim against: files, or whole folders. The verdict is not bound to them.
    pub fn inputs(mut self, inputs: &[Artifact]) -> Result<Self, GateError> {
        inputs
            .iter()
            .try_for_each(|input| self.inputs.add_tree(input))?;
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
            builder: self.builder.or(roster::family(family)),
            ..self
        }
    }

    /// The model family that made the work, if known.
    pub fn builder(&self) -> Option<&str> {
        self.builder.as_deref()
    }

    /// Each file's relative path, and its content, to be written in an empty folder.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.exhibits()
            .map(|exhibit| (exhibit.place.as_str(), exhibit.bytes.as_slice()))
    }

    /// The prompt for a verifier that runs in a folder of the [files](Self::files). It quotes those that fit.
    pub fn prompt(&self) -> String {
        prompt::write(&self.claim, self.exhibits()).text
    }

    /// The prompt for a model that can open nothing. It fails unless it can quote every file.
    pub fn whole_prompt(&self) -> Result<String, GateError> {
        prompt::write(&self.claim, self.exhibits()).whole()
    }

    fn exhibits(&self) -> impl Iterator<Item = &Exhibit> + Clone {
        self.artifacts.files.iter().chain(&self.inputs.files)
    }

    fn blank(claim: String) -> Self {
        let (artifacts, inputs) = (Exhibits::under("artifacts"), Exhibits::under("inputs"));
        Self {
            claim,
            atom: None,
            resolves: None,
            artifacts,
            inputs,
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

/// Records a verifier's answer in its own session, which must be new, and in [`STREAM`].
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
        ruling: reply.ruling,
        reasons: reply.reasons.clone(),
        claim: brief.claim.clone(),
        atom: brief.atom.clone(),
        resolves: brief.resolves.clone(),
        artifacts: brief.artifacts.seen(),
        inputs: brief.inputs.seen(),
        session: session.clone(),
        runtime: runtime.clone(),
        authors: brief.authors.iter().cloned().collect(),
        builder: brief.builder.clone(),
    };
    let mut register = Register::read(&cx).await?;
    register.verdicts.push((cx.now(), attestation.clone()));
    let (told, keys) = (
        register.describe(cx.now(), &attestation),
        brief.atom.as_deref().map(atoms::key),
    );
    let event = VerificationEvent::Verdict(Box::new(attestation));
    Ok(Change::new(told)
        .event(session, &event, keys.clone())?
        .event(STREAM, &event, keys)?)
}

impl Attestation {
    pub(super) fn is_refutation(&self) -> bool {
        self.ruling == Ruling::Refuted && self.resolves.is_none()
    }
}

fn statement(what: &str, text: &str) -> Result<String, GateError> {
    match text.trim() {
        "" => Err(GateError::Input(format!("{what} is empty"))),
        text if text.len() > LONGEST_CLAIM => Err(GateError::Limit(format!(
            "{what} is over {LONGEST_CLAIM} bytes"
        ))),
        text => Ok(text.to_owned()),
    }
}
