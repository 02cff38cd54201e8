use std::collections::HashSet;
use std::process::Command;

use futures::future::join_all;
use muster_testkit::{Hold, Reply, Repo, Role, eventually};
use serde_json::{Value, json};

use crate::{GREETING, Shop, reason, run_title, setup, title, welcome};

/// No two services may listen on one port.
const PORTS_DIFFER: &str = r#"test -z "$(cat ports/* | sort | uniq -d)""#;

/// Tasks 0 to 6 each add a line to the end of one list, which conflicts in text. Tasks 7 to 13 each take the same
/// free port in a file of their own, which conflicts only in the check. The rest keep to themselves.
#[tokio::test]
async fn of_twenty_tasks_at_once_every_commit_that_lands_passes_and_no_work_is_lost() {
    let repo = Repo::remote(&[("list.txt", "start\n"), ("ports/web", "1\n")]);
    let shop = Shop::with(setup().env("MUSTER_WORKERS", "20"), repo, Some(PORTS_DIFFER)).await;
    let (world, hold) = (&shop.world, Hold::new());
    let start = hold.clone();
    world.model.script(Role::Coder, move |request| {
        let number: usize = title(request).parse().unwrap();
        let command = match (number, request.prompts().len()) {
            (0..7, 1) => format!("echo item-{number} >> list.txt"),
            (0..7, _) => "sed -i '/^[<=>]/d' list.txt".into(),
            (7..14, 1) => format!("echo 2 > ports/{number}"),
            (7..14, _) => format!("echo {number}00 > ports/{number}"),
            _ => format!("echo done > own-{number}"),
        };
        request.play([Reply::shell(&command).held(&start), Reply::text("Done.")])
    });
    let mut tasks = Vec::new();
    for number in 0..20 {
        tasks.push(world.task(&shop.workspace, &number.to_string()).await);
    }
    hold.reached_by(20).await;
    hold.release();
    join_all(tasks.iter().map(|task| world.await_approval(task))).await;

    // They take turns, so the last may wait long. It is the line as a whole that must keep moving.
    let (mut approvals, asks) = ([0; 20], |state: &Value| !state["pendingApproval"].is_null());
    let next_to_ask = async || {
        let states = join_all(tasks.iter().map(|task| world.state(task))).await;
        let asking: Vec<_> = (0..20).filter(|&number| asks(&states[number])).collect();
        (!asking.is_empty() || states.iter().all(|state| state["status"] == "COMPLETED")).then_some(asking)
    };
    while let asking @ [_, ..] = &eventually("a task to ask, or all to end", &next_to_ask).await[..] {
        for &number in asking {
            world.approve(&world.await_approval(&tasks[number]).await).await;
            approvals[number] += 1;
        }
    }
    assert_eq!(approvals[14..], [1; 6], "a clean update keeps its approval");
    assert_eq!(approvals[..7].iter().sum::<usize>(), 13, "they take turns, so none resolves twice");
    assert_eq!(approvals[7..14].iter().sum::<usize>(), 13, "all but the first to take the port went back");

    let list = shop.repo.file("list.txt").unwrap();
    assert_eq!(
        list.lines().map(String::from).collect::<HashSet<_>>(),
        (0..7).map(|number| format!("item-{number}")).chain(["start".into()]).collect()
    );
    assert_eq!((shop.repo.files().len(), shop.repo.subjects().len()), (2 + 13, 21));
    for commit in shop.repo.git(&["rev-list", "main"]).lines() {
        let folder = tempfile::tempdir().unwrap();
        let script =
            format!("git --git-dir \"$0\" archive {commit} | tar x && {PORTS_DIFFER} && ! grep -q '^[<=>]' list.txt");
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .arg(shop.repo.path())
                .current_dir(&folder)
                .status()
                .unwrap()
                .success(),
            "{commit}"
        );
    }
    let told = world.model.requests(Role::Coder);
    assert!(
        told.iter().any(
            |request| request.prompt().contains("these have changed there:") && request.prompt().contains("ports/")
        )
    );
}

#[tokio::test]
async fn a_write_into_another_tasks_files_is_refused_by_tool_and_by_command() {
    let shop = Shop::open().await;
    let world = &shop.world;
    let holder = shop.task_with("Friendlier greeting", json!({ "files": [GREETING] })).await;
    world.await_approval(&holder).await;
    let files = json!({ "files": [GREETING, "notes.txt"] });
    world.model.play(
        Role::Coder,
        [
            Reply::call("check_file_conflicts", files.clone()),
            Reply::call("task_claim", files),
            Reply::write("./greeting.txt", "Mine.\n"),
            Reply::shell("mv greeting.txt mine.txt; echo Changed. > notes.txt"),
            Reply::write("free.txt", "Mine.\n"),
            Reply::text("Did what I could."),
        ],
    );
    let (intruder, patient) = (
        world.task(&shop.workspace, "Intrude").await,
        shop.task_with("Wait", json!({ "files": ["*.txt"], "role": "reviewer" })).await,
    );
    assert!(world.await_approval(&intruder).await.summary.ends_with("Changes free.txt (+1 −0)."));
    let last = world.model.requests(Role::Coder).pop().unwrap();
    assert!(
        last.results()[..4].iter().all(|result| result.contains("greeting.txt is held by #1")),
        "{:?}",
        last.results()
    );

    assert_eq!(reason(&world.state(&patient).await), "Waiting for #1, which has claimed greeting.txt.");
    world.finish(&holder).await;
    world.await_status(&patient, "COMPLETED").await;
}

