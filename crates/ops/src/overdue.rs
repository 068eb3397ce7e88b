use std::collections::BTreeMap;

use gate_core::{
    About, ColumnKind::Text, Context, Finding, Gate, GateError, NoEvent, Outcome, Rule, Table,
    async_trait,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::{NoInput, Period, State, duties, name, words};

const HOW: [&str; 2] = [
    "Run `gate drill run NAME WORKFLOW.toml`; for `fec` and `reconcile`, run that gate with a `--session`.",
    "Lancez `gate drill run NOM WORKFLOW.toml` ; pour `fec` et `reconcile`, lancez ce contrôle avec `--session`.",
];
const LATE: Rule = Rule::error("overdue/late", "A duty is overdue", HOW[0])
    .french("Un contrôle est en retard", HOW[1])
    .details("More than its period has passed since it was last done.");
const NEVER: Rule = Rule::error("overdue/never", "A duty was never done", HOW[0])
    .french("Un contrôle n'a jamais été fait", HOW[1]);
const FAILED: Rule = Rule::error(
    "overdue/failed",
    "A duty has failed",
    "Mend what failed, and do it again.",
)
.french("Un contrôle a échoué", "Corrigez la cause, et refaites-le.")
.details("Only the last result counts, however recent the success before it.");
const FUTURE: Rule = Rule::error(
    "overdue/future",
    "A result is dated in the future",
    "Set the clock right, and do the duty again.",
)
.french(
    "Un résultat est daté dans le futur",
    "Réglez l'horloge, et refaites le contrôle.",
)
.details("By more than five minutes.");

/// Fails when a drill, the reconciliation or the FEC is overdue.
#[derive(Debug, Clone, Copy, Default)]
pub struct OverdueGate;

/// The settings of [`OverdueGate`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct OverdueConfig {
    /// How often each duty must be done, as in duties.restore = "weekly", or "off". These add to the defaults.
    #[serde(deserialize_with = "over_defaults")]
    pub duties: BTreeMap<String, Period>,
}

impl Default for OverdueConfig {
    fn default() -> Self {
        let duties = [
            ("restore", Period::MONTHLY),
            ("game-day", Period::QUARTERLY),
            ("reconcile", Period::WEEKLY),
            ("fec", Period::QUARTERLY),
        ];
        Self {
            duties: duties.map(|(name, every)| (name.to_owned(), every)).into(),
        }
    }
}

fn over_defaults<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Period>, D::Error> {
    Ok(OverdueConfig::default()
        .duties
        .into_iter()
        .chain(name::periods("duty", from)?)
        .collect())
}

#[async_trait]
impl Gate for OverdueGate {
    type Config = OverdueConfig;
    type Input = NoInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "overdue",
        2,
        "Were the drills, the reconciliation and the FEC done in time?",
        &[LATE, NEVER, FAILED, FUTURE],
    )
    .details("A period runs from the last result. A check made inside a drill is of a sandbox, and does not count. \
         `append-only`, `blockedlog` and `numbering` can be given a period too. With every duty switched off, the check is \
         an error.")
    .stateful();

    async fn check(
        &self,
        _: NoInput,
        config: &OverdueConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let (lang, duties, mut findings) = (
            cx.scope().lang,
            duties::status(cx, config).await?,
            cx.findings(),
        );
        if duties.is_empty() {
            return Err(GateError::Setting(
                "every duty is switched off, so there is nothing to check".to_owned(),
            ));
        }
        let columns = lang.pick(
            ["Duty", "State", "Last done", "Due"],
            ["Contrôle", "État", "Fait le", "Échéance"],
        );
        let mut table = Table::new(
            lang.pick("Duties", "Contrôles"),
            columns.map(|name| (name, Text)),
        );
        for duty in &duties {
            let [last, due] =
                [duty.last_at, duty.due_at].map(|at| at.map(words::time).unwrap_or_default());
            table.rows.push(vec![
                duty.name.clone(),
                duty.state.label(lang).to_owned(),
                last,
                due,
            ]);
            let rule = match duty.state {
                State::Ok | State::Unwatched => continue,
                State::Never => &NEVER,
                State::Late => &LATE,
                State::Failed => &FAILED,
                State::Future => &FUTURE,
            };
            let identity = json!([duty.name, duty.last_at]).to_string();
            findings.push(
                Finding::worded(rule, duty.describe(cx.now(), lang), lang).identified_by(identity),
            );
        }
        Ok(Outcome::from(findings)
            .summary("duties", json!(duties))
            .highlight(lang.pick("Duties", "Contrôles"), lang.number(duties.len()))
            .table(table))
    }
}
