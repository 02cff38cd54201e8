//! The platforms, and the few of their rules that bear on what is said rather than on how.

use chrono::{TimeDelta, Utc};
use sea_orm::{DeriveActiveEnum, EnumIter};
use serde::{Deserialize, Serialize};

use super::ChatMessage;
use crate::jobs::Lane;

/// Signal's apps ignore an edit beyond either of these.
const SIGNAL_EDITS: i32 = 10;
const SIGNAL_EDIT_TIME: TimeDelta = TimeDelta::hours(24);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    EnumIter,
    DeriveActiveEnum,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "lowercase")]
#[strum(ascii_case_insensitive)]
pub enum Platform {
    Dashboard,
    Telegram,
    Slack,
    WhatsApp,
    Discord,
    Signal,
}

impl Platform {
    /// All but the dashboard.
    pub const APPS: [Self; 5] = [Self::Telegram, Self::Slack, Self::WhatsApp, Self::Discord, Self::Signal];

    /// For how long after a person's last message the bot may write to them, if not for ever.
    pub(super) fn window(self) -> Option<TimeDelta> {
        (self == Self::WhatsApp).then(|| TimeDelta::hours(24))
    }

    /// Whether a message that has been sent can still be changed where it stands.
    pub fn may_edit(self, message: &ChatMessage) -> bool {
        match self {
            Self::WhatsApp => false,
            Self::Signal => message.revision <= SIGNAL_EDITS && Utc::now() - message.created_at < SIGNAL_EDIT_TIME,
            _ => true,
        }
    }

    /// Writes the commands in Muster's own Markdown as they are typed here. Slack and Discord keep the slash for
    /// commands that are registered with them, and Muster registers one.
    pub(super) fn spell(self, own_words: &str) -> String {
        match self {
            Self::Slack | Self::Discord => own_words.replace("`/", "`/muster "),
            _ => own_words.into(),
        }
    }

    pub(super) fn lane(self) -> Lane {
        match self {
            Self::Dashboard => Lane::Errands,
            Self::Telegram => Lane::Telegram,
            Self::Slack => Lane::Slack,
            Self::WhatsApp => Lane::WhatsApp,
            Self::Discord => Lane::Discord,
            Self::Signal => Lane::Signal,
        }
    }
}
