//! The whole schema, as each kind of caller.

use std::collections::BTreeSet;

use muster_testkit::world::Client;
use muster_testkit::{Reply, Repo, Role, Workspace, World};
use serde_json::{Value, json};

use crate::MUSTER;
use crate::introspection::{Schema, name};
use crate::visits::code;

/// In every text of the workspace that only the owner and one other belong to.
const SECRET: &str = "vault";
const STANDINGS: [&str; 4] = ["VIEWER", "MEMBER", "APPROVER", "ADMIN"];

/// The mutations that take less than an admin. A new one is thus taken to be for admins until it is listed here.
const FOR_ANYONE: &[&str] = &["markLooked", "markMessagesRead"];
const FOR_ONES_OWN_ACCOUNT: &[&str] = &[
    "changePassword",
    "createApiToken",
    "createPairingCode",
    "dismissChatMessage",
    "removeChatAccount",
    "retryChatMessage",
    "revokeAgentToken",
    "revokeApiToken",
    "revokeLogin",
    "setChatPreferences",
];
const FOR_MEMBERS: &[&str] = &[
    "assignTask",
    "cancelTask",
    "commentOnTask",
    "createAgentToken",
    "createTask",
    "discardComment",
    "draftComment",
    "followUpTask",
    "moveTask",
    "pauseTask",
    "recordDecision",
    "removeArtifact",
    "requestShutdown",
    "retryTask",
    "revertTask",
    "saveArtifact",
    "sendChatMessage",
    "sendComments",
    "sendMessage",
    "steerTask",
    "unsubscribeAgent",
    "updateArtifact",
    "updateTask",
];
const FOR_APPROVERS: &[&str] =
    &["allowHost", "approveDecision", "decideApproval", "dismissAgent", "revokeHost", "setFrozen"];

/// A workspace with one of everything in it.
struct Place {
    workspace: Workspace,
    ids: Value,
    word: &'static str,
    _repo: Repo,
}

struct Team {
    world: World,
    schema: Schema,
    shop: Place,
    vault: Place,
    /// Each belongs to the shop alone, and has the standing of its place in the list.
    outsiders: Vec<Client>,
    /// The owner's, but only for the shop.
    scoped: Client,
}

