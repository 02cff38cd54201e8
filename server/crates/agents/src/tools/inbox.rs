//! Reading messages. Only `mark_read` or a reply marks one, so an answer that is lost on its way loses none.

use std::time::Duration;

use muster_domain::messages::{self, Message, MessageFilter, inbox};
use muster_domain::{Error, MessageId, Page, Result, tasks};
use schemars::JsonSchema;
use serde::Deserialize;

use super::overview::{page_of, paged};
use super::schema::{Reference, given, number, optional_number};
use super::{Action, Report, Tool};

pub(super) const LISTED: i32 = 20;
/// A result ends with the message that takes it past this. None is cut.
const ENOUGH_BYTES: usize = 20_000;

/// Reads your unread messages, urgent first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetMessages {
    /// Seconds to wait for one, up to 300.
    wait: Option<u64>,
    /// unread (default), all or sent
    r#box: Option<String>,
    /// A message's id, for its whole thread.
    thread: Option<Reference>,
    before: Option<Reference>,
    workspace: Option<Reference>,
}

impl Tool for GetMessages {
    const NAME: &str = "get_messages";

    fn action(self) -> Action {
        let wait = Duration::from_secs(self.wait.unwrap_or_default());
        Action::waiting_query(!wait.is_zero(), async move |store, caller| {
            let (db, actor, page) = (store.db(), &caller.actor, page_of(LISTED, self.before)?);
            if let Some(id) = optional_number("thread", self.thread)? {
                let message = messages::seen_by(db, actor, MessageId(id)).await?;
                let Some(thread) = message.thread_id else {
                    return Ok(Report::success("Read a message", message.to_string()));
                };
                let filter = MessageFilter { thread: Some(thread), ..MessageFilter::default() };
                return Ok(Report::success("Read a thread", shown(messages::list(db, actor, filter, &page).await?)));
            }
            let workspace = caller.workspace(db, self.workspace).await?;
            let sent =
                MessageFilter { workspace: Some(workspace), sender: Some(actor.party()), ..MessageFilter::default() };
            let output = match given(self.r#box).map(|name| name.trim().to_lowercase()).as_deref() {
                Some("sent") => shown(messages::list(db, actor, sent, &page).await?),
                Some("all") => shown(inbox::received(db, actor, (actor.party(), workspace), false, &page).await?),
                Some("unread") | None => {
                    let mut unread = tokio::select! {
                        biased;
                        unread = inbox::unread(&store, actor, workspace, LISTED as u64, wait) => unread?,
                        free = tasks::await_free(&store, actor, workspace), if !wait.is_zero() => {
                            return free.map(|()| Report::success("Heard of a task", "A task is free. Call task_claim."));
                        }
                    };
                    let has_more = cut(&mut unread) || unread.len() == LISTED as usize;
                    let more = if has_more { " There may be more." } else { "" };
                    let all: String = unread.iter().map(|message| format!("{message}\n")).collect();
                    match caller.run {
                        _ if unread.is_empty() => "No unread messages.".into(),
                        Some(_) => all,
                        None => format!("{all}Reply to each, or pass its id to mark_read.{more}"),
                    }
                }
                Some(_) => return Err(Error::invalid("box", "The box is unread, all or sent.")),
            };
            Ok(Report::success("Read messages", output))
        })
    }
}

/// Marks messages as read.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MarkRead {
    #[schemars(with = "Vec<i64>")]
    ids: Vec<Reference>,
    workspace: Option<Reference>,
}

impl Tool for MarkRead {
    const NAME: &str = "mark_read";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let ids = self.ids.iter().map(|id| number("ids", id).map(MessageId)).collect::<Result<Vec<_>>>()?;
            let (actor, workspace) = (&caller.actor, caller.workspace(&tx, self.workspace).await?);
            let marked = inbox::mark_read(&tx, actor, workspace, Some(&ids)).await?;
            let left = inbox::unread_count(&tx, actor, workspace).await?;
            Ok(Report::success("Marked messages as read", format!("{marked} marked, {left} unread.")))
        })
    }
}

/// Counts your unread messages.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetUnreadCount {
    workspace: Option<Reference>,
}

impl Tool for GetUnreadCount {
    const NAME: &str = "get_unread_count";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let workspace = caller.workspace(store.db(), self.workspace).await?;
            let unread = inbox::unread_count(store.db(), &caller.actor, workspace).await?;
            Ok(Report::success("Counted unread messages", format!("{unread} unread.")))
        })
    }
}

pub(super) fn shown(mut page: Page<Message>) -> String {
    page.has_more |= cut(&mut page.items);
    page.end_cursor = page.items.last().map(|last| last.id.to_string());
    paged(&page, Message::to_string)
}

/// Returns whether any was left out.
fn cut(messages: &mut Vec<Message>) -> bool {
    let (all, mut bytes) = (messages.len(), 0);
    messages.retain(|message| {
        let fits = bytes < ENOUGH_BYTES;
        bytes += message.content.len();
        fits
    });
    messages.len() < all
}
