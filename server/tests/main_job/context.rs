use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use muster_testkit::world::Setup;
use muster_testkit::{Api, ModelRequest, Reply, Repo, Role};
use serde_json::json;

use crate::{Shop, reason, setup};

const WINDOW: usize = 8000;

async fn with_six_large_files(setup: Setup) -> Shop {
    let content = "a line of ten\n".repeat(730);
    Shop::with(setup, Repo::remote(&["1", "2", "3", "4", "5", "6"].map(|name| (name, content.as_str()))), Some("true"))
        .await
}

fn read(name: usize) -> Reply {
    Reply::call("read_file", json!({ "path": name.to_string() }))
}

/// Has the role refuse, in these words, what does not fit the window. Returns the count of refusals.
fn with_window(
    shop: &Shop,
    role: Role,
    words: &'static str,
    script: impl Fn(&ModelRequest) -> Reply + Send + Sync + 'static,
) -> Arc<AtomicUsize> {
    let refusals = Arc::new(AtomicUsize::new(0));
    let count = refusals.clone();
    shop.world.model.script(role, move |request| {
        if request.input_tokens() + request.max_tokens.unwrap() as usize <= WINDOW {
            return script(request);
        }
        count.fetch_add(1, Ordering::Relaxed);
        Reply::error(400, words)
    });
    refusals
}

#[tokio::test]
async fn after_a_turn_that_reads_too_much_the_next_request_fits_keeps_the_goal_and_says_what_was_cut() {
    let cases = [
        (setup().env("MUSTER_MODEL_CONTEXT", "8000"), "Unused.", 0..=0),
        (setup(), "This model's maximum context length is 8,000 tokens. However, you requested 18000 tokens.", 1..=1),
        (setup().api(Api::Anthropic), "prompt is too long: 18000 tokens > 8000 maximum", 1..=1),
        (setup(), "The request exceeds the available context size.", 1..=4),
    ];
    for (setup, words, expected) in cases {
        let shop = with_six_large_files(setup).await;
        let refusals = with_window(&shop, Role::Coder, words, |request| match request.results().len() {
            0 => (2..=6).map(read).fold(read(1), Reply::and),
            _ => Reply::text("Read them."),
        });
        shop.world.await_status(&shop.task().await, "COMPLETED").await;

        let last = shop.world.model.requests(Role::Coder).pop().unwrap();
        assert!(last.prompts()[0].contains("Friendlier greeting"));
        assert_eq!(
            last.results().iter().filter(|result| result.contains("call read_output with id")).count(),
            6,
            "{words}"
        );
        assert!(
            expected.contains(&refusals.load(Ordering::Relaxed)) && shop.world.model.refusals().is_empty(),
            "{words}"
        );
    }
}

#[tokio::test]
async fn a_long_run_compacts_again_and_again_and_its_signed_thinking_stays_valid() {
    let shop = with_six_large_files(setup().api(Api::Anthropic).env("MUSTER_MODEL_CONTEXT", "8000")).await;
    let turns = AtomicUsize::new(0);
    let refusals = with_window(&shop, Role::Coder, "Unused.", move |_| match turns.fetch_add(1, Ordering::Relaxed) {
        30 => Reply::text("Read them."),
        turn => (0..turn % 3).fold(Reply::call("list_directory", json!({})), |reply, n| {
            reply.and(Reply::call("read_file", json!({ "path": (n + 1).to_string(), "max_lines": 60 })))
        }),
    });
    shop.world.await_status(&shop.task().await, "COMPLETED").await;

    assert_eq!((refusals.load(Ordering::Relaxed), shop.world.model.refusals()), (0, vec![]));
    assert!(shop.world.model.requests(Role::Coder).iter().all(|request| request.mentions("Friendlier greeting")));
    let kinds = shop.read("task(id: 1) { transcript(first: 200) { nodes { kind } } }").await.to_string();
    assert!((2..15).contains(&kinds.matches("COMPACTION").count()), "{kinds}");
}

#[tokio::test]
async fn a_conversation_outgrows_no_context() {
    let shop = with_six_large_files(setup().env("MUSTER_MODEL_CONTEXT", "8000")).await;
    let refusals = with_window(&shop, Role::Concierge, "Unused.", |request| Reply::text(&request.prompt()[..2]));
    let person = shop.world.pair(7001).await;
    for number in 10..25 {
        assert_eq!(person.ask(&format!("{number} {}", "word ".repeat(500))).await.text, number.to_string());
    }
    assert_eq!(refusals.load(Ordering::Relaxed), 0);
}

#[tokio::test]
async fn a_model_too_small_for_the_instructions_blocks_the_task_and_says_so() {
    let shop = Shop::open().await;
    shop.world.model.play(Role::Coder, [Reply::error(400, "The request exceeds the available context size.")]);
    assert!(reason(&shop.world.await_status(&shop.task().await, "BLOCKED").await).contains("Choose a larger model"));
    assert!(shop.world.model.all_requests().len() < 10);
}
