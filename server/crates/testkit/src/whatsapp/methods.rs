//! The Graph API. A fault is told by its code, and not by the HTTP status.

use serde_json::{Value, json};

use super::events::medium;
use super::{Business, VERSION, WhatsApp, read_wamid};
use crate::SendFailure;
use crate::chat::api::{Answer, Api, Fault, Refusal};
use crate::chat::call::{Call, Encoding, Loose};
use crate::chat::ledger::Ledger;
use crate::chat::service::merged;

const MAX_UPLOAD_BYTES: usize = 100 << 20;
/// The starts of the types that can be uploaded.
const MEDIA_TYPES: [&str; 17] = [
    "application/msword",
    "application/pdf",
    "application/vnd.ms-excel",
    "application/vnd.ms-powerpoint",
    "application/vnd.openxmlformats-officedocument.",
    "audio/aac",
    "audio/amr",
    "audio/mp4",
    "audio/mpeg",
    "audio/ogg",
    "audio/opus",
    "image/jpeg",
    "image/png",
    "image/webp",
    "text/plain",
    "video/3gpp",
    "video/mp4",
];

impl Api for Business {
    fn admit(&self, _: &Ledger, call: &Call) -> Result<String, Refusal> {
        Fault::new(401, 190, "Invalid OAuth access token").unless(call.bearer() == Some(WhatsApp::ACCESS_TOKEN))?;
        let method = match (call.method.as_str(), &call.segments()[..]) {
            ("GET", [VERSION, WhatsApp::PHONE_NUMBER_ID]) => "number",
            ("POST", [VERSION, WhatsApp::PHONE_NUMBER_ID, edge @ ("messages" | "media")]) => edge,
            ("GET", [VERSION, _]) => "medium",
            ("GET", ["whatsapp_business", "attachments", ""]) => "download",
            _ => return Err(no_such_object()),
        };
        Ok(method.into())
    }

    fn answer(&mut self, ledger: &mut Ledger, method: &str, call: &Call) -> Result<Answer, Refusal> {
        let parameters = &call.parameters;
        let file = |id: Option<i64>| id.and_then(|id| ledger.files.get_key_value(&id)).ok_or_else(no_such_object);
        let body = match method {
            "number" => json!({
                "id": WhatsApp::PHONE_NUMBER_ID, "display_phone_number": "+1 555-078-3881", "verified_name": "Muster",
                "quality_rating": "GREEN",
            }),
            "download" => return Ok(Answer::File(file(parameters["mid"].integer())?.1.clone())),
            "medium" => {
                let (&id, file) = file(call.segments()[1].parse().ok())?;
                let more = json!({ "messaging_product": "whatsapp", "file_size": file.bytes.len() });
                merged(medium(ledger, id, file), more)
            }
            _ if parameters["messaging_product"] != "whatsapp" => {
                return Err(invalid("The parameter messaging_product is required."));
            }
            "media" => upload(ledger, call)?,
            _ if call.encoding != Encoding::Json => return Err(invalid("This fake takes messages only as JSON.")),
            _ if parameters.get("status").is_some() => mark_read(ledger, parameters)?,
            _ => self.send(ledger, parameters)?,
        };
        Ok(Answer::Json(body))
    }

    fn staged(failure: SendFailure) -> Fault {
        match failure {
            SendFailure::TooManyRequests { .. } => Fault::new(400, 130_429, "Rate limit hit"),
            SendFailure::BadMarkup => Fault::new(400, 131_009, "Parameter value is not valid"),
            SendFailure::Blocked => Fault::new(400, 131_026, "Message undeliverable"),
            SendFailure::ServerError => Fault::new(500, 131_000, "Something went wrong"),
        }
    }

    fn error(_: &Call, Fault { code, reason, .. }: &Fault) -> Answer {
        Answer::Json(json!({ "error": {
            "message": format!("(#{code}) {reason}"), "type": "OAuthException", "code": code, "fbtrace_id": "AbC",
            "error_data": { "messaging_product": "whatsapp", "details": reason },
        } }))
    }
}

fn upload(ledger: &mut Ledger, call: &Call) -> Result<Value, Refusal> {
    let file = call.file("file").ok_or_else(|| invalid("The parameter file is required."))?;
    let is_known = MEDIA_TYPES.iter().any(|known| file.mime.starts_with(known));
    require(is_known, &format!("Param file must be a file of a supported type. Received '{}'.", file.mime))?;
    require((1..=MAX_UPLOAD_BYTES).contains(&file.bytes.len()), "The file is empty or too large.")?;
    Ok(json!({ "id": ledger.keep_file(file.clone()).to_string() }))
}

fn mark_read(ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
    require(parameters["status"] == "read", "Param status must be read.")?;
    let said = read_wamid(parameters["message_id"].text()).and_then(|id| ledger.said.get(&id));
    let &(chat, _) = said.ok_or_else(|| invalid("Param message_id is not the id of an incoming message."))?;
    if let Some(indicator) = parameters.get("typing_indicator") {
        require(indicator["type"] == "text", "Param typing_indicator['type'] must be text.")?;
        ledger.typing.insert(chat);
    }
    Ok(json!({ "success": true }))
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    Fault::new(400, 100, otherwise).unless(holds)
}

pub(super) fn invalid(reason: &str) -> Refusal {
    Fault::new(400, 100, reason).into()
}

fn no_such_object() -> Refusal {
    invalid("Unsupported request. The object does not exist.")
}
