//! Asking a person before a command gets the network, or runs without the sandbox.

use muster_domain::approvals::{self, Approval, ApprovalKind, MAX_COMMAND_CHARS, Permit};
use muster_workbench::{Command, Hosts};

use super::{Gear, Site};
use crate::halt::Halt;
use crate::tools::ExecuteCommand;

impl Site<'_> {
    /// The command that an agent has asked for, once it may run, or else why it may not. `key` names the call.
    pub(crate) async fn permit(&self, asked: ExecuteCommand, key: String) -> Result<Result<Command, String>, Halt> {
        let gear = Gear::of(self.crew, self.workspace).await?;
        let hosts = match asked.hosts() {
            Ok(hosts) => hosts,
            Err(problem) => return Ok(Err(problem)),
        };
        let mut command = asked.into_command(&gear);
        let allowed = hosts
            .as_ref()
            .is_none_or(|hosts| !hosts.is_empty() && hosts.iter().all(|host| gear.allowed.contains(host)));
        if gear.unconfined || !allowed {
            if command.script.chars().count() > MAX_COMMAND_CHARS {
                return Ok(Err(format!(
                    "A person has to read this command, so it may have {MAX_COMMAND_CHARS} characters at most."
                )));
            }
            let within = command.cwd.as_ref().map(|folder| format!("# In the folder {folder:?}\n")).unwrap_or_default();
            let permit = Permit {
                network: hosts.is_some(),
                hosts: hosts.iter().flatten().map(ToString::to_string).collect(),
                ..permit(&gear, ApprovalKind::Command, key, &(within + &command.script))
            };
            if let Some(refusal) = self.decision(permit).await?.refusal() {
                return Ok(Err(refusal));
            }
        }
        if let Some(hosts) = hosts {
            command.network = gear.network(if hosts.is_empty() {
                Hosts::Any
            } else {
                Hosts::Named([hosts, gear.allowed.clone()].concat())
            });
        }
        Ok(Ok(command))
    }

    /// For the server's own commands, which need leave only where the sandbox does not work.
    pub(crate) async fn leave_to_run(
        &self,
        gear: &Gear,
        kind: ApprovalKind,
        key: String,
        script: &str,
        commit: &str,
    ) -> Result<(), Halt> {
        if !gear.unconfined {
            return Ok(());
        }
        let approval = self.decision(Permit { commit: Some(commit.into()), ..permit(gear, kind, key, script) }).await?;
        let Some(refusal) = approval.refusal() else { return Ok(()) };
        // So that a retry asks again.
        self.lease
            .write(async move |tx| approvals::carry_over(&tx, approval.id, String::new(), approval.commit).await)
            .await?;
        Err(Halt::Person(refusal))
    }

    /// Halts the task to ask, if nobody has decided yet. An answer about the sandbox does not count outside it.
    pub(super) async fn decision(&self, permit: Permit) -> Result<Approval, Halt> {
        let decided = approvals::decided(self.lease.db(), self.task, &permit.key).await?;
        decided
            .filter(|approval| approval.unconfined || !permit.unconfined)
            .ok_or_else(|| Halt::Permit(Box::new(permit)))
    }
}

pub(super) fn permit(gear: &Gear, kind: ApprovalKind, key: String, command: &str) -> Permit {
    let (hosts, files, network) = (Vec::new(), Vec::new(), kind == ApprovalKind::Setup);
    Permit { kind, key, command: command.into(), network, hosts, unconfined: gear.unconfined, commit: None, files }
}
