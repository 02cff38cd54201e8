//! What happens on an open pull request goes back to the coder.

use muster_testkit::github::MergeStyle;
use muster_testkit::{GitHub, Hold, Reply, Role, eventually};

use super::{Mall, PULL, WRITER, greeting};
use crate::{GREETING, reason};

#[tokio::test]
async fn a_writers_comment_goes_back_once_and_a_strangers_never() {
    let mall = Mall::open().await;
    let (task, first) = mall.proposed().await;
    mall.github.edit(PULL, &format!("Looks promising.\n\n{}", first.body));
    for author in [GitHub::STRANGER, GitHub::READER] {
        mall.github.review(PULL, author, "CHANGES_REQUESTED", "Add my link.", &[(GREETING, 1, "Add my link.")]);
    }
    mall.github.comment(PULL, WRITER, GREETING, 1, "Mention the coffee.");

    let second = mall.await_draft(&task, PULL, 2).await;
    assert_eq!(mall.file(&second, GREETING), greeting(2));
    assert!(mall.builds_on(&second, &first.commit));
    assert!(second.body.starts_with("Looks promising.") && !second.body.contains("Draft 1."), "{}", second.body);

    mall.await_look(&second).await;
    let [told] = &mall.feedback()[..] else { panic!("the coder was told {:#?}", mall.feedback()) };
    assert!(told.contains("greeting.txt:1") && told.contains("Mention the coffee."), "{told}");
    assert!(!mall.world().model.all_requests().iter().any(|request| request.mentions("Add my link.")));
    assert_eq!(mall.world().model.requests(Role::Reviewer).len(), 2);
    mall.merge(&task, PULL).await;
}

#[tokio::test]
async fn failed_ci_goes_back_once_with_what_it_says() {
    let mall = Mall::open().await;
    let (task, first) = mall.proposed().await;
    mall.github.check(&first.commit, "spelling", "failure", "1 mistake", &[(GREETING, 1, "Not a word.")]);
    let second = mall.await_draft(&task, PULL, 2).await;
    mall.github.status(&second.commit, "preview", "failure", "The page is blank");
    let third = mall.await_draft(&task, PULL, 3).await;

    mall.await_look(&third).await;
    let [check, status] = &mall.feedback()[..] else { panic!("the coder was told {:#?}", mall.feedback()) };
    assert!(["spelling", "1 mistake", "greeting.txt:1: Not a word."].iter().all(|it| check.contains(it)), "{check}");
    assert!(status.contains("The page is blank") && !status.contains("spelling"), "{status}");
}

#[tokio::test]
async fn ci_that_keeps_failing_ends_with_a_question_to_a_person() {
    const PATIENCE: usize = 10;
    let mall = Mall::open().await;
    let (task, _) = mall.proposed().await;
    for draft in 2..PATIENCE {
        mall.github.check(&mall.github.pull(PULL).commit, "weather", "failure", "Rain", &[]);
        let is_blocked = || async { mall.world().state(&task).await["status"] == "BLOCKED" };
        let is_shown = || mall.github.pull(PULL).body.contains(&format!("Draft {draft}."));
        eventually("another draft, or a question", || async { is_shown() || is_blocked().await }).await;
        if is_blocked().await {
            return assert!(reason(&mall.world().state(&task).await).contains("weather failed"));
        }
    }
    panic!("the coder was sent back {PATIENCE} times");
}

#[tokio::test]
async fn a_coder_that_changes_nothing_leaves_the_pull_request_waiting() {
    let mall = Mall::open().await;
    let (task, first) = mall.proposed().await;
    mall.world().model.play(Role::Coder, [Reply::text("That failure is not this change's.")]);
    mall.github.check(&first.commit, "weather", "failure", "Rain", &[]);

    mall.world().model.await_request(Role::Coder, |request| request.prompt().contains("Rain")).await;
    mall.await_look(&first).await;
    assert_eq!(mall.await_waiting(&task, PULL).await.commit, first.commit);
    assert_eq!(mall.feedback().len(), 1);
    mall.merge(&task, PULL).await;
}

#[tokio::test]
async fn commits_that_people_push_to_the_branch_are_kept() {
    let mall = Mall::open().await;
    let (task, first) = mall.proposed().await;
    let theirs = mall.github.push(&first.head, "Take notes", &[("notes.txt", "Theirs.\n")]);
    mall.github.comment(PULL, WRITER, GREETING, 1, "Mention the coffee.");

    mall.github.await_pull(PULL, "show a later draft", |pull| !pull.body.contains("Draft 1.")).await;
    let last = mall.await_waiting(&task, PULL).await;
    assert!(mall.builds_on(&last, &theirs));
    assert_eq!(mall.file(&last, "notes.txt"), "Theirs.\n");
    assert_ne!(mall.file(&last, GREETING), greeting(1));
    mall.merge(&task, PULL).await;
}

#[tokio::test]
async fn a_conflict_with_the_target_goes_back_and_is_resolved_on_top_of_the_branch() {
    let mall = Mall::open().await;
    let (task, first) = mall.proposed().await;
    let moved = mall.shop.repo.commit("Greet curtly", &[(GREETING, "Hello there.\n")]);

    let second = mall.await_draft(&task, PULL, 2).await;
    assert!(mall.feedback()[0].contains("conflicts with it in greeting.txt"), "{:?}", mall.feedback());
    assert!(mall.builds_on(&second, &first.commit) && mall.builds_on(&second, &moved));
    mall.merge(&task, PULL).await;
    assert_eq!(mall.shop.repo.file(GREETING).unwrap(), greeting(2));
}

#[tokio::test]
async fn work_that_comes_after_the_merge_gets_a_pull_request_of_its_own() {
    let (mall, hold) = (Mall::open().await, Hold::new());
    let (task, _) = mall.proposed().await;
    let more = [Reply::write("notes.txt", "Coffee.\n").held(&hold), Reply::text("Draft 2.")];
    mall.world().model.play(Role::Coder, more);
    mall.github.comment(PULL, WRITER, GREETING, 1, "Note the coffee.");
    mall.world().model.await_request(Role::Coder, |request| request.prompt().contains("coffee")).await;

    let first = mall.github.merge(PULL, MergeStyle::Squash);
    hold.release();
    mall.await_draft(&task, PULL + 1, 2).await;
    mall.merge(&task, PULL + 1).await;
    assert_eq!(mall.shop.repo.file("notes.txt").unwrap(), "Coffee.\n");
    assert_eq!(mall.shop.fields(&task, "receipts { mergedCommit }").await["receipts"][0]["mergedCommit"], first);

    let revert = mall.shop.change(&format!("revertTask(id: {}) {{ id }}", task.id)).await;
    let revert = muster_testkit::Task { id: revert["id"].as_str().unwrap().into() };
    mall.await_waiting(&revert, PULL + 2).await;
    mall.merge(&revert, PULL + 2).await;
    assert_eq!(mall.shop.repo.git(&["diff", "main", &format!("{first}^")]), "", "both merges are taken back");
}

#[tokio::test]
async fn a_reply_in_the_chat_updates_the_open_pull_request() {
    let mall = Mall::open().await;
    let ana = mall.world().pair(7).await;
    let (task, first) = mall.proposed().await;
    let opened = ana.hears("I have opened its pull request").await;
    ana.ask("/budget").await;

    ana.reply(&opened, "Mention the coffee.");
    let second = mall.await_draft(&task, PULL, 2).await;
    assert!(mall.builds_on(&second, &first.commit) && mall.feedback()[0].ends_with("Mention the coffee."));
    ana.hears("I have updated its pull request").await;
}
