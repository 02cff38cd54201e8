mod accounts;
mod dashboard;
mod groups;
mod platforms;
mod preferences;
mod undelivered;

pub(crate) use accounts::ChatAccount;
use async_graphql::MergedObject;
pub(crate) use dashboard::ChatMessage;
pub(crate) use groups::ChatGroup;
pub(crate) use preferences::ChatPreferences;
pub(crate) use undelivered::UndeliveredMessage;

#[derive(Default, MergedObject)]
pub(crate) struct ChatQuery(
    dashboard::DashboardQuery,
    accounts::AccountQuery,
    platforms::PlatformQuery,
    groups::GroupQuery,
    undelivered::UndeliveredQuery,
);

#[derive(Default, MergedObject)]
pub(crate) struct ChatMutation(
    dashboard::DashboardMutation,
    accounts::AccountMutation,
    platforms::PlatformMutation,
    groups::GroupMutation,
    preferences::PreferenceMutation,
    undelivered::UndeliveredMutation,
);
