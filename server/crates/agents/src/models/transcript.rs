//! Arranges steps the way that every provider wants them.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use muster_domain::chats::files::Picture;
use muster_domain::models::Provider;
use muster_domain::runs::{Step, ToolCall, Turn};
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

const UNSEEN: &str = "[A picture came with this, which you cannot see. Say so if it matters.]";

/// A model's turn and all that it was told before its next.
#[derive(Clone, Copy)]
pub(super) struct Round<'a> {
    /// Missing before the model's first turn.
    turn: Option<&'a Turn>,
    steps: &'a [Step],
}

/// How a turn goes back to a provider.
pub(super) enum Replay<'a> {
    Raw(&'a Value),
    /// There is no record in this provider's format.
    Rebuilt {
        text: Option<&'a str>,
        calls: &'a [ToolCall],
    },
}

/// A call with its result.
pub(super) struct Outcome<'a> {
    pub call: &'a ToolCall,
    pub output: &'a str,
    pub failed: bool,
}

/// Serialises as an array, without collecting the items first.
pub(super) struct Lazy<F>(pub F);

pub(super) fn rounds(steps: &[Step]) -> impl Iterator<Item = Round<'_>> {
    steps.chunk_by(|_, next| !matches!(next, Step::Turn(_))).map(|steps| match steps {
        [Step::Turn(turn), steps @ ..] => Round { turn: Some(turn), steps },
        _ => Round { turn: None, steps },
    })
}

impl<'a> Round<'a> {
    /// Nothing for a turn that said nothing, since servers refuse an empty message.
    pub(super) fn replay(self, provider: Provider) -> Option<Replay<'a>> {
        let turn = self.turn?;
        if turn.provider == provider && !turn.raw.is_null() {
            return Some(Replay::Raw(&turn.raw));
        }
        let text = non_blank(&turn.text);
        (text.is_some() || !turn.calls.is_empty()).then_some(Replay::Rebuilt { text, calls: &turn.calls })
    }

    /// Exactly one for each call. They go before any prompt, even one that arrived earlier.
    pub(super) fn outcomes(self) -> impl Iterator<Item = Outcome<'a>> {
        self.turn.into_iter().flat_map(|turn| &turn.calls).map(move |call| {
            let result = self.steps.iter().find_map(|step| match step {
                Step::Result(result) if result.call_id == call.id => Some(result),
                _ => None,
            });
            match result {
                Some(result) => {
                    Outcome { call, output: non_blank(&result.output).unwrap_or("(no output)"), failed: result.failed }
                }
                None => Outcome { call, output: "This call has no recorded result.", failed: true },
            }
        })
    }

    /// Each with those of its pictures that are at hand.
    pub(super) fn prompts(self, at_hand: &'a [Picture]) -> impl Iterator<Item = (Cow<'a, str>, Vec<&'a Picture>)> {
        self.steps.iter().filter_map(Step::as_prompt).map(move |prompt| {
            let text = non_blank(&prompt.text).unwrap_or("(empty message)");
            let shown: Vec<_> = prompt.pictures().filter_map(|id| at_hand.iter().find(|it| it.id == id)).collect();
            let lacks_some = shown.len() < prompt.pictures().count();
            (if lacks_some { format!("{text}\n\n{UNSEEN}").into() } else { text.into() }, shown)
        })
    }
}

pub(super) fn base64(picture: &Picture) -> String {
    BASE64_STANDARD.encode(&picture.bytes)
}

pub(super) fn non_blank(text: &str) -> Option<&str> {
    (!text.trim().is_empty()).then_some(text)
}

/// A call's arguments, if they are a JSON object. Servers refuse a history that holds anything else.
pub(super) fn as_object(arguments: &str) -> Option<&RawValue> {
    serde_json::from_str::<&RawValue>(arguments).ok().filter(|json| json.get().starts_with('{'))
}

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
