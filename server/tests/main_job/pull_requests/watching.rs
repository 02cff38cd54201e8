//! How news arrives: by webhook, by polling, and after a kill or an outage.

use muster_testkit::Task;
use muster_testkit::github::{Failure, MergeStyle};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use super::{Mall, PULL, WRITER};
use crate::{GREETING, reason};

/// Leaves the task with minutes to go until its next look, which is longer than any test waits.
async fn let_it_go_quiet(mall: &mut Mall) {
    mall.shop.world.stop().await;
    let options = SqliteConnectOptions::new().filename(mall.world().data().join("muster.db"));
    let backdate = sqlx::query("UPDATE pulls SET updated_at = '2020-01-01T00:00:00Z'");
    assert_eq!(backdate.execute(&mut options.connect().await.unwrap()).await.unwrap().rows_affected(), 1);

    let seen = mall.github.calls().len();
    mall.shop.world.serve().await;
    mall.github.await_call(seen, "/status").await;
}

#[tokio::test]
async fn a_webhook_about_its_number_or_its_commit_wakes_a_task_that_has_gone_quiet() {
    let mut mall = Mall::open().await;
    let (task, first) = mall.proposed().await;

    let_it_go_quiet(&mut mall).await;
    mall.github.check(&first.commit, "spelling", "failure", "", &[]);
    mall.await_draft(&task, PULL, 2).await;

    let_it_go_quiet(&mut mall).await;
    mall.merge(&task, PULL).await;
}

#[tokio::test]
async fn without_a_webhook_polling_brings_comments_and_the_merge() {
    let mall = Mall::without_webhook().await;
    let (task, _) = mall.proposed().await;
    mall.github.comment(PULL, WRITER, GREETING, 1, "Mention the coffee.");

    mall.await_draft(&task, PULL, 2).await;
    mall.merge(&task, PULL).await;
}

#[tokio::test]
async fn a_merge_while_the_server_was_down_is_seen_when_it_starts() {
    let mut mall = Mall::without_webhook().await;
    let (task, _) = mall.proposed().await;
    let_it_go_quiet(&mut mall).await;
    mall.shop.world.stop().await;

    let commit = mall.github.merge(PULL, MergeStyle::Commit);
    mall.shop.world.serve().await;
    assert_eq!(mall.world().await_status(&task, "COMPLETED").await["receipt"]["mergedCommit"], commit);
}

/// The pull request exists, and the server never heard so.
async fn killed_while_opening(mall: &mut Mall) -> Task {
    mall.github.fail_next(Failure::NoAnswer);
    let task = mall.shop.task().await;
    mall.github.await_pull(PULL, "be opened", |_| true).await;
    mall.shop.world.kill();
    task
}

#[tokio::test]
async fn a_kill_while_it_is_being_opened_leaves_one_pull_request() {
    let mut mall = Mall::open().await;
    let task = killed_while_opening(&mut mall).await;
    let pushed = mall.github.pull(PULL).commit;

    mall.shop.world.serve().await;
    assert_eq!(mall.await_waiting(&task, PULL).await.commit, pushed);
    mall.merge(&task, PULL).await;
    assert_eq!(mall.github.pulls().len(), 1);
}

#[tokio::test]
async fn a_pull_request_that_was_merged_before_the_server_knew_of_it_is_not_opened_again() {
    let mut mall = Mall::open().await;
    let task = killed_while_opening(&mut mall).await;
    let commit = mall.github.merge(PULL, MergeStyle::Squash);

    mall.shop.world.serve().await;
    assert_eq!(mall.world().await_status(&task, "COMPLETED").await["receipt"]["mergedCommit"], commit);
    assert_eq!(mall.github.pulls().len(), 1);
}

#[tokio::test]
async fn an_outage_and_a_rate_limit_are_named_and_waited_out() {
    let mall = Mall::without_webhook().await;
    mall.github.fail_next(Failure::BadGateway);
    let (task, _) = mall.proposed().await;

    mall.github.fail_next(Failure::TooManyRequests { retry_after: 5 });
    mall.world().await_state(&task, "name the limit", |state| reason(state).contains("rate limit")).await;
    mall.await_waiting(&task, PULL).await;
    mall.merge(&task, PULL).await;
}
