//! Pipelines other than the usual one.

use muster_testkit::{Reply, Repo, Role};
use serde_json::json;

use crate::{FILES, GREETING, Shop, run_title, setup, welcome};

const RUN_TESTS: &str = "for test in tests/*; do [ ! -e $test ] || sh $test || exit 1; done";

#[tokio::test]
async fn a_testers_tests_are_checked_and_reviewed_with_the_change_and_security_only_reads() {
    let shop = Shop::with(setup(), Repo::remote(FILES), Some(RUN_TESTS)).await;
    let model = &shop.world.model;
    shop.set_stages("{ stage: REVIEW }, { stage: TEST }, { stage: SECURITY },", "").await;
    model.play(
        Role::Tester,
        [
            Reply::write("tests/welcome", "grep Welcome greeting.txt"),
            Reply::shell(RUN_TESTS),
            Reply::approve("It works."),
        ],
    );
    let task = shop.task().await;
    shop.world.finish(&task).await;

    assert_eq!(shop.repo.files(), [GREETING, "notes.txt", "tests/welcome"]);
    assert_eq!(
        model.requests(Role::Tester).iter().map(|request| request.result()).collect::<Vec<_>>()[2..],
        [Some("Welcome!\n")]
    );
    let receipts = shop.fields(&task, "receipts { checks { output } reviews { stage agent { name } } }").await;
    let by = |stage, name| json!({ "stage": stage, "agent": { "name": name } });
    let expected = json!([
        { "checks": [{ "output": "" }], "reviews": [by("REVIEW", "Reviewer")] },
        { "checks": [{ "output": "Welcome!\n" }], "reviews": [by("TEST", "Tester"), by("REVIEW", "Reviewer"), by("SECURITY", "Security")] },
    ]);
    assert_eq!(receipts["receipts"], expected);
    let security = model.requests(Role::Reviewer).pop().unwrap();
    assert!(security.system.starts_with("You are the security reviewer") && !security.offers("execute_command"));
}

