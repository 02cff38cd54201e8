//! Reading what a client prefers from `Accept` and `Accept-Encoding`.

use axum::http::{HeaderMap, HeaderName};

/// The `q` of the first of `names` that the header lists. Zero is a refusal.
pub(crate) fn weight(headers: &HeaderMap, header: HeaderName, names: &[&str]) -> Option<f32> {
    let lines = headers.get_all(header);
    let choices = || lines.iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(','));
    names.iter().find_map(|name| {
        choices().find_map(|choice| {
            let mut parts = choice.split(';').map(str::trim);
            parts.next().filter(|listed| listed.eq_ignore_ascii_case(name))?;
            let given = parts.find_map(|part| part.strip_prefix(['q', 'Q'])?.strip_prefix('='));
            Some(given.map_or(1.0, |given| given.parse().unwrap_or_default()))
        })
    })
}
