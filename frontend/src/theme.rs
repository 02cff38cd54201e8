//! Keeps the chosen theme in this browser. The page's head reads it before the first paint.

use leptos::prelude::*;
use muster_app::Theme;

pub(crate) fn stored() -> Theme {
    let theme = Theme::default();
    Effect::new(move |_| {
        let (root, choice) = (document().document_element()?, theme.0.get());
        if choice.is_empty() {
            theme.0.set(root.get_attribute("data-theme")?);
            return None;
        }
        root.set_attribute("data-theme", &choice).ok()?;
        window().local_storage().ok()??.set_item("theme", &choice).ok()
    });
    theme
}
