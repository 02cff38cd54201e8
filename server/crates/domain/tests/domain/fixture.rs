//! A fresh database with an owner and a workspace, and the moves that many tests need.

use std::time::Duration;

use muster_domain::agents::{self, Agent, NewAgent, Role};
use muster_domain::approvals::{self, Approval, Decision};
use muster_domain::chats::{self, Incoming, Origin, Platform, accounts};
use muster_domain::people::invitations::{self, NewInvitation};
use muster_domain::people::{self, Credentials};
use muster_domain::pipeline::{self, Finding, NewReview, Submission};
use muster_domain::receipts::{self, ChangedFile, CheckOutcome, Diff, FileChange, Verdict};
use muster_domain::runs::{self, NewRun, Subject, Transcript};
use muster_domain::tasks::{self, NewTask, Task, TaskChanges};
use muster_domain::workspaces::supplies::Supply;
use muster_domain::workspaces::{self, CheckRun, Inspection, NewWorkspace, Remote, RepositoryProbe, Trial, Workspace};
use muster_domain::{
    Actor, AgentId, ApprovalId, Db, Result, Standing, Store, StoreOptions, TaskId, WorkspaceId, random_token,
};
use sea_orm::{ConnectionTrait, Database, Statement};
use secrecy::ExposeSecret;
use tempfile::TempDir;

pub(crate) const PASSWORD: &str = "a long made-up passphrase";
pub(crate) const COMMIT: &str = "c0ffee0000000000000000000000000000000001";
pub(crate) const CHECK: &str = "make test";

/// Runs an operation with the named values cloned into it.
macro_rules! write_with {
    ($store:expr, [$($name:ident),*], |$tx:ident| $operation:expr) => {{
        $(let $name = ::std::borrow::ToOwned::to_owned($name);)*
        $store.write(async move |$tx| { let $tx = &$tx; $(let $name = &$name;)* $operation.await }).await
    }};
}
pub(crate) use write_with;

pub(crate) struct Fixture {
    pub(crate) store: Store,
    pub(crate) owner: Actor,
    pub(crate) shop: Workspace,
    _folder: TempDir,
}

pub(crate) async fn options(folder: &TempDir) -> StoreOptions {
    let mut database_url = None;
    if let Ok(server) = std::env::var("MUSTER_TEST_POSTGRES") {
        let schema = format!("test_{}", &random_token()[..16]);
        let admin = Database::connect(&server).await.unwrap();
        admin.execute_unprepared(&format!("CREATE SCHEMA {schema}")).await.unwrap();
        admin.close().await.unwrap();
        database_url = Some(format!("{server}?options[search_path]={schema}").into());
    }
    StoreOptions { folder: folder.path().into(), database_url, secret_key: None }
}

pub(crate) fn credentials(username: &str, password: &str) -> Credentials {
    Credentials { username: username.into(), password: password.into() }
}

pub(crate) fn titled(title: &str) -> NewTask {
    NewTask { title: title.into(), ..NewTask::default() }
}

pub(crate) fn for_coder(title: &str) -> NewTask {
    NewTask { role: Some("coder".into()), ..titled(title) }
}

/// A file whose patch is these lines, each with its `+` or `-`.
pub(crate) fn edit(path: &str, patch: &str) -> (ChangedFile, String) {
    let count = |sign| patch.lines().filter(|line| line.starts_with(sign)).count() as u32;
    let file = ChangedFile {
        path: path.into(),
        old_path: None,
        change: FileChange::Modified,
        added: count('+'),
        removed: count('-'),
        binary: false,
        new_mode: None,
    };
    (file, format!("@@ -1 +1 @@\n{patch}\n"))
}

