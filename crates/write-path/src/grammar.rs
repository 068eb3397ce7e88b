//! A manifest as the gates read it, for a program that sends it or checks its values.
//!
//! ```
//! use gate_core::Artifact;
//! use gate_write_path::grammar::{Action, Profile, read_manifest};
//!
//! let text = r#"[{"op": "invoice", "input": {"lines": [{"qty": 2, "price_ttc": 33, "tva": 10}]}}]"#;
//! let profile = Profile::load(None)?;
//! let steps = read_manifest(&Artifact::from_bytes("manifest.json", text), &profile, None)?;
//! let Ok(Action::Create { cells, lines, .. }) = &steps[0].action else { unreachable!() };
//! let (invoice, _) = profile.priced(cells, lines);
//! assert_eq!(invoice.amount("net").to_string(), "60.00");
//! # Ok::<(), gate_core::GateError>(())
//! ```

use gate_core::{Artifact, GateError};
use jiff::tz::TimeZone;

pub use crate::{
    cell::{Cell, Cells, Unreadable},
    manifest::{Action, Credit, InvoiceAction, Request, Step, StepError},
    profile::Profile,
    snapshot::Key,
};
use crate::{file::File, manifest, pricing::price, snapshot::unknown_zone};

/// Reads each entry of a manifest. A Unix time is a day in `zone`, such as `Europe/Paris`, or else
/// the nearest day.
pub fn read_manifest<'p>(
    manifest: &Artifact,
    profile: &'p Profile,
    zone: Option<&str>,
) -> Result<Vec<Step<'p>>, GateError> {
    let zone = match zone {
        Some(name) => TimeZone::get(name)
            .map_err(|_| GateError::Input(format!("`{name}` is not a zone like Europe/Paris")))?,
        None => unknown_zone(),
    };
    manifest::read(&File::manifest(manifest)?, profile, &zone)
}

impl Profile {
    /// A new invoice and its lines, with the `net`, `tax` and `total` that the ERP must reach, and
    /// the same as `currency_net` and so on. Sums that need an `exchange_rate` are absent without
    /// one. A line's `price` comes back without tax, and a credit note is negative.
    pub fn priced<'p>(
        &self,
        invoice: &Cells<'p>,
        lines: &[Cells<'p>],
    ) -> (Cells<'p>, Vec<Cells<'p>>) {
        let mut invoice = invoice.clone();
        let mut lines = lines.to_vec();
        let is_credit_note = invoice.is("type", &self.values.credit_note);
        price(&mut invoice, &mut lines, is_credit_note, self);
        (invoice, lines)
    }
}
