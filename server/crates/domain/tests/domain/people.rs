use chrono::{TimeDelta, Utc};
use muster_domain::people::logins::Logins;
use muster_domain::people::{self, tokens};
use muster_domain::{Error, Scope};
use secrecy::ExposeSecret;
use time::{Duration, OffsetDateTime};
use tower_sessions::SessionStore;
use tower_sessions::session::{Id, Record};

use crate::fixture::{Fixture, PASSWORD, credentials, write_with};

#[tokio::test]
async fn there_is_one_owner_who_signs_in_with_the_right_password() {
    let fixture = Fixture::new().await;
    assert!(matches!(
        people::create_owner(&fixture.store, credentials("second", PASSWORD)).await,
        Err(Error::Conflict(_))
    ));
    assert_eq!(people::sign_in(&fixture.store, credentials(" Owner ", PASSWORD), "::1").await.unwrap().name(), "owner");
    for wrong in [credentials("owner", "another passphrase"), credentials("nobody", PASSWORD), credentials("owner", "")]
    {
        assert!(matches!(people::sign_in(&fixture.store, wrong, "::1").await, Err(Error::Unauthenticated)));
    }
}

#[tokio::test]
async fn a_short_password_or_odd_username_is_refused() {
    let fixture = Fixture::new().await;
    for (bad, expected) in [(credentials("ok", "short"), "password"), (credentials("a b", PASSWORD), "username")] {
        let error = people::create_owner(&fixture.store, bad).await.unwrap_err();
        assert!(matches!(error, Error::Invalid { field, .. } if field == expected), "{error:?}");
    }
}

#[tokio::test]
async fn a_token_is_stored_hashed_and_works_until_it_expires_or_is_revoked() {
    let fixture = Fixture::new().await;
    let (owner, expiry) = (&fixture.owner, Some(Utc::now() + TimeDelta::hours(1)));
    let expiring =
        write_with!(fixture.store, [owner], |tx| tokens::create(tx, owner, "Expiring", expiry, Scope::default()))
            .unwrap();
    let lasting =
        write_with!(fixture.store, [owner], |tx| tokens::create(tx, owner, "Lasting", None, Scope::default())).unwrap();
    let works = async |token: &str| tokens::authenticate(fixture.db(), token).await.is_ok();
    assert!(works(expiring.expose_secret()).await && works(lasting.expose_secret()).await);
    for hash in fixture.texts("SELECT hash FROM api_tokens").await {
        assert!(!works(&hash).await && !lasting.expose_secret().contains(&hash));
    }

    fixture.execute("UPDATE api_tokens SET expires_at = '2020-01-01T00:00:00+00:00' WHERE name = 'Expiring'").await;
    let id = tokens::list(fixture.db(), owner).await.unwrap()[0].id;
    write_with!(fixture.store, [owner], |tx| tokens::revoke(tx, owner, id)).unwrap();
    assert!(!works(expiring.expose_secret()).await && !works(lasting.expose_secret()).await);
}

#[tokio::test]
async fn a_login_that_has_ended_or_expired_stays_so() {
    let fixture = Fixture::new().await;
    let logins = Logins(fixture.store.clone());
    let data = [("person".to_owned(), fixture.owner.person().0.into())].into();
    let mut login = Record { id: Id::default(), data, expiry_date: OffsetDateTime::now_utc() + Duration::DAY };
    logins.create(&mut login).await.unwrap();
    assert_eq!(logins.load(&login.id).await.unwrap().unwrap().data, login.data);

    logins.save(&Record { expiry_date: OffsetDateTime::now_utc() - Duration::SECOND, ..login.clone() }).await.unwrap();
    assert!(logins.load(&login.id).await.unwrap().is_none());
    logins.delete(&login.id).await.unwrap();
    logins.save(&login).await.unwrap();
    assert!(logins.load(&login.id).await.unwrap().is_none());
}
