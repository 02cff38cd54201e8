use muster_domain::TaskId;
use muster_domain::pipeline::{self, merge_queue};
use muster_domain::workspaces::{self, NewWorkspace};

use crate::fixture::{CHECK, COMMIT, Fixture, Repositories};

impl Fixture {
    async fn has_turn(&self, id: TaskId) -> bool {
        self.store.write(async move |tx| merge_queue::take_turn(&tx, id).await).await.unwrap()
    }

    async fn queued(&self) -> Vec<TaskId> {
        merge_queue::of(self.db(), &self.owner, &self.shop).await.unwrap().into_iter().map(|task| task.id).collect()
    }
}

#[tokio::test]
async fn changes_land_in_the_order_of_their_approval_also_from_two_workspaces() {
    let mut fixture = Fixture::new().await;
    let (first, second) = (fixture.approval().await, fixture.approval().await);
    let twin = NewWorkspace {
        name: "Twin".into(),
        repo_url: Some("https://git.example/shop/".into()),
        check_command: Some(CHECK.into()),
        ..NewWorkspace::default()
    };
    fixture.shop = workspaces::create(&fixture.store, &Repositories, &fixture.owner, twin).await.unwrap();
    let third = fixture.approval().await;
    for approval in [&second, &third, &first] {
        fixture.decide(&fixture.owner, approval.id, true, "").await.unwrap();
    }
    let [first, second, third] = [first, second, third].map(|approval| approval.task_id);
    assert_eq!(fixture.queued().await, [second, third, first]);
    assert!(!fixture.has_turn(third).await && fixture.has_turn(second).await);
    assert!(fixture.reason(third).await.contains("merge queue"));

    fixture.begin_publishing(second, COMMIT).await.unwrap();
    fixture.record_merge(second).await.unwrap();
    assert!(fixture.has_turn(third).await && fixture.reason(third).await.is_empty());

    fixture.store.write(async move |tx| pipeline::hold(&tx, third, "The remote is down.".into()).await).await.unwrap();
    assert_eq!(fixture.queued().await, [first], "one that cannot go on holds up nobody");
    fixture.cancel(first).await.unwrap();
    assert!(fixture.queued().await.is_empty());
}
