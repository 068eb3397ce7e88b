//! The `heartbeat` gate.

use std::collections::BTreeMap;

use gate_core::{
    About, Context, Finding, Gate, GateError, Lang, NoEvent, Outcome, Rule, Table, Text,
    async_trait, did_you_mean, say,
};
use gate_values::fold;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::{
    NoInput, Period, State, display,
    loops::{self, Loop},
    name,
};

const SILENT: Rule = Rule::error(
    "heartbeat/silent",
    "A loop has gone silent",
    "Find why it stopped, and start it again.",
)
.french(
    "Une boucle est muette",
    "Cherchez pourquoi elle s'est arrêtée, et relancez-la.",
)
.details("More than its period has passed since its last beat.");
const NEVER: Rule = Rule::error(
    "heartbeat/never",
    "A loop has never reported",
    "Have it run `gate beat LOOP`, on this same store.",
)
.french(
    "Une boucle n'a jamais donné signe de vie",
    "Faites-lui lancer `gate beat BOUCLE`, sur ce même journal.",
);
const FAILED: Rule = Rule::error(
    "heartbeat/failed",
    "A loop has failed",
    "Mend it. Its next good beat clears this.",
)
.french(
    "Une boucle a échoué",
    "Réparez-la. Son prochain signal sans échec lève l'alerte.",
)
.details(
    "Its last beat was made with `--failed`, however long ago, and even if the settings \
        do not name it. To retire a loop, set it to \"off\".",
);
const FUTURE: Rule = Rule::error(
    "heartbeat/future",
    "A beat is dated in the future",
    "Set the clock right, and have the loop beat again.",
)
.french(
    "Un signal est daté dans le futur",
    "Réglez l'horloge, puis attendez le prochain signal.",
)
.details("By more than five minutes. Such a beat would hide a silence.");
const UNWATCHED: Rule = Rule::info(
    "heartbeat/unwatched",
    "A loop is not watched",
    "Give it a period under [gates.heartbeat.loops].",
)
.french(
    "Une boucle n'est pas surveillée",
    "Donnez-lui une période sous [gates.heartbeat.loops].",
)
.details(
    "It has reported within a week, and the settings do not name it. Its name may be mistyped.",
);

/// Fails when a standing loop has not reported in time.
#[derive(Debug, Clone, Copy, Default)]
pub struct HeartbeatGate;

/// The settings of [`HeartbeatGate`].
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct HeartbeatConfig {
    /// How often each loop must report, as in loops.mailbox = "1h". With "off", a loop is ignored.
    #[serde(deserialize_with = "periods")]
    pub loops: BTreeMap<String, Period>,
}

impl HeartbeatConfig {
    /// A warning for whoever reports under a name that these settings lack, and may have mistyped
    /// it. There is none while no loop is watched.
    pub fn unwatched_warning(&self, name: &str) -> Option<String> {
        if self.loops.is_empty() || self.period(name).is_some() {
            return None;
        }
        let hint = did_you_mean(name, self.loops.keys().map(String::as_str));
        Some(format!("the loop `{name}` is not watched; {hint}"))
    }

    /// `name` is as the log has it. An embedder may have filled `loops` in any letter case.
    pub(crate) fn period(&self, name: &str) -> Option<Period> {
        self.loops
            .iter()
            .find(|(known, _)| fold::case_and_spacing(known) == name)
            .map(|(_, every)| *every)
    }
}

fn periods<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Period>, D::Error> {
    name::periods("loop", from)
}

#[async_trait]
impl Gate for HeartbeatGate {
    type Config = HeartbeatConfig;
    type Input = NoInput;
    type Event = NoEvent;

    // `loops` is not harmless: whoever can shorten the list can silence the alarm.
    const ABOUT: About = About::new(
        "heartbeat",
        2,
        "Has each standing loop reported in time?",
        &[SILENT, NEVER, FAILED, FUTURE, UNWATCHED],
    )
    .details(
        "A loop reports with `gate beat LOOP`. With no loop in the settings, the check is an \
        error.",
    )
    .stateful();

    async fn check(
        &self,
        _: NoInput,
        config: &HeartbeatConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        if config.loops.values().all(|every| every.is_off()) {
            return Err(GateError::Setting(
                "no loop is watched; name one under [gates.heartbeat.loops], as in mailbox = \
                 \"1h\" (a project's gate.toml then needs `gate trust`)"
                    .to_owned(),
            ));
        }

        let lang = cx.scope().lang;
        let loops = loops::status(cx, config, 1).await?;
        let mut findings = cx.findings();
        for found in &loops {
            let rule = match found.state {
                State::Ok => continue,
                State::Never => &NEVER,
                State::Late => &SILENT,
                State::Failed => &FAILED,
                State::Future => &FUTURE,
                State::Unwatched => &UNWATCHED,
            };
            // An acknowledgement then covers this silence, and not the next.
            let identity = json!([found.name, found.last_at]).to_string();
            findings.push(
                Finding::worded(rule, found.describe(cx.now(), lang), lang).identified_by(identity),
            );
        }

        let watched = loops.iter().filter(|found| found.every.is_some()).count();
        Ok(Outcome::from(findings)
            .summary("loops", json!(loops))
            .highlight(
                say!(lang, "Loops watched", "Boucles surveillées"),
                lang.number(watched),
            )
            .table(table(&loops, lang)))
    }
}

fn table(loops: &[Loop], lang: Lang) -> Table {
    let columns = [
        Text::new("Loop", "Boucle"),
        Text::new("State", "État"),
        Text::new("Expected", "Attendue"),
        Text::new("Last beat", "Dernier signal"),
    ];
    let mut table = display::table(Text::new("Loops", "Boucles"), columns, lang);
    for found in loops {
        table.rows.push(vec![
            found.name.clone(),
            found.state.label(lang).to_owned(),
            found
                .every
                .map(|every| every.frequency(lang))
                .unwrap_or_default(),
            found.last_at.map(display::time).unwrap_or_default(),
        ]);
    }
    table
}
