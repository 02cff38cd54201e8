//! Each of these ends in a true status, and keeps the work.

use std::fs;

use muster_testkit::{Reply, Repo, Role};
use serde_json::json;

use crate::{CHECK, FILES, GREETING, Shop, reason, run_title, setup};

#[tokio::test]
async fn after_the_target_is_rewritten_the_dropped_commit_does_not_come_back() {
    for style in ["SQUASH", "MERGE_COMMIT"] {
        let shop = Shop::open().await;
        shop.change(&format!("setCommitStyle(workspaceId: 1, style: {{ merge: {style} }}) {{ id }}")).await;
        let before = shop.repo.head();
        shop.repo.commit("Leak a password", &[("password.txt", "hunter2\n")]);
        let task = shop.task().await;
        let approval = shop.world.await_approval(&task).await;
        shop.repo.git(&["update-ref", "refs/heads/main", &before]);
        shop.world.approve(&approval).await;
        shop.world.await_status(&task, "COMPLETED").await;
        assert_eq!(shop.repo.subjects(), ["Friendlier greeting", "Start"]);
        assert_eq!((shop.repo.file("password.txt"), shop.repo.file(GREETING).unwrap()), (None, "Welcome!\n".into()));
    }
}

#[tokio::test]
async fn a_remote_that_is_gone_at_the_merge_keeps_the_approval_and_holds_up_no_queue() {
    let shop = Shop::open().await;
    let task = shop.task().await;
    let (approval, aside) = (shop.world.await_approval(&task).await, shop.repo.path().with_extension("aside"));
    fs::rename(shop.repo.path(), &aside).unwrap();
    shop.world.approve(&approval).await;
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).contains("is not a git repository"));
    assert_eq!(shop.read("workspace(id: 1) { mergeQueue { id } }").await["mergeQueue"], json!([]));

    fs::rename(aside, shop.repo.path()).unwrap();
    shop.retry(&task).await;
    assert_eq!(shop.world.await_status(&task, "COMPLETED").await["receipt"]["mergedCommit"], shop.repo.head());
}

#[tokio::test]
async fn a_default_branch_need_not_be_called_main() {
    let repo = Repo::remote(FILES);
    repo.git(&["branch", "--move", "main", "主线"]);
    let shop = Shop::with(setup(), repo, Some(CHECK)).await;
    let task = shop.task().await;
    assert!(shop.world.await_approval(&task).await.summary.contains("into 主线"));
    assert_eq!(shop.world.finish(&task).await["receipt"]["mergedCommit"], shop.repo.git(&["rev-parse", "主线"]));
}

#[tokio::test]
async fn names_with_spaces_and_other_scripts_are_owned_shown_and_named_in_conflicts() {
    const NAME: &str = "доки/read \"me\" 说明.txt";
    let shop = Shop::with(setup(), Repo::remote(&[(NAME, "old\n")]), Some("true")).await;
    shop.world.model.script(Role::Coder, |request| {
        request.play([Reply::write(NAME, &format!("round {}\n", request.prompts().len())), Reply::text("Done.")])
    });
    let task = shop.task_with("Reword it", json!({ "files": ["доки/*说明.txt"] })).await;
    let approval = shop.world.await_approval(&task).await;
    assert!(approval.summary.contains(NAME));
    assert_eq!(
        shop.read(r#"workspace(id: 1) { fileConflicts(files: ["доки"]) { holderId } }"#).await["fileConflicts"],
        json!([{ "holderId": "1" }])
    );

    shop.repo.commit("Theirs", &[(NAME, "theirs\n")]);
    shop.world.approve(&approval).await;
    shop.world.finish(&task).await;
    assert!(shop.world.model.requests(Role::Coder).pop().unwrap().prompt().contains(NAME));
    assert_eq!(shop.repo.file(NAME).unwrap(), "round 2\n");
}

#[tokio::test]
async fn an_edit_that_is_undone_leaves_nothing_to_merge() {
    let shop = Shop::open().await;
    shop.world.model.play(
        Role::Coder,
        [Reply::write(GREETING, "Hm.\n"), Reply::write(GREETING, "Hello.\n"), Reply::text("It was fine.")],
    );
    let state = shop.world.await_status(&shop.task().await, "COMPLETED").await;
    assert!(reason(&state).starts_with("Nothing was merged") && state["receipt"].is_null());
}

#[tokio::test]
async fn a_submodule_is_left_as_it_is_and_a_check_that_needs_it_says_why_it_fails() {
    let repo = Repo::folder(FILES);
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},vendor/lib", repo.head())]);
    repo.git(&["commit", "--message", "Add a submodule"]);
    let (pinned, shop) = (repo.git(&["ls-tree", "main", "vendor/lib"]), Shop::with(setup(), repo, Some(CHECK)).await);
    shop.world.model.play(
        Role::Coder,
        [Reply::write("vendor/lib/patch.c", "x"), Reply::write(GREETING, "Welcome!\n"), Reply::text("Done.")],
    );
    shop.world.finish(&shop.task().await).await;
    assert!(shop.world.model.requests(Role::Coder).pop().unwrap().results()[0].contains("submodule"));
    assert_eq!(shop.repo.git(&["ls-tree", "main", "vendor/lib"]), pinned);

    shop.change(r#"updateWorkspace(input: { id: 1, checkCommand: "cat vendor/lib/lib.c" }) { id }"#).await;
    shop.world.model.script(Role::Coder, run_title);
    let state = shop.world.await_status(&shop.world.task(&shop.workspace, "touch new").await, "BLOCKED").await;
    assert!(reason(&state).contains("does not check out submodules, so these are empty: vendor/lib"), "{state}");
}

#[tokio::test]
async fn work_for_a_branch_that_was_renamed_lands_once_it_is_given_the_new_name() {
    let shop = Shop::open().await;
    let task = shop.task().await;
    let approval = shop.world.await_approval(&task).await;
    shop.repo.git(&["branch", "--move", "main", "trunk"]);
    shop.world.approve(&approval).await;
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).contains("give the task another"));
    shop.change(r#"updateTask(input: { id: 1, targetBranch: "trunk" }) { id }"#).await;
    assert_eq!(shop.world.finish(&task).await["receipt"]["mergedCommit"], shop.repo.git(&["rev-parse", "trunk"]));
}

#[tokio::test]
async fn a_binary_file_that_conflicts_keeps_the_tasks_version() {
    let shop = Shop::with(setup(), Repo::remote(&[("logo.png", "\0old")]), Some("true")).await;
    shop.world.model.script(Role::Coder, |request| {
        if request.prompts().len() == 1 { run_title(request) } else { Reply::text("Mine is right.") }
    });
    let task = shop.world.task(&shop.workspace, r"printf '\0mine' > logo.png").await;
    let approval = shop.world.await_approval(&task).await;
    shop.repo.commit("Theirs", &[("logo.png", "\0theirs")]);
    shop.world.approve(&approval).await;
    shop.world.finish(&task).await;
    assert_eq!(shop.repo.file("logo.png").unwrap(), "\0mine");
}

#[tokio::test]
async fn conflict_markers_are_found_past_the_end_of_a_diff_that_was_cut() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, run_title);
    let task = shop.world.task(&shop.workspace, "seq 40000 > long; printf '<<<<<<< %040d\\n' 0 >> long").await;
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).ends_with("Conflict markers are still in long."));
}
