//! The navigation: a sidebar, and on a phone a bottom bar with a sheet. Its menus are popovers, which need no WASM.

use icondata_lu::{LuCheck, LuChevronsUpDown, LuKeyboard, LuMenu, LuSearch, LuUserRound};
use leptos::{ev::MouseEvent, prelude::*, wasm_bindgen::JsCast, web_sys::HtmlElement};

use super::{Workspace, places::*, shell::Shell};
use crate::components::{Button, Icon, Logo, each};

#[component]
pub(super) fn Sidebar(shell: Shell) -> impl IntoView {
    let link = move |place| item(shell, place, None);
    let waiting = move || (shell.waiting() > 0).then(|| view! { <span class="count">{shell.waiting()}</span> });
    let search = move |class| {
        view! {
            <Button class on_click=move || shell.palette.show_afresh() attr:aria-keyshortcuts="Control+K Meta+K /">
                <Icon icon=LuSearch />
                <span class="label">"Search"</span>
                <kbd class="wide-only" aria-hidden="true">"/"</kbd>
            </Button>
        }
    };
    view! {
        <nav class="sidebar" aria-label="Main">
            {switcher(shell)}
            {search("item wide-only")}
            {link(&OVERVIEW)}
            {item(shell, &APPROVALS, Some(waiting.into_any()))}
            {link(&BOARD)}
            {link(&CHAT)}
            <button class="item narrow-only" type="button" popovertarget="more-pages">
                <Icon icon=LuMenu />
                <span class="label">"More"</span>
            </button>
            <div class="more-pages" id="more-pages" popover="auto" on:click=close_menu>
                {search("item narrow-only")}
                {Vec::from([&AGENTS, &MESSAGES, &ARTIFACTS, &ACTIVITY, &WORKSPACES].map(link))}
                <hr />
                {Vec::from([&SPEND, &SETTINGS].map(link))}
                <div class="account">
                    <a class="item" href="/settings" title="Your account">
                        <Icon icon=LuUserRound />
                        <span class="label">{move || shell.username()}</span>
                    </a>
                    <Button
                        class="quiet square wide-only"
                        on_click=move || shell.help.show()
                        attr:aria-label="Keyboard shortcuts"
                        attr:title="Keyboard shortcuts (?)"
                    >
                        <Icon icon=LuKeyboard />
                    </Button>
                </div>
            </div>
        </nav>
    }
}

fn item(shell: Shell, place: &'static Place, badge: Option<AnyView>) -> AnyView {
    let current = move || {
        let below = shell.path.read().strip_prefix(place.path.unwrap_or("/w")).map(|rest| rest.chars().next());
        matches!(below, Some(None | Some('/'))).then_some("page")
    };
    view! {
        <a class="item" href=move || shell.href(place) aria-current=current>
            <Icon icon=place.icon />
            <span class="label">{place.label}</span>
            {badge}
        </a>
    }
    .into_any()
}

fn switcher(shell: Shell) -> AnyView {
    let name = move || shell.workspace.get().map_or_else(|| "Muster".into(), |workspace| workspace.name);
    let choice = move |workspace: Memo<Workspace>| {
        let current = Memo::new(move |_| shell.workspace.read().as_ref() == Some(&*workspace.read()));
        view! {
            <a class="item" href=format!("/w/{}", workspace.read().slug)>
                <span class="label">{move || workspace.get().name}</span>
                {move || current.get().then(|| view! { <Icon icon=LuCheck /> })}
            </a>
        }
    };
    view! {
        <button class="item brand wide-only" type="button" popovertarget="switcher" title="Switch workspace">
            <Logo />
            <span class="label">{name}</span>
            <Icon icon=LuChevronsUpDown />
        </button>
        <div class="switcher wide-only" id="switcher" popover="auto" on:click=close_menu>
            {each(move || shell.workspaces(), |workspace| workspace.slug.clone(), choice)}
            <a class="item all" href="/workspaces">"All workspaces"</a>
        </div>
    }
    .into_any()
}

/// The router keeps the document, so following a link would leave the menu open.
fn close_menu(event: MouseEvent) {
    if let Some(menu) = event.current_target() {
        _ = menu.unchecked_into::<HtmlElement>().hide_popover();
    }
}
