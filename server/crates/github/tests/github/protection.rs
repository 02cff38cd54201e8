use muster_domain::github::{GitHub as _, Repo};

use crate::{BRANCH, Fixture, refusal};

async fn is_protected(fixture: &Fixture, branch: &str) -> bool {
    fixture.client.is_protected(&fixture.repo, branch).await.unwrap()
}

#[tokio::test]
async fn classic_protection_counts_also_on_a_plan_without_rulesets() {
    let fixture = Fixture::start().await;
    fixture.github.protect(BRANCH);
    assert!(is_protected(&fixture, BRANCH).await);
    assert!(!is_protected(&fixture, "main").await);

    fixture.github.deny("rules");
    assert!(is_protected(&fixture, BRANCH).await);
}

#[tokio::test]
async fn a_ruleset_counts_only_if_it_bars_an_ordinary_push() {
    let fixture = Fixture::start().await;
    fixture.github.add_rule("main", "non_fast_forward");
    assert!(!is_protected(&fixture, "main").await);

    fixture.github.add_rule("main", "pull_request");
    assert!(is_protected(&fixture, "main").await);
}

#[tokio::test]
async fn a_missing_branch_is_unprotected_but_a_missing_repository_is_a_refusal() {
    let fixture = Fixture::start().await;
    assert!(!is_protected(&fixture, "new #1?").await);

    let other = Repo { name: "acme/other".into(), ..fixture.repo.clone() };
    assert!(refusal(fixture.client.is_protected(&other, "main").await).contains("Not Found"));
}
