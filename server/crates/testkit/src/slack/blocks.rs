//! Block Kit's rich text and buttons. Like the real one, it refuses a field that it does not know.

use serde_json::Value;

use super::methods::{error, require};
use crate::chat::Button;
use crate::chat::api::Refusal;
use crate::chat::call::{Loose, are_distinct, units};
use crate::{Ping, Sent};

const MAX_BLOCKS: usize = 50;
/// Not documented, but reported.
const MAX_TEXT: usize = 13_000;
const MAX_BUTTONS: usize = 25;
const MAX_LABEL: usize = 75;
const MAX_ACTION_ID: usize = 255;
const MAX_VALUE: usize = 2000;
const MAX_URL: usize = 3000;

pub(super) fn read(blocks: &[Value]) -> Result<Sent, Refusal> {
    require(blocks.len() <= MAX_BLOCKS, "invalid_blocks: no more than 50 items allowed")?;
    let mut read = Sent::saying("");
    for block in blocks {
        let elements = elements(block, &["type", "block_id", "elements"])?;
        match block["type"].text() {
            "rich_text" => elements.iter().try_for_each(|part| read_part(&mut read, part))?,
            "actions" => {
                check(elements.len() <= MAX_BUTTONS, "no more than 25 items allowed", block)?;
                let ids = elements.iter().filter_map(|button| button["action_id"].as_str());
                check(are_distinct(ids), "action_id already exists", block)?;
                read.buttons.extend(elements.iter().map(button).collect::<Result<Vec<_>, _>>()?);
            }
            _ => return Err(error("invalid_blocks: this fake knows only rich_text and actions")),
        }
    }
    require(units(&read.text) <= MAX_TEXT, "msg_blocks_too_long")?;
    Ok(read)
}

/// Each part starts on a line of its own.
fn read_part(read: &mut Sent, part: &Value) -> Result<(), Refusal> {
    let fields: &[_] = match part["type"].text() {
        "rich_text_section" => &["type", "elements"],
        "rich_text_quote" => &["type", "elements", "border"],
        "rich_text_preformatted" => &["type", "elements", "border", "language"],
        _ => return Err(invalid("unsupported type", part)),
    };
    if !read.text.is_empty() && !read.text.ends_with('\n') {
        read.text.push('\n');
    }
    let start = read.text.len();
    elements(part, fields)?.iter().try_for_each(|element| read_element(read, element))?;
    if part["type"] == "rich_text_preformatted" {
        read.code.push(read.text[start..].into());
    }
    Ok(())
}

fn read_element(read: &mut Sent, element: &Value) -> Result<(), Refusal> {
    let style = &element["style"];
    let are_flags = style.as_object().is_some_and(|style| style.values().all(Value::is_boolean));
    let is_known = style.has_only(&["bold", "italic", "strike", "code", "underline"]);
    check(element.get("style").is_none() || (are_flags && is_known), "invalid style", element)?;
    let (fields, needed): (&[_], _) = match element["type"].text() {
        "text" => (&["type", "style", "text"], "text"),
        "link" => (&["type", "style", "text", "url", "unsafe"], "url"),
        "user" => (&["type", "style", "user_id"], "user_id"),
        "usergroup" => (&["type", "style", "usergroup_id"], "usergroup_id"),
        "broadcast" => (&["type", "style", "range"], "range"),
        _ => return Err(invalid("unsupported type", element)),
    };
    check(element.has_only(fields), "invalid additional property", element)?;
    let value = element[needed].text();
    check(!value.is_empty(), "must be more than 0 characters", element)?;
    match needed {
        "text" | "url" => read.text.push_str(element["text"].as_str().unwrap_or(value)),
        "user_id" => read.pings.push(Ping::Person(value.into())),
        _ => read.pings.push(Ping::Crowd(value.into())),
    }
    Ok(())
}

fn button(button: &Value) -> Result<Button, Refusal> {
    let (label, fields) = (&button["text"], ["type", "text", "action_id", "value", "url", "style"]);
    let optional = |field, most| button.get(field).is_none_or(|value| value.fits(most));
    check(button["type"] == "button" && button.has_only(&fields), "not a button", button)?;
    check(label["type"] == "plain_text" && label["text"].fits(MAX_LABEL), "invalid text", button)?;
    let fits = optional("action_id", MAX_ACTION_ID) && optional("value", MAX_VALUE) && optional("url", MAX_URL);
    check(fits, "a field is empty or too long", button)?;
    check(button.get("style").is_none_or(|style| style == "primary" || style == "danger"), "invalid style", button)?;
    let [data, url] = ["value", "url"].map(|field| button[field].as_str().map(String::from));
    Ok(Button { label: label["text"].text().into(), data, url })
}

fn elements<'a>(parent: &'a Value, fields: &[&str]) -> Result<&'a [Value], Refusal> {
    check(parent.has_only(fields), "invalid additional property", parent)?;
    let elements = parent["elements"].items();
    check(!elements.is_empty(), "must provide at least 1 item", parent).map(|()| elements)
}

fn check(holds: bool, otherwise: &str, part: &Value) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(invalid(otherwise, part)) }
}

fn invalid(why: &str, part: &Value) -> Refusal {
    error(&format!("invalid_blocks: {why} in {:.200}", part.to_string()))
}
