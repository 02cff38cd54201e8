//! The lines that pass between Muster and a program.

use std::io;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use agent_client_protocol::{Lines, RawJsonRpcMessage, TransportFrame};
use futures::{Sink, SinkExt, Stream, StreamExt, stream};
use muster_domain::abridge;
use muster_domain::programs::Login;
use secrecy::{ExposeSecret, SecretString};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead, FramedWrite, LinesCodec};

use super::updates::Tools;
use crate::acp::{Call, Event};

const MAX_FRAME_MEGABYTES: usize = 32;
const MAX_GARBLED: usize = 1000;
const GARBLED_SHOWN: usize = 3;
const QUOTED_CHARS: usize = 500;
/// Keys and tokens are at least this long, and the other words in a login file seldom are.
const MIN_SECRET_BYTES: usize = 32;
const HIDDEN: &str = "[hidden]";

/// Why Muster has stopped reading, in words that go on from the program's name.
pub(super) type Broken = Arc<OnceLock<String>>;

/// Where all that a program sends comes together, so that it keeps its order.
pub(super) struct Intake {
    pub(super) secrets: Secrets,
    pub(super) tools: Tools,
    /// They come by another way than its output, and must not overtake what it said before.
    pub(super) calls: mpsc::Receiver<Call>,
    pub(super) events: mpsc::Sender<Event>,
    pub(super) broken: Broken,
}

struct Reader {
    lines: FramedRead<ChildStdout, AnyDelimiterCodec>,
    intake: Intake,
    garbled: usize,
}

/// The tokens in a login. A command that prints one by accident must not put it in a transcript.
#[derive(Clone)]
pub(in crate::acp) struct Secrets(Vec<SecretString>);

impl Secrets {
    pub(in crate::acp) fn of(login: &Login) -> Self {
        let mut tokens = Vec::new();
        for (_, value) in login.variables().chain(login.files()) {
            let words = value.expose_secret().split(|c: char| !c.is_ascii_alphanumeric() && !"-._~+/".contains(c));
            tokens.extend(words.filter(|word| word.len() >= MIN_SECRET_BYTES).map(SecretString::from));
        }
        Self(tokens)
    }

    pub(in crate::acp) fn hide(&self, text: String) -> String {
        self.0.iter().fold(text, |text, token| text.replace(token.expose_secret(), HIDDEN))
    }
}

/// Only requests and answers are passed on. An update becomes an event, and so does a line that is no message, since
/// some programs log to their output.
pub(super) fn over(
    (input, output): (ChildStdin, ChildStdout),
    intake: Intake,
) -> Lines<impl Sink<String, Error = io::Error> + Send, impl Stream<Item = io::Result<String>> + Send> {
    let outgoing = SinkExt::<String>::sink_map_err(FramedWrite::new(input, LinesCodec::new()), io::Error::other);
    let codec = AnyDelimiterCodec::new_with_max_length(b"\n".to_vec(), Vec::new(), MAX_FRAME_MEGABYTES << 20);
    let reader = Reader { lines: FramedRead::new(output, codec), intake, garbled: 0 };
    Lines::new(outgoing, stream::unfold(reader, async |mut reader| Some((Ok(reader.next().await?), reader))))
}

impl Reader {
    /// It reads no further while Muster is behind, so a flood takes no memory.
    async fn next(&mut self) -> Option<String> {
        while self.garbled < MAX_GARBLED {
            let event = tokio::select! {
                biased;
                line = self.lines.next() => {
                    let Ok(line) = line? else {
                        return self.give_up(format!("sent a message of over {MAX_FRAME_MEGABYTES} MB"));
                    };
                    match self.sort(self.intake.secrets.hide(String::from_utf8_lossy(line.trim_ascii()).into())) {
                        ControlFlow::Break(message) => return self.intake.events.reserve().await.ok().map(|_| message),
                        ControlFlow::Continue(event) => event,
                    }
                }
                Some(call) = self.intake.calls.recv() => Some(Event::Call(call)),
            };
            if let Some(event) = event {
                self.intake.events.send(event).await.ok()?;
            }
        }
        self.give_up(format!("sent {MAX_GARBLED} lines that are not ACP"))
    }

    fn sort(&mut self, line: String) -> ControlFlow<String, Option<Event>> {
        match TransportFrame::parse_json(&line) {
            TransportFrame::Single(RawJsonRpcMessage::Notification(notification)) => {
                ControlFlow::Continue(self.intake.tools.event_of(notification))
            }
            TransportFrame::Single(_) => ControlFlow::Break(line),
            _ => {
                self.garbled += 1;
                let is_shown = self.garbled <= GARBLED_SHOWN && !line.is_empty();
                ControlFlow::Continue(is_shown.then(|| Event::Garbled(abridge(&line, QUOTED_CHARS).replace('\0', ""))))
            }
        }
    }

    fn give_up(&self, why: String) -> Option<String> {
        self.intake.broken.get_or_init(|| why);
        None
    }
}
