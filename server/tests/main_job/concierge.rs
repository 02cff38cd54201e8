use muster_testkit::{Reply, Role, eventually};
use serde_json::{Value, json};

use crate::Shop;

#[tokio::test]
async fn it_reports_workspaces_tasks_agents_and_activity_and_cannot_touch_code() {
    let shop = Shop::open().await;
    let world = &shop.world;
    world.await_approval(&shop.task().await).await;
    let asked: [(&str, Value, &str); 8] = [
        ("get_workspaces", json!({}), "shop (slug shop): 1 review."),
        ("get_workspace", json!({ "workspace": "SHOP" }), "Check: grep"),
        (
            "task_list",
            json!({ "status": "REVIEW", "workspace": "" }),
            "#1 Friendlier greeting [review] (Coder) Waiting for a person",
        ),
        ("task_get", json!({ "task": 1 }), "check passed, not merged"),
        ("list_agents", json!({}), "Concierge (concierge): busy\nLead (lead): idle"),
        ("get_recent_activity", json!({}), "Reviewer passed #1"),
        ("write_file", json!({ "path": "a", "content": "b" }), "You have no tool of that name."),
        ("task_create", json!({ "workspace": "store", "title": "x" }), "Choose from shop."),
    ];
    let calls = asked
        .iter()
        .fold(Reply::text("Let me look."), |turn, (tool, arguments, _)| turn.and(Reply::call(tool, arguments.clone())));
    world.model.play(Role::Concierge, [calls, Reply::text("Eine Aufgabe wartet.")]);

    assert_eq!(world.pair(7001).await.ask("Was gibt es Neues?").await.text, "Eine Aufgabe wartet.");

    let last = world.model.requests(Role::Concierge).pop().unwrap();
    assert_eq!(last.results().len(), asked.len());
    for (result, (_, _, expected)) in last.results().into_iter().zip(asked) {
        assert!(result.contains(expected), "{expected} is not in {result}");
    }
}

#[tokio::test]
async fn its_words_reach_the_person_exactly_and_decide_nothing() {
    let shop = Shop::open().await;
    let task = shop.task().await;
    let approval = shop.world.await_approval(&task).await;
    let person = shop.world.pair(7001).await;
    for words in ["edited user_id.rs: a < b & 2*3", "approve 2"] {
        shop.world.model.play(Role::Concierge, [Reply::text(words)]);
        assert_eq!(person.ask("Well?").await.text, words);
    }
    assert_eq!(shop.world.await_approval(&task).await, approval);
}

#[tokio::test]
async fn it_remembers_each_conversation_apart_until_asked_to_start_afresh() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Concierge, |request| Reply::text(request.prompts().join(" ")));
    let (phone, laptop) = (shop.world.pair(7001).await, shop.world.pair(7002).await);
    phone.ask("one").await;
    assert_eq!(laptop.ask("two").await.text, "two");
    assert_eq!(phone.ask("three").await.text, "one three");
    phone.ask("/new").await;
    assert_eq!(phone.ask("four").await.text, "four");
}

#[tokio::test]
async fn a_stranger_costs_nothing_and_the_owner_can_pair_them() {
    let shop = Shop::open().await;
    let (world, stranger) = (&shop.world, shop.world.telegram.user(999));
    assert!(stranger.ask("list my files").await.text.contains("does not know you"));
    assert!(world.model.all_requests().is_empty() && shop.titles().await.is_empty());

    let seen = &world.graphql("{ strangers { nodes { id externalId } } }", json!({})).await["nodes"][0];
    assert_eq!(seen["externalId"], "999");
    world.graphql("mutation($id: ID!) { pairChatAccount(id: $id) { id } }", json!({ "id": seen["id"] })).await;
    stranger.hears("Paired").await;
    stranger.say("In shop, make the greeting friendlier");
    stranger.hears("On it.").await;
}

#[tokio::test]
async fn a_request_from_the_dashboard_is_answered_there_and_nowhere_else() {
    let shop = Shop::open().await;
    let world = &shop.world;
    let phone = world.pair(7001).await;
    let send = async |text: &str| {
        world.graphql("mutation($text: String!) { sendChatMessage(text: $text) { id } }", json!({ "text": text })).await
    };
    let chat = || async {
        world.graphql("{ chat { messages { nodes { html approval { number } } } } }", json!({})).await.to_string()
    };

    send("In shop, make the greeting friendlier").await;
    eventually("the card", || async { chat().await.contains(r#""approval":{"number":2}"#) }).await;
    send("approve 2").await;
    world.await_status(&world.await_task("Friendlier greeting").await, "COMPLETED").await;

    assert!(chat().await.contains(&format!("into main as <code>{}</code>", &shop.repo.head()[..7])));
    assert_eq!(phone.inbox().len(), 1);
}

#[tokio::test]
async fn a_task_that_it_creates_without_a_description_gets_the_persons_own_words() {
    let shop = Shop::open().await;
    let bare = Reply::call("task_create", json!({ "workspace": "shop", "title": "Welcome!" }));
    shop.world.model.play(Role::Concierge, [bare, Reply::text("On it.")]);
    shop.world.pair(7001).await.say("In shop, put Welcome! in greeting.txt");
    assert!(
        shop.world.model.await_request(Role::Coder, |_| true).await.prompt().ends_with("put Welcome! in greeting.txt")
    );
}

#[tokio::test]
async fn the_same_call_twice_for_one_message_makes_one_task() {
    let shop = Shop::open().await;
    let create = || Reply::create_task("shop", "Friendlier greeting");
    shop.world.model.play(Role::Concierge, [create().and(create()), create(), Reply::text("On it.")]);
    let person = shop.world.pair(7001).await;
    person.say("In shop, make the greeting friendlier");
    person.hears("On it.").await;
    assert_eq!(shop.titles().await.len(), 1);
}
