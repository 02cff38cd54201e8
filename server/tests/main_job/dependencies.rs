use muster_testkit::{Reply, Repo, Role};
use serde_json::json;

use crate::permits::Host;
use crate::{Shop, reason, setup, welcome};

/// A project whose set-up downloads into `node_modules`, which nothing ignores, and copies the manifest to the lockfile.
async fn project(registry: &Host, check: &str) -> Shop {
    let repo = Repo::remote(&[("package.json", "one\n"), ("package-lock.json", "one\n"), ("greeting.txt", "Hello.\n")]);
    let shop = Shop::with(setup(), repo, Some(check)).await;
    let script = format!(
        "mkdir -p node_modules && {} > node_modules/got && cat package.json | tee node_modules/have > package-lock.json",
        registry.fetch()
    );
    let update = "mutation($script: String) { updateWorkspace(input: { id: 1, setupCommand: $script }) { id } }";
    shop.world.graphql(update, json!({ "script": script })).await;
    registry.list_as_private(&shop).await;
    shop
}

async fn approvals(shop: &Shop) -> Vec<String> {
    let found = shop.read("approvals { nodes { kind } }").await;
    found["nodes"].as_array().unwrap().iter().rev().map(|approval| approval["kind"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn the_set_up_runs_once_for_all_tasks_and_no_task_can_poison_a_check() {
    let registry = Host::start().await;
    let shop = project(&registry, "grep -x one node_modules/have && test ! -e ~/poison").await;
    shop.world.model.script(Role::Coder, |request| {
        let poison = "cat node_modules/got; echo bad > node_modules/have; touch ~/poison; echo more >> greeting.txt";
        request.play([Reply::shell(poison), Reply::text("Done.")])
    });
    for _ in 0..2 {
        assert_eq!(shop.world.finish(&shop.task().await).await["receipt"]["checksPassed"], true);
        assert_eq!(shop.world.model.requests(Role::Coder).pop().unwrap().result().unwrap(), "visit 1\n");
    }
    assert_eq!((registry.visits(), approvals(&shop).await), (1, vec!["MERGE".into(), "MERGE".into()]));
    assert_eq!(shop.repo.files(), ["greeting.txt", "package-lock.json", "package.json"]);
}

#[tokio::test]
async fn a_changed_manifest_asks_once_and_its_lockfile_lands_with_it() {
    let with_command = [
        Reply::write("package.json", "two\n"),
        Reply::shell("cat node_modules/have"),
        Reply::shell("echo Hi > greeting.txt"),
        Reply::text("Added it."),
    ];
    for script in [with_command.to_vec(), vec![Reply::write("package.json", "two\n"), Reply::text("Added it.")]] {
        let registry = Host::start().await;
        let shop = project(&registry, "cmp package.json node_modules/have").await;
        shop.world.model.play(Role::Coder, script);
        let task = shop.task().await;
        let asked = shop.world.await_approval(&task).await;
        assert!(asked.summary.contains("changes package.json. Run the set-up on its commit"), "{}", asked.summary);
        assert_eq!(registry.visits(), 0);

        shop.world.approve(&asked).await;
        shop.world.finish(&task).await;
        assert_eq!(approvals(&shop).await, ["SETUP", "MERGE"]);
        assert_eq!(shop.repo.file("package-lock.json").unwrap(), "two\n");
        assert!(
            shop.world.model.requests(Role::Coder).pop().unwrap().results().get(1).is_none_or(|have| *have == "two\n")
        );
    }
}

#[tokio::test]
async fn a_set_up_that_is_not_allowed_never_runs_on_the_tasks_code() {
    let registry = Host::start().await;
    let shop = project(&registry, "true").await;
    shop.world.model.play(
        Role::Coder,
        [Reply::write("package.json", "two\n"), Reply::shell("cat node_modules/have"), Reply::text("Done.")],
    );
    let task = shop.task().await;
    shop.world.reject(&shop.world.await_approval(&task).await, "Not that one.").await;
    shop.world.await_approval(&task).await;

    let result = shop.world.model.requests(Role::Coder).pop().unwrap().result().unwrap().to_owned();
    assert_eq!(result, "owner did not allow the set-up, so it was not run. Not that one.\n\none\n");
    assert_eq!((registry.visits(), approvals(&shop).await), (1, vec!["SETUP".into(), "MERGE".into()]));
}

#[tokio::test]
async fn a_set_up_that_fails_on_the_target_is_quoted_and_never_counts_as_a_check() {
    let shop = Shop::open().await;
    shop.change(r#"updateWorkspace(input: { id: 1, setupCommand: "echo no-$((6 * 7)); exit 1" }) { id }"#).await;
    let task = shop.task().await;
    let state = shop.world.await_state(&task, "say why", |state| reason(state).contains("no-42")).await;
    assert!(
        reason(&state).contains("set-up failed on the target branch") && state["receipt"]["checksPassed"].is_null()
    );

    shop.change(r#"updateWorkspace(input: { id: 1, setupCommand: "" }) { id }"#).await;
    shop.world.finish(&task).await;
}

#[tokio::test]
async fn commands_and_checks_get_the_workspaces_variables_and_files_which_are_never_committed_or_shown() {
    let check = "test $MODE = canary-1 && grep -x canary-2 config/.env";
    let shop = Shop::with(setup(), Repo::remote(crate::FILES), Some(check)).await;
    let supply = |kind, name, value| {
        format!(
            r#"mutation {{ setSupply(input: {{ workspaceId: 1, kind: {kind}, name: "{name}", value: "{value}" }}) {{ supplies {{ name }} }} }}"#
        )
    };
    shop.world.graphql(&supply("VARIABLE", "MODE", "canary-1"), json!({})).await;
    let listed = shop.world.graphql(&supply("FILE", "config/.env", "canary-2"), json!({})).await;
    assert_eq!(listed["supplies"], json!([{ "name": "MODE" }, { "name": "config/.env" }]));
    for (kind, name) in [("VARIABLE", "HTTPS_PROXY"), ("FILE", "../outside")] {
        assert!(
            shop.world.owner().error(&supply(kind, name, "x"), json!({})).await.contains("cannot be given to commands")
        );
    }

    shop.world.model.play(Role::Coder, [Reply::shell(check)].into_iter().chain(welcome()));
    assert_eq!(shop.world.finish(&shop.task().await).await["receipt"]["checksPassed"], true);
    assert_eq!(shop.world.model.requests(Role::Coder)[1].result().unwrap(), "canary-2\n");
    assert_eq!(shop.repo.files(), ["greeting.txt", "notes.txt"]);
}

#[tokio::test]
async fn a_set_up_that_is_refused_at_the_submission_is_told_to_the_agent_and_never_runs_at_the_merge() {
    let registry = Host::start().await;
    let shop = project(&registry, "grep -x one node_modules/have").await;
    shop.world.model.script(Role::Coder, |request| match request.prompt().ends_with("Not that one.") {
        true => Reply::text("It needs no install."),
        false => request.play([Reply::write("package.json", "two\n"), Reply::text("Done.")]),
    });
    let task = shop.task().await;
    shop.world.reject(&shop.world.await_approval(&task).await, "Not that one.").await;
    shop.world.await_approval(&task).await;
    shop.repo.commit("Move on", &[("greeting.txt", "Hi.\n")]);
    shop.world.finish(&task).await;
    assert_eq!(registry.visits(), 1);
    assert!(shop.repo.git(&["log", "-1", "--format=%b"]).starts_with("It needs no install."));
}
