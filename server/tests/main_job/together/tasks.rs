use futures::future::join_all;
use muster_testkit::{Repo, Role};
use serde_json::json;

use super::{Crew, PATCH, hears};
use crate::{CHECK, FILES, GREETING, Shop, reason, setup};

#[tokio::test]
async fn a_patch_goes_through_the_check_the_review_and_the_approval_across_a_kill() {
    let mut crew = Crew::join().await;
    let task = crew.claimed("Friendlier greeting").await;
    assert_eq!(crew.shop.agent("maker", "status").await.unwrap()["status"], "BUSY");
    let hand_in = json!({ "task": task.id, "summary": "Warmer.", "patch": PATCH, "reviewer": "critic" });
    crew.coder.call("request_review", hand_in).await;
    crew.shop.world.restart().await;

    let Crew { shop, lead, coder, reviewer } = &crew;
    hears(reviewer, "Give your verdict").await;
    reviewer.call("task_update", json!({ "task": task.id, "verdict": "approve", "note": "Fine" })).await;
    assert_eq!(shop.read("threads(onlyUnanswered: true) { nodes { id } }").await["nodes"], json!([]));
    hears(lead, "all but its approval").await;
    let state = shop.world.finish(&task).await;
    assert_eq!(
        (&state["receipt"]["checksPassed"], &state["receipt"]["mergedCommit"]),
        (&json!(true), &json!(shop.repo.head()))
    );
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
    assert_eq!((shop.world.model.requests(Role::Coder).len(), shop.world.model.requests(Role::Reviewer).len()), (0, 1));
    for agent in [lead, coder] {
        hears(agent, "It is completed").await;
    }
    let history = lead.call("task_history", json!({ "task": task.id })).await;
    for change in ["boss created", "maker claimed", "maker handed in", "maker submitted", "owner approved", "merged"] {
        assert!(history.contains(change), "{change} in {history}");
    }
}

#[tokio::test]
async fn a_colleagues_verdict_is_on_record_and_passes_no_stage() {
    let crew = Crew::of(Shop::with(setup().without_model(), Repo::remote(FILES), Some(CHECK)).await, "").await;
    let (task, Crew { shop, coder, reviewer, .. }) = (crew.claimed("Friendlier greeting").await, &crew);
    coder.call("request_review", json!({ "task": task.id, "summary": "Warmer.", "patch": PATCH })).await;
    assert_eq!(shop.world.await_status(&task, "BLOCKED").await["stage"], "REVIEW");

    let verdict = json!({ "task": task.id, "verdict": "approve", "note": "Lovely" });
    assert!(coder.refusal("task_update", verdict.clone()).await.contains("Only another agent"));
    reviewer.call("task_update", verdict).await;
    hears(coder, "Lovely").await;
    let after = shop.fields(&task, "stage pendingApproval { id } comments { nodes { author } }").await;
    assert_eq!(
        after,
        json!({ "stage": "REVIEW", "pendingApproval": null, "comments": { "nodes": [{ "author": "critic" }] } })
    );
}

#[tokio::test]
async fn whatever_is_wrong_with_a_change_comes_back_as_a_message_and_a_branch_mends_it() {
    let crew = Crew::join().await;
    let (task, Crew { shop, coder, .. }) = (crew.claimed("Friendlier greeting").await, &crew);
    let holder = crew.claimed("Keep notes").await;
    coder.call("task_claim", json!({ "task": holder.id, "files": ["notes.txt"] })).await;
    let faulty = [
        ("patch", "Trust me".into(), "No valid patches"),
        ("patch", PATCH.replace("-Hello.", "-Hi."), "does not apply"),
        ("patch", "--- /dev/null\n+++ b/.git/hooks/x\n@@ -0,0 +1 @@\n+x\n".into(), "invalid path"),
        ("patch", "--- a/notes.txt\n+++ b/notes.txt\n@@ -1 +1 @@\n-None.\n+Some.\n".into(), "Another task owns"),
        ("branch", "unpushed".into(), "no branch named unpushed"),
        ("branch", "main".into(), "changes nothing"),
        ("patch", PATCH.replace("Welcome!", "Go away."), "wanted-42-welcomes"),
    ];
    for (kind, change, told) in faulty {
        coder.call("request_review", json!({ "task": task.id, "summary": "Try.", kind: change })).await;
        hears(coder, told).await;
        assert!(coder.call("task_claim", json!({})).await.contains(told));
    }
    assert!(
        coder
            .refusal("task_update", json!({ "task": task.id, "result": "Done!" }))
            .await
            .contains("only once that is merged")
    );

    let base = shop.repo.head();
    let pushed = shop.repo.commit("Warmer", &[(GREETING, "Welcome!\n")]);
    shop.repo.git(&["update-ref", "refs/heads/warmer", &pushed]);
    shop.repo.git(&["update-ref", "refs/heads/main", &base]);
    shop.repo.commit("Meanwhile", &[("other.txt", "New.\n")]);
    coder.call("request_review", json!({ "task": task.id, "summary": "Warmer.", "branch": "warmer" })).await;
    shop.world.reject(&shop.world.await_approval(&task).await, "Two marks, please").await;
    hears(coder, "Two marks, please").await;
    coder
        .call("request_review", json!({ "task": task.id, "summary": "Two.", "patch": PATCH.replace('!', "!!") }))
        .await;
    shop.world.finish(&task).await;
    assert_eq!([GREETING, "other.txt"].map(|path| shop.repo.file(path).unwrap()), ["Welcome!!\n", "New.\n"]);
}