impl Fixture {
    pub(crate) async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let store = Store::open(options(&folder).await).await.unwrap();
        let owner = people::create_owner(&store, credentials("owner", PASSWORD)).await.unwrap();
        let shop = NewWorkspace {
            name: "Shop".into(),
            repo_url: Some("https://git.example/shop.git".into()),
            check_command: Some(CHECK.into()),
            ..NewWorkspace::default()
        };
        let shop = workspaces::create(&store, &Repositories, &owner, shop).await.unwrap();
        Self { store, owner, shop, _folder: folder }
    }

    pub(crate) fn db(&self) -> &Db {
        self.store.db()
    }

    /// Past the operations, to backdate a row or the like.
    pub(crate) async fn execute(&self, sql: &str) {
        let sql = sql.to_owned();
        self.store.write(async move |tx| Ok(tx.execute_unprepared(&sql).await?)).await.unwrap();
    }

    /// The first column of each row, which must be text.
    pub(crate) async fn texts(&self, sql: &str) -> Vec<String> {
        let rows = self.db().query_all_raw(Statement::from_string(self.db().get_database_backend(), sql)).await;
        rows.unwrap().iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
    }

    /// But for reminders, which lie hours ahead.
    pub(crate) async fn jobs(&self) -> Vec<String> {
        self.texts("SELECT kind FROM jobs WHERE kind <> 'remind' ORDER BY id").await
    }

    /// Someone who belongs to the shop.
    pub(crate) async fn person(&self, username: &str, standing: Standing) -> Actor {
        let token = self.invite(standing, vec![self.shop.id]).await;
        invitations::accept(&self.store, &token, credentials(username, PASSWORD)).await.unwrap()
    }

    /// Returns the link's token.
    pub(crate) async fn invite(&self, standing: Standing, workspaces: Vec<WorkspaceId>) -> String {
        let (owner, new) = (&self.owner, NewInvitation { standing, workspaces, note: String::new() });
        write_with!(self.store, [owner], |tx| invitations::create(tx, owner, new)).unwrap().1.expose_secret().into()
    }

    /// Another workspace, without a repository.
    pub(crate) async fn other_workspace(&self, name: &str) -> WorkspaceId {
        let new = NewWorkspace { name: name.into(), ..NewWorkspace::default() };
        workspaces::create(&self.store, &Repositories, &self.owner, new).await.unwrap().id
    }

    pub(crate) async fn add_coder(&self, name: &str) -> Agent {
        let (owner, new) = (&self.owner, NewAgent { name: name.into(), role: "coder".into(), ..NewAgent::default() });
        write_with!(self.store, [owner], |tx| agents::create(tx, owner, new)).unwrap()
    }

    pub(crate) async fn create_as(&self, actor: &Actor, new: NewTask) -> Result<Task> {
        let shop = self.shop.id;
        write_with!(self.store, [actor], |tx| tasks::create(tx, actor, shop, new))
    }

    pub(crate) async fn create_in(&self, workspace: WorkspaceId, new: NewTask) -> TaskId {
        let owner = &self.owner;
        write_with!(self.store, [owner], |tx| tasks::create(tx, owner, workspace, new)).unwrap().id
    }

    pub(crate) async fn edit(&self, actor: &Actor, id: TaskId, changes: TaskChanges) -> Result<Task> {
        write_with!(self.store, [actor], |tx| tasks::update(tx, actor, id, changes))
    }

    pub(crate) async fn create(&self, new: NewTask) -> TaskId {
        self.create_as(&self.owner, new).await.unwrap().id
    }

    pub(crate) async fn task(&self, id: TaskId) -> Task {
        tasks::get(self.db(), id).await.unwrap()
    }

    pub(crate) async fn start_run(&self, role: Role, subject: Subject) -> Transcript {
        let agent = agents::holding(self.db(), role).await.unwrap();
        let run =
            NewRun { subject, agent, system: "Be good.".into(), tools: Vec::new(), prompt: String::from("Go.").into() };
        self.store.write(async |tx| runs::start(&tx, run).await).await.unwrap()
    }

    /// An agent in a run that serves the owner.
    pub(crate) async fn agent(&self, role: Role, task: TaskId) -> Actor {
        let own =
            agents::holding(self.db(), role).await.unwrap().id == self.task(task).await.agent_id.unwrap_or(AgentId(0));
        let subject = if own { Subject::Work(task) } else { Subject::Plan(task, ApprovalId(0)) };
        self.start_run(role, subject).await.actor().clone()
    }

    pub(crate) async fn submit(&self, id: TaskId, summary: &str) -> Result<Task> {
        self.submit_files(id, summary, vec![edit("src/cart_total.rs", "-a\n+b\n+c")]).await
    }

    pub(crate) async fn submit_files(
        &self,
        id: TaskId,
        summary: &str,
        files: Vec<(ChangedFile, String)>,
    ) -> Result<Task> {
        let diff = Diff { files, cut: false };
        let flags =
            receipts::flags_of(&diff, &workspaces::get(self.db(), self.shop.id).await?, |path| path == "Cargo.toml");
        let since = receipts::looks::to_compare(self.db(), id)
            .await?
            .iter()
            .map(|earlier| (earlier.id, diff.clone()))
            .collect();
        let submission = Submission {
            branch: "main".into(),
            base: "base".into(),
            commit: COMMIT.into(),
            summary: summary.into(),
            diff,
            flags,
            unresolved: Vec::new(),
            since,
        };
        self.store.write(async move |tx| pipeline::submit(&tx, id, submission).await).await
    }

    pub(crate) async fn check(&self, id: TaskId, outcome: CheckOutcome, output: &str) -> Result<Task> {
        self.check_with(id, CHECK, outcome, output).await
    }

    pub(crate) async fn check_with(
        &self,
        id: TaskId,
        command: &str,
        outcome: CheckOutcome,
        output: &str,
    ) -> Result<Task> {
        let gate =
            workspaces::Gate { name: "Check".into(), command: command.into(), deadline: workspaces::USUAL_DEADLINE };
        let finding = Finding {
            gate,
            commit: COMMIT.into(),
            outcome,
            output: output.into(),
            took: Duration::from_secs(1),
            changed_on_target: Vec::new(),
        };
        self.store.write(async move |tx| pipeline::record_check(&tx, id, &finding).await).await
    }

    pub(crate) async fn review_as(&self, actor: &Actor, id: TaskId, verdict: Verdict) -> Result<Task> {
        let review = NewReview { verdict, summary: "I read it.".into(), comments: Vec::new() };
        write_with!(self.store, [actor], |tx| pipeline::record_review(tx, actor, id, review))
    }

    /// Takes a task whose agent is at work through to its approval.
    pub(crate) async fn bring_to_approval(&self, id: TaskId) -> Approval {
        self.submit(id, "Done.").await.unwrap();
        self.check(id, CheckOutcome::Passed, "ok").await.unwrap();
        self.review_as(&self.agent(Role::Reviewer, id).await, id, Verdict::Approve).await.unwrap();
        approvals::pending_for(self.db(), &[id]).await.unwrap().remove(0)
    }

    pub(crate) async fn approval(&self) -> Approval {
        self.bring_to_approval(self.create(for_coder("Fix the cart")).await).await
    }

    pub(crate) async fn decide(&self, actor: &Actor, id: ApprovalId, approve: bool, comment: &str) -> Result<Approval> {
        let decision = Decision { approve, comment: Some(comment.into()), always: false };
        write_with!(self.store, [actor], |tx| approvals::decide(tx, actor, id, decision))
    }

    /// A message from a Telegram account's private chat. Returns what Muster queued in reply.
    pub(crate) async fn hear_keyed(&self, account: &str, key: &str, text: &str) -> Vec<String> {
        let before = self.said_to(account).await.len();
        let incoming = Incoming::new(origin(account), key.into(), text);
        self.store.write(async |tx| chats::receive(&tx, incoming).await).await.unwrap();
        self.said_to(account).await.split_off(before)
    }

    pub(crate) async fn hear(&self, account: &str, text: &str) -> String {
        self.hear_keyed(account, &random_token(), text).await.join("\n")
    }

    /// Without Markdown's escapes.
    pub(crate) async fn said_to(&self, account: &str) -> Vec<String> {
        let sql = format!(
            "SELECT text FROM chat_messages m JOIN conversations c ON c.id = m.conversation_id \
             WHERE sender = '{account}' AND state = 'queued' ORDER BY m.id"
        );
        self.texts(&sql).await.iter().map(|text| text.replace('\\', "")).collect()
    }

    pub(crate) async fn pairing_code(&self, actor: &Actor) -> String {
        write_with!(self.store, [actor], |tx| accounts::create_code(tx, actor)).unwrap().code
    }

    pub(crate) async fn pair(&self, account: &str, actor: &Actor) {
        let reply = self.hear(account, &format!("/pair {}", self.pairing_code(actor).await)).await;
        assert!(reply.starts_with("Paired"), "{reply}");
    }
}

