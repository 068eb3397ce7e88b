//! A route is declared once, and gives both its handler and its entry in the OpenAPI document.

use axum::{
    handler::Handler,
    routing::{MethodRouter, delete, get, post},
};
use gate_events::tokens::Role;
use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::server::Shared;

pub(crate) type Describe = fn(&mut SchemaGenerator) -> Schema;

/// A method and a path, with its handler and the role that it needs: an operator's, unless it says
/// otherwise. A handler is an `async fn` that takes [extractors](crate::extract) and returns an
/// [`Answer`](crate::Answer).
#[must_use]
pub struct Route {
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
    /// A route that reads. The path is written as axum has it, such as `/grants/{id}`.
    pub fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Shared>) -> Self {
        Self::new("GET", path, get(handler))
    }

    /// A route that writes.
    pub fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Shared>) -> Self {
        Self::new("POST", path, post(handler))
    }

    /// A route that ends something.
    pub fn delete<T: 'static>(path: &'static str, handler: impl Handler<T, Shared>) -> Self {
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

    /// Admits this role, and those above it.
    pub fn open_to(self, role: Role) -> Self {
        Self {
            role: Some(role),
            ..self
        }
    }

    pub(crate) fn public(self) -> Self {
        Self { role: None, ..self }
    }

    /// Lists it in the OpenAPI document, under this id.
    pub fn about(self, id: &'static str, summary: &'static str) -> Self {
        Self {
            about: Some((id, summary)),
            ..self
        }
    }

    /// Documents its query string.
    pub fn query<T: JsonSchema>(self) -> Self {
        Self {
            query: Some(T::json_schema),
            ..self
        }
    }

    /// Documents its JSON body.
    pub fn body<T: JsonSchema>(self) -> Self {
        Self {
            body: Some(SchemaGenerator::subschema_for::<T>),
            ..self
        }
    }

    /// Documents its JSON answer.
    pub fn answers<T: JsonSchema>(self) -> Self {
        self.answers_as::<T>(crate::answer::JSON)
    }

    pub(crate) fn answers_as<T: JsonSchema>(mut self, media_type: &'static str) -> Self {
        self.answers
            .push((media_type, SchemaGenerator::subschema_for::<T>));
        self
    }
}
