//! Slack's spelling of the numbers that tests use.

pub(super) const TEAM: &str = "T0MADEUP";
pub(super) const APP: &str = "A0MUSTER";
pub(super) const BOT: &str = "B0MUSTER";
pub(super) const BOT_USER: &str = "U0MUSTER";

const FIRST_SECOND: i64 = 1_800_000_000;
const MICROS: i64 = 1_000_000;

pub(super) fn user(id: i64) -> String {
    format!("U{id:08}")
}

pub(super) fn read_user(user: &str) -> Option<i64> {
    user.strip_prefix('U')?.parse().ok()
}

pub(super) fn channel(chat: i64) -> String {
    if chat < 0 { format!("C{:08}", -chat) } else { format!("D{chat:08}") }
}

pub(super) fn read_channel(channel: &str) -> Option<i64> {
    let number: i64 = channel.get(1..)?.parse().ok()?;
    [number, -number].into_iter().find(|&chat| self::channel(chat) == channel)
}

pub(super) fn channel_type(chat: i64) -> &'static str {
    if chat < 0 { "channel" } else { "im" }
}

pub(super) fn ts(id: i64) -> String {
    format!("{}.{:06}", FIRST_SECOND + id / MICROS, id % MICROS)
}

/// Only the exact spelling counts, trailing zeros and all.
pub(super) fn read_ts(text: &str) -> Option<i64> {
    let id = text.replace('.', "").parse::<i64>().ok()? - FIRST_SECOND * MICROS;
    (ts(id) == text).then_some(id)
}

pub(super) fn file(id: i64) -> String {
    format!("F{id:08}")
}

pub(super) fn read_file(file: &str) -> Option<i64> {
    file.strip_prefix('F')?.parse().ok()
}
