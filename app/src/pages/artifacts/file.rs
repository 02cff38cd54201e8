//! Choosing a file, and reading it in the browser.

use futures::channel::oneshot;
use leptos::{
    prelude::*,
    task::spawn_local,
    wasm_bindgen::{JsCast, closure::Closure},
};
use web_sys::{File, FileReader, HtmlInputElement};

use crate::components::Fields;

/// The field's name, which is that of the content in the API.
pub(super) const FIELD: &str = "base64";
const LARGEST: f64 = 10.0 * 1024.0 * 1024.0;

/// Hands the chosen file's content to `send`, or else marks the field.
pub(super) fn read(fields: Fields, send: Box<dyn FnOnce(String)>) {
    let Some(file) = chosen(fields) else { return fields.refuse(FIELD, "Choose a file.") };
    if file.size() > LARGEST {
        return fields.refuse(FIELD, "This file is larger than 10 MiB, which is the most that an artifact can hold.");
    }
    spawn_local(async move {
        match base64(&file).await {
            _ if fields.mutation.busy.is_disposed() => {}
            Some(content) => send(content),
            None => fields.refuse(FIELD, "This file could not be read. Choose it again."),
        }
    });
}

pub(super) fn chosen(fields: Fields) -> Option<File> {
    let input: HtmlInputElement = fields.element(FIELD)?;
    input.files()?.get(0)
}

async fn base64(file: &File) -> Option<String> {
    let (reader, (end, ended)) = (FileReader::new().ok()?, oneshot::channel());
    reader.set_onloadend(Some(Closure::once_into_js(move || _ = end.send(())).unchecked_ref()));
    reader.read_as_data_url(file).ok()?;
    ended.await.ok()?;
    // That of an empty file may lack its comma.
    let url = reader.result().ok()?.as_string()?;
    Some(url.rsplit_once(',').map_or("", |(_, content)| content).into())
}
