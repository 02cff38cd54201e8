//! `/messages`: what agents write to each other and people to them, and what they have decided.

mod form;
mod list;
mod thread;

use leptos::prelude::*;

use self::list::{List, Place, VIEWS};
use crate::components::*;

#[component]
pub(crate) fn MessagesPage() -> impl IntoView {
    let filters = Filters::new();
    let (list, sources) = (List::query(filters, Place::Page, None), Sources::query());
    list.view(move |list| {
        let writing = DialogState::default();
        let action = view! {
            <Allowed to=Right::Work><Button class="primary" on_click=move || writing.show()>"New message"</Button></Allowed>
        };
        let controls = move |sources: Memo<Sources>| {
            view! {
                <FilterBar filters names=&["workspace"]>
                    {move || filters.choice("workspace", "Workspace", sources.read().workspaces.choices())}
                </FilterBar>
                <Dialog title="New message" state=writing>
                    {form::new_message(filters, &sources.read_untracked().workspaces, list, writing)}
                </Dialog>
            }
        };
        view! {
            <Page title="Messages" class="mail" action=action.into_any()>
                <div class="views">
                    <div class="tabs" role="group" aria-label="Views">{tabs(filters)}</div>
                    {sources.view(controls)}
                </div>
                {List::view(filters, Place::Page, list)}
                {thread::dialog(filters)}
            </Page>
        }
    })
}

/// Each keeps the workspace, and leaves the channel or inbox that is open.
fn tabs(filters: Filters) -> Vec<AnyView> {
    let tab = |&(view, label): &(_, &'static str)| {
        let href = move || {
            let workspace = filters.get("workspace").map(|id| format!("&workspace={id}")).unwrap_or_default();
            format!("/messages?view={}{workspace}", label.to_ascii_lowercase())
        };
        let current = move || (list::chosen_view(filters) == view).then_some("true");
        view! { <a class="button tab" href=href aria-current=current>{label}</a> }.into_any()
    };
    VIEWS.iter().map(tab).collect()
}
