//! Lists of named values.

use leptos::prelude::*;

#[derive(Default)]
pub(crate) struct Facts(Vec<AnyView>);

impl Facts {
    /// A fact without values is left out.
    pub(crate) fn list(mut self, label: &'static str, values: Vec<AnyView>) -> Self {
        if !values.is_empty() {
            self.0.push(view! { <dt>{label}</dt> }.into_any());
            self.0.extend(values.into_iter().map(|value| view! { <dd>{value}</dd> }.into_any()));
        }
        self
    }

    pub(crate) fn one(self, label: &'static str, value: Option<AnyView>) -> Self {
        self.list(label, value.into_iter().collect())
    }

    pub(crate) fn text(self, label: &'static str, text: &str) -> Self {
        self.one(label, Some(text.to_owned().into_any()))
    }

    /// A setting, with what holds while it is not set.
    pub(crate) fn setting(self, label: &'static str, value: Option<String>, unset: &'static str) -> Self {
        self.one(label, Some(value.map_or_else(|| unset.into_any(), code)))
    }

    pub(crate) fn view(self) -> AnyView {
        view! { <dl class="facts">{self.0}</dl> }.into_any()
    }
}

pub(crate) fn code(text: String) -> AnyView {
    view! { <code>{text}</code> }.into_any()
}

/// Paths or labels, side by side.
pub(crate) fn chips(items: Vec<String>, class: &'static str) -> Option<AnyView> {
    let chips: Vec<_> = items.into_iter().map(|item| view! { <li>{item}</li> }.into_any()).collect();
    (!chips.is_empty()).then(|| view! { <ul class=format!("chips {class}")>{chips}</ul> }.into_any())
}
