//! Fills a store for `cargo xtask bench grants`: `STORE GRANTS EVENTS`. The events are real checks
//! of one session.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gate_core::{Scope, Verdict};
use gate_engine::{Check, Engine, Registry};
use gate_grants::{Call, GrantScope, GrantsGate, Terms, Tier, desk};
use gate_store::SqliteLog;
use serde_json::Map;

const PER_TRANSACTION: usize = 100;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let argument = |nth| {
        std::env::args()
            .nth(nth)
            .context("usage: STORE GRANTS EVENTS")
    };
    let (grants, events): (usize, u64) = (argument(2)?.parse()?, argument(3)?.parse()?);
    let engine = Engine::new(Registry::new().with(GrantsGate))
        .with_log(Arc::new(SqliteLog::open(argument(1)?).await?));
    let scope = Scope::session("bench");

    // All are of the tool and the program that the hook asks about, so an index on those alone
    // would not help.
    let rule = |nth| {
        Terms::new(GrantScope::Global, &scope, "shell", Tier::T3)?
            .command(&format!("make target{nth}"))
    };
    for wanted in (0..grants)
        .map(rule)
        .collect::<Result<Vec<_>, _>>()?
        .chunks(PER_TRANSACTION)
    {
        engine.commit(|cx| desk::grant(cx, wanted.to_vec())).await?;
    }
    let mut checks = (0..grants).cycle().map(|nth| {
        let input =
            Map::from_iter([("command".to_owned(), format!("make target{nth} -j2").into())]);
        Check::new("grants").input("call", Call::new("shell", Tier::T3, input).to_artifact())
    });
    while engine.log()?.head("bench").await? < events {
        let reports = engine
            .check_all(checks.by_ref().take(PER_TRANSACTION).collect(), &scope)
            .await;
        ensure!(
            reports
                .iter()
                .all(|report| report.verdict() == Verdict::Pass),
            "a granted call did not pass"
        );
    }
    Ok(())
}
