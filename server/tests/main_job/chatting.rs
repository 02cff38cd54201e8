//! What passes between a chat and the agents. `tests/platforms` has what differs by platform.

use muster_testkit::{Api, File, Hold, ModelRequest, Reply, Repo, Role};
use serde_json::json;

use crate::{CHECK, FILES, Shop, read_greeting, setup};

fn has_picture(request: &ModelRequest) -> bool {
    request.json().to_string().contains(&File::image().base64())
}

#[tokio::test]
async fn a_message_for_someone_else_reaches_them_once_and_the_replies_stay_with_the_sender() {
    let shop = Shop::open().await;
    let (world, ben) = (&shop.world, shop.world.telegram.user(8));
    let teammate = world.teammate("ben", "MEMBER", &[&shop.workspace]).await;
    let code = teammate.client.graphql("mutation { createPairingCode { code } }", json!({})).await;
    ben.ask(&format!("pair {}", code["code"].as_str().unwrap())).await;
    let tell = Reply::call("send_message", json!({ "to": "Ben", "content": "The build is green." }));
    world.model.play(Role::Concierge, [tell.clone().and(tell), Reply::text("I have told Ben.")]);

    let ana = world.pair(7).await;
    assert_eq!(ana.ask("Tell Ben the build is green").await.text, "I have told Ben.");
    ben.ask("/tasks").await;
    let heard: Vec<_> = ben.inbox().into_iter().skip(1).map(|sent| sent.text).collect();
    assert_eq!(heard, ["From owner, by way of Concierge:\n\nThe build is green.", "There are no tasks yet."]);
}

#[tokio::test]
async fn the_concierge_passes_words_to_an_agent_that_is_at_work() {
    let (shop, hold) = (Shop::open().await, Hold::new());
    let world = &shop.world;
    world.model.play(Role::Coder, [read_greeting().held(&hold), Reply::text("Seen.")]);
    shop.task().await;
    hold.reached().await;
    let tell = |to| Reply::call("send_message", json!({ "to": to, "content": "Use tabs." }));
    world.model.play(Role::Concierge, [tell("coder").and(tell("Tester")), Reply::text("Passed on.")]);
    world.pair(7).await.ask("Tell the coder to use tabs").await;
    hold.release();

    world.model.await_request(Role::Coder, |request| request.mentions("Use tabs.")).await;
    let last = world.model.requests(Role::Concierge).pop().unwrap();
    assert!(matches!(last.results()[..], ["Passed on to #1.", idle] if idle.contains("Sent to Tester")));
}

#[tokio::test]
async fn files_that_come_with_a_request_reach_its_agent_and_it_sends_one_back() {
    for api in [Api::Anthropic, Api::OpenAi] {
        let shop = Shop::with(setup().api(api), Repo::remote(FILES), Some(CHECK)).await;
        let (world, ana) = (&shop.world, shop.world.pair(7).await);
        let create = json!({ "workspace": "shop", "title": "Compare", "attachments": [1] });
        world.model.script(Role::Concierge, move |request| match request.prompt().starts_with("Like this") {
            true => request.play([Reply::call("task_create", create.clone()), Reply::text("On it.")]),
            false => Reply::text("Got the prices."),
        });
        let report = json!({ "path": "report.md", "content": "Tea is dear." });
        let steps = [
            Reply::call("artifact_get", json!({ "path": "chat/1-prices.csv" })),
            Reply::call("artifact_register", report).and(Reply::call("artifact_send", json!({ "path": "report.md" }))),
            Reply::text("Sent."),
        ];
        world.model.play(Role::Coder, steps);

        ana.send_file(&File::text("prices.csv", "tea,9"), "");
        ana.hears("Got the prices.").await;
        ana.send_file(&File::image(), "Like this");
        let sent = ana.hears_where("a file", |sent| !sent.files.is_empty()).await;

        assert_eq!((&*sent.files[0].name, &sent.files[0].bytes[..]), ("report.md", &b"Tea is dear."[..]));
        let requests = world.model.requests(Role::Coder);
        assert!(has_picture(&requests[0]) && requests[0].mentions("chat/1-prices.csv"));
        assert_eq!(requests[1].result(), Some("tea,9"));
        assert_eq!(world.model.refusals(), [""; 0]);
    }
}

#[tokio::test]
async fn a_model_that_cannot_see_is_asked_again_without_the_picture() {
    let shop = Shop::open().await;
    let ana = shop.world.pair(7).await;
    for (status, words) in [(400, "Invalid content type."), (500, "image input is not supported")] {
        shop.world.model.script(Role::Concierge, move |request| match has_picture(request) {
            true => Reply::error(status, words),
            false => Reply::text(format!("{status}: told {}", request.prompt().contains("which you cannot see"))),
        });
        ana.send_file(&File::image(), "What is this?");
        ana.hears(&format!("{status}: told true")).await;
    }
}

#[tokio::test]
async fn the_card_of_a_task_at_its_cap_raises_the_cap_that_stopped_it() {
    let shop = Shop::open().await;
    let (world, ana) = (&shop.world, shop.world.pair(7).await);
    shop.change("setCap(input: { scope: EVERYTHING, period: DAY, tokens: 15000 }) { name }").await;
    world.model.play(Role::Coder, [read_greeting().costing(11_000), Reply::text("It greets.")]);
    ana.say("/task What does it say?");
    let card = ana.card("Raise cap").await;
    assert!(card.text.contains("the daily cap") && card.text.contains("Spent so far"), "{}", card.text);

    ana.press_on(&card, "Raise cap");
    ana.hears("Raised the daily cap to 30000 tokens.").await;
    ana.hears("It greets.").await;
    ana.hears_where("the card without its buttons", |sent| sent.id == card.id && sent.buttons.is_empty()).await;
}

#[tokio::test]
async fn a_reply_after_the_merge_starts_a_task_whose_agent_knows_what_was_merged() {
    let shop = Shop::open().await;
    let (world, ana) = (&shop.world, shop.world.pair(7).await);
    ana.say("/task Friendlier greeting");
    ana.press("Approve").await;
    let merged = ana.hears("Merged").await;
    // By its answer, Muster has stored which message that was.
    ana.say("/budget");
    ana.hears("Spent today").await;

    ana.reply(&merged, "Sign it too");
    ana.hears("Created #3 Sign it too, which follows #1.").await;
    let brief = world.model.await_request(Role::Coder, |request| request.mentions("Sign it too")).await;
    let told = [&*shop.repo.head(), "changed greeting.txt", "Made it warmer.", "Friendlier greeting"];
    assert!(told.iter().all(|part| brief.mentions(part)), "{}", brief.prompt());
}
