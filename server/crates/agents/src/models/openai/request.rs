use std::borrow::Cow;

use muster_domain::chats::files::Picture;
use muster_domain::models::Provider;
use muster_domain::runs::ToolCall;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::models::Request;
use crate::models::transcript::{Lazy, Replay, Round, as_object, base64, non_blank, rounds};

pub(in crate::models) fn body(model: &str, request: Request<'_>, first_party: bool) -> serde_json::Result<Vec<u8>> {
    let system = || non_blank(request.system).map(|content| Message::System { content });
    let tools = request.tools.iter().map(|tool| Tool::Function {
        function: Signature { name: &tool.name, description: &tool.description, parameters: &tool.parameters },
    });
    serde_json::to_vec(&Body {
        model,
        max_completion_tokens: first_party.then_some(request.max_tokens),
        max_tokens: (!first_party).then_some(request.max_tokens),
        stream: true,
        stream_options: StreamOptions { include_usage: true },
        tools: tools.collect(),
        messages: Lazy(|| {
            system().into_iter().chain(rounds(request.steps).flat_map(|round| messages(round, request.pictures)))
        }),
    })
}

fn messages<'a>(round: Round<'a>, pictures: &'a [Picture]) -> impl Iterator<Item = Message<'a>> {
    let said = round.replay(Provider::OpenAi).map(|replay| match replay {
        Replay::Raw(message) => Message::Raw(message),
        Replay::Rebuilt { text, calls } => {
            Message::Assistant { content: text, tool_calls: calls.iter().map(Call::rebuilt).collect() }
        }
    });
    let results =
        round.outcomes().map(|outcome| Message::Tool { tool_call_id: &outcome.call.id, content: outcome.output });
    let prompts = round.prompts(pictures).map(|(text, pictures)| {
        let image = |picture: &&Picture| Part::ImageUrl {
            image_url: Link { url: format!("data:{};base64,{}", picture.media_type, base64(picture)) },
        };
        // Servers without vision may know nothing but plain text.
        let content = match pictures.is_empty() {
            true => Content::Text(text),
            false => Content::Parts(pictures.iter().map(image).chain([Part::Text { text }]).collect()),
        };
        Message::User { content }
    });
    said.into_iter().chain(results).chain(prompts)
}

#[derive(Serialize)]
struct Body<'a, M> {
    model: &'a str,
    /// OpenAI's reasoning models refuse `max_tokens`, which is all that some other servers know.
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: M,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Tool<'a> {
    Function { function: Signature<'a> },
}

#[derive(Serialize)]
struct Signature<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
    #[serde(untagged)]
    Raw(&'a Value),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: Cow<'a, str> },
    ImageUrl { image_url: Link },
}

#[derive(Serialize)]
struct Link {
    url: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Call<'a> {
    Function { id: &'a str, function: Invocation<'a> },
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    arguments: &'a str,
}

impl<'a> Call<'a> {
    fn rebuilt(call: &'a ToolCall) -> Self {
        let arguments = as_object(&call.arguments).map_or("{}", RawValue::get);
        Self::Function { id: &call.id, function: Invocation { name: &call.name, arguments } }
    }
}