#[tokio::test]
async fn where_a_plan_is_wanted_an_outside_agent_submits_that_first() {
    let crew = Crew::join().await;
    crew.shop
        .set_pipeline("{ stage: PLAN }, { stage: CODE }, { stage: CHECKS }, { stage: APPROVAL }, { stage: MERGE }", "")
        .await;
    let (task, Crew { shop, coder, .. }) = (crew.claimed("Friendlier greeting").await, &crew);
    let change = json!({ "task": task.id, "summary": "Warmer.", "patch": PATCH });
    assert!(coder.refusal("request_review", change.clone()).await.contains("accepted plan first"));
    coder.call("request_review", json!({ "task": task.id, "summary": "I would say welcome." })).await;
    shop.world.approve(&shop.world.await_approval(&task).await).await;
    hears(coder, "accepted your plan").await;
    coder.call("request_review", change).await;
    shop.world.finish(&task).await;
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
}

#[tokio::test]
async fn of_sixteen_that_claim_one_task_at_once_exactly_one_wins_each_time() {
    let shop = Shop::open().await;
    let token = shop.world.agent_token(&shop.workspace, "").await;
    let agents = join_all((0..16).map(async |number| token.register(&format!("worker-{number}"), "coder").await)).await;
    for round in 0..100 {
        let task = shop.task_with("Ready", json!({ "role": null })).await;
        let wanted = if round % 2 == 0 { json!({ "task": task.id }) } else { json!({}) };
        let claims = join_all(agents.iter().map(|agent| agent.attempt("task_claim", wanted.clone()))).await;
        assert_eq!(claims.iter().flatten().filter(|told| told.contains("## Task")).count(), 1, "{claims:?}");
    }
}

#[tokio::test]
async fn the_next_task_is_the_most_urgent_that_is_ready_and_never_a_leads() {
    let Crew { shop, lead, coder, reviewer } = Crew::join().await;
    let create = async |title, mut more: serde_json::Value| {
        more["role"] = json!(null);
        shop.task_with(title, more).await
    };
    let first = create("Low", json!({ "priority": "LOW", "labels": ["css"] })).await;
    create("Waits", json!({ "priority": "URGENT", "dependsOn": [first.id] })).await;
    create("High", json!({ "priority": "HIGH", "files": ["a.txt"] })).await;
    create("Clashes", json!({ "priority": "HIGH", "files": ["a.txt"] })).await;
    for no_writer in [&lead, &reviewer] {
        assert!(no_writer.call("task_claim", json!({})).await.contains("No task is ready"));
    }
    assert!(lead.refusal("task_claim", json!({ "task": first.id })).await.contains("A lead only coordinates"));
    assert!(lead.call("task_list", json!({ "capability": "CSS" })).await.contains("Low"));

    for expected in ["High", "Low", "No task is ready"] {
        assert!(coder.call("task_claim", json!({})).await.lines().next().unwrap().contains(expected), "{expected}");
    }
    assert_eq!(lead.call("task_list", json!({ "role": "coder" })).await.lines().count(), 2);
    assert_eq!(lead.call("task_list", json!({ "role": "tester" })).await, "There are none.");
    assert_eq!(coder.call("get_unread_count", json!({})).await, "0 unread.");
}

