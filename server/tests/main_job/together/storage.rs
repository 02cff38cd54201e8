use serde_json::json;

use super::{Crew, hears};

#[tokio::test]
async fn artifacts_have_versions_and_tags_are_found_by_pattern_or_text_and_tell_of_changes() {
    let Crew { lead, coder, reviewer, shop: _shop } = Crew::join().await;
    coder.call("channel_subscribe", json!({ "channel": "artifacts" })).await;
    for (path, content) in
        [("Specs/cart_v.md", "Old"), ("Specs/cart_v.md", "A basket"), ("specs/cartav.txt", "A trolley")]
    {
        lead.call(
            "artifact_register",
            json!({ "workspace": "shop", "path": path, "content": content, "tags": ["Spec"] }),
        )
        .await;
    }
    hears(&coder, "saved version 2 of Specs/cart_v.md").await;
    assert_eq!(coder.call("artifact_get", json!({ "path": "Specs/cart_v.md", "version": 1 })).await, "Old");
    assert!(coder.refusal("artifact_get", json!({ "path": "Specs/cart_v.md", "version": 3 })).await.contains("1 to 2"));
    for (search, found) in [
        (json!({ "pattern": "specs/*.MD" }), 1),
        (json!({ "pattern": "**/cart_v.*" }), 1),
        (json!({ "pattern": "specs/cart?v*" }), 2),
        (json!({ "text": "trolley" }), 1),
        (json!({ "tag": "spec" }), 2),
    ] {
        assert_eq!(coder.call("artifact_search", search.clone()).await.matches("; spec)").count(), found, "{search}");
    }
    lead.call("artifact_notify", json!({ "path": "Specs/cart_v.md", "to": "critic", "note": "See part 2." })).await;
    hears(&reviewer, "is at version 2. See part 2.").await;
}

#[tokio::test]
async fn a_decision_is_approved_only_by_a_person_and_never_on_an_agents_word() {
    let Crew { shop, lead, coder, .. } = Crew::join().await;
    let decide = async |more: (&str, serde_json::Value)| {
        lead.attempt("record_decision", json!({ "what": "Use cents", "why": "No rounding", more.0: more.1 })).await
    };
    assert!(decide(("approved_by", json!("owner"))).await.unwrap_err().contains("unknown field"));
    let approval = shop.world.await_approval(&shop.task().await).await;
    assert!(decide(("approval", json!(approval.number))).await.unwrap_err().contains("has not been approved"));
    shop.world.approve(&approval).await;
    decide(("approval", json!(approval.number))).await.unwrap();
    let id = super::number_after(&decide(("workspace", json!("shop"))).await.unwrap(), "decision ");

    let listed = coder.call("list_decisions", json!({})).await;
    assert!(listed.contains("By boss, not approved") && listed.contains("which owner approved"), "{listed}");
    shop.change(&format!("approveDecision(id: {id}) {{ id }}")).await;
    let agreed = coder.ask("resources/read", json!({ "uri": "memory:///patterns" })).await;
    assert_eq!(
        agreed["result"]["contents"][0]["text"],
        r#"2. By boss, approved by owner: "Use cents" Why: "No rounding""#
    );
}
