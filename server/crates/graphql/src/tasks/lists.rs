use async_graphql::resolver_utils::EnumType;
use async_graphql::{ComplexObject, Context, ID, InputObject, Object, SimpleObject};
use futures::future::try_join_all;
use muster_domain::tasks::{self, Status, TaskFilter};
use muster_domain::{AgentId, PageRequest, PersonId, Result, TaskId, WorkspaceId};

use super::{Priority, Task, TaskStatus};
use crate::context::{Call, sought};
use crate::limits;
use crate::page::PageInfo;

#[derive(Default)]
pub(crate) struct TaskQuery;

#[Object]
impl TaskQuery {
    /// A task's id is its number.
    async fn task(&self, ctx: &Context<'_>, id: ID) -> Result<Option<Task>> {
        Ok(tasks::find(ctx.db(), ctx.actor()?, sought(&id, TaskId)).await?.map(Task::from))
    }

    /// Newest first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    #[allow(clippy::too_many_arguments, reason = "they are the field's")]
    async fn tasks(
        &self,
        ctx: &Context<'_>,
        workspace_id: Option<ID>,
        status: Option<TaskStatus>,
        #[graphql(desc = "Words that all occur in the title, the description or the labels; or a number.")]
        search: Option<String>,
        label: Option<String>,
        agent_id: Option<ID>,
        #[graphql(desc = "That of its agent.")] role: Option<String>,
        #[graphql(desc = "One of its agent's or, while it has none, one of its labels.")] capability: Option<String>,
        owner_id: Option<ID>,
        priority: Option<Priority>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<TaskConnection> {
        let workspace = workspace_id.map(|id| sought(&id, WorkspaceId));
        let filter = BoardFilter { search, label, agent_id, owner_id, priority }.into();
        let filter = TaskFilter { workspace, status: status.map(Into::into), role, capability, ..filter };
        let request = PageRequest { first, after };
        let page = tasks::list(ctx.db(), ctx.actor()?, &filter, &request).await?;
        let is_all = request.after.is_none() && !page.has_more;
        let total = if is_all { Total::Known(page.items.len() as i64) } else { Total::Of(filter) };
        Ok(TaskConnection { page_info: PageInfo::of(&page), nodes: Task::all(page.items).collect(), total })
    }
}

#[derive(SimpleObject)]
#[graphql(complex)]
struct TaskConnection {
    nodes: Vec<Task>,
    page_info: PageInfo,
    #[graphql(skip)]
    total: Total,
}

enum Total {
    Known(i64),
    /// Counted only when asked for.
    Of(TaskFilter),
}

#[ComplexObject]
impl TaskConnection {
    async fn total_count(&self, ctx: &Context<'_>) -> Result<i64> {
        match &self.total {
            Total::Known(count) => Ok(*count),
            Total::Of(filter) => tasks::count(ctx.db(), ctx.actor()?, filter).await,
        }
    }
}

/// As for `tasks`.
#[derive(Default, InputObject)]
pub(crate) struct BoardFilter {
    search: Option<String>,
    label: Option<String>,
    agent_id: Option<ID>,
    owner_id: Option<ID>,
    priority: Option<Priority>,
}

impl From<BoardFilter> for TaskFilter {
    fn from(BoardFilter { search, label, agent_id, owner_id, priority }: BoardFilter) -> Self {
        let given = |text: &String| !text.trim().is_empty();
        Self {
            search: search.filter(given),
            label: label.filter(given),
            agent: agent_id.map(|id| sought(&id, AgentId)),
            owner: owner_id.map(|id| sought(&id, PersonId)),
            priority: priority.map(Into::into),
            ..Self::default()
        }
    }
}

#[derive(SimpleObject)]
pub(crate) struct TaskCount {
    status: TaskStatus,
    count: i64,
}

impl From<(Status, i64)> for TaskCount {
    fn from((status, count): (Status, i64)) -> Self {
        Self { status: status.into(), count }
    }
}

#[derive(SimpleObject)]
pub(crate) struct BoardColumn {
    status: TaskStatus,
    tasks: TaskConnection,
}

impl BoardColumn {
    /// The cards of all columns make one batch, and an empty column costs no query.
    pub(crate) async fn all(
        ctx: &Context<'_>,
        filter: &TaskFilter,
        counts: &[(Status, i64)],
        first: Option<i32>,
    ) -> Result<Vec<Self>> {
        let columns = counts.iter().map(|&(status, count)| Self::read(ctx, filter, status, count, first));
        let (mut columns, cards): (Vec<_>, Vec<_>) = try_join_all(columns).await?.into_iter().unzip();
        let lengths: Vec<_> = cards.iter().map(Vec::len).collect();
        let mut cards = Task::all(cards.into_iter().flatten().collect());
        for (column, length) in columns.iter_mut().zip(lengths) {
            column.tasks.nodes.extend(cards.by_ref().take(length));
        }
        Ok(columns)
    }

    pub(crate) fn cost(first: Option<i32>, card: usize) -> usize {
        limits::times(TaskStatus::items().len(), limits::page_cost(first, card))
    }

    /// The column without its cards, and the records for them.
    async fn read(
        ctx: &Context<'_>,
        filter: &TaskFilter,
        status: Status,
        count: i64,
        first: Option<i32>,
    ) -> Result<(Self, Vec<tasks::Task>)> {
        let (page_info, records) = if count == 0 {
            Default::default()
        } else {
            let filter = TaskFilter { status: Some(status), ..filter.clone() };
            let page = tasks::list(ctx.db(), ctx.actor()?, &filter, &PageRequest { first, after: None }).await?;
            (PageInfo::of(&page), page.items)
        };
        let tasks = TaskConnection { nodes: Vec::new(), page_info, total: Total::Known(count) };
        Ok((Self { status: status.into(), tasks }, records))
    }
}