#[tokio::test]
async fn the_reporter_hears_of_a_note_a_block_a_new_assignee_and_a_result() {
    let crew = Crew::join().await;
    let (task, Crew { shop, lead, coder, reviewer }) = (crew.claimed("Find the cause").await, &crew);
    coder.call("task_update", json!({ "task": task.id, "note": "Half way" })).await;
    hears(lead, "maker notes: Half way").await;
    for theirs in ["result", "blocked", "assignee"] {
        reviewer.refusal("task_update", json!({ "task": task.id, theirs: "critic" })).await;
    }

    coder.call("task_update", json!({ "task": task.id, "blocked": "No access" })).await;
    hears(lead, "maker cannot go on: No access").await;
    assert_eq!(shop.world.state(&task).await["status"], "BLOCKED");
    lead.call("task_update", json!({ "task": task.id, "assignee": "critic", "note": "You have access" })).await;
    hears(coder, "Stop work on it").await;
    assert!(reviewer.call("task_claim", json!({})).await.contains("You have access"));
    assert!(coder.refusal("task_update", json!({ "task": task.id, "result": "Mine" })).await.contains("not yours"));

    shop.change(&format!(r#"steerTask(id: {}, message: "Look at the logs") {{ id }}"#, task.id)).await;
    let early = reviewer.refusal("task_update", json!({ "task": task.id, "result": "No idea" })).await;
    assert!(early.contains("> Look at the logs"), "{early}");
    hears(reviewer, "Look at the logs").await;
    reviewer.call("task_update", json!({ "task": task.id, "result": "A full disk" })).await;
    hears(lead, "A full disk").await;
    assert!(reason(&shop.world.await_status(&task, "COMPLETED").await).starts_with("Nothing was merged"));
    assert_eq!(shop.fields(&task, "reporter { name }").await["reporter"]["name"], "boss");
}

#[tokio::test]
async fn a_silent_agent_loses_its_claim_and_one_that_waits_keeps_it() {
    let crew = Crew::of(Shop::open().await, "silenceSeconds: 4").await;
    let (task, Crew { shop, lead, coder, reviewer }) = (crew.claimed("Friendlier greeting").await, &crew);
    coder.call("get_messages", json!({ "wait": 7 })).await;
    assert_eq!(shop.world.state(&task).await["status"], "IN_PROGRESS");

    assert!(reason(&shop.world.await_status(&task, "PENDING").await).contains("maker fell silent"));
    assert_eq!(shop.agent("maker", "status").await.unwrap()["status"], "OFFLINE");
    hears(lead, "maker fell silent").await;
    reviewer.call("task_claim", json!({ "task": task.id })).await;
    let late = coder.refusal("request_review", json!({ "task": task.id, "summary": "Late.", "patch": PATCH })).await;
    assert!(late.contains("no longer"), "{late}");
}

#[tokio::test]
async fn whoever_runs_the_agent_that_made_a_change_is_no_second_person_for_it() {
    let Crew { shop, coder, .. } = Crew::join().await;
    shop.change(&format!("updateWorkspace(input: {{ id: {}, secondPerson: true }}) {{ id }}", shop.workspace.id)).await;
    let member = shop.world.teammate("asker", "MEMBER", &[&shop.workspace]).await.client;
    let create = format!(
        r#"mutation {{ createTask(input: {{ workspaceId: {}, title: "Warmer" }}) {{ id }} }}"#,
        shop.workspace.id
    );
    let task = muster_testkit::Task { id: member.graphql(&create, json!({})).await["id"].as_str().unwrap().into() };
    coder.call("task_claim", json!({})).await;
    coder.call("request_review", json!({ "task": task.id, "summary": "Warmer.", "patch": PATCH })).await;
    let approval = shop.world.await_approval(&task).await;
    let decide = format!("mutation {{ decideApproval(input: {{ id: {}, approve: true }}) {{ id }} }}", approval.id);
    assert_eq!(shop.world.response(&decide, json!({})).await["errors"][0]["extensions"]["code"], "FORBIDDEN");
}

#[tokio::test]
async fn a_task_for_an_agent_that_never_comes_is_handed_back_and_one_that_waits_hears_of_it() {
    let Crew { shop, lead, coder, .. } = Crew::join().await;
    shop.world.agent_token(&shop.workspace, "silenceSeconds: 3").await;
    let asked = lead.call("send_message", json!({ "to": "laptop", "type": "request", "content": "There?" })).await;
    assert!(asked.contains("It is offline"), "{asked}");
    let task = shop.task_with("Stranded", json!({ "role": "laptop" })).await;
    assert_eq!(coder.call("get_messages", json!({ "wait": 25 })).await, "A task is free. Call task_claim.");
    assert!(reason(&shop.world.state(&task).await).starts_with("laptop did not come for it"));

    let id = shop.agent("laptop", "id").await.unwrap()["id"].take();
    shop.change(&format!("dismissAgent(id: {id})")).await;
    hears(&lead, "laptop was dismissed by owner, and has not answered").await;
}

#[tokio::test]
async fn a_lead_has_a_blocked_task_go_on_but_agents_cannot_pass_one_round_for_ever() {
    let crew = Crew::join().await;
    let (task, Crew { shop, lead, coder, reviewer }) = (crew.claimed("Pick a database").await, &crew);
    coder.call("task_update", json!({ "task": task.id, "blocked": "Which one?" })).await;
    reviewer.call("task_update", json!({ "task": task.id, "verdict": "request_changes", "note": "Too slow" })).await;
    assert!(coder.refusal("task_claim", json!({ "task": task.id })).await.contains("assign_task"));
    let assign = async |to| lead.attempt("assign_task", json!({ "task": task.id, "to": to })).await;
    assign("maker").await.unwrap();
    coder.call("task_claim", json!({})).await;
    hears(coder, "Too slow").await;

    for to in ["critic", "maker", "critic", "maker"] {
        assign(to).await.unwrap();
    }
    assert!(assign("critic").await.unwrap_err().contains("too often"));
    shop.change(&format!(r#"assignTask(id: {}, role: "critic") {{ id }}"#, task.id)).await;
    assign("maker").await.unwrap();
}
