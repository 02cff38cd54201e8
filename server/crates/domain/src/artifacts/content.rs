//! What kind of thing a file is.

use std::borrow::Cow;
use std::path::Path;

use sea_orm::entity::prelude::*;

/// Those that every browser shows.
const IMAGES: [&str; 7] = ["avif", "gif", "jpeg", "jpg", "png", "svg", "webp"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Kind {
    Code,
    Markdown,
    Json,
    Csv,
    Image,
    Text,
    Binary,
}

impl Kind {
    /// By the file's ending, unless it is plainly no text.
    pub(super) fn of(path: &str, bytes: &[u8]) -> Self {
        let ending = Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match ending.as_str() {
            image if IMAGES.contains(&image) => Self::Image,
            _ if ending == "pdf" || text(bytes).contains('\0') => Self::Binary,
            "md" | "markdown" => Self::Markdown,
            "json" => Self::Json,
            "csv" | "tsv" => Self::Csv,
            "" | "txt" | "log" => Self::Text,
            _ => Self::Code,
        }
    }

    pub fn is_text(self) -> bool {
        !matches!(self, Self::Image | Self::Binary)
    }

    /// What a browser is told that it is. No text is ever called HTML or script.
    pub fn media_type(self, path: &str) -> &'static str {
        let guess = mime_guess::from_path(path).first_raw();
        match self {
            Self::Image => guess.unwrap_or("application/octet-stream"),
            Self::Binary => guess.filter(|&guess| guess == "application/pdf").unwrap_or("application/octet-stream"),
            Self::Markdown => "text/markdown",
            Self::Json => "application/json",
            Self::Csv => "text/csv",
            Self::Code | Self::Text => "text/plain",
        }
    }
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
