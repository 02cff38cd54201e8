//! What was spent, read from the tallies.

use std::collections::HashMap;
use std::hash::Hash;
use std::str::FromStr;

use chrono::{DateTime, Days, NaiveDate, Utc};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, Condition, EntityTrait, Order, QueryFilter};

use super::caps::{self, Cap};
use super::tally::{self, Column, Entity};
use super::{Call, Period, Scope, Spend, call};
use crate::{Actor, AgentId, Db, Page, PageRequest, Reach, Result, Right, TaskId, WorkspaceId};

const DAYS: u64 = 30;

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub today: Spend,
    pub month: Spend,
    /// The last thirty, oldest first.
    pub days: Vec<(NaiveDate, Spend)>,
    /// This month, the dearest first.
    pub agents: Vec<(AgentId, Spend)>,
    /// This month, the dearest first.
    pub models: Vec<(String, Spend)>,
}

/// Someone who does not see every workspace gets the sums of their own, and none by agent or model.
pub async fn report(db: &Db, actor: &Actor) -> Result<Report> {
    actor.require(Right::View)?;
    let now = Utc::now();
    let days: Vec<_> = (0..DAYS).rev().map(|ago| now - Days::new(ago)).collect();
    let month = Period::Month.span(now);
    let spans = Column::Span.is_in(days.iter().map(|&day| Period::Day.span(day)).chain([month.clone()]));
    let wanted = match actor.reach().ids() {
        Some(ids) => Column::Scope
            .eq(Scope::Workspace)
            .and(spans)
            .and(Column::Subject.is_in(ids.iter().map(ToString::to_string))),
        None => (Column::Scope.eq(Scope::Everything).and(spans))
            .or(Column::Scope.is_in([Scope::Agent, Scope::Model]).and(Column::Span.eq(&month))),
    };
    let mut tallies = Entity::find().filter(wanted).all(db).await?;
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.spend().counted()));
    let of = |scope| tallies.iter().filter(move |tally| tally.scope == scope && tally.calls > 0);
    let all = |period: Period, at: DateTime<Utc>| {
        let span = period.span(at);
        of(Scope::Everything)
            .chain(of(Scope::Workspace))
            .filter(|tally| tally.span == span)
            .map(tally::Model::spend)
            .sum()
    };
    Ok(Report {
        today: all(Period::Day, now),
        month: all(Period::Month, now),
        days: days.iter().map(|&day| (day.date_naive(), all(Period::Day, day))).collect(),
        agents: of(Scope::Agent).filter_map(|tally| Some((tally.subject.parse().ok()?, tally.spend()))).collect(),
        models: of(Scope::Model).map(|tally| (tally.subject.clone(), tally.spend())).collect(),
    })
}

/// [`caps::list`], each with what it has used now. One that is for each of a kind has no use of its own, and the use
/// of one that spans workspaces is only for those who see them all.
pub async fn overview(db: &Db, actor: &Actor) -> Result<Vec<(Cap, Option<Spend>)>> {
    let (caps, now, sees_all) = (caps::list(db, actor).await?, Utc::now(), *actor.reach() == Reach::All);
    let shows_use = |cap: &Cap| match cap.scope {
        Scope::Everything => sees_all,
        Scope::Agent => sees_all && cap.subject != caps::EACH,
        _ => cap.subject != caps::EACH,
    };
    let key = |cap: &Cap| shows_use(cap).then(|| cap.account().key(now));
    let wanted = caps.iter().filter_map(key).fold(Condition::any(), |any, key| any.add(tally::is(&key)));
    let tallies = Entity::find().filter(wanted).all(db).await?;
    let used = |key| tallies.iter().find(|tally| tally.is(&key)).map(tally::Model::spend).unwrap_or_default();
    Ok(caps.into_iter().map(|cap| (key(&cap).map(used), cap)).map(|(spend, cap)| (cap, spend)).collect())
}

/// Those that have made no call are left out.
pub async fn of_tasks(db: &Db, tasks: &[TaskId]) -> Result<HashMap<TaskId, Spend>> {
    spent_by(db, Scope::Task, Period::Total, tasks).await
}

/// In the present day or month.
pub async fn of_workspaces(db: &Db, workspaces: &[WorkspaceId], period: Period) -> Result<HashMap<WorkspaceId, Spend>> {
    spent_by(db, Scope::Workspace, period, workspaces).await
}

/// This month, in every workspace.
pub async fn of_agents(db: &Db, actor: &Actor, agents: &[AgentId]) -> Result<HashMap<AgentId, Spend>> {
    actor.require(Right::Administer)?;
    spent_by(db, Scope::Agent, Period::Month, agents).await
}

async fn spent_by<K: FromStr + ToString + Eq + Hash>(
    db: &Db,
    scope: Scope,
    period: Period,
    ids: &[K],
) -> Result<HashMap<K, Spend>> {
    let in_period = Entity::find().filter(Column::Scope.eq(scope)).filter(Column::Span.eq(period.span(Utc::now())));
    let tallies = in_period.filter(Column::Subject.is_in(ids.iter().map(K::to_string))).all(db).await?;
    Ok(tallies.iter().filter_map(|tally| Some((tally.subject.parse().ok()?, tally.spend()))).collect())
}

/// Newest first.
pub async fn calls_of_task(db: &Db, task: TaskId, page: &PageRequest) -> Result<Page<Call>> {
    let calls = call::Entity::find().filter(call::Column::TaskId.eq(task));
    page.fetch(db, calls, (call::Column::Id, Order::Desc), |call| call.id).await
}
