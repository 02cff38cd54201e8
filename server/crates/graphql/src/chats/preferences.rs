use async_graphql::{Context, InputObject, Object, SimpleObject};
use chrono::NaiveTime;
use muster_domain::chats::preferences::{self, Preferences, time_of_day};
use muster_domain::{Error, Result};

use crate::context::Call;

#[derive(Default)]
pub(super) struct PreferenceMutation;

#[Object]
impl PreferenceMutation {
    /// Replaces the caller's preferences. What is left out or blank is switched off.
    async fn set_chat_preferences(&self, ctx: &Context<'_>, input: ChatPreferences) -> Result<ChatPreferences> {
        let set = ctx.write(async move |tx, actor| preferences::set(&tx, &actor, input.try_into()?).await);
        set.await.map(ChatPreferences::from)
    }
}

/// Where and when a person wants news of work that they did not ask for in a chat. Times of day are such as 07:30.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "ChatPreferencesInput")]
pub(crate) struct ChatPreferences {
    /// A platform's name, or Dashboard. Without one, it is the private chat that they began last.
    chat: Option<String>,
    /// Such as Europe/Berlin. Without one, UTC.
    time_zone: Option<String>,
    quiet_from: Option<String>,
    quiet_until: Option<String>,
    /// What asks for no decision waits for this time, and comes as one list.
    digest_at: Option<String>,
}

impl From<Preferences> for ChatPreferences {
    fn from(Preferences { chat, time_zone, quiet_hours, digest_at }: Preferences) -> Self {
        let (from, until) = quiet_hours.unzip();
        let [quiet_from, quiet_until, digest_at] = [from, until, digest_at].map(|time| time.map(preferences::clock));
        Self { chat: chat.map(|chat| chat.to_string()), time_zone, quiet_from, quiet_until, digest_at }
    }
}

impl TryFrom<ChatPreferences> for Preferences {
    type Error = Error;

    fn try_from(input: ChatPreferences) -> Result<Self> {
        let filled = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let time = |field, text| -> Result<Option<NaiveTime>> {
            filled(text).map(|text| time_of_day(field, &text)).transpose()
        };
        let quiet_hours = match (time("quietFrom", input.quiet_from)?, time("quietUntil", input.quiet_until)?) {
            (Some(_), None) => return Err(Error::invalid("quietUntil", "Say when the quiet hours end.")),
            (None, Some(_)) => return Err(Error::invalid("quietFrom", "Say when the quiet hours begin.")),
            (from, until) => from.zip(until),
        };
        let chat = filled(input.chat).map(|name| name.trim().parse()).transpose();
        let chat = chat.map_err(|_| Error::invalid("chat", "There is no such platform."))?;
        Ok(Self { chat, time_zone: input.time_zone, quiet_hours, digest_at: time("digestAt", input.digest_at)? })
    }
}
