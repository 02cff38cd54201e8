//! An approval is a single-use question to a person about one exact thing: a commit, a plan, a command, a call
//! to an outside tool, or what an agent needs to know.

mod card;
mod deciders;
mod permits;
mod queries;
mod record;

pub(crate) use card::{card, outcome};
use chrono::Utc;
pub(crate) use deciders::{ask_again, deciders, send_card};
pub(crate) use permits::forget_refused_setups;
pub use permits::{MAX_COMMAND_CHARS, Permit, ask, carry_over, decided, reply_to};
pub use queries::{ApprovalFilter, by_ids, count, find, for_receipts, list, pending_for};
pub(crate) use queries::{task_of, undecidable, was_rejected};
use record::{ActiveModel, Column, Entity};
pub use record::{ApprovalKind, ApprovalStatus, Model as Approval};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter};

use crate::chats::cards;
use crate::events::{self, About, SERVER};
use crate::input::Field;
use crate::pipeline::Plan;
use crate::receipts::{Receipt, looks};
use crate::tasks::{self, Stage, Task};
use crate::workspaces::{self, hosts};
use crate::{Actor, ApprovalId, Db, Error, Json, Result, TaskId, Tx, comments, pipeline};

pub(crate) const COMMENT: Field = Field { name: "comment", label: "comment", max_chars: 50_000 };

#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub approve: bool,
    /// With a rejection, it goes to the agent. For a question, it is the answer.
    pub comment: Option<String>,
    /// Also lets the workspace's commands reach the hosts that this one names, from now on.
    pub always: bool,
}

/// The first decision stands, and any later one is told who made it.
pub async fn decide(tx: &Tx, actor: &Actor, id: ApprovalId, decision: Decision) -> Result<Approval> {
    let asked = seen_by(tx, actor, id).await?;
    if decision.approve {
        let (task, workspace) = (tasks::get(tx, asked.task_id).await?, workspaces::get(tx, asked.workspace_id).await?);
        asked.admit_approval(actor, &task, &workspace)?;
    } else {
        asked.admit_rejection(actor)?;
    }
    settle(tx, actor, id, decision).await
}

/// [`decide`], for words that were meant as an answer, and must not approve anything else.
pub async fn answer(tx: &Tx, actor: &Actor, id: ApprovalId, answer: String) -> Result<Approval> {
    if seen_by(tx, actor, id).await?.kind != ApprovalKind::Question {
        return Err(Error::Conflict(format!("#{id} is not a question. Approve or reject it.")));
    }
    decide(tx, actor, id, Decision { approve: true, comment: Some(answer), always: false }).await
}

/// [`decide`], for an actor whose right to it has been established.
pub(crate) async fn settle(tx: &Tx, actor: &Actor, id: ApprovalId, decision: Decision) -> Result<Approval> {
    let mut comment = COMMENT.optional(decision.comment.as_deref())?;
    let asked = seen_by(tx, actor, id).await?;
    if asked.status != ApprovalStatus::Pending {
        return Err(Error::Conflict(match asked.decided_by {
            Some(decider) => format!("Approval #{id} was already {} by {decider}.", asked.status),
            None => format!("Approval #{id} has expired: its task was cancelled or went back to its agent."),
        }));
    }
    if decision.always && (!decision.approve || asked.hosts.is_empty()) {
        return Err(Error::invalid("always", "Only a command that names its hosts can be approved for always."));
    }
    if asked.kind == ApprovalKind::Question && decision.approve && comment.is_none() {
        return Err(Error::invalid("comment", "This is a question, so write your answer."));
    }
    if let Some(receipt) = asked.receipt_id {
        looks::mark(tx, actor, receipt).await?;
        if !decision.approve {
            comment = comments::with_drafts(tx, actor, asked.task_id, comment).await?;
        }
    }
    let decided = ActiveModel {
        id: Set(id),
        status: Set(if decision.approve { ApprovalStatus::Approved } else { ApprovalStatus::Rejected }),
        decided_by: Set(Some(actor.name().into())),
        decided_at: Set(Some(Utc::now())),
        comment: Set(comment),
        ..Default::default()
    };
    let approval = decided.update(tx.db()).await?;
    cards::close_approval(tx, &approval).await?;
    let task = tasks::get(tx, approval.task_id).await?;
    for host in approval.hosts.iter().filter(|_| decision.always) {
        hosts::grant(tx, actor, task.workspace_id, host.clone(), false).await?;
    }
    let (status, label) = (approval.status, task.label());
    let summary = match approval.kind {
        ApprovalKind::Merge => format!("{status} {label}"),
        ApprovalKind::Plan => format!("{status} the plan for {label}"),
        ApprovalKind::Command | ApprovalKind::Setup | ApprovalKind::Check => format!("{status} a command for {label}"),
        ApprovalKind::Action => format!("{status} a request for {label}"),
        ApprovalKind::Tool => format!("{status} a tool call for {label}"),
        ApprovalKind::Question if decision.approve => format!("answered a question about {label}"),
        ApprovalKind::Question => format!("declined a question about {label}"),
    };
    events::record(tx, About::Task(&task), "approval.decided", actor, summary).await?;
    pipeline::follow_decision(tx, &task, &approval, actor).await?;
    Ok(approval)
}

