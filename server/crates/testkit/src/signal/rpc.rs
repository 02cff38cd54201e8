//! JSON-RPC, whose errors come with a 200.

use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Daemon, Signal, number, read_group_id, read_recipient, read_timestamp, timestamp, uuid};
use crate::chat::api::{Answer, Api, Fault, Refusal};
use crate::chat::call::{Call, Encoding, Loose};
use crate::chat::ledger::Ledger;
use crate::{File, Ping, SendFailure, Sent};

const USER_ERROR: i64 = -1;
const IO_ERROR: i64 = -3;
const RATE_LIMITED: i64 = -5;
const STYLES: [&str; 5] = ["BOLD", "ITALIC", "MONOSPACE", "SPOILER", "STRIKETHROUGH"];

/// What a person would read, given the parameters of `send`, or why it would be refused.
pub fn read(parameters: &Value) -> Result<Sent, String> {
    content(parameters).map_err(Refusal::reason)
}

impl Api for Daemon {
    fn admit(&self, ledger: &Ledger, call: &Call) -> Result<String, Refusal> {
        let is_own_host = ledger.origin.strip_prefix("http://") == Some(call.header("host"));
        Fault::new(421, 0, "The Host is not the address that the daemon is bound to").unless(is_own_host)?;
        match (call.method.as_str(), &call.segments()[..]) {
            ("GET", ["api", "v1", door @ ("check" | "events")]) => return Ok((*door).into()),
            ("POST", ["api", "v1", "rpc"]) => {}
            _ => return Err(Fault::new(404, 0, "Not found").into()),
        }
        Fault::new(415, 0, "Not JSON").unless(call.header("content-type").starts_with("application/json"))?;
        Fault::new(200, -32_700, "Parse error").unless(call.encoding == Encoding::Json)?;
        Fault::new(200, -32_600, "Invalid request").unless(call.parameters["jsonrpc"] == "2.0")?;
        Ok(call.parameters["method"].text().into())
    }

    fn answer(&mut self, ledger: &mut Ledger, method: &str, call: &Call) -> Result<Answer, Refusal> {
        let parameters = &call.parameters["params"];
        let result = match method {
            "check" => return Ok(Answer::Empty(StatusCode::OK)),
            "version" => json!({ "version": "0.14.6" }),
            _ if self.has_many_accounts && parameters["account"] != Signal::ACCOUNT => {
                return Err(Fault::new(200, -32_602, "Method requires valid account parameter").into());
            }
            "send" => self.send(ledger, parameters)?,
            "sendTyping" => {
                let chat = chat(ledger, parameters)?;
                _ = if parameters["stop"] == true { ledger.typing.remove(&chat) } else { ledger.typing.insert(chat) };
                outcome(chat, ledger.next_id())
            }
            "getAttachment" => {
                let id = parameters["id"].text().split_once('.').and_then(|(id, _)| id.parse().ok());
                let file = id.and_then(|id| ledger.files.get(&id));
                json!({ "data": file.ok_or_else(|| mistake("Could not find attachment with that ID"))?.base64() })
            }
            _ => return Err(Fault::new(200, -32_601, "Method not implemented").into()),
        };
        Ok(match call.parameters.get("id") {
            Some(id) => Answer::Json(json!({ "jsonrpc": "2.0", "result": result, "id": id })),
            None => Answer::Empty(StatusCode::CREATED),
        })
    }

    fn staged(failure: SendFailure) -> Fault {
        match failure {
            SendFailure::TooManyRequests { retry_after } => {
                Fault::new(200, RATE_LIMITED, "RATE_LIMIT_FAILURE").lasting(retry_after)
            }
            SendFailure::BadMarkup => Fault::new(200, USER_ERROR, "Invalid textStyle syntax"),
            SendFailure::Blocked => Fault::new(200, USER_ERROR, "UNREGISTERED_FAILURE"),
            SendFailure::ServerError => Fault::new(200, IO_ERROR, "NETWORK_FAILURE"),
        }
    }

    /// A send that reached nobody has each recipient's result in the error's data.
    fn error(call: &Call, fault: &Fault) -> Answer {
        if fault.status != 200 {
            return Answer::Empty(StatusCode::OK);
        }
        let mut error = json!({ "code": fault.code, "message": fault.reason, "data": null });
        if fault.reason.ends_with("_FAILURE") {
            let mut result = json!({ "recipientAddress": { "uuid": uuid(0), "number": null }, "type": fault.reason });
            if let Some(seconds) = fault.retry_after {
                result["retryAfterSeconds"] = seconds.into();
            }
            error["message"] = "Failed to send message".into();
            error["data"] = json!({ "response": { "results": [result], "timestamp": timestamp(0) } });
        }
        Answer::Json(json!({ "jsonrpc": "2.0", "error": error, "id": call.parameters["id"] }))
    }
}

