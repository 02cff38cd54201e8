use muster_testkit::{Reply, Repo, Role, World};
use serde_json::{Value, json};

use crate::MUSTER;
use crate::visits::code;

const TASKS: &str = "query($first: Int, $after: String) {
    tasks(first: $first, after: $after) { nodes { title } pageInfo { hasNextPage endCursor } totalCount }
}";

#[tokio::test]
async fn pages_give_each_task_once_while_more_are_added() {
    let world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let add = async |title: &str| world.create_task(json!({ "workspaceId": shop.id, "title": title })).await;
    for title in ["a", "b", "c"] {
        add(title).await;
    }

    let first = world.graphql(TASKS, json!({ "first": 2 })).await;
    add("d").await;
    let rest = world.graphql(TASKS, json!({ "after": first["pageInfo"]["endCursor"] })).await;

    assert_eq!((titles(&first), &first["pageInfo"]["hasNextPage"]), (vec!["c", "b"], &json!(true)));
    assert_eq!((titles(&rest), &rest["pageInfo"]["hasNextPage"]), (vec!["a"], &json!(false)));
    assert_eq!(rest["totalCount"], 4);
    for bad in [json!({ "first": -1 }), json!({ "after": "no cursor" })] {
        assert_eq!(code(&world.response(TASKS, bad).await), "INVALID");
    }
}

#[tokio::test]
async fn each_card_of_a_board_gets_its_own_relations() {
    let world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let add = async |title: &str, role: Option<&str>, depends_on: &[&str]| {
        let input = json!({ "workspaceId": shop.id, "title": title, "role": role, "dependsOn": depends_on });
        world.create_task(input).await.id
    };
    let (a, gone) = (add("a", None, &[]).await, add("gone", None, &[]).await);
    let b = add("b", Some("tester"), &[&a]).await;
    add("c", Some("coder"), &[&a, &b]).await;
    world.graphql("mutation($id: ID!) { cancelTask(id: $id) { id } }", json!({ "id": gone })).await;

    let query = r#"{ workspaceBySlug(slug: "shop") { board(first: 2) {
        status tasks { totalCount nodes { title owner agent { role } dependsOn { title } } }
    } } }"#;
    let board = &world.graphql(query, json!({})).await["board"];

    let cards = json!([
        { "title": "c", "owner": "owner", "agent": { "role": "coder" }, "dependsOn": [{ "title": "a" }, { "title": "b" }] },
        { "title": "b", "owner": "owner", "agent": { "role": "tester" }, "dependsOn": [{ "title": "a" }] },
    ]);
    assert_eq!(board[0], json!({ "status": "PENDING", "tasks": { "totalCount": 3, "nodes": cards } }));
    assert_eq!(board[1], json!({ "status": "ASSIGNED", "tasks": { "totalCount": 0, "nodes": [] } }));
    assert_eq!((&board[7]["status"], titles(&board[7]["tasks"])), (&json!("CANCELLED"), vec!["gone"]));
}

#[tokio::test]
async fn a_later_mutation_in_a_request_sees_the_earlier_one() {
    let world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let create = r#"createTask(input: { workspaceId: $id, title: "t" }) { workspace { taskCounts { count } } }"#;

    let both = format!("mutation($id: ID!) {{ one: {create} two: {create} }}");
    let response = world.response(&both, json!({ "id": shop.id })).await;

    assert_eq!(
        ["one", "two"].map(|name| response["data"][name]["workspace"]["taskCounts"][0]["count"].clone()),
        [1, 2]
    );
}

#[tokio::test]
async fn a_task_shows_its_transcript_diff_check_and_review() {
    let world = World::start(MUSTER).await;
    let repo = Repo::remote(&[("greeting.txt", "Hello.\n")]);
    world.model.play(Role::Coder, [Reply::write("greeting.txt", "Welcome!\n"), Reply::text("**Done** <script>")]);
    let task = world.task(&world.workspace("shop", &repo, Some("echo fine")).await, "Friendlier greeting").await;
    world.finish(&task).await;

    let query = "query($id: ID!) { task(id: $id) {
        transcript(first: 3) { nodes { kind agent { role } tool { failed } } }
        receipts {
            summaryHtml checks { passed output } reviews { verdict agent { role } } approval { status decidedBy }
            diff { files { file { path change } lines { kind oldNumber newNumber text } } }
        }
    } }";
    let shown = world.graphql(query, json!({ "id": task.id })).await;

    let step = |kind: &str, tool: Value| json!({ "kind": kind, "agent": { "role": "coder" }, "tool": tool });
    let steps = [step("PROMPT", Value::Null), step("TOOL", json!({ "failed": false })), step("PROSE", Value::Null)];
    assert_eq!(shown["transcript"]["nodes"], json!(steps));
    let receipt = &shown["receipts"][0];
    assert_eq!(receipt["summaryHtml"], "<p><strong>Done</strong> &lt;script&gt;</p>\n");
    assert!(
        receipt["checks"][0]["passed"] == true && receipt["checks"][0]["output"].as_str().unwrap().contains("fine")
    );
    assert_eq!(receipt["reviews"], json!([{ "verdict": "APPROVE", "agent": { "role": "reviewer" } }]));
    assert_eq!(receipt["approval"], json!({ "status": "APPROVED", "decidedBy": "owner" }));
    let file = &receipt["diff"]["files"][0];
    assert_eq!(file["file"], json!({ "path": "greeting.txt", "change": "MODIFIED" }));
    assert_eq!(file["lines"][2], json!({ "kind": "ADDED", "oldNumber": null, "newNumber": 1, "text": "Welcome!" }));
}

#[tokio::test]
async fn a_persons_own_chat_message_is_not_markdown() {
    let world = World::start(MUSTER).await;
    let sent = world.graphql(r#"mutation { sendChatMessage(text: "*a* <b>") { mine html } }"#, json!({})).await;
    assert_eq!(sent, json!({ "mine": true, "html": "<p>*a* &lt;b&gt;</p>" }));
}

fn titles(connection: &Value) -> Vec<&str> {
    connection["nodes"].as_array().unwrap().iter().map(|task| task["title"].as_str().unwrap()).collect()
}
