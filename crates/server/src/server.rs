use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::{Router, body::Bytes, http::StatusCode, middleware, routing::any};
use gate_core::{Descriptor, Gate, GateError, Lang};
use gate_engine::{Check, Engine};
use gate_grants::{Diffs, GrantsGate};
use gate_ops::digest;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{
    Limits, Route, SingleSignOn, Tokens,
    access::{Directory, Owners},
    answer::Problem,
    guard::{self, Guard},
    hosts::AllowedHosts,
    listen,
    metrics::Metrics,
    quota::Quotas,
    routes,
};

/// How often the diffs of closed requests are looked for. No event marks a lapse.
const TIDYING: Duration = Duration::from_secs(1);

/// An engine's gates and log, over HTTP.
#[must_use]
pub struct Server(State);

/// What every handler shares. It appears in the bounds of a [`Route`]'s handler, and has no public
/// use.
pub type Shared = Arc<State>;

pub struct State {
    pub(crate) routes: Vec<Route>,
    pub(crate) engine: Engine,
    pub(crate) gates: BTreeMap<&'static str, Offered>,
    pub(crate) tokens: Tokens,
    pub(crate) directory: Directory,
    pub(crate) sign_on: Option<SingleSignOn>,
    pub(crate) owners: Owners,
    pub(crate) quotas: Quotas,
    pub(crate) hosts: AllowedHosts,
    pub(crate) limits: Limits,
    pub(crate) lang: Lang,
    pub(crate) digest_settings: Option<Box<DigestSettings>>,
    pub(crate) metrics: Metrics,
    pub(crate) openapi: OnceLock<Bytes>,
    stopping: CancellationToken,
}

type DigestSettings = dyn Fn(Lang) -> Result<digest::Options, GateError> + Send + Sync;

/// A gate, with what the server's own settings say of it.
pub(crate) struct Offered {
    pub(crate) descriptor: Descriptor,
    pub(crate) check: Check,
}

impl Server {
    /// Offers every gate of the engine, with its default settings, to these tokens and to the log's
    /// [named](crate::named) ones. It has all of [`routes`].
    pub fn new(engine: Engine, tokens: Tokens) -> Self {
        let mut server = Self::bare(engine, tokens);
        server.0.routes.extend(routes::grants_and_approvals());
        server.0.routes.extend(routes::atoms());
        server.0.routes.extend(routes::operations());
        server
    }

    /// Like [`new`](Self::new), with none of the families' [`routes`].
    pub fn bare(engine: Engine, tokens: Tokens) -> Self {
        let mut gates = BTreeMap::new();
        for gate in engine.registry().iter() {
            let name = gate.about().name;
            let offered = Offered {
                descriptor: gate.descriptor(),
                check: Check::new(name),
            };
            gates.insert(name, offered);
        }
        Self(State {
            routes: routes::general(),
            gates,
            engine,
            tokens,
            directory: Directory::default(),
            sign_on: None,
            owners: Owners::default(),
            quotas: Quotas::default(),
            hosts: AllowedHosts::default(),
            limits: Limits::default(),
            lang: Lang::default(),
            digest_settings: None,
            metrics: Metrics::new(),
            openapi: OnceLock::new(),
            stopping: CancellationToken::new(),
        })
    }

    /// Makes this check, which has no input, the start of every check of its gate. No request can
    /// change what it sets.
    pub fn configure(mut self, check: Check) -> Result<Self, GateError> {
        check.validate(self.0.engine.registry())?;
        if let Some(offered) = self.0.gates.get_mut(check.gate()) {
            offered.check = check;
        }
        Ok(self)
    }

    /// Offers these routes too, behind the same tokens and limits. None may replace another.
    pub fn routes(mut self, routes: Vec<Route>) -> Result<Self, GateError> {
        for route in routes {
            let Route { method, path, .. } = route;
            if self
                .0
                .routes
                .iter()
                .any(|known| known.method == method && known.path == path)
            {
                return Err(GateError::Setting(format!(
                    "two routes are `{method} {path}`"
                )));
            }
            self.0.routes.push(route);
        }
        Ok(self)
    }

    /// Answers to this host name too, with its port if a proxy uses an unusual one, besides
    /// `localhost` and addresses.
    pub fn allow_host(mut self, name: impl Into<String>) -> Self {
        self.0.hosts.add(name.into());
        self
    }

    /// Lets a proxy say who the person is.
    pub fn single_sign_on(self, proxy: SingleSignOn) -> Self {
        Self(State {
            sign_on: Some(proxy),
            ..self.0
        })
    }

    /// Sets the limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self(State { limits, ..self.0 })
    }

    /// Sets the language of the checks that name none.
    pub fn lang(self, lang: Lang) -> Self {
        Self(State { lang, ..self.0 })
    }

    /// Has `/digest` ask this for its settings each time, in place of those of the `heartbeat` and
    /// `overdue` gates. The server adds the open requests and refutations.
    pub fn digest_settings(
        mut self,
        settings: impl Fn(Lang) -> Result<digest::Options, GateError> + Send + Sync + 'static,
    ) -> Self {
        self.0.digest_settings = Some(Box::new(settings));
        self
    }

    /// Serves until `stop` is ready. Waits and live streams then end, and requests at work get the
    /// grace period.
    pub async fn serve(self, listener: TcpListener, stop: impl Future<Output = ()>) {
        let stopping = self.0.stopping.clone();
        let limits = self.0.limits;
        let diffs = self.0.diffs();
        let engine = self.0.engine.clone();
        let tidying = async {
            loop {
                diffs.erase_closed(&engine.reader()).await;
                tokio::time::sleep(TIDYING).await;
            }
        };
        tokio::select! {
            () = listen::until(listener, self.into_router(), stop, stopping, limits) => {}
            () = tidying => {}
        }
    }

    /// The routes, for a host that has its own listener, and so its own limit on connections.
    pub fn into_router(self) -> Router {
        let shared = Arc::new(self.0);
        let guarded = |method, route, role| {
            let guard = Guard {
                shared: Arc::clone(&shared),
                method,
                route,
                role,
            };
            middleware::from_fn_with_state(guard, guard::around)
        };
        let refuse = |status, why: &'static str| {
            any(async move || Problem::new(status, why)).layer(guarded("other", "other", None))
        };
        let mut router = Router::new();
        for route in &shared.routes {
            let guard = guarded(route.method, route.path, route.role);
            router = router.route(route.path, route.handler.clone().route_layer(guard));
        }
        router
            .method_not_allowed_fallback(refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route has no such method",
            ))
            .fallback(refuse(
                StatusCode::NOT_FOUND,
                "there is no such route; see /openapi.json",
            ))
            .with_state(Arc::clone(&shared))
    }
}

impl State {
    pub(crate) fn gate(&self, name: &str) -> Result<&Offered, GateError> {
        let name = self.engine.registry().get(name)?.about().name;
        self.gates
            .get(name)
            .ok_or_else(|| GateError::NotFound(format!("unknown gate `{name}`")))
    }

    pub(crate) fn diffs(&self) -> Diffs {
        match self.gates.get(GrantsGate::ABOUT.name) {
            Some(offered) => Diffs::of(offered.check.settings()),
            None => Diffs::default(),
        }
    }

    pub(crate) async fn erase_closed_diffs(&self) {
        self.diffs().erase_closed(&self.engine.reader()).await;
    }

    /// Sleeps, and says whether the server is still running. It wakes early if not.
    pub(crate) async fn pause(&self, duration: Duration) -> bool {
        tokio::time::timeout(duration, self.stopping.cancelled())
            .await
            .is_err()
    }
}
