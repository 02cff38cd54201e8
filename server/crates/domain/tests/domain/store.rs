use std::time::Duration;

use futures::future::join_all;
use muster_domain::{Db, Error, OpenError, Result, Store, StoreOptions};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sea_orm::{ConnectionTrait, Statement};
use tempfile::TempDir;

use crate::fixture::{Fixture, options, titled};

async fn with_counters() -> Fixture {
    let fixture = Fixture::new().await;
    fixture.execute("CREATE TABLE counters (a BIGINT, b BIGINT); INSERT INTO counters VALUES (0, 0)").await;
    fixture
}

async fn counters(db: &Db) -> Result<(i64, i64)> {
    let row = db.query_one_raw(Statement::from_string(db.get_database_backend(), "SELECT a, b FROM counters")).await?;
    Ok(row.unwrap().try_get_many_by_index()?)
}

/// Reads, then writes in two statements, so that a lost update or half a write would show.
async fn raise(store: &Store) -> Result<()> {
    store
        .write(async |tx| {
            let next = counters(&tx).await?.0 + 1;
            tx.execute_unprepared(&format!("UPDATE counters SET a = {next}")).await?;
            tx.execute_unprepared(&format!("UPDATE counters SET b = {next}")).await?;
            Ok(())
        })
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn callers_that_read_and_then_write_lose_no_update() {
    let fixture = with_counters().await;
    let callers = (0..20).map(|_| {
        let store = fixture.store.clone();
        tokio::spawn(async move {
            for _ in 0..50 {
                raise(&store).await.unwrap();
            }
        })
    });
    join_all(callers).await.into_iter().for_each(|caller| caller.unwrap());
    assert_eq!(counters(fixture.db()).await.unwrap(), (1000, 1000));
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_dropped_in_the_middle_leave_no_half_write_and_wedge_nothing() {
    let fixture = with_counters().await;
    let mut random = StdRng::seed_from_u64(46);
    for _ in 0..500 {
        let store = fixture.store.clone();
        let request = tokio::spawn(async move { raise(&store).await });
        std::thread::sleep(Duration::from_micros(random.random_range(0..1500)));
        request.abort();
        let (a, b) = counters(fixture.db()).await.unwrap();
        assert_eq!(a, b);
    }
    raise(&fixture.store).await.unwrap();
    let (a, b) = counters(fixture.db()).await.unwrap();
    assert!(a == b && a > 1, "{a} and {b}");
}

#[tokio::test]
async fn an_operation_that_fails_or_panics_is_undone_and_spares_those_committed_with_it() {
    let fixture = with_counters().await;
    let spoil = |how: u8| {
        fixture.store.write(async move |tx| {
            tx.execute_unprepared("UPDATE counters SET a = 500").await?;
            match how {
                0 => Err::<(), _>(Error::Conflict("No.".into())),
                1 => Ok(tx.execute_unprepared("SELECT nothing FROM nowhere").await.map(drop)?),
                _ => panic!("on purpose"),
            }
        })
    };
    let store = &fixture.store;
    let (first, refused, broken, second, panicked) =
        tokio::join!(raise(store), spoil(0), spoil(1), raise(store), spoil(2));
    assert!(first.is_ok() && second.is_ok());
    assert!(matches!(
        (refused, broken, panicked),
        (Err(Error::Conflict(_)), Err(Error::Internal(_)), Err(Error::Internal(_)))
    ));
    assert!(spoil(0).await.is_err() && spoil(2).await.is_err());
    raise(store).await.unwrap();
    assert_eq!(counters(fixture.db()).await.unwrap(), (3, 3));
}

#[tokio::test]
async fn text_with_a_nul_is_stored() {
    let fixture = Fixture::new().await;
    let id = fixture.create(muster_domain::tasks::NewTask { description: Some("a\0b".into()), ..titled("Nul") }).await;
    assert_eq!(fixture.task(id).await.description, "a\u{FFFD}b");
}

#[tokio::test]
async fn a_data_folder_serves_one_process_at_a_time() {
    let folder = TempDir::new().unwrap();
    let first = Store::open(options(&folder).await).await.unwrap();
    assert!(matches!(Store::open(options(&folder).await).await, Err(OpenError::InUse(_))));
    drop(first);
    assert!(Store::open(options(&folder).await).await.is_ok());
}

#[tokio::test]
async fn a_bad_key_or_database_url_is_named() {
    let folder = TempDir::new().unwrap();
    let open = async |database_url: Option<&str>, secret_key: Option<&str>| {
        let options = StoreOptions {
            folder: folder.path().into(),
            database_url: database_url.map(Into::into),
            secret_key: secret_key.map(Into::into),
        };
        Store::open(options).await.err().unwrap().to_string()
    };
    assert_eq!(open(None, Some("short")).await, "The encryption key in MUSTER_SECRET_KEY must be 64 hex digits.");
    assert!(open(Some("mysql://db"), None).await.contains("must start with postgres://"));
}
