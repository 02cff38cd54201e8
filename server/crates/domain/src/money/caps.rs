//! Hard limits on spending, in money, in tokens or in both.

pub use record::Model as Cap;
use record::{Column, Entity};
use sea_orm::{ColumnTrait, Condition, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};

use super::account::Account;
use super::{Dollars, Payer, Period, Scope, Spend};
use crate::events::{self, About};
use crate::jobs::{self, Change};
use crate::tasks::Task;
use crate::{
    Actor, AgentId, Db, Error, PersonId, Reach, Result, Revision, Right, TaskId, Tx, WorkspaceId, agents, people,
    tasks, workspaces,
};

/// The subject of a cap that holds for each task, agent, person or workspace without one of its own.
pub const EACH: i64 = 0;

/// All but those of single tasks, and of the people and workspaces that are not the actor's to see.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<Cap>> {
    actor.require(Right::View)?;
    let listed = Condition::any().add(Column::Scope.ne(Scope::Task)).add(Column::Subject.eq(EACH));
    let mut caps = Entity::find().filter(listed).order_by_asc(Column::Subject).all(db).await?;
    let agents = agents::list(db, actor).await?;
    caps.retain(|cap| match cap.scope {
        _ if cap.subject == EACH => true,
        Scope::Agent => agents.iter().any(|agent| agent.id.0 == cap.subject),
        Scope::Person => cap.subject == actor.person().0 || *actor.reach() == Reach::All,
        Scope::Workspace => actor.sees(WorkspaceId(cap.subject)),
        _ => true,
    });
    caps.sort_by_key(|cap| (cap.scope, cap.subject, cap.period));
    Ok(caps)
}

/// What holds for each of the tasks, whether it is their own or the one for each task.
pub async fn of_tasks(db: &Db, tasks: &[TaskId]) -> Result<Vec<Cap>> {
    let subjects = tasks.iter().map(|id| id.0).chain([EACH]);
    let caps =
        Entity::find().filter(Column::Scope.eq(Scope::Task)).filter(Column::Subject.is_in(subjects)).all(db).await?;
    Ok(tasks
        .iter()
        .map(|id| in_force(Account { scope: Scope::Task, subject: id.0, period: Period::Total }, &caps))
        .collect())
}

/// Likewise for workspaces, each of which has a daily and a monthly one. Those without an amount are left out.
pub async fn of_workspaces(db: &Db, workspaces: &[WorkspaceId]) -> Result<Vec<Cap>> {
    let (scope, caps) = (Scope::Workspace, Entity::find().filter(Column::Scope.eq(Scope::Workspace)).all(db).await?);
    let accounts =
        workspaces.iter().flat_map(|id| scope.periods().iter().map(|&period| Account { scope, subject: id.0, period }));
    Ok(accounts.map(|account| in_force(account, &caps)).filter(|cap| cap.amounts().is_some()).collect())
}

/// Replaces the cap, and with neither amount removes it. Work that it had stopped goes on.
///
/// One task's cap is for whoever may approve. All others are for admins.
pub async fn set(tx: &Tx, actor: &Actor, cap: Cap, revision: Option<&str>) -> Result<()> {
    let of_one_task = cap.scope == Scope::Task && cap.subject != EACH;
    actor.require(if of_one_task { Right::Govern } else { Right::Administer })?;
    let task = if of_one_task { Some(tasks::seen_by(tx, actor, TaskId(cap.subject)).await?) } else { None };
    if !cap.scope.periods().contains(&cap.period) {
        return Err(Error::invalid("period", "A task's cap is for its whole life. Any other is for a day or a month."));
    }
    // A form may have shown the cap as it is stored, or with what it takes from the one for each.
    let caps = Entity::find()
        .filter(Column::Scope.eq(cap.scope))
        .filter(Column::Subject.is_in([cap.subject, EACH]))
        .all(tx.db())
        .await?;
    if !caps.iter().any(|own| own.account() == cap.account() && own.revision().admit(revision, "").is_ok()) {
        in_force(cap.account(), &caps).revision().admit(revision, "this cap")?;
    }
    let summary = match cap.amounts() {
        Some(amounts) => format!("set {} to {amounts}", cap.name(tx).await?),
        None => format!("removed {}", cap.name(tx).await?),
    };
    let about = cap.about(task.as_ref());
    store(tx, cap, "tokens").await?;
    jobs::announce(tx, Change::Caps).await?;
    events::record(tx, about, "cap.changed", actor, summary).await
}

