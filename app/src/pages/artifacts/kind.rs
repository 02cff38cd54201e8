//! An artifact's kind and size, as a person reads them.

use cynic::Enum;
use icondata_lu::{LuBraces, LuCode, LuFile, LuFileText, LuImage, LuTable, LuType};

use crate::api::schema;

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum ArtifactKind {
    Code,
    Markdown,
    Json,
    Csv,
    Image,
    Text,
    Binary,
}

impl ArtifactKind {
    pub(super) const ALL: [Self; 7] =
        [Self::Code, Self::Markdown, Self::Json, Self::Csv, Self::Image, Self::Text, Self::Binary];

    pub(super) fn label(self) -> &'static str {
        self.look().0
    }

    /// Its name in an address.
    pub(super) fn key(self) -> String {
        self.label().to_ascii_lowercase()
    }

    pub(super) fn icon(self) -> icondata_core::Icon {
        self.look().1
    }

    pub(super) fn is_text(self) -> bool {
        !matches!(self, Self::Image | Self::Binary)
    }

    fn look(self) -> (&'static str, icondata_core::Icon) {
        match self {
            Self::Code => ("Code", LuCode),
            Self::Markdown => ("Markdown", LuFileText),
            Self::Json => ("JSON", LuBraces),
            Self::Csv => ("CSV", LuTable),
            Self::Image => ("Image", LuImage),
            Self::Text => ("Text", LuType),
            Self::Binary => ("Binary", LuFile),
        }
    }
}

/// `950 bytes`, `12.4 KiB`, `3.0 MiB`.
pub(super) fn size(bytes: i32) -> String {
    let (unit, name) = match bytes {
        ..1024 => return crate::words::count(bytes as usize, "byte"),
        1024..1_048_576 => (1024, "KiB"),
        _ => (1_048_576, "MiB"),
    };
    format!("{}.{} {name}", bytes / unit, bytes % unit * 10 / unit)
}
