//! Files that people share, and the three steps in which the bot uploads one.

use axum::body::Bytes;
use serde_json::{Value, json};

use super::App;
use super::ids::{self, TEAM, read_file};
use super::messages::read_text;
use super::methods::{chat, error, require};
use crate::chat::FileKind;
use crate::chat::api::{Answer, Fault, Refusal};
use crate::chat::call::{Call, Loose};
use crate::chat::ledger::Ledger;
use crate::chat::service::{merged, now};
use crate::{File, Sent};

pub(super) struct Upload {
    name: String,
    length: i64,
    bytes: Option<Bytes>,
}

impl App {
    pub(super) fn begin_upload(&mut self, ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
        let (name, length) = (parameters["filename"].text(), parameters["length"].integer().unwrap_or_default());
        require(!name.is_empty() && length > 0, "invalid_arguments: filename and length are required")?;
        let id = ledger.next_id();
        self.uploads.insert(id, Upload { name: name.into(), length, bytes: None });
        Ok(json!({ "upload_url": format!("{}/upload/{}", ledger.origin, ids::file(id)), "file_id": ids::file(id) }))
    }

    /// The bytes come bare or in a form.
    pub(super) fn take_upload(&mut self, call: &Call) -> Result<(), Refusal> {
        let upload = call.path.strip_prefix("/upload/").and_then(|file| self.uploads.get_mut(&read_file(file)?));
        let upload = upload.ok_or_else(|| Fault::new(404, 0, "not_found"))?;
        let bytes = call.files().next().map_or(&call.body, |file| &file.bytes);
        Fault::new(400, 0, "length_mismatch").unless(bytes.len() as i64 == upload.length)?;
        upload.bytes = Some(bytes.clone());
        Ok(())
    }

    pub(super) fn complete_upload(&mut self, ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
        let (chat, listed) = (chat(ledger, &parameters["channel_id"])?, parameters["files"].unpacked());
        require(!listed.items().is_empty(), "invalid_arguments: files is required")?;
        let ids: Vec<_> = listed.items().iter().map(|file| read_file(file["id"].text()).unwrap_or_default()).collect();
        let uploaded = |id| {
            let upload = self.uploads.get(id)?;
            Some(File::document(&upload.name, "application/octet-stream", upload.bytes.clone()?))
        };
        let files = ids.iter().map(uploaded).collect::<Option<_>>().ok_or_else(|| error("file_not_found"))?;
        let comment = read_text(parameters["initial_comment"].text(), true);
        self.publish(ledger, chat, parameters, Sent { files, ..comment })?;
        self.uploads.retain(|id, _| !ids.contains(id));
        Ok(json!({ "files": listed }))
    }
}

pub(super) fn download(ledger: &Ledger, call: &Call) -> Result<Answer, Refusal> {
    let id = call.segments().get(1).and_then(|file| read_file(file.split_once('-')?.1));
    let file = id.and_then(|id| ledger.files.get(&id)).ok_or_else(|| Fault::new(404, 0, "not_found"))?;
    Ok(Answer::File(recorded(file)))
}

pub(super) fn shown(ledger: &Ledger, id: i64, file: &File) -> Value {
    assert!(file.kind != FileKind::Sticker, "Slack has no stickers");
    let (file, id) = (recorded(file), ids::file(id));
    let folder = format!("{}/files-pri/{TEAM}-{id}", ledger.origin);
    let shown = json!({
        "id": id, "created": now(), "name": file.name, "title": file.name, "mimetype": file.mime,
        "filetype": file.extension(), "pretty_type": file.extension().to_uppercase(), "size": file.bytes.len(),
        "mode": "hosted", "editable": false, "is_external": false, "external_type": "", "is_public": false,
        "public_url_shared": false, "display_as_bot": false, "username": "", "channels": [], "groups": [],
        "url_private": format!("{folder}/file"), "url_private_download": format!("{folder}/download/file"),
        "permalink": format!("https://made-up.slack.example/files/{id}"),
    });
    merged(shown, if file.kind == FileKind::Voice { json!({ "subtype": "slack_audio" }) } else { Value::Null })
}

fn recorded(file: &File) -> File {
    match file.kind {
        FileKind::Voice => File { name: "audio_message.m4a".into(), mime: "audio/mp4".into(), ..file.clone() },
        _ => file.clone(),
    }
}
