use futures::future::join_all;
use futures::{StreamExt, TryStreamExt};
use muster_domain::events::{self, Event};
use muster_domain::{Actor, Standing};

use crate::fixture::{Fixture, titled};

async fn follow(fixture: &Fixture, actor: &Actor, after: Option<&str>) -> impl AsyncFnMut(usize) -> Vec<Event> + use<> {
    let mut stream = events::follow(fixture.store.clone(), actor.clone(), after.map(Into::into)).await.unwrap().boxed();
    async move |count| stream.by_ref().take(count).try_collect().await.unwrap()
}

#[tokio::test]
async fn a_reader_that_falls_far_behind_still_gets_every_event_once_in_order() {
    let fixture = Fixture::new().await;
    let mut take = follow(&fixture, &fixture.owner, None).await;
    fixture.create(titled("First")).await;
    assert_eq!(take(1).await[0].summary, "created #1 First");

    join_all((0..600).map(|_| fixture.create(titled("More")))).await;
    let tasks: Vec<_> = take(600).await.iter().map(|event| event.task_id.unwrap().0).collect();
    assert_eq!(tasks, Vec::from_iter(2..=601));
    fixture.create(titled("Last")).await;
    assert_eq!(take(1).await[0].summary, "created #602 Last");
}

#[tokio::test]
async fn only_admins_see_events_about_the_installation() {
    let fixture = Fixture::new().await;
    let member = fixture.person("member", Standing::Member).await;
    let kinds = |events: Vec<Event>| events.into_iter().map(|event| event.kind).collect::<Vec<_>>();
    assert_eq!(
        kinds(follow(&fixture, &fixture.owner, Some("0")).await(2).await),
        ["person.created", "workspace.created"]
    );

    let mut take = follow(&fixture, &member, Some("0")).await;
    assert_eq!(kinds(take(2).await), ["workspace.created", "person.admitted"]);
    fixture.hear("999", "hello").await;
    fixture.create(titled("Work")).await;
    assert_eq!(kinds(take(1).await), ["task.created"]);
}
