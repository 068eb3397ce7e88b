//! Finds calls in the whole log, the latest first.

use std::path::Path;

use gate_core::{GateError, log::Log};
use gate_values::fold;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Entry,
    reader::{Partial, Reader},
    subject,
};

const USUAL_LIMIT: usize = 50;
const LARGEST_LIMIT: usize = 1000;
/// How many events are read at once.
const WINDOW: u64 = 500;
/// How many windows one search reads, so that it answers soon however long the log is.
const MOST_WINDOWS: usize = 20;

/// What to look for. An entry must meet every condition. A text may be any part of what it is
/// compared with, and letter case and accents do not count.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Filter {
    /// The tool's name, and its command or arguments.
    pub command: Option<String>,
    /// A path that the call names, or a word of its command.
    pub path: Option<String>,
    /// Who answered, who made the rule that decided, or who made the call.
    pub person: Option<String>,
    /// The root of the project.
    pub project: Option<String>,
    /// The whole id of the session.
    pub session: Option<String>,
    /// The whole id of a rule that decided.
    pub grant: Option<String>,
    /// Goes on from the `next` of an earlier answer.
    pub before: Option<u64>,
    /// How many entries at most, up to 1,000. The default is 50.
    pub limit: Option<usize>,
}

/// One page of a search.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Found {
    /// The latest first.
    pub entries: Vec<Entry>,
    /// Where to go on, if older events are left. A page may be short or empty and still have it.
    pub next: Option<u64>,
}

/// Reads back through up to 10,000 events.
pub async fn search(log: &dyn Log, filter: &Filter) -> Result<Found, GateError> {
    let limit = filter.limit.unwrap_or(USUAL_LIMIT).clamp(1, LARGEST_LIMIT);
    let wanted = Wanted::new(filter);
    let mut reader = Reader::new(log);
    let mut entries = Vec::new();

    let mut high = last_position(log).await?;
    if let Some(before) = filter.before {
        high = high.min(before.saturating_sub(1));
    }
    for _ in 0..MOST_WINDOWS {
        let low = high.saturating_sub(WINDOW);
        let window = log.scan(low, WINDOW as usize).await?;
        for (position, record) in window.iter().rev() {
            if *position > high {
                continue;
            }
            let Some(mut partial) = reader.read(record).await? else {
                continue;
            };
            if !wanted.accepts_entry(&partial.entry) {
                continue;
            }
            reader.fetch_call(&mut partial).await?;
            if !wanted.accepts_call(&partial) {
                continue;
            }

            if entries.len() == limit {
                let next = Some(position + 1);
                return Ok(Found { entries, next });
            }
            entries.push(partial.finish());
        }
        high = low;
        if high == 0 {
            break;
        }
    }
    let next = (high > 0).then_some(high + 1);
    Ok(Found { entries, next })
}

/// The log reads oldest first, so its end is found by bisection.
async fn last_position(log: &dyn Log) -> Result<u64, GateError> {
    let mut low = 0;
    let mut high = 1 << 40;
    while low < high {
        let middle = u64::midpoint(low, high);
        match log.scan(middle, 1).await?.first() {
            Some((position, _)) => low = *position,
            None => high = middle,
        }
    }
    Ok(low)
}

/// A filter's conditions, with their texts folded. A blank one is no condition.
struct Wanted<'a> {
    command: Option<String>,
    path: Option<String>,
    person: Option<String>,
    project: Option<String>,
    session: Option<&'a str>,
    grant: Option<&'a str>,
}

impl<'a> Wanted<'a> {
    fn new(filter: &'a Filter) -> Self {
        let given = |text: &'a Option<String>| {
            text.as_deref()
                .map(str::trim)
                .filter(|text| !text.is_empty())
        };
        Self {
            command: given(&filter.command).map(folded),
            path: given(&filter.path).map(|path| folded(path.trim_start_matches("./"))),
            person: given(&filter.person).map(folded),
            project: given(&filter.project).map(|root| folded(root.trim_end_matches('/'))),
            session: given(&filter.session),
            grant: given(&filter.grant),
        }
    }

    /// The conditions that need no further read.
    fn accepts_entry(&self, entry: &Entry) -> bool {
        let grants = || entry.rules.iter().map(|rule| &rule.grant);
        let makers = grants().filter_map(|grant| grant.terms.granted_by.as_ref());
        let people = entry.approver.iter().chain(&entry.actor).chain(makers);
        let project = entry.project.iter().map(|root| root.to_string_lossy());

        self.session.is_none_or(|id| id == entry.session)
            && self.grant.is_none_or(|id| grants().any(|it| it.id == id))
            && is_among(self.person.as_deref(), people)
            && is_among(self.project.as_deref(), project)
    }

    fn accepts_call(&self, partial: &Partial) -> bool {
        if self.command.is_none() && self.path.is_none() {
            return true;
        }
        let Some(call) = &partial.call else {
            return false;
        };
        let line = format!("{} {}", call.tool, subject::text(call));
        if !is_among(self.command.as_deref(), [line]) {
            return false;
        }
        let Some(wanted) = &self.path else {
            return true;
        };

        // `/srv/shop/a.txt` finds `cat a.txt` in that folder, and `shop` does not.
        let folder = call.cwd.as_ref().or(partial.entry.project.as_ref());
        let folder = folder.filter(|_| Path::new(wanted).has_root());
        let paths = subject::paths(call).into_iter().map(|path| match folder {
            Some(folder) => {
                let whole = folder.join(path.trim_start_matches("./"));
                whole.to_string_lossy().into_owned()
            }
            None => path,
        });
        // A path with a space is several words of its command.
        is_among(Some(wanted), paths.chain(call.command().map(str::to_owned)))
    }
}

/// True if nothing is wanted.
fn is_among(wanted: Option<&str>, texts: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    wanted.is_none_or(|wanted| {
        let mut texts = texts.into_iter();
        texts.any(|text| folded(text.as_ref()).contains(wanted))
    })
}

/// `Git  PUSH` gives `git push`.
fn folded(text: &str) -> String {
    Vec::from_iter(fold::text(text).split_whitespace()).join(" ")
}
