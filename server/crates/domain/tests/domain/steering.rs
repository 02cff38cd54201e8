use muster_domain::approvals::{self, ApprovalKind, ApprovalStatus, Decision, Permit};
use muster_domain::pipeline::{self, AdvanceTask};
use muster_domain::tasks::{self, Stage, Status};
use muster_domain::workspaces::{self, WorkspaceState, hosts};
use muster_domain::{Error, Standing, TaskId, freeze};

use crate::fixture::{Fixture, Repositories, for_coder, write_with};
use crate::jobs::watch;

fn permit(command: &str, hosts: &[&str]) -> Permit {
    let (key, command, hosts) = ("call".into(), command.into(), hosts.iter().map(|&host| host.into()).collect());
    Permit {
        kind: ApprovalKind::Command,
        key,
        command,
        network: true,
        hosts,
        unconfined: false,
        commit: None,
        files: Vec::new(),
    }
}

impl Fixture {
    async fn ask(&self, task: TaskId, permit: Permit) -> approvals::Approval {
        self.store.write(async move |tx| approvals::ask(&tx, task, permit).await).await.unwrap()
    }
}

#[tokio::test]
async fn a_message_that_comes_just_before_the_submission_holds_that_back() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.create(for_coder("Work")).await, &fixture.owner);
    write_with!(fixture.store, [owner], |tx| tasks::steer(tx, owner, id, "Use tabs.")).unwrap();
    assert_eq!(fixture.submit(id, "Done.").await.unwrap().stage, Stage::Code);
    assert_eq!(fixture.conclude(id, "Done.").await.feedback.unwrap(), "owner says:\n\nUse tabs.");
}

#[tokio::test]
async fn a_message_about_submitted_work_voids_its_approval() {
    let fixture = Fixture::new().await;
    let (approval, owner) = (fixture.approval().await, &fixture.owner);
    let task =
        write_with!(fixture.store, [owner], |tx| tasks::steer(tx, owner, approval.task_id, "Use tabs.")).unwrap();
    assert_eq!((task.status, task.stage), (Status::Assigned, Stage::Code));
    assert!(matches!(fixture.decide(owner, approval.id, true, "").await, Err(Error::Conflict(_))));
}

#[tokio::test]
async fn a_paused_task_has_no_job_and_goes_on_from_its_stage() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.create(for_coder("Work")).await, &fixture.owner);
    fixture.submit(id, "Done.").await.unwrap();
    assert!(write_with!(fixture.store, [owner], |tx| tasks::pause(tx, owner, id)).unwrap().paused);
    assert!(fixture.jobs().await.is_empty());
    let task = write_with!(fixture.store, [owner], |tx| tasks::retry(tx, owner, id, None)).unwrap();
    assert_eq!((task.stage, task.paused, task.feedback), (Stage::Checks, false, None));
}

#[tokio::test]
async fn freezing_or_pausing_the_workspace_takes_a_running_job_from_its_holder() {
    let fixture = Fixture::new().await;
    let (owner, shop) = (&fixture.owner, fixture.shop.id);
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    fixture.create(for_coder("Work")).await;
    let standstill =
        async || pipeline::standstill(fixture.db(), &workspaces::get(fixture.db(), shop).await.unwrap()).await.unwrap();

    let first = worker.next().await;
    write_with!(fixture.store, [owner], |tx| freeze::begin(tx, owner)).unwrap();
    let second = worker.next().await;
    assert!(
        matches!(first.lease.write(async |_| Ok(())).await, Err(Error::LeaseLost)),
        "also when the same worker has it again"
    );
    assert_eq!(standstill().await.unwrap(), "owner has frozen all agents.");

    write_with!(fixture.store, [owner], |tx| freeze::lift(tx, owner)).unwrap();
    write_with!(fixture.store, [owner], |tx| workspaces::set_state(tx, owner, shop, WorkspaceState::Archived)).unwrap();
    assert!(!second.lease.is_held().await.unwrap());
    assert_eq!(standstill().await.unwrap(), "The workspace Shop is archived.");
    assert!(matches!(fixture.create_as(owner, for_coder("More")).await, Err(Error::Conflict(_))));
}

