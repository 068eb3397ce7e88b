//! The `schema` gate.

use std::borrow::Cow;

use gate_core::{
    About, Artifact, Context, Finding, Findings, Gate, GateError, Location, NoConfig, NoEvent,
    Outcome, Rule, Source, async_trait,
};
use gate_values::{
    json::{self, Document},
    text,
};
use jsonschema::{ValidationError, Validator, error::ValidationErrorKind};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

const MOST_BYTES: u64 = 16 << 20;
const LONGEST_QUOTE: usize = 80;

const NOT_JSON: Rule = Rule::error(
    "schema/not-json",
    "The artifact is not JSON",
    "Write one JSON value, with nothing around it.",
)
.details("The artifact is not strict JSON (RFC 8259), or is nested more than 127 deep.");
const VIOLATION: Rule = Rule::error(
    "schema/violation",
    "A value breaks the schema",
    "Change the value so that it meets the schema.",
)
.details(
    "One finding for each keyword that fails, at the value's line and pointer. `format` is \
     asserted.",
);
const DUPLICATE_KEY: Rule = Rule::error(
    "schema/duplicate-key",
    "An object holds a key twice",
    "Keep one of the two.",
)
.details(
    "Readers disagree on which of two equal keys counts, so the value checked may not be the \
     value used.",
);

/// Checks a JSON artifact against a JSON Schema.
#[derive(Debug, Clone, Copy, Default)]
pub struct SchemaGate;

/// The inputs of [`SchemaGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SchemaInput {
    /// The JSON Schema.
    pub schema: Artifact,
    /// The JSON document to check.
    pub artifact: Artifact,
}

impl SchemaInput {
    /// A schema, and the document to check against it.
    pub fn new(schema: Artifact, artifact: Artifact) -> Self {
        Self { schema, artifact }
    }
}

#[async_trait]
impl Gate for SchemaGate {
    type Config = NoConfig;
    type Input = SchemaInput;
    type Event = NoEvent;

    const ABOUT: About = About::new(
        "schema",
        2,
        "Does a JSON artifact meet its JSON Schema?",
        &[NOT_JSON, VIOLATION, DUPLICATE_KEY],
    )
    .details(
        "Drafts 4 to 2020-12 are read, by the schema's `$schema`; the default is 2020-12. A `$ref` \
         to another file or to a URL is never fetched, and is an error. Each input may hold \
         16 MiB.",
    );

    async fn check(
        &self,
        input: SchemaInput,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        cx.blocking(move |cx| {
            let validator = compile(&input.schema)?;
            let bytes = input.artifact.read(MOST_BYTES)?;
            let mut findings = cx.findings();
            match text::decode(&bytes) {
                Ok(text) => validate(&validator, input.artifact.name(), &text, &mut findings, cx)?,
                Err(not_text) => findings.push(
                    Finding::new(&NOT_JSON, not_text.to_string()).at(input.artifact.location()),
                ),
            }
            Ok(Outcome::from(findings).retryable())
        })
        .await
    }
}

fn compile(schema: &Artifact) -> Result<Validator, GateError> {
    let unusable = |cause: String| {
        GateError::Input(format!(
            "the schema {} cannot be used: {cause}",
            schema.name()
        ))
    };
    let bytes = schema.read(MOST_BYTES)?;
    let text = text::decode(&bytes).map_err(|error| unusable(error.to_string()))?;
    let document = Document::parse(&text).map_err(|error| unusable(error.to_string()))?;
    jsonschema::options()
        .should_validate_formats(true)
        .build(document.value())
        .map_err(|error| {
            unusable(match error.instance_path().as_str() {
                "" => describe(&error),
                pointer => format!("at {pointer}, {}", describe(&error)),
            })
        })
}

fn validate(
    validator: &Validator,
    name: &str,
    text: &str,
    findings: &mut Findings,
    cx: &Context,
) -> Result<(), GateError> {
    let source = Source::new(name, text);
    let document = match Document::parse(text) {
        Ok(document) => document,
        Err(error) => {
            findings.push(
                Finding::new(&NOT_JSON, error.message)
                    .spanning(&source, error.offset..error.offset + 1),
            );
            return Ok(());
        }
    };

    let mut raise = |rule: &Rule, pointer: String, message: String| {
        findings.push(Finding::new(rule, message).at(Location::new(name).pointer(pointer)));
    };
    for pointer in document.repeated_keys() {
        raise(
            &DUPLICATE_KEY,
            pointer,
            "this key is given more than once".to_owned(),
        );
    }
    for error in validator.iter_errors(document.value()) {
        cx.checkpoint(0, 0)?;
        let pointer = error.instance_path().as_str();
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected }
            | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
                for key in unexpected {
                    let message = format!(
                        "the property {} is not allowed",
                        quote(&Value::from(key.as_str()))
                    );
                    raise(&VIOLATION, json::child(pointer, key), message);
                }
            }
            _ => raise(&VIOLATION, pointer.to_owned(), describe(&error)),
        }
    }

    // Finding a line costs a walk through the text, so only the findings under the cap get one.
    for finding in findings.kept_mut() {
        if let Some(pointer) = &finding.location.pointer
            && let Some(span) = document.span(pointer)
        {
            source.place(finding, span);
        }
    }
    Ok(())
}

/// The library's message would quote the whole value, however large.
fn describe(error: &ValidationError<'_>) -> String {
    error.masked_with(quote(error.instance())).to_string()
}

fn quote(value: &Value) -> Cow<'static, str> {
    match value {
        Value::Object(_) => "the object".into(),
        Value::Array(_) => "the array".into(),
        scalar => gate_core::shortened(&scalar.to_string(), LONGEST_QUOTE).into(),
    }
}
