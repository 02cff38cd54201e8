//! Lets a page choose the status of the response that it is rendered into.

use std::sync::Arc;

use leptos::prelude::*;

/// The server provides one as context. In the browser there is no response, and so no setter.
#[derive(Clone)]
pub struct StatusSetter(Arc<dyn Fn(u16) + Send + Sync>);

impl StatusSetter {
    pub fn new(set: impl Fn(u16) + Send + Sync + 'static) -> Self {
        Self(Arc::new(set))
    }
}

pub(crate) fn set_status(status: u16) {
    if let Some(StatusSetter(set)) = use_context() {
        set(status);
    }
}
