//! Checking a program's settings, and trying it out while a person waits.

use std::time::Duration;

use async_trait::async_trait;
use muster_domain::Error;
use muster_domain::money::Tab;
use muster_domain::programs::{Login, Program, ProgramProbe};
use muster_domain::workspaces::RepositoryProbe;
use muster_workbench::{Command, SandboxError};
use tokio::time::timeout;

use super::session::sandboxed;
use super::{Event, Fault, Session, Workplace};
use crate::Crew;
use crate::halt::Halt;

const ANSWER_DEADLINE: Duration = Duration::from_secs(90);

#[async_trait]
impl ProgramProbe for Crew {
    fn check(&self, program: &Program, login: &Login) -> muster_domain::Result<Vec<String>> {
        self.workbench.sandbox().check(&sandboxed(program, login, Command::new(""))).map_err(
            |problem| match problem {
                SandboxError::InvalidFolder { .. } => Error::invalid("folders", problem.to_string()),
                SandboxError::InvalidScript => Error::invalid("command", problem.to_string()),
                SandboxError::InvalidVariable { .. } => {
                    Error::invalid("login", format!("{problem} A file starts with ~/."))
                }
                _ => Error::invalid("login", problem.to_string()),
            },
        )?;
        program.hosts.iter().map(|host| self.check_host(host).map_err(|why| Error::invalid("hosts", why))).collect()
    }

    async fn try_out(&self, program: &Program, tab: Tab) -> Result<(), String> {
        let nowhere = Workplace { checkout: None, command: Command::new(""), tools: &[] };
        let mut session = Session::start(self, program.clone(), tab, nowhere).await.map_err(Halt::into_reason)?;
        session.prompt("This is a connection test. Use no tool, and reply with the word OK.".into(), &[]);
        let silent = || Fault::Broken(format!("gave no answer in {} seconds", ANSWER_DEADLINE.as_secs()));
        let outcome = match timeout(ANSWER_DEADLINE, answer(&mut session)).await.unwrap_or_else(|_| Err(silent())) {
            Ok(()) => Ok(()),
            Err(fault) => Err(format!("{} {}", program.name, session.account_of(&fault).await)),
        };
        session.end().await;
        outcome
    }
}

async fn answer(session: &mut Session) -> Result<(), Fault> {
    let mut has_spoken = false;
    loop {
        match session.next().await {
            Event::Text(_) => has_spoken = true,
            Event::Cost(total) => {
                session
                    .tab
                    .charge(total)
                    .await
                    .map_err(|error| Fault::Broken(format!("could not be charged: {error}")))?;
            }
            Event::Ended(Ok(_)) if !has_spoken => return Err(Fault::Broken("ended its turn without a word".into())),
            Event::Ended(ended) => return ended.map(drop),
            _ => {}
        }
    }
}
