//! What holds of every gate's answer, whatever it was given.

use gate_core::{Context, Gate, Outcome, Severity, Verdict};
use serde_json::Value;

use crate::accepted;

/// The gate's outcome, or nothing if it could not check and said why.
pub fn checked<G: Gate>(gate: G, input: G::Input, settings: Value) -> Option<Outcome<G::Event>> {
    let config = serde_json::from_value(settings).unwrap();
    let outcome = accepted(block_on(gate.check(input, &config, &Context::new())))?;

    if outcome.verdict == Verdict::Fail {
        assert!(!outcome.findings.is_empty(), "it fails with no finding");
    }
    for finding in &outcome.findings {
        assert!(G::ABOUT.rule(&finding.rule).is_some(), "{finding:?}");
        assert!(!finding.message.is_empty(), "{finding:?}");
        if outcome.verdict == Verdict::Pass {
            assert_ne!(finding.severity, Severity::Error, "{finding:?}");
        }
        if let Some(excerpt) = &finding.excerpt {
            assert_eq!(excerpt.parts().concat(), excerpt.text, "{finding:?}");
        }
    }
    Some(outcome)
}

/// Runs the work to its end, on a runtime of its own.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(work)
}
