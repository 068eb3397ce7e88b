//! The `overdue` gate.

use std::collections::BTreeMap;

use gate_core::{
    About, Context, Finding, Gate, GateError, Lang, NoEvent, Outcome, Rule, Table, Text,
    async_trait, did_you_mean,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::{
    NoInput, Period, State, display,
    duties::{self, Duty},
    name,
};

const DUTIES: Text = Text::new("Duties", "Contrôles");
const HOW: Text = Text::new(
    "Run `gate drill run NAME WORKFLOW.toml`; for `fec` and `reconcile`, run that gate with a \
     `--session`.",
    "Lancez `gate drill run NOM WORKFLOW.toml` ; pour `fec` et `reconcile`, lancez ce contrôle \
     avec `--session`.",
);

const LATE: Rule = Rule::error("overdue/late", "A duty is overdue", HOW.get(Lang::En))
    .french("Un contrôle est en retard", HOW.get(Lang::Fr))
    .details("More than its period has passed since it was last done.");
const NEVER: Rule = Rule::error("overdue/never", "A duty was never done", HOW.get(Lang::En))
    .french("Un contrôle n'a jamais été fait", HOW.get(Lang::Fr));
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
    /// How often each duty must be done, as in duties.restore = "weekly", or "off". These add to
    /// the defaults.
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

impl OverdueConfig {
    /// A warning for whoever runs a drill under a name that these settings lack.
    pub fn unwatched_warning(&self, drill: &str) -> Option<String> {
        if self.duties.contains_key(drill) {
            return None;
        }
        let hint = did_you_mean(drill, self.duties.keys().map(String::as_str));
        Some(format!(
            "`{drill}` is not under [gates.overdue.duties], so nothing will watch its result; \
             {hint}"
        ))
    }
}

fn over_defaults<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Period>, D::Error> {
    let mut duties = OverdueConfig::default().duties;
    duties.extend(name::periods("duty", from)?);
    Ok(duties)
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
    .details(
        "A period runs from the last result. A check made inside a drill is of a sandbox, and \
        does not count. `append-only`, `blockedlog` and `numbering` can be given a period too. \
        With every duty switched off, the check is an error.",
    )
    .stateful();

    async fn check(
        &self,
        _: NoInput,
        config: &OverdueConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let duties = duties::status(cx, config).await?;
        if duties.is_empty() {
            return Err(GateError::Setting(
                "every duty is switched off, so there is nothing to check".to_owned(),
            ));
        }

        let lang = cx.scope().lang;
        let mut findings = cx.findings();
        for duty in &duties {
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
            .highlight(DUTIES.get(lang), lang.number(duties.len()))
            .table(table(&duties, lang)))
    }
}

fn table(duties: &[Duty], lang: Lang) -> Table {
    let columns = [
        Text::new("Duty", "Contrôle"),
        Text::new("State", "État"),
        Text::new("Last done", "Fait le"),
        Text::new("Due", "Échéance"),
    ];
    let mut table = display::table(DUTIES, columns, lang);
    for duty in duties {
        table.rows.push(vec![
            duty.name.clone(),
            duty.state.label(lang).to_owned(),
            duty.last_at.map(display::time).unwrap_or_default(),
            duty.due_at.map(display::time).unwrap_or_default(),
        ]);
    }
    table
}
