//! Slack, by the Events API or by Socket Mode.

mod api;
mod intake;
mod sending;
mod settings;
mod socket_mode;
mod webhook;

use std::time::Duration;

use api::Api;
use async_trait::async_trait;
use axum::extract::Request;
use axum::response::Response;
use muster_domain::chats::{Attachment, Origin};
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
pub(crate) use settings::KIT;
use tokio::sync::OnceCell;

use crate::backoff::keep_connected;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::http::text;
use crate::messenger::{File, Messenger, Part, Tag};
use crate::render::Capacity;
use crate::status::Direction;
use crate::webhook::Rejection;

/// Where Slack keeps files. One that is only linked from Slack has another address, which must not get the token.
const FILE_DOMAINS: [&str; 2] = ["slack.com", "slack-gov.com"];
const NO_WAY_IN: &str = "No message can arrive. Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET.";

struct Slack {
    api: Api,
    app_token: Option<SecretString>,
    signing_secret: Option<SecretString>,
    bot: OnceCell<Bot>,
}

struct Bot {
    id: String,
    name: String,
}

#[async_trait]
impl Messenger for Slack {
    fn capacity(&self) -> Capacity {
        Capacity::SLACK
    }

    async fn introduce(&self) -> Result<String, Fault> {
        Ok(self.bot().await?.name.clone())
    }

    async fn probe(&self) -> Result<String, Fault> {
        let name = self.introduce().await?;
        match (&self.app_token, &self.signing_secret) {
            (Some(token), _) => self.api.open_connection(token).await.map(|_| name),
            (None, Some(_)) => Ok(name),
            (None, None) => Err(Fault::Settings(NO_WAY_IN.into())),
        }
    }

    async fn listen(&self, connection: &Connection) {
        match (&self.app_token, &self.signing_secret) {
            (Some(token), _) => keep_connected(&connection.status, || self.stay_on_socket(connection, token)).await,
            (None, Some(_)) => {}
            (None, None) => connection.status.fails(Direction::Receiving, NO_WAY_IN.into()),
        }
    }

    async fn answer_webhook(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        self.take_posted(connection, request).await
    }

    async fn send(&self, to: &Origin, part: Part<'_>) -> Result<String, Fault> {
        self.post_message(to, part).await
    }

    async fn edit(&self, _: &Origin, id: &str, part: Part<'_>) -> Result<String, Fault> {
        self.update_message(id, part).await.map(|()| id.into())
    }

    async fn send_file(&self, to: &Origin, file: &File, _: Tag) -> Result<Option<String>, Fault> {
        self.upload(to, file).await.map(|()| None)
    }

    async fn download(&self, _: &Origin, attachment: &Attachment) -> Result<Vec<u8>, Fault> {
        let http = &self.api.http;
        let request = http.request(Method::GET, http.trusted(&attachment.source, &FILE_DOMAINS)?).await?;
        let reply = http.download(request.bearer_auth(self.api.token.expose_secret())).await?;
        // Without the scope, Slack answers with its login page. A real page comes as a download.
        let is_page = reply.header("content-type").is_some_and(|kind| kind.starts_with("text/html"));
        if is_page
            && reply.header("content-disposition").is_none()
            && attachment.media_type.as_deref() != Some("text/html")
        {
            return Err(Fault::Refused("The Slack app lacks the scope files:read.".into()));
        }
        Ok(reply.body)
    }

    /// A bot cannot type on Slack, so it puts its eyes on the message.
    async fn show_typing(&self, to: &Origin, message: &str) -> Result<Duration, Fault> {
        self.react("reactions.add", to, message).await.map(|()| Duration::from_secs(24 * 3600))
    }

    async fn hide_typing(&self, to: &Origin, message: &str) -> Result<(), Fault> {
        self.react("reactions.remove", to, message).await
    }

    async fn name_of_sender(&self, of: &Origin) -> Result<Option<String>, Fault> {
        let user = &self.api.post_form("users.info", &[("user", &of.sender)]).await?["user"];
        Ok(text(&user["real_name"]).or_else(|_| text(&user["name"])).ok())
    }

    async fn name_of_group(&self, of: &Origin) -> Result<Option<String>, Fault> {
        let answer = self.api.post_form("conversations.info", &[("channel", &of.chat)]).await?;
        Ok(answer["channel"]["name"].as_str().map(|name| format!("#{name}")))
    }
}

impl Slack {
    async fn bot(&self) -> Result<&Bot, Fault> {
        let ask = async || {
            let answer = self.api.post_form("auth.test", &[]).await?;
            Ok(Bot { id: text(&answer["user_id"])?, name: text(&answer["user"])? })
        };
        self.bot.get_or_try_init(ask).await
    }

    async fn react(&self, method: &str, to: &Origin, message: &str) -> Result<(), Fault> {
        if message.is_empty() {
            return Err(Fault::Refused("A command leaves no message to react to.".into()));
        }
        self.api.post(method, &json!({ "channel": to.chat, "timestamp": message, "name": "eyes" })).await.map(drop)
    }
}

/// A `ts` is unique only within its channel.
fn message_id(channel: &str, ts: &str) -> String {
    format!("{channel}:{ts}")
}
