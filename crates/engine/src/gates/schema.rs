//! The `schema` gate.

use std::borrow::Cow;

use gate_core::{
    About, Artifact, Context, Finding, Findings, Gate, GateError, Location, NoConfig, NoEvent,
    Outcome, Phrase, Rule, Source, async_trait, phrase,
};
use gate_values::{
    json::{self, Document},
    text,
};
use jsonschema::{
    ValidationError, Validator,
    error::{TypeKind, ValidationErrorKind},
};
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
.french(
    "Le fichier n'est pas au format JSON",
    "Écrivez une seule valeur JSON, sans rien autour.",
)
.details("The artifact is not strict JSON (RFC 8259), or is nested more than 127 deep.");
const VIOLATION: Rule = Rule::error(
    "schema/violation",
    "A value breaks the schema",
    "Change the value so that it meets the schema.",
)
.french(
    "Une valeur n'a pas la forme attendue",
    "Modifiez la valeur pour qu'elle respecte le schéma.",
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
.french("Un champ figure deux fois", "Gardez l'un des deux.")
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
                    Finding::new(
                        &NOT_JSON,
                        phrase!("{not_text}", "ce n'est pas un texte en UTF-8"),
                    )
                    .at(input.artifact.location()),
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
                Finding::new(
                    &NOT_JSON,
                    Phrase::new(
                        error.message,
                        "le texte cesse ici d'être du JSON".to_owned(),
                    ),
                )
                .spanning(&source, error.offset..error.offset + 1),
            );
            return Ok(());
        }
    };

    let mut raise = |rule: &Rule, pointer: String, message: Phrase| {
        findings.push(Finding::new(rule, message).at(Location::new(name).pointer(pointer)));
    };
    for pointer in document.repeated_keys() {
        raise(
            &DUPLICATE_KEY,
            pointer,
            phrase!(
                "this key is given more than once",
                "ce champ est donné plusieurs fois"
            ),
        );
    }
    for error in validator.iter_errors(document.value()) {
        cx.checkpoint(0, 0)?;
        let pointer = error.instance_path().as_str();
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected }
            | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
                for key in unexpected {
                    let message = phrase!(
                        "the property {} is not allowed",
                        "le champ {} n'est pas admis",
                        quote(&Value::from(key.as_str()))
                    );
                    raise(&VIOLATION, json::child(pointer, key), message);
                }
            }
            _ => {
                let message = Phrase::new(describe(&error), describe_in_french(&error));
                raise(&VIOLATION, pointer.to_owned(), message);
            }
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

fn describe_in_french(error: &ValidationError<'_>) -> String {
    use ValidationErrorKind::*;

    let value: Cow<'_, str> = match &**error.instance() {
        Value::Object(_) => "l'objet".into(),
        Value::Array(_) => "la liste".into(),
        scalar => quote(scalar),
    };
    match error.kind() {
        Required { property } => format!("le champ {property} est obligatoire"),
        Type {
            kind: TypeKind::Single(wanted),
        } => format!("{value} n'est pas du type `{wanted}`"),
        Enum { options } => format!("{value} n'est pas parmi {options}"),
        Constant { expected_value } => format!("{value} devrait valoir {expected_value}"),
        Minimum { limit } => format!("{value} est en dessous du minimum, {limit}"),
        Maximum { limit } => format!("{value} est au-dessus du maximum, {limit}"),
        MinLength { limit } => format!("{value} a trop peu de caractères (minimum : {limit})"),
        MaxLength { limit } => format!("{value} a trop de caractères (maximum : {limit})"),
        MinItems { limit } => format!("{value} a trop peu d'éléments (minimum : {limit})"),
        MaxItems { limit } => format!("{value} a trop d'éléments (maximum : {limit})"),
        Pattern { pattern } => format!("{value} ne suit pas le motif `{pattern}`"),
        Format { format } => format!("{value} n'est pas au format `{format}`"),
        other => format!(
            "{value} ne respecte pas la contrainte `{}` du schéma",
            other.keyword()
        ),
    }
}

fn quote(value: &Value) -> Cow<'static, str> {
    match value {
        Value::Object(_) => "the object".into(),
        Value::Array(_) => "the array".into(),
        scalar => gate_core::shortened(&scalar.to_string(), LONGEST_QUOTE).into(),
    }
}
