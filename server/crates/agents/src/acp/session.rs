//! One process of a program, from its start to its end.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use muster_domain::Store;
use muster_domain::chats::files::Picture;
use muster_domain::money::Tab;
use muster_domain::programs::{Login, Program};
use muster_domain::runs::ToolSpec;
use muster_workbench::{Checkout, Command, Hosts, Network, Policy, Process, Started};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::fault::for_admin;
use super::protocol::{Connection, Secrets};
use super::{Event, Fault, tool_server};
use crate::Crew;
use crate::halt::Halt;

const START_DEADLINE: Duration = Duration::from_secs(90);
/// How long a program that is dismissed has to say what it has spent.
const LAST_WORDS: Duration = Duration::from_secs(3);
/// What a program said just before it began to wait may arrive this much later.
const STRAGGLING: Duration = Duration::from_secs(5);
const MAX_UNREAD: usize = 1000;

/// Dropping it kills the process. [`Self::end`] also collects what that has spent, and its renewed login.
pub(crate) struct Session {
    pub(crate) program: Program,
    pub(crate) tab: Tab,
    login: Login,
    store: Store,
    process: Process,
    connection: Connection,
    events: mpsc::Receiver<Event>,
    /// Come before `events`.
    unread: VecDeque<Event>,
    is_in_turn: bool,
    _serving_tools: JoinSet<()>,
}

/// Where a program works, and with what.
pub(crate) struct Workplace<'a> {
    /// Without one, an empty folder.
    pub(crate) checkout: Option<&'a Checkout>,
    /// Its access, variables and files.
    pub(crate) command: Command,
    pub(crate) tools: &'a [ToolSpec],
}

impl Session {
    /// A program never runs outside the sandbox, since nobody could be asked about each of its commands.
    pub(crate) async fn start(crew: &Crew, program: Program, tab: Tab, at: Workplace<'_>) -> Result<Self, Halt> {
        let unable = |cause: String| for_admin(format!("{} cannot start. {cause}", program.name));
        crew.prove_sandbox().await.map_err(|problem| unable(problem.to_string()))?;
        let login =
            Login::of(&crew.store, &program).map_err(|error| unable(format!("{error}. Enter its login again.")))?;
        let sandboxed = sandboxed(&program, &login, at.command);
        let started = match at.checkout {
            Some(checkout) => checkout.start(&sandboxed).await,
            None => crew.workbench.start(&sandboxed).await,
        };
        let Started { mut process, input, output, cwd, relay, calls } =
            started.map_err(|problem| unable(problem.to_string()))?;

        let ((sender, events), (caller, called)) = (mpsc::channel(MAX_UNREAD), mpsc::channel(1));
        let mut serving = JoinSet::new();
        serving.spawn(tool_server::serve(calls, at.tools, caller));
        let opening = Connection::open((input, output), Secrets::of(&login), (called, sender), cwd, relay);
        let silent = || Fault::Broken(format!("did not open a session in {} seconds", START_DEADLINE.as_secs()));
        match timeout(START_DEADLINE, opening).await.unwrap_or_else(|_| Err(silent())) {
            Ok(connection) => {
                let (store, unread) = (crew.store.clone(), VecDeque::new());
                Ok(Self {
                    program,
                    tab,
                    login,
                    store,
                    process,
                    connection,
                    events,
                    unread,
                    is_in_turn: false,
                    _serving_tools: serving,
                })
            }
            Err(fault) => {
                let account = fault.account(&mut process, &login).await;
                Err(fault.into_halt(format!("{} {account}", program.name)))
            }
        }
    }

    pub(crate) fn prompt(&mut self, text: String, pictures: &[Picture]) {
        self.is_in_turn = true;
        self.connection.prompt(text, pictures);
    }

    /// Asks it to end its turn.
    pub(crate) fn cancel(&self) {
        self.connection.cancel();
    }

    /// Safe to drop.
    pub(crate) async fn next(&mut self) -> Event {
        let event = match self.unread.pop_front() {
            Some(event) => event,
            None => self.receive().await,
        };
        self.is_in_turn &= !matches!(event, Event::Ended(_));
        event
    }

    /// For a request that has to wait for a person. It is the next event again.
    pub(crate) fn put_back(&mut self, event: Event) {
        self.unread.push_front(event);
    }

    /// Opens these to it, beside its own hosts, in place of any that were opened before.
    pub(crate) fn open_hosts<'a>(&self, granted: impl Iterator<Item = &'a Policy>) {
        let (mut named, mut private) = (Vec::new(), own_hosts(&self.program).private);
        for policy in granted {
            if let Hosts::Named(hosts) = &policy.hosts {
                named.extend(hosts.iter().cloned());
            }
            private.extend(policy.private.iter().cloned());
        }
        self.process.set_policy(Policy { hosts: Hosts::Named(named), private });
    }

    /// Stops the process, and says what went wrong in words that go on from the program's name.
    pub(crate) async fn account_of(&mut self, fault: &Fault) -> String {
        fault.account(&mut self.process, &self.login).await
    }

    /// Ends when the program goes on without the answer that was [put back](Self::put_back). Safe to drop.
    pub(super) async fn stops_waiting(&mut self) {
        let abandoned = match self.unread.front() {
            Some(Event::Call(call)) => call.abandoned.clone(),
            _ => CancellationToken::new(),
        };
        let since = Instant::now();
        while let Some(event) = abandoned.run_until_cancelled(self.receive()).await {
            let goes_on =
                matches!(event, Event::Ended(_)) || matches!(event, Event::Text(_) if since.elapsed() > STRAGGLING);
            self.unread.push_back(event);
            if goes_on || self.unread.len() >= MAX_UNREAD {
                return;
            }
        }
    }

    /// Returns once the process has gone.
    pub(crate) async fn end(mut self) {
        if self.is_in_turn {
            self.cancel();
        }
        let (deadline, mut cost) = (tokio::time::Instant::now() + LAST_WORDS, None);
        while self.is_in_turn
            && let Ok(event) = tokio::time::timeout_at(deadline, self.next()).await
        {
            if let Event::Cost(total) = event {
                cost = cost.max(Some(total));
            }
        }
        self.process.stop().await;
        let keep = async {
            self.tab.charge(cost.unwrap_or_default()).await?;
            for path in self.login.renewable() {
                if let Some(renewed) = self.process.login_file(path).await {
                    self.login.renew(&self.store, self.program.id, path, renewed).await?;
                }
            }
            muster_domain::Result::<()>::Ok(())
        };
        if let Err(error) = keep.await {
            tracing::error!(%error, program = self.program.name, "a program's cost or login could not be stored");
        }
    }

    async fn receive(&mut self) -> Event {
        self.events.recv().await.unwrap_or(Event::Ended(Err(Fault::Gone)))
    }
}

pub(super) fn sandboxed(program: &Program, login: &Login, mut command: Command) -> muster_workbench::Program {
    command.variables.extend(login.variables());
    muster_workbench::Program {
        command: Command { script: program.command.clone(), network: Network::Proxied(own_hosts(program)), ..command },
        login: login.files().collect(),
        folders: program.folders.iter().map(Into::into).collect(),
    }
}

fn own_hosts(program: &Program) -> Policy {
    Policy {
        hosts: Hosts::Named(Vec::new()),
        private: program.hosts.iter().filter_map(|host| host.parse().ok()).collect(),
    }
}
