use async_graphql::{ComplexObject, Context, Enum, ID, InputObject, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::approvals::{self, ApprovalFilter, Decision};
use muster_domain::{ApprovalId, PageRequest, ReceiptId, Result, TaskId, WorkspaceId, pipeline};

use crate::batch::{Batched, Loader};
use crate::context::{Call, known, sought};
use crate::markdown;
use crate::page::PageInfo;
use crate::receipts::Receipt;
use crate::tasks::Task;

#[derive(Default)]
pub(crate) struct ApprovalQuery;

#[Object]
impl ApprovalQuery {
    async fn approval(&self, ctx: &Context<'_>, id: ID) -> Result<Option<Approval>> {
        Ok(approvals::find(ctx.db(), ctx.actor()?, sought(&id, ApprovalId)).await?.map(Batched::alone).map(Approval))
    }

    /// Newest first.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    #[allow(clippy::too_many_arguments, reason = "they are the field's")]
    async fn approvals(
        &self,
        ctx: &Context<'_>,
        status: Option<ApprovalStatus>,
        workspace_id: Option<ID>,
        #[graphql(desc = "Only those that wait, and that the caller may approve.")] mine: Option<bool>,
        #[graphql(desc = "Only those that no longer wait.")] decided: Option<bool>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<ApprovalConnection> {
        let filter = ApprovalFilter {
            status: status.map(Into::into),
            workspace: workspace_id.map(|id| sought(&id, WorkspaceId)),
            mine: mine.unwrap_or_default(),
            decided: decided.unwrap_or_default(),
        };
        let page = approvals::list(ctx.db(), ctx.actor()?, filter, &PageRequest { first, after }).await?;
        let page_info = PageInfo::of(&page);
        Ok(ApprovalConnection { nodes: Batched::all(page.items).map(Approval).collect(), page_info, filter })
    }
}

#[derive(Default)]
pub(crate) struct ApprovalMutation;

#[Object]
impl ApprovalMutation {
    async fn decide_approval(&self, ctx: &Context<'_>, input: DecideApprovalInput) -> Result<Approval> {
        let DecideApprovalInput { id, approve, comment, always } = input;
        let decision = Decision { approve, comment, always: always.unwrap_or_default() };
        let decide =
            ctx.write(async move |tx, actor| approvals::decide(&tx, &actor, known(&id, "approval")?, decision).await);
        decide.await.map(Batched::alone).map(Approval)
    }
}

#[derive(InputObject)]
struct DecideApprovalInput {
    id: ID,
    approve: bool,
    /// It goes to the agent with a rejection. For a question, it is the answer.
    comment: Option<String>,
    /// For a command that names hosts: also lets the workspace's commands reach those from now on.
    always: Option<bool>,
}

pub(crate) struct Approval(Batched<approvals::Approval, Loaders>);

#[derive(Default)]
struct Loaders {
    task: Loader<TaskId, Task>,
    receipt: Loader<ReceiptId, Receipt>,
}

#[Object]
impl Approval {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn number(&self) -> i64 {
        self.0.id.0
    }

    async fn status(&self) -> ApprovalStatus {
        self.0.status.into()
    }

    async fn kind(&self) -> ApprovalKind {
        self.0.kind.into()
    }

    /// For the kind PLAN.
    async fn plan(&self) -> Option<Plan> {
        self.0.plan.as_ref().map(Plan::from)
    }

    /// The hosts that a command asks to reach. With none and `unconfined` false, it asks for any public host.
    async fn hosts(&self) -> &[String] {
        &self.0.hosts
    }

    /// The command would run outside the sandbox, which does not work on this machine.
    async fn unconfined(&self) -> bool {
        self.0.unconfined
    }

    /// What is asked, as plain text. For a merge it starts with `Merge` or `Push to a pull request`, and has the check
    /// result. For a command, a set-up or a check, the whole command follows the first empty line.
    async fn summary(&self) -> &str {
        &self.0.summary
    }

    async fn task(&self, ctx: &Context<'_>) -> Result<Option<&Task>> {
        self.own_task(ctx).await.map(Some)
    }

    /// For a command, a set-up, a check or a tool call, with the characters that do not show spelled out.
    async fn command(&self) -> Option<String> {
        self.0.visible_command()
    }

    /// For the kind QUESTION. Approve it with the answer as the comment, or reject it to leave it to the agent.
    async fn question_html(&self) -> Option<String> {
        self.0.question().map(markdown::to_html)
    }

    /// Why the caller may not approve or answer it, as a sentence. Null if they may.
    async fn why_not(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        let (task, workspace) = self.own_task(ctx).await?.records(ctx.db()).await?;
        Ok(self.0.admit_approval(ctx.actor()?, task, workspace).err().map(|refusal| refusal.to_string()))
    }

    /// An approver may turn down their own task, also where approving it takes a second person.
    async fn may_reject(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(self.0.admit_rejection(ctx.actor()?).is_ok())
    }

    async fn receipt(&self, ctx: &Context<'_>) -> Result<Option<&Receipt>> {
        let Some(id) = self.0.receipt_id else { return Ok(None) };
        let load = || Receipt::by_ids(ctx.db(), self.0.keys(|approval| approval.receipt_id));
        self.0.loaders().receipt.optional(id, load).await
    }

    /// A username or, for a plan, perhaps the lead's name.
    async fn decided_by(&self) -> Option<&str> {
        self.0.decided_by.as_deref()
    }

    async fn decided_at(&self) -> Option<DateTime<Utc>> {
        self.0.decided_at
    }

    async fn comment(&self) -> Option<&str> {
        self.0.comment.as_deref()
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}

impl Approval {
    async fn own_task(&self, ctx: &Context<'_>) -> Result<&Task> {
        let load = || Task::by_ids(ctx.db(), self.0.keys(|approval| [approval.task_id]));
        self.0.loaders().task.one(self.0.task_id, load).await
    }

    pub(crate) fn keyed<K>(records: Vec<approvals::Approval>, key: fn(&approvals::Approval) -> K) -> Vec<(K, Self)> {
        Batched::all(records).map(|approval| (key(&approval), Self(approval))).collect()
    }
}

#[derive(SimpleObject)]
struct Plan {
    html: String,
    /// Accepting the plan creates these as subtasks.
    tasks: Vec<PlannedTask>,
    /// They land on one feature branch, and reach the target together.
    share_branch: bool,
}

#[derive(SimpleObject)]
struct PlannedTask {
    title: String,
    description_html: String,
    role: String,
    files: Vec<String>,
    /// The places in the list, from 1, of the tasks that have to be complete first.
    after: Vec<usize>,
}

impl From<&pipeline::Plan> for Plan {
    fn from(plan: &pipeline::Plan) -> Self {
        let tasks = plan.tasks.iter().map(|task| PlannedTask {
            title: task.title.clone(),
            description_html: markdown::to_html(&task.description),
            role: task.role(),
            files: task.files.clone(),
            after: task.after.clone(),
        });
        Self { html: markdown::to_html(&plan.text), tasks: tasks.collect(), share_branch: plan.share_branch }
    }
}

#[derive(SimpleObject)]
#[graphql(complex)]
struct ApprovalConnection {
    nodes: Vec<Approval>,
    page_info: PageInfo,
    #[graphql(skip)]
    filter: ApprovalFilter,
}

#[ComplexObject]
impl ApprovalConnection {
    async fn total_count(&self, ctx: &Context<'_>) -> Result<u64> {
        approvals::count(ctx.db(), ctx.actor()?, self.filter).await
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "approvals::ApprovalStatus")]
enum ApprovalStatus {
    Pending,
    Approved,
    Rejected,
    Expired,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "approvals::ApprovalKind")]
enum ApprovalKind {
    /// A commit, to be merged or put up as a pull request.
    Merge,
    Plan,
    /// One that an agent wants to run.
    Command,
    /// The workspace's set-up command, on manifests that a task has changed or outside the sandbox.
    Setup,
    /// The workspace's check command, outside the sandbox.
    Check,
    /// An agent's call to a tool of an outside server.
    Tool,
    /// Something that an agent describes in its own words. Muster carries nothing out for it.
    Action,
    /// An agent's. Anyone who may work can answer it.
    Question,
}
