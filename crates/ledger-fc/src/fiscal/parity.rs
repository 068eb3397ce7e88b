use gate_core::{
    About, Artifact, Context, Digest, Finding, Gate, GateError, Lang, Outcome, Rule, async_trait,
    say,
};
use gate_events::summaries::{Investigated, SummaryPart};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Divergence, FiscalEvent, arithmetic,
    boxes::Boxes,
    compare::compare,
    event::declaration_type,
    form::{CA3, Form},
    investigations::{self, Closure},
};

const MOST_RECORDED: usize = 200;

pub(super) const MISMATCH: Rule = Rule::error(
    "parity/mismatch",
    "A box differs",
    "Find whether the books or the atom erred, then run `gate investigation close`.",
)
.french(
    "Une case diffère",
    "Cherchez si l'erreur vient des comptes ou de l'atome, puis lancez `gate investigation close`.",
)
.details(
    "Both amounts are rounded to the nearest euro, 0.50 upward (CGI art. 1724). There is no \
     tolerance.",
);
pub(super) const ONE_SIDED: Rule = Rule::error(
    "parity/one-sided",
    "A box is on one side only",
    "Look for an omitted box, or an amount put in its neighbour.",
)
.french(
    "Une case ne figure que d'un côté",
    "Cherchez une case omise, ou un montant porté dans la case voisine.",
)
.details("A blank box equals one that rounds to zero.");
pub(super) const ROUNDING_METHOD: Rule = Rule::error(
    "parity/rounding-method",
    "A tax differs by one euro, as two rounding methods do",
    "Compute the tax in the same way on both sides: from the rounded base, or from the ledger.",
)
.french(
    "Une taxe diffère d'un euro, comme entre deux méthodes d'arrondi",
    "Calculez la taxe de la même façon des deux côtés : sur la base arrondie, ou d'après les \
     comptes.",
)
.details(
    "On a line with a rate, one side is the rate times the rounded base. 1,004.60 at 10 % gives \
     101 or 100.",
);
const TOTAL: Rule = arithmetic::total_rule("parity/total")
    .details("Checked on both sides, when `declaration` is CA3 or CA12.");
const RATE: Rule = arithmetic::rate_rule("parity/rate");
const EXCESS: Rule = arithmetic::excess_rule("parity/excess");
const INVESTIGATION: Rule = Rule::info(
    "parity/investigation",
    "The divergence has an investigation",
    "`gate investigation list` shows the open ones.",
)
.french(
    "L'écart fait l'objet d'une enquête",
    "`gate investigation list` montre celles qui sont ouvertes.",
);

/// Either side may be an extract of a return.
const ARITHMETIC: arithmetic::Rules = arithmetic::Rules {
    total: &TOTAL,
    excess: &EXCESS,
    rate: Some(&RATE),
    incomplete: None,
    unknown_box: None,
};

/// Compares a prepared declaration with the filed one, and opens an investigation if they differ.
#[derive(Debug, Clone, Copy, Default)]
pub struct ParityGate;

/// The input of [`ParityGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ParityInput {
    /// The prepared declaration: a JSON object from box to amount, or a CSV or xlsx table.
    pub prepared: Artifact,
    /// The filed declaration, in any of the same forms.
    pub filed: Artifact,
}

impl ParityInput {
    /// The two declarations.
    pub fn new(prepared: Artifact, filed: Artifact) -> Self {
        Self { prepared, filed }
    }
}

/// The settings of [`ParityGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ParityConfig {
    /// The type of declaration. With CA3 or CA12, each side's own totals are checked too.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub declaration: Option<String>,
    /// The atom that prepared the declaration. An investigation is filed under it.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub atom: Option<String>,
    /// The period declared, such as 2027-01. It tells apart two periods with the very same figures.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub period: Option<String>,
}

#[async_trait]
impl Gate for ParityGate {
    type Config = ParityConfig;
    type Input = ParityInput;
    type Event = FiscalEvent;

    const ABOUT: About = About::new(
        "parity",
        4,
        "Does the prepared declaration equal the filed one, to the euro?",
        &[
            MISMATCH,
            ONE_SIDED,
            ROUNDING_METHOD,
            TOTAL,
            RATE,
            EXCESS,
            INVESTIGATION,
        ],
    )
    .details(include_str!("parity.md"))
    .always_recorded()
    .request_settings(&["atom", "declaration", "period"]);

