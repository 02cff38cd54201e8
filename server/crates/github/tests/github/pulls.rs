use muster_domain::github::{GitHub as _, Proposal, PullRequest, PullState};
use muster_testkit::GitHub;
use muster_testkit::github::{Failure, MergeStyle};

use crate::{BRANCH, Fixture, proposal, refusal};

async fn read(fixture: &Fixture) -> PullRequest {
    fixture.client.pull_request(&fixture.repo, GitHub::FIRST).await.unwrap()
}

#[tokio::test]
async fn opening_twice_gives_one_pull_request_with_the_receipt() {
    let fixture = Fixture::start().await;
    let opened = fixture.client.open(&fixture.repo, &proposal()).await.unwrap();

    let expected = PullRequest {
        number: 42,
        url: "https://github.example/acme/shop/pull/42".into(),
        title: "Greet warmly".into(),
        state: PullState::Open,
        head: Some(BRANCH.into()),
        base: "main".into(),
        conflicts: false,
    };
    assert_eq!(opened, expected);
    assert_eq!(fixture.client.open(&fixture.repo, &proposal()).await.unwrap(), expected);
    assert!(fixture.github.pull(42).body.contains("All passed."));
    assert_eq!(fixture.writes(), 1);
}

#[tokio::test]
async fn a_creation_that_timed_out_or_was_overtaken_gives_the_one_that_exists() {
    for failure in [Failure::LateAnswer, Failure::Overtaken] {
        let fixture = Fixture::start().await;
        fixture.github.fail_next(failure);

        assert_eq!(fixture.client.open(&fixture.repo, &proposal()).await.unwrap().number, 42);
        assert!(fixture.github.calls().iter().any(|call| call.method == "POST" && call.status >= 422));
        assert_eq!(fixture.github.pulls().len(), 1);
    }
}

#[tokio::test]
async fn neither_a_closed_pull_request_nor_a_forks_is_taken_for_the_branchs_own() {
    let fixture = Fixture::opened().await;
    fixture.github.close(42);
    let forked = fixture.github.open(BRANCH, "From a fork", "");
    fixture.github.move_to_fork(forked);
    fixture.github.push(BRANCH, "Greet again", &[("greeting.txt", "Hi!\n")]);

    assert_eq!(fixture.client.open(&fixture.repo, &proposal()).await.unwrap().number, 44);
    assert_eq!(fixture.client.pull_request(&fixture.repo, forked).await.unwrap().head, None);
}

#[tokio::test]
async fn a_refusal_to_open_quotes_github() {
    let fixture = Fixture::start().await;
    fixture.git.git(&["branch", "level", "main"]);
    for (head, why) in [("unpushed", "head is invalid"), ("level", "No commits between main and level")] {
        let said = refusal(fixture.client.open(&fixture.repo, &Proposal { head: head.into(), ..proposal() }).await);
        assert_eq!(said, format!("GitHub answered 422: “Validation Failed: {why}”."));
    }

    fixture.github.deny("write");
    assert!(refusal(fixture.client.open(&fixture.repo, &proposal()).await).contains("Resource not accessible"));
}

#[tokio::test]
async fn a_title_and_a_receipt_of_any_length_are_accepted() {
    let fixture = Fixture::start().await;
    let (title, receipt) = ("@é #1 ".repeat(100), format!("```\n{}```", "é\n".repeat(50_000)));

    fixture.client.open(&fixture.repo, &Proposal { title, receipt, ..proposal() }).await.unwrap();
    assert!(fixture.github.pull(42).body.chars().count() > 65_000);
}

#[tokio::test]
async fn a_new_receipt_replaces_the_old_and_leaves_what_people_wrote() {
    let fixture = Fixture::start().await;
    fixture.client.open(&fixture.repo, &proposal()).await.unwrap();
    let edited = format!("Before.\n\n{}\n\nAfter.", fixture.github.pull(42).body).replace('\n', "\r\n");
    fixture.github.edit(42, &edited);

    for _ in 0..2 {
        fixture.client.show_receipt(&fixture.repo, 42, "Passed again.").await.unwrap();
    }
    let body = fixture.github.pull(42).body;
    assert!(body.starts_with("Before.") && body.ends_with("After."), "{body}");
    assert!(body.contains("Passed again.") && !body.contains("All passed."), "{body}");
    assert_eq!(fixture.writes(), 2, "the same receipt is not written twice");
}

#[tokio::test]
async fn closing_is_safe_to_repeat() {
    let fixture = Fixture::opened().await;
    for _ in 0..2 {
        fixture.client.close(&fixture.repo, 42).await.unwrap();
    }
    assert_eq!(read(&fixture).await.state, PullState::Closed);
    assert_eq!(fixture.writes(), 1);
}

#[tokio::test]
async fn a_merge_in_any_style_is_seen_and_cannot_be_closed() {
    for (style, commits) in [(MergeStyle::Commit, 4), (MergeStyle::Squash, 3), (MergeStyle::Rebase, 3)] {
        let fixture = Fixture::opened().await;
        fixture.git.commit("Take notes", &[("notes.txt", "None.\n")]);
        assert_eq!(fixture.github.merge(42, style), fixture.git.head());

        fixture.client.close(&fixture.repo, 42).await.unwrap();
        assert_eq!(read(&fixture).await.state, PullState::Merged { by: Some(GitHub::WRITER.into()) });
        assert_eq!(fixture.git.file("greeting.txt").unwrap(), "Welcome!\n");
        assert_eq!(fixture.git.subjects().len(), commits, "{style:?}");
        assert_eq!(fixture.git.git(&["rev-parse", "refs/pull/42/head"]), fixture.commit);
    }
}

#[tokio::test]
async fn a_conflict_with_the_base_is_seen() {
    let fixture = Fixture::opened().await;
    assert!(!read(&fixture).await.conflicts);

    fixture.git.commit("Greet curtly", &[("greeting.txt", "Hi.\n")]);
    assert!(read(&fixture).await.conflicts);
}

#[tokio::test]
async fn a_repository_that_was_transferred_is_still_read_and_written() {
    let fixture = Fixture::start().await;
    fixture.github.transfer("emporium/store");
    for _ in 0..2 {
        let opened = fixture.client.open(&fixture.repo, &proposal()).await.unwrap();
        assert_eq!(opened.url, "https://github.example/emporium/store/pull/42");
    }
}
