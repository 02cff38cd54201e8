//! Telling a decision, and mere thanks, from words for an agent. Where in doubt, they are words.

const YES: [&str; 11] =
    ["approve", "approved", "yes", "lgtm", "ship", "merge", "👍", "✅", ":+1:", ":thumbsup:", ":white_check_mark:"];
const NO: [&str; 6] = ["reject", "rejected", "no", "👎", ":-1:", ":thumbsdown:"];
/// Words that ask for nothing.
const COURTESIES: &str = "thanks thank you thx ty very much a lot ok okay great nice good cool perfect awesome fine \
    excellent job work well done got it noted cheers please looks sounds to me go ahead danke merci gracias grazie \
    obrigado obrigada спасибо 谢谢 ありがとう";

pub(super) enum Verdict {
    Yes,
    Always,
    No(Option<String>),
}

impl Verdict {
    pub(super) fn of(text: &str) -> Option<Self> {
        let mut words = substance(text);
        words.retain(|word| !is_emoji(word) || YES.contains(&&**word) || NO.contains(&&**word));
        let are_all = |known: &[&str]| !words.is_empty() && words.iter().all(|word| known.contains(&&**word));
        let (first, rest) = text.trim().split_once(is_mark).unwrap_or_default();
        match words.as_slice() {
            _ if text.contains('?') && !first.eq_ignore_ascii_case("reject") => None,
            _ if are_all(&YES) => Some(Self::Yes),
            _ if are_all(&NO) => Some(Self::No(None)),
            [approve, always] if approve == "approve" && always == "always" => Some(Self::Always),
            _ => first.eq_ignore_ascii_case("reject").then(|| Self::No(Some(rest.trim_start_matches(is_mark).into()))),
        }
    }
}

/// A reply of these alone must not set an agent to work.
pub(super) fn is_courtesy(text: &str) -> bool {
    substance(text).iter().all(|word| is_emoji(word))
}

/// Its words and emoji in lower case, without the courtesies.
fn substance(text: &str) -> Vec<String> {
    let is_tint = |c: char| c == '\u{fe0f}' || ('🏻'..='🏿').contains(&c);
    let text = text.to_lowercase().replace(is_tint, "").replace("::", ": :");
    let words = text.split_whitespace().map(|word| if is_emoji(word) { word } else { word.trim_matches(is_mark) });
    words.filter(|&word| COURTESIES.split_whitespace().all(|courtesy| courtesy != word)).map(Into::into).collect()
}

/// Or any other sign. Slack spells emoji as `:name:`.
fn is_emoji(word: &str) -> bool {
    !word.contains(char::is_alphanumeric) || (word.starts_with(':') && word.ends_with(':'))
}

fn is_mark(c: char) -> bool {
    c.is_whitespace() || ".,:;!".contains(c)
}
