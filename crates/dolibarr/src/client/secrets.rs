//! The secrets that Dolibarr puts among the books.

use serde_json::Value;

/// Blanks a third party's key, a file's public link, and the token of an invoice's payment page.
pub(super) fn remove(snapshot: &mut Value) {
    for (part, key) in [("thirdparties", "webservices_key"), ("documents", "share")] {
        for secret in values(snapshot, part, key) {
            *secret = Value::Null;
        }
    }

    for url in values(snapshot, "invoices", "online_payment_url") {
        if let Some(text) = url.as_str() {
            let public = text
                .split('&')
                .filter(|pair| !pair.starts_with("securekey="));
            *url = Vec::from_iter(public).join("&").into();
        }
    }
}

fn values<'a>(
    snapshot: &'a mut Value,
    part: &str,
    key: &'static str,
) -> impl Iterator<Item = &'a mut Value> {
    let rows = snapshot.get_mut(part).and_then(Value::as_array_mut);
    rows.into_iter()
        .flatten()
        .filter_map(move |row| row.get_mut(key))
}
