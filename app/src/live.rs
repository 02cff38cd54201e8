//! Word that something has changed on the server. It carries no data: the queries that care read again. The exception is
//! the text that an agent is writing, which is not stored.

use cynic::{Id, QueryFragment, StreamingOperation};
use futures::channel::mpsc::UnboundedSender;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{ById, ByIdFields, schema};

/// Joins whoever hears of changes to the queries on the open page.
#[derive(Clone, Copy, Default)]
pub struct Live {
    /// A page that follows changes has been opened. The public pages do not.
    pub wanted: RwSignal<bool>,
    pub offline: RwSignal<bool>,
    /// The task whose agent is being watched as it writes.
    pub watched: RwSignal<Option<Id>>,
    /// What that agent has written so far, while its turn lasts.
    pub writing: RwSignal<Option<Writing>>,
    listeners: StoredValue<Vec<UnboundedSender<Change>>>,
}

#[derive(Clone, PartialEq)]
pub enum Change {
    /// No telling what: the reader changed something, or the connection was away.
    Anything,
    /// A line was added to the activity log.
    Event {
        kind: String,
        task: Option<Id>,
    },
    /// A task's transcript or live line moved on.
    Progress {
        task: Id,
    },
    Chat,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub struct Writing {
    pub(crate) agent: String,
    pub(crate) text: String,
}

impl Live {
    pub fn announce(self, change: &Change) {
        self.listeners.update_value(|listeners| {
            listeners.retain(|listener| listener.unbounded_send(change.clone()).is_ok());
        });
    }

    pub(crate) fn listen(self, listener: UnboundedSender<Change>) {
        self.listeners.update_value(|listeners| listeners.push(listener));
    }
}

impl Change {
    /// Reads the `data` that one of the [`subscriptions`] sent.
    pub fn from_data(data: &Value) -> Self {
        if let Ok(Events { events }) = Events::deserialize(data) {
            return Self::Event { kind: events.kind, task: events.task_id };
        }
        match Progresses::deserialize(data).map(|data| data.progress) {
            Ok(Progress { task_id: Some(task), .. }) => Self::Progress { task },
            Ok(Progress { rights: false, .. }) => Self::Chat,
            _ => Self::Anything,
        }
    }

    pub(crate) fn is_event(&self) -> bool {
        matches!(self, Self::Event { .. })
    }

    pub(crate) fn moves_a_card(&self) -> bool {
        matches!(self, Self::Event { .. } | Self::Progress { .. })
    }

    /// Whether it is an event of a topic such as `artifact`.
    pub(crate) fn is_about(&self, topic: &str) -> bool {
        matches!(self, Self::Event { kind, .. } if kind.split('.').next() == Some(topic))
    }

    /// Much that is done to a task withdraws its approval, and who may decide one is up to the workspace and the person.
    pub(crate) fn concerns_approvals(&self) -> bool {
        ["approval", "task", "workspace", "person"].into_iter().any(|topic| self.is_about(topic))
    }

    /// An event such as a new agent, person or workspace.
    pub(crate) fn concerns_no_task(&self) -> bool {
        matches!(self, Self::Event { task: None, .. })
    }

    pub(crate) fn concerns_task(&self, id: &Id) -> bool {
        matches!(self, Self::Event { task: Some(task), .. } | Self::Progress { task } if task == id)
    }
}

impl Writing {
    pub fn subscription(task: Id) -> Value {
        json!(StreamingOperation::<Writings, _>::subscription(ById { id: task }))
    }

    /// Reads the `data` that its subscription sent. `None` says that the turn has ended.
    pub fn from_data(data: &Value) -> Option<Self> {
        Writings::deserialize(data).ok().map(|data| data.writing).filter(|writing| !writing.text.is_empty())
    }
}

/// The GraphQL requests that bring word of changes.
pub fn subscriptions() -> [Value; 2] {
    [json!(StreamingOperation::<Events>::subscription(())), json!(StreamingOperation::<Progresses>::subscription(()))]
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Subscription")]
struct Events {
    events: Event,
}

#[derive(QueryFragment)]
struct Event {
    kind: String,
    task_id: Option<Id>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Subscription")]
struct Progresses {
    progress: Progress,
}

#[derive(QueryFragment)]
struct Progress {
    task_id: Option<Id>,
    rights: bool,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Subscription", variables = "ById")]
struct Writings {
    #[arguments(taskId: $id)]
    writing: Writing,
}
