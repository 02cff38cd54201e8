//! Answering a program that asks before it acts, by the rules that hold for a model's calls.
//!
//! Safety does not rest on its asking: the sandbox holds either way.

use muster_domain::runs::Step;
use muster_domain::{abridge, approvals};
use muster_workbench::{HostPattern, Network, Policy};
use serde_json::json;

use super::follow::{Cause, Follower};
use crate::acp::{Event, Permission, Wish};
use crate::halt::Halt;
use crate::tools::ExecuteCommand;

/// A URL in any other command is most often just text.
const DOWNLOADERS: [&str; 3] = ["curl", "wget", "clone"];
/// In the sandbox, these are its own.
const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
const TITLE_CHARS: usize = 200;

enum Verdict {
    Allowed,
    /// With these hosts, for as long as the tool runs.
    Granted(Policy),
    NotInRole,
    /// It is told these words.
    Refused(String),
}

impl Follower<'_, '_> {
    pub(super) async fn decide(&mut self, asked: Permission) -> Result<(), Halt> {
        if self.interrupted.is_some() {
            return Ok(());
        }
        self.runner.unblock().await?;
        let verdict = match self.judge(&asked.wish).await {
            Ok(verdict) => verdict,
            Err(halt) => {
                self.stay.session.put_back(Event::Permission(asked));
                return Err(halt);
            }
        };
        match verdict {
            Verdict::Allowed => {}
            Verdict::Granted(policy) => {
                self.stay.granted.insert(asked.tool, policy);
                self.stay.session.open_hosts(self.stay.granted.values());
            }
            Verdict::NotInRole => {
                self.refuse();
                let words = format!(
                    "in this stage your role may not do that ({}). Go on without it.",
                    abridge(&asked.title, TITLE_CHARS)
                );
                return self.runner.remind(&words, "keeps asking to do what its role may not");
            }
            Verdict::Refused(words) => {
                self.refuse();
                self.runner.transcript.note(Step::prompt(format!("Not allowed: {}\n\n{words}", asked.title)));
                return Ok(());
            }
        }
        // It fails only if the program has gone, which ends its turn.
        _ = asked.allow.send(());
        Ok(())
    }

    /// A plain no has no room for a reason, and some programs take it for the end of their work. So the turn is
    /// cancelled, and the next prompt says why.
    fn refuse(&mut self) {
        self.note_text();
        self.interrupt(Cause::Message);
    }

    async fn judge(&self, wish: &Wish) -> Result<Verdict, Halt> {
        let downloads =
            |command: &str| command.split(|c: char| !c.is_alphanumeric()).any(|it| DOWNLOADERS.contains(&it));
        match wish {
            Wish::Edit if !self.assignment.may_edit => Ok(Verdict::NotInRole),
            Wish::Run(_) | Wish::Fetch(_) if !self.assignment.may_execute => Ok(Verdict::NotInRole),
            Wish::Run(command) if downloads(command) => self.judge_hosts(command).await,
            Wish::Fetch(url) => self.judge_hosts(&format!("Fetch {url}")).await,
            Wish::Look | Wish::Edit | Wish::Run(_) => Ok(Verdict::Allowed),
        }
    }

    /// Halts the task to ask about the hosts of its URLs, unless those are the program's or the workspace's.
    async fn judge_hosts(&self, command: &str) -> Result<Verdict, Halt> {
        let Some(site) = self.assignment.site else { return Ok(Verdict::NotInRole) };
        let with_network = |hosts: Vec<String>| {
            serde_json::from_value::<ExecuteCommand>(json!({ "command": command, "network": true, "hosts": hosts }))
                .map_err(muster_domain::Error::internal)
        };
        let named = match with_network(Vec::new())?.hosts() {
            Ok(named) => named.unwrap_or_default(),
            Err(problem) => return Ok(Verdict::Refused(problem)),
        };
        let own = self.stay.session.program.hosts.iter().map(String::as_str).chain(LOOPBACK);
        let own: Vec<HostPattern> = own.filter_map(|host| host.parse().ok()).collect();
        let others = named.iter().filter(|host| !own.iter().any(|own| own.includes(host)));
        let others: Vec<_> = others.map(ToString::to_string).collect();
        if others.is_empty() {
            return Ok(Verdict::Allowed);
        }

        // The key names the command rather than its place in the run, so that the next process finds the answer too.
        let (lease, key) = (self.runner.lease, format!("program:{}:{command}", self.stay.run));
        let permitted = site.permit(with_network(others)?, key.clone()).await?;
        if let Some(used) = approvals::decided(lease.db(), site.task, &key).await? {
            lease.write(async move |tx| approvals::carry_over(&tx, used.id, String::new(), None).await).await?;
        }
        Ok(match permitted.map(|command| command.network) {
            Ok(Network::Proxied(policy)) => Verdict::Granted(policy),
            Ok(Network::None) => Verdict::Allowed,
            Err(words) => Verdict::Refused(words),
        })
    }
}
