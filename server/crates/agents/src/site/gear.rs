//! What a workspace's commands run with.

use std::collections::BTreeMap;

use muster_domain::WorkspaceId;
use muster_domain::workspaces::supplies::{self, Supply, SupplyKind};
use muster_domain::workspaces::{Gate, USUAL_DEADLINE, hosts};
use muster_workbench::{Command, Confinement, HostPattern, Hosts, Network, Policy};
use secrecy::SecretString;

use crate::Crew;
use crate::halt::Halt;

#[derive(Default)]
pub(crate) struct Gear {
    /// The sandbox does not work on this machine, so nothing may run without a person's word.
    pub(super) unconfined: bool,
    /// Those that commands may reach without asking.
    pub(super) allowed: Vec<HostPattern>,
    private: Vec<HostPattern>,
    variables: BTreeMap<String, SecretString>,
    files: BTreeMap<String, SecretString>,
}

impl Gear {
    /// Read for each command, so that what a person has revoked is gone at once.
    pub(crate) async fn of(crew: &Crew, workspace: WorkspaceId) -> Result<Self, Halt> {
        let (supplies, hosts) =
            tokio::try_join!(supplies::unsealed(&crew.store, workspace), hosts::list(crew.store.db(), workspace))?;
        let patterns = |private_only: bool| {
            hosts
                .iter()
                .filter(|host| host.private || !private_only)
                .filter_map(|host| host.pattern.parse().ok())
                .collect()
        };
        let unconfined = crew.prove_sandbox().await.is_err();
        let gear = Self { unconfined, allowed: patterns(false), private: patterns(true), ..Self::default() };
        Ok(supplies.into_iter().fold(gear, Self::with))
    }

    pub(crate) fn with(mut self, Supply { kind, name, value }: Supply) -> Self {
        match kind {
            SupplyKind::Variable => self.variables.insert(name, value),
            SupplyKind::File => self.files.insert(name, value),
        };
        self
    }

    /// Without the network.
    pub(crate) fn command(&self, script: &str) -> Command {
        let confinement = if self.unconfined { Confinement::Unconfined } else { Confinement::Sandboxed };
        let (variables, files) = (self.variables.clone(), self.files.clone());
        Command { deadline: USUAL_DEADLINE, variables, files, confinement, ..Command::new(script) }
    }

    pub(crate) fn check(&self, gate: &Gate) -> Command {
        Command { deadline: gate.deadline, ..self.command(&gate.command) }
    }

    pub(crate) fn setup(&self, script: &str) -> Command {
        Command { network: self.network(Hosts::Any), ..self.command(script) }
    }

    pub(super) fn network(&self, hosts: Hosts) -> Network {
        Network::Proxied(Policy { hosts, private: self.private.clone() })
    }
}