impl Daemon {
    fn send(&mut self, ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
        let (chat, content) = (chat(ledger, parameters)?, content(parameters)?);
        let Some(target) = parameters["editTimestamp"].as_i64().map(read_timestamp) else {
            let reply_to = parameters["quoteTimestamp"].as_i64().map(read_timestamp);
            require(reply_to.is_none() || parameters["quoteAuthor"].is_string(), "Quote author parameter is missing")?;
            return Ok(outcome(chat, ledger.send(Sent { chat, reply_to, ..content })?.id));
        };
        // The real one sends such an edit, and every client drops it.
        let old = ledger.find(chat, *self.revisions.get(&target).unwrap_or(&target));
        let edited = old.ok_or_else(|| mistake("No message has that editTimestamp"))?.rewritten(content);
        let revision = ledger.next_id();
        self.revisions.insert(revision, ledger.edit(edited).id);
        Ok(outcome(chat, revision))
    }
}

fn chat(ledger: &Ledger, parameters: &Value) -> Result<i64, Refusal> {
    match (&list(parameters, "recipient")[..], &list(parameters, "groupId")[..]) {
        ([recipient], []) => read_recipient(recipient).ok_or_else(|| mistake("Invalid phone number")),
        ([], [id]) => {
            read_group_id(id).filter(|&chat| ledger.knows_chat(chat)).ok_or_else(|| mistake("Group not found"))
        }
        _ => Err(mistake("This fake takes exactly one recipient or group")),
    }
}

fn content(parameters: &Value) -> Result<Sent, Refusal> {
    let text = parameters["message"].text();
    let files = list(parameters, "attachment").into_iter().map(attachment).collect::<Option<Vec<_>>>();
    let files =
        files.ok_or_else(|| mistake("An attachment is not a data URI, and would be read from the daemon's disk"))?;
    require(!text.is_empty() || !files.is_empty(), "Sending empty message is not allowed")?;
    let (units, mut code) = (Vec::from_iter(text.encode_utf16()), Vec::new());
    for style in list(parameters, "textStyle") {
        let styled = range(&units, style).filter(|(_, style)| STYLES.contains(style));
        let (styled, style) = styled.ok_or_else(|| mistake(&format!("Invalid textStyle ({style})")))?;
        code.extend((style == "MONOSPACE" && styled.contains('\n')).then_some(styled));
    }
    let mentioned = list(parameters, "mention").into_iter().filter_map(|mention| range(&units, mention));
    let pings = mentioned.map(|(_, person)| Ping::Person(person.into())).collect();
    Ok(Sent { files, code, pings, ..Sent::saying(text) })
}

/// Reads `start:length:what`, which must cover whole characters of the text.
fn range<'a>(units: &[u16], range: &'a str) -> Option<(String, &'a str)> {
    let (start, rest) = range.split_once(':')?;
    let (length, what) = rest.split_once(':')?;
    let covered = units.get(start.parse().ok()?..)?.get(..length.parse().ok()?)?;
    Some((String::from_utf16(covered).ok()?, what))
}

/// Reads `data:TYPE;filename=NAME;base64,DATA`.
fn attachment(uri: &str) -> Option<File> {
    let (about, data) = uri.strip_prefix("data:")?.split_once(',')?;
    let mut about = about.strip_suffix(";base64")?.split(';');
    let mime = about.next().filter(|mime| mime.contains('/'))?;
    let name = about.find_map(|parameter| parameter.strip_prefix("filename=")).unwrap_or_default();
    Some(File::document(name, mime, BASE64_STANDARD.decode(data).ok()?))
}

/// A list may have its name in the plural, and one value may stand for it.
fn list<'a>(parameters: &'a Value, name: &str) -> Vec<&'a str> {
    let value = parameters.get(name).unwrap_or(&parameters[format!("{name}s")]);
    value.as_str().into_iter().chain(value.items().iter().map(Loose::text)).collect()
}

fn outcome(chat: i64, id: i64) -> Value {
    let recipient = json!({ "uuid": uuid(chat.abs()), "number": number(chat.abs()) });
    json!({ "timestamp": timestamp(id), "results": [{ "recipientAddress": recipient, "type": "SUCCESS" }] })
}

fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    Fault::new(200, USER_ERROR, otherwise).unless(holds)
}

fn mistake(reason: &str) -> Refusal {
    Fault::new(200, USER_ERROR, reason).into()
}