/// Raises the cap that stops a task, or else its own: to an amount of money, or else to twice what it is. Returns the
/// task, and what was done in words that go on from "raised".
pub async fn raise_for(tx: &Tx, actor: &Actor, id: TaskId, dollars: Option<Dollars>) -> Result<(Task, String)> {
    actor.require(Right::Govern)?;
    let task = tasks::seen_by(tx, actor, id).await?;
    let own = Account { scope: Scope::Task, subject: id.0, period: Period::Total };
    let account = task.capped_by.filter(|_| task.over_budget).unwrap_or(own);
    let of_scope = Entity::find().filter(Column::Scope.eq(account.scope));
    let old = in_force(account, &of_scope.filter(Column::Subject.is_in([account.subject, EACH])).all(tx.db()).await?);
    let doubled = old.dollars.map(|dollars| Dollars(dollars.0.saturating_mul(2)));
    let cap = match dollars {
        Some(_) => Cap { dollars, ..old.clone() },
        None => Cap { dollars: doubled, tokens: old.tokens.map(|tokens| tokens.saturating_mul(2)), ..old.clone() },
    };
    let name = cap.name(tx).await?;
    if cap == old || cap.dollars < old.dollars {
        let now = old.amounts().unwrap_or_else(|| "not set".into());
        return Err(Error::Conflict(format!("That would not raise {name}, which is {now}. Name a higher amount.")));
    }
    let raised = format!("{name} to {}", cap.amounts().unwrap_or_default());
    set(tx, actor, cap, None).await.map(|()| (task, raised))
}

/// For a new task. Its cap in money still holds, so this can only tighten.
pub(crate) async fn limit_tokens(tx: &Tx, task: TaskId, tokens: i64) -> Result<()> {
    let cap = Cap { scope: Scope::Task, subject: task.0, period: Period::Total, dollars: None, tokens: Some(tokens) };
    if tokens == 0 {
        return Err(Error::invalid("budgetTokens", "A budget must be more than zero tokens."));
    }
    store(tx, cap, "budgetTokens").await
}

/// Gives a new teammate a daily cap: a share of the tightest that its parent is under, in money and in tokens.
pub(crate) async fn share(tx: &Tx, parent: Payer, teammate: AgentId, percent: u8) -> Result<()> {
    let (caps, part) =
        (of_payer(tx, parent).await?, |whole: i64| (i128::from(whole) * i128::from(percent) / 100) as i64);
    let dollars = caps.iter().filter_map(|cap| cap.dollars).map(|dollars| dollars.0).min().map(part).map(Dollars);
    let tokens = caps.iter().filter_map(|cap| cap.tokens).min().map(part);
    store(tx, Cap { scope: Scope::Agent, subject: teammate.0, period: Period::Day, dollars, tokens }, "tokens").await
}

/// Every cap that a payer's calls must stay under.
pub(super) async fn of_payer(db: &Db, payer: Payer) -> Result<Vec<Cap>> {
    let concerned = payer.accounts().fold(Condition::any(), |any, account| {
        any.add(
            Condition::all().add(Column::Scope.eq(account.scope)).add(Column::Subject.is_in([account.subject, EACH])),
        )
    });
    let caps = Entity::find().filter(concerned).all(db).await?;
    Ok(payer.accounts().map(|account| in_force(account, &caps)).filter(|cap| cap.amounts().is_some()).collect())
}

