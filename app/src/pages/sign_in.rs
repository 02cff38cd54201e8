//! The public pages. They are plain HTML forms, and the server's answer comes back in their address.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use super::setup::Steps;
use crate::components::{Field, Fields, Input, Logo, Notice, PageTitle, Tone};

#[component]
pub(crate) fn LoginPage() -> impl IntoView {
    let fields = Fields::new("login");
    let problem = match parameter("error").as_str() {
        "credentials" => Some((Tone::Failed, "That username and password do not match.")),
        "throttled" => Some((Tone::Failed, "Too many attempts. Wait a little, then try again.")),
        "no_owner" => {
            Some((Tone::NeedsYou, "Nobody is set up yet. Open the link that the server printed in its console."))
        }
        _ => None,
    };
    view! {
        <Doorway title="Sign in">
            <form class="form" method="post" action="/login">
                {problem.map(|(tone, text)| view! { <Notice tone>{text}</Notice> })}
                <input type="hidden" name="next" value=parameter("next") />
                <Username fields />
                <Field
                    fields
                    name="password"
                    label="Password"
                    input=Input::Password
                    autocomplete="current-password"
                    required=true
                />
                <button class="button primary" type="submit">"Sign in"</button>
            </form>
        </Doorway>
    }
}

#[component]
pub(crate) fn SetupOwnerPage() -> impl IntoView {
    let intro = view! { <Steps current=0 /> <p class="muted">"Create the account that owns this installation."</p> };
    let stale = "This set-up link is not valid, or was used already. Open the newest link in the server's console, or ";
    sign_up("/setup", intro.into_any(), stale)
}

#[component]
pub(crate) fn JoinPage() -> impl IntoView {
    let intro = view! { <p class="muted">"You have been invited. Choose how you will sign in."</p> };
    sign_up(
        "/join",
        intro.into_any(),
        "This invitation has been used, taken back, or has expired. Ask for a new one, or ",
    )
}

/// `stale` is what a link that is no good says, before the way to sign in.
fn sign_up(action: &'static str, intro: AnyView, stale: &'static str) -> AnyView {
    let fields = Fields::new("account");
    let (token, error) = (parameter("token"), parameter("error"));
    match error.as_str() {
        "username" => fields.refuse(
            "username",
            "Choose another: one that is free, of 1 to 40 letters, digits, dots, underscores or hyphens.",
        ),
        "password" => fields.refuse("password", "Use at least 10 characters."),
        _ => {}
    }
    let content = if token.is_empty() || error == "link" {
        view! { <Notice tone=Tone::Failed>{stale} <a href="/login">"sign in"</a> "."</Notice> }.into_any()
    } else {
        view! {
            {intro}
            <form class="form" method="post" action=action>
                <input type="hidden" name="token" value=token />
                <Username fields />
                <Field fields name="password" label="Password" input=Input::Password autocomplete="new-password"
                    required=true hint="At least 10 characters." />
                <button class="button primary" type="submit">"Create account"</button>
            </form>
        }
        .into_any()
    };
    view! { <Doorway title="Welcome to Muster">{content}</Doorway> }.into_any()
}

#[component]
fn Username(fields: Fields) -> impl IntoView {
    view! {
        <Field
            fields
            name="username"
            label="Username"
            input=Input::Code
            value=parameter("username")
            autocomplete="username"
            required=true
        />
    }
}

#[component]
fn Doorway(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <PageTitle text=title />
        <main class="doorway">
            <Logo />
            <h1>{title}</h1>
            {children()}
        </main>
    }
}

fn parameter(name: &str) -> String {
    use_query_map().read_untracked().get(name).unwrap_or_default()
}
