//! What was spent, read from the tallies.

use std::collections::HashMap;

use chrono::{DateTime, Days, NaiveDate, Utc};
use sea_orm::{ColumnTrait, Condition, EntityTrait, Order, QueryFilter};

use super::caps::{self, Cap};
use super::tally::{self, Column, Entity};
use super::{Call, Period, Scope, Spend, call};
use crate::{Actor, AgentId, Db, Page, PageRequest, Result, Right, TaskId};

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

pub async fn report(db: &Db, actor: &Actor) -> Result<Report> {
    actor.require(Right::View)?;
    let now = Utc::now();
    let days: Vec<_> = (0..DAYS).rev().map(|ago| now - Days::new(ago)).collect();
    let month = Period::Month.span(now);
    let spans = days.iter().map(|&day| Period::Day.span(day)).chain([month.clone()]);
    let wanted = Condition::any()
        .add(Condition::all().add(Column::Scope.eq(Scope::Everything)).add(Column::Span.is_in(spans)))
        .add(Condition::all().add(Column::Scope.is_in([Scope::Agent, Scope::Model])).add(Column::Span.eq(&month)));
    let mut tallies = Entity::find().filter(wanted).all(db).await?;
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.spend().counted()));
    let of = |scope| tallies.iter().filter(move |tally| tally.scope == scope && tally.calls > 0);
    let all = |period: Period, at: DateTime<Utc>| {
        of(Scope::Everything).find(|tally| tally.span == period.span(at)).map(tally::Model::spend).unwrap_or_default()
    };
    Ok(Report {
        today: all(Period::Day, now),
        month: all(Period::Month, now),
        days: days.iter().map(|&day| (day.date_naive(), all(Period::Day, day))).collect(),
        agents: of(Scope::Agent).filter_map(|tally| Some((tally.subject.parse().ok()?, tally.spend()))).collect(),
        models: of(Scope::Model).map(|tally| (tally.subject.clone(), tally.spend())).collect(),
    })
}

/// [`caps::list`], each with what it has used now. One that is for each of a kind has no use of its own.
pub async fn overview(db: &Db, actor: &Actor) -> Result<Vec<(Cap, Option<Spend>)>> {
    let (caps, now) = (caps::list(db, actor).await?, Utc::now());
    let key = |cap: &Cap| (cap.scope == Scope::Everything || cap.subject != caps::EACH).then(|| cap.account().key(now));
    let wanted = caps.iter().filter_map(key).fold(Condition::any(), |any, key| any.add(tally::is(&key)));
    let tallies = Entity::find().filter(wanted).all(db).await?;
    let used = |key| tallies.iter().find(|tally| tally.is(&key)).map(tally::Model::spend).unwrap_or_default();
    Ok(caps.into_iter().map(|cap| (key(&cap).map(used), cap)).map(|(spend, cap)| (cap, spend)).collect())
}

/// Those that have made no call are left out.
pub async fn of_tasks(db: &Db, tasks: &[TaskId]) -> Result<HashMap<TaskId, Spend>> {
    let of_tasks = Entity::find().filter(Column::Scope.eq(Scope::Task)).filter(Column::Span.eq(""));
    let tallies = of_tasks.filter(Column::Subject.is_in(tasks.iter().map(TaskId::to_string))).all(db).await?;
    Ok(tallies.iter().filter_map(|tally| Some((tally.subject.parse().ok()?, tally.spend()))).collect())
}

/// Newest first.
pub async fn calls_of_task(db: &Db, task: TaskId, page: &PageRequest) -> Result<Page<Call>> {
    let calls = call::Entity::find().filter(call::Column::TaskId.eq(task));
    page.fetch(db, calls, (call::Column::Id, Order::Desc), |call| call.id).await
}
