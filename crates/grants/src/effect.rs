//! Asks a person what came of a workflow's stage that did not end well.

use gate_core::{About, Context, Digest, Gate, GateError, Outcome, Rule, async_trait};
use gate_events::{
    summaries::{Requested, SummaryPart},
    workflows::{EFFECT_GATE, Question},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{GrantsEvent, Request, event::Filed, history::History};

const NONE: Rule = Rule::error(
    "effect/none",
    "A person said that the stage took no effect",
    "The run now asks whether the stage may run once more.",
)
.french(
    "Une personne a constaté que l'étape n'a pas pris effet",
    "L'exécution demande maintenant si l'étape peut être relancée.",
);
const NOT_AGAIN: Rule = Rule::error(
    "effect/not-again",
    "A person refused to let the stage run again",
    "Start a new run, if the work is still wanted.",
)
.french(
    "Une personne a refusé de relancer l'étape",
    "Lancez une nouvelle exécution, si ce travail est toujours voulu.",
);

/// Is pending until a person says whether a stage took effect, or whether it may run once more.
#[derive(Debug, Clone, Copy, Default)]
pub struct EffectGate;

/// The input of [`EffectGate`], which reads no artifact.
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EffectInput {}

#[async_trait]
impl Gate for EffectGate {
    type Config = Question;
    type Input = EffectInput;
    type Event = GrantsEvent;

    const ABOUT: About = About::new(
        EFFECT_GATE,
        1,
        "Did a workflow's interrupted stage take effect?",
        &[NONE, NOT_AGAIN],
    )
    .details(
        "`gate run` makes this check by itself, when a stage that is not safe to repeat was cut \
         off or failed. Approving says that the stage took effect. Rejecting says that it did \
         not, and a second request then asks whether it may run once more. So no single answer \
         repeats a write.",
    )
    .strict()
    .asks_people();

    async fn check(
        &self,
        _: EffectInput,
        question: &Question,
        cx: &Context,
    ) -> Result<Outcome<GrantsEvent>, GateError> {
        let scope = cx.scope();
        let (session, stage) = match (&scope.session, &scope.stage) {
            (Some(session), Some(stage)) if !question.attempt.is_empty() => (session, stage),
            _ => {
                let fault = "the effect gate needs a session, a stage and an `attempt`; \
                             `gate run` gives them";
                return Err(GateError::Input(fault.to_owned()));
            }
        };
        let identity = json!([EFFECT_GATE, stage, question.attempt, question.again]);
        let key = Digest::of(identity.to_string()).short(32);
        let history = History::of(cx, session, &key).await?;

        let mut findings = cx.findings();
        if let Some((asked, answer)) = history.answer() {
            let rule = if question.again { &NOT_AGAIN } else { &NONE };
            if let Some(rejection) = answer.rejection(rule) {
                findings.push(rejection);
            }
            return Ok(Requested::new(&asked.id).add_to(Outcome::from(findings)));
        }

        let wording = Wording::of(question, stage);
        let id = history.request_id();
        let mut outcome = Outcome::from(findings)
            .pending()
            .feedback(wording.feedback(id));
        if history.open_id().is_none() {
            let request = Request::for_person(EFFECT_GATE, key, session, scope, wording.fields());
            outcome.events.extend(request.open(id, None));
        }
        Ok(Requested::new(id).add_to(outcome))
    }

    fn lookup_keys(event: &GrantsEvent) -> Vec<String> {
        event.keys()
    }

    fn shared_stream(event: &GrantsEvent) -> Option<&'static str> {
        event.shared_stream()
    }
}

/// The question, and what each of the queue's two answers means for it.
struct Wording {
    question: String,
    approve: &'static str,
    reject: &'static str,
}

impl Wording {
    fn of(question: &Question, stage: &str) -> Self {
        let cause = &question.cause;
        if question.again {
            return Self {
                question: format!(
                    "Run the stage `{stage}` once more? It {cause}, and a person said it took no \
                     effect."
                ),
                approve: "YES, run it once more.",
                reject: "NO, do not run it. The run ends here.",
            };
        }
        Self {
            question: format!(
                "Did the stage `{stage}` take effect? It {cause}. Make sure that it has \
                 stopped, then look where it writes."
            ),
            approve: "YES, it took effect, wholly or in part. It will not run again.",
            reject: "NO, it changed nothing. You will then be asked whether to run it again.",
        }
    }

    fn fields(&self) -> Map<String, Value> {
        let fields = [
            ("question", self.question.as_str()),
            ("approve", self.approve),
            ("reject", self.reject),
        ];
        fields
            .into_iter()
            .map(|(label, text)| (label.to_owned(), Value::from(text)))
            .collect()
    }

    fn feedback(&self, id: &str) -> String {
        let Self {
            question,
            approve,
            reject,
        } = self;
        format!(
            "{question}\n`gate approvals approve {id}`: {approve}\n\
             `gate approvals reject {id} --reason TEXT`: {reject}"
        )
    }
}
