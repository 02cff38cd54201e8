use std::fmt;

use axum::body::Bytes;
use base64::prelude::{BASE64_STANDARD, Engine};

/// A JPEG of one pixel.
const PIXEL: &str = "/9j/4AAQSkZJRgABAQEASABIAAD/2wBDAP//////////////////////////////////////////////////////////////////\
                     ////////////////////wgALCAABAAEBAREA/8QAFBABAAAAAAAAAAAAAAAAAAAAAP/aAAgBAQABPxA=";
/// A recording is this, followed by the words that are spoken.
const SOUND: &[u8] = b"OggS\0\x02";
const OVERSIZED_BYTES: usize = 90 << 20;

/// What a person or the bot attaches to a message.
#[derive(Clone, PartialEq)]
pub struct File {
    pub kind: FileKind,
    pub name: String,
    pub mime: String,
    pub bytes: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Document,
    Image,
    Voice,
    Sticker,
}

impl File {
    pub fn text(name: &str, content: &str) -> Self {
        Self::document(name, "text/plain", content.to_owned())
    }

    pub fn document(name: &str, mime: &str, bytes: impl Into<Bytes>) -> Self {
        Self { kind: FileKind::Document, name: name.into(), mime: mime.into(), bytes: bytes.into() }
    }

    pub fn image() -> Self {
        let bytes = BASE64_STANDARD.decode(PIXEL).expect("base64");
        Self { kind: FileKind::Image, ..Self::document("photo.jpg", "image/jpeg", bytes) }
    }

    /// A voice note in which the [`Transcriber`](crate::Transcriber) hears these words.
    pub fn voice(words: &str) -> Self {
        let bytes = [SOUND, words.as_bytes()].concat();
        Self { kind: FileKind::Voice, ..Self::document("voice-message.ogg", "audio/ogg", bytes) }
    }

    pub fn sticker() -> Self {
        Self { kind: FileKind::Sticker, ..Self::document("sticker.webp", "image/webp", &b"RIFF\x04\0\0\0WEBP"[..]) }
    }

    /// A document that people can send on every platform, and that no bot should want.
    pub fn oversized() -> Self {
        Self::document("backup.zip", "application/zip", vec![0; OVERSIZED_BYTES])
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    pub(crate) fn spoken_words(&self) -> Option<&str> {
        str::from_utf8(self.bytes.strip_prefix(SOUND)?).ok()
    }

    pub(crate) fn extension(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(_, extension)| extension)
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {} bytes)", self.name, self.mime, self.bytes.len())
    }
}
