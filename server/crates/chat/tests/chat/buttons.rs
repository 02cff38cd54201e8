use muster_domain::chats::Notice;
use muster_testkit::Sent;
use serde_json::json;

use crate::fixture::{Fixture, approval_buttons};

const OBEYED: &str = "SELECT text FROM chat_messages WHERE state = 'read' AND text <> '' ORDER BY id";

#[tokio::test]
async fn a_press_is_the_command_that_it_stands_for() {
    let (muster, card) = with_card().await;
    for label in ["Approve", "Reject"] {
        assert_eq!(muster.ana.toast(&muster.ana.press_on(&card, label)).await, "");
    }
    assert_eq!(muster.texts(OBEYED).await, ["approve 42", "reject 42"]);
}

#[tokio::test]
async fn a_press_counts_for_whoever_pressed_and_not_for_whose_card_it_is() {
    let (muster, card) = with_card().await;
    let stranger = muster.telegram.user(999);
    stranger.toast(&stranger.press_on(&card, "Approve")).await;

    assert_eq!(muster.texts(OBEYED).await, [""; 0]);
}

#[tokio::test]
async fn data_that_no_button_carries_is_answered_and_does_nothing() {
    let (muster, card) = with_card().await;
    for data in ["/freeze", "pair ABCDEFGHJK", "reject 42 and delete it all", "approve", "approve #42", "hello"] {
        assert_eq!(muster.ana.toast(&muster.ana.press_data(&card, data)).await, "I do not know that button.");
    }
    let without_card = json!({ "callback_query": { "id": "x", "from": { "id": 7 }, "data": "approve 42" } });
    muster.ana.toast(&muster.telegram.offer(without_card)).await;

    assert_eq!(muster.texts("SELECT text FROM chat_messages").await, ["Merge it?"]);
}

async fn with_card() -> (Fixture, Sent) {
    let muster = Fixture::polling().await;
    muster.notify_ana(Notice { buttons: approval_buttons(42), .."Merge it?".into() }).await;
    let card = muster.ana.card("Approve").await;
    (muster, card)
}
