use muster_domain::github::RemarkKind;
use muster_testkit::GitHub;

use crate::Fixture;

async fn failed(fixture: &Fixture) -> Vec<String> {
    let name = |kind| if let RemarkKind::FailedRun { name } = kind { Some(name) } else { None };
    fixture.remarks().await.into_iter().filter_map(|remark| name(remark.kind)).collect()
}

#[tokio::test]
async fn a_failed_check_and_a_failed_status_come_with_what_they_say() {
    let fixture = Fixture::opened().await;
    fixture.github.check(&fixture.commit, "unit", "failure", "1 of 9 failed", &[("greeting.txt", 3, "Too loud.")]);
    fixture.github.status(&fixture.commit, "ci/deploy", "error", "No such host");

    assert_eq!(failed(&fixture).await, ["unit", "ci/deploy"]);
    let texts = fixture.texts().await;
    assert!(texts[0].ends_with("\n1 of 9 failed\ngreeting.txt:3: Too loud."), "{texts:?}");
    assert_eq!(texts[1], "It failed.\nNo such host");
}

#[tokio::test]
async fn only_the_latest_attempt_on_this_commit_counts_and_only_if_it_failed() {
    let fixture = Fixture::opened().await;
    let (github, commit) = (&fixture.github, &fixture.commit);
    github.check(&fixture.git.head(), "elsewhere", "failure", "", &[]);
    github.check(commit, "success", "failure", "", &[]);
    for conclusion in ["success", "neutral", "skipped", "cancelled", "action_required", "timed_out"] {
        github.check(commit, conclusion, conclusion, "", &[]);
    }
    github.status(commit, "retried", "failure", "");
    github.status(commit, "retried", "pending", "");

    assert_eq!(failed(&fixture).await, ["timed_out"]);
}

#[tokio::test]
async fn a_token_that_may_not_read_checks_learns_of_failed_jobs_from_actions() {
    let fixture = Fixture::opened().await;
    fixture.github.check(&fixture.commit, "unit", "failure", "1 of 9 failed", &[]);
    fixture.github.check(&fixture.commit, "lint", "success", "", &[]);
    let as_check = fixture.remarks().await.remove(0);
    fixture.github.deny("checks");

    let [as_job] = &fixture.remarks().await[..] else { panic!("expected one remark") };
    assert_eq!(as_job.text, "It failed.\nThis step failed: Run unit");
    assert_eq!(as_job.key, as_check.key);
}

#[tokio::test]
async fn comments_arrive_although_the_token_may_read_no_ci() {
    let fixture = Fixture::opened().await;
    fixture.github.check(&fixture.commit, "unit", "failure", "", &[]);
    fixture.github.comment(42, GitHub::WRITER, "greeting.txt", 1, "Warmer.");
    ["checks", "actions", "statuses"].into_iter().for_each(|permission| fixture.github.deny(permission));

    assert_eq!(fixture.texts().await, ["Warmer."]);
}

#[tokio::test]
async fn what_ci_says_is_bounded_and_a_long_summary_leaves_room_for_annotations() {
    let fixture = Fixture::opened().await;
    let long = "x".repeat(5000);
    for shard in 0..25 {
        fixture.github.check(&fixture.commit, &format!("shard {shard}"), "failure", &long, &[("a.rs", 1, &*long); 12]);
    }
    let texts = fixture.texts().await;
    assert_eq!(texts.len(), 20);
    assert!(texts.iter().all(|text| text.chars().count() == 8000 && text.contains("a.rs:1: x")));
}