#[tokio::test]
async fn a_task_that_could_do_nothing_without_anothers_file_waits_for_it_and_starts_over() {
    let shop = Shop::open().await;
    let holder = shop.task_with("Friendlier greeting", json!({ "files": [GREETING] })).await;
    shop.world.await_approval(&holder).await;
    shop.world.model.script(Role::Coder, run_title);
    let late = shop.world.task(&shop.workspace, "echo Come in. >> greeting.txt").await;
    assert_eq!(
        reason(&shop.world.await_status(&late, "PENDING").await),
        "Waiting for #1, which has claimed greeting.txt."
    );
    shop.world.finish(&holder).await;
    shop.world.finish(&late).await;
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\nCome in.\n");
}

#[tokio::test]
async fn the_second_change_to_one_line_comes_back_naming_the_file_and_leaves_the_target_alone() {
    let shop = Shop::with(setup(), Repo::folder(&[("app.txt", "old\n")]), Some("true")).await;
    let (world, hold) = (&shop.world, Hold::new());
    let resolving = hold.clone();
    world.model.script(Role::Coder, move |request| {
        if request.prompts().len() == 1 { run_title(request) } else { Reply::text("Done.").held(&resolving) }
    });
    let (first, second) = (
        world.task(&shop.workspace, "echo one > app.txt").await,
        world.task(&shop.workspace, "echo two > app.txt").await,
    );
    let late = world.await_approval(&second).await;
    world.finish(&first).await;
    let landed = shop.repo.head();
    world.approve(&late).await;
    hold.reached().await;
    assert!(world.model.requests(Role::Coder).pop().unwrap().prompt().contains("conflicts with it in app.txt"));

    hold.release();
    assert!(reason(&world.await_status(&second, "BLOCKED").await).ends_with("Conflict markers are still in app.txt."));
    assert_eq!((shop.repo.head(), shop.repo.git(&["status", "--short"])), (landed, String::new()));
}

#[tokio::test]
async fn a_subtask_keeps_its_checkout_when_its_parent_ends() {
    let shop = Shop::open().await;
    let (world, hold) = (&shop.world, Hold::new());
    let waiting = hold.clone();
    world.model.script(Role::Coder, move |request| match title(request) {
        "Part" => request.play([
            Reply::write("part", "Half"),
            Reply::shell("echo way >> part").held(&waiting),
            Reply::text("Done."),
        ]),
        _ => request.play(welcome()),
    });
    let parent = shop.task().await;
    world.await_approval(&parent).await;
    let part = shop.task_with("Part", json!({ "parentId": parent.id })).await;
    hold.reached().await;
    world.finish(&parent).await;
    muster_testkit::eventually("its checkout to go", || async {
        !world.data().join("workbench/checkouts/task-1").exists()
    })
    .await;
    hold.release();
    world.finish(&part).await;
    assert_eq!(shop.repo.file("part").unwrap(), "Halfway\n");
}

#[tokio::test]
async fn what_only_the_checkout_of_a_cancelled_task_held_is_kept_under_a_ref() {
    let shop = Shop::open().await;
    let (world, checkout) = (&shop.world, shop.world.data().join("workbench/checkouts/task-1"));
    world.model.play(
        Role::Coder,
        [
            Reply::write("saved", "Saved."),
            Reply::shell("echo Edited. > greeting.txt; echo Notes. > notes.md; sleep 600"),
        ],
    );
    shop.task().await;
    muster_testkit::eventually("the command's files", || async {
        std::fs::metadata(checkout.join("files/notes.md")).is_ok_and(|file| file.len() > 0)
    })
    .await;
    shop.change("cancelTask(id: 1) { id }").await;
    muster_testkit::eventually("its checkout to go", || async { !checkout.exists() }).await;

    let mirror = std::fs::read_dir(world.data().join("workbench/mirrors")).unwrap().next().unwrap().unwrap().path();
    for (path, content) in [("saved", "Saved."), (GREETING, "Edited."), ("notes.md", "Notes.")] {
        assert_eq!(
            shop.repo.git(&["--git-dir", mirror.to_str().unwrap(), "show", &format!("refs/removed/task-1:{path}")]),
            content
        );
    }
}
