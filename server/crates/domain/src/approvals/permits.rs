//! Asking a person in the middle of a run: for an answer, before a command gets more than the sandbox gives, or before
//! an outside tool is called.

use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::record::{ActiveModel, Column, Entity};
use super::{Approval, ApprovalKind, ApprovalStatus, about, card, open, send_card};
use crate::{ApprovalId, Db, Json, Result, TaskId, Tx, pipeline, tasks};

/// A person has to read all of what they allow.
pub const MAX_COMMAND_CHARS: usize = 3000;

#[derive(Clone, Debug)]
pub struct Permit {
    pub kind: ApprovalKind,
    /// Names the exact thing that is asked for, within its task. The answer holds for that and nothing else.
    pub key: String,
    /// Or the question, or the call.
    pub command: String,
    pub network: bool,
    /// With none, the network means any public host.
    pub hosts: Vec<String>,
    /// The sandbox does not work on this machine.
    pub unconfined: bool,
    /// For a set-up or a check, the commit that it would run on.
    pub commit: Option<String>,
    /// For a set-up, the manifests that have changed.
    pub files: Vec<String>,
}

impl Permit {
    pub fn question(key: String, text: String) -> Self {
        Self::plain(ApprovalKind::Question, key, text)
    }

    /// `call` is the tool with its arguments.
    pub fn tool(key: String, call: String) -> Self {
        Self::plain(ApprovalKind::Tool, key, call)
    }

    pub fn action(key: String, description: String) -> Self {
        Self::plain(ApprovalKind::Action, key, description)
    }

    fn plain(kind: ApprovalKind, key: String, command: String) -> Self {
        let (hosts, files) = (Vec::new(), Vec::new());
        Self { kind, key, command, network: false, hosts, unconfined: false, commit: None, files }
    }
}

/// The task waits, and holds no worker, until a person decides.
pub async fn ask(tx: &Tx, task: TaskId, permit: Permit) -> Result<Approval> {
    let task = tasks::get(tx, task).await?;
    let asked = ActiveModel {
        summary: Set(card::permit_summary(&task, &permit)),
        command: Set(Some(permit.command)),
        network: Set(permit.network),
        hosts: Set(Json(permit.hosts)),
        unconfined: Set(permit.unconfined),
        commit: Set(permit.commit),
        ..about(permit.kind, permit.key)
    };
    let what = match permit.kind {
        ApprovalKind::Question => "has a question about",
        ApprovalKind::Action => "asks for an approval for",
        ApprovalKind::Tool => "asks to call a tool for",
        _ => "asks to run a command for",
    };
    let approval = open(tx, &task, asked, format!("{what} {}", task.label())).await?;
    pipeline::await_decision(tx, &task, task.stage, &approval).await?;
    send_card(tx, &task, approval).await
}

/// What a person has decided about it, if they have.
pub async fn decided(db: &Db, task: TaskId, key: &str) -> Result<Option<Approval>> {
    let asked = Entity::find().filter(Column::TaskId.eq(task)).filter(Column::Key.eq(key));
    let decided = asked.filter(Column::Status.is_in([ApprovalStatus::Approved, ApprovalStatus::Rejected]));
    Ok(decided.order_by_desc(Column::Id).one(db).await?)
}

/// What the agent is told about its question or its request, once that no longer waits.
pub async fn reply_to(db: &Db, task: TaskId, key: &str) -> Result<Option<String>> {
    let asked = Entity::find().filter(Column::TaskId.eq(task)).filter(Column::Key.eq(key)).one(db).await?;
    Ok(asked.and_then(|asked| {
        let (by, words) = (asked.decided_by.unwrap_or_default(), asked.comment.unwrap_or_default());
        match asked.status {
            ApprovalStatus::Pending => None,
            status if asked.kind == ApprovalKind::Action && status != ApprovalStatus::Expired => {
                Some(format!("{by} has {status} it, as #{}. {words}", asked.id).trim_end().into())
            }
            ApprovalStatus::Expired if asked.kind == ApprovalKind::Action => {
                Some("It was withdrawn, and is not approved.".into())
            }
            ApprovalStatus::Approved => Some(format!("{by} answers:\n\n{words}")),
            ApprovalStatus::Rejected => Some(format!("{by} leaves it to you. {words}").trim_end().into()),
            ApprovalStatus::Expired => Some("Nobody answered. If a message follows, go by that.".into()),
        }
    }))
}

/// Records that a decision has been acted on, and what it stands for from now on. An approved set-up may have
/// rewritten a lockfile, and the approval covers what it wrote.
pub async fn carry_over(tx: &Tx, id: ApprovalId, key: String, commit: Option<String>) -> Result<()> {
    let done = ActiveModel { carried_out: Set(true), key: Set(key), commit: Set(commit), ..Default::default() };
    Entity::update_many().set(done).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}

/// For when a person takes a task up again, and may have changed their mind.
pub(crate) async fn forget_refused_setups(tx: &Tx, task: TaskId) -> Result<()> {
    let refused =
        Entity::update_many().filter(Column::TaskId.eq(task)).filter(Column::Status.eq(ApprovalStatus::Rejected));
    refused.filter(Column::Kind.eq(ApprovalKind::Setup)).col_expr(Column::Key, "".into()).exec(tx.db()).await?;
    Ok(())
}
