use futures::future::join_all;
use muster_testkit::{Hold, Reply, Role, eventually};
use serde_json::json;

use crate::{Shop, read_greeting, reason, welcome};

impl Shop {
    /// Input is free, and 15,000 tokens of output cost $0.30.
    async fn with_prices() -> Self {
        let shop = Self::open().await;
        shop.change(r#"setPrice(input: { model: "scripted", input: 0, output: 20 }) { model }"#).await;
        shop
    }

    async fn daily_cap(&self, dollars: f64) {
        self.change(&format!("setCap(input: {{ scope: EVERYTHING, period: DAY, dollars: {dollars} }}) {{ name }}"))
            .await;
    }

    async fn spent_today(&self) -> f64 {
        self.read("spend { today { dollars } }").await["today"]["dollars"].as_f64().unwrap()
    }
}

#[tokio::test]
async fn caps_are_on_from_the_first_start() {
    let caps = Shop::open().await.read("caps { name dollars }").await;
    let expected = [("the cap of each task", 5.0), ("the daily cap", 25.0), ("the monthly cap", 200.0)];
    assert_eq!(caps, json!(expected.map(|(name, dollars)| json!({ "name": name, "dollars": dollars }))));
}

#[tokio::test]
async fn a_task_stops_inside_its_budget_and_goes_on_when_that_is_raised() {
    let shop = Shop::open().await;
    let world = &shop.world;
    world.model.play(Role::Coder, [read_greeting()]);
    let task = world
        .create_task(
            json!({ "workspaceId": shop.workspace.id, "title": "Read", "role": "coder", "budgetTokens": 20_000 }),
        )
        .await;
    let state = world.await_status(&task, "BLOCKED").await;
    assert!(
        reason(&state).contains("budget") && (10_000..=20_000).contains(&state["tokens"].as_i64().unwrap()),
        "{state}"
    );

    world.model.script(Role::Coder, |request| {
        if request.mentions("Edited") { Reply::text("Done.") } else { welcome()[0].clone() }
    });
    shop.change("setCap(input: { scope: TASK, subjectId: 1, tokens: 100000 }) { name }").await;
    world.finish(&task).await;
}

#[tokio::test]
async fn five_runs_at_once_stay_under_one_cap_and_all_go_on_when_it_rises() {
    let shop = Shop::with_prices().await;
    let (world, hold, person) = (&shop.world, Hold::new(), shop.world.pair(7001).await);
    shop.daily_cap(1.0).await;
    let gate = hold.clone();
    world.model.script(Role::Coder, move |request| {
        request
            .play([read_greeting(), read_greeting(), Reply::text("Read it.")])
            .costing(request.max_tokens.unwrap().min(15_000))
            .held(&gate)
    });
    let tasks = join_all((0..5).map(|_| shop.task())).await;

    hold.reached_by(3).await;
    let waiting = || async {
        shop.read("tasks { nodes { statusReason } }").await.to_string().matches("Waiting for other calls").count() == 2
    };
    eventually("two runs to wait for room", waiting).await;
    assert_eq!(world.model.requests(Role::Coder).len(), 3);
    hold.release();
    for task in &tasks {
        assert!(reason(&world.await_status(task, "BLOCKED").await).ends_with("the daily cap has too little left."));
    }
    assert!((0.99..=1.0).contains(&shop.spent_today().await));
    person.hears("Budget warning: the daily cap has used $0.90").await;

    shop.daily_cap(25.0).await;
    for task in &tasks {
        world.await_status(task, "COMPLETED").await;
    }
}

#[tokio::test]
async fn the_concierges_calls_count_and_its_message_waits_at_the_cap() {
    let shop = Shop::with_prices().await;
    let person = shop.world.pair(7001).await;
    shop.world
        .model
        .script(Role::Concierge, |request| Reply::text(format!("Heard {}.", request.prompt())).costing(10_000));
    person.ask("one").await;
    assert_eq!(shop.spent_today().await, 0.2);

    shop.daily_cap(0.2).await;
    assert!(person.ask("two").await.text.contains("the daily cap has too little left"));
    shop.daily_cap(1.0).await;
    person.hears("Heard two.").await;
}

#[tokio::test]
async fn a_call_that_a_kill_cuts_off_is_charged_its_reservation() {
    let mut shop = Shop::with_prices().await;
    let hold = Hold::new();
    shop.world.model.play(Role::Coder, [Reply::text("Done.").costing(100).held(&hold)]);
    let task = shop.task().await;
    hold.reached().await;
    shop.world.restart().await;
    hold.release();
    shop.world.await_status(&task, "COMPLETED").await;

    let calls = shop.read("task(id: 1) { calls { nodes { state dollars } } }").await;
    assert_eq!(
        calls["calls"]["nodes"],
        json!([{ "state": "COUNTED", "dollars": 0.002 }, { "state": "CUT_OFF", "dollars": 0.32768 }])
    );
    assert_eq!(shop.spent_today().await, 0.32968);
}
