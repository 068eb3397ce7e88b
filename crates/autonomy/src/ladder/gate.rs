use gate_core::{
    About, Context, Finding, Gate, GateError, NoEvent, Outcome, Phrase, Rule, async_trait, phrase,
    say,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Level, investigations::Investigations, runs::Shortfall, state::AtomState};

const LEVEL: Rule = Rule::error(
    "autonomy/level",
    "The atom is below the level that is asked",
    "Have a person approve the work. `gate atom show NAME` says what a promotion needs.",
)
.french(
    "L'atome n'a pas le niveau demandé",
    "Faites approuver le travail par une personne. `gate atom show NOM` dit ce qui manque \
     pour une promotion.",
);
const EVAL: Rule = Rule::error(
    "autonomy/eval",
    "The atom's evals no longer hold",
    "Mend the atom, and run `gate eval NAME` again. It keeps its level meanwhile.",
)
.french(
    "Les essais de l'atome ne sont plus valables",
    "Corrigez l'atome, et relancez `gate eval NOM`. Il garde son niveau d'ici là.",
)
.details(
    "Its latest golden or injection run failed, or its golden score is under the atom's bar. Or a \
     suite that the level rests on is gone, or has not been run on its present fingerprint.",
);
const INVESTIGATION: Rule = Rule::error(
    "autonomy/investigation",
    "A parity investigation of the atom is open",
    "Find the cause, then run `gate investigation close ID --cause books|atom`.",
)
.french(
    "Une enquête sur un écart de l'atome est ouverte",
    "Trouvez la cause, puis lancez `gate investigation close ID --cause books|atom`.",
);

/// Passes if an atom has a level, and what earned it still holds.
#[derive(Debug, Clone, Copy, Default)]
pub struct AutonomyGate;

/// [`AutonomyGate`] reads only the log.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AutonomyInput {}

/// The settings of [`AutonomyGate`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct AutonomyConfig {
    /// The atom's name. It is required.
    #[serde(deserialize_with = "gate_values::name::optional")]
    pub atom: Option<String>,
    /// The level that it must have at least.
    pub level: Level,
}

impl Default for AutonomyConfig {
    fn default() -> Self {
        Self {
            atom: None,
            level: Level::A3,
        }
    }
}

#[async_trait]
impl Gate for AutonomyGate {
    type Config = AutonomyConfig;
    type Input = AutonomyInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "autonomy",
        2,
        "May this atom act alone?",
        &[LEVEL, EVAL, INVESTIGATION],
    )
    .details(include_str!("about.md"))
    .strict()
    .stateful()
    .request_settings(&["atom", "level"]);

    async fn check(
        &self,
        _: AutonomyInput,
        config: &AutonomyConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        let Some(atom) = &config.atom else {
            return Err(GateError::Setting(
                "name the atom, as in `--set atom=extract`".to_owned(),
            ));
        };
        let state = AtomState::read(cx, atom).await?;
        let investigations = Investigations::read(cx).await?;
        let atom = state.name.as_str();
        let level = state.level;
        let asked = config.level;

        let mut findings = cx.findings();
        if level < asked {
            findings.push(Finding::new(
                &LEVEL,
                phrase!(
                    "`{atom}` is at {level}, and {asked} is asked",
                    "`{atom}` est au niveau {level}, et {asked} est demandé"
                ),
            ));
        }
        for (rule, why) in holds(&state, &investigations, asked.min(level)) {
            findings.push(Finding::new(rule, why));
        }
        Ok(Outcome::from(findings)
            .summary("atom", atom)
            .summary("level", level.to_string())
            .summary("asked", asked.to_string())
            .highlight(say!(cx.scope().lang, "Level", "Niveau"), level.to_string()))
    }
}

/// What keeps an atom from acting at a level that it has. An incident has cost its level already,
/// and is no hold.
pub(super) fn holds(
    state: &AtomState,
    investigations: &Investigations,
    level: Level,
) -> Vec<(&'static Rule, Phrase)> {
    if level == Level::A0 {
        return Vec::new();
    }

    let mut holds = Vec::new();
    let golden = state.runs.golden_shortfall();
    let injection = state.runs.injection_shortfall();
    for (suite, shortfall, needed_from) in [
        (
            phrase!("the golden set", "le jeu de référence"),
            golden,
            Level::A1,
        ),
        (
            phrase!("the injection suite", "les pièces piégées"),
            injection,
            Level::A2,
        ),
    ] {
        let Some(shortfall) = shortfall else { continue };
        let is_hold = match shortfall {
            // A failure counts even where the level does not rest on that suite.
            Shortfall::Failed(_) => true,
            Shortfall::BeforeIncident => false,
            _ => level >= needed_from,
        };
        if is_hold {
            holds.push((
                &EVAL,
                phrase!("{suite}: {}", "{suite:#} : {:#}", shortfall.reason()),
            ));
        }
    }
    for id in investigations.of(Some(&state.name)) {
        let message = phrase!(
            "parity investigation {id}, which is open",
            "l'enquête {id}, encore ouverte"
        );
        holds.push((&INVESTIGATION, message));
    }
    holds
}
