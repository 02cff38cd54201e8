use muster_domain::approvals::{self, ApprovalFilter, Permit};
use muster_domain::tasks::{self, Status, TaskChanges};
use muster_domain::workspaces::{self, WorkspaceChanges};
use muster_domain::{Actor, Error, Standing, pipeline};

use crate::fixture::{Fixture, Repositories, for_coder, write_with};

impl Fixture {
    async fn require_second_person(&self) {
        let changes = WorkspaceChanges { second_person: Some(true), ..Default::default() };
        workspaces::update(&self.store, &Repositories, &self.owner, self.shop.id, changes).await.unwrap();
    }

    async fn waiting_for(&self, actor: &Actor) -> u64 {
        approvals::count(self.db(), actor, ApprovalFilter { mine: true, ..Default::default() }).await.unwrap()
    }

    async fn cards_to(&self, account: &str) -> usize {
        self.said_to(account).await.iter().filter(|text| text.starts_with("**Merge #")).count()
    }
}

#[tokio::test]
async fn a_members_work_is_put_to_each_approver_of_the_workspace_once() {
    let fixture = Fixture::new().await;
    let (member, approver) =
        (fixture.person("ben", Standing::Member).await, fixture.person("eve", Standing::Approver).await);
    for (account, person) in [("1", &fixture.owner), ("2", &member), ("3", &approver)] {
        fixture.pair(account, person).await;
    }
    fixture.bring_to_approval(fixture.create_as(&member, for_coder("Work")).await.unwrap().id).await;
    // This has everything that waits looked at again.
    fixture.person("late", Standing::Viewer).await;

    assert_eq!([fixture.cards_to("1").await, fixture.cards_to("2").await, fixture.cards_to("3").await], [1, 0, 1]);
    assert_eq!([fixture.waiting_for(&member).await, fixture.waiting_for(&approver).await], [0, 1]);
}

#[tokio::test]
async fn with_a_second_person_required_nobody_who_has_owned_the_task_approves() {
    let fixture = Fixture::new().await;
    let (heir, other) =
        (fixture.person("ben", Standing::Approver).await, fixture.person("eve", Standing::Approver).await);
    fixture.pair("3", &other).await;
    let approval = fixture.approval().await;
    assert_eq!(fixture.cards_to("3").await, 0);

    fixture.require_second_person().await;
    assert_eq!(fixture.cards_to("3").await, 1);
    let handed_on = TaskChanges { owner: Some(heir.person()), ..Default::default() };
    fixture.edit(&fixture.owner, approval.task_id, handed_on).await.unwrap();

    let back = TaskChanges { owner: Some(fixture.owner.person()), ..Default::default() };
    fixture.edit(&heir, approval.task_id, back).await.unwrap();

    for barred in [&fixture.owner, &heir] {
        assert_eq!(fixture.waiting_for(barred).await, 0);
        assert!(
            matches!(fixture.decide(barred, approval.id, true, "").await, Err(Error::Forbidden(why)) if why.contains("second person"))
        );
    }
    assert_eq!(fixture.waiting_for(&other).await, 1);
    fixture.decide(&other, approval.id, true, "").await.unwrap();
}

#[tokio::test]
async fn an_owner_can_still_turn_their_own_work_down() {
    let fixture = Fixture::new().await;
    fixture.require_second_person().await;
    fixture.decide(&fixture.owner, fixture.approval().await.id, false, "Not like this.").await.unwrap();
}

#[tokio::test]
async fn a_question_is_answered_by_any_member_in_words_that_can_approve_nothing() {
    let fixture = Fixture::new().await;
    let member = fixture.person("ben", Standing::Member).await;
    fixture.pair("2", &member).await;
    fixture.pair("1", &fixture.owner).await;
    let (merge, task) = (fixture.approval().await, fixture.create(for_coder("Work")).await);
    write_with!(fixture.store, [], |tx| pipeline::take_up(tx, task)).unwrap();
    let ask = Permit::question("first".into(), "Red or blue?".into());
    let asked = write_with!(fixture.store, [], |tx| approvals::ask(tx, task, ask)).unwrap().id;
    assert_eq!(approvals::reply_to(fixture.db(), task, "first").await.unwrap(), None);

    assert!(fixture.hear("1", &format!("/answer {} blue", merge.id)).await.contains("is not a question"));
    assert!(fixture.hear("2", &format!("approve {asked}")).await.contains("write your answer"));
    assert_eq!(fixture.hear("2", &format!("/answer {asked} Blue.")).await, format!("Answered. #{task} goes on."));

    assert_eq!(approvals::reply_to(fixture.db(), task, "first").await.unwrap().unwrap(), "ben answers:\n\nBlue.");
    assert_eq!(fixture.task(task).await.status, Status::Assigned);
}

#[tokio::test]
async fn a_message_to_the_agent_takes_the_place_of_an_answer() {
    let fixture = Fixture::new().await;
    let (owner, task) = (&fixture.owner, fixture.create(for_coder("Work")).await);
    let ask = Permit::question("first".into(), "Red or blue?".into());
    let asked = write_with!(fixture.store, [], |tx| approvals::ask(tx, task, ask)).unwrap().id;
    let (_, steering) = tasks::steering(fixture.db(), owner, &[fixture.task(task).await]).await.unwrap().remove(0);
    assert_eq!(steering.effect, format!("Wakes Coder, and withdraws #{asked}, which is waiting."));

    let steered = write_with!(fixture.store, [owner], |tx| tasks::steer(tx, owner, task, "Green.")).unwrap();

    assert_eq!(steered.status, Status::Assigned);
    assert!(approvals::reply_to(fixture.db(), task, "first").await.unwrap().unwrap().starts_with("Nobody answered."));
}

#[tokio::test]
async fn an_owner_who_could_not_decide_is_told_so_and_is_asked_once_they_can() {
    let fixture = Fixture::new().await;
    fixture.pair("1", &fixture.owner).await;
    fixture.require_second_person().await;
    fixture.approval().await;
    assert!(fixture.said_to("1").await.last().unwrap().contains("Nobody else here may decide it"));

    let changes = WorkspaceChanges { second_person: Some(false), ..Default::default() };
    workspaces::update(&fixture.store, &Repositories, &fixture.owner, fixture.shop.id, changes).await.unwrap();
    assert_eq!(fixture.cards_to("1").await, 1);
}

#[tokio::test]
async fn a_member_can_take_a_task_but_not_put_one_on_anothers_account() {
    let fixture = Fixture::new().await;
    let (member, task) = (fixture.person("ben", Standing::Member).await, fixture.create(for_coder("Work")).await);
    let give = async |to: &Actor| {
        fixture.edit(&member, task, TaskChanges { owner: Some(to.person()), ..Default::default() }).await
    };
    give(&member).await.unwrap();
    assert!(matches!(give(&fixture.owner).await, Err(Error::Forbidden(_))));
}
