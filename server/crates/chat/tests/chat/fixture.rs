//! A Muster with chats and nothing else, which can be stopped and started with other variables.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use muster_chat::{Addresses, Chats};
use muster_domain::chats::settings::Switchboard;
use muster_domain::chats::{
    self, Button, Converse, Health, Incoming, Notice, Origin, Platform, ServiceHealth, accounts,
};
use muster_domain::jobs::{Outcome, Worker};
use muster_domain::models::{Endpoint, ModelProbe, Models, Variables};
use muster_domain::people::{self, Credentials};
use muster_domain::{Actor, ApprovalId, ConversationId, Store, StoreOptions};
use muster_testkit::{Person, Telegram, eventually};
use sea_orm::{ConnectionTrait, DbBackend, Statement};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::log;

pub(crate) const SECRET: &str = "made-up_webhook_secret";
pub(crate) const DASHBOARD: &str = "https://muster.example";
/// That of the first account to write.
pub(crate) const CONVERSATION: ConversationId = ConversationId(1);

pub(crate) struct Fixture {
    pub(crate) store: Store,
    pub(crate) owner: Actor,
    pub(crate) telegram: Telegram,
    /// Paired with the owner, and has been told nothing.
    pub(crate) ana: Person,
    pub(crate) variables: HashMap<&'static str, String>,
    pub(crate) has_public_url: bool,
    /// Of the running server.
    pub(crate) url: String,
    health: Option<Health>,
    stop: CancellationToken,
    running: JoinSet<()>,
    _folder: TempDir,
}

impl Fixture {
    pub(crate) async fn polling() -> Self {
        Self::stopped().await.started().await
    }

    pub(crate) async fn with_webhook() -> Self {
        Self::stopped().await.with("TELEGRAM_WEBHOOK_SECRET", SECRET).started().await
    }

    pub(crate) async fn stopped() -> Self {
        log::begin();
        let (folder, telegram) = (TempDir::new().unwrap(), Telegram::start().await);
        let options = StoreOptions { folder: folder.path().into(), database_url: None, secret_key: None };
        let store = Store::open(options).await.unwrap();
        let credentials = Credentials { username: "ana".into(), password: "a long made-up passphrase".into() };
        let owner = people::create_owner(&store, credentials).await.unwrap();
        let variables = [("TELEGRAM_BOT_TOKEN", Telegram::TOKEN.into()), ("TELEGRAM_API_URL", telegram.url().into())];
        let (url, health, stop, running) = Default::default();
        let (ana, variables, has_public_url) = (telegram.user(7), variables.into(), true);
        let fixture = Self {
            store,
            owner,
            telegram,
            ana,
            variables,
            has_public_url,
            url,
            health,
            stop,
            running,
            _folder: folder,
        };
        fixture.pair_quietly().await;
        fixture
    }

