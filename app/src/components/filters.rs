//! Filters that live in the address, so that a filtered page can be reloaded and shared.

use std::time::Duration;

use icondata_lu::LuX;
use leptos::{html, prelude::*};
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate},
    location::Url,
};

use super::Icon;

const TYPING_PAUSE: Duration = Duration::from_millis(150);

#[derive(Clone, Copy)]
pub(crate) struct Filters {
    path: Memo<String>,
    /// Read by hand, since the router decodes each value twice.
    query: Memo<String>,
    replace: Callback<String>,
}

impl Filters {
    pub(crate) fn new() -> Self {
        let (location, navigate) = (use_location(), use_navigate());
        let replace = move |href: String| {
            navigate(&href, NavigateOptions { replace: true, scroll: false, ..Default::default() });
        };
        Self { path: location.pathname, query: location.search, replace: Callback::new(replace) }
    }

    /// Trimmed, unless that leaves nothing.
    pub(crate) fn get(self, name: &str) -> Option<String> {
        let query = self.query.read();
        let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
        Some(Url::unescape(&value.replace('+', " ")).trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub(crate) fn set(self, name: &str, value: &str) {
        self.replace.run(untrack(|| self.href(&[name], value)));
    }

    /// This page's address, with each of the names given the value. An empty one is left out.
    pub(crate) fn href(self, names: &[&str], value: &str) -> String {
        let query = self.query.read();
        let kept = query.split('&').filter(|pair| {
            pair.split_once('=').is_some_and(|(name, value)| !names.contains(&name) && !value.is_empty())
        });
        let added = names.iter().filter(|_| !value.is_empty()).map(|name| format!("{name}={}", Url::escape(value)));
        let query = kept.map(String::from).chain(added).collect::<Vec<_>>().join("&");
        format!("{}{}{query}", self.path.get(), if query.is_empty() { "" } else { "?" })
    }

    pub(crate) fn text(self, name: &'static str, label: &'static str) -> AnyView {
        let element = NodeRef::<html::Input>::new();
        let value = move || self.get(name).unwrap_or_default();
        // The address lags behind the keys, so it must not overwrite what is being typed.
        Effect::watch(
            value,
            move |value, _, _| {
                if let Some(input) = element.get_untracked().filter(|input| input.matches(":focus") != Ok(true)) {
                    input.set_value(value);
                }
            },
            false,
        );
        let mut apply = debounce(TYPING_PAUSE, move |text: String| self.set(name, text.trim()));
        view! {
            <input
                type="search"
                name=name
                aria-label=label
                placeholder=label
                autocomplete="off"
                autocapitalize="none"
                value=untrack(value)
                node_ref=element
                on:input=move |event| apply(event_target_value(&event))
            />
        }
        .into_any()
    }

    /// `options` are values with their labels.
    pub(crate) fn choice(self, name: &'static str, label: &'static str, options: Vec<(String, String)>) -> AnyView {
        let value = move || self.get(name).unwrap_or_default();
        let chosen = untrack(value);
        let any = (String::new(), format!("Any {}", label.to_ascii_lowercase()));
        let option = |(option, label): (String, String)| {
            view! { <option selected={option == chosen} value=option.clone()>{label}</option> }
        };
        let options = [any].into_iter().chain(options).map(option).collect_view();
        view! {
            <select
                name=name
                aria-label=label
                prop:value=value
                on:change=move |event| self.set(name, &event_target_value(&event))
            >
                {options}
            </select>
        }
        .into_any()
    }

    pub(crate) fn any_of(self, names: &[&str]) -> bool {
        names.iter().any(|name| self.get(name).is_some())
    }
}

/// Holds the controls of the filters with these `names`. Until the WASM arrives it is a form that Enter submits.
#[component]
pub(crate) fn FilterBar(filters: Filters, names: &'static [&'static str], children: Children) -> impl IntoView {
    view! {
        <form class="filters" role="search" on:submit=|event| event.prevent_default()>
            <div role="group" aria-label="Filters">
                {children()}
                <Show when=move || filters.any_of(names)>
                    <a class="button quiet" href=move || filters.href(names, "")><Icon icon=LuX /> "Clear"</a>
                </Show>
            </div>
            <input type="submit" hidden />
        </form>
    }
}
