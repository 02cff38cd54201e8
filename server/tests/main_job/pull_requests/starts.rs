//! The ways into pull requests: a protected branch, someone else's pull request, and a feature branch.

use muster_testkit::{GitHub, Reply, Role};
use serde_json::json;

use super::{Mall, PULL, WRITER, greeting};
use crate::{GREETING, reason};

/// A person's pull request, and its commit.
fn their_pull_request(mall: &Mall) -> String {
    let commit = mall.github.push("notes", "Take notes", &[("notes.txt", "Buy coffee.\n")]);
    mall.github.open("notes", "Take notes", "My own words.");
    commit
}

#[tokio::test]
async fn a_url_on_github_gives_the_repository_and_the_token_signs_git_in() {
    let mut mall = Mall::open().await;
    let input = json!({ "name": "online", "repoUrl": mall.github.git_url(), "preset": "pull-request" });
    mall.shop.workspace = mall.world().create_workspace(input).await;

    let (task, _) = mall.proposed().await;
    mall.merge(&task, PULL).await;
    assert!(!mall.world().log().contains(GitHub::TOKEN));
}

#[tokio::test]
async fn a_workspaces_own_token_takes_the_place_of_the_servers() {
    let mut mall = Mall::open().await;
    mall.shop.world.set_env("GITHUB_TOKEN", "ghp_for_other_repositories");
    mall.shop.world.restart().await;
    let url = mall.github.git_url();
    let input = json!({ "name": "online", "repoUrl": url, "credential": GitHub::TOKEN, "preset": "pull-request" });
    mall.shop.workspace = mall.world().create_workspace(input).await;

    let (task, _) = mall.proposed().await;
    mall.merge(&task, PULL).await;
}

#[tokio::test]
async fn an_inspection_says_whether_the_branch_is_protected() {
    let mall = Mall::open().await;
    let inspect = format!("inspectRepository(repoUrl: {:?}) {{ protected }}", mall.github.git_url());
    assert_eq!(mall.shop.change(&inspect).await["protected"], false);

    mall.github.protect("main");
    assert_eq!(mall.shop.change(&inspect).await["protected"], true);
}

#[tokio::test]
async fn a_push_that_protection_refuses_suggests_pull_requests_and_a_retry_then_opens_one() {
    let mut mall = Mall::open().await;
    mall.github.protect("main");
    let input = json!({ "name": "direct", "repoUrl": mall.shop.repo.url(), "githubRepo": GitHub::REPO });
    mall.shop.workspace = mall.world().create_workspace(input).await;
    let task = mall.shop.task().await;
    mall.world().approve(&mall.world().await_approval(&task).await).await;

    let state = mall.world().await_status(&task, "BLOCKED").await;
    assert!(reason(&state).contains("end with a pull request") && reason(&state).contains("GH006"), "{state}");

    let stages = ["CODE", "CHECKS", "REVIEW", "APPROVAL", "PULL_REQUEST"].map(|stage| json!({ "stage": stage }));
    let mutation =
        "mutation($id: ID!, $input: PipelineInput!) { setPipeline(workspaceId: $id, pipeline: $input) { id } }";
    mall.world().graphql(mutation, json!({ "id": mall.shop.workspace.id, "input": { "stages": stages } })).await;
    mall.shop.retry(&task).await;
    mall.await_draft(&task, PULL, 1).await;
    mall.merge(&task, PULL).await;
}

#[tokio::test]
async fn a_reviewer_reads_a_pull_request_even_from_a_fork_and_ends_with_an_answer() {
    let mall = Mall::open().await;
    let theirs = their_pull_request(&mall);
    mall.github.move_to_fork(PULL);
    for role in [Role::Reviewer, Role::Other] {
        mall.world().model.play(role, [Reply::call("git_diff", json!({})), Reply::text("Sound notes.")]);
    }
    let task = mall.create(json!({ "title": "Review PR 42", "role": "reviewer", "startPullRequest": PULL })).await;

    assert!(reason(&mall.world().await_status(&task, "COMPLETED").await).contains("Nothing was merged"));
    assert!(mall.world().model.all_requests().iter().any(|request| request.mentions("+Buy coffee.")));
    let answer = mall.shop.read(&format!("task(id: {}) {{ answerHtml }}", task.id)).await;
    assert!(answer["answerHtml"].as_str().unwrap().contains("Sound notes."));
    let [pull] = &mall.github.pulls()[..] else { panic!("another pull request was opened") };
    assert_eq!((&pull.commit, &*pull.body, pull.is_open), (&theirs, "My own words.", true));
}

#[tokio::test]
async fn a_coder_continues_a_pull_request_on_its_branch_once_a_person_approves() {
    let mall = Mall::open().await;
    let theirs = their_pull_request(&mall);
    mall.github.comment(PULL, WRITER, "notes.txt", 1, "Greet them too.");
    mall.world().model.play(Role::Coder, [Reply::write(GREETING, &greeting(1)), Reply::text("Draft 1.")]);
    let task = mall.create(json!({ "title": "Finish PR 42", "role": "coder", "startPullRequest": PULL })).await;

    let approval = mall.world().await_approval(&task).await;
    assert_eq!(mall.github.pull(PULL).commit, theirs);
    mall.world().approve(&approval).await;
    let pull = mall.await_draft(&task, PULL, 1).await;
    assert!(mall.world().model.requests(Role::Coder)[0].mentions("Greet them too."));
    assert!(mall.builds_on(&pull, &theirs) && pull.body.starts_with("My own words."), "{pull:?}");
    assert_eq!([mall.file(&pull, "notes.txt"), mall.file(&pull, GREETING)], ["Buy coffee.\n".into(), greeting(1)]);
    mall.merge(&task, PULL).await;
    assert_eq!(mall.github.pulls().len(), 1);
}

#[tokio::test]
async fn a_pull_request_that_does_not_exist_blocks_the_task() {
    let mall = Mall::open().await;
    let task = mall.create(json!({ "title": "Review PR 9", "role": "reviewer", "startPullRequest": 9 })).await;
    assert!(reason(&mall.world().await_status(&task, "BLOCKED").await).contains("Not Found"));
}

#[tokio::test]
async fn subtasks_that_share_a_feature_branch_give_one_pull_request() {
    let mall = Mall::open().await;
    mall.world().model.script(Role::Coder, |request| {
        let file = if request.prompts()[0].contains("Add tea") { "tea.txt" } else { "coffee.txt" };
        request.play([Reply::write(file, "Fresh.\n"), Reply::text("Added.")])
    });
    let parent = mall.create(json!({ "title": "Serve drinks", "shareBranch": true })).await;
    // Frozen, so that the first subtask cannot end before the second exists.
    mall.shop.change("setFrozen(frozen: true) { frozenBy }").await;
    for title in ["Add tea", "Add coffee"] {
        mall.create(json!({ "title": title, "role": "coder", "parentId": parent.id })).await;
    }
    mall.shop.change("setFrozen(frozen: false) { frozenBy }").await;

    let pull = mall.await_waiting(&parent, PULL).await;
    assert_eq!(["tea.txt", "coffee.txt"].map(|file| mall.file(&pull, file)), ["Fresh.\n"; 2]);
    assert_eq!(mall.shop.repo.subjects(), ["Start"]);
    mall.merge(&parent, PULL).await;
    assert_eq!(mall.github.pulls().len(), 1);
}