impl Approval {
    /// The command, with the characters that do not show spelled out.
    pub fn visible_command(&self) -> Option<String> {
        self.command.as_deref().filter(|_| self.kind != ApprovalKind::Question).map(card::visible)
    }

    /// In Markdown.
    pub fn question(&self) -> Option<&str> {
        self.command.as_deref().filter(|_| self.kind == ApprovalKind::Question)
    }

    /// What an agent is told about something that it may not run, if it was rejected.
    pub fn refusal(&self) -> Option<String> {
        let (by, comment) = (self.decided_by.as_deref()?, self.comment.as_deref().unwrap_or_default());
        let what = match self.kind {
            ApprovalKind::Setup => "the set-up",
            ApprovalKind::Check => "the check",
            ApprovalKind::Tool => "the call",
            _ => "the command",
        };
        (self.status == ApprovalStatus::Rejected)
            .then(|| format!("{by} did not allow {what}, so it was not run. {comment}").trim_end().into())
    }

    /// Leave to put a change up as a pull request is no leave to merge it.
    pub(crate) fn allows(&self, delivery: Stage) -> bool {
        self.status == ApprovalStatus::Approved
            && (delivery == Stage::PullRequest || self.key == Stage::Merge.to_string())
    }
}

/// `delivery` is the stage that follows.
pub(crate) async fn ask_to_merge(tx: &Tx, task: &Task, receipt: &Receipt, delivery: Stage) -> Result<Approval> {
    let asked = ActiveModel {
        receipt_id: Set(Some(receipt.id)),
        summary: Set(card::merge_summary(tx, task, receipt, delivery).await?),
        ..about(ApprovalKind::Merge, delivery.to_string())
    };
    let approval = open(tx, task, asked, format!("asks to merge {}", task.label())).await?;
    send_card(tx, task, approval).await
}

/// It is put to nobody yet, since the lead may be the one to decide.
pub(crate) async fn open_for_plan(tx: &Tx, task: &Task, author: &str, plan: Plan) -> Result<Approval> {
    let asked = ActiveModel {
        summary: Set(card::plan_summary(task, author, &plan)),
        plan: Set(Json(Some(plan))),
        ..about(ApprovalKind::Plan, "plan".into())
    };
    open(tx, task, asked, format!("asks to accept a plan for {}", task.label())).await
}

pub(crate) async fn withdraw(tx: &Tx, task: TaskId) -> Result<()> {
    let expired = ActiveModel { status: Set(ApprovalStatus::Expired), ..Default::default() };
    let pending = Column::TaskId.eq(task).and(Column::Status.eq(ApprovalStatus::Pending));
    for approval in Entity::update_many().set(expired).filter(pending).exec_with_returning(tx.db()).await? {
        cards::close_approval(tx, &approval).await?;
    }
    Ok(())
}

fn about(kind: ApprovalKind, key: String) -> ActiveModel {
    ActiveModel {
        kind: Set(kind),
        key: Set(key),
        network: Set(false),
        unconfined: Set(false),
        hosts: Set(Json(Vec::new())),
        plan: Set(Json(None)),
        ..Default::default()
    }
}

async fn open(tx: &Tx, task: &Task, asked: ActiveModel, event: String) -> Result<Approval> {
    let asked = ActiveModel {
        id: Set(ApprovalId(tx.next_number().await?)),
        task_id: Set(task.id),
        workspace_id: Set(task.workspace_id),
        told: Set(Json(None)),
        undecidable: Set(false),
        status: Set(ApprovalStatus::Pending),
        carried_out: Set(false),
        created_at: Set(Utc::now()),
        ..asked
    };
    let approval = asked.insert(tx.db()).await?;
    events::record(tx, About::Task(task), "approval.requested", SERVER, event).await?;
    Ok(approval)
}

async fn seen_by(db: &Db, actor: &Actor, id: ApprovalId) -> Result<Approval> {
    find(db, actor, id).await?.ok_or_else(|| Error::NotFound(format!("There is no approval #{id}.")))
}
