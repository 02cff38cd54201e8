use muster_domain::agents::Role;
use muster_domain::approvals::{self, Approval};
use muster_domain::pipeline::{self, Plan, PlannedTask};
use muster_domain::tasks::Stage::{self, Checks, Code, Merge};
use muster_domain::tasks::{self, NewTask, Status, graph};
use muster_domain::workspaces::Pipeline;
use muster_domain::{Actor, Error, Result, TaskId};

use crate::fixture::{Fixture, for_coder, write_with};
use crate::stages::pipeline;

fn planned(title: &str, after: &[usize]) -> PlannedTask {
    PlannedTask { title: title.into(), after: after.into(), ..PlannedTask::default() }
}

impl Fixture {
    async fn planning(lead_accepts_plans: bool) -> Self {
        let fixture = Self::new().await;
        fixture
            .set_pipeline(Pipeline {
                lead_accepts_plans,
                ..pipeline(&[Stage::Plan, Code, Checks, Stage::Approval, Merge])
            })
            .await
            .unwrap();
        fixture
    }

    async fn plan(&self, id: TaskId, tasks: Vec<PlannedTask>) -> Result<Approval> {
        let plan = Plan { text: "Step by step.".into(), tasks, share_branch: false };
        self.read_feedback(id).await;
        self.execute("UPDATE tasks SET base_commit = 'base' WHERE status = 'assigned'").await;
        self.store.write(async move |tx| pipeline::submit_plan(&tx, id, plan).await).await?;
        Ok(approvals::pending_for(self.db(), &[id]).await?.remove(0))
    }

    async fn respond(&self, agent: &Actor, id: TaskId, accept: bool) -> Result<Approval> {
        write_with!(self.store, [agent], |tx| pipeline::respond_to_plan(
            tx,
            agent,
            id,
            accept,
            Some("Think again.".into())
        ))
    }
}

#[tokio::test]
async fn nothing_gets_a_task_past_its_plan_but_an_acceptance() {
    let fixture = Fixture::planning(false).await;
    let (id, owner) = (fixture.create(for_coder("Work")).await, &fixture.owner);
    assert!(matches!(fixture.submit(id, "Done.").await, Err(Error::Conflict(_))));

    fixture.plan(id, vec![]).await.unwrap();
    assert!(matches!(fixture.respond(&fixture.agent(Role::Lead, id).await, id, true).await, Err(Error::Forbidden(_))));
    assert_eq!(
        write_with!(fixture.store, [owner], |tx| tasks::steer(tx, owner, id, "Hurry.")).unwrap().stage,
        Stage::Plan
    );

    fixture.plan(id, vec![]).await.unwrap();
    fixture.cancel(id).await.unwrap();
    assert_eq!(fixture.retry(id, "Just do it.").await.unwrap().stage, Stage::Plan);

    fixture.decide(owner, fixture.plan(id, vec![]).await.unwrap().id, false, "Smaller.").await.unwrap();
    let rejected = fixture.task(id).await;
    assert_eq!((rejected.stage, rejected.feedback.unwrap().ends_with("Smaller.")), (Stage::Plan, true));

    fixture.decide(owner, fixture.plan(id, vec![]).await.unwrap().id, true, "").await.unwrap();
    let accepted = fixture.task(id).await;
    assert_eq!((accepted.stage, accepted.plan.as_deref()), (Code, Some("Step by step.")));
}

#[tokio::test]
async fn the_lead_accepts_others_plans_where_it_may_and_its_rejections_are_capped() {
    let fixture = Fixture::planning(true).await;
    let id = fixture.create(for_coder("Work")).await;
    let lead = fixture.agent(Role::Lead, id).await;
    for _ in 0..6 {
        fixture.plan(id, vec![]).await.unwrap();
        assert!(matches!(
            fixture.respond(&fixture.agent(Role::Reviewer, id).await, id, true).await,
            Err(Error::Forbidden(_))
        ));
        fixture.respond(&lead, id, false).await.unwrap();
    }
    assert_eq!(fixture.task(id).await.status, Status::Blocked);
    fixture.retry(id, "").await.unwrap();
    fixture.plan(id, vec![]).await.unwrap();
    assert_eq!(fixture.respond(&lead, id, true).await.unwrap().decided_by.as_deref(), Some("Lead"));

    let own = fixture.create(NewTask { role: Some("lead".into()), ..for_coder("Split it") }).await;
    fixture.plan(own, vec![planned("One", &[])]).await.unwrap();
    assert!(fixture.reason(own).await.starts_with("Waiting for a person"));
    assert!(matches!(fixture.respond(&lead, own, true).await, Err(Error::Forbidden(_))));
}

#[tokio::test]
async fn accepting_a_leads_plan_creates_its_tasks_in_their_order() {
    let fixture = Fixture::planning(false).await;
    let id = fixture.create(NewTask { role: Some("lead".into()), ..for_coder("Split it") }).await;
    let unknown_role = PlannedTask { role: Some("wizard".into()), ..planned("Two", &[]) };
    for wrong in [planned("Two", &[2]), planned("Two", &[0]), planned(" ", &[]), unknown_role] {
        assert!(
            fixture
                .plan(id, vec![planned("One", &[]), wrong])
                .await
                .unwrap_err()
                .to_string()
                .starts_with("Task 2 of the plan")
        );
    }
    let approval = fixture.plan(id, vec![planned("One", &[]), planned("Two", &[1])]).await.unwrap();
    assert!(graph::subtasks(fixture.db(), &[id]).await.unwrap().is_empty());

    fixture.decide(&fixture.owner, approval.id, true, "").await.unwrap();
    let subtasks = graph::subtasks(fixture.db(), &[id]).await.unwrap();
    let states: Vec<_> = subtasks.iter().map(|task| (task.status, task.stage, task.status_reason.as_deref())).collect();
    assert_eq!(states, [(Status::Assigned, Code, None), (Status::Pending, Code, Some("Waiting for #3."))]);
    assert_eq!(fixture.reason(id).await, "Waiting for its subtask #3.");
}

#[tokio::test]
async fn a_plan_is_not_taken_while_a_message_for_its_author_is_unread() {
    let fixture = Fixture::planning(false).await;
    let (id, owner) = (fixture.create(for_coder("Work")).await, &fixture.owner);
    write_with!(fixture.store, [owner], |tx| tasks::steer(tx, owner, id, "Leave the database alone.")).unwrap();
    let plan = Plan { text: "Drop the database.".into(), ..Plan::default() };
    assert!(matches!(
        fixture.store.write(async move |tx| pipeline::submit_plan(&tx, id, plan).await).await,
        Err(Error::Conflict(_))
    ));
}
