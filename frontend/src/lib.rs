//! The dashboard's entry point in the browser, and its connections to the server.

#![cfg(target_arch = "wasm32")]

mod http;
mod socket;
mod theme;

use leptos::prelude::*;
use muster_app::{App, Live};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
pub fn start() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(|| {
        let live = Live::default();
        socket::connect_when_wanted(live);
        view! { <App executor=http::executor() live theme=theme::stored() /> }
    });
}
