use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use muster_testkit::{Loopback, Reply, Repo, Role};
use serde_json::json;

use crate::{CHECK, FILES, GREETING, Shop, reason, setup, welcome};

/// A loopback server that stands in for a host on the network, and counts its visits.
pub(crate) struct Host {
    server: Loopback,
    visits: Arc<AtomicUsize>,
}

impl Host {
    pub(crate) async fn start() -> Self {
        let visits = Arc::new(AtomicUsize::new(0));
        let count = visits.clone();
        let visit = async move || format!("visit {}\n", count.fetch_add(1, Ordering::Relaxed) + 1);
        Self { server: Loopback::serve(Router::new().fallback(visit)).await, visits }
    }

    pub(crate) fn visits(&self) -> usize {
        self.visits.load(Ordering::Relaxed)
    }

    /// A sandbox has a loopback of its own, which the proxy is otherwise not used for.
    pub(crate) fn fetch(&self) -> String {
        format!("curl -sS --fail-with-body --noproxy '' {}", self.server.url())
    }

    pub(crate) async fn list_as_private(&self, shop: &Shop) {
        let address = self.server.url().trim_start_matches("http://");
        shop.change(&format!(r#"allowHost(workspaceId: 1, host: "{address}", private: true) {{ id }}"#)).await;
    }
}

fn online(command: &str) -> Reply {
    Reply::call("execute_command", json!({ "command": command, "network": true }))
}

fn results(shop: &Shop) -> Vec<String> {
    shop.world.model.requests(Role::Coder).pop().unwrap().results().into_iter().map(Into::into).collect()
}

#[tokio::test]
async fn an_approved_command_runs_once_across_a_restart_and_a_second_tap() {
    let (mut shop, host) = (Shop::open().await, Host::start().await);
    host.list_as_private(&shop).await;
    let deploy = Reply::call(
        "execute_command",
        json!({ "command": host.fetch(), "network": true, "hosts": ["deploy.example"] }),
    );
    shop.world.model.play(Role::Coder, [Reply::shell(&host.fetch()), deploy, Reply::text("Deployed.")]);
    let person = shop.world.pair(7001).await;
    person.say("In shop, deploy");
    let card = person.card("Approve").await;
    assert!(card.text.contains(&host.fetch()) && card.text.contains("to deploy.example"), "{}", card.text);
    assert_eq!(host.visits(), 0, "without asking, a command has no network");

    shop.world.restart().await;
    person.press_on(&card, "Approve");
    person.press_on(&card, "Approve");
    person.hears("was already approved by owner").await;
    person.hears("Deployed.").await;
    assert_eq!((host.visits(), results(&shop)[1].as_str()), (1, "visit 1\n"));
}

#[tokio::test]
async fn each_call_of_a_turn_gets_its_own_approval_and_result_and_waiting_holds_no_worker() {
    let shop = Shop::with(setup().env("MUSTER_WORKERS", "1"), Repo::remote(FILES), Some(CHECK)).await;
    let turn = online("echo one").and(Reply::shell("echo two")).and(online("echo three > notes.txt"));
    shop.world.model.script(Role::Coder, move |request| match request.prompt().contains("Other") {
        true => Reply::text("Ran meanwhile."),
        false => request.play([turn.clone(), Reply::text("Done.")]),
    });
    let task = shop.task().await;
    let first = shop.world.await_approval(&task).await;
    assert!(first.summary.ends_with("\n\necho one"));
    shop.world.await_status(&shop.world.task(&shop.workspace, "Other").await, "COMPLETED").await;

    shop.world.approve(&first).await;
    shop.world.reject(&shop.world.await_approval(&task).await, "Too risky.").await;
    assert!(reason(&shop.world.await_status(&task, "COMPLETED").await).starts_with("Nothing was merged"));
    assert_eq!(results(&shop), ["one\n", "two\n", "owner did not allow the command, so it was not run. Too risky."]);
}

#[tokio::test]
async fn hosts_allowed_for_always_are_not_asked_about_again_and_open_no_private_address() {
    let (shop, host) = (Shop::open().await, Host::start().await);
    shop.world.model.play(Role::Coder, [online(&host.fetch()), online(&host.fetch()), Reply::text("Done.")]);
    let (person, task) = (shop.world.pair(7001).await, shop.task().await);
    person.say(&format!("approve {} always", shop.world.await_approval(&task).await.number));

    shop.world.await_status(&task, "COMPLETED").await;
    assert!(results(&shop).iter().all(|result| result.contains("[Muster refused 127.0.0.1:")), "{:?}", results(&shop));
    assert_eq!(host.visits(), 0);
    assert_eq!(
        shop.read("workspace(id: 1) { hosts { host private } }").await["hosts"],
        json!([{ "host": "127.0.0.1", "private": false }])
    );
}

/// A folder for the `PATH`.
pub(crate) fn all_but_bubblewrap() -> tempfile::TempDir {
    let programs = tempfile::tempdir().unwrap();
    for name in ["git", "grep", "sh"] {
        let found = ["/usr/bin", "/bin"]
            .map(|folder| std::path::Path::new(folder).join(name))
            .into_iter()
            .find(|path| path.exists());
        std::os::unix::fs::symlink(found.unwrap(), programs.path().join(name)).unwrap();
    }
    programs
}

#[tokio::test]
async fn where_the_sandbox_does_not_work_each_command_and_check_asks_and_says_so() {
    let programs = all_but_bubblewrap();
    let shop =
        Shop::with(setup().env("PATH", programs.path().to_str().unwrap()), Repo::remote(FILES), Some(CHECK)).await;
    let world = &shop.world;
    world.model.play(Role::Coder, [Reply::shell("echo Welcome > greeting.txt"), welcome()[1].clone()]);
    let task = shop.task().await;

    let command = world.await_approval(&task).await;
    assert!(command.summary.contains("UNCONFINED") && command.summary.ends_with("echo Welcome > greeting.txt"));
    world.approve(&command).await;
    let check = world.await_approval(&task).await;
    assert!(check.summary.contains("UNCONFINED") && check.summary.ends_with(CHECK));
    world.reject(&check, "").await;
    assert_eq!(world.await_status(&task, "BLOCKED").await["receipt"]["checksPassed"], json!(null));

    shop.retry(&task).await;
    world.approve(&world.await_approval(&task).await).await;
    assert_eq!(world.finish(&task).await["receipt"]["checksPassed"], true);
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome\n");
}

#[tokio::test]
async fn what_a_run_did_before_it_asked_is_not_done_again_however_often_it_is_sent_back() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| match request.results().len() {
        0 => Reply::shell("echo line >> log.txt"),
        1..=3 => online("true"),
        _ => Reply::text("Done."),
    });
    let task = shop.task().await;
    for _command_and_then_merge in 0..2 {
        for _ in 0..2 {
            shop.world.reject(&shop.world.await_approval(&task).await, "Think again.").await;
        }
        shop.world.approve(&shop.world.await_approval(&task).await).await;
    }
    shop.world.await_status(&task, "COMPLETED").await;
    assert_eq!(shop.repo.file("log.txt").unwrap(), "line\n");
}
