//! The client's side of ACP, version 1.

mod frames;
mod updates;

use std::path::PathBuf;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    CancelNotification, ContentBlock, ImageContent, Implementation, InitializeRequest, McpServer, McpServerStdio,
    NewSessionRequest, PermissionOption, PermissionOptionKind, PromptRequest, RequestPermissionOutcome,
    RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome, SessionId, SetSessionModeRequest,
    StopReason,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, Client, ConnectTo, Error, ErrorCode, UntypedMessage, is_connection_terminated, is_incoming_transport_closed,
    on_receive_request,
};
use base64::prelude::{BASE64_STANDARD, Engine};
pub(super) use frames::Secrets;
use frames::{Broken, Intake};
use muster_domain::abridge;
use muster_domain::chats::files::Picture;
use muster_domain::runs::Stop;
use serde_json::Value;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use updates::Tools;

use super::tool_server::NAME;
use super::{Call, Event, Fault};

/// ACP's code for a quota that is used up, and HTTP's, which some programs pass on.
const USAGE_LIMIT_CODES: [i32; 2] = [-32003, 429];
/// What Claude and Gemini call the mode in which they ask for permission, rather than decide for themselves.
const ASKING_MODE: &str = "default";
const QUOTED_CHARS: usize = 600;

/// One session with one program. Dropping it closes the program's input.
pub(super) struct Connection {
    agent: ConnectionTo<Agent>,
    session: SessionId,
    sees_pictures: bool,
    events: mpsc::Sender<Event>,
    broken: Broken,
    tasks: JoinSet<()>,
}

impl Connection {
    /// `tools` is the command that serves Muster's over MCP.
    pub(super) async fn open(
        streams: (ChildStdin, ChildStdout),
        secrets: Secrets,
        (calls, events): (mpsc::Receiver<Call>, mpsc::Sender<Event>),
        cwd: PathBuf,
        tools: (PathBuf, Vec<String>),
    ) -> Result<Self, Fault> {
        let ((connected, agent), broken, mut tasks) = (oneshot::channel(), Broken::default(), JoinSet::new());
        let under_way = Tools::default();
        let intake =
            Intake { secrets, tools: under_way.clone(), calls, events: events.clone(), broken: broken.clone() };
        tasks.spawn(listen(frames::over(streams, intake), under_way, events.clone(), connected));
        let agent = agent.await.map_err(|_| Fault::Gone)?;

        let hello = InitializeRequest::new(ProtocolVersion::V1)
            .client_info(Implementation::new(NAME, env!("CARGO_PKG_VERSION")));
        let answer = agent.send_request(hello).block_task().await.map_err(|error| fault(error, &broken))?;
        if answer.protocol_version != ProtocolVersion::V1 {
            return Err(Fault::Broken("does not speak version 1 of ACP".into()));
        }
        let tools = McpServer::Stdio(McpServerStdio::new(NAME, tools.0).args(tools.1));
        let session = agent
            .send_request(NewSessionRequest::new(cwd).mcp_servers(vec![tools]))
            .block_task()
            .await
            .map_err(|error| fault(error, &broken))?;
        let offers_asking = session.modes.is_some_and(|modes| {
            modes.current_mode_id.0.as_ref() != ASKING_MODE
                && modes.available_modes.iter().any(|mode| mode.id.0.as_ref() == ASKING_MODE)
        });
        if offers_asking {
            let ask = SetSessionModeRequest::new(session.session_id.clone(), ASKING_MODE);
            agent.send_request(ask).block_task().await.map_err(|error| fault(error, &broken))?;
        }
        let sees_pictures = answer.agent_capabilities.prompt_capabilities.image;
        Ok(Self { agent, session: session.session_id, sees_pictures, events, broken, tasks })
    }

    /// Begins a turn, which always comes to an [`Event::Ended`].
    pub(super) fn prompt(&mut self, text: String, pictures: &[Picture]) {
        let shown = pictures.iter().filter(|_| self.sees_pictures).map(|picture| {
            ContentBlock::Image(ImageContent::new(BASE64_STANDARD.encode(&picture.bytes), &picture.media_type))
        });
        let prompt = PromptRequest::new(self.session.clone(), [text.into()].into_iter().chain(shown).collect());
        let (answer, events) = (self.agent.send_request(prompt).block_task(), self.events.clone());
        let broken = self.broken.clone();
        self.tasks.spawn(async move {
            let ended = answer.await.map(|answer| stop(answer.stop_reason)).map_err(|error| fault(error, &broken));
            drop(events.send(Event::Ended(ended)).await);
        });
    }

    pub(super) fn cancel(&self) {
        // It fails only if the program has gone, which ends its turn too.
        drop(self.agent.send_notification(CancelNotification::new(self.session.clone())));
    }
}

/// Takes the program's requests and answers, until its output closes.
async fn listen(
    frames: impl ConnectTo<Client> + 'static,
    tools: Tools,
    events: mpsc::Sender<Event>,
    connected: oneshot::Sender<ConnectionTo<Agent>>,
) {
    let client = Client
        .v1()
        .on_receive_request(
            async move |request: RequestPermissionRequest,
                        responder: Responder<RequestPermissionResponse>,
                        agent: ConnectionTo<Agent>| {
                let ((allow, allowed), options) = (oneshot::channel(), request.options);
                drop(events.send(Event::Permission(tools.permission(request.tool_call, allow))).await);
                agent.spawn(async move { responder.respond(choice(&options, allowed.await.is_ok())) })
            },
            on_receive_request!(),
        )
        // Left alone, a request that names a session would wait for a handler for ever.
        .on_receive_request(
            async |_: UntypedMessage, responder: Responder, _agent: ConnectionTo<Agent>| {
                responder.respond_with_error(Error::method_not_found())
            },
            on_receive_request!(),
        );
    let listening = client.connect_with(frames, async move |agent: ConnectionTo<Agent>| {
        drop(connected.send(agent.clone()));
        agent.incoming_closed().await;
        Ok(())
    });
    // Whoever waits for an answer hears of a failure.
    drop(listening.await);
}

/// Never "always", which would keep Muster from being asked again.
fn choice(options: &[PermissionOption], allowed: bool) -> RequestPermissionResponse {
    RequestPermissionResponse::new(
        match options.iter().find(|it| allowed && it.kind == PermissionOptionKind::AllowOnce) {
            Some(option) => {
                RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
            }
            None => RequestPermissionOutcome::Cancelled,
        },
    )
}

fn stop(reason: StopReason) -> Option<Stop> {
    match reason {
        StopReason::Cancelled => None,
        StopReason::MaxTokens | StopReason::MaxTurnRequests => Some(Stop::CutOff),
        StopReason::Refusal => Some(Stop::Refused),
        _ => Some(Stop::Finished),
    }
}

fn fault(error: Error, broken: &Broken) -> Fault {
    if is_incoming_transport_closed(&error) || is_connection_terminated(&error) {
        return broken.get().cloned().map_or(Fault::Gone, Fault::Broken);
    }
    let data = error.data.unwrap_or_default();
    let details = [&data, &data["details"], &data["message"]].into_iter().find_map(Value::as_str);
    let words = format!("{} {}", error.message, details.unwrap_or_default()).replace('\0', "");
    let words = abridge(words.trim(), QUOTED_CHARS);
    match error.code {
        ErrorCode::AUTH_REQUIRED => Fault::NotSignedIn(words),
        code if USAGE_LIMIT_CODES.contains(&code.value()) => {
            Fault::UsageLimit(words, data["resetsAt"].as_str().and_then(|time| time.parse().ok()))
        }
        _ => Fault::Failed(words),
    }
}
