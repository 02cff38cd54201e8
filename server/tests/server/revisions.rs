use muster_testkit::{Api, ScriptedModel, World};
use serde_json::json;

use crate::MUSTER;
use crate::visits::code;

#[tokio::test]
async fn whatever_has_a_form_refuses_a_second_edit_from_the_same_revision() {
    let world = World::setup(MUSTER).without_model().start().await;
    let (name, url, key) = (ScriptedModel::NAME, world.model.url(Api::OpenAi), ScriptedModel::KEY);
    let model = format!(r#"provider: OPENAI, name: "{name}", baseUrl: "{url}", apiKey: "{key}""#);
    let fill = format!(
        r#"mutation {{ createWorkspace(input: {{ name: "shop" }}) {{ id }} createTask(input: {{ workspaceId: 1, title: "t" }}) {{ id }}
        saveArtifact(input: {{ workspaceId: 1, path: "a", text: "" }}) {{ id }} setModel(input: {{ {model} }}) {{ id }}
        setPrice(input: {{ model: "a", input: 1, output: 1 }}) {{ model }} }}"#
    );
    world.response(&fill, json!({})).await;
    let stages = "stages: [{ stage: CODE }, { stage: CHECKS }, { stage: APPROVAL }, { stage: MERGE }]";
    // Where the revision is read, and an edit in which each `%` is a number.
    let forms = [
        ("task(id: 1) { revision }", r#"updateTask(input: { id: 1, title: "t%", revision: $seen })"#.into()),
        ("workspace(id: 1) { revision }", r#"updateWorkspace(input: { id: 1, name: "w%", revision: $seen })"#.into()),
        (
            "workspace(id: 1) { revision: pipelineRevision }",
            format!(r#"setPipeline(workspaceId: 1, pipeline: {{ {stages}, lowRiskPaths: ["%"] }}, revision: $seen)"#),
        ),
        (
            "workspace(id: 1) { revision: commitStyleRevision }",
            r#"setCommitStyle(workspaceId: 1, style: { message: "m%", merge: SQUASH }, revision: $seen)"#.into(),
        ),
        ("artifact(id: 1) { revision }", r#"updateArtifact(input: { id: 1, tags: ["%"], revision: $seen })"#.into()),
        ("agents { revision }", r#"updateAgent(input: { id: 1, instructions: "%", revision: $seen })"#.into()),
        ("roles { revision }", r#"updateRole(input: { name: "concierge", prompt: "%", revision: $seen })"#.into()),
        ("viewer { person { revision } }", r#"updatePerson(input: { id: 1, name: "n%", revision: $seen })"#.into()),
        (
            "task(id: 1) { cap { revision } }",
            "setCap(input: { scope: TASK, subjectId: 1, dollars: %, revision: $seen })".into(),
        ),
        ("prices { revision }", r#"setPrice(input: { model: "a", input: 1%, output: 1, revision: $seen })"#.into()),
        ("model { revision }", format!("setModel(input: {{ {model}, contextWindow: %00000, revision: $seen }})")),
    ];
    for (read, edit) in forms {
        let shown = world.graphql(&format!("{{ {read} }}"), json!({})).await.to_string();
        let seen = json!({ "seen": shown.split(r#""revision":""#).nth(1).unwrap().split('"').next() });
        let mutation = |number| format!("mutation($seen: String) {{ {} {{ __typename }} }}", edit.replace('%', number));
        world.graphql(&mutation("1"), seen.clone()).await;
        assert_eq!(code(&world.response(&mutation("2"), seen).await), "CONFLICT", "{edit}");
    }
}
