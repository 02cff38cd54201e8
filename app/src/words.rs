//! Numbers as a person reads them.

/// `1 file`, `3 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `950 tokens`, `12.4k tokens`, `3M tokens`.
pub(crate) fn tokens(tokens: f64) -> String {
    format!("{} tokens", rounded(tokens))
}

/// `950`, `12.4k`, `3M`.
pub(crate) fn rounded(number: f64) -> String {
    let number = number as i64;
    let (unit, suffix) = match number {
        ..1_000 => return number.to_string(),
        1_000..1_000_000 => (1_000, "k"),
        _ => (1_000_000, "M"),
    };
    match (number / unit, number % unit / (unit / 10)) {
        (whole, 0) => format!("{whole}{suffix}"),
        (whole, tenths) => format!("{whole}.{tenths}{suffix}"),
    }
}

/// `$4.10`, and `$0.0042` for what would round to nothing.
pub(crate) fn dollars(dollars: f64) -> String {
    if dollars > 0.0 && dollars < 0.01 { format!("${dollars:.4}") } else { format!("${dollars:.2}") }
}

/// `40 s`, `3 min`, `2 h`, `5 d`.
pub(crate) fn duration(seconds: i64) -> String {
    match seconds {
        ..1 => "under 1 s".into(),
        1..120 => format!("{seconds} s"),
        120..7_200 => format!("{} min", seconds / 60),
        7_200..172_800 => format!("{} h", seconds / 3_600),
        _ => format!("{} d", seconds / 86_400),
    }
}

/// `just now`, `3 min ago`, `in 5 d`.
pub(crate) fn relative(minutes_since: i64) -> String {
    let span = match minutes_since.abs() {
        0 => return "just now".into(),
        1 => "1 min".into(),
        minutes => duration(minutes * 60),
    };
    if minutes_since < 0 { format!("in {span}") } else { format!("{span} ago") }
}

pub(crate) fn short_commit(commit: &str) -> String {
    commit.chars().take(7).collect()
}

pub(crate) fn role(name: &str) -> String {
    match name {
        "pm" => "PM".into(),
        "devops" => "DevOps".into(),
        name => capitalised(name),
    }
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut word = word.to_owned();
    if let Some(initial) = word.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    word
}
