/// The text around a mention of the bot, as it would read without. "@bot: approve 4" is then a command.
pub(crate) fn cut_out(before: &str, after: &str) -> String {
    let after = if before.trim().is_empty() { after.trim_start_matches([':', ',']) } else { after };
    format!("{}{after}", before.trim_end_matches(' ')).trim().into()
}

/// The text without the first of these spellings of the bot's mention, if it has one.
pub(crate) fn without(text: &str, spellings: &[String]) -> Option<String> {
    spellings.iter().find_map(|mention| text.split_once(mention.as_str())).map(|(before, after)| cut_out(before, after))
}
