//! Several people, their own roles, and agents that ask.

use muster_testkit::{Hold, Reply, Role};
use serde_json::json;
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use crate::{Shop, reason, welcome};

#[tokio::test]
async fn a_members_task_is_approved_by_an_approver_and_credits_the_member() {
    let shop = Shop::open().await;
    let approver = shop.world.pair(7).await;
    let ben = shop.world.teammate("ben", "MEMBER", &[&shop.workspace]).await;
    let mutation = format!(
        r#"mutation {{ updatePerson(input: {{ id: {}, name: "B. Tester", email: "ben@example.com" }}) {{ id }}
        createTask(input: {{ workspaceId: 1, title: "Friendlier greeting", role: "coder" }}) {{ id }} }}"#,
        ben.id
    );
    ben.client.response(&mutation, json!({})).await;
    let task = shop.world.await_task("Friendlier greeting").await;

    let number = shop.world.await_approval(&task).await.number;
    approver.hears(&format!("approve {number}")).await;
    approver.ask(&format!("approve {number}")).await;

    shop.world.await_status(&task, "COMPLETED").await;
    let credit = shop.repo.git(&["log", "-1", "--format=%(trailers:key=Co-authored-by,valueonly)"]);
    assert_eq!(credit.trim(), "B. Tester <ben@example.com>");
}

#[tokio::test]
async fn the_concierge_finds_nothing_in_a_workspace_that_its_person_is_not_in() {
    let shop = Shop::open().await;
    let hidden = shop.task_with("Hidden", json!({ "role": null })).await;
    let calls = [
        ("get_workspaces", json!({})),
        ("get_workspace", json!({ "workspace": "1" })),
        ("get_recent_activity", json!({})),
        ("task_list", json!({})),
        ("task_get", json!({ "task": hidden.id })),
        ("task_create", json!({ "workspace": "1", "title": "Mine" })),
    ];
    let all = calls.map(|(tool, arguments)| Reply::call(tool, arguments)).into_iter().reduce(Reply::and).unwrap();
    shop.world.model.play(Role::Concierge, [all, Reply::text("Nothing.")]);
    let ben = shop.world.teammate("ben", "APPROVER", &[]).await;

    ben.client.graphql(r#"mutation { sendChatMessage(text: "What is there?") { id } }"#, json!({})).await;

    let request = shop.world.model.await_request(Role::Concierge, |request| request.results().len() == 6).await;
    assert!(
        request.results().iter().all(|result| !result.contains("Hidden") && !result.contains("shop")),
        "{:?}",
        request.results()
    );
    assert_eq!(shop.titles().await, ["Hidden"]);
}

#[tokio::test]
async fn a_question_waits_through_a_restart_and_its_answer_reaches_the_agent() {
    let mut shop = Shop::open().await;
    let [write, done] = welcome();
    shop.world.model.play(Role::Coder, [Reply::call("ask_human", json!({ "question": "How *warm*?" })), write, done]);
    let task = shop.task().await;
    let question = shop.world.await_approval(&task).await;
    assert_eq!(
        reason(&shop.world.state(&task).await),
        format!("Waiting for a person to answer question #{}.", question.id)
    );
    shop.world.restart().await;

    let answer = format!(
        r#"decideApproval(input: {{ id: {}, approve: true, comment: "Very." }}) {{ questionHtml }}"#,
        question.id
    );
    assert_eq!(shop.change(&answer).await["questionHtml"], "<p>How <em>warm</em>?</p>\n");

    shop.world.model.await_request(Role::Coder, |request| request.result() == Some("owner answers:\n\nVery.")).await;
    shop.world.finish(&task).await;
}

#[tokio::test]
async fn a_users_role_runs_with_its_own_prompt_and_without_its_withheld_tools() {
    let shop = Shop::open().await;
    shop.change(r#"createRole(input: { name: "poet", basedOn: "coder", prompt: "You rhyme.", withheldTools: ["execute_command"] }) { name }"#).await;
    shop.change(r#"updateAgent(input: { id: 10, instructions: "In sonnets." }) { id }"#).await;

    shop.world.finish(&shop.task_with("Friendlier greeting", json!({ "role": "poet" })).await).await;

    let request = shop.world.model.requests(Role::Coder).remove(0);
    assert!(request.json().to_string().contains("You rhyme.\\n\\nIn sonnets."));
    assert!(request.offers("write_file") && !request.offers("execute_command"));
}

#[tokio::test]
async fn an_agent_is_busy_with_its_task_while_its_model_answers() {
    let (shop, hold) = (Shop::open().await, Hold::new());
    shop.world.model.play(Role::Coder, [Reply::text("Nothing to do.").held(&hold)]);
    let task = shop.task().await;
    hold.reached().await;
    let coder = async || shop.read("agent(id: 3) { status currentTasks { id } lastSeenAt }").await;
    let busy = coder().await;
    assert_eq!(
        (&busy["status"], &busy["currentTasks"], busy["lastSeenAt"].is_string()),
        (&json!("BUSY"), &json!([{ "id": task.id }]), true)
    );

    hold.release();
    shop.world.await_status(&task, "COMPLETED").await;
    assert_eq!(coder().await["status"], "IDLE");
}

#[tokio::test]
async fn what_is_blocked_or_over_budget_is_a_problem_and_what_is_paused_is_not() {
    let (shop, hold) = (Shop::open().await, Hold::new());
    shop.world.model.play(Role::Coder, [Reply::refusal("No.").held(&hold)]);
    let paused = shop.task().await;
    hold.reached().await;
    shop.change(&format!("moveTask(id: {}, to: BLOCKED) {{ id }}", paused.id)).await;
    hold.release();
    let (refused, poor) = (shop.task().await, shop.task_with("Poor", json!({ "budgetTokens": 10 })).await);
    for task in [&refused, &poor] {
        shop.world.await_status(task, "BLOCKED").await;
    }

    let expected = json!([{ "kind": "OVER_BUDGET", "task": { "id": poor.id } }, { "kind": "BLOCKED", "task": { "id": refused.id } }]);
    assert_eq!(shop.read("problems { kind task { id } }").await, expected);
}

#[tokio::test]
async fn a_task_that_holds_a_worker_and_shows_no_sign_of_life_is_stuck() {
    let (shop, hold) = (Shop::open().await, Hold::new());
    shop.world.model.play(Role::Coder, [Reply::text("Late.").held(&hold)]);
    shop.task().await;
    hold.reached().await;
    assert_eq!(shop.read("problems { kind }").await, json!([]));

    let mut database =
        SqliteConnectOptions::new().filename(shop.world.data().join("muster.db")).connect().await.unwrap();
    let backdate = "UPDATE tasks SET updated_at = '2020-01-01T00:00:00+00:00', activity_since = NULL;
        UPDATE steps SET created_at = '2020-01-01T00:00:00+00:00'";
    sqlx::raw_sql(backdate).execute(&mut database).await.unwrap();

    assert_eq!(shop.read("problems { kind }").await, json!([{ "kind": "STUCK" }]));
}
