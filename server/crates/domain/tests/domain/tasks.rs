use muster_domain::tasks::{self, NewTask, Status, TaskFilter};
use muster_domain::{Error, PageRequest, TaskId};

use crate::fixture::{Fixture, for_coder, titled, write_with};

#[tokio::test]
async fn a_task_starts_once_it_has_a_role() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.create(titled("Later")).await, &fixture.owner);
    assert_eq!(fixture.task(id).await.status, Status::Pending);
    assert!(fixture.jobs().await.is_empty());

    let assigned = write_with!(fixture.store, [owner], |tx| tasks::assign(tx, owner, id, " DevOps ")).unwrap();
    assert_eq!((assigned.status, fixture.jobs().await), (Status::Assigned, vec!["advance_task".into()]));
    assert!(matches!(
        write_with!(fixture.store, [owner], |tx| tasks::assign(tx, owner, id, "coder")),
        Err(Error::Conflict(_))
    ));
}

#[tokio::test]
async fn bad_input_names_its_field_and_uses_up_no_number() {
    let fixture = Fixture::new().await;
    let cases = [
        (titled(" \n"), "title"),
        (titled(&"x".repeat(501)), "title"),
        (NewTask { role: Some("concierge".into()), ..titled("x") }, "role"),
        (NewTask { budget_tokens: Some(0), ..titled("x") }, "budgetTokens"),
        (NewTask { depends_on: vec![TaskId(99)], ..titled("x") }, "dependsOn"),
        (NewTask { files: vec!["./".into()], ..titled("x") }, "files"),
    ];
    for (new, expected) in cases {
        let error = fixture.create_as(&fixture.owner, new).await.unwrap_err();
        assert!(
            matches!(error, Error::Invalid { field, .. } | Error::Limit { field, .. } if field == expected),
            "{error:?}"
        );
    }
    assert_eq!(fixture.task(fixture.create(titled("Two\r\nlines\u{1b}")).await).await.label(), "#1 Two lines");
}

#[tokio::test]
async fn a_task_waits_for_those_it_depends_on() {
    let fixture = Fixture::new().await;
    let (first, second) = (fixture.create(for_coder("First")).await, fixture.create(for_coder("Second")).await);
    let after_first = fixture.create(NewTask { depends_on: vec![first], ..for_coder("Third") }).await;
    let after_both = fixture.create(NewTask { depends_on: vec![second, first], ..for_coder("Fourth") }).await;
    assert_eq!(fixture.task(after_both).await.status_reason.unwrap(), "Waiting for #1.");

    fixture.conclude(first, "Done.").await;
    assert_eq!(fixture.task(after_first).await.status, Status::Assigned);
    assert_eq!(fixture.task(after_both).await.status_reason.unwrap(), "Waiting for #2.");

    fixture.cancel(second).await.unwrap();
    assert_eq!(fixture.task(after_both).await.status, Status::Blocked);
}

#[tokio::test]
async fn a_retry_drops_only_the_dependency_that_was_cancelled() {
    let fixture = Fixture::new().await;
    let (lost, unfinished, owner) =
        (fixture.create(titled("Lost")).await, fixture.create(titled("Later")).await, &fixture.owner);
    let id = fixture.create(NewTask { depends_on: vec![lost, unfinished], ..for_coder("Work") }).await;
    fixture.cancel(lost).await.unwrap();
    let retried = write_with!(fixture.store, [owner], |tx| tasks::retry(tx, owner, id, None)).unwrap();
    assert_eq!((retried.status, retried.status_reason.unwrap().as_str()), (Status::Pending, "Waiting for #2."));
}

#[tokio::test]
async fn a_task_waits_while_another_owns_its_files() {
    let fixture = Fixture::new().await;
    let owning = async |path: &str| fixture.create(NewTask { files: vec![path.into()], ..for_coder("Work") }).await;
    let first = owning("src/cart").await;
    let (beside, inside, globbed) =
        (owning("src/cartoon.rs").await, owning("./src/cart/total.rs").await, owning("**/*.rs").await);
    assert_eq!(fixture.task(beside).await.status, Status::Assigned);
    assert_eq!(fixture.task(inside).await.status_reason.unwrap(), "Waiting for #1, which owns src/cart.");

    fixture.cancel(first).await.unwrap();
    assert_eq!(fixture.task(inside).await.status, Status::Assigned);
    assert_eq!(fixture.task(globbed).await.status, Status::Pending);
}

#[tokio::test]
async fn lists_are_paged_newest_first_and_counted() {
    let fixture = Fixture::new().await;
    for _ in 0..5 {
        fixture.create(titled("Work")).await;
    }
    fixture.cancel(TaskId(4)).await.unwrap();
    let filter = TaskFilter { status: Some(Status::Pending), workspace: Some(fixture.shop.id), search: None };
    let list = async |page| tasks::list(fixture.db(), &fixture.owner, &filter, &page).await;
    let first = list(PageRequest::first(3)).await.unwrap();
    let rest = list(PageRequest { first: Some(3), after: first.end_cursor }).await.unwrap();
    assert_eq!(first.items.iter().chain(&rest.items).map(|task| task.id.0).collect::<Vec<_>>(), [5, 3, 2, 1]);
    assert_eq!((first.has_more, rest.has_more), (true, false));
    assert_eq!(tasks::count(fixture.db(), &fixture.owner, &filter).await.unwrap(), 4);
    assert!(matches!(
        list(PageRequest { first: None, after: Some("x".into()) }).await,
        Err(Error::Invalid { field: "after", .. })
    ));
    assert!(matches!(list(PageRequest::first(-1)).await, Err(Error::Invalid { field: "first", .. })));
}

#[tokio::test]
async fn search_takes_any_letter_case_and_punctuation_as_typed() {
    let fixture = Fixture::new().await;
    for title in ["Größe ÄNDERN", "100% done!", "user_id", "userXid 100"] {
        fixture.create(titled(title)).await;
    }
    for (search, expected) in [("ändern", 1), ("100%", 2), ("e!", 2), ("USER_ID", 3), ("#4", 4)] {
        let filter = TaskFilter { search: Some(search.into()), ..TaskFilter::default() };
        let found = tasks::list(fixture.db(), &fixture.owner, &filter, &PageRequest::default()).await.unwrap().items;
        assert_eq!(found.iter().map(|task| task.id.0).collect::<Vec<_>>(), [expected], "{search}");
    }
}
