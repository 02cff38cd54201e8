//! Topics that agents publish to.

use muster_domain::messages::{self, Draft, MessageFilter, To, channels};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::inbox::{LISTED, shown};
use super::messages::send;
use super::overview::{listing, page_of};
use super::schema::Reference;
use super::{Action, Report, Tool};

/// Has a channel's posts come to your inbox. "artifacts" tells of each new version.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ChannelSubscribe {
    channel: String,
    workspace: Option<Reference>,
}

impl Tool for ChannelSubscribe {
    const NAME: &str = "channel_subscribe";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let workspace = caller.workspace(&tx, self.workspace).await?;
            let done = format!(
                "Subscribed to {}",
                channels::subscribe(&tx, &caller.actor, workspace, &self.channel).await?.label()
            );
            Ok(Report::success(&done, format!("{done}.")))
        })
    }
}

/// Ends your subscription.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ChannelUnsubscribe {
    channel: String,
    workspace: Option<Reference>,
}

impl Tool for ChannelUnsubscribe {
    const NAME: &str = "channel_unsubscribe";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let (actor, workspace) = (&caller.actor, caller.workspace(&tx, self.workspace).await?);
            let channel = channels::named(&tx, actor, workspace, &self.channel).await?;
            channels::unsubscribe(&tx, actor, channel.id, actor.as_agent()?).await?;
            let done = format!("Unsubscribed from {}", channel.label());
            Ok(Report::success(&done, format!("{done}.")))
        })
    }
}

/// Posts to a channel, which creates it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ChannelPublish {
    channel: String,
    content: String,
    subject: Option<String>,
    metadata: Option<Map<String, Value>>,
    workspace: Option<Reference>,
}

impl Tool for ChannelPublish {
    const NAME: &str = "channel_publish";

    fn action(self) -> Action {
        let Self { channel, content, subject, metadata, workspace } = self;
        let draft = Draft {
            to: To::Channel(channel),
            content,
            subject,
            metadata: metadata.unwrap_or_default(),
            ..Draft::default()
        };
        Action::operation(false, async move |tx, caller| {
            send(&tx, &caller, caller.workspace(&tx, workspace).await?, draft).await
        })
    }
}

/// Reads a channel's posts, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ChannelHistory {
    channel: String,
    before: Option<Reference>,
    workspace: Option<Reference>,
}

impl Tool for ChannelHistory {
    const NAME: &str = "channel_history";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let (db, actor) = (store.db(), &caller.actor);
            let channel =
                channels::named(db, actor, caller.workspace(db, self.workspace).await?, &self.channel).await?;
            let filter = MessageFilter { channel: Some(channel.id), ..MessageFilter::default() };
            let posts = messages::list(db, actor, filter, &page_of(LISTED, self.before)?).await?;
            Ok(Report::success(format!("Read {}", channel.label()), shown(posts)))
        })
    }
}

/// Lists the channels.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListChannels {
    workspace: Option<Reference>,
}

impl Tool for ListChannels {
    const NAME: &str = "list_channels";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let (db, actor) = (store.db(), &caller.actor);
            let all = channels::list(db, actor, Some(caller.workspace(db, self.workspace).await?)).await?;
            let subscribers =
                channels::subscribers(db, &all.iter().map(|channel| channel.id).collect::<Vec<_>>()).await?;
            let lines = all.iter().map(|channel| {
                let own: Vec<_> =
                    subscribers.iter().filter(|(id, _)| *id == channel.id).map(|(_, agent)| agent.id).collect();
                let you = if actor.agent().is_some_and(|id| own.contains(&id)) { ", you among them" } else { "" };
                format!("{}: {} posts, {} subscribers{you}", channel.label(), channel.posts, own.len())
            });
            Ok(Report::success("Listed the channels", listing(lines, false)))
        })
    }
}
