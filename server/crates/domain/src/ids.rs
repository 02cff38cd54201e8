//! One type per kind of id, so that they cannot be mixed up.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(sea_orm::DeriveValueType, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub i64);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.0, f)
            }
        }

        /// People write numbers as `#42` too.
        impl std::str::FromStr for $name {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.trim().trim_start_matches('#').parse().map(Self)
            }
        }
    )*};
}

ids! {
    AgentId,
    AgentTokenId,
    ApiTokenId,
    /// Also its number, drawn from the same sequence as tasks'.
    ApprovalId,
    ArtifactId,
    ChannelId,
    ChatAccountId,
    ChatFileId,
    ChatGroupId,
    ChatMessageId,
    CommentId,
    ConversationId,
    DecisionId,
    /// Also its cursor: ids follow commit order.
    EventId,
    InvitationId,
    MessageId,
    ModelId,
    PersonId,
    ProgramId,
    ReceiptId,
    ReviewId,
    RoleId,
    RunId,
    ServerToolId,
    StepId,
    /// Also its number, drawn from the same sequence as approvals'.
    TaskId,
    ToolServerId,
    ThreadId,
    WorkspaceId,
}
