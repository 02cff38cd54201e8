//! Checks that do more than pass or fail.

use std::fs;

use muster_testkit::{Reply, Repo, Role, eventually};
use serde_json::json;

use crate::{CHECK, FILES, GREETING, Shop, reason, setup, welcome};

#[tokio::test]
async fn named_checks_run_on_their_paths_and_come_from_the_settings() {
    let shop = Shop::open().await;
    let checks = r#"{ stage: CHECKS, name: "Notes", command: "false", paths: ["notes.txt"] },
        { stage: CHECKS, name: "Spelling", command: "echo spelled $(cat greeting.txt)", paths: ["*.txt"] },"#;
    shop.set_stages(checks, "").await;
    let task = shop.task().await;
    shop.world.finish(&task).await;
    let expected = json!([{ "name": "Check", "output": "" }, { "name": "Spelling", "output": "spelled Welcome!\n" }]);
    assert_eq!(shop.fields(&task, "receipt { checks { name output } }").await["receipt"]["checks"], expected);
}

#[tokio::test]
async fn a_check_that_passes_when_it_is_run_again_is_reported_as_flaky() {
    let told = "touch asking; until [ -s verdict ]; do sleep 0.02; done; sh verdict";
    let shop = Shop::with(setup(), Repo::remote(FILES), Some(told)).await;
    let task = shop.task().await;
    for verdict in ["echo lost a race; exit 1", "exit 0"] {
        let asking = || async {
            let checkouts = fs::read_dir(shop.world.data().join("workbench/scratch"))
                .ok()?
                .flatten()
                .map(|entry| entry.path().join("files"));
            checkouts.into_iter().find(|files| fs::remove_file(files.join("asking")).is_ok())
        };
        fs::write(eventually("the check to run", asking).await.join("verdict"), verdict).unwrap();
    }
    assert!(shop.world.await_approval(&task).await.summary.contains("FLAKY"));
    let checks = shop.fields(&task, "receipt { checks { outcome output } }").await;
    assert_eq!(checks["receipt"]["checks"], json!([{ "outcome": "FLAKY", "output": "[Exit code 1]\nlost a race\n" }]));
}

#[tokio::test]
async fn a_check_that_fails_on_the_target_too_says_so_and_passes_once_the_target_is_mended() {
    let shop = Shop::with(setup(), Repo::remote(FILES), Some("cat settings.txt")).await;
    let person = shop.world.pair(7001).await;
    person.say("In shop, make the greeting friendlier");
    person.hears("The check fails on main too").await;
    let task = shop.world.await_task("Friendlier greeting").await;
    let state = shop.world.await_status(&task, "BLOCKED").await;
    assert!(reason(&state).contains("fails on main too") && state["receipt"]["checksPassed"] == false, "{state}");
    assert!(
        shop.world.model.requests(Role::Coder).pop().unwrap().mentions("It fails on main too, without your change")
    );

    shop.repo.commit("Add the settings", &[("settings.txt", "On.\n")]);
    shop.retry(&task).await;
    shop.world.finish(&task).await;
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
}

#[tokio::test]
async fn a_check_that_hangs_is_stopped_and_goes_back_to_the_coder() {
    let shop = Shop::with(
        setup(),
        Repo::remote(FILES),
        Some(&format!("! grep -q Forever greeting.txt || sleep 600; {CHECK}")),
    )
    .await;
    shop.set_pipeline(
        "{ stage: CODE }, { stage: CHECKS, timeoutSeconds: 5 }, { stage: APPROVAL }, { stage: MERGE }",
        "",
    )
    .await;
    shop.world.model.script(Role::Coder, |request| match request.prompt().contains("Stopped at its deadline") {
        true => request.play(welcome()),
        false => request.play([Reply::write(GREETING, "Forever\n"), Reply::text("Done.")]),
    });
    let task = shop.task().await;
    shop.world.finish(&task).await;
    assert_eq!(
        shop.fields(&task, "receipts { checks { outcome } }").await["receipts"][0]["checks"],
        json!([{ "outcome": "FAILED" }])
    );
}
