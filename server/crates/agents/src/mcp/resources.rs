//! What a client can read without a tool, and be told about when it changes.

use std::collections::BTreeSet;
use std::future::ready;
use std::str::FromStr;

use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use muster_domain::events::{self, Event};
use muster_domain::{Actor, Db, PageRequest, Result, Store, TaskId, tasks, workspaces};
use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceTemplate};
use serde_json::json;

use super::Visitor;
use crate::tools;

const TEAM: &str = "memory:///team";
const TASKS: &str = "memory:///tasks";
const PATTERNS: &str = "memory:///patterns";
const TASK: &str = "tasks:///";
const WORKSPACES_SHOWN: i32 = 10;
/// Events that have piled up lead to one notice for each resource.
const EVENTS_AT_ONCE: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Uri {
    Team,
    Tasks,
    Patterns,
    Task(TaskId),
}

pub(super) fn list() -> Vec<Resource> {
    [
        (TEAM, "team", "The agents and what they are on"),
        (TASKS, "tasks", "The open tasks"),
        (PATTERNS, "patterns", "The decisions that a person has approved"),
    ]
    .map(|(uri, name, about)| Resource::new(uri, name).with_description(about).with_mime_type("text/plain"))
    .into()
}

pub(super) fn templates() -> Vec<ResourceTemplate> {
    vec![
        ResourceTemplate::new(format!("{TASK}{{id}}"), "task")
            .with_description("One task, by its number")
            .with_mime_type("text/plain"),
    ]
}

pub(super) async fn changes(
    store: Store,
    visitor: Visitor,
    uris: Vec<(Uri, String)>,
) -> Result<BoxStream<'static, String>> {
    let events = events::follow(store.clone(), visitor.reader(store.db()).await?, None).await?;
    let changed =
        events.try_ready_chunks(EVENTS_AT_ONCE).take_while(|events| ready(events.is_ok())).map(move |events| {
            let events = events.unwrap_or_default();
            let touched = uris.iter().filter(|(uri, _)| events.iter().any(|event| uri.is_changed_by(event)));
            touched.map(|(_, text)| text.clone()).collect::<BTreeSet<_>>()
        });
    let still_allowed = move |_: &BTreeSet<String>| {
        let (store, visitor) = (store.clone(), visitor.clone());
        async move { visitor.again(store.db()).await.is_ok() }
    };
    Ok(changed.filter(|uris| ready(!uris.is_empty())).take_while(still_allowed).flat_map(stream::iter).boxed())
}

impl Uri {
    pub(super) async fn read(self, db: &Db, actor: &Actor) -> Result<String> {
        match self {
            Self::Team => {
                let mut teams = Vec::new();
                for workspace in workspaces::list(db, actor, &PageRequest::first(WORKSPACES_SHOWN)).await?.items {
                    teams.push(format!(
                        "Workspace {}\n{}",
                        workspace.slug,
                        tools::team(db, actor, workspace.id).await?
                    ));
                }
                Ok(teams.join("\n\n"))
            }
            Self::Tasks => tools::open_tasks(db, actor, None).await,
            Self::Patterns => tools::approved_decisions(db, actor).await,
            Self::Task(id) => tools::describe_task(db, &tasks::seen_by(db, actor, id).await?).await,
        }
    }

    fn is_changed_by(self, event: &Event) -> bool {
        match self {
            Self::Team => event.task_id.is_some() || event.kind.starts_with("agent."),
            Self::Tasks => event.task_id.is_some(),
            Self::Patterns => event.kind.starts_with("decision."),
            Self::Task(id) => event.task_id == Some(id),
        }
    }
}

impl FromStr for Uri {
    type Err = ErrorData;

    fn from_str(uri: &str) -> Result<Self, ErrorData> {
        match (uri, uri.strip_prefix(TASK).map(str::parse)) {
            (TEAM, _) => Ok(Self::Team),
            (TASKS, _) => Ok(Self::Tasks),
            (PATTERNS, _) => Ok(Self::Patterns),
            (_, Some(Ok(id))) => Ok(Self::Task(id)),
            _ => Err(ErrorData::resource_not_found("There is no such resource.", Some(json!({ "uri": uri })))),
        }
    }
}
