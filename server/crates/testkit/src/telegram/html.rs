//! Telegram's HTML, held to the letter of its documentation: every `<`, `>` and `&` is markup or escaped.

/// Each tag, and the attributes that it may have.
const TAGS: &[(&str, &[&str])] = &[
    ("a", &["href"]),
    ("b", &[]),
    ("blockquote", &["expandable"]),
    ("code", &["class"]),
    ("del", &[]),
    ("em", &[]),
    ("i", &[]),
    ("ins", &[]),
    ("pre", &[]),
    ("s", &[]),
    ("span", &["class"]),
    ("strike", &[]),
    ("strong", &[]),
    ("tg-emoji", &["emoji-id"]),
    ("tg-spoiler", &[]),
    ("u", &[]),
];

/// The text that a person would read, or what is wrong with the markup.
pub fn read(html: &str) -> Result<String, String> {
    let mut pieces = html.split('<');
    let mut text = unescape(pieces.next().unwrap_or_default())?;
    let mut open = Vec::new();
    for piece in pieces {
        let (tag, after) = piece.split_once('>').ok_or("Unclosed start tag")?;
        match tag.strip_prefix('/') {
            Some(name) if open.pop() == Some(name) => {}
            Some(name) => return Err(format!("Unmatched end tag \"{name}\"")),
            None => open.push(start_tag(tag)?),
        }
        text.push_str(&unescape(after)?);
    }
    open.pop().map_or(Ok(text), |name| Err(format!("Can't find end tag corresponding to start tag \"{name}\"")))
}

fn start_tag(tag: &str) -> Result<&str, String> {
    let (name, mut rest) = tag.split_once(' ').unwrap_or((tag, ""));
    let known = TAGS.iter().find(|(known, _)| *known == name);
    let (_, attributes) = known.ok_or_else(|| format!("Unsupported start tag \"{name}\""))?;
    while !rest.is_empty() {
        let (attribute, after) = rest.split_at(rest.find(['=', ' ']).unwrap_or(rest.len()));
        if !attributes.contains(&attribute) {
            return Err(format!("Unexpected attribute \"{attribute}\" in the tag \"{name}\""));
        }
        rest = match after.strip_prefix('=') {
            Some(quoted) => {
                let value = quoted.strip_prefix('"').and_then(|quoted| quoted.split_once('"'));
                let (value, after) = value.ok_or("Unquoted attribute value")?;
                unescape(value)?;
                after.trim_start()
            }
            None => after.trim_start(),
        };
    }
    Ok(name)
}

fn unescape(escaped: &str) -> Result<String, String> {
    if escaped.contains('>') {
        return Err("Unescaped \">\"".into());
    }
    let mut pieces = escaped.split('&');
    let mut text = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (name, after) = piece.split_once(';').ok_or("Unescaped \"&\"")?;
        text.push(entity(name).ok_or_else(|| format!("Unsupported entity \"&{name};\""))?);
        text.push_str(after);
    }
    Ok(text)
}

fn entity(name: &str) -> Option<char> {
    match name {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        _ => match name.strip_prefix("#x") {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?),
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?),
        },
    }
}