impl Place {
    async fn new(world: &World, word: &'static str) -> Self {
        let repo = Repo::remote(&[(&format!("{word}.txt"), "Old.\n")]);
        world.model.play(Role::Coder, [Reply::write(&format!("{word}.txt"), word), Reply::text(word)]);
        let workspace = world.workspace(word, &repo, Some(&format!("echo {word}"))).await;
        let task = world.task(&workspace, word).await;
        let (approval, id) = (world.await_approval(&task).await, &workspace.id);
        let filled = format!(
            r#"mutation {{
                saveArtifact(input: {{ workspaceId: {id}, path: "{word}.md", text: "{word}" }}) {{ id }}
                commentOnTask(id: {0}, text: "{word}") {{ id }}
                allowHost(workspaceId: {id}, host: "{word}.example") {{ id }}
                setCap(input: {{ scope: WORKSPACE, subjectId: {id}, period: DAY, dollars: 9 }}) {{ name }}
                updateTask(input: {{ id: {0}, labels: ["{word}"] }}) {{ receipt {{ id }} }}
            }}"#,
            task.id
        );
        let agent = world.agent_token(&workspace, "").await.register(&format!("{word}-bot"), "coder").await;
        agent.call("channel_subscribe", json!({ "channel": word })).await;
        agent.call("task_update", json!({ "task": task.id, "note": word })).await;
        agent.call("record_decision", json!({ "what": word, "why": word })).await;
        agent.call("send_message", json!({ "to": World::USERNAME, "subject": word, "content": word })).await;
        let talk = format!(
            "{{ channels(workspaceId: {id}) {{ id subscribers {{ id }} }} decisions(workspaceId: {id}) {{ nodes {{ id }} }}
                threads(workspaceId: {id}) {{ nodes {{ id lastMessage {{ id }} }} }} }}"
        );
        let talk = world.response(&talk, json!({})).await["data"].take();
        let (channel, thread) = (&talk["channels"][0], &talk["threads"]["nodes"][0]);
        let made = &world.response(&filled, json!({})).await["data"];
        let (artifact, receipt) = (&made["saveArtifact"]["id"], &made["updateTask"]["receipt"]["id"]);
        let mut ids = json!({ "workspace": id, "task": task.id, "approval": approval.id, "artifact": artifact, "receipt": receipt });
        ids["channel"] = channel["id"].clone();
        ids["agent"] = channel["subscribers"][0]["id"].clone();
        ids["shutdown"] = ids["agent"].clone();
        ids["decision"] = talk["decisions"]["nodes"][0]["id"].clone();
        ids["thread"] = thread["id"].clone();
        ids["message"] = thread["lastMessage"]["id"].clone();
        Self { workspace, ids, word, _repo: repo }
    }

    /// The id of its own that an argument is for, going by the argument's name or else its field's.
    fn id(&self, field: &str, argument: &str) -> Option<String> {
        let named = argument
            .strip_suffix("Id")
            .map(str::to_owned)
            .or_else(|| (argument == "id").then(|| field.to_lowercase()))?;
        self.ids.as_object().unwrap().iter().find(|(kind, _)| named.contains(*kind)).map(|(_, id)| id.to_string())
    }

    fn aim(&self, field: &str, argument: &str) -> Option<String> {
        match argument {
            "slug" | "text" | "summary" => Some(json!(self.word).to_string()),
            "host" => Some(format!(r#""{}.example""#, self.word)),
            "first" => Some("2".into()),
            // So that not even a guard that failed could reach a real service.
            "baseUrl" | "url" => Some(r#""http://127.0.0.1:1""#.into()),
            _ => self.id(field, argument),
        }
    }
}

impl Team {
    async fn new() -> Self {
        let world = World::start(MUSTER).await;
        let (shop, vault) = (Place::new(&world, "shop").await, Place::new(&world, SECRET).await);
        world.teammate("a-vault-keeper", "MEMBER", &[&vault.workspace]).await;
        let mut outsiders = Vec::new();
        for standing in &STANDINGS[..3] {
            outsiders.push(world.teammate(standing, standing, &[&shop.workspace]).await.client);
        }
        let scoped = format!(
            r#"mutation {{ createApiToken(name: "Shop", workspaceIds: [{}]) {{ token }} }}"#,
            shop.workspace.id
        );
        let scoped = world.as_token(world.graphql(&scoped, json!({})).await["token"].as_str().unwrap());
        Self { schema: Schema::of(&world).await, world, shop, vault, outsiders, scoped }
    }

    /// Each root field three times: asking for all there is, for the shop's things and for the vault's.
    fn queries(&self) -> BTreeSet<String> {
        let unaimed =
            |field: &str, argument: &str| self.vault.aim(field, argument).filter(|_| !argument.ends_with("Id"));
        let aims: [&dyn Fn(&str, &str) -> _; 3] =
            [&unaimed, &|field, argument| self.shop.aim(field, argument), &|field, argument| {
                self.vault.aim(field, argument)
            }];
        let roots = self.schema.fields("Query").iter();
        roots.flat_map(|root| aims.map(|aim| self.schema.everything(root, aim)).concat()).collect()
    }

    async fn mutate(&self, caller: &Client, field: &Value, place: &Place) -> Option<String> {
        let mutation =
            format!("mutation {{ {} }}", self.schema.least(field, &|field, argument| place.aim(field, argument)));
        let response = caller.response(&mutation, json!({})).await;
        assert!(!response.to_string().to_lowercase().contains(SECRET), "{mutation} gave {response}");
        response.get("errors").map(|_| code(&response).into())
    }

    async fn newest_event(&self) -> Value {
        self.world.graphql("{ activity(first: 1) { nodes { cursor summary } } }", json!({})).await
    }
}

/// Its place in [`STANDINGS`].
fn standing_for(mutation: &str) -> usize {
    let lists: [&[&[&str]]; 3] = [&[FOR_ANYONE, FOR_ONES_OWN_ACCOUNT], &[FOR_MEMBERS], &[FOR_APPROVERS]];
    lists.iter().position(|lists| lists.concat().contains(&mutation)).unwrap_or(3)
}

#[tokio::test]
async fn no_query_shows_a_workspace_to_anyone_outside_it() {
    let team = Team::new().await;
    let (mut shown_to_owner, mut unasked) = (BTreeSet::new(), team.schema.readable_fields());
    for query in team.queries() {
        let root = query.split(['_', ':']).nth(1).unwrap().to_owned();
        let whole = team.world.response(&query, json!({})).await;
        // Through five lists, it costs too much for anyone. A shorter way leads to the same fields.
        if whole["errors"][0]["extensions"]["code"] == "LIMIT" {
            continue;
        }
        unasked.retain(|field| !query.contains(&format!(" {field}:")));
        assert!(whole["errors"].is_null(), "{root}: {}", whole["errors"]);
        shown_to_owner.extend(whole.to_string().contains(SECRET).then(|| root.clone()));
        assert_eq!(code(&team.world.anonymous().response(&query, json!({})).await), "UNAUTHENTICATED");
        for caller in team.outsiders.iter().chain([&team.scoped]) {
            let response = caller.response(&query, json!({})).await;
            assert!(!response.to_string().to_lowercase().contains(SECRET), "{root} gave {response:#}");
            assert!(response["errors"].is_null() || code(&response) == "FORBIDDEN", "{root}: {}", response["errors"]);
        }
    }
    // Or else the walk would have proven nothing.
    assert_eq!(unasked, BTreeSet::new());
    for root in [
        "activity",
        "agents",
        "approval",
        "approvals",
        "artifacts",
        "caps",
        "channels",
        "decisions",
        "grants",
        "message",
        "messageLinks",
        "messages",
        "people",
        "receipt",
        "search",
        "task",
        "threads",
        "workspaces",
    ] {
        assert!(shown_to_owner.contains(root), "{root}");
    }
}

#[tokio::test]
async fn no_count_or_sum_has_another_workspace_in_it() {
    let team = Team::new().await;
    let query = "{ tasks { totalCount } approvals { totalCount } throughput { created } agents { workload { count } }
        spend { month { calls } } }";
    let mut counts = Vec::new();
    for caller in [&team.outsiders[2], team.world.owner()] {
        let data = &caller.response(query, json!({})).await["data"];
        let sum = |list: &Value, of: &str| {
            list.as_array().unwrap().iter().filter_map(|item| item.pointer(of)?.as_i64()).sum()
        };
        let [tasks, approvals, calls] = ["/tasks/totalCount", "/approvals/totalCount", "/spend/month/calls"]
            .map(|of| data.pointer(of).unwrap().as_i64().unwrap());
        counts.push([
            tasks,
            approvals,
            sum(&data["throughput"], "/created"),
            sum(&data["agents"], "/workload/0/count"),
            calls,
        ]);
    }
    assert_eq!(counts[0][..4], [1; 4]);
    assert_eq!(counts[0].map(|count| count * 2), counts[1]);
}

#[tokio::test]
async fn each_mutation_takes_its_standing_and_reaches_no_other_workspace() {
    let team = Team::new().await;
    let (mutations, before) = (team.schema.fields("Mutation"), team.newest_event().await);
    for field in mutations {
        let (mutation, needed) = (name(field), standing_for(name(field)));
        assert_eq!(team.mutate(&team.world.anonymous(), field, &team.shop).await.unwrap(), "UNAUTHENTICATED");
        for (caller, standing) in team.outsiders[..needed].iter().zip(STANDINGS) {
            assert_eq!(
                team.mutate(caller, field, &team.shop).await.as_deref(),
                Some("FORBIDDEN"),
                "{mutation} as {standing}"
            );
        }
        if needed == 3
            || FOR_ONES_OWN_ACCOUNT.contains(&mutation)
            || ["createAgentToken", "sendChatMessage"].contains(&mutation)
        {
            assert_eq!(
                team.mutate(&team.scoped, field, &team.shop).await.as_deref(),
                Some("FORBIDDEN"),
                "{mutation}, scoped"
            );
        } else if mutation != "setFrozen" {
            for caller in [&team.outsiders[2], &team.scoped] {
                assert_eq!(
                    team.mutate(caller, field, &team.vault).await.as_deref(),
                    Some("NOT_FOUND"),
                    "{mutation} on the vault"
                );
            }
        }
    }
    assert_eq!(team.newest_event().await, before);

    for (field, caller) in
        mutations.iter().filter_map(|field| Some((field, team.outsiders.get(standing_for(name(field)))?)))
    {
        let refusal = team.mutate(caller, field, &team.shop).await.unwrap_or_default();
        // That one is for the artifact's owner.
        assert!(
            name(field) == "removeArtifact" || !["FORBIDDEN", "INTERNAL"].contains(&refusal.as_str()),
            "{}",
            name(field)
        );
    }
}

#[tokio::test]
async fn no_subscription_page_or_file_shows_a_workspace_to_anyone_outside_it() {
    let team = Team::new().await;
    let (caller, ids) = (&team.outsiders[2], &team.vault.ids);
    assert_eq!(Vec::from_iter(team.schema.fields("Subscription").iter().map(name)), ["events", "progress", "writing"]);
    let mut events = caller.subscribe(r#"subscription { events(after: "0") { summary } }"#, json!({})).await;
    let mut progress = caller.subscribe("subscription { progress { taskId } }", json!({})).await;
    let writing =
        caller.subscribe(&format!("subscription {{ writing(taskId: {}) {{ text }} }}", ids["task"]), json!({})).await;
    assert!(json!(writing.ended().await).to_string().contains("NOT_FOUND"));

    team.world.await_approval(&team.world.task(&team.vault.workspace, SECRET).await).await;
    // Or the coder would write the secret into the shop.
    team.world.model.play(Role::Coder, [Reply::text("Nothing to do.")]);
    let last = team.world.task(&team.shop.workspace, "The last").await;
    assert_eq!(progress.next().await["taskId"], last.id);
    loop {
        let summary = events.next().await["summary"].to_string();
        assert!(!summary.contains(SECRET), "{summary}");
        if summary.contains("The last") {
            break;
        }
    }

    let [task, artifact] = ["task", "artifact"].map(|kind| ids[kind].as_str().unwrap());
    let get = async |path: &str| caller.http(reqwest::Method::GET, path).send().await.unwrap();
    for path in [
        format!("/tasks/{task}"),
        format!("/w/{SECRET}"),
        format!("/artifacts/{artifact}"),
        format!("/artifacts/{artifact}/versions/1"),
    ] {
        assert_eq!(get(&path).await.status(), 404, "{path}");
    }
    for path in ["/", "/workspaces", "/approvals", "/artifacts", "/agents", "/activity", "/spend", "/settings", "/chat"]
    {
        let page = get(path).await.text().await.unwrap();
        let found = page.find(SECRET).map(|at| &page[page.floor_char_boundary(at.saturating_sub(300))..at]);
        assert_eq!(found, None, "{path}");
    }
}
