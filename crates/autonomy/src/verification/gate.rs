use gate_core::{
    About, Artifact, Context, Finding, Gate, GateError, NoEvent, Outcome, Rule, async_trait,
    phrase, say,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Attestation, FileDigest, Subject, Verdicts, files::file_name};

const NO_VERDICT: Rule = Rule::error(
    "verified/no-verdict",
    "No other session has confirmed these exact artifacts",
    "Run `gate verify --artifact FILE`, with each of them.",
)
.french(
    "Aucune autre session n'a confirmé ces fichiers",
    "Lancez `gate verify --artifact FICHIER`, avec chacun d'eux.",
)
.details(
    "A verdict holds for one set of contents. It does not count if it is the author's, or was \
    refuted since.",
);
const REFUTED: Rule = Rule::error(
    "verified/refuted",
    "A refutation is unresolved",
    "Run `gate verify resolve ID --evidence FILE --note TEXT`.",
)
.french(
    "Une réfutation reste sans réponse",
    "Lancez `gate verify resolve ID --evidence FICHIER --note TEXTE`.",
)
.details(
    "It blocks until a verifier accepts its resolution, even if the file is changed and then \
    confirmed.",
);
const SAME_FAMILY: Rule = Rule::warning(
    "verified/same-family",
    "The verifier is not of another model family than the builder",
    "Verify again, with `--runtime` and the admitted runtime.",
)
.french(
    "Le vérificateur est de la même famille de modèle que l'auteur",
    "Vérifiez de nouveau, avec `--runtime` et le vérificateur admis.",
)
.details("It is raised only once a runtime of another family is admitted.");

/// Passes if another session has confirmed these exact artifacts, and no refutation of them is
/// unresolved.
#[derive(Debug, Clone, Copy, Default)]
pub struct VerifiedGate;

/// The input of [`VerifiedGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct VerifiedInput {
    /// What was verified: files, or a folder of them.
    #[serde(default)]
    pub artifact: Vec<Artifact>,
}

/// The settings of [`VerifiedGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct VerifiedConfig {
    /// The claim that must have been confirmed, word for word. By default, any counts.
    pub claim: Option<String>,
}

#[async_trait]
impl Gate for VerifiedGate {
    type Config = VerifiedConfig;
    type Input = VerifiedInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "verified",
        2,
        "Has another session tried to refute these exact artifacts, and failed?",
        &[NO_VERDICT, REFUTED, SAME_FAMILY],
    )
    .details(include_str!("about.md"))
    .folders(&["artifact"])
    .strict()
    .stateful()
    .request_settings(&["claim"]);

    async fn check(
        &self,
        input: VerifiedInput,
        config: &VerifiedConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let artifacts = cx.blocking(move |_| digests(&input.artifact)).await?;
        if artifacts.is_empty() {
            return Err(GateError::Input(
                "there is no artifact to check; give `--artifact`".to_owned(),
            ));
        }

        let names = Vec::from_iter(artifacts.iter().map(|file| file.name.as_str())).join(", ");
        let claim = config.claim.as_deref().map(str::trim);
        let counts = |given: &Attestation| {
            cx.scope().session.as_ref() != Some(&given.session)
                && claim.is_none_or(|claim| claim == given.claim)
        };
        let verdicts = Verdicts::read(cx).await?;
        let subject = Subject {
            atom: None,
            artifacts,
        };
        let status = verdicts.status(&subject, counts);

        let mut findings = cx.findings();
        for refuted in &status.unresolved {
            let message = format!("{}: {}", refuted.id, refuted.reasons.join("; "));
            findings.push(Finding::new(&REFUTED, message).help(phrase!(
                "Run `{}`.",
                "Lancez `{}`.",
                refuted.resolving_command()
            )));
        }
        let Some(given) = status.confirmed else {
            let mut message = phrase!(
                "no verdict stands on {names}",
                "aucun verdict ne porte sur {names}"
            );
            if let Some(claim) = claim {
                message = phrase!(
                    "{message}, for the claim {claim:?}",
                    "{message:#}, pour l'affirmation {claim:?}"
                );
            }
            findings.push(Finding::new(&NO_VERDICT, message));
            return Ok(Outcome::from(findings));
        };

        if let Some(warning) = verdicts.same_family(given) {
            findings.push(Finding::new(&SAME_FAMILY, warning));
        }
        let lang = cx.scope().lang;
        Ok(Outcome::from(findings)
            .summary("verification", given.id.as_str())
            .summary("claim", given.claim.as_str())
            .summary("session", given.session.as_str())
            .summary("runtime", given.runtime.name.as_str())
            .summary("family", json!(given.runtime.family))
            .highlight(
                say!(lang, "Confirmed by", "Confirmé par"),
                say!(
                    lang,
                    "{}, in session {}",
                    "{}, dans la session {}",
                    given.runtime.name,
                    given.session
                ),
            )
            .highlight(say!(lang, "Claim", "Affirmation"), &given.claim))
    }
}

fn digests(artifacts: &[Artifact]) -> Result<Vec<FileDigest>, GateError> {
    let mut digests = Vec::new();
    for artifact in artifacts {
        digests.push(FileDigest {
            name: file_name(artifact).to_owned(),
            path: None,
            sha256: artifact.digest()?,
        });
    }
    Ok(digests)
}
