//! Calling a tool of an outside server. Like a command, such a call is announced first and never repeated.

use muster_domain::approvals::{self, Permit};
use muster_domain::runs::{Step, ToolCall};
use muster_domain::tasks::Stage;
use muster_domain::tool_servers::{self, Granted, ServerTool, ToolServer};
use muster_domain::{Tx, agents, pipeline};
use serde_json::{Map, Value};

use super::{Runner, Setting};
use crate::halt::Halt;
use crate::roles::Part;
use crate::tool_servers::Connection;
use crate::tools::Report;

pub(super) const CALL_INTERRUPTED: &str =
    "The call was interrupted, and was not made again. It may have had its effect, so check before you repeat it.";

/// A person has to read all of what they allow.
const MAX_ASKED_CHARS: usize = 10_000;

type Arguments = Map<String, Value>;

/// Why a call is not made.
enum Obstacle {
    /// The text is for the model.
    Refusal(String),
    Unreachable(Box<ToolServer>, String),
    Halt(Halt),
}

impl<E: Into<Halt>> From<E> for Obstacle {
    fn from(halt: E) -> Self {
        Self::Halt(halt.into())
    }
}

impl Runner<'_> {
    pub(super) fn is_for_outside(&self, call: &ToolCall) -> bool {
        ServerTool::goes_by(&call.name) && self.transcript.run().tools.iter().any(|tool| tool.name == call.name)
    }

    pub(super) async fn call_outside(&mut self, call: &ToolCall) -> Result<(), Halt> {
        self.transcript.save(self.lease).await?;
        let (report, trouble) = match self.get_ready(call).await {
            Ok((granted, connection, arguments)) => self.send(call, granted, connection, arguments).await?,
            Err(Obstacle::Refusal(reason)) => (Report::refusal(&call.name, reason), None),
            Err(Obstacle::Unreachable(server, problem)) => {
                let output = format!("The call was not made. {problem}");
                (Report::failure(format!("Could not reach {}", server.name), output), Some((*server, problem)))
            }
            Err(Obstacle::Halt(halt)) => return Err(halt),
        };
        self.note(call, report);
        let task = self.transcript.run().task_id;
        let record = async move |tx: Tx| {
            if let Some((server, problem)) = trouble {
                tool_servers::note_problem(&tx, server.id, &problem).await?;
            }
            let Some(task) = task else { return Ok(()) };
            pipeline::set_activity(&tx, task, None).await
        };
        Ok(self.transcript.save_with(self.lease, record).await?)
    }

    /// Leave is checked again after connecting, which takes time and may show that the tool has changed.
    async fn get_ready(&self, call: &ToolCall) -> Result<(Granted, Connection, Arguments), Obstacle> {
        let (pool, run) = (&self.crew.tool_servers, self.transcript.run().id);
        let arguments = arguments(&call.arguments).map_err(Obstacle::Refusal)?;
        loop {
            let Granted { server, .. } = self.leave_to_call(call, &arguments).await?;
            let connection = match pool.take(self.lease.store(), run, &server).await? {
                Ok(connection) => connection,
                Err(problem) => return Err(Obstacle::Unreachable(Box::new(server), problem)),
            };
            match self.leave_to_call(call, &arguments).await? {
                Granted { tool, .. } if !tool.listed => {
                    return Err(Obstacle::Refusal("Its server no longer has this tool.".into()));
                }
                granted if granted.server.revision() == server.revision() => {
                    return Ok((granted, connection, arguments));
                }
                _edited_meanwhile => {}
            }
        }
    }

    /// Halts the task to ask, if it has to. An answer holds for this call, to the tool and the server as they were.
    async fn leave_to_call(&self, call: &ToolCall, arguments: &Arguments) -> Result<Granted, Obstacle> {
        if self.lease.is_draining() {
            return Err(Halt::Draining.into());
        }
        let (db, refuse) = (self.lease.db(), |reason: &str| Err(Obstacle::Refusal(reason.into())));
        let task = if let Setting::Task { task, .. } = self.setting { Some(task) } else { None };
        let agent = agents::get(db, self.transcript.run().agent_id).await?;
        let part = match task {
            Some(task) => Part::judging(db, agent, task.stage).await?,
            None => Part::own(db, agent).await?,
        };
        let Some(granted) = tool_servers::find_granted(db, part.role.id, &call.name).await? else {
            return refuse("An admin has taken this tool from your role.");
        };
        let Granted { server, tool } = &granted;
        let Some(task) = task.filter(|task| task.stage != Stage::PlanApproval) else {
            return if tool.safe {
                Ok(granted)
            } else {
                refuse("This tool now needs an approval, which you cannot ask for.")
            };
        };
        let key = format!("{}:{}:{}", self.call_key("tool"), server.revision(), tool.revision());
        match approvals::decided(db, task.id, &key).await? {
            Some(decision) => decision.refusal().map_or(Ok(granted), |refusal| refuse(&refusal)),
            None if tool.safe => Ok(granted),
            None => {
                let shown = format!("{} {:#}", title(&granted), Value::from(arguments.clone()));
                if shown.chars().count() > MAX_ASKED_CHARS {
                    return refuse(&format!(
                        "A person has to read this call, so it may have {MAX_ASKED_CHARS} characters at most."
                    ));
                }
                Err(Halt::Permit(Box::new(Permit::tool(key, shown))).into())
            }
        }
    }

    /// Also gives what went wrong with the server, if anything did.
    async fn send(
        &mut self,
        call: &ToolCall,
        granted: Granted,
        connection: Connection,
        arguments: Arguments,
    ) -> Result<(Report, Option<(ToolServer, String)>), Halt> {
        let (run, task, title) = (self.transcript.run().id, self.transcript.run().task_id, title(&granted));
        let (activity, label, call_id) = (format!("Calling {title}"), format!("Called {title}"), call.id.clone());
        let announce = async move |tx: Tx| {
            if let Some(task) = task {
                pipeline::set_activity(&tx, task, Some(&activity)).await?;
            }
            Ok(Step::Intent { call_id })
        };
        self.transcript.append_with(self.lease, announce).await?;
        let Granted { server, tool } = granted;
        Ok(match connection.call(&tool.definition.name, arguments, server.timeout()).await {
            Ok((connection, answer)) => {
                self.crew.tool_servers.put_back(run, &server, connection);
                let report = Report::success(label, answer.text);
                (if answer.failed { report.failed() } else { report }, None)
            }
            Err(problem) => {
                let output = format!("{problem}\n\nThe call may have had its effect, so check before you repeat it.");
                (Report::failure(label, output), Some((server, problem)))
            }
        })
    }
}

/// Some model servers send nothing for a call without arguments.
fn arguments(json: &str) -> Result<Arguments, String> {
    serde_json::from_str(if json.trim().is_empty() { "{}" } else { json })
        .map_err(|error| format!("The arguments are not a JSON object: {error}."))
}

fn title(Granted { server, tool }: &Granted) -> String {
    format!("{}: {}", server.name, tool.definition.name)
}
