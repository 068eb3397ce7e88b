use std::time::Duration;

use gate_core::Verdict;
use prometheus_client::{
    encoding::{EncodeLabelSet, text},
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};

pub(crate) const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// No label comes from a request, so their number is bounded.
pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Served, Histogram>,
    checks: Family<Checked, Counter>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Served {
    method: &'static str,
    route: &'static str,
    status: u16,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Checked {
    gate: &'static str,
    verdict: String,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let requests: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_25, 4.0, 10)));
        let checks = Family::default();

        let mut registry = Registry::with_prefix("gate");
        registry.register_with_unit(
            "request_duration",
            "Time until the answer begins",
            Unit::Seconds,
            requests.clone(),
        );
        registry.register("checks", "Checks made", checks.clone());
        Self {
            registry,
            requests,
            checks,
        }
    }

    pub(crate) fn served(
        &self,
        method: &'static str,
        route: &'static str,
        status: u16,
        took: Duration,
    ) {
        let labels = Served {
            method,
            route,
            status,
        };
        self.requests
            .get_or_create(&labels)
            .observe(took.as_secs_f64());
    }

    pub(crate) fn checked(&self, gate: &'static str, verdict: Verdict) {
        let labels = Checked {
            gate,
            verdict: verdict.to_string(),
        };
        self.checks.get_or_create(&labels).inc();
    }

    pub(crate) fn text(&self) -> String {
        let mut encoded = String::new();
        text::encode(&mut encoded, &self.registry).ok();
        encoded
    }
}
