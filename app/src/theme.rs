//! Light or dark.

use leptos::prelude::*;

/// `system`, `light` or `dark`. Empty until the browser has read its stored choice.
#[derive(Clone, Copy, Default)]
pub struct Theme(pub RwSignal<String>);
