//! Renders the dashboard's pages, whole, so that they can be read before the WASM arrives.

use axum::{
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    response::Response,
};
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::{ResponseOptions, render_app_async};
use leptos_meta::MetaTags;
use muster_app::{App, Executor, StatusSetter};

use crate::assets::{ICON, SCRIPT, STYLESHEET, WASM};

/// Renders the page at the request's address. The executor decides what its reader may see.
pub(crate) async fn render(request: Request, executor: Executor) -> Response {
    // Fails only when it is set already.
    let _ = any_spawner::Executor::init_tokio();
    render_app_async(move || view! { <Document executor=executor.clone() /> })(request).await
}

#[component]
fn Document(executor: Executor) -> impl IntoView {
    let nonce = use_nonce().map(|nonce| nonce.to_string()).unwrap_or_default();
    let response = expect_context::<ResponseOptions>();
    response.insert_header(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if let Ok(policy) = content_security_policy(&nonce).try_into() {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
    provide_context(StatusSetter::new(move |status| {
        response.set_status(StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR));
    }));

    // The chosen theme is set before the first paint, long before the WASM could do it.
    let theme = "document.documentElement.dataset.theme = localStorage.theme ?? 'system'";
    let start = format!("import start from '{}'; start({{ module_or_path: '{}' }})", SCRIPT.url, WASM.url);
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta
                    name="viewport"
                    content="width=device-width, initial-scale=1, interactive-widget=resizes-content"
                />
                <script nonce=nonce.clone() inner_html=theme></script>
                <link rel="stylesheet" href=STYLESHEET.url />
                <link rel="icon" href=ICON.url />
                <link rel="modulepreload" href=SCRIPT.url />
                <script type="module" nonce=nonce inner_html=start></script>
                <MetaTags />
            </head>
            <body>
                <App executor />
            </body>
        </html>
    }
}

/// A second fence behind the sanitiser: text from a model or a repository can neither run nor load anything.
fn content_security_policy(nonce: &str) -> String {
    format!(
        "default-src 'self'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
}
