use muster_testkit::{Reply, Role, Task};
use serde_json::{Value, json};

use crate::{GREETING, Shop, reason, run_title, welcome};

const WITH_PLAN: &str = "{ stage: PLAN }, { stage: CODE }, { stage: CHECKS }, { stage: APPROVAL }, { stage: MERGE }";

fn plan(text: &str) -> Reply {
    Reply::call("submit_plan_approval", json!({ "plan": text }))
}

/// Has the lead plan two tasks, of which the second needs the first one's file.
async fn plan_two_tasks(shop: &Shop, share_branch: bool) -> (Task, Value) {
    let tasks = json!([{ "title": "echo one > one", "files": ["one"] }, { "title": "cp one two", "files": ["two"], "after": [1] }]);
    let arguments = json!({ "plan": "In two steps.", "tasks": tasks, "share_branch": share_branch });
    shop.world.model.play(Role::Planner, [Reply::call("submit_plan_approval", arguments)]);
    shop.world.model.script(Role::Coder, run_title);
    let task = shop.task_with("Count to two", json!({ "role": "lead" })).await;
    let approval = shop.world.await_approval(&task).await;
    assert_eq!(
        (approval.summary.as_str(), shop.titles().await.len()),
        ("Accept Lead's plan for #1 Count to two. That creates 2 tasks.", 1)
    );
    shop.world.approve(&approval).await;
    let subtasks = shop.fields(&task, "subtasks { id }").await["subtasks"].clone();
    (task, subtasks)
}

async fn finish_each(shop: &Shop, subtasks: &Value) {
    for subtask in subtasks.as_array().unwrap() {
        shop.world.finish(&Task { id: subtask["id"].as_str().unwrap().into() }).await;
    }
}

#[tokio::test]
async fn nothing_is_written_before_the_plan_is_accepted_and_a_rejection_returns_its_feedback() {
    let shop = Shop::open().await;
    shop.set_pipeline(WITH_PLAN, "").await;
    shop.world.model.script(Role::Coder, |request| match request.prompt() {
        prompt if prompt.contains("accepted your plan") => request.play(welcome()),
        prompt if prompt.contains("Shorter.") => plan("Reword it."),
        _ => request.play([
            Reply::write("early", "x").and(Reply::shell("touch early")),
            Reply::text("I would rewrite all of it."),
        ]),
    });
    let person = shop.world.pair(7001).await;
    person.say("In shop, make the greeting friendlier");
    person.hears("I would rewrite all of it.").await;
    let task = shop.world.await_task("Friendlier greeting").await;
    shop.world.reject(&shop.world.await_approval(&task).await, "Shorter.").await;
    shop.world.approve(&shop.world.await_approval(&task).await).await;
    shop.world.finish(&task).await;

    assert_eq!(shop.repo.files(), [GREETING, "notes.txt"]);
    let last = shop.world.model.requests(Role::Coder).pop().unwrap();
    assert!(last.results()[..2].iter().all(|result| result.contains("until your plan is accepted")));
    assert_eq!(shop.fields(&task, "planHtml").await["planHtml"], "<p>Reword it.</p>\n");
}

#[tokio::test]
async fn work_that_came_before_a_plan_is_not_done_again_when_the_plan_is_sent_back() {
    let mut shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| match request.prompts().len() {
        1 => request.play([Reply::shell("echo once >> log.txt"), plan("Go on.")]),
        _ if request.prompt().contains("accepted") => Reply::text("Done."),
        _ => plan("Go on."),
    });
    let task = shop.task().await;
    for _ in 0..2 {
        let approval = shop.world.await_approval(&task).await;
        shop.world.kill();
        shop.world.serve().await;
        shop.world.reject(&approval, "No.").await;
    }
    shop.world.approve(&shop.world.await_approval(&task).await).await;
    shop.world.finish(&task).await;
    assert_eq!(shop.repo.file("log.txt").unwrap(), "once\n");
}

#[tokio::test]
async fn where_the_lead_accepts_plans_a_person_is_asked_only_to_merge() {
    let shop = Shop::open().await;
    shop.set_pipeline(WITH_PLAN, "leadAcceptsPlans: true").await;
    shop.world.model.script(Role::Lead, |request| {
        Reply::call(
            "respond_plan_approval",
            json!({ "approve": request.mentions("Plan 2"), "feedback": "Mind the tone." }),
        )
    });
    shop.world.model.script(Role::Coder, |request| match request.prompt().contains("Lead accepted your plan") {
        true => request.play(welcome()),
        false => plan(&format!("Plan {}", request.prompts().len())),
    });
    let task = shop.task().await;
    shop.world.await_state(&task, "wait for its merge", |state| state["stage"] == "APPROVAL").await;
    let approvals = shop.read("approvals { nodes { kind status decidedBy } }").await;
    let expected = json!([
        { "kind": "MERGE", "status": "PENDING", "decidedBy": null },
        { "kind": "PLAN", "status": "APPROVED", "decidedBy": "Lead" },
        { "kind": "PLAN", "status": "REJECTED", "decidedBy": "Lead" },
    ]);
    assert_eq!(approvals["nodes"], expected);
}

#[tokio::test]
async fn an_architects_accepted_plan_is_its_answer() {
    let shop = Shop::open().await;
    shop.world.model.play(Role::Planner, [plan("Use a queue.")]);
    let task = shop.task_with("Design it", json!({ "role": "architect" })).await;
    assert!(reason(&shop.world.finish(&task).await).starts_with("Nothing was merged"));
    assert_eq!(shop.fields(&task, "answerHtml").await["answerHtml"], "<p>Use a queue.</p>\n");
}

#[tokio::test]
async fn each_task_of_a_leads_plan_starts_when_what_it_needs_has_merged() {
    let shop = Shop::open().await;
    let (task, subtasks) = plan_two_tasks(&shop, false).await;
    finish_each(&shop, &subtasks).await;
    assert!(reason(&shop.world.await_status(&task, "COMPLETED").await).starts_with("Its 2 subtasks are complete"));
    assert_eq!(shop.repo.file("two").unwrap(), "one\n");
    assert!(shop.world.model.requests(Role::Coder)[0].mentions("In two steps."));
}

#[tokio::test]
async fn subtasks_that_share_a_branch_reach_the_target_together() {
    let shop = Shop::open().await;
    let (task, subtasks) = plan_two_tasks(&shop, true).await;
    finish_each(&shop, &subtasks).await;
    let approval = shop.world.await_approval(&task).await;
    assert!(
        approval.summary.ends_with("into main. Checks passed. Changes one (+1 −0), two (+1 −0)."),
        "{}",
        approval.summary
    );
    assert_eq!((shop.repo.file("one"), shop.repo.git(&["show", "muster/1-count-to-two:two"])), (None, "one".into()));

    shop.world.finish(&task).await;
    assert_eq!(
        (shop.repo.subjects(), shop.repo.file("two")),
        (vec!["Count to two".into(), "Start".into()], Some("one\n".into()))
    );
    assert_eq!(shop.world.model.requests(Role::Coder).len(), 4, "the server brings the branch in without a model");

    let revert = shop.change("revertTask(id: 4) { id }").await;
    shop.world.finish(&Task { id: revert["id"].as_str().unwrap().into() }).await;
    assert_eq!(shop.repo.files(), [GREETING, "notes.txt", "one"], "a part is taken back from where it has ended up");
}
