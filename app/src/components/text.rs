//! Prose, program output and times.

use chrono::SecondsFormat;
use leptos::{prelude::*, wasm_bindgen::JsValue, web_sys::js_sys::Date};

use crate::{
    clock::{Clock, Time},
    hydration, words,
};

/// Only for the API's `*Html` fields, which the server has sanitised.
#[component]
pub(crate) fn Prose(html: String) -> impl IntoView {
    // Unlike a `div`, a `section` keeps a stray `li` in the text from closing a list around it.
    view! { <section class="prose" inner_html=html></section> }
}

#[component]
pub(crate) fn Output(text: String) -> impl IntoView {
    let text = if text.trim().is_empty() { "(no output)".into() } else { text };
    view! { <pre class="output" tabindex="0"><code>{text}</code></pre> }
}

#[component]
pub(crate) fn Ago(time: Time) -> impl IntoView {
    let (clock, waiting) = (expect_context::<Clock>(), hydration::waiting());
    let utc = move || time.to_rfc3339_opts(SecondsFormat::Secs, true);
    let local = move || Date::new(&utc().into()).to_locale_string("default", &JsValue::UNDEFINED).into();
    view! {
        <time datetime=utc() title=move || if waiting() { utc() } else { local() }>
            {move || words::relative(clock.minutes_since(time))}
        </time>
    }
}
