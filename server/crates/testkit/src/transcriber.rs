//! OpenAI's transcription endpoint, which hears the words of a [`File::voice`].

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::json;

use crate::chat::call::{Call, Loose};
use crate::wait::Watched;
use crate::{File, Loopback};

const FORMATS: [&str; 10] = ["flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "oga", "ogg", "wav", "webm"];
const MAX_BYTES: usize = 25 << 20;

pub struct Transcriber {
    server: Loopback,
    record: Watched<Record>,
}

#[derive(Default)]
struct Record {
    heard: Vec<String>,
    refusals: Vec<String>,
}

impl Transcriber {
    /// The only key that is accepted.
    pub const KEY: &str = "made-up-transcription-key";
    /// The only model that is known.
    pub const MODEL: &str = "scripted-ears";

    pub async fn start() -> Self {
        let record = Watched::default();
        let router = Router::new().route("/v1/audio/transcriptions", post(answer)).with_state(record.clone());
        Self { server: Loopback::serve(router).await, record }
    }

    /// The value for `TRANSCRIPTION_BASE_URL`.
    pub fn url(&self) -> String {
        format!("{}/v1", self.server.url())
    }

    /// The words of each recording so far.
    pub fn heard(&self) -> Vec<String> {
        self.record.read(|record| record.heard.clone())
    }

    pub fn refusals(&self) -> Vec<String> {
        self.record.read(|record| record.refusals.clone())
    }
}

async fn answer(State(record): State<Watched<Record>>, call: Call) -> Response {
    match transcribe(&call) {
        Ok(words) => {
            record.change(|record| record.heard.push(words.into()));
            match call.parameters["response_format"].text() {
                "text" => format!("{words}\n").into_response(),
                _ => Json(json!({ "text": words })).into_response(),
            }
        }
        Err((status, message)) => {
            record.change(|record| record.refusals.push(message.into()));
            let error = json!({ "message": message, "type": "invalid_request_error", "param": null, "code": null });
            (status, Json(json!({ "error": error }))).into_response()
        }
    }
}

fn transcribe(call: &Call) -> Result<&str, (StatusCode, &'static str)> {
    let file = call.file("file");
    let is_known = |file: &File| FORMATS.contains(&file.extension().to_lowercase().as_str());
    match file {
        _ if call.bearer() != Some(Transcriber::KEY) => Err((StatusCode::UNAUTHORIZED, "Incorrect API key provided.")),
        _ if call.parameters["model"] != Transcriber::MODEL => {
            Err((StatusCode::NOT_FOUND, "The model does not exist."))
        }
        None => Err((StatusCode::BAD_REQUEST, "The multipart form has no file.")),
        Some(file) if file.bytes.len() > MAX_BYTES => Err((StatusCode::PAYLOAD_TOO_LARGE, "The file is too large.")),
        Some(file) if !is_known(file) => Err((StatusCode::BAD_REQUEST, "Invalid file format.")),
        Some(file) if is_silent_wav(&file.bytes) => Ok(""),
        Some(file) => file.spoken_words().ok_or((StatusCode::BAD_REQUEST, "The audio file could not be decoded.")),
    }
}

/// With both of its lengths right, and longer than the tenth of a second that OpenAI asks for.
fn is_silent_wav(bytes: &[u8]) -> bool {
    let Some((header, sound)) = bytes.split_first_chunk::<44>() else { return false };
    let number = |at: usize| u32::from_le_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]) as usize;
    let is_wav =
        header.starts_with(b"RIFF") && header[8..].starts_with(b"WAVEfmt ") && header[36..].starts_with(b"data");
    is_wav && (number(4), number(40)) == (bytes.len() - 8, sound.len()) && sound.len() * 10 > number(28)
}
