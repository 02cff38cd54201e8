//! Snowflakes for the numbers that tests use. The first digit tells what one stands for, and none fits a float.

pub(super) const APPLICATION: &str = "900000000000000001";
pub(super) const BOT: &str = "900000000000000002";
pub(super) const GUILD: &str = "900000000000000003";
pub(super) const OTHER_BOT: &str = "900000000000000004";

const KIND: i64 = 100_000_000_000_000_000;
const THREADS: i64 = 1_000_000;

pub(super) fn user(id: i64) -> String {
    (KIND + id).to_string()
}

pub(super) fn read_user(id: &str) -> Option<i64> {
    read(id).filter(|(kind, _)| *kind == 1).map(|(_, user)| user)
}

/// A thread is a channel of its own.
pub(super) fn channel(chat: i64, thread: Option<i64>) -> String {
    let id = match (chat, thread) {
        (0.., None) => 2 * KIND + chat,
        (0.., Some(_)) => panic!("Discord has no threads in direct messages"),
        (_, None) => 3 * KIND - chat,
        (_, Some(thread)) => 4 * KIND - chat * THREADS + thread,
    };
    id.to_string()
}

pub(super) fn read_channel(id: &str) -> Option<(i64, Option<i64>)> {
    match read(id)? {
        (2, chat) => Some((chat, None)),
        (3, group) => Some((-group, None)),
        (4, both) => Some((-(both / THREADS), Some(both % THREADS))),
        _ => None,
    }
}

/// Also of an interaction or an attachment.
pub(super) fn message(id: i64) -> String {
    (5 * KIND + id).to_string()
}

pub(super) fn read_message(id: &str) -> Option<i64> {
    read(id).filter(|(kind, _)| *kind == 5).map(|(_, message)| message)
}

fn read(id: &str) -> Option<(i64, i64)> {
    id.parse().ok().map(|id: i64| (id / KIND, id % KIND))
}
