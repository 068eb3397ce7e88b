use gate_core::{About, Artifact, Context, DynGate, Gate, GateError, Inputs, Outcome};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The main one.
    subject: Artifact,
    #[serde(default)]
    others: Vec<Artifact>,
    extra: Option<Artifact>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Config {
    threshold: u8,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Seen {
    SeenEvent { names: Vec<String> },
}

struct Lister;

#[gate_core::async_trait]
impl Gate for Lister {
    type Config = Config;
    type Input = Input;
    type Event = Seen;
    const ABOUT: About = About::new("lister", 1, "Lists", &[]);

    async fn check(
        &self,
        input: Input,
        _: &Config,
        cx: &Context,
    ) -> Result<Outcome<Seen>, GateError> {
        let all = [input.subject]
            .into_iter()
            .chain(input.others)
            .chain(input.extra);
        Ok(Outcome::from(cx.findings()).event(Seen::SeenEvent {
            names: all.map(|a| a.name().to_owned()).collect(),
        }))
    }

    fn lookup_keys(_: &Seen) -> Vec<String> {
        vec!["seen".to_owned()]
    }
}

async fn check(inputs: &[(&str, &str)], settings: Value) -> Result<Value, String> {
    let inputs: Inputs = inputs
        .iter()
        .map(|(input, name)| (*input, Artifact::from_bytes(*name, "")))
        .collect();
    let outcome = Lister
        .check_dyn(inputs, settings.as_object().unwrap(), &Context::new())
        .await;
    outcome
        .map(|outcome| json!(outcome.events))
        .map_err(|error| error.to_string())
}

#[test]
fn the_descriptor_comes_from_the_types() {
    let descriptor = json!(std::sync::Arc::new(Lister).descriptor());
    assert_eq!(
        descriptor["inputs"][0],
        json!({"name": "subject", "help": "The main one.", "required": true, "many": false})
    );
    assert_eq!(
        descriptor["inputs"][2],
        json!({"name": "others", "help": "", "required": false, "many": true})
    );
    assert_eq!(
        descriptor["settings"],
        json!([{"name": "threshold", "help": "", "default": 0}])
    );
}

#[tokio::test]
async fn artifacts_reach_their_fields() {
    let events = check(
        &[("others", "b"), ("subject", "a"), ("others", "c")],
        json!({}),
    )
    .await;
    assert_eq!(
        events,
        Ok(json!([{"type": "SeenEvent", "names": ["a", "b", "c"], "lookupKeys": ["seen"]}]))
    );
}

#[tokio::test]
async fn a_wrong_input_or_setting_is_named() {
    let one = [("subject", "a")];
    for (inputs, settings, message) in [
        (&[][..], json!({}), "the input `subject` is missing"),
        (
            &[("subject", "a"), ("subject", "b")],
            json!({}),
            "takes one artifact, not 2",
        ),
        (
            &[("subject", "a"), ("other", "b")],
            json!({}),
            "did you mean `others`?",
        ),
        (&one, json!({"treshold": 1}), "did you mean `threshold`?"),
        (
            &one,
            json!({"threshold": "high"}),
            "setting `threshold` of `lister`: invalid type",
        ),
    ] {
        let error = check(inputs, settings).await.unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn serialised_input_holds_text_and_never_a_path() {
    let input: Input = serde_json::from_value(json!({"subject": "notes.txt"})).unwrap();
    assert_eq!(
        (input.subject.path(), &*input.subject.read(99).unwrap()),
        (None, &b"notes.txt"[..])
    );
    assert!(serde_json::from_value::<Input>(json!({"subject": 0})).is_err());
}

#[test]
fn a_declaration_is_described_by_flags_whatever_its_order() {
    let about = gate_core::About::new("ask", 1, "", &[]);
    let json = serde_json::to_value(about.asks_people().stateful().strict()).unwrap();
    for flag in ["strict", "stateful", "alwaysRecorded", "asksPeople"] {
        assert_eq!(json[flag], true, "{flag}");
    }
    assert_eq!(json["displayOnly"], false);
}
