use std::process::Stdio;

use muster_testkit::{Mcp, within};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::{Crew, hears};
use crate::Shop;

async fn tool_names(client: &Mcp) -> Vec<String> {
    let listed = client.ask("tools/list", json!({})).await;
    listed["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn only_a_valid_token_gets_in_and_an_agents_opens_nothing_else() {
    let Crew { shop, coder, .. } = Crew::join().await;
    let (world, status) =
        (&shop.world, async |request: reqwest::RequestBuilder| request.send().await.unwrap().status());
    let listing = |client| Mcp::new(client).request("tools/list", json!({}));
    assert_eq!(status(listing(world.anonymous())).await, 401);
    assert_eq!(status(listing(world.anonymous()).header("Cookie", world.login().await)).await, 401);
    assert_eq!(status(listing(world.as_token("muster_agent_made-up"))).await, 401);
    assert_eq!(status(listing(world.owner().clone()).header("Origin", "https://elsewhere.example")).await, 403);
    assert!(world.as_token(coder.token()).error("{ agents { id } }", json!({})).await.contains("Sign in"));

    let task = shop.task_with("Left behind", json!({ "role": "maker" })).await;
    let id = &shop.read("agentTokens { id }").await[0]["id"];
    shop.change(&format!("revokeAgentToken(id: {id})")).await;
    assert_eq!(status(coder.request("tools/list", json!({}))).await, 401);
    assert!(crate::reason(&world.await_status(&task, "PENDING").await).contains("maker lost its token"));
    assert_eq!(shop.agent("maker", "").await, None);
}

#[tokio::test]
async fn an_outside_agent_gets_no_checkout_tool_or_verdict_and_its_tools_are_short() {
    let Crew { shop, coder, .. } = Crew::join().await;
    let (of_agent, of_person) = (tool_names(&coder).await, tool_names(&Mcp::new(shop.world.owner().clone())).await);
    for tool in ["agent_register", "task_claim", "request_review", "channel_subscribe"] {
        assert!(of_agent.contains(&tool.into()) && !of_person.contains(&tool.into()), "{tool}");
    }
    for tool in ["read_file", "execute_command", "respond_review", "respond_plan_approval", "spawn_teammate"] {
        assert!(!of_agent.contains(&tool.into()), "{tool}");
        assert_eq!(coder.ask("tools/call", json!({ "name": tool })).await["error"]["code"], -32602, "{tool}");
    }
    let bytes = coder.ask("tools/list", json!({})).await.to_string().len();
    assert!(bytes < 15_500, "{bytes}");
}

#[tokio::test]
async fn who_calls_comes_from_the_token_and_its_handles_alone() {
    let Crew { shop, lead, coder, .. } = Crew::join().await;
    let note = json!({ "to": "boss", "content": "Hi" });
    let forged = coder.refusal("send_message", json!({ "to": "critic", "content": "Hi", "from": "boss" })).await;
    assert!(forged.contains("unknown field `from`"), "{forged}");
    let nameless = Mcp::new(shop.world.as_token(coder.token()));
    assert!(nameless.refusal("send_message", note.clone()).await.contains("Pass the handle"));

    let other = shop.world.agent_token(&shop.workspace, r#"roles: ["tester"]"#).await;
    for handle in [lead.handle(), "boss"] {
        assert!(other.refusal("get_messages", json!({ "handle": handle })).await.contains("no handle of this token's"));
    }
    let register = async |name, role| other.refusal("agent_register", json!({ "name": name, "role": role })).await;
    assert!(register("spy", "lead").await.contains("It may take tester"));
    for taken in ["BOSS", "Reviewer", "owner", "muster"] {
        assert!(register(taken, "tester").await.contains("is taken"), "{taken}");
    }
    // Alone on its token it needs no handle, nor even to register.
    other.call("send_message", note).await;
    assert!(hears(&lead, "Hi").await.contains("from laptop to boss"));
    assert_eq!(nameless.register("Boss", "lead").await.handle(), lead.handle());
}

#[tokio::test]
async fn nothing_of_another_workspace_can_be_named() {
    let Crew { shop, coder, .. } = Crew::join().await;
    let vault = shop.world.create_workspace(json!({ "name": "vault" })).await;
    let keeper = shop.world.agent_token(&vault, "").await.register("keeper", "coder").await;
    let task = shop.world.create_task(json!({ "workspaceId": vault.id, "title": "Secret" })).await.id;
    let message = super::number_after(
        &keeper.call("channel_publish", json!({ "channel": "plans", "content": "Secret" })).await,
        "message ",
    );
    let calls = [
        ("task_get", json!({ "task": task })),
        ("task_claim", json!({ "task": task })),
        ("task_update", json!({ "task": task, "note": "Mine" })),
        ("task_create", json!({ "workspace": vault.id, "title": "Mine" })),
        ("task_list", json!({ "workspace": "vault" })),
        ("get_messages", json!({ "thread": message })),
        ("send_message", json!({ "reply_to": message, "content": "Hi" })),
        ("send_message", json!({ "to": "keeper", "content": "Hi" })),
        ("agent_status", json!({ "agent": "keeper" })),
        ("channel_history", json!({ "channel": "plans" })),
    ];
    for (tool, arguments) in calls {
        let refusal = coder.refusal(tool, arguments).await;
        assert!(
            refusal.starts_with("There is no") && !refusal.contains("keeper") && !refusal.contains("vault"),
            "{tool}: {refusal}"
        );
    }
    assert_eq!(
        coder.ask("resources/read", json!({ "uri": format!("tasks:///{task}") })).await["error"]["code"],
        -32602
    );
    let team = coder.ask("resources/read", json!({ "uri": "memory:///team" })).await.to_string();
    assert!(team.contains("maker") && !team.contains("keeper") && !team.contains("Secret"), "{team}");
    // Each workspace may have an agent of one name.
    keeper.register("maker", "coder").await;
}

#[tokio::test]
async fn a_malformed_or_oversized_call_is_refused_and_the_next_works() {
    let Crew { coder, shop: _shop, .. } = Crew::join().await;
    for body in ["{", "[]", r#"{"jsonrpc":"2.0","id":1}"#, &"[".repeat(10_000)] {
        assert!(coder.post().body(body.to_owned()).send().await.unwrap().status().is_client_error(), "{body:.30}");
    }
    let long = coder.refusal("send_message", json!({ "to": "boss", "content": "x".repeat(50_001) })).await;
    assert!(long.contains("limit is 50000"), "{long}");
    let large =
        coder.refusal("artifact_register", json!({ "path": "a.txt", "content": "x".repeat((10 << 20) + 1) })).await;
    assert!(large.contains("10 MiB"), "{large}");
    assert!(coder.refusal("task_get", json!({ "task": [] })).await.contains("a string or a number"));
    assert_eq!(coder.call("get_unread_count", json!({})).await, "0 unread.");
}

#[tokio::test]
async fn a_persons_token_asks_for_status_and_assigns_within_their_rights() {
    let Crew { shop, coder, .. } = Crew::join().await;
    let owner = Mcp::new(shop.world.owner().clone());
    let task = super::number_after(&owner.call("task_create", json!({ "title": "Tidy up" })).await, "#");
    assert!(owner.call("team_status", json!({})).await.contains("maker (coder; outside): active"));
    owner.call("assign_task", json!({ "task": task, "to": "maker" })).await;
    hears(&coder, "It is yours").await;

    let viewer = Mcp::new(shop.world.teammate("guest", "VIEWER", &[&shop.workspace]).await.client);
    assert!(viewer.call("task_list", json!({ "assignee": "maker" })).await.contains("Tidy up"));
    assert!(viewer.refusal("assign_task", json!({ "task": task, "to": "coder" })).await.contains("You may not"));
}

#[tokio::test]
async fn the_stdio_command_starts_before_the_server_and_outlasts_a_restart_and_a_broken_line() {
    let mut shop = Shop::open().await;
    let token = shop.world.agent_token(&shop.workspace, "").await;
    shop.world.kill();
    let mut command = shop.world.command(&["mcp"]);
    command.env("MUSTER_URL", shop.world.url()).env("MUSTER_TOKEN", token.token());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = async |before: &str, method: &str, params: Value| {
        let request = json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params });
        input.write_all(format!("{before}{request}\n").as_bytes()).await.unwrap();
        loop {
            let line: Value =
                serde_json::from_str(&within("a line", output.next_line()).await.unwrap().unwrap()).unwrap();
            if line["id"] == 7 {
                return line;
            }
        }
    };
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    assert_eq!(ask("", "initialize", hello).await["result"]["protocolVersion"], "2025-06-18");
    let (count, ready) =
        (json!({ "name": "get_unread_count" }), "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");
    let down = ask(ready, "tools/call", count.clone()).await;
    assert!(down["error"]["message"].as_str().unwrap().contains("MUSTER_URL"), "{down}");
    for before in ["", "not JSON\n"] {
        shop.world.restart().await;
        assert_eq!(ask(before, "tools/call", count.clone()).await["result"]["content"][0]["text"], "0 unread.");
    }
    let arguments = json!({ "path": "a.txt", "content": "x".repeat(17 << 20) });
    let refusal = ask("", "tools/call", json!({ "name": "artifact_register", "arguments": arguments })).await;
    assert!(refusal.to_string().contains("10 MiB"), "{refusal}");
    drop(input);
    assert!(within("the command to end", child.wait()).await.unwrap().success());
}

#[tokio::test]
async fn a_tool_that_is_withheld_from_a_role_is_withheld_from_its_outside_agents() {
    let Crew { shop, lead, coder, .. } = Crew::join().await;
    shop.change(r#"updateRole(input: { name: "coder", withheldTools: ["task_create"] }) { name }"#).await;
    assert!(coder.refusal("task_create", json!({ "title": "More" })).await.contains("withheld"));
    lead.call("task_create", json!({ "title": "More" })).await;
}
