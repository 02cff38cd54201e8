//! The parts of a page: its header line, its sections, and what stands in for missing content.

use icondata_lu::LuSearchX;
use leptos::{prelude::*, text_prop::TextProp};
use leptos_meta::Title;
use leptos_router::hooks::use_location;

use super::Icon;
use crate::{http_status::set_status, hydration::ON_SERVER};

/// How many approvals wait for the reader. The tab's title starts with it.
#[derive(Clone, Copy, Default)]
pub(super) struct Unread(pub(super) RwSignal<i32>);

#[component]
pub(crate) fn Page(
    #[prop(into)] title: Signal<String>,
    #[prop(optional)] class: &'static str,
    /// A link to the page above this one.
    #[prop(optional)]
    parent: Option<AnyView>,
    #[prop(optional)] action: Option<AnyView>,
    children: Children,
) -> impl IntoView {
    view! {
        <PageTitle text=title />
        <header class="page-header">
            {parent.map(|link| view! { <span class="crumb">{link}</span> })}
            <h1>{title}</h1>
            {action}
        </header>
        <div class=format!("page {class}")>{children()}</div>
    }
}

#[component]
pub(crate) fn PageTitle(#[prop(into)] text: Signal<String>) -> impl IntoView {
    let unread = use_context::<Unread>();
    let title = move || {
        let unread = unread.and_then(|Unread(count)| count.try_get()).filter(|&count| count > 0);
        let unread = unread.map(|count| format!("({count}) ")).unwrap_or_default();
        format!("{unread}{} · Muster", text.try_get().unwrap_or_default())
    };
    // On the server, leptos_meta would call a closure after an await, among another request's signals. It also writes
    // the title into the HTML as it is.
    let text: TextProp =
        if ON_SERVER { untrack(title).replace('&', "&amp;").replace('<', "&lt;").into() } else { title.into() };
    view! { <Title text /> }
}

#[component]
pub(crate) fn Section(
    title: &'static str,
    #[prop(optional)] id: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    // The router looks for a link's anchor before the new page is there.
    let hash = use_location().hash;
    Effect::new(move |_| {
        let id = id.filter(|&id| hash.read_untracked().strip_prefix('#') == Some(id))?;
        document().get_element_by_id(id).map(|section| section.scroll_into_view())
    });
    view! {
        <section class="section" id=id aria-label=title>
            <h2>{title}</h2>
            {children()}
        </section>
    }
}

/// Says what will appear here. Its children offer the step that makes it appear.
#[component]
pub(crate) fn Empty(icon: icondata_core::Icon, title: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon icon />
            <h2>{title}</h2>
            {children()}
        </div>
    }
}

#[component]
pub(crate) fn NotFound() -> impl IntoView {
    set_status(404);
    view! {
        <Page title="Not found">
            <Empty icon=LuSearchX title="There is nothing at this address">
                <p>"Check the link, or find your way from the overview."</p>
                <a class="button" href="/">"Go to the overview"</a>
            </Empty>
        </Page>
    }
}
