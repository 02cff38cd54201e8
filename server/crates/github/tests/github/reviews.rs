use muster_domain::github::{GitHub as _, RemarkKind};
use muster_testkit::GitHub;

use crate::{Fixture, refusal};

const WRITER: &str = GitHub::WRITER;

#[tokio::test]
async fn comments_and_reviews_arrive_oldest_first_with_their_place() {
    let fixture = Fixture::opened().await;
    fixture.github.review(42, WRITER, "COMMENTED", "First.", &[]);
    fixture.github.comment(42, WRITER, "greeting.txt", 1, "Second.");
    fixture.github.review(42, WRITER, "CHANGES_REQUESTED", "Fourth.", &[("greeting.txt", -1, "Third.")]);

    let remarks = fixture.remarks().await;
    let at = |path: Option<&str>, line| RemarkKind::Comment { author: WRITER.into(), path: path.map(Into::into), line };
    let found: Vec<_> = remarks.iter().map(|remark| (remark.text.as_str(), remark.kind.clone())).collect();
    let file = Some("greeting.txt");
    let expected = [
        ("First.", at(None, None)),
        ("Second.", at(file, Some(1))),
        ("Third.", at(file, None)),
        ("Fourth.", at(None, None)),
    ];
    assert_eq!(found, expected);
    assert_eq!(remarks.iter().map(|remark| &remark.key).collect::<std::collections::HashSet<_>>().len(), 4);
    assert_eq!(fixture.remarks().await, remarks);
}

#[tokio::test]
async fn only_people_with_write_access_are_heard() {
    let fixture = Fixture::opened().await;
    for author in [GitHub::READER, GitHub::STRANGER, "helper[bot]", WRITER] {
        fixture.github.review(42, author, "CHANGES_REQUESTED", author, &[("greeting.txt", 1, author)]);
    }
    assert_eq!(fixture.texts().await, [WRITER, WRITER]);
    assert_eq!(fixture.github.calls().iter().filter(|call| call.path.ends_with("/permission")).count(), 4);
}

#[tokio::test]
async fn nobody_is_heard_if_the_token_cannot_ask_who_may_write() {
    let fixture = Fixture::opened().await;
    fixture.github.comment(42, WRITER, "greeting.txt", 1, "Warmer.");
    fixture.github.deny("write");
    assert!(refusal(fixture.client.remarks(&fixture.repo, 42, &fixture.commit).await).contains("403"));
}

#[tokio::test]
async fn a_review_counts_from_when_it_is_submitted_until_it_is_dismissed() {
    let fixture = Fixture::opened().await;
    let review = fixture.github.review(42, WRITER, "PENDING", "Overall.", &[("greeting.txt", 1, "Here.")]);
    assert!(fixture.remarks().await.is_empty());

    fixture.github.set_verdict(review, "CHANGES_REQUESTED");
    assert_eq!(fixture.texts().await, ["Here.", "Overall."]);

    fixture.github.set_verdict(review, "DISMISSED");
    assert!(fixture.remarks().await.is_empty());
}

#[tokio::test]
async fn a_request_for_changes_needs_no_words_and_an_approval_asks_for_nothing() {
    let fixture = Fixture::opened().await;
    fixture.github.review(42, WRITER, "APPROVED", "Lovely.", &[]);
    fixture.github.review(42, WRITER, "CHANGES_REQUESTED", " ", &[]);
    assert_eq!(fixture.texts().await, ["Changes are requested."]);
}

#[tokio::test]
async fn a_comment_that_starts_a_new_page_is_not_hidden_by_the_etag_of_the_last() {
    let fixture = Fixture::opened().await;
    fixture.github.review(42, WRITER, "COMMENTED", "", &[("greeting.txt", 1, "Again."); 200]);
    assert_eq!(fixture.remarks().await.len(), 200);

    fixture.github.comment(42, WRITER, "greeting.txt", 1, "Last.");
    assert_eq!(fixture.texts().await[199..], ["Again.", "Last."]);
}

#[tokio::test]
async fn a_long_comment_is_cut() {
    let fixture = Fixture::opened().await;
    fixture.github.comment(42, WRITER, "greeting.txt", 1, &"é".repeat(60_000));
    assert_eq!(fixture.texts().await, ["é".repeat(7999) + "…"]);
}