#[tokio::test]
async fn a_testers_failing_test_goes_back_to_the_coder_and_its_scratch_work_makes_no_new_round() {
    let shop = Shop::with(setup(), Repo::remote(FILES), Some(RUN_TESTS)).await;
    let model = &shop.world.model;
    shop.set_stages("{ stage: TEST },", "").await;
    model.script(Role::Tester, |request| match request.mentions("+Welcome home") {
        true => {
            request.play([Reply::write("scratch", "x"), Reply::shell("rm scratch"), Reply::approve("Now it works.")])
        }
        false => request
            .play([Reply::write("tests/home", "grep home greeting.txt"), Reply::request_changes("It lacks a home.")]),
    });
    model.script(Role::Coder, |request| match request.prompt().contains("tests that it wrote are in your checkout") {
        true => request.play([Reply::write(GREETING, "Welcome home!\n"), Reply::text("Added one.")]),
        false => request.play(welcome()),
    });
    let task = shop.task().await;
    shop.world.finish(&task).await;
    assert_eq!(shop.repo.file("tests/home").unwrap(), "grep home greeting.txt");
    assert_eq!(shop.fields(&task, "receipts { id }").await["receipts"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn low_risk_changes_merge_by_themselves_and_all_others_are_flagged_or_ask() {
    let files = [("docs/a.md", "A.\n"), ("docs/tests/old.txt", "Old.\n"), ("secret.rs", "fn key() {}\n")];
    let shop = Shop::with(setup(), Repo::remote(&files), Some("true")).await;
    shop.set_stages("", r#"lowRiskPaths: ["docs", ".github"]"#).await;
    shop.world.model.script(Role::Coder, run_title);

    let plain = shop.world.task(&shop.workspace, "echo More. >> docs/a.md").await;
    shop.world.await_status(&plain, "COMPLETED").await;
    assert_eq!(
        shop.fields(&plain, "receipt { lowRisk approval { id } }").await["receipt"],
        json!({ "lowRisk": true, "approval": null })
    );
    assert_eq!(shop.repo.file("docs/a.md").unwrap(), "A.\nMore.\n");

    let cases = [
        ("mv secret.rs docs", "docs/secret.rs"),
        ("rm docs/tests/old.txt", "FLAGGED: it removes tests (docs/tests/old.txt)"),
        ("mkdir -p .github/workflows; echo x > .github/workflows/ci.yml", "FLAGGED: it changes CI files"),
        ("echo {} > docs/package.json", "FLAGGED: it changes build or test configuration"),
    ];
    for (command, words) in cases {
        let summary = shop.world.await_approval(&shop.world.task(&shop.workspace, command).await).await.summary;
        assert!(summary.contains(words), "{summary}");
    }
    assert_eq!(shop.repo.subjects().len(), 2);
}

#[tokio::test]
async fn line_comments_reach_the_coder_and_the_next_round_shows_only_what_is_new() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| match request.prompt().contains("greeting.txt:1: Say where.") {
        true => request.play([Reply::write(GREETING, "Welcome here!\n"), Reply::text("Said where.")]),
        false => request.play([
            Reply::write("extra.txt", "Extra.\n"),
            Reply::write(GREETING, "Welcome!\n"),
            Reply::text("Done."),
        ]),
    });
    let task = shop.task().await;
    let first = shop.world.await_approval(&task).await;
    shop.change(r#"draftComment(input: { receiptId: 1, path: "greeting.txt", line: 1, text: "Say where." }) { id }"#)
        .await;
    shop.change("sendComments(taskId: 1) { id }").await;

    assert_ne!(shop.world.await_approval(&task).await, first);
    let receipt =
        shop.fields(&task, "receipt { lastLook diff(since: 1) { files { file { path added removed } } } }").await;
    let files = json!([{ "file": { "path": GREETING, "added": 1, "removed": 1 } }]);
    assert_eq!(receipt["receipt"], json!({ "lastLook": "1", "diff": { "files": files } }));
}

#[tokio::test]
async fn a_tester_can_neither_undo_the_change_nor_slip_in_code_of_its_own() {
    let shop = Shop::with(setup(), Repo::remote(FILES), Some("true")).await;
    shop.set_stages("{ stage: TEST },", r#"lowRiskPaths: ["**"]"#).await;
    shop.world.model.play(Role::Tester, [Reply::write(GREETING, "Hello.\n"), Reply::approve("Fine now.")]);
    let task = shop.task().await;
    assert!(crate::reason(&shop.world.await_status(&task, "BLOCKED").await).contains("undid the whole change"));

    shop.world.model.play(Role::Tester, [Reply::write("notes.txt", "Mine.\n"), Reply::approve("Fine.")]);
    shop.retry(&task).await;
    let summary = shop.world.await_approval(&task).await.summary;
    assert!(
        summary.contains("by its tester outside the tests (notes.txt)") && summary.contains("greeting.txt (+1"),
        "{summary}"
    );
}

#[tokio::test]
async fn a_file_that_is_renamed_on_the_target_meets_the_rules_of_its_new_name() {
    let repo = Repo::folder(&[("examples/deploy.sh", "one\ntwo\nthree\nfour\n")]);
    let (shop, hold) = (Shop::with(setup(), repo, Some("true")).await, muster_testkit::Hold::new());
    shop.set_stages("", r#"lowRiskPaths: ["examples"]"#).await;
    let editing = hold.clone();
    shop.world.model.script(Role::Coder, move |request| match request.prompts().len() {
        1 => run_title(request).held(&editing),
        _ => Reply::text("It fits."),
    });
    let task = shop.world.task(&shop.workspace, "echo five >> examples/deploy.sh").await;
    hold.reached().await;
    shop.repo.git(&["mv", "examples", "ci"]);
    shop.repo.git(&["commit", "--message", "Use it for real"]);
    hold.release();
    assert!(shop.world.await_approval(&task).await.summary.contains("changes CI files (ci/deploy.sh)"));
}
