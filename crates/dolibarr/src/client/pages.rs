//! Lists, to their last page.

use std::collections::HashSet;

use serde_json::Value;

use super::http::{Api, Reply};
use crate::DolibarrError;

const PAGE: usize = 100;
const MOST_PAGES: usize = 10_000;

/// How a route's last page is recognised.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Paging {
    /// It is empty. A short page proves nothing, since a server may cap `limit`.
    Always,
    /// It is short, or repeats the one before: some versions ignore `page` on this route, and give
    /// everything.
    Perhaps,
}

/// Every row of a route, or `None` if its module is off.
pub(super) fn all(
    api: &Api,
    route: &str,
    paging: Paging,
    mut progress: impl FnMut(usize),
) -> Result<Option<Vec<Value>>, DolibarrError> {
    let separator = if route.contains('?') { '&' } else { '?' };
    let mut rows = Vec::new();
    let mut seen = HashSet::new();
    for page in 0..MOST_PAGES {
        let path = format!("{route}{separator}limit={PAGE}&page={page}");
        let reply = api.get(&path)?;
        let Some(listed) = self::rows(api, &path, reply)? else {
            return Ok(None);
        };

        let count = listed.len();
        let before = rows.len();
        for row in listed {
            if seen.insert(id(&row).unwrap_or_else(|| row.to_string())) {
                rows.push(row);
            }
        }
        progress(rows.len());

        let is_repeat = count > 0 && rows.len() == before;
        if is_repeat && count == PAGE && paging == Paging::Always {
            return Err(api.fault(
                &path,
                "the server repeats an earlier page, so the list cannot be read to its end",
            ));
        }
        if count == 0 || is_repeat || (count != PAGE && paging == Paging::Perhaps) {
            return Ok(Some(rows));
        }
    }
    Err(api.fault(route, &format!("the list has more than {MOST_PAGES} pages")))
}

/// The rows of one reply, or `None` if the route's module is off.
pub(super) fn rows(
    api: &Api,
    path: &str,
    reply: Reply,
) -> Result<Option<Vec<Value>>, DolibarrError> {
    match reply {
        Reply::Found(Value::Array(rows)) if rows.iter().all(Value::is_object) => Ok(Some(rows)),
        Reply::Found(_) => Err(api.fault(path, "the reply is not a list of objects")),
        Reply::Nothing => Ok(Some(Vec::new())),
        Reply::Disabled => Ok(None),
    }
}

/// A row's id. It goes into a path, so it is digits or nothing.
pub(super) fn id(row: &Value) -> Option<String> {
    let id = row.get("id")?;
    id.as_u64()
        .or_else(|| id.as_str()?.parse().ok())
        .map(|id| id.to_string())
}
