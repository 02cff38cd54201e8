mod accounts;
mod dashboard;

pub(crate) use accounts::{AccountMutation, AccountQuery, ChatAccount};
pub(crate) use dashboard::{ChatMessage, ChatMutation, ChatQuery};
