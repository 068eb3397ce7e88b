//! From a call to what the rules make of it.

use std::collections::BTreeMap;

use gate_core::{Context, Digest, GateError};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    GrantsConfig,
    history::History,
    judge::{self, Case, Judgement, Subject},
    ledger,
    places::Places,
    redact::{self, Unmasked},
};

/// That of a call with a secret is recorded, since a replay has only the mask. Stores keep this shape for ever.
#[derive(Serialize, Deserialize)]
pub(crate) struct Assessment {
    /// What the call is known by, to its requests.
    pub(crate) key: String,
    pub(crate) judgement: Judgement,
}

pub(crate) async fn plain(
    subject: &Subject<'_>,
    places: &Places,
    config: &GrantsConfig,
    cx: &Context,
) -> Result<Assessment, GateError> {
    let key = Digest::of(identity(subject, places, cx)).short(32);
    Ok(Assessment {
        key,
        judgement: judgement(subject, places, config, cx).await?,
    })
}

/// `subject` is that of the unmasked call.
pub(crate) async fn with_secrets(
    unmasked: Option<&Unmasked>,
    subject: &Subject<'_>,
    places: &Places,
    config: &GrantsConfig,
    cx: &Context,
) -> Result<Assessment, GateError> {
    let assess = async {
        let mut judgement = judgement(subject, places, config, cx).await?;
        if let Some(unmasked) = unmasked {
            unmasked.mask(&mut judgement);
        }
        let session = cx.scope().session.as_deref().unwrap_or_default();
        let mut key =
            gate_secrets::fingerprint(&format!("{session}\0{}", identity(subject, places, cx)));
        // The key could confirm a guess at the secret, so it is kept only for a call that a person is asked about.
        if !matches!(judgement, Judgement::Uncovered(_))
            && History::of(cx, session, &key).await?.last.is_none()
        {
            key.clear();
        }
        Ok(Assessment { key, judgement })
    };
    cx.ask("unmasked", "", assess).await
}

/// A link changed after the approval makes it another call.
fn identity(subject: &Subject<'_>, places: &Places, cx: &Context) -> String {
    let call = subject.call;
    let targets = Vec::from_iter(
        call.paths()
            .into_iter()
            .map(|path| Some(places.place(call, path)?.real)),
    );
    json!([call, cx.scope().project, targets]).to_string()
}

async fn judgement(
    subject: &Subject<'_>,
    places: &Places,
    config: &GrantsConfig,
    cx: &Context,
) -> Result<Judgement, GateError> {
    let touches = judge::touches(subject, places);
    let mut case = Case {
        subject,
        places,
        touches: &touches,
        rules: &[],
        found: BTreeMap::new(),
    };
    let rules = redact::rules::unsealed(ledger::applicable(cx, &case.lookups()).await?, subject);
    case.rules = &rules;
    for search in case.searches() {
        let key = search.key();
        let found = match cx.scope().remote {
            true => search.guess(),
            false => {
                cx.ask("search", &key, cx.blocking(move |_| Ok(search.run())))
                    .await?
            }
        };
        case.found.insert(key, found);
    }
    Ok(case.judge(config))
}
