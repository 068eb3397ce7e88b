//! `provenance` with a manifest in place of claims. One gate's crate reads the manifest and another
//! the sources, and neither may know the other, so they meet here.

use gate_core::{
    About, Artifact, Context, Gate, GateError, Location, NoEvent, Outcome, async_trait,
};
use gate_provenance::{Draft, ProvenanceConfig, ProvenanceGate, ProvenanceInput, Supplier};
use schemars::JsonSchema;
use serde::Deserialize;

pub(super) struct ProvenanceWithManifests;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// The extracted fields: {"fields": [{"name", "kind", "value"}]}, or any JSON with a map.
    claims: Option<Artifact>,
    /// An invoice, a mail or a bank statement. None is needed with a `feed`.
    #[serde(default)]
    source: Vec<Artifact>,
    /// For an extractor's own JSON: from pointer to kind, as in {"/lines/*/price": "amount"}.
    map: Option<Artifact>,
    /// In place of claims: the writes to an ERP, whose bills and IBANs are anchored.
    manifest: Option<Artifact>,
    /// With a manifest: the books that it will be sent to, which name its suppliers.
    snapshot: Option<Artifact>,
    /// With a manifest: the ERP's grammar and fields, in TOML. By default, Dolibarr's.
    profile: Option<Artifact>,
}

#[async_trait]
impl Gate for ProvenanceWithManifests {
    type Config = ProvenanceConfig;
    type Input = Input;
    type Event = NoEvent;

    const ABOUT: About = ProvenanceGate::ABOUT;

    async fn check(
        &self,
        input: Input,
        config: &ProvenanceConfig,
        cx: &Context,
    ) -> Result<Outcome, GateError> {
        match (input.claims, input.manifest, input.snapshot) {
            (Some(claims), None, None) if input.profile.is_none() => {
                let mut claimed = ProvenanceInput::new(claims, input.source);
                claimed.map = input.map;
                ProvenanceGate.check(claimed, config, cx).await
            }
            (None, Some(manifest), Some(snapshot)) if input.map.is_none() => {
                let profile = input.profile;
                let drafts = cx
                    .blocking(move |cx| read_drafts(&manifest, &snapshot, profile.as_ref(), cx))
                    .await?;
                ProvenanceGate
                    .check_drafts(drafts, input.source, config, cx)
                    .await
            }
            _ => Err(GateError::Input(
                "give either `claims`, or a `manifest` and its `snapshot`".to_owned(),
            )),
        }
    }
}

fn read_drafts(
    manifest: &Artifact,
    snapshot: &Artifact,
    profile: Option<&Artifact>,
    cx: &Context,
) -> Result<Vec<Draft>, GateError> {
    let mut drafts = Vec::new();
    for drafted in gate_write_path::drafts(manifest, snapshot, profile, cx)? {
        let mut supplier = Supplier::default();
        supplier.names = drafted.supplier_names;
        supplier.vat_id = drafted.supplier_vat_id;
        supplier.namesakes = drafted.namesakes;

        let location = Location::new(manifest.name()).pointer(drafted.pointer);
        let mut draft = Draft::new(drafted.title, location, supplier)?;
        draft.home_currency = drafted.home_currency;
        draft.quantities = drafted.quantities;
        for value in drafted.values {
            let currency = value.currency.as_deref();
            draft.claim(&value.name, value.kind, &value.spellings, currency)?;
        }
        drafts.push(draft);
    }
    Ok(drafts)
}
