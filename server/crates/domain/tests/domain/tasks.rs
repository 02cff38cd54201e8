use muster_domain::tasks::{self, NewTask, Status, TaskFilter};
use muster_domain::{Error, PageRequest, TaskId};

use crate::fixture::{Fixture, titled, write_with};

#[tokio::test]
async fn a_task_starts_once_it_has_a_role() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.create(titled("Later")).await, &fixture.owner);
    assert_eq!(fixture.task(id).await.status, Status::Pending);
    assert!(fixture.jobs().await.is_empty());

    let assigned = write_with!(fixture.store, [owner], |tx| tasks::assign(tx, owner, id, " DevOps ")).unwrap();
    assert_eq!((assigned.status, fixture.jobs().await), (Status::Assigned, vec!["advance_task".into()]));
    assert!(matches!(
        write_with!(fixture.store, [owner], |tx| tasks::assign(tx, owner, id, "devops")),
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
        (NewTask { files: vec!["../secrets".into()], ..titled("x") }, "files"),
        (NewTask { parent: Some(TaskId(99)), ..titled("x") }, "parentId"),
        (NewTask { target_branch: Some("--upload-pack=x".into()), ..titled("x") }, "targetBranch"),
        (NewTask { start_branch: Some("a..b".into()), ..titled("x") }, "startBranch"),
        (NewTask { start_pull_request: Some(42), ..titled("x") }, "startPullRequest"),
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
async fn lists_are_paged_newest_first_and_counted() {
    let fixture = Fixture::new().await;
    for _ in 0..5 {
        fixture.create(titled("Work")).await;
    }
    fixture.cancel(TaskId(4)).await.unwrap();
    let filter =
        TaskFilter { status: Some(Status::Pending), workspace: Some(fixture.shop.id), ..TaskFilter::default() };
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

#[tokio::test]
async fn of_sixteen_who_take_one_task_at_once_exactly_one_has_it() {
    let fixture = Fixture::new().await;
    let (store, owner) = (&fixture.store, &fixture.owner);
    for _ in 0..100 {
        let id = fixture.create(titled("Ready")).await;
        let takers = (0..16).map(async |_| write_with!(store, [owner], |tx| tasks::assign(tx, owner, id, "coder")));
        assert_eq!(futures::future::join_all(takers).await.iter().filter(|taken| taken.is_ok()).count(), 1);
    }
}

#[tokio::test]
async fn labels_are_found_in_any_letter_case_and_only_whole() {
    let fixture = Fixture::new().await;
    let labelled = async |labels: &[&str]| {
        fixture.create(NewTask { labels: labels.iter().map(|&label| label.into()).collect(), ..titled("x") }).await
    };
    let (bug, _) = (labelled(&["UI", " Bug ", "bug", ""]).await, labelled(&["debug", "b_g"]).await);
    assert_eq!(*fixture.task(bug).await.labels, ["bug", "ui"]);
    let filter = TaskFilter { label: Some("BUG".into()), ..TaskFilter::default() };
    assert_eq!(
        tasks::list(fixture.db(), &fixture.owner, &filter, &PageRequest::default()).await.unwrap().items[0].id,
        bug
    );
    assert_eq!(tasks::count(fixture.db(), &fixture.owner, &filter).await.unwrap(), 1);
}
