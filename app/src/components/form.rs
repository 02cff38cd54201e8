//! Forms. Their text lives only in the DOM, so neither hydration nor a live update can overwrite what was typed.

use std::borrow::Cow;

use leptos::{prelude::*, wasm_bindgen::JsCast, web_sys::HtmlInputElement};

use super::{Notice, Tone};
use crate::api::{Failure, Mutation};

/// A handle on one form's fields. They are named as the API names them, so an error finds the field at fault.
#[derive(Clone, Copy)]
pub(crate) struct Fields {
    form: StoredValue<String>,
    pub(crate) mutation: Mutation,
}

#[derive(Clone, Default)]
pub(crate) enum Input {
    #[default]
    Text,
    /// A name, path or command, which a phone must not correct.
    Code,
    Password,
    File,
    /// The browser refuses to submit any but a number from zero up.
    Decimal,
    Whole,
    Lines,
    /// Lines of paths, commands or a key, which a phone must not correct.
    Script,
    /// Values with their labels.
    Choice(Vec<(String, String)>),
}

impl Fields {
    /// The form's name must be unique in its page.
    pub(crate) fn new(form: impl Into<String>) -> Self {
        Self { form: StoredValue::new(form.into()), mutation: Mutation::new() }
    }

    /// For one of several groups of like fields in the form.
    pub(crate) fn part(self, key: usize) -> Self {
        Self { form: StoredValue::new(self.id(&key.to_string())), ..self }
    }

    pub(crate) fn text(self, name: &str) -> String {
        self.element(name).map(|element| element.value()).unwrap_or_default()
    }

