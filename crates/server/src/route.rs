//! A route is declared once, and gives both its handler and its entry in the OpenAPI document.

use axum::{
    handler::Handler,
    routing::{MethodRouter, delete, get, post},
};
use gate_events::tokens::Role;
use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::server::Shared;

pub(crate) type Describe = fn(&mut SchemaGenerator) -> Schema;

pub(crate) struct Route {
    pub(crate) method: &'static str,
    pub(crate) path: &'static str,
    pub(crate) handler: MethodRouter<Shared>,
    /// The least role that may call it. With none, it needs no token.
    pub(crate) role: Option<Role>,
    /// The operation's id and summary. A route without them is left out of the document.
    pub(crate) about: Option<(&'static str, &'static str)>,
    pub(crate) query: Option<Describe>,
    pub(crate) body: Option<Describe>,
    /// The media types of a success, each with its schema.
    pub(crate) answers: Vec<(&'static str, Describe)>,
}

impl Route {
    pub(crate) fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Shared>) -> Self {
        Self::new("GET", path, get(handler))
    }

    pub(crate) fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Shared>) -> Self {
        Self::new("POST", path, post(handler))
    }

    pub(crate) fn delete<T: 'static>(path: &'static str, handler: impl Handler<T, Shared>) -> Self {
        Self::new("DELETE", path, delete(handler))
    }

    fn new(method: &'static str, path: &'static str, handler: MethodRouter<Shared>) -> Self {
        let role = Some(Role::Operator);
        Self {
            method,
            path,
            handler,
            role,
            about: None,
            query: None,
            body: None,
            answers: Vec::new(),
        }
    }

    pub(crate) fn open_to(self, role: Role) -> Self {
        Self {
            role: Some(role),
            ..self
        }
    }

    pub(crate) fn public(self) -> Self {
        Self { role: None, ..self }
    }

    pub(crate) fn about(self, id: &'static str, summary: &'static str) -> Self {
        Self {
            about: Some((id, summary)),
            ..self
        }
    }

    pub(crate) fn query<T: JsonSchema>(self) -> Self {
        Self {
            query: Some(T::json_schema),
            ..self
        }
    }

    pub(crate) fn body<T: JsonSchema>(self) -> Self {
        Self {
            body: Some(SchemaGenerator::subschema_for::<T>),
            ..self
        }
    }

    pub(crate) fn answers<T: JsonSchema>(self) -> Self {
        self.answers_as::<T>(crate::answer::JSON)
    }

    pub(crate) fn answers_as<T: JsonSchema>(mut self, media_type: &'static str) -> Self {
        self.answers
            .push((media_type, SchemaGenerator::subschema_for::<T>));
        self
    }
}
