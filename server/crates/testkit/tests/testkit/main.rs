//! The fakes are as strict as they claim, so that a test which passes against them means something.

mod model;
mod repo;
mod telegram;

fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().expect("an HTTP client")
}
