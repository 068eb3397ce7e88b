use gate_core::{
    About, Artifact, Context, Finding, Gate, GateError, Outcome, Rule, Verdict, async_trait, say,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    FiscalEvent, arithmetic,
    boxes::Boxes,
    event::declaration_type,
    form::Form,
    sign_offs::{self, SignOff},
};

const TOTAL: Rule = arithmetic::total_rule("filing/total");
const RATE: Rule = arithmetic::rate_rule("filing/rate");
const EXCESS: Rule = arithmetic::excess_rule("filing/excess");
const INCOMPLETE: Rule = Rule::warning(
    "filing/incomplete",
    "A total is given without its boxes",
    "Give the whole declaration, as it will be filed.",
)
.french(
    "Un total est donné sans ses cases",
    "Fournissez la déclaration entière, telle qu'elle sera déposée.",
);
const UNKNOWN_BOX: Rule = Rule::warning(
    "filing/unknown-box",
    "A box is not known",
    "Check its name against the form, such as 2O for 20.",
)
.french(
    "Une case est inconnue",
    "Vérifiez son nom sur le formulaire, par exemple 2O pour 20.",
);
const UNKNOWN_TOTALS: Rule = Rule::warning(
    "filing/unknown-totals",
    "The totals of this type of declaration are not known",
    "Check them by hand. Only those of the CA3 and the CA12 are built in.",
)
.french(
    "Les totaux de ce type de déclaration ne sont pas connus",
    "Vérifiez-les à la main. Seuls ceux de la CA3 et de la CA12 sont intégrés.",
);
const NO_SIGN_OFF: Rule = Rule::info(
    "filing/no-sign-off",
    "No expert has signed off this type of declaration",
    "Have the method validated once, then run `gate signoff TYPE --by NAME`.",
)
.french(
    "Aucun expert n'a validé ce type de déclaration",
    "Faites valider la méthode une fois, puis lancez `gate signoff TYPE --by NOM`.",
)
.details("The check is `pending`, even if this finding is acknowledged.");

/// Holds a prepared declaration back until its totals are right and an expert has signed off its
/// type.
#[derive(Debug, Clone, Copy, Default)]
pub struct FilingGate;

/// The input of [`FilingGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FilingInput {
    /// The prepared declaration: a JSON object from box to amount, or a CSV or xlsx table.
    pub prepared: Artifact,
}

impl FilingInput {
    /// A prepared declaration.
    pub fn new(prepared: Artifact) -> Self {
        Self { prepared }
    }
}

/// The settings of [`FilingGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct FilingConfig {
    /// The type of declaration, such as CA3. It is required.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub declaration: Option<String>,
}

#[async_trait]
impl Gate for FilingGate {
    type Config = FilingConfig;
    type Input = FilingInput;
    type Event = FiscalEvent;

    const ABOUT: About = About::new(
        "filing",
        3,
        "May this prepared declaration go out?",
        &[
            TOTAL,
            RATE,
            EXCESS,
            INCOMPLETE,
            UNKNOWN_BOX,
            UNKNOWN_TOTALS,
            NO_SIGN_OFF,
        ],
    )
    .details(include_str!("filing.md"))
    .stateful()
    .request_settings(&["declaration"]);

    async fn check(
        &self,
        input: FilingInput,
        config: &FilingConfig,
        cx: &Context,
    ) -> Result<Outcome<FiscalEvent>, GateError> {
        let Some(declaration) = &config.declaration else {
            let why = "name the type of declaration, as in `--set declaration=CA3`";
            return Err(GateError::Setting(why.to_owned()));
        };
        let declaration = declaration_type(declaration)?;
        let form = Form::named(&declaration);
        let (boxes, digest) = cx
            .blocking(move |_| {
                Ok((
                    Boxes::read(&input.prepared, form)?,
                    input.prepared.digest()?,
                ))
            })
            .await?;
        let lang = cx.scope().lang;
        let mut findings = cx.findings();
        let on_type = |rule, message| {
            Finding::worded(rule, message, lang)
                .at(boxes.place.clone())
                .identified_by(&declaration)
        };

        let totals = if let Some(form) = form {
            let rules = arithmetic::Rules {
                total: &TOTAL,
                excess: &EXCESS,
                rate: Some(&RATE),
                incomplete: Some(&INCOMPLETE),
                unknown_box: Some(&UNKNOWN_BOX),
            };
            arithmetic::check(form, &boxes, &rules, lang, &mut findings)?
        } else {
            let message = say!(
                lang,
                "no total of {declaration} was checked",
                "aucun total de {declaration} n'a été vérifié"
            );
            findings.push(on_type(&UNKNOWN_TOTALS, message));
            0
        };

        let signed = sign_offs::find(cx, &declaration).await?;
        let awaited = say!(
            lang,
            "{declaration} awaits an expert's sign-off: gate signoff {declaration} --by NAME",
            "{declaration} attend la validation d'un expert : gate signoff {declaration} --by NOM"
        );
        if signed.is_none() {
            findings.push(on_type(&NO_SIGN_OFF, awaited.clone()));
        }

        let outcome = Outcome::from(findings)
            .retryable()
            .summary("declaration", declaration.as_str())
            .summary("boxes", boxes.filled.len())
            .summary("totalsChecked", totals)
            .summary("signOff", json!(signed));
        Ok(match signed {
            _ if outcome.verdict == Verdict::Fail => outcome,
            None => outcome.pending().feedback(awaited),
            Some(SignOff { by, at, .. }) => outcome
                .highlight(
                    say!(lang, "Signed off by", "Validé par"),
                    format!("{by}, {}", at.strftime("%Y-%m-%d")),
                )
                .event(FiscalEvent::FilingClearedEvent {
                    declaration,
                    sha256: digest.to_string(),
                    signed_off_by: by,
                }),
        })
    }

    fn lookup_keys(event: &FiscalEvent) -> Vec<String> {
        event.keys()
    }
}
