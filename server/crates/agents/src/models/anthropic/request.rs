use std::borrow::Cow;

use muster_domain::chats::files::Picture;
use muster_domain::models::Provider;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::models::Request;
use crate::models::transcript::{Lazy, Replay, Round, as_object, base64, non_blank, rounds};

const CACHE: CacheControl = CacheControl::Ephemeral;

pub(in crate::models) fn body(model: &str, request: Request<'_>) -> serde_json::Result<Vec<u8>> {
    let tools = request.tools.iter();
    serde_json::to_vec(&Body {
        model,
        max_tokens: request.max_tokens,
        stream: true,
        cache_control: CACHE,
        system: non_blank(request.system).map(|text| [Block::Text { text: text.into(), cache_control: Some(CACHE) }]),
        tools: tools
            .map(|tool| Tool { name: &tool.name, description: &tool.description, input_schema: &tool.parameters })
            .collect(),
        messages: Lazy(|| {
            rounds(request.steps).enumerate().flat_map(|(number, round)| messages(number, round, request.pictures))
        }),
    })
}

fn messages<'a>(number: usize, round: Round<'a>, pictures: &'a [Picture]) -> impl Iterator<Item = Message<'a>> {
    let replay = round.replay(Provider::Anthropic);
    // Other providers' ids may repeat from turn to turn or hold characters that this API refuses.
    let rebuilt = matches!(replay, Some(Replay::Rebuilt { .. }));
    let id = |index, own| if rebuilt { Cow::Owned(format!("call_{number}_{index}")) } else { Cow::Borrowed(own) };

    let said = replay.map(|replay| match replay {
        Replay::Raw(blocks) => Message::Assistant { content: Content::Raw(blocks) },
        Replay::Rebuilt { text, calls } => {
            let calls = calls.iter().enumerate().map(|(index, call)| Block::ToolUse {
                id: id(index, call.id.as_str()),
                name: &call.name,
                input: as_object(&call.arguments).map_or_else(|| Input::Empty(Map::new()), Input::Written),
            });
            Message::Assistant { content: Content::Blocks(text.map(Block::text).into_iter().chain(calls).collect()) }
        }
    });
    let results = round.outcomes().enumerate().map(|(index, outcome)| Block::ToolResult {
        tool_use_id: id(index, outcome.call.id.as_str()),
        content: outcome.output,
        is_error: outcome.failed,
    });
    let prompts = round.prompts(pictures).flat_map(|(text, pictures)| {
        let image = |picture: &'a Picture| Block::Image {
            source: Source::Base64 { media_type: &picture.media_type, data: base64(picture) },
        };
        pictures.into_iter().map(image).chain([Block::text(text)])
    });
    let content: Vec<_> = results.chain(prompts).collect();
    said.into_iter().chain((!content.is_empty()).then_some(Message::User { content }))
}

#[derive(Serialize)]
struct Body<'a, M> {
    model: &'a str,
    max_tokens: u32,
    stream: bool,
    /// Marks the end of the transcript from outside, so that no message changes from one request to the next.
    cache_control: CacheControl,
    /// Has a mark of its own, which lets other runs of the same role share it and the tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Block<'a>; 1]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: M,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CacheControl {
    Ephemeral,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    User { content: Vec<Block<'a>> },
    Assistant { content: Content<'a> },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Raw(&'a Value),
    Blocks(Vec<Block<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: Cow<'a, str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheControl>,
    },
    Image {
        source: Source<'a>,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: &'a str,
        input: Input<'a>,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        content: &'a str,
        is_error: bool,
    },
}

impl<'a> Block<'a> {
    fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text { text: text.into(), cache_control: None }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Input<'a> {
    Written(&'a RawValue),
    Empty(Map<String, Value>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Source<'a> {
    Base64 { media_type: &'a str, data: String },
}
