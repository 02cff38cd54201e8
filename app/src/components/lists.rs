//! Views that take in new data without being rebuilt, so that focus, typed text and opened rows stay.

use std::{any::Any, sync::Arc};

use leptos::prelude::*;

use super::Button;

/// An item without its type, so that the WASM holds one copy of all that keeps a list.
type Item = Arc<dyn Any + Send + Sync>;
type Find = Box<dyn Fn() -> Option<Item> + Send + Sync>;

/// One row for each item, which lives as long as its key is in the list.
pub(crate) fn each<T, I, V>(
    items: impl Fn() -> I + Send + Sync + 'static,
    key: fn(&T) -> String,
    row: impl Fn(Memo<T>) -> V + Send + Sync + 'static,
) -> AnyView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    I: IntoIterator<Item = T>,
    V: IntoView + 'static,
{
    let items = move || items().into_iter().map(|item| (key(&item), Arc::new(item) as Item)).collect();
    let row = move |find: Find| {
        let find = move || find()?.downcast::<T>().ok();
        let first = find()?;
        // A row can run once more after its item has left the list.
        Some(row(Memo::new(move |last| find().as_deref().or(last).unwrap_or(&first).clone())).into_any())
    };
    keyed(Box::new(items), Arc::new(row))
}

/// One view, which lives as long as there is a value.
pub(crate) fn when<T: Clone + PartialEq + Send + Sync + 'static, V: IntoView + 'static>(
    value: impl Fn() -> Option<T> + Send + Sync + 'static,
    view: impl Fn(Memo<T>) -> V + Send + Sync + 'static,
) -> AnyView {
    each(value, |_| String::new(), view)
}

/// A button that gives way to the next page of a list. That page follows the cursor, so the two never drift apart.
#[component]
pub(crate) fn More(
    #[prop(into)] after: Signal<Option<String>>,
    #[prop(default = "Show more")] label: &'static str,
    page: impl Fn(Memo<String>) -> AnyView + Send + Sync + 'static,
) -> impl IntoView {
    let asked = RwSignal::new(false);
    let offered = Memo::new(move |_| after.read().is_some() && !asked.get());
    let button = move || view! { <Button class="quiet more" on_click=move || asked.set(true)>{label}</Button> };
    (move || offered.get().then(button), when(move || after.get().filter(|_| asked.get()), page))
}

fn keyed(
    items: Box<dyn Fn() -> Vec<(String, Item)> + Send + Sync>,
    row: Arc<dyn Fn(Find) -> Option<AnyView> + Send + Sync>,
) -> AnyView {
    // Each row tells for itself whether its item has changed.
    let items = Memo::new_with_compare(move |_| items(), |_, _| true);
    let keys = move || items.read().iter().map(|(key, _)| key.clone()).collect::<Vec<_>>();
    let row = move |key: String| {
        let find = move || items.read().iter().find(|(other, _)| *other == key).map(|(_, item)| item.clone());
        untrack(|| row(Box::new(find)))
    };
    view! { <For each=keys key=String::clone children=row /> }.into_any()
}