    async fn check(
        &self,
        input: ParityInput,
        config: &ParityConfig,
        cx: &Context,
    ) -> Result<Outcome<FiscalEvent>, GateError> {
        let lang = cx.scope().lang;
        let ParityConfig {
            declaration,
            atom,
            period,
        } = config.clone();
        let declaration = declaration.as_deref().map(declaration_type).transpose()?;
        let form = declaration.as_deref().and_then(Form::named);
        let is_untyped = declaration.is_none();
        let names = [&input.prepared, &input.filed].map(|artifact| artifact.name().to_owned());
        let (mut prepared, mut filed) = cx
            .blocking(move |_| {
                // With no type named, it is taken for a CA3 unless it cannot be one, as when line
                // 5A has both a base and a tax.
                if is_untyped && let Ok(sides) = read_sides(&input, Some(&CA3)) {
                    return Ok(sides);
                }
                read_sides(&input, form)
            })
            .await?;
        prepared.drop_column_sums(|name| !filed.filled.contains_key(name));
        filed.drop_column_sums(|name| !prepared.filled.contains_key(name));

        let mut findings = cx.findings();
        let identity = json!([period, filed.digest()]).to_string();
        let (mut divergences, table) = compare(
            form.unwrap_or(&CA3),
            &prepared,
            &filed,
            &identity,
            lang,
            &mut findings,
        );
        let share_a_box = prepared
            .filled
            .keys()
            .any(|name| filed.filled.contains_key(name));
        if divergences.is_empty() && !share_a_box {
            return Err(GateError::Input(format!(
                "{} and {} have no box in common",
                prepared.place, filed.place
            )));
        }

        let mut totals = 0;
        if let Some(form) = form {
            totals += arithmetic::check(form, &prepared, &ARITHMETIC, lang, &mut findings)?;
            totals += arithmetic::check(form, &filed, &ARITHMETIC, lang, &mut findings)?;
        }

        let differing = divergences.len();
        let id =
            (differing > 0).then(|| investigation_id(&identity, atom.as_deref(), &divergences));
        let mut opened = None;
        if let Some(id) = &id {
            let known = investigations::find(cx, id).await?;
            let closure = known.as_ref().and_then(|known| known.closed.as_ref());
            findings.push(investigation_finding(id, closure, lang).at(prepared.place.clone()));
            if known.is_none() {
                divergences.truncate(MOST_RECORDED);
                let [prepared, filed] = names;
                opened = Some(FiscalEvent::InvestigationOpenedEvent {
                    investigation_id: id.clone(),
                    atom,
                    declaration,
                    period,
                    prepared,
                    filed,
                    divergences,
                });
            }
        }

        let outcome = Investigated { investigation: id }
            .add_to(Outcome::from(findings))
            .summary("boxes", table.rows.len())
            .summary("divergences", differing)
            .summary("totalsChecked", totals)
            .highlight(
                say!(lang, "Boxes compared", "Cases comparées"),
                lang.number(table.rows.len()),
            )
            .table(table);
        Ok(match opened {
            Some(event) => outcome.event(event),
            None => outcome,
        })
    }

    fn lookup_keys(event: &FiscalEvent) -> Vec<String> {
        event.keys()
    }

    fn shared_stream(_: &FiscalEvent) -> Option<&'static str> {
        Some(gate_events::investigations::STREAM)
    }
}

fn read_sides(input: &ParityInput, form: Option<&Form>) -> Result<(Boxes, Boxes), GateError> {
    let prepared = Boxes::read(&input.prepared, form)?;
    let filed = Boxes::read(&input.filed, form)?;
    Ok((prepared, filed))
}

/// It rests on the figures and not on the files, so that checking again opens nothing new.
fn investigation_id(identity: &str, atom: Option<&str>, divergences: &[Divergence]) -> String {
    format!(
        "i{}",
        Digest::of(json!([identity, atom, divergences]).to_string()).short(11)
    )
}

fn investigation_finding(id: &str, closure: Option<&Closure>, lang: Lang) -> Finding {
    let message = match closure {
        Some(Closure { cause, by, .. }) => say!(
            lang,
            "investigation {id} was closed by {by}, as {cause}",
            "l'enquête {id} a été close par {by} (cause : {cause})"
        ),
        None => say!(
            lang,
            "investigation {id} is open",
            "l'enquête {id} est ouverte"
        ),
    };
    Finding::worded(&INVESTIGATION, message, lang).identified_by(id)
}
