use std::fs;
use std::os::unix::fs::PermissionsExt;

use muster_testkit::{Reply, Repo, Role};
use serde_json::json;

use crate::{CHECK, FILES, GREETING, Shop, reason, setup, welcome};

/// Has the remote run a script for each push.
pub(crate) fn hook(repo: &Repo, name: &str, script: &str) {
    let path = repo.path().join("hooks").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[tokio::test]
async fn a_folders_working_tree_follows_and_keeps_unrelated_edits() {
    let shop = Shop::with(setup(), Repo::folder(FILES), Some(CHECK)).await;
    shop.repo.edit("notes.txt", "Mine.\n");
    let state = shop.world.finish(&shop.task().await).await;
    assert_eq!(state["receipt"]["mergedCommit"], shop.repo.head());
    assert_eq!(shop.repo.on_disk(GREETING).unwrap(), "Welcome!\n");
    assert_eq!(shop.repo.git(&["status", "--short"]), " M notes.txt");
}

#[tokio::test]
async fn a_merge_that_would_touch_uncommitted_edits_waits_says_why_once_and_then_lands() {
    let shop = Shop::with(setup(), Repo::folder(FILES), Some(CHECK)).await;
    let (person, before) = (shop.world.pair(7001).await, shop.repo.head());
    shop.repo.edit(GREETING, "Hello, half-written");
    person.say("In shop, make the greeting friendlier");
    person.press("Approve").await;

    let task = shop.world.await_task("Friendlier greeting").await;
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).contains("uncommitted edits in greeting.txt"));
    assert_eq!((shop.repo.head(), shop.repo.on_disk(GREETING).unwrap()), (before, "Hello, half-written".into()));

    shop.repo.git(&["checkout", "--", GREETING]);
    person.hears("Merged").await;
    assert_eq!(shop.repo.on_disk(GREETING).unwrap(), "Welcome!\n");
    assert_eq!(person.inbox().iter().filter(|sent| sent.text.contains("uncommitted")).count(), 1);
}

#[tokio::test]
async fn on_a_target_that_moved_the_landing_commit_is_checked_too() {
    let shop = Shop::open().await;
    let task = shop.task().await;
    let approval = shop.world.await_approval(&task).await;
    let theirs = shop.repo.commit("Take notes", &[("notes.txt", "Some.\n")]);
    shop.world.approve(&approval).await;

    let submitted = shop.world.await_status(&task, "COMPLETED").await["receipt"]["commit"].clone();
    let checks = shop.world.graphql("{ task(id: 1) { receipt { checks { commit passed } } } }", json!({})).await;
    let expected = json!([{ "commit": submitted, "passed": true }, { "commit": shop.repo.head(), "passed": true }]);
    assert_eq!(checks["receipt"]["checks"], expected);
    assert_eq!(shop.repo.git(&["rev-parse", "main^"]), theirs);
}

#[tokio::test]
async fn a_change_that_fails_on_the_newest_target_goes_back_and_needs_a_new_approval() {
    let shop = Shop::with(setup(), Repo::remote(FILES), Some("! grep -qFf notes.txt greeting.txt")).await;
    shop.world.model.script(Role::Coder, |request| match request.prompt().contains("newest main") {
        true => {
            request.play([Reply::shell("cat notes.txt; echo Greetings > greeting.txt"), Reply::text("Avoided it.")])
        }
        false => request.play(welcome()),
    });
    let task = shop.task().await;
    let first = shop.world.await_approval(&task).await;
    let theirs = shop.repo.commit("Ban a word", &[("notes.txt", "Welcome\n")]);
    shop.world.approve(&first).await;

    let second = shop.world.await_approval(&task).await;
    assert!(second != first && shop.repo.head() == theirs);
    assert_eq!(shop.world.model.requests(Role::Coder).pop().unwrap().result().unwrap(), "Welcome\n");
    shop.world.finish(&task).await;
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Greetings\n");
}

#[tokio::test]
async fn a_conflict_goes_back_to_the_coder_with_its_markers() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| {
        match request.prompt().contains("conflicts with it in greeting.txt") {
            true => request.play([
                Reply::call("read_file", json!({ "path": GREETING })),
                Reply::write(GREETING, "Hello there. Welcome!\n"),
                Reply::text("Kept both."),
            ]),
            false => request.play(welcome()),
        }
    });
    let task = shop.task().await;
    let first = shop.world.await_approval(&task).await;
    shop.repo.commit("Greet there", &[(GREETING, "Hello there.\n")]);
    shop.world.approve(&first).await;

    shop.world.finish(&task).await;
    assert!(shop.world.model.requests(Role::Coder).pop().unwrap().mentions("Welcome!\n=======\nHello there."));
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Hello there. Welcome!\n");
}

#[tokio::test]
async fn a_change_that_the_target_already_has_is_not_called_merged() {
    let shop = Shop::open().await;
    let task = shop.task().await;
    let approval = shop.world.await_approval(&task).await;
    shop.repo.commit("Welcome", &[(GREETING, "Welcome!\n")]);
    shop.world.approve(&approval).await;
    let state = shop.world.await_status(&task, "COMPLETED").await;
    assert_eq!(
        (reason(&state), &state["receipt"]["mergedCommit"]),
        ("Nothing was merged: main already has this change.", &json!(null))
    );
}

#[tokio::test]
async fn a_remote_that_says_no_is_quoted_and_a_retry_needs_no_new_approval() {
    let shop = Shop::open().await;
    hook(&shop.repo, "pre-receive", "echo frozen until Monday >&2; exit 1");
    let task = shop.task().await;
    shop.world.approve(&shop.world.await_approval(&task).await).await;
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).contains("frozen until Monday"));

    hook(&shop.repo, "pre-receive", "exit 0");
    shop.retry(&task).await;
    shop.world.await_status(&task, "COMPLETED").await;
}

#[tokio::test]
async fn a_repository_that_has_gone_blocks_the_task_with_the_cause() {
    let shop = Shop::open().await;
    let aside = shop.repo.path().with_extension("aside");
    fs::rename(shop.repo.path(), &aside).unwrap();
    let task = shop.task().await;
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).contains("is not a git repository"));

    fs::rename(aside, shop.repo.path()).unwrap();
    shop.retry(&task).await;
    shop.world.finish(&task).await;
}

#[tokio::test]
async fn tasks_that_are_approved_together_each_land_once() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| {
        let name = request.prompt().split_whitespace().last().unwrap();
        request.play([Reply::write(name, "New.\n"), Reply::text("Added it.")])
    });
    let mut waiting = Vec::new();
    for name in ["a", "b", "c", "d"] {
        let task = shop.world.task(&shop.workspace, &format!("Add {name}")).await;
        waiting.push((shop.world.await_approval(&task).await, task));
    }
    futures::future::join_all(waiting.iter().map(|(approval, _)| shop.world.approve(approval))).await;
    for (_, task) in &waiting {
        shop.world.await_status(task, "COMPLETED").await;
    }
    assert_eq!(shop.repo.files(), ["a", "b", "c", "d", GREETING, "notes.txt"]);
    assert_eq!(shop.repo.subjects().len(), 5);
}
