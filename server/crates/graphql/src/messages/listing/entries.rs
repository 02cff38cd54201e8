//! The words for each kind of record.

use muster_domain::agents::Agent;
use muster_domain::decisions::Decision;
use muster_domain::messages::channels::Channel;
use muster_domain::messages::inbox::Inbox;
use muster_domain::messages::threads::Thread;
use muster_domain::messages::{Kind, Message};
use muster_domain::tasks::Priority;
use muster_domain::{Actor, Right};

use crate::entry::{Entry, count, excerpt, some_of};

const TITLE_CHARS: usize = 120;
const TEXT_CHARS: usize = 240;
const STOPPED: &str = "Stopped at the hop limit: agents had answered each other for too long, so nobody got it.";

pub(super) fn message(message: &Message) -> Entry {
    let (title, text) = match message.subject.as_str() {
        "" => (excerpt(&message.content, TITLE_CHARS), None),
        subject => (subject.into(), Some(excerpt(&message.content, TEXT_CHARS))),
    };
    let urgency = match message.priority {
        Priority::Urgent => Some("Urgent"),
        Priority::High => Some("High priority"),
        Priority::Medium | Priority::Low => None,
    };
    Entry {
        id: message.id.into(),
        opens: Some("message"),
        title,
        flags: message.unanswered.then_some("Unanswered").into_iter().chain(urgency).map(Into::into).collect(),
        text,
        problem: message.stopped.then(|| STOPPED.into()),
        notes: vec![route(message), kind(message).into()],
        task_id: message.task_id.map(Into::into),
        time: Some(message.created_at),
        ..Entry::default()
    }
}

/// It opens at its last message.
pub(super) fn thread(thread: &Thread, last: &Message) -> Entry {
    let unanswered = (thread.unanswered > 0).then(|| count(thread.unanswered, "unanswered request"));
    Entry {
        title: thread.subject.clone(),
        flags: Vec::from_iter(unanswered),
        text: Some(excerpt(&last.content, TEXT_CHARS)).filter(|text| *text != thread.subject),
        notes: vec![route(last), count(thread.length, "message")],
        ..message(last)
    }
}

pub(super) fn channel<'a>(channel: &Channel, subscribers: impl Iterator<Item = &'a Agent>) -> Entry {
    let names: Vec<_> = subscribers.map(|agent| agent.name.clone()).collect();
    Entry {
        id: channel.id.into(),
        opens: Some("channel"),
        title: channel.label(),
        notes: vec![count(channel.posts, "post"), count(names.len() as i64, "subscriber")],
        chips: some_of(names),
        ..Entry::default()
    }
}

pub(super) fn inbox(inbox: &Inbox, reader: String) -> Entry {
    let kind = if inbox.reader.person().is_some() { "Person" } else { "Agent" };
    Entry {
        id: inbox_id(inbox).into(),
        opens: Some("inbox"),
        title: reader,
        flags: Vec::from_iter((inbox.unread > 0).then(|| format!("{} unread", inbox.unread))),
        problem: inbox.problem.clone(),
        notes: [kind].into_iter().chain((inbox.unread == 0).then_some("Nothing unread")).map(Into::into).collect(),
        ..Entry::default()
    }
}

pub(super) fn inbox_id(inbox: &Inbox) -> String {
    format!("{}-{}", inbox.workspace_id, inbox.reader)
}

pub(super) fn decision(decision: &Decision, reader: &Actor) -> Entry {
    let approval = match (&decision.approved_by, decision.approval_id) {
        (Some(name), Some(id)) => format!("Cites approval #{id}, by {name}"),
        (Some(name), None) => format!("Approved by {name}"),
        (None, _) => "Not approved".into(),
    };
    Entry {
        id: decision.id.into(),
        title: decision.what.clone(),
        text: Some(decision.why.clone()),
        notes: vec![format!("Decided by {}", decision.author), approval],
        task_id: decision.task_id.map(Into::into),
        time: Some(decision.created_at),
        action: (decision.approved_by.is_none() && reader.may(Right::Approve)).then_some("Approve"),
        ..Entry::default()
    }
}

pub(super) fn route(message: &Message) -> String {
    format!("{} → {}", message.sender, message.address)
}

pub(super) fn kind(message: &Message) -> &'static str {
    match message.kind {
        Kind::Direct => "Direct",
        Kind::Request => "Request",
        Kind::Response => "Response",
        Kind::Notification => "Notification",
    }
}
