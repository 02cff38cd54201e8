//! What was decided, for whoever comes later.

use muster_domain::decisions::{self, Decision, NewDecision};
use muster_domain::{Actor, ApprovalId, Db, PageRequest, Result, TaskId};
use schemars::JsonSchema;
use serde::Deserialize;

use super::overview::{listing, page_of, paged, within};
use super::schema::{Reference, optional_number};
use super::{Action, Report, Tool};

const LISTED: i32 = 20;

/// Records a decision that others should keep to.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordDecision {
    what: String,
    why: String,
    task: Option<Reference>,
    /// The number of the approval that allowed it.
    approval: Option<Reference>,
    workspace: Option<Reference>,
}

impl Tool for RecordDecision {
    const NAME: &str = "record_decision";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let new = NewDecision {
                what: self.what,
                why: self.why,
                task: optional_number("task", self.task)?.map(TaskId).or(caller.task),
                approval: optional_number("approval", self.approval)?.map(ApprovalId),
            };
            let decision =
                decisions::record(&tx, &caller.actor, caller.workspace(&tx, self.workspace).await?, new).await?;
            Ok(Report::success(format!("Decided: {}", decision.what), format!("Recorded as decision {}.", decision.id)))
        })
    }
}

/// Lists the recorded decisions, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListDecisions {
    before: Option<Reference>,
    workspace: Option<Reference>,
}

impl Tool for ListDecisions {
    const NAME: &str = "list_decisions";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let workspace = within(store.db(), &caller.actor, self.workspace).await?;
            let page = decisions::list(store.db(), &caller.actor, workspace, &page_of(LISTED, self.before)?).await?;
            Ok(Report::success("Listed decisions", paged(&page, line)))
        })
    }
}

/// Among the newest that a page holds.
pub(crate) async fn approved_decisions(db: &Db, actor: &Actor) -> Result<String> {
    let page = decisions::list(db, actor, None, &PageRequest::first(i32::MAX)).await?;
    let approved =
        page.items.iter().filter(|decision| decision.approved_by.is_some() && decision.approval_id.is_none());
    Ok(listing(approved.map(line), page.has_more))
}

fn line(Decision { id, what, why, author, approved_by, approval_id, .. }: &Decision) -> String {
    let approved = match (approved_by, approval_id) {
        (Some(name), Some(approval)) => format!("citing #{approval}, which {name} approved"),
        (Some(name), None) => format!("approved by {name}"),
        (None, _) => "not approved".into(),
    };
    format!("{id}. By {author}, {approved}: {what:?} Why: {why:?}")
}
