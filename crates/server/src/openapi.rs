//! The OpenAPI document, from the route table and the gates' descriptors.

use std::collections::BTreeMap;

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

type Object = Map<String, Value>;

pub(crate) fn document(routes: &[Route], gates: &[&Descriptor]) -> Value {
    let mut settings = SchemaSettings::draft2020_12();
    settings.definitions_path = "/components/schemas".into();
    let mut generator = settings.into_generator();

    let mut paths: BTreeMap<String, Object> = BTreeMap::new();
    for route in routes {
        for endpoint in endpoints(route, gates) {
            let operation = operation(route, &endpoint, &mut generator);
            let methods = paths.entry(endpoint.path).or_default();
            methods.insert(route.method.to_lowercase(), operation.into());
        }
    }

    let bearer = |rights: &str| json!({"type": "http", "scheme": "bearer", "description": rights});
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "gate",
            "version": env!("CARGO_PKG_VERSION"),
            "description": env!("CARGO_PKG_DESCRIPTION"),
        },
        "paths": paths,
        "components": {
            "schemas": generator.take_definitions(true),
            "securitySchemes": {
                "agent": bearer("It can check and wait."),
                "approver": bearer("It can also read, and answer requests."),
                "operator": bearer("It can do everything."),
            },
        },
    })
}

/// A path as the document lists it.
struct Endpoint<'a> {
    path: String,
    id: String,
    summary: &'a str,
    gate: Option<&'a Descriptor>,
}

/// The check's route is listed once as it is, and once more for each gate, with that gate's inputs.
fn endpoints<'a>(route: &Route, gates: &[&'a Descriptor]) -> Vec<Endpoint<'a>> {
    let Some((id, summary)) = route.about else {
        return Vec::new();
    };
    let mut endpoints = vec![Endpoint {
        path: route.path.to_owned(),
        id: id.to_owned(),
        summary,
        gate: None,
    }];
    if route.path == check::PATH {
        for gate in gates {
            let name = gate.about.name;
            endpoints.push(Endpoint {
                path: route.path.replace("{gate}", name),
                id: format!("{id}_{}", name.replace('-', "_")),
                summary: gate.about.summary,
                gate: Some(gate),
            });
        }
    }
    endpoints
}

fn operation(route: &Route, endpoint: &Endpoint<'_>, generator: &mut SchemaGenerator) -> Object {
    let mut operation = Object::new();
    let mut set = |key: &str, value: Value| {
        operation.insert(key.to_owned(), value);
    };
    set("operationId", endpoint.id.as_str().into());
    set("summary", endpoint.summary.into());
    if let Some(content) = body(route, endpoint.gate, generator) {
        set("requestBody", json!({"required": true, "content": content}));
    }
    set("responses", responses(route, generator));
    set(
        "parameters",
        parameters(route, &endpoint.path, generator).into(),
    );
    set("security", security(route).into());
    operation
}

fn body(
    route: &Route,
    gate: Option<&Descriptor>,
    generator: &mut SchemaGenerator,
) -> Option<Value> {
    if route.path == check::PATH {
        return Some(schemas::content(gate, generator));
    }
    let schema = route.body?;
    Some(json!({JSON: {"schema": schema(generator)}}))
}

fn responses(route: &Route, generator: &mut SchemaGenerator) -> Value {
    let mut content = Object::new();
    for (media_type, schema) in &route.answers {
        content.insert(
            (*media_type).to_owned(),
            json!({"schema": schema(generator)}),
        );
    }
    let problem = generator.subschema_for::<Problem>();
    json!({
        "200": {"description": "Done", "content": content},
        "default": {"description": "Not served", "content": {JSON: {"schema": problem}}},
    })
}

/// Each role that is admitted. A public route lists none.
fn security(route: &Route) -> Vec<Value> {
    let Some(least) = route.role else {
        return Vec::new();
    };
    let admitted = Role::ALL.into_iter().filter(|role| *role >= least);
    admitted.map(|role| json!({role.to_string(): []})).collect()
}

fn parameters(route: &Route, path: &str, generator: &mut SchemaGenerator) -> Vec<Value> {
    let mut parameters = Vec::new();
    for step in path.split('/') {
        if let Some(name) = step
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'))
        {
            let schema = json!({"type": "string"});
            parameters
                .push(json!({"name": name, "in": "path", "required": true, "schema": schema}));
        }
    }
    if let Some(query) = route.query
        && let Some(Value::Object(fields)) = query(generator).get("properties")
    {
        for (name, schema) in fields {
            parameters.push(json!({"name": name, "in": "query", "schema": schema}));
        }
    }
    if route.method != "GET" {
        let description =
            "The same request with the same key writes once, and gets the first answer again.";
        parameters.push(json!({
            "name": IDEMPOTENCY_KEY,
            "in": "header",
            "description": description,
            "schema": {"type": "string", "minLength": 1, "maxLength": LONGEST_KEY},
        }));
    }
    parameters
}
