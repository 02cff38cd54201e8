use muster_testkit::{Chat, File, Mode, Signal};
use serde_json::{Value, json};

use crate::support::{answer, http};

const PERSON: &str = "+15550000007";

async fn send(signal: &Chat, parameters: Value) -> Value {
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "send", "params": parameters });
    answer(http().post(format!("{}/api/v1/rpc", signal.url())).json(&call)).await
}

#[tokio::test]
async fn calls_that_the_daemon_refuses_are_refused() {
    let signal = Mode::SignalOneAccount.start().await;
    let rpc = || http().post(format!("{}/api/v1/rpc", signal.url()));
    let messages = [
        json!({ "recipient": [PERSON] }),
        json!({ "groupId": "unknown", "message": "a" }),
        json!({ "recipient": [PERSON], "message": "🦀", "textStyle": ["0:1:BOLD"] }),
        json!({ "recipient": [PERSON], "message": "a", "textStyle": ["0:1:LOUD"] }),
        json!({ "recipient": [PERSON], "message": "a", "editTimestamp": 1 }),
        json!({ "recipient": [PERSON], "attachments": ["notes.txt"] }),
    ];

    for message in messages {
        assert_eq!(send(&signal, message).await["error"]["code"], -1);
    }
    assert_eq!(rpc().body("{}").send().await.unwrap().status(), 415);
    assert_eq!(rpc().header("host", "elsewhere.example").json(&json!({})).send().await.unwrap().status(), 421);
    assert_eq!(signal.sent(), []);
}

#[tokio::test]
async fn a_daemon_with_many_accounts_has_to_be_told_which() {
    let signal = Mode::SignalManyAccounts.start().await;
    let mut message = json!({ "recipient": PERSON, "attachments": ["data:text/plain;filename=a.txt;base64,SGk="] });

    assert_eq!(send(&signal, message.clone()).await["error"]["code"], -32_602);
    message["account"] = Signal::ACCOUNT.into();
    send(&signal, message).await;

    assert_eq!(signal.user(7).inbox()[0].files, [File::text("a.txt", "Hi")]);
}

#[tokio::test]
async fn a_message_waits_for_a_subscriber() {
    let signal = Mode::SignalOneAccount.start().await;
    let said = signal.user(7).say("Hello");

    let events = http().get(format!("{}/api/v1/events", signal.url())).send().await.unwrap();
    signal.drop_connection();

    assert_eq!(events.text().await.unwrap(), format!("event: receive\ndata: {said}\n\n"));
}
