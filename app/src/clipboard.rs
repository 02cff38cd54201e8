//! Copying. `navigator.clipboard` is missing on a server without HTTPS, so this selects the text and has that copied.

use leptos::{
    prelude::document,
    wasm_bindgen::{JsCast, JsValue},
    web_sys::js_sys::{Function, Reflect},
};

/// The text of the element with this id. Returns whether the browser obliged.
pub(crate) fn copy(id: &str) -> bool {
    let copied = || {
        let selection = call(&document(), "getSelection", &JsValue::UNDEFINED)?;
        call(&selection, "selectAllChildren", &document().get_element_by_id(id)?.into())?;
        call(&document(), "execCommand", &"copy".into())?.as_bool()
    };
    copied() == Some(true)
}

fn call(object: &JsValue, method: &str, argument: &JsValue) -> Option<JsValue> {
    Reflect::get(object, &method.into()).ok()?.unchecked_into::<Function>().call1(object, argument).ok()
}
