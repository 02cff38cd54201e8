use muster_domain::chats::undelivered::{self, LateFailure, Undelivered};
use muster_domain::chats::{self, MessageState, Platform, outbox};
use muster_domain::{Actor, PageRequest, Standing};

use super::{FIRST, from};
use crate::fixture::{Fixture, write_with};

impl Fixture {
    async fn undelivered(&self, actor: &Actor) -> Vec<Undelivered> {
        undelivered::list(self.db(), actor, &PageRequest::default()).await.unwrap().items
    }
}

#[tokio::test]
async fn a_refused_message_is_shown_to_its_reader_and_to_admins_and_can_be_retried() {
    let fixture = Fixture::new().await;
    let (ben, cleo) =
        (&fixture.person("ben", Standing::Member).await, &fixture.person("cleo", Standing::Approver).await);
    fixture.pair("7", ben).await;
    let stuck = &outbox::next(fixture.db(), FIRST).await.unwrap().unwrap();
    write_with!(fixture.store, [stuck], |tx| undelivered::set_aside(tx, stuck, "Blocked.")).unwrap();

    assert!(fixture.undelivered(ben).await[0].text_for(ben).is_some());
    assert!(fixture.undelivered(&fixture.owner).await[0].text_for(&fixture.owner).is_none());
    assert!(fixture.undelivered(cleo).await.is_empty());
    let id = stuck.id;
    assert!(write_with!(fixture.store, [cleo], |tx| undelivered::retry(tx, cleo, id)).is_err());
    write_with!(fixture.store, [ben], |tx| undelivered::retry(tx, ben, id)).unwrap();
    assert_eq!((fixture.deliver(1).await[0].id, fixture.undelivered(ben).await.len()), (id, 0));
}

#[tokio::test]
async fn what_a_closed_window_holds_goes_first_when_its_reader_writes_and_a_replay_does_not_hold_it_again() {
    let fixture = Fixture::new().await;
    let whatsapp = async |text: &str| fixture.receive(from(Platform::WhatsApp, "49", text)).await;
    whatsapp(&format!("pair {}", fixture.pairing_code(&fixture.owner).await)).await;
    let to = chats::conversation(fixture.db(), FIRST).await.unwrap();
    assert!(!undelivered::is_window_closed(fixture.db(), &to).await.unwrap());
    fixture.execute("UPDATE chat_accounts SET last_seen_at = '2020-01-01T00:00:00+00:00'").await;
    assert!(undelivered::is_window_closed(fixture.db(), &to).await.unwrap());

    let sent = fixture.deliver(1).await.remove(0);
    let tag = (sent.id, sent.revision);
    let fail = async || {
        let note = async move |tx| {
            undelivered::note_late_failure(&tx, Platform::WhatsApp, tag, LateFailure::WindowClosed).await
        };
        fixture.store.write(note).await.unwrap();
    };
    fail().await;
    assert_eq!(fixture.undelivered(&fixture.owner).await[0].message.state, MessageState::Held);

    let mut without_number = from(Platform::WhatsApp, "49", "/tasks");
    without_number.origin.chat = "DE.1".into();
    fixture.receive(without_number).await;
    let [held, _answer] = &fixture.deliver(1).await[..] else { panic!() };
    assert_eq!((held.id, &held.external_id), (sent.id, &None));
    fail().await;
    assert!(fixture.undelivered(&fixture.owner).await.is_empty());

    let (to, found_closed) = (&to, chrono::Utc::now());
    whatsapp("/tasks").await;
    assert!(
        !write_with!(fixture.store, [to], |tx| undelivered::hold(tx, to, found_closed)).unwrap(),
        "they wrote meanwhile"
    );
}
