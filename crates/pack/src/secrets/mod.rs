//! Keeps secrets out: first by leaving out what may hold any, then by masking what looks like one.

mod allowed;

use gate_secrets::Secrets;
use gate_values::table;

use crate::entry::Entry;

/// Learns from a record, then drops the parts of it that no pack holds.
pub(crate) fn admit(secrets: &mut Secrets, entry: &mut Entry) {
    secrets.learn_value(&entry.event);
    if allowed::reduce(&mut entry.event) {
        entry.exact = None;
    }
}

pub(crate) fn mask(secrets: &Secrets, entry: &mut Entry) {
    let mut masked = entry.event.clone();
    secrets.mask_value(&mut masked);
    // The stored text also has the lookup keys.
    if masked != entry.event
        || entry
            .exact
            .as_ref()
            .is_some_and(|exact| secrets.is_in(exact))
    {
        entry.event = masked;
        entry.exact = None;
    }
}

pub(crate) fn are_in_workbook(secrets: &Secrets, bytes: &[u8]) -> bool {
    let line = |row: &table::Row| {
        Vec::from_iter(row.cells.iter().map(|cell| cell.replace(['\t', '\n'], " "))).join("\t")
    };
    table::sheets(bytes)
        .unwrap_or_default()
        .iter()
        .any(|sheet| {
            let text = Vec::from_iter(sheet.rows.iter().map(line)).join("\n");
            !secrets.find(&text).is_empty()
        })
}