impl Cap {
    /// Such as "the daily cap of the workspace Shop". Fails if its subject does not exist.
    pub async fn name(&self, db: &Db) -> Result<String> {
        let period = match self.period {
            Period::Total => "",
            Period::Day => "daily ",
            Period::Month => "monthly ",
        };
        let missing = || Error::NotFound("There is nothing with that id to cap.".into());
        let whose = match (self.scope, self.subject) {
            (Scope::Everything, EACH) => return Ok(format!("the {period}cap")),
            (Scope::Everything | Scope::Model, _) => return Err(missing()),
            (Scope::Task, EACH) => "each task".into(),
            (Scope::Agent, EACH) => "each agent".into(),
            (Scope::Person, EACH) => "each person".into(),
            (Scope::Workspace, EACH) => "each workspace".into(),
            (Scope::Task, id) => format!("task #{}", tasks::get(db, TaskId(id)).await?.id),
            (Scope::Agent, id) => agents::by_ids(db, &[AgentId(id)]).await?.pop().ok_or_else(missing)?.name,
            (Scope::Person, id) => people::by_ids(db, &[PersonId(id)]).await?.pop().ok_or_else(missing)?.username,
            (Scope::Workspace, id) => format!("the workspace {}", workspaces::get(db, WorkspaceId(id)).await?.name),
        };
        Ok(format!("the {period}cap of {whose}"))
    }

    /// The larger of the shares of its money and of its tokens that this has used.
    pub fn share(&self, spend: Spend) -> f64 {
        let share = |used: i64, limit: Option<i64>| {
            limit.map_or(0.0, |limit| if limit == 0 { 1.0 } else { used as f64 / limit as f64 })
        };
        share(spend.counted().0, self.dollars.map(|dollars| dollars.0)).max(share(spend.tokens, self.tokens))
    }

    /// Such as "used $4.10 (90000 tokens) of $5.00".
    pub fn usage(&self, spend: Spend) -> String {
        let rate =
            if spend.unpriced_tokens > 0 && self.dollars.is_some() { " (a million of those count as $1)" } else { "" };
        format!("used {spend}{rate} of {}", self.amounts().unwrap_or_default())
    }

    pub fn revision(&self) -> Revision {
        Revision::of((self.dollars.map(|dollars| dollars.0), self.tokens))
    }

    /// Who hears of it. What goes beyond one workspace is for admins, since it tells of all of them.
    pub(super) fn about<'a>(&self, task: Option<&'a Task>) -> About<'a> {
        match (task, self.scope) {
            (Some(task), _) => About::Task(task),
            (None, Scope::Workspace) if self.subject != EACH => About::Workspace(WorkspaceId(self.subject)),
            (None, _) => About::Installation,
        }
    }

    pub(super) fn account(&self) -> Account {
        Account { scope: self.scope, subject: self.subject, period: self.period }
    }

    fn amounts(&self) -> Option<String> {
        let amounts =
            [self.dollars.as_ref().map(Dollars::to_string), self.tokens.map(|tokens| format!("{tokens} tokens"))];
        amounts.into_iter().flatten().reduce(|money, tokens| format!("{money} or {tokens}"))
    }
}

/// An amount that the subject's own cap leaves out comes from the one for each.
fn in_force(Account { scope, subject, period }: Account, caps: &[Cap]) -> Cap {
    let of = |subject| caps.iter().filter(move |cap| cap.account() == Account { scope, subject, period });
    let both = || of(subject).chain(of(EACH));
    Cap {
        scope,
        subject,
        period,
        dollars: both().find_map(|cap| cap.dollars),
        tokens: both().find_map(|cap| cap.tokens),
    }
}

async fn store(tx: &Tx, cap: Cap, tokens_field: &'static str) -> Result<()> {
    if cap.tokens.is_some_and(i64::is_negative) {
        return Err(Error::invalid(tokens_field, "A number of tokens cannot be negative."));
    }
    Entity::delete_by_id((cap.scope, cap.subject, cap.period)).exec(tx.db()).await?;
    if cap.amounts().is_some() {
        Entity::insert(cap.into_active_model()).exec_without_returning(tx.db()).await?;
    }
    Ok(())
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::money::{Dollars, Period, Scope};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "caps")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub scope: Scope,
        /// An id, or [`EACH`](super::EACH).
        #[sea_orm(primary_key, auto_increment = false)]
        pub subject: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub period: Period,
        #[sea_orm(column_name = "micros")]
        pub dollars: Option<Dollars>,
        pub tokens: Option<i64>,
    }
    crate::store::entity!();
}