#[tokio::test]
async fn the_tasks_of_an_archived_workspace_can_be_cancelled_but_not_edited_or_retried() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    let (owner, shop) = (&fixture.owner, fixture.task(id).await.workspace_id);
    let edit = || fixture.edit(owner, id, tasks::TaskChanges { title: Some("Play".into()), ..Default::default() });

    write_with!(fixture.store, [owner], |tx| workspaces::set_state(tx, owner, shop, WorkspaceState::Archived)).unwrap();
    write_with!(fixture.store, [owner], |tx| tasks::cancel(tx, owner, id)).unwrap();
    for refusal in [edit().await, fixture.retry(id, "Again.").await] {
        assert_eq!(refusal.unwrap_err().to_string(), "The workspace Shop is archived, and takes nothing new.");
    }

    write_with!(fixture.store, [owner], |tx| workspaces::set_state(tx, owner, shop, WorkspaceState::Active)).unwrap();
    edit().await.unwrap();
    fixture.retry(id, "Again.").await.unwrap();
}

#[tokio::test]
async fn stuck_work_goes_to_each_other_agent_of_the_role_and_then_to_the_owner() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    let second = fixture.add_coder("Second").await;
    let escalate =
        async || fixture.store.write(async move |tx| pipeline::escalate(&tx, id, "It loops.").await).await.unwrap();

    escalate().await;
    assert_eq!((fixture.task(id).await.agent_id, fixture.jobs().await.len()), (Some(second.id), 1));
    escalate().await;
    let reason = "It loops. That was 1 attempt, after Coder had failed too. Spent so far: $0.00 (0 tokens).";
    assert_eq!((fixture.task(id).await.status_reason.unwrap().as_str(), fixture.jobs().await.len()), (reason, 0));
}

#[tokio::test]
async fn a_command_is_shown_whole_with_nothing_hidden_and_its_task_holds_no_job_meanwhile() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    let asked = fixture.ask(id, permit("echo 'é\\n'\n\ncurl x \r\u{202e}\u{1b}[2K", &[])).await;
    let summary = "#1 Work asks to run a command, with the network, to any public host.\n\necho 'é\\n'\n\ncurl x \\r\\u{202e}\\u{1b}[2K";
    assert_eq!(asked.summary, summary);
    assert!(fixture.jobs().await.is_empty() && approvals::decided(fixture.db(), id, "call").await.unwrap().is_none());

    fixture.decide(&fixture.owner, asked.id, false, "No.").await.unwrap();
    assert_eq!(approvals::decided(fixture.db(), id, "call").await.unwrap().unwrap().status, ApprovalStatus::Rejected);
    assert_eq!((fixture.task(id).await.status, fixture.jobs().await.len()), (Status::Assigned, 1));
}

#[tokio::test]
async fn always_allows_only_named_public_hosts() {
    let fixture = Fixture::new().await;
    let (id, approver) =
        (fixture.create(for_coder("Work")).await, &fixture.person("approver", Standing::Approver).await);
    let always = || Decision { approve: true, always: true, comment: None };
    let (unnamed, decision) = (fixture.ask(id, permit("make", &[])).await.id, always());
    assert!(matches!(
        write_with!(fixture.store, [approver], |tx| approvals::decide(tx, approver, unnamed, decision)),
        Err(Error::Invalid { .. })
    ));

    let (named, decision) = (fixture.ask(id, permit("make", &["pkg.example"])).await.id, always());
    write_with!(fixture.store, [approver], |tx| approvals::decide(tx, approver, named, decision)).unwrap();
    let allowed = hosts::list(fixture.db(), fixture.shop.id).await.unwrap();
    assert_eq!(
        allowed.iter().map(|host| (host.pattern.as_str(), host.private)).collect::<Vec<_>>(),
        [("pkg.example", false)]
    );
    assert!(matches!(
        hosts::allow(&fixture.store, &Repositories, approver, fixture.shop.id, "db.lan", true).await,
        Err(Error::Forbidden(_))
    ));
}
