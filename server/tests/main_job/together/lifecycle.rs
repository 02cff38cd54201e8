use muster_testkit::{Reply, Role, eventually};
use serde_json::{Value, json};

use super::{Crew, hears};
use crate::{Shop, reason};

/// Has each agent make the call that a person's message spells out, and answer with its result.
fn obey(shop: &Shop) {
    shop.world.model.script(Role::Correspondent, |request| {
        let order = request.prompt().rsplit_once("> call ").and_then(|(_, order)| order.split_once(' '));
        match (order, request.round()) {
            (Some((tool, arguments)), 0) => Reply::call_verbatim(tool, arguments),
            (Some(_), _) => Reply::text(format!("Result: {}", request.result().unwrap())),
            (None, 0) if request.prompt().contains("Please shut down") => Reply::call("approve_shutdown", json!({})),
            (None, _) => Reply::text(""),
        }
    });
}

async fn have(shop: &Shop, agent: &str, tool: &str, arguments: Value) -> String {
    let id = shop.write(&format!(r#"to: "@{agent}""#), &format!("call {tool} {arguments}")).await["id"].take();
    let answer =
        || async { shop.messages("replyToId content").await.into_iter().find(|message| message["replyToId"] == id) };
    eventually("the agent's answer", answer).await["content"].as_str().unwrap().into()
}

#[tokio::test]
async fn teammates_come_within_limits_with_a_share_of_the_budget_and_no_more_tools() {
    let shop = Shop::open().await;
    obey(&shop);
    shop.change(r#"updateRole(input: { name: "lead", withheldTools: ["artifact_register"] }) { name }"#).await;
    let spawn = async |parent, name: &str, role| {
        have(&shop, parent, "spawn_teammate", json!({ "name": name, "role": role, "budget_percent": 40 })).await
    };
    assert!(spawn("Lead", "deputy", "lead").await.contains("has joined"));
    assert!(spawn("deputy", "junior", "lead").await.contains("has joined"));
    assert!(spawn("junior", "intern", "coder").await.contains("2 levels deep"));
    assert!(spawn("Coder", "intern", "coder").await.contains("no tool of that name"));
    for number in 1..=6 {
        assert_eq!(spawn("Lead", &format!("hand-{number}"), "coder").await.contains("which is the limit"), number == 6);
    }

    let caps = shop.read("caps { name dollars }").await;
    let cap = |of: &str| {
        caps.as_array().unwrap().iter().find(|cap| cap["name"].as_str().unwrap().ends_with(of)).unwrap()["dollars"]
            .clone()
    };
    assert_eq!([cap("deputy"), cap("junior")], [json!(10.0), json!(4.0)]);
    let calls = async |name| {
        shop.agent(name, "spentThisMonth { calls }").await.unwrap()["spentThisMonth"]["calls"].as_i64().unwrap()
    };
    let before = calls("Lead").await;
    let task = shop.task_with("Friendlier greeting", json!({ "role": "hand-1" })).await;
    shop.world.finish(&task).await;
    assert_eq!((calls("hand-1").await, calls("Lead").await - before), (2, 2));
    let request = shop.world.model.requests(Role::Coder).pop().unwrap();
    assert!(request.offers("artifact_get") && !request.offers("artifact_register"));

    let elsewhere = shop.world.create_workspace(json!({ "name": "elsewhere" })).await;
    let create = format!(
        r#"mutation {{ createTask(input: {{ workspaceId: {}, title: "No", role: "hand-1" }}) {{ id }} }}"#,
        elsewhere.id
    );
    assert!(shop.world.owner().error(&create, json!({})).await.contains("no such role"));

    have(&shop, "Lead", "request_shutdown", json!({ "agent": "deputy", "reason": "Done" })).await;
    eventually("the deputy to leave with its teammate", || async { shop.agent("junior", "").await.is_none() }).await;
}

#[tokio::test]
async fn a_lead_that_hands_out_a_task_hears_how_it_ends() {
    let shop = Shop::open().await;
    obey(&shop);
    have(&shop, "Lead", "task_create", json!({ "title": "Friendlier greeting" })).await;
    shop.world.finish(&shop.world.await_task("Friendlier greeting").await).await;
    let request = shop
        .world
        .model
        .await_request(Role::Correspondent, |request| request.prompt().contains("It is completed"))
        .await;
    assert!(!request.offers("write_file") && !request.offers("execute_command"));
}

#[tokio::test]
async fn a_shutdown_is_asked_once_answered_once_and_hands_open_tasks_back() {
    let crew = Crew::join().await;
    let (task, Crew { shop, lead, coder, reviewer }) = (crew.claimed("Friendlier greeting").await, &crew);
    let ask = json!({ "agent": "maker", "reason": "We are done" });
    assert!(reviewer.refusal("request_shutdown", ask.clone()).await.contains("Only a lead"));
    assert!(
        lead.refusal("request_shutdown", json!({ "agent": "Coder", "reason": "Go" })).await.contains("every workspace")
    );
    assert!(coder.refusal("approve_shutdown", json!({})).await.contains("Nobody is waiting"));

    lead.call("request_shutdown", ask.clone()).await;
    assert!(lead.refusal("request_shutdown", ask.clone()).await.contains("asked already"));
    assert!(coder.refusal("reject_shutdown", json!({ "reason": " " })).await.contains("empty"));
    coder.call("reject_shutdown", json!({ "reason": "Mid-edit" })).await;
    coder.refusal("approve_shutdown", json!({})).await;
    hears(lead, "I am staying: Mid-edit").await;

    lead.call("request_shutdown", ask).await;
    coder.call("approve_shutdown", json!({})).await;
    assert!(hears(lead, "I have shut down").await.contains("free again"));
    assert!(reason(&shop.world.state(&task).await).starts_with("maker shut down"));
    assert!(coder.refusal("get_messages", json!({})).await.contains("agent_register"));
    assert!(lead.refusal("send_message", json!({ "to": "maker", "content": "Hi" })).await.contains("no agent"));

    // One of Muster's own can take it from there.
    lead.call("assign_task", json!({ "task": task.id, "to": "coder" })).await;
    shop.world.finish(&task).await;
}

#[tokio::test]
async fn work_that_comes_back_to_an_agent_that_has_left_is_free_for_another() {
    let crew = Crew::join().await;
    let (task, Crew { shop, coder, .. }) = (crew.claimed("Friendlier greeting").await, &crew);
    coder.call("request_review", json!({ "task": task.id, "summary": "Warmer.", "patch": super::PATCH })).await;
    coder.call("agent_deregister", json!({})).await;
    shop.world.reject(&shop.world.await_approval(&task).await, "Two marks, please").await;
    assert!(reason(&shop.world.await_status(&task, "PENDING").await).starts_with("maker has left"));
    assert!(
        coder.register("successor", "coder").await.call("task_claim", json!({})).await.contains("Two marks, please")
    );
}
