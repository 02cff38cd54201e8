//! Limits on text from outside.

use sea_orm::{ActiveValue, Value};

use crate::{Error, Result};

/// A piece of text that someone supplies, and how long it may be.
pub(crate) struct Field {
    /// As the API names it.
    pub name: &'static str,
    /// As a sentence names it.
    pub label: &'static str,
    pub max_chars: usize,
}

impl Field {
    /// The text without the space around it, or `None` if that leaves nothing.
    pub fn optional(&self, text: Option<&str>) -> Result<Option<String>> {
        let text = text.unwrap_or_default().trim();
        if text.chars().nth(self.max_chars).is_some() {
            let message = format!("The {} is too long. The limit is {} characters.", self.label, self.max_chars);
            return Err(Error::Limit { field: self.name, message });
        }
        Ok(Some(text.to_owned()).filter(|text| !text.is_empty()))
    }

    pub fn required(&self, text: &str) -> Result<String> {
        self.optional(Some(text))?.ok_or_else(|| Error::invalid(self.name, format!("The {} is empty.", self.label)))
    }

    /// Blank text stays blank.
    pub fn or_empty(&self, text: &str) -> Result<String> {
        Ok(self.optional(Some(text))?.unwrap_or_default())
    }

    /// For names and titles, which end up in headers, commit subjects and lists.
    pub fn line(&self, text: &str) -> Result<String> {
        let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        self.required(&words.collect::<Vec<_>>().join(" "))
    }
}

/// Short words that things are sorted by: in lower case, in order, and each once.
pub(crate) fn tags(field: &Field, given: &[String]) -> Result<Vec<String>> {
    const MAX_TAGS: usize = 20;
    within_limit(field.name, given.len(), MAX_TAGS)?;
    let tags = given.iter().filter(|tag| !tag.trim().is_empty()).map(|tag| field.line(&tag.to_lowercase()));
    let mut tags = tags.collect::<Result<Vec<_>>>()?;
    tags.sort();
    tags.dedup();
    Ok(tags)
}

/// For a change: a column stays as it is unless something is given for it.
pub(crate) fn if_given<G, T: Into<Value>>(
    given: Option<G>,
    check: impl FnOnce(G) -> Result<T>,
) -> Result<ActiveValue<T>> {
    given.map_or(Ok(ActiveValue::NotSet), |given| check(given).map(ActiveValue::Set))
}

/// Refuses a list that is longer than anyone would write.
pub(crate) fn within_limit(field: &'static str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        return Err(Error::Limit { field, message: format!("{field} may list at most {limit}.") });
    }
    Ok(())
}

/// A branch's name by the rules of git-check-ref-format, also if it was given as a whole ref. Blank text names none.
pub(crate) fn branch(field: &'static str, text: Option<&str>) -> Result<Option<String>> {
    let Some(given) = Field { name: field, label: "branch", max_chars: 250 }.optional(text)? else { return Ok(None) };
    let name = given.strip_prefix("refs/heads/").unwrap_or(&given);
    let bad_part = |part: &str| part.is_empty() || part.starts_with('.') || part.ends_with(".lock");
    let bad = name.contains(|c: char| c.is_control() || " ~^:?*[\\".contains(c))
        || ["..", "@{"].iter().any(|sequence| name.contains(sequence))
        || name.split('/').any(bad_part)
        || name.starts_with('-')
        || name.ends_with('.')
        || matches!(name, "@" | "HEAD");
    if bad {
        Err(Error::invalid(field, format!("{name:?} cannot be the name of a branch.")))
    } else {
        Ok(Some(name.into()))
    }
}

/// The start of a text, with an ellipsis if there was more.
pub fn abridge(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Up to three of the names, the most alike first, as the end of a sentence about one that was not found.
pub(crate) fn nearest(typed: &str, names: impl IntoIterator<Item = String>) -> String {
    const OFFERED: usize = 3;
    let typed = abridge(typed, 100).to_lowercase();
    let mut names: Vec<_> =
        names.into_iter().map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name)).collect();
    names.sort_by(|one, other| other.0.total_cmp(&one.0).then_with(|| one.1.cmp(&other.1)));
    names.dedup_by(|one, other| one.1.eq_ignore_ascii_case(&other.1));
    let names: Vec<_> = names.into_iter().take(OFFERED).map(|(_, name)| name).collect();
    if names.is_empty() { String::new() } else { format!(" The nearest names are: {}.", names.join(", ")) }
}
