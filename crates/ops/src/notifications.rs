//! The messages that tell people of a new request, and the record of their delivery.
//!
//! A notification is recorded as due in the transaction that opens its request. So one that is
//! never sent shows too, whatever became of the process that was to send it.

use gate_core::{
    Change, Context, Event, GateError, Lang, Timestamp,
    log::{Batch, Query},
    say, shortened,
};
use gate_events::approvals::{self, GrantsEvent, Subject};
use gate_secrets::Secrets;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::{display, seek};

const STREAM: &str = "__notifications__";
const DUE: &str = "NotificationDueEvent";
const ENDED: &str = "NotificationEndedEvent";
/// After this long, a notification that is still due is taken for lost.
const PATIENCE: SignedDuration = SignedDuration::from_mins(5);
const LONGEST_NAME: usize = 80;

/// Stores keep these shapes for ever: a field may only be added, with a default.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
enum NotificationEvent {
    NotificationDueEvent {
        request_id: String,
        session_id: String,
    },
    NotificationEndedEvent {
        request_id: Option<String>,
        session_id: Option<String>,
        /// Why it was not delivered.
        error: Option<String>,
    },
}

/// What people are told. It leaves the machine, so it holds none of the call's arguments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Notification {
    /// The id of the request. A test has none.
    pub request: Option<String>,
    /// The session that asks. An audit pack files the record under its project.
    session: Option<String>,
    /// One line.
    pub subject: String,
    /// Where the request can be answered. It holds no token.
    pub link: String,
}

impl Notification {
    /// `page` is the address of the web page, with no final `/`.
    fn of(id: String, asked: &Subject, page: &str, lang: Lang) -> Self {
        let tool = inert(&asked.tool_name);
        let session = inert(&asked.session_id);
        let mut subject = say!(
            lang,
            "gate: a request waits for you: `{tool}`, session `{session}`",
            "gate : une demande vous attend : `{tool}`, session `{session}`"
        );
        if let Some(folder) = asked.project_id.as_ref().and_then(|root| root.file_name()) {
            let project = inert(&folder.to_string_lossy());
            subject += &say!(lang, ", project `{project}`", ", projet `{project}`");
        }
        Self {
            subject,
            link: format!("{page}/#request={id}"),
            request: Some(id),
            session: Some(asked.session_id.clone()),
        }
    }

    /// A message that only shows that messages arrive.
    pub fn test(page: &str, lang: Lang) -> Self {
        Self {
            request: None,
            session: None,
            subject: say!(
                lang,
                "gate: this is a test. New requests will be announced here",
                "gate : ceci est un essai. Les nouvelles demandes seront annoncées ici"
            ),
            link: format!("{page}/"),
        }
    }

    /// The subject, then the link.
    pub fn text(&self) -> String {
        format!("{}\n{}\n", self.subject, self.link)
    }
}

/// An agent's own text, with nothing that a chat or a shell would take for a mention, a link,
/// markup or a command: `<!here> a.io` gives `__here_ a_io`.
fn inert(name: &str) -> String {
    let mut kept = String::new();
    for character in Secrets::default().mask(name).chars() {
        let is_plain = character.is_alphanumeric() || " -:".contains(character);
        let is_lone_slash = character == '/' && !kept.ends_with(['/', ':']);
        kept.push(if is_plain || is_lone_slash {
            character
        } else {
            '_'
        });
    }
    shortened(&kept, LONGEST_NAME)
}

/// One notification for each request that the batch opens. It adds to the batch that they are due.
pub fn add_due(batch: &mut Batch, page: &str, lang: Lang) -> Vec<Notification> {
    let mut due = Vec::new();
    let mut events = Vec::new();
    for (stream, event) in &batch.events {
        if stream == approvals::STREAM
            && event.kind == approvals::REQUESTED
            && let Ok(GrantsEvent::ApprovalRequestedEvent {
                request_id,
                request,
                ..
            }) = event.to_typed::<GrantsEvent>()
        {
            due.push(Notification::of(request_id.clone(), &request, page, lang));
            let record = NotificationEvent::NotificationDueEvent {
                request_id,
                session_id: request.session_id,
            };
            events.extend(Event::from_typed(&record));
        }
    }
    for event in events {
        batch.events.push((STREAM.to_owned(), event));
    }
    due
}

/// Records that a notification was delivered, or why it was not.
pub fn record(notification: &Notification, error: Option<&str>) -> Result<Change, GateError> {
    let ended = NotificationEvent::NotificationEndedEvent {
        request_id: notification.request.clone(),
        session_id: notification.session.clone(),
        error: display::note(error),
    };
    Ok(Change::new(()).event(STREAM, &ended, [])?)
}

/// The latest notification did not arrive.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Failure {
    /// When it failed, or fell due.
    pub at: Timestamp,
    /// What went wrong, in the context's language.
    pub message: String,
}

/// Whether the last delivery failed or was never made. A later one that succeeds clears it.
pub async fn failure(cx: &Context) -> Result<Option<Failure>, GateError> {
    let lang = cx.scope().lang;
    let ended = seek::last(cx, STREAM, ENDED, 1).await?.pop();
    let after = ended.as_ref().map_or(0, |ended| ended.seq);
    let unsent = Query::stream(STREAM).key(DUE).after(after).limit(1);

    let (at, why) = if let Some(due) = cx.read(unsent).await?.pop()
        && cx.now().duration_since(due.at) > PATIENCE
    {
        let why = say!(lang, "it was never sent", "elle n'a jamais été envoyée");
        (due.at, why)
    } else if let Some(ended) = ended
        && let NotificationEvent::NotificationEndedEvent {
            error: Some(error), ..
        } = ended.event.to_typed()?
    {
        (ended.at, error)
    } else {
        return Ok(None);
    };

    let time = display::time(at);
    let message = say!(
        lang,
        "the notification of {time} did not arrive: {why}; requests still wait in the queue, and \
         `gate notify` sends a test",
        "la notification du {time} n'est pas arrivée : {why} ; les demandes restent dans la file, \
         et `gate notify` envoie un essai"
    );
    Ok(Some(Failure { at, message }))
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn a_name_can_mention_link_and_run_nothing() {
        for (name, expected) in [
            ("mcp:mail/send", "mcp:mail/send"),
            ("relevé-2026 a_b", "relevé-2026 a_b"),
            ("<!here> @all", "__here_ _all"),
            ("`$(id)`\n~!x", "___id_____x"),
            ("[a](http://a.io)", "_a__http:_/a_io_"),
        ] {
            assert_eq!(inert(name), expected);
        }
    }
}
