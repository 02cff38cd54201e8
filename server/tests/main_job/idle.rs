//! Idle is free, however long it lasts.

use std::time::{Duration, SystemTime};

use muster_testkit::world::TestClock;
use muster_testkit::{Reply, Repo, Role, World, eventually};
use serde_json::{Value, json};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use crate::{CHECK, FILES, GREETING, Shop, setup, welcome};

const AGENTS: usize = 20;
const NIGHT: Duration = Duration::from_hours(12);

#[tokio::test]
async fn a_night_without_work_calls_no_model_and_writes_nothing_but_its_reminders() {
    let (mut shop, mut clock) = open_on_test_clock().await;
    for n in agents(&shop).await.len()..AGENTS {
        shop.change(&format!(r#"createAgent(name: "Coder {n}", role: "coder") {{ id }}"#)).await;
    }
    assert_eq!(agents(&shop).await.len(), AGENTS);
    shop.world.finish(&shop.task().await).await;
    shop.world.model.play(Role::Coder, [Reply::write(GREETING, "Welcome back!\n"), Reply::text("Warmer still.")]);
    let waiting = shop.task().await;
    let approval = shop.world.await_approval(&waiting).await;
    eventually("the queue to empty", || async { jobs(&shop.world, "kind <> 'remind'").await == 0 }).await;
    shop.world.model.take_requests();
    let evening = last_writes(&shop.world);

    let before_the_reminder = Duration::from_mins(235);
    clock.pass(&shop.world, before_the_reminder).await;
    assert_eq!(last_writes(&shop.world), evening);
    clock.pass(&shop.world, NIGHT - before_the_reminder).await;

    assert_eq!(shop.world.model.all_requests().len(), 0);
    assert_eq!(shop.world.model.refusals().len(), 0);
    eventually("the reminder", || async { jobs(&shop.world, "payload LIKE '%ThoseAsked%'").await == 0 }).await;
    shop.world.approve(&approval).await;
    shop.world.await_status(&waiting, "COMPLETED").await;
    shop.world.stop().await;
}

/// Otherwise the quiet night would prove nothing.
#[tokio::test]
async fn work_that_falls_due_in_the_night_wakes_the_server() {
    let (mut shop, mut clock) = open_on_test_clock().await;
    shop.world.model.play(Role::Coder, [Reply::error(429, "Try again in an hour.").retry_after(3600)]);
    shop.task().await;
    shop.world.model.await_request(Role::Coder, |_| true).await;
    eventually("the retry to be put off", || async { jobs(&shop.world, "holder IS NOT NULL").await == 0 }).await;
    shop.world.model.take_requests();
    let evening = last_writes(&shop.world);

    clock.pass(&shop.world, Duration::from_mins(58)).await;
    assert_eq!(shop.world.model.all_requests().len(), 0);
    clock.pass(&shop.world, Duration::from_mins(2)).await;

    shop.world.model.await_request(Role::Coder, |_| true).await;
    assert_ne!(last_writes(&shop.world), evening);
    shop.world.stop().await;
}

/// Without Telegram, whose open poll would time out at each jump of the clock.
pub(crate) async fn open_on_test_clock() -> (Shop, TestClock) {
    let mut world = setup().without_telegram().stopped().await;
    let clock = TestClock::install(&mut world);
    world.serve().await;
    let repo = Repo::remote(FILES);
    let workspace = world.workspace("shop", &repo, Some(CHECK)).await;
    world.model.play(Role::Coder, welcome());
    (Shop { world, repo, workspace }, clock)
}

async fn agents(shop: &Shop) -> Vec<Value> {
    shop.world.graphql("{ agents { id } }", json!({})).await.as_array().unwrap().clone()
}

/// The API does not show the queue.
async fn jobs(world: &World, condition: &'static str) -> i64 {
    let options = SqliteConnectOptions::new().filename(world.data().join("muster.db")).read_only(true);
    let mut count = sqlx::QueryBuilder::new("SELECT count(*) FROM jobs WHERE ");
    count.push(condition).build_query_scalar().fetch_one(&mut options.connect().await.unwrap()).await.unwrap()
}

fn last_writes(world: &World) -> [SystemTime; 2] {
    ["muster.db", "muster.db-wal"].map(|name| world.data().join(name).metadata().unwrap().modified().unwrap())
}
