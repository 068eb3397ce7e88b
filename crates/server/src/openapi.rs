//! The OpenAPI document, from the route table and the gates' descriptors.

use gate_core::Descriptor;
use gate_events::tokens::Role;
use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use crate::{
    answer::{JSON, Problem},
    extract::{IDEMPOTENCY_KEY, LONGEST_KEY},
    route::Route,
    routes::check::{self, schemas},
};

pub(crate) fn document(routes: &[Route], gates: &[&Descriptor]) -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|set| set.definitions_path = "/components/schemas".into());
    let (mut generator, mut paths) = (settings.into_generator(), Map::new());
    let mut add = |path: String, method: &str, operation: Value| {
        if let Value::Object(methods) = paths.entry(path).or_insert(json!({})) {
            methods.insert(method.to_lowercase(), operation);
        }
    };
    for route in routes {
        let Some((id, summary)) = route.about else {
            continue;
        };
        let mut describe = |path: &str, id: &str, summary: &str, gate: Option<&Descriptor>| {
            let body = match route.path {
                check::PATH => Some(schemas::content(gate, &mut generator)),
                _ => route
                    .body
                    .map(|body| json!({JSON: {"schema": body(&mut generator)}})),
            };
            let mut operation = operation(route, path, &mut generator);
            operation.extend([
                ("operationId".to_owned(), id.into()),
                ("summary".to_owned(), summary.into()),
            ]);
            operation.extend(body.map(|content| {
                (
                    "requestBody".to_owned(),
                    json!({"required": true, "content": content}),
                )
            }));
            add(path.to_owned(), route.method, operation.into());
        };
        describe(route.path, id, summary, None);
        for gate in gates.iter().filter(|_| route.path == check::PATH) {
            let name = gate.about.name;
            let id = format!("{id}_{}", name.replace('-', "_"));
            describe(
                &route.path.replace("{gate}", name),
                &id,
                gate.about.summary,
                Some(gate),
            );
        }
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "gate", "version": env!("CARGO_PKG_VERSION"), "description": env!("CARGO_PKG_DESCRIPTION")},
        "paths": paths,
        "components": {
            "schemas": generator.take_definitions(true),
            "securitySchemes": {
                "agent": {"type": "http", "scheme": "bearer", "description": "It can check and wait."},
                "approver": {"type": "http", "scheme": "bearer", "description": "It can also read, and answer requests."},
                "operator": {"type": "http", "scheme": "bearer", "description": "It can do everything."},
            },
        },
    })
}

fn operation(route: &Route, path: &str, generator: &mut SchemaGenerator) -> Map<String, Value> {
    let content = route
        .answers
        .iter()
        .map(|(kind, schema)| ((*kind).to_owned(), json!({"schema": schema(generator)})));
    let done = json!({"description": "Done", "content": Map::from_iter(content)});
    let refused = json!({"description": "Not served", "content": {JSON: {"schema": generator.subschema_for::<Problem>()}}});
    let admitted = Role::ALL
        .into_iter()
        .filter(|role| route.role.is_some_and(|least| *role >= least));
    let security = admitted.map(|role| json!({role.to_string(): []})).collect();
    Map::from_iter([
        (
            "parameters".to_owned(),
            parameters(route, path, generator).into(),
        ),
        (
            "responses".to_owned(),
            json!({"200": done, "default": refused}),
        ),
        ("security".to_owned(), security),
    ])
}

fn parameters(route: &Route, path: &str, generator: &mut SchemaGenerator) -> Vec<Value> {
    let steps = path
        .split('/')
        .filter_map(|step| step.strip_prefix('{')?.strip_suffix('}'));
    let steps = steps.map(
        |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}),
    );
    let query = route.query.map(|query| query(generator));
    let query = query
        .iter()
        .filter_map(|query| query.get("properties")?.as_object())
        .flatten();
    let query = query.map(|(name, schema)| json!({"name": name, "in": "query", "schema": schema}));
    let key = (route.method != "GET").then(|| {
        json!({
            "name": IDEMPOTENCY_KEY,
            "in": "header",
            "description": "The same request with the same key writes once, and gets the first answer again.",
            "schema": {"type": "string", "minLength": 1, "maxLength": LONGEST_KEY},
        })
    });
    steps.chain(query).chain(key).collect()
}
