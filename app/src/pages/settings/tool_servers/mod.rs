//! `/settings/tools`: outside MCP servers, and which roles may call their tools.

mod access;
mod form;

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use super::tab;
use crate::{
    api::{ById, ByIdFields, Mutation, Query, schema},
    clock::Time,
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Connected {
    tool_servers: Vec<ToolServer>,
    roles: Vec<RoleName>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Role")]
struct RoleName {
    name: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ToolServer {
    id: Id,
    name: String,
    command: Option<String>,
    url: Option<String>,
    secret_names: Vec<String>,
    timeout_seconds: i32,
    problem: Option<String>,
    problem_at: Option<Time>,
    tools: Vec<ServerTool>,
    revision: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ServerTool {
    id: Id,
    name: String,
    description: String,
    parameters: String,
    roles: Vec<String>,
    safe: bool,
    listed: bool,
    revision: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Refresh {
    #[arguments(id: $id)]
    #[cynic(rename = "refreshToolServer", alias)]
    _refreshed: ToolServer,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Remove {
    #[arguments(id: $id)]
    #[cynic(rename = "removeToolServer", alias)]
    _removed: Id,
}

/// The page's one dialog, which each opening fills afresh.
#[derive(Clone, Copy)]
struct Editor {
    dialog: DialogState,
    subject: StoredValue<Subject>,
}

#[derive(Clone)]
enum Subject {
    Server(Option<ToolServer>),
    Tool(ServerTool),
    AllTools(Vec<ServerTool>),
}

impl Editor {
    fn open(self, subject: Subject) {
        self.subject.set_value(subject);
        self.dialog.show_afresh();
    }
}

#[component]
pub(crate) fn ToolServersPage() -> impl IntoView {
    let connected = Query::new(|| Operation::<Connected>::query(()), Change::concerns_no_task);
    tab("Tools", move |_| {
        connected.view(|data| {
            let editor = Editor { dialog: DialogState::default(), subject: StoredValue::new(Subject::Server(None)) };
            let form = move || match editor.subject.get_value() {
                Subject::Server(server) => form::view(server, editor.dialog),
                Subject::Tool(tool) => access::of_one(tool, data.get_untracked().roles, editor.dialog),
                Subject::AllTools(tools) => access::of_all(tools, data.get_untracked().roles, editor.dialog),
            };
            view! {
                <Section title="Tool servers">
                    <p class="muted">
                        "Connect an MCP server, and grant its tools to roles. Each call asks a person until you mark the tool as safe."
                    </p>
                    {each(move || data.get().tool_servers, |server| server.name.clone(), move |server| card(server, editor))}
                    <div class="actions">
                        <Button class="primary" on_click=move || editor.open(Subject::Server(None))>"Connect a server"</Button>
                    </div>
                    <Dialog title="Tool settings" state=editor.dialog>{untrack(form)}</Dialog>
                </Section>
            }
        })
    })
}

fn card(server: Memo<ToolServer>, editor: Editor) -> AnyView {
    let (refreshing, removing, asking) = (Mutation::new(), Fields::new("remove"), DialogState::default());
    let by_id = move || ById { id: server.get_untracked().id };
    let refresh = move || refreshing.tell(Operation::<Refresh, _>::mutation(by_id()));
    let remove = move || removing.mutation.tell(Operation::<Remove, _>::mutation(by_id()));
    let grant_all = move || editor.open(Subject::AllTools(server.get_untracked().tools));
    let edit = move || editor.open(Subject::Server(Some(server.get_untracked())));
    view! {
        <article class="rows tool-server">
            <div class="row model">
                <div class="grow">{move || about(server.get())} <Problem of=refreshing /></div>
                <div class="actions">
                    <Button class="quiet" on_click=grant_all>"Grant all"</Button>
                    <Button class="quiet" starts=refreshing on_click=refresh>"Refresh"</Button>
                    <Button class="quiet" on_click=edit>"Edit"</Button>
                    <Button class="quiet" on_click=move || asking.show()>"Remove"</Button>
                </div>
                <Confirm title="Remove this server?" asking fields=removing class="danger" yes="Remove server" on_yes=remove>
                    "Its secrets, grants and safe marks go with it, and agents lose its tools at once."
                </Confirm>
            </div>
            {move || problem(server.get())}
            {each(move || server.get().tools, |tool| tool.name.clone(), move |tool| tool_row(tool, editor))}
        </article>
    }
    .into_any()
}

fn about(ToolServer { name, command, url, tools, .. }: ToolServer) -> AnyView {
    view! {
        <p class="title">{name}</p>
        <p class="aside"><code>{command.or(url)}</code> {tools.is_empty().then_some(" has no tools.")}</p>
    }
    .into_any()
}

fn problem(ToolServer { problem, problem_at, .. }: ToolServer) -> Option<AnyView> {
    let (text, time) = problem.zip(problem_at)?;
    let notice =
        view! { <Notice tone=Tone::Failed><p>"Last error, " <Ago time /></p> <p class="verbatim">{text}</p></Notice> };
    Some(view! { <div class="row"><div class="grow">{notice}</div></div> }.into_any())
}

fn tool_row(tool: Memo<ServerTool>, editor: Editor) -> AnyView {
    let summary = move || {
        let ServerTool { name, roles, safe, listed, .. } = tool.get();
        let (tone, text) = match (listed, safe) {
            (false, _) => (Tone::Failed, "No longer offered"),
            (_, true) => (Tone::Proven, "Safe"),
            (_, false) => (Tone::Waiting, "Asks first"),
        };
        let roles = if roles.is_empty() { "Not granted".into() } else { roles.join(", ") };
        view! { <p class="title"><code>{name}</code> <Badge tone text /></p> <p class="meta">{roles}</p> }.into_any()
    };
    view! {
        <div class="row slim tool">
            <div class="grow">{summary}</div>
            <Button class="quiet" on_click=move || editor.open(Subject::Tool(tool.get_untracked()))>"Access"</Button>
        </div>
    }
    .into_any()
}