fn origin(account: &str) -> Origin {
    Origin { platform: Platform::Telegram, sender: account.into(), chat: account.into(), thread: None }
}

/// Reaches every repository whose address does not say "gone".
pub(crate) struct Repositories;

#[async_trait::async_trait]
impl RepositoryProbe for Repositories {
    async fn reach(&self, remote: &Remote, _: Option<&str>) -> Result<(), String> {
        if remote.source.expose_secret().contains("gone") { Err("It could not be reached.".into()) } else { Ok(()) }
    }

    /// Gives away the address that it was handed as the branch, and the credential as the set-up.
    async fn inspect(&self, Remote { source, credential }: &Remote) -> Result<Inspection, String> {
        let suggested_setup = credential.as_ref().map(|credential| credential.expose_secret().into());
        Ok(Inspection {
            branch: source.expose_secret().into(),
            protected: false,
            suggested_setup,
            suggested_check: None,
        })
    }

    fn locate_on_github(&self, repo_url: &str) -> Option<String> {
        repo_url.strip_prefix("https://github.example/").map(Into::into)
    }

    async fn try_check(&self, trial: Trial) -> Result<CheckRun, String> {
        Ok(CheckRun { passed: true, output: trial.check_command, took: Duration::ZERO })
    }

    fn check_host(&self, pattern: &str) -> Result<String, String> {
        Ok(pattern.into())
    }

    fn check_supply(&self, _: &Supply) -> Result<(), String> {
        Ok(())
    }

    async fn sandbox_problem(&self) -> Option<String> {
        None
    }
}
