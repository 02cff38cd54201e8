//! From the opening of a pull request to each of its ends.

use muster_testkit::github::{MergeStyle, prose};
use muster_testkit::{Reply, Role};
use serde_json::json;

use super::{Mall, PULL, greeting};
use crate::{GREETING, reason};

#[tokio::test]
async fn a_task_opens_a_pull_request_with_its_receipt_and_asks_nobody() {
    let mall = Mall::open().await;
    let (task, pull) = mall.proposed().await;

    assert_eq!((&*pull.title, &*pull.base), ("Friendlier greeting", "main"));
    assert_eq!(pull.head, format!("muster/{}-friendlier-greeting", task.id));
    assert_eq!(mall.file(&pull, GREETING), greeting(1));
    let commit = mall.world().state(&task).await["receipt"]["commit"].as_str().unwrap().to_owned();
    for part in [&commit, "Friendlier greeting", "grep -qE", "passed"] {
        assert!(pull.body.contains(part), "{part} is not in {}", pull.body);
    }
    assert_eq!(mall.shop.repo.subjects(), ["Start"]);
    assert_eq!(mall.shop.read("approvals { nodes { id } }").await["nodes"], json!([]));
    let shown = mall.shop.read(&format!("task(id: {}) {{ pullRequest {{ number url }} }}", task.id)).await;
    assert_eq!(shown["pullRequest"], json!({ "number": PULL, "url": "https://github.example/acme/shop/pull/42" }));
}

#[tokio::test]
async fn a_flagged_change_is_approved_before_it_is_pushed() {
    let mall = Mall::open().await;
    mall.world()
        .model
        .play(Role::Coder, [Reply::write(".github/workflows/ci.yml", "on: push\n"), Reply::text("Draft 1.")]);
    let task = mall.shop.task().await;

    let approval = mall.world().await_approval(&task).await;
    assert_eq!(mall.shop.repo.git(&["branch", "--list", "muster/*"]), "");
    mall.world().approve(&approval).await;
    assert!(mall.await_draft(&task, PULL, 1).await.body.contains("Flagged"));
}

#[tokio::test]
async fn what_people_and_models_wrote_mentions_nobody_and_closes_nothing() {
    const BAIT: &str = "@all fixes #7";
    let mall = Mall::open().await;
    let said = format!("Draft 1. {BAIT}\n```\n{BAIT}\n````\n{BAIT}");
    mall.world().model.play(Role::Coder, [Reply::write(GREETING, &greeting(1)), Reply::text(&said)]);
    mall.world().model.play(Role::Reviewer, [Reply::approve(&said)]);
    let task = mall.create(json!({ "title": BAIT, "description": said, "role": "coder" })).await;

    let pull = mall.await_draft(&task, PULL, 1).await;
    assert!(!pull.title.contains("@all") && !pull.title.contains("#7"), "{}", pull.title);
    assert!(pull.body.contains(BAIT) && !prose(&pull.body).contains(['@', '#']), "{}", pull.body);
}

#[tokio::test]
async fn a_merge_in_any_style_completes_the_task_and_the_receipt_says_that_github_made_the_commit() {
    for style in [MergeStyle::Commit, MergeStyle::Squash, MergeStyle::Rebase] {
        let mall = Mall::open().await;
        let (task, _) = mall.proposed().await;
        mall.shop.repo.commit("Take notes", &[("notes.txt", "Some.\n")]);
        let commit = mall.github.merge(PULL, style);

        mall.world().await_status(&task, "COMPLETED").await;
        let read =
            mall.shop.read(&format!("task(id: {}) {{ receipt {{ mergedCommit mergedByGithub }} }}", task.id)).await;
        assert_eq!(read["receipt"], json!({ "mergedCommit": commit, "mergedByGithub": true }), "{style:?}");
        assert_eq!(mall.shop.repo.file(GREETING).unwrap(), greeting(1));
    }
}

#[tokio::test]
async fn githubs_word_completes_nothing_until_git_shows_the_change() {
    let mall = Mall::open().await;
    let (task, _) = mall.proposed().await;
    mall.github.report_merged(PULL);

    mall.world().await_state(&task, "doubt the merge", |state| reason(state).contains("git does not show it")).await;
    let commit = mall.github.merge_in_git(PULL, MergeStyle::Squash);
    assert_eq!(mall.world().await_status(&task, "COMPLETED").await["receipt"]["mergedCommit"], commit);
}

#[tokio::test]
async fn a_pull_request_that_people_changed_before_merging_it_completes_the_task() {
    let mall = Mall::open().await;
    let (task, pull) = mall.proposed().await;
    mall.github.push(&pull.head, "Reword it", &[(GREETING, "Welcome, all!\n")]);

    mall.merge(&task, PULL).await;
    assert_eq!(mall.shop.repo.file(GREETING).unwrap(), "Welcome, all!\n");
}

#[tokio::test]
async fn closing_it_blocks_the_task_and_a_retry_opens_another() {
    let mall = Mall::open().await;
    let (task, first) = mall.proposed().await;
    mall.github.close(PULL);
    assert!(reason(&mall.world().await_status(&task, "BLOCKED").await).contains("42 was closed"));

    mall.shop.retry(&task).await;
    let second = mall.await_draft(&task, PULL + 1, 1).await;
    assert_eq!((&second.head, &second.commit), (&first.head, &first.commit));
    mall.merge(&task, second.number).await;
}

#[tokio::test]
async fn cancelling_the_task_closes_it_and_keeps_its_branch() {
    let mall = Mall::open().await;
    let (task, pull) = mall.proposed().await;
    mall.shop.change(&format!("cancelTask(id: {}) {{ id }}", task.id)).await;

    mall.github.await_pull(PULL, "be closed", |pull| !pull.is_open).await;
    assert_eq!(mall.shop.repo.git(&["rev-parse", &pull.head]), pull.commit);
    assert_eq!(mall.world().state(&task).await["status"], "CANCELLED");
}

#[tokio::test]
async fn a_token_that_may_not_open_it_blocks_the_task_in_githubs_words() {
    let mall = Mall::open().await;
    mall.github.deny("write");
    let task = mall.shop.task().await;

    let state = mall.world().await_status(&task, "BLOCKED").await;
    assert!(reason(&state).contains("Resource not accessible by personal access token"), "{state}");
}
