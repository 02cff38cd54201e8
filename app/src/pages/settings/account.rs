//! `/settings`: the reader's name, password, logins and theme.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    people::{Person, PersonChanges},
    reach, tab,
};
use crate::{
    api::{ById, ByIdFields, Mutation, Query, schema},
    clock::Time,
    components::*,
    live::Change,
    theme::Theme,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Account {
    viewer: Viewer,
    installation: Installation,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Viewer {
    person: Person,
    logins: Vec<Login>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Login {
    id: Id,
    device: String,
    address: String,
    current: bool,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Installation {
    version: String,
}

#[derive(QueryVariables)]
struct Passwords {
    current: String,
    password: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Passwords")]
struct ChangePassword {
    #[arguments(current: $current, password: $password)]
    #[cynic(rename = "changePassword", alias)]
    _changed: Rights,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Revoke {
    #[arguments(id: $id)]
    #[cynic(rename = "revokeLogin", alias)]
    _revoked: Id,
}

#[component]
pub(crate) fn AccountPage() -> impl IntoView {
    let account = Query::new(|| Operation::<Account>::query(()), Change::concerns_no_task);
    tab("Account", move |_| {
        account.view(|data| {
            let Account { viewer: Viewer { person, .. }, installation } = data.get();
            let standing = format!(" {}.", reach::in_words(person.standing, &person.workspaces));
            let username = person.username.clone();
            view! {
                <Section title="Profile">
                    <form class="actions" method="post" action="/logout">
                        <p class="grow">"Signed in as " <b>{username}</b> "." {standing}</p>
                        <button class="button" type="submit">"Sign out"</button>
                    </form>
                    {profile(person)}
                </Section>
                <Section title="Password">{password()}</Section>
                <Section title="Logins">
                    <div class="rows">
                        {each(move || data.get().viewer.logins, |login| login.id.inner().into(), |login| row(login.get()))}
                    </div>
                </Section>
                <Section title="Theme">
                    <ThemeSwitch />
                    <p class="muted">{format!("Muster {}", installation.version)}</p>
                </Section>
            }
        })
    })
}

fn profile(Person { id, name, email, .. }: Person) -> AnyView {
    let (fields, saved) = (Fields::new("profile"), RwSignal::new(false));
    let save = move || {
        saved.set(false);
        PersonChanges::named(id.clone(), fields).send(fields, move || saved.set(true));
    };
    view! {
        <Form fields on_submit=save>
            <div class="pair">
                <Field fields name="name" label="Name" value=name autocomplete="name" />
                <Field fields name="email" label="Email address" input=Input::Code value=email.unwrap_or_default()
                    autocomplete="email" />
            </div>
            <p class="muted">"The commits of your tasks credit you by these. Muster sends no mail."</p>
            {outcome(fields, "Save", saved, "Saved.")}
        </Form>
    }
    .into_any()
}

fn password() -> AnyView {
    let (fields, saved) = (Fields::new("password"), RwSignal::new(false));
    let save = move || {
        saved.set(false);
        let passwords = Passwords { current: fields.text("current"), password: fields.text("password") };
        fields.mutation.tell_then(Operation::<ChangePassword, _>::mutation(passwords), move || {
            fields.set("current", "");
            fields.set("password", "");
            saved.set(true);
        });
    };
    view! {
        <Form fields on_submit=save>
            <div class="pair">
                <Field fields name="current" label="Current password" input=Input::Password
                    autocomplete="current-password" required=true />
                <Field fields name="password" label="New password" input=Input::Password autocomplete="new-password"
                    required=true hint="At least 10 characters." />
            </div>
            {outcome(fields, "Change password", saved, "Changed. Your other logins have ended.")}
        </Form>
    }
    .into_any()
}

fn outcome(fields: Fields, action: &'static str, done: RwSignal<bool>, text: &'static str) -> AnyView {
    view! {
        <div class="actions">
            <p class="grow muted" role="status">{move || done.get().then_some(text)}</p>
            <Button starts=fields.mutation>{action}</Button>
        </div>
    }
    .into_any()
}

fn row(Login { id, device, address, current, created_at }: Login) -> AnyView {
    let revoking = Mutation::new();
    let revoke = move || revoking.tell(Operation::<Revoke, _>::mutation(ById { id: id.clone() }));
    let action = match current {
        true => view! { <span class="muted">"This browser"</span> }.into_any(),
        false => view! { <Button class="danger" starts=revoking on_click=revoke>"Revoke"</Button> }.into_any(),
    };
    view! {
        <div class="row">
            <div class="grow">
                <p class="title">{device}</p>
                <p class="meta"><span>{address}</span> <span>"Signed in " <Ago time=created_at /></span></p>
                <Problem of=revoking />
            </div>
            {action}
        </div>
    }
    .into_any()
}

#[component]
fn ThemeSwitch() -> impl IntoView {
    let Theme(theme) = expect_context();
    let choice = |(value, label): (&'static str, &'static str)| {
        let pressed = move || (*theme.read() == value).to_string();
        view! { <Button class="tab" attr:aria-pressed=pressed on_click=move || theme.set(value.into())>{label}</Button> }
    };
    let choices = [("system", "System"), ("light", "Light"), ("dark", "Dark")];
    view! { <div class="tabs">{choices.into_iter().map(choice).collect_view()}</div> }
}
