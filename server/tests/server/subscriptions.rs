use futures::{SinkExt, StreamExt};
use muster_testkit::{World, within};
use reqwest::header::COOKIE;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::MUSTER;
use crate::visits::{new_token, revoke};

const EVENTS: &str = "subscription($after: String) { events(after: $after) { cursor summary } }";

#[tokio::test]
async fn events_resume_from_a_cursor_across_a_restart_and_then_run_live() {
    let mut world = World::start(MUSTER).await;
    let mut events = world.subscribe(EVENTS, json!({ "after": "0" })).await;
    world.create_workspace(json!({ "name": "one" })).await;
    let seen = events.until("the first workspace", |event| event["summary"] == "created the workspace one").await;
    world.restart().await;
    world.create_workspace(json!({ "name": "two" })).await;

    let mut events = world.subscribe(EVENTS, json!({ "after": seen["cursor"] })).await;

    assert_eq!(events.next().await["summary"], "created the workspace two");
    world.create_workspace(json!({ "name": "three" })).await;
    assert_eq!(events.next().await["summary"], "created the workspace three");
}

#[tokio::test]
async fn a_bad_cursor_is_an_error_with_a_code() {
    let world = World::start(MUSTER).await;
    let messages = world.subscribe(EVENTS, json!({ "after": "no cursor" })).await.ended().await;
    assert_eq!(messages[0]["payload"]["errors"][0]["extensions"], json!({ "code": "INVALID", "field": "after" }));
}

#[tokio::test]
async fn a_socket_takes_a_cookie_or_a_token_in_its_greeting() {
    let world = World::start(MUSTER).await;
    let login = world.login().await;
    let (cookie, bearer) = ([("cookie", login.as_str())], format!("Bearer {}", world.token()));

    for (headers, payload, answer) in [
        (&cookie[..], json!({}), json!({ "type": "connection_ack" })),
        (&[], json!({ "token": world.token() }), json!({ "type": "connection_ack" })),
        (&[], json!({ "Authorization": bearer }), json!({ "type": "connection_ack" })),
        (&[], json!({}), json!({ "closed": 4403 })),
        (&cookie, json!({ "token": "wrong" }), json!({ "closed": 4403 })),
    ] {
        let mut socket = Socket::open(&world, headers).await.unwrap();
        assert_eq!(socket.exchange(json!({ "type": "connection_init", "payload": payload })).await, answer);
    }
}

#[tokio::test]
async fn another_site_or_a_wrong_token_gets_no_socket() {
    let world = World::start(MUSTER).await;
    let login = world.login().await;
    for (header, status) in [(("origin", "https://example.com"), 403), (("authorization", "Bearer wrong"), 401)] {
        assert_eq!(Socket::open(&world, &[("cookie", &login), header]).await.err(), Some(status));
    }
}

#[tokio::test]
async fn a_revoked_token_hears_nothing_more() {
    let world = World::start(MUSTER).await;
    let (token, id) = new_token(&world).await;
    let mut events = world.as_token(&token).subscribe(EVENTS, json!({ "after": "0" })).await;
    events.until("its own making", |event| event["summary"] == "created the API token script").await;

    revoke(&world, id).await;

    assert_eq!(events.ended().await, Vec::<Value>::new());
}

#[tokio::test]
async fn a_socket_can_do_nothing_after_logout() {
    let world = World::start(MUSTER).await;
    let login = world.login().await;
    let mut socket = Socket::open(&world, &[("cookie", &login)]).await.unwrap();
    assert_eq!(socket.exchange(json!({ "type": "connection_init" })).await["type"], "connection_ack");
    world.post("/logout").header(COOKIE, &login).send().await.unwrap();

    let create = json!({ "query": r#"mutation { createWorkspace(input: { name: "late" }) { id } }"# });
    let answer = socket.exchange(json!({ "type": "subscribe", "id": "1", "payload": create })).await;

    assert_eq!(answer, json!({ "closed": 4403 }));
    assert_eq!(world.graphql("{ workspaces { nodes { id } } }", json!({})).await["nodes"], json!([]));
}

/// For the handshake itself, which `World::subscribe` hides.
struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// Fails with the status of a refused upgrade.
    async fn open(world: &World, headers: &[(&str, &str)]) -> Result<Self, u16> {
        let uri = format!("{}/graphql", world.url().replacen("http", "ws", 1)).parse().unwrap();
        let request = ClientRequestBuilder::new(uri).with_sub_protocol("graphql-transport-ws");
        let request = headers.iter().fold(request, |request, &(name, value)| request.with_header(name, value));
        match connect_async(request).await {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(Error::Http(refusal)) => Err(refusal.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    async fn exchange(&mut self, message: Value) -> Value {
        self.0.send(Message::text(message.to_string())).await.unwrap();
        match within("an answer", self.0.next()).await.unwrap().unwrap() {
            Message::Close(frame) => json!({ "closed": u16::from(frame.unwrap().code) }),
            answer => serde_json::from_slice(&answer.into_data()).unwrap(),
        }
    }
}