    pub(crate) fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.variables.insert(variable, value.into());
        self
    }

    pub(crate) async fn chats(&self, public: Option<Url>) -> muster_domain::Result<Chats> {
        Chats::open(self.store.clone(), self.reader(), Addresses { dashboard: DASHBOARD.into(), public }).await
    }

    /// Starts as the server does, after stopping what runs.
    pub(crate) async fn started(mut self) -> Self {
        self.stop().await;
        self.stop = CancellationToken::new();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        self.url = format!("http://{}", listener.local_addr().unwrap());
        let chats = self.chats(self.has_public_url.then(|| self.url.parse().unwrap())).await.unwrap();
        self.health = Some(chats.health().clone());
        Models::new(self.store.clone(), Arc::new(NoModel), self.reader()).unwrap().resume_waiting_work().await.unwrap();

        // A concierge that never gets to them, so messages stay where a test can see them.
        let worker = Worker::new(self.store.clone(), 1)
            .handle(async |_: Converse, _| Ok(Outcome::Snooze(Duration::from_secs(3600))));
        let working = chats.register(worker).run(self.stop.clone());
        let serving =
            axum::serve(listener, chats.webhooks()).with_graceful_shutdown(self.stop.clone().cancelled_owned());
        self.running.spawn(async { working.await.unwrap() });
        self.running.spawn(async { serving.await.unwrap() });
        self.running.spawn(chats.listen(self.stop.clone()));
        self
    }

    pub(crate) async fn stop(&mut self) {
        self.stop.cancel();
        std::mem::take(&mut self.running).join_all().await;
    }

    pub(crate) fn health(&self) -> ServiceHealth {
        self.health.as_ref().unwrap().report(&self.owner).unwrap().remove(0).1
    }

    pub(crate) async fn problem(&self) -> String {
        eventually("a problem", async || self.health().problem).await
    }

    pub(crate) async fn recovery(&self) {
        eventually("the problem to clear", async || self.health().problem.is_none()).await;
    }

    pub(crate) async fn pairing_code(&self) -> String {
        let owner = self.owner.clone();
        self.store.write(async move |tx| accounts::create_code(&tx, &owner).await).await.unwrap().code
    }

    pub(crate) async fn tell_ana(&self, markdown: &str) {
        self.notify_ana(markdown.to_owned().into()).await;
    }

    pub(crate) async fn notify_ana(&self, notice: Notice) {
        let conversation = chats::conversation(self.store.db(), CONVERSATION).await.unwrap();
        self.store.write(async move |tx| chats::say(&tx, &conversation, notice).await).await.unwrap();
    }

    /// What the concierge would get from Ana, once all that was sent has been acknowledged.
    pub(crate) async fn waiting(&self) -> Vec<String> {
        self.telegram.await_acknowledged().await;
        let mut texts = Vec::new();
        while let Some(text) = self.store.write(async |tx| chats::take_waiting(&tx, CONVERSATION).await).await.unwrap()
        {
            texts.push(text.text);
        }
        texts
    }

    /// Waits until all that was sent has been acknowledged and the outbox is empty.
    pub(crate) async fn settle(&self) {
        self.telegram.await_acknowledged().await;
        let queued = "SELECT text FROM chat_messages WHERE state = 'queued'";
        eventually("an empty outbox", async || self.texts(queued).await.is_empty()).await;
    }

    /// Until [`Self::mend_database`], a message with this text cannot be stored.
    pub(crate) async fn break_database_for(&self, text: &str) {
        let fault = "SELECT RAISE(ABORT, 'the disk is full')";
        self.execute(format!(
            "CREATE TRIGGER fault BEFORE INSERT ON chat_messages WHEN NEW.text = '{text}' BEGIN {fault}; END"
        ))
        .await;
    }

    pub(crate) async fn mend_database(&self) {
        self.execute("DROP TRIGGER fault".into()).await;
    }

    /// The first column of each row, which must be text.
    pub(crate) async fn texts(&self, sql: &str) -> Vec<String> {
        let rows = self.store.db().query_all_raw(Statement::from_string(DbBackend::Sqlite, sql)).await;
        rows.unwrap().iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
    }

    async fn execute(&self, sql: String) {
        self.store.write(async move |tx| Ok(tx.execute_unprepared(&sql).await?)).await.unwrap();
    }

    async fn pair_quietly(&self) {
        let id = self.ana.id.to_string();
        let origin = Origin { platform: Platform::Telegram, sender: id.clone(), chat: id, thread: None };
        let text = format!("/pair {}", self.pairing_code().await);
        let pairing = Incoming::new(origin, "pairing".into(), text);
        self.store.write(async |tx| chats::receive(&tx, pairing).await).await.unwrap();
        self.execute("DELETE FROM chat_messages; DELETE FROM jobs".into()).await;
    }

    fn reader(&self) -> Variables {
        let variables = self.variables.clone();
        Arc::new(move |name| variables.get(name).cloned())
    }
}

pub(crate) fn approval_buttons(number: i64) -> Vec<Button> {
    vec![Button::Approve(ApprovalId(number)), Button::Reject(ApprovalId(number))]
}

/// What a person has read so far.
pub(crate) fn read_by(person: &Person) -> Vec<String> {
    person.inbox().into_iter().map(|sent| sent.text).collect()
}

struct NoModel;

#[async_trait::async_trait]
impl ModelProbe for NoModel {
    async fn probe(&self, _: &Endpoint) -> Result<muster_domain::runs::Usage, String> {
        Err("There is no model.".into())
    }
}
