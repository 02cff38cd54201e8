//! Each platform's health, and its guided set-up.

use cynic::{InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::ForAdmins;
use crate::{
    api::{Mutation, schema},
    clock::Time,
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct ChatPlatform {
    name: String,
    configured: bool,
    bot_name: Option<String>,
    problem: Option<String>,
    last_error: Option<String>,
    last_error_at: Option<Time>,
    guide_html: String,
    settings: Vec<ChatSetting>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatSetting {
    name: String,
    label: String,
    rule: String,
    required: bool,
    secret: bool,
    is_set: bool,
    value: Option<String>,
    locked: bool,
}

#[derive(InputObject)]
struct ChatSettingInput {
    name: String,
    value: String,
}

#[derive(QueryVariables)]
struct Saving {
    name: String,
    settings: Vec<ChatSettingInput>,
}

#[derive(QueryVariables)]
struct Named {
    name: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Saving")]
struct Save {
    #[arguments(name: $name, settings: $settings)]
    #[cynic(rename = "saveChatPlatform", alias)]
    _saved: ChatPlatform,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Named")]
struct Test {
    #[arguments(name: $name)]
    #[cynic(rename = "testChatPlatform", alias)]
    _bot: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Named")]
struct Disconnect {
    #[arguments(name: $name)]
    #[cynic(rename = "disconnectChatPlatform", alias)]
    _cleared: ChatPlatform,
}

pub(super) fn view(data: Memo<ForAdmins>) -> AnyView {
    let all = move || data.get().chat_platforms.into_iter().chain([data.get().transcription]);
    view! { <div class="rows">{each(all, |platform| platform.name.clone(), row)}</div> }.into_any()
}

fn row(platform: Memo<ChatPlatform>) -> AnyView {
    let (editing, testing, answered) = (DialogState::default(), Mutation::new(), RwSignal::new(false));
    let test = move || {
        answered.set(false);
        let named = Named { name: platform.get_untracked().name };
        testing.tell_then(Operation::<Test, _>::mutation(named), move || answered.set(true));
    };
    let configured = move || platform.read().configured;
    view! {
        <article class="row platform">
            <div class="grow">
                {move || health(platform.get())}
                <Show when=move || answered.get() && configured()>
                    <Notice tone=Tone::Proven>"It accepts these settings."</Notice>
                </Show>
                <Problem of=testing />
            </div>
            <div class="actions">
                <Show when=configured><Button class="quiet" starts=testing on_click=test>"Test"</Button></Show>
                <Button on_click=move || editing.show()>{move || if configured() { "Edit" } else { "Set up" }}</Button>
            </div>
            <Dialog title="Connect" state=editing>{form(platform.get_untracked(), editing)}</Dialog>
        </article>
    }
    .into_any()
}

fn health(
    ChatPlatform { name, configured, bot_name, problem, last_error, last_error_at, .. }: ChatPlatform,
) -> AnyView {
    let passed = last_error.filter(|_| problem.is_none()).zip(last_error_at);
    let passed = passed.map(|(error, time)| view! { <p class="muted">"Last error, " <Ago time /> ": " {error}</p> });
    let (tone, text, detail) = match (problem, bot_name) {
        _ if !configured => (Tone::Waiting, "Not set up", None),
        (Some(problem), _) => (Tone::Failed, "Has a problem", Some(problem)),
        (None, Some(bot)) => (Tone::Proven, "Connected", Some(format!("As {bot}"))),
        (None, None) => (Tone::Working, "Connecting", None),
    };
    let detail = detail.map(|detail| view! { <p class="muted">{detail}</p> });
    view! { <p class="title">{name} <Badge tone text /></p> {detail} {passed} }.into_any()
}

fn form(ChatPlatform { name, guide_html, settings, configured, .. }: ChatPlatform, dialog: DialogState) -> AnyView {
    let fields = Fields::new(format!("platform-{name}"));
    let controls = settings.iter().map(|setting| field(fields, setting.clone())).collect_view();
    let [has_open, has_stored] =
        [false, true].map(|stored| settings.iter().any(|it| !it.locked && (it.is_set || !stored)));
    let (heading, platform) = (format!("The steps for {name}"), StoredValue::new(name));
    let save = move || {
        let changed =
            settings.iter().filter(|setting| !setting.locked).filter_map(|ChatSetting { name, secret, .. }| {
                // A secret is never shown, so one that is left blank stays.
                let value = fields.filled(name).or((!secret || fields.is_ticked(&removal(name))).then(String::new))?;
                Some(ChatSettingInput { name: name.clone(), value })
            });
        let saving = Saving { name: platform.get_value(), settings: changed.collect() };
        fields.mutation.tell_then(Operation::<Save, _>::mutation(saving), move || dialog.finish());
    };
    let disconnect = move || {
        let named = Named { name: platform.get_value() };
        fields.mutation.tell_then(Operation::<Disconnect, _>::mutation(named), move || dialog.finish());
    };
    view! {
        <Form fields on_submit=save>
            <details class="guide" open=!configured><summary>{heading}</summary> <Prose html=guide_html /></details>
            {controls}
            <div class="actions">
                {has_stored.then(|| view! { <Button class="danger" on_click=disconnect>"Forget these settings"</Button> })}
                {has_open.then(|| view! { <Button class="primary" starts=fields.mutation>"Test and save"</Button> })}
            </div>
        </Form>
    }
    .into_any()
}

fn field(fields: Fields, setting: ChatSetting) -> AnyView {
    let ChatSetting { name, label, rule, required, secret, is_set, value, locked } = setting;
    if locked {
        let fixed =
            if is_set { format!("Set by the variable {name}.") } else { "Fixed, since its key is a variable.".into() };
        return view! { <p><b>{label}</b> <br /> <span class="muted">{fixed}</span></p> }.into_any();
    }
    let (kept, id) = (secret && is_set, fields.id(&removal(&name)));
    let hint =
        if kept { "It is saved. Leave this blank to keep it.".into() } else { crate::words::capitalised(&rule) + "." };
    let remove = (kept && !required).then(|| view! { <label><input type="checkbox" id=id /> "Remove"</label> });
    let (input, label) =
        (if secret { Input::Password } else { Input::Code }, if required { label } else { label + " (optional)" });
    view! { <Field fields name label input hint value=value.unwrap_or_default() required=required && !kept>{remove}</Field> }
        .into_any()
}

fn removal(setting: &str) -> String {
    format!("{setting}-remove")
}
