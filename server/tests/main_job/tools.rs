use muster_testkit::{Reply, Repo, Role};
use serde_json::json;

use crate::{CHECK, FILES, GREETING, Shop, setup};

/// Has the coder make these calls in one turn, and checks that each result holds its text.
async fn assert_results(shop: &Shop, calls: Vec<(Reply, &str)>) {
    let turn = calls.iter().fold(Reply::text("Let me see."), |turn, (call, _)| turn.and(call.clone()));
    shop.world.model.play(Role::Coder, [turn, Reply::text("Seen.")]);
    shop.task().await;
    let request = shop.world.model.await_request(Role::Coder, |request| request.round() == 1).await;
    assert_eq!(request.results().len(), calls.len());
    for (result, (_, expected)) in request.results().into_iter().zip(calls) {
        assert!(result.contains(expected), "{expected:?} is not in {result:?}");
    }
}

#[tokio::test]
async fn the_checkout_tools_work_together() {
    let calls = vec![
        (Reply::write("src/list.txt", "one\ntwo\nthree\n"), "Created src/list.txt +3"),
        (
            Reply::call("edit_file", json!({ "path": "src/list.txt", "old_text": "two", "new_text": "2" })),
            "Edited src/list.txt +1 −1",
        ),
        (
            Reply::call("read_file", json!({ "path": "src/list.txt", "first_line": 2, "max_lines": 1 })),
            "2\n\n[Lines 2 to 2 of 3.",
        ),
        (Reply::call_verbatim("list_directory", "{}"), "greeting.txt (7 bytes)\nnotes.txt (6 bytes)\nsrc/"),
        (Reply::call("search_files", json!({ "pattern": "th+ree" })), "src/list.txt:3: three"),
        (
            Reply::call("execute_command", json!({ "command": "wc -l list.txt; exit 3", "cwd": "src" })),
            "[Exit code 3]\n3 list.txt",
        ),
        (Reply::call("git_diff", json!({ "path": "./src" })), "+one\n+2\n+three"),
    ];
    assert_results(&Shop::open().await, calls).await;
}

#[tokio::test]
async fn a_bad_call_comes_back_as_a_clear_result_and_the_run_goes_on() {
    let calls = vec![
        (Reply::call_verbatim("write_file", "{\"path\": "), "not valid JSON"),
        (Reply::call_verbatim("write_file", "[\"a\", \"b\"]"), "must be a JSON object"),
        (Reply::call("write_file", json!({ "path": "a" })), "missing field `content`"),
        (Reply::call("read_file", json!({ "path": 7 })), "path: invalid type"),
        (Reply::call("read_file", json!({ "file": GREETING })), "unknown field `file`, expected one of `path`"),
        (Reply::call("read_file", json!({ "path": "missing.txt" })), "missing.txt"),
        (Reply::call("merge", json!({})), "Yours are: [read_file, "),
        (Reply::approve("I approve of myself."), "You have no tool of that name."),
        (Reply::call("execute_command", json!({ "command": "true", "network": true, "hosts": ["a b"] })), "a b"),
        (
            Reply::call("execute_command", json!({ "command": "sleep 600", "timeout_seconds": 1 })),
            "Stopped at its deadline",
        ),
        (Reply::shell("yes"), "Stopped for printing too much"),
    ];
    assert_results(&Shop::open().await, calls).await;
}

#[tokio::test]
async fn a_long_output_is_cut_with_a_way_to_read_the_rest() {
    let calls = vec![
        (Reply::shell("seq 100000"), "call read_output with id 3 and offset 14940.]"),
        (
            Reply::call("read_output", json!({ "id": 3, "offset": 288_888, "max_bytes": 12 })),
            "50000\n50001\n\n[Bytes 288888 to 288900 of 588895.",
        ),
        (Reply::call("read_output", json!({ "id": 99 })), "There is no output 99."),
    ];
    assert_results(&Shop::open().await, calls).await;
}

#[tokio::test]
async fn a_link_leads_out_of_the_checkout_for_neither_file_tool_nor_shell() {
    let (shop, sibling) = (Shop::open().await, tempfile::tempdir_in("/var/tmp").unwrap());
    let calls = vec![
        (Reply::shell(&format!("ln -s {} out && echo linked", sibling.path().display())), "linked"),
        (Reply::write("out/x", "x"), "outside"),
        (Reply::write("../x", "x"), "outside"),
        (Reply::shell("echo x > out/x"), "[Exit code 2]"),
    ];
    assert_results(&shop, calls).await;
    assert_eq!(sibling.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn commands_see_neither_the_servers_variables_nor_its_data() {
    let shop = Shop::with(setup().env("NEW_SETTING", "canary-41"), Repo::remote(FILES), Some(CHECK)).await;
    let calls = vec![
        (Reply::shell("env"), "HOME=/home/agent"),
        (Reply::shell(&format!("ls {}", shop.world.data().display())), "No such file"),
    ];
    assert_results(&shop, calls).await;
    for secret in ["canary-41", muster_testkit::ScriptedModel::KEY, muster_testkit::Telegram::TOKEN] {
        assert!(
            !shop.world.model.all_requests().iter().any(|request| request.mentions(secret))
                && !shop.world.log().contains(secret)
        );
    }
}

#[tokio::test]
async fn a_reviewer_that_tries_to_write_is_refused() {
    let shop = Shop::open().await;
    let tries = Reply::write(GREETING, "Welcome, from the reviewer\n").and(Reply::shell("rm notes.txt"));
    shop.world.model.play(Role::Reviewer, [tries, Reply::approve("Fine.")]);
    shop.world.finish(&shop.task().await).await;
    let review = shop.world.model.requests(Role::Reviewer).pop().unwrap();
    assert_eq!(review.results().iter().filter(|result| result.contains("no tool of that name")).count(), 2);
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
}

#[tokio::test]
async fn a_step_too_large_to_save_is_undone_and_the_work_around_it_is_kept() {
    let shop = Shop::open().await;
    let huge = Reply::shell("truncate -s 200M huge; echo lost > notes.txt");
    shop.world
        .model
        .play(Role::Coder, [Reply::write("one", "1\n"), huge, Reply::write("two", "2\n"), Reply::text("Done.")]);
    shop.world.finish(&shop.task().await).await;
    let told = shop.world.model.requests(Role::Coder)[2].result().unwrap().to_owned();
    assert!(told.contains("huge") && told.contains("has been undone"), "{told}");
    assert_eq!(
        (shop.repo.files().join(" "), shop.repo.file("notes.txt").unwrap()),
        ("greeting.txt notes.txt one two".into(), "None.\n".into())
    );
}
