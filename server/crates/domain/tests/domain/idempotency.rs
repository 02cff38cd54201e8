use futures::future::join_all;
use muster_domain::idempotency::{self, IdempotencyKey};
use muster_domain::{Actor, Error, Result, Standing, TaskId, tasks};

use crate::fixture::{Fixture, titled, write_with};

impl Fixture {
    async fn create_once(&self, actor: &Actor, key: &str, title: &str) -> Result<TaskId> {
        let (key, new, shop) = (IdempotencyKey::new(actor, key, title)?, titled(title), self.shop.id);
        write_with!(self.store, [actor], |tx| idempotency::once(
            tx,
            actor,
            Some(key),
            tasks::create(tx, actor, shop, new)
        ))
        .map(|task| task.id)
    }
}

#[tokio::test]
async fn repeats_of_one_request_create_one_task_for_a_day() {
    let fixture = Fixture::new().await;
    let (owner, ben) = (&fixture.owner, fixture.person("ben", Standing::Member).await);
    let made = join_all((0..20).map(|_| fixture.create_once(owner, "key", "Work"))).await;
    assert!(made.iter().all(|made| matches!(made, Ok(TaskId(1)))), "{made:?}");
    assert!(matches!(fixture.create_once(owner, "key", "Other work").await, Err(Error::Conflict(_))));
    assert_eq!(fixture.create_once(&ben, "key", "Work").await.unwrap(), TaskId(2));

    fixture.execute("UPDATE idempotency_keys SET created_at = '2020-01-01T00:00:00+00:00'").await;
    assert_eq!(fixture.create_once(owner, "key", "Work").await.unwrap(), TaskId(3));
}

#[tokio::test]
async fn a_refused_request_does_not_use_up_its_key() {
    let fixture = Fixture::new().await;
    assert!(fixture.create_once(&fixture.owner, "key", " ").await.is_err());
    fixture.create_once(&fixture.owner, "key", "Work").await.unwrap();
}
