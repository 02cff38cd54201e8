//! Speech to text, by any server that has OpenAI's `audio/transcriptions`.

use std::time::Duration;

use muster_domain::Result;
use muster_domain::chats::settings::{Guide, Setting, SettingKind};
use reqwest::Method;
use reqwest::multipart::{Form, Part};
use secrecy::{ExposeSecret, SecretString};

use crate::fault::Fault;
use crate::http::{self, Http};
use crate::setup::{self, Setup, URL_RULE};

/// A server on a CPU may take as long as the note itself.
const PATIENCE: Duration = Duration::from_secs(300);
const DEFAULT_MODEL: &str = "whisper-1";
/// Half a second of silence: a WAV header for 8,000 bytes of 16-bit mono at 8 kHz.
const SILENCE_HEADER: &[u8] =
    b"RIFF\x64\x1f\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\x40\x1f\0\0";

const URL: Setting = Setting {
    name: "TRANSCRIPTION_BASE_URL",
    label: "Server",
    rule: URL_RULE,
    kind: SettingKind::Server,
    required: true,
};
const MODEL: Setting = Setting {
    name: "TRANSCRIPTION_MODEL",
    label: "Model",
    rule: "the server's id for the model, or left out for whisper-1",
    kind: SettingKind::Plain,
    required: false,
};
const KEY: Setting = Setting {
    name: "TRANSCRIPTION_API_KEY",
    label: "API key",
    rule: "the server's key, if it wants one",
    kind: SettingKind::Secret,
    required: false,
};

pub(crate) struct Transcriber {
    http: Http,
    model: String,
    key: Option<SecretString>,
}

pub(crate) fn guide() -> Guide {
    let steps = "Any server with OpenAI's `/audio/transcriptions` will do: `https://api.openai.com/v1`, or one on your \
        own machine. Its address usually ends in `/v1`. Voice notes are sent there, and no cap counts what that costs.";
    Guide { steps: steps.into(), settings: &[URL, MODEL, KEY] }
}

impl Transcriber {
    pub(crate) fn new(setup: &Setup) -> Result<Option<Self>> {
        let Some(url) = setup.read(&URL, setup::web_url)? else { return Ok(None) };
        let (model, key) = (setup.read(&MODEL, |id| Some(id.to_owned()))?, setup.read(&KEY, setup::token)?);
        let http = setup.http("The transcription server", url, key.clone());
        Ok(Some(Self { http, model: model.unwrap_or_else(|| DEFAULT_MODEL.into()), key }))
    }

    pub(crate) fn model(&self) -> &str {
        &self.model
    }

    pub(crate) async fn probe(&self) -> Result<String, Fault> {
        self.transcribe([SILENCE_HEADER, &[0; 8000]].concat(), Some("audio/wav")).await.map(|_| self.model.clone())
    }

    pub(crate) async fn transcribe(&self, audio: Vec<u8>, media_type: Option<&str>) -> Result<String, Fault> {
        let file = Part::bytes(audio).file_name(format!("voice.{}", ending(media_type.unwrap_or_default())));
        let form = Form::new().text("model", self.model.clone()).text("response_format", "json").part("file", file);
        let mut request = self.http.request(Method::POST, self.http.url(["audio", "transcriptions"])).await?;
        if let Some(key) = &self.key {
            request = request.bearer_auth(key.expose_secret());
        }
        let reply = self.http.exchange(request.multipart(form).timeout(PATIENCE)).await?;
        if reply.status.is_success() {
            return http::text(&self.http.json(&reply)?["text"]);
        }
        let said = self.http.json(&reply).ok().and_then(|answer| http::text(&answer["error"]["message"]).ok());
        let cause = format!(
            "The transcription server answered {}. {}",
            reply.status,
            self.http.quote(&said.unwrap_or_default())
        );
        Err(match reply.status.as_u16() {
            // Its complaint may repeat a part of the key.
            401 | 403 => Fault::Settings("The transcription server does not accept TRANSCRIPTION_API_KEY.".into()),
            429 | 500.. => Fault::Passing(cause),
            _ => Fault::Refused(cause),
        })
    }
}

/// OpenAI goes by the file's ending, and knows only a few. Telegram's own, `oga`, is not among them.
fn ending(media_type: &str) -> &'static str {
    let subtype = media_type.split(['/', ';']).nth(1).unwrap_or_default();
    match subtype.trim_start_matches("x-") {
        "mpeg" | "mp3" => "mp3",
        "mp4" | "m4a" | "aac" => "m4a",
        "wav" | "wave" => "wav",
        "webm" => "webm",
        "flac" => "flac",
        _ => "ogg",
    }
}