    /// The trimmed text, unless that is empty.
    pub(crate) fn filled(self, name: &str) -> Option<String> {
        Some(self.text(name).trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// The text, unless it is as it `was`. Browsers turn each line break into a line feed.
    pub(crate) fn changed(self, name: &str, was: &str) -> Option<String> {
        Some(self.text(name)).filter(|text| !text.lines().eq(was.lines()))
    }

    pub(crate) fn lines(self, name: &str) -> Vec<String> {
        self.items(name, &['\n'])
    }

    /// Trimmed, and without the empty ones.
    pub(crate) fn items(self, name: &str, separators: &[char]) -> Vec<String> {
        self.text(name).split(separators).map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
    }

    pub(crate) fn number(self, name: &str) -> Option<f64> {
        self.element(name).map(|element| element.value_as_number()).filter(|number| number.is_finite())
    }

    pub(crate) fn is_ticked(self, name: &str) -> bool {
        self.element(name).is_some_and(|element| element.checked())
    }

    pub(crate) fn set(self, name: &str, text: &str) {
        if let Some(element) = self.element(name) {
            element.set_value(text);
        }
    }

    /// Whatever was typed while the text was on its way stays.
    pub(crate) fn clear_sent(self, name: &str, sent: &str) {
        if let Some(rest) = self.text(name).strip_prefix(sent) {
            self.set(name, rest);
        }
    }

    pub(crate) fn focus(self, name: &str) {
        if let Some(element) = self.element(name) {
            if let Ok(Some(fold)) = element.closest("details") {
                _ = fold.set_attribute("open", "");
            }
            _ = element.focus();
        }
    }

    /// Marks a field as if the server had refused it.
    pub(crate) fn refuse(self, name: &str, message: &str) {
        self.mutation.failure.set(Some(Failure { message: message.into(), field: Some(name.into()) }));
    }

    pub(crate) fn id(self, name: &str) -> String {
        format!("{}-{name}", &*self.form.read_value())
    }

    /// A `select` or a `textarea` has all that is used of an `input` here.
    pub(crate) fn element(self, name: &str) -> Option<HtmlInputElement> {
        document().get_element_by_id(&self.id(name)).map(JsCast::unchecked_into)
    }
}

impl Input {
    pub(crate) fn choice<'a>(options: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self::Choice(options.into_iter().map(|(value, label)| (value.into(), label.into())).collect())
    }
}

/// Shows a failure itself unless one of its fields does.
#[component]
pub(crate) fn Form(
    fields: Fields,
    #[prop(into)] on_submit: Callback<()>,
    #[prop(optional)] class: &'static str,
    children: Children,
) -> impl IntoView {
    let failure = fields.mutation.failure;
    Effect::new(move || {
        // An inspection can fail while a key is being pasted, which must not land in another field.
        let writing = || document().active_element().is_some_and(|active| active.tag_name() == "TEXTAREA");
        if let Some(name) = failure.get().and_then(|failure| failure.field).filter(|_| !writing()) {
            fields.focus(&name);
        }
    });
    let unplaced = move |failure: &Failure| {
        let place = |name: &String| document().get_element_by_id(&fields.id(&format!("{name}-note")));
        failure.field.as_ref().and_then(place).is_none()
    };
    let notice = |failure: Failure| view! { <Notice tone=Tone::Failed>{failure.message}</Notice> };
    view! {
        <form
            class=format!("form {class}")
            method="dialog"
            on:submit=move |event| {
                event.prevent_default();
                on_submit.run(());
            }
        >
            {children()}
            {move || failure.get().filter(unplaced).map(notice)}
        </form>
    }
}

#[component]
pub(crate) fn Field(
    fields: Fields,
    #[prop(into)] name: Cow<'static, str>,
    #[prop(into)] label: String,
    #[prop(optional)] input: Input,
    /// What it starts with. `Lines` and a `Script` get it only in the browser, because Leptos does not escape
    /// the text of a `textarea`.
    #[prop(optional, into)]
    value: String,
    #[prop(optional, into)] hint: Signal<String>,
    #[prop(optional)] placeholder: Option<&'static str>,
    /// The id of a `datalist` with suggestions.
    #[prop(optional)]
    list: Option<&'static str>,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] required: bool,
    /// A button beside it.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let (id, note) = (fields.id(&name), fields.id(&format!("{name}-note")));
    let own = StoredValue::new(Some(name.to_string()));
    let fault = move || fields.mutation.failure.get().filter(|failure| failure.field == *own.read_value());
    let control = match input {
        Input::Text => view! { <input type="text" value=value /> }.into_any(),
        Input::Code => view! { <input type="text" value=value autocapitalize="none" spellcheck="false" /> }.into_any(),
        Input::Password => view! { <input type="password" /> }.into_any(),
        Input::File => view! { <input type="file" /> }.into_any(),
        Input::Decimal | Input::Whole => {
            let (step, keys) = if matches!(input, Input::Whole) { ("1", "numeric") } else { ("any", "decimal") };
            view! { <input type="number" value=value min="0" step=step inputmode=keys /> }.into_any()
        }
        Input::Lines => view! { <textarea prop:value=(!value.is_empty()).then_some(value)></textarea> }.into_any(),
        Input::Script => {
            let value = (!value.is_empty()).then_some(value);
            view! { <textarea class="script" autocapitalize="none" spellcheck="false" prop:value=value></textarea> }
                .into_any()
        }
        Input::Choice(options) => {
            let option = |(option, label): (String, String)| {
                view! { <option selected={option == value} value=option.clone()>{label}</option> }
            };
            view! { <select>{options.into_iter().map(option).collect_view()}</select> }.into_any()
        }
    };
    let attributes = view! {
        <{..}
            id=id.clone()
            name=name.into_owned()
            placeholder=placeholder
            list=list
            autocomplete=autocomplete
            required=required
            aria-describedby=note.clone()
            aria-invalid=move || fault().map(|_| "true")
        />
    };
    view! {
        <div class="field">
            <label for=id>{label}</label>
            <div class="control">{control.add_any_attr(attributes)} {children.map(|children| children())}</div>
            <p class="note" id=note role=move || fault().map(|_| "alert")>
                {move || {
                    let note = fault().map_or_else(|| hint.get(), |fault| fault.message);
                    (!note.is_empty()).then_some(note)
                }}
            </p>
        </div>
    }
}
