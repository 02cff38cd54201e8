//! How a workspace's commits look.

use cynic::{Enum, Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{WorkspaceLink, schema},
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct CommitStyle {
    author: Option<String>,
    message: String,
    merge: MergeStyle,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum MergeStyle {
    Squash,
    MergeCommit,
}

#[derive(QueryVariables)]
struct Setting {
    workspace: Id,
    style: CommitStyleInput,
    revision: String,
}

#[derive(InputObject)]
struct CommitStyleInput {
    author: Option<String>,
    message: String,
    merge: MergeStyle,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetCommitStyle {
    #[arguments(workspaceId: $workspace, style: $style, revision: $revision)]
    #[cynic(rename = "setCommitStyle", alias)]
    _set: WorkspaceLink,
}

impl CommitStyle {
    pub(super) fn view(self) -> AnyView {
        Facts::default()
            .setting("Author", self.author, "The agent that did the work")
            .one("Message", Some(view! { <code class="verbatim">{self.message}</code> }.into_any()))
            .text("Merge style", self.merge.label())
            .view()
    }
}

impl MergeStyle {
    fn label(self) -> &'static str {
        match self {
            Self::Squash => "One commit on top of the target",
            Self::MergeCommit => "The approved commit, and a merge commit",
        }
    }
}

#[component]
pub(super) fn CommitStyleForm(workspace: StoredValue<Id>, style: CommitStyle, editing: DialogState) -> impl IntoView {
    const STYLES: [MergeStyle; 2] = [MergeStyle::Squash, MergeStyle::MergeCommit];
    let fields = Fields::new("commits");
    let save = move || {
        let merge = STYLES.into_iter().find(|style| style.label() == fields.text("merge")).unwrap_or(style.merge);
        let style = CommitStyleInput { author: fields.filled("author"), message: fields.text("message"), merge };
        let setting = Setting { workspace: workspace.get_value(), style, revision: editing.revision() };
        fields.mutation.tell_then(Operation::<SetCommitStyle, _>::mutation(setting), move || editing.finish());
    };
    let styles = Input::choice(STYLES.map(|style| (style.label(), style.label())));
    view! {
        <Form fields on_submit=save>
            <Field
                fields
                name="author"
                label="Author"
                input=Input::Code
                value=style.author.unwrap_or_default()
                placeholder="Name <name@example.com>"
                hint="Without one, each agent is the author of its own work."
            />
            <Field
                fields
                name="message"
                label="Message"
                input=Input::Script
                value=style.message
                hint="It can hold {title}, {summary}, {number} and {agent}."
            />
            <Field fields name="merge" label="Merge style" input=styles value=style.merge.label() />
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
}
