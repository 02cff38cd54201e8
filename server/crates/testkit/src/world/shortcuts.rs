//! What most tests do on the way to their subject, as the owner.

use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::{Value, json};

use super::{Client, World};
use crate::wait::poll;
use crate::{Chat, DEADLINE, Person, Repo, eventually};

const TASK: &str = "query($id: ID!) { task(id: $id) {
    id number title status statusReason stage tokens
    receipt { commit checksPassed unchecked mergedCommit }
    pendingApproval { id number summary }
} }";
/// The statuses that a task does not leave by itself.
const FINAL: [&str; 3] = ["COMPLETED", "FAILED", "CANCELLED"];

#[derive(Clone, Debug, PartialEq)]
pub struct Workspace {
    pub id: String,
    pub slug: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// Also its number.
    pub id: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Approval {
    pub id: String,
    pub number: i64,
    pub summary: String,
}

pub struct Teammate {
    pub id: String,
    /// The value for a `Cookie` header.
    pub cookie: String,
    pub client: Client,
}

impl World {
    /// Creates a workspace on a repository, perhaps with a check command.
    pub async fn workspace(&self, name: &str, repo: &Repo, check: Option<&str>) -> Workspace {
        self.create_workspace(json!({ "name": name, "repoUrl": repo.url(), "checkCommand": check })).await
    }

    /// Takes a `CreateWorkspaceInput`.
    pub async fn create_workspace(&self, input: Value) -> Workspace {
        let mutation = "mutation($input: CreateWorkspaceInput!) { createWorkspace(input: $input) { id slug } }";
        let workspace = self.graphql(mutation, json!({ "input": input })).await;
        Workspace { id: text(&workspace["id"]), slug: text(&workspace["slug"]) }
    }

    /// Creates a task for the coder, who starts on it at once.
    pub async fn task(&self, workspace: &Workspace, title: &str) -> Task {
        self.create_task(json!({ "workspaceId": workspace.id, "title": title, "role": "coder" })).await
    }

    /// Takes a `CreateTaskInput`.
    pub async fn create_task(&self, input: Value) -> Task {
        let mutation = "mutation($input: CreateTaskInput!) { createTask(input: $input) { id } }";
        Task { id: text(&self.graphql(mutation, json!({ "input": input })).await["id"]) }
    }

    /// The newest task with this title, as soon as there is one. For tasks that an agent creates.
    pub async fn await_task(&self, title: &str) -> Task {
        let find = || async {
            let tasks = self.graphql("{ tasks(first: 50) { nodes { id title } } }", json!({})).await;
            let task = tasks["nodes"].as_array()?.iter().find(|task| task["title"] == title)?;
            Some(Task { id: text(&task["id"]) })
        };
        eventually(&format!("a task called {title:?}"), find).await
    }

    /// A task's status, reason, stage, tokens, receipt and pending approval.
    pub async fn state(&self, task: &Task) -> Value {
        self.graphql(TASK, json!({ "id": task.id })).await
    }

    /// Waits for a status, such as `COMPLETED`, and returns the task's [`World::state`].
    pub async fn await_status(&self, task: &Task, status: &str) -> Value {
        self.await_state(task, &format!("be {status}"), |state| state["status"] == status).await
    }

    /// Waits until a task asks for approval.
    pub async fn await_approval(&self, task: &Task) -> Approval {
        let state = self.await_state(task, "ask for approval", |state| !state["pendingApproval"].is_null()).await;
        let approval = &state["pendingApproval"];
        let number = approval["number"].as_i64().expect("an approval's number");
        Approval { id: text(&approval["id"]), number, summary: text(&approval["summary"]) }
    }

    /// Waits until a task's [`World::state`] matches. Gives up early if the task ends otherwise.
    pub async fn await_state(&self, task: &Task, should: &str, matches: impl Fn(&Value) -> bool) -> Value {
        let settled = poll(|| async {
            Some(self.state(task).await).filter(|state| matches(state) || FINAL.iter().any(|it| state["status"] == *it))
        });
        let state = match tokio::time::timeout(DEADLINE, settled).await {
            Ok(state) => state,
            Err(_) => self.state(task).await,
        };
        assert!(matches(&state), "task {} should {should}, but is {state:#}", task.id);
        state
    }

    pub async fn approve(&self, approval: &Approval) {
        self.decide(json!({ "id": approval.id, "approve": true })).await;
    }

    pub async fn reject(&self, approval: &Approval, comment: &str) {
        self.decide(json!({ "id": approval.id, "approve": false, "comment": comment })).await;
    }

    /// Approves the task when it asks, waits until it is complete, and returns its [`World::state`].
    pub async fn finish(&self, task: &Task) -> Value {
        self.approve(&self.await_approval(task).await).await;
        self.await_status(task, "COMPLETED").await
    }

    pub async fn pairing_code(&self) -> String {
        self.owner.pairing_code().await
    }

    /// Pairs a Telegram user with the owner. The bot's answer is the first message in their inbox.
    pub async fn pair(&self, user: i64) -> Person {
        self.owner.pair(&self.telegram, user).await
    }

    /// Signs in as the owner, and returns the value for a `Cookie` header.
    pub async fn login(&self) -> String {
        self.cookie_from("/login", &[("username", Self::USERNAME), ("password", Self::PASSWORD)]).await
    }

    /// The token of an invitation, for a standing such as `MEMBER`.
    pub async fn invite(&self, standing: &str, workspaces: &[&Workspace]) -> String {
        let mutation = "mutation($input: InvitationInput!) { createInvitation(input: $input) { path } }";
        let input =
            json!({ "standing": standing, "workspaceIds": Vec::from_iter(workspaces.iter().map(|one| &one.id)) });
        text(&self.graphql(mutation, json!({ "input": input })).await["path"]).replace("/join?token=", "")
    }

    /// Invites someone, who joins with the usual password and makes a token.
    pub async fn teammate(&self, username: &str, standing: &str, workspaces: &[&Workspace]) -> Teammate {
        let token = self.invite(standing, workspaces).await;
        let cookie =
            self.cookie_from("/join", &[("token", &token), ("username", username), ("password", Self::PASSWORD)]).await;
        let mutation = json!({ "query": r#"mutation { createApiToken(name: "test") { token } }"# });
        let made = self.post("/graphql").header(COOKIE, &cookie).json(&mutation).send().await.expect("an answer");
        let client =
            self.as_token(&text(&made.json::<Value>().await.expect("JSON")["data"]["createApiToken"]["token"]));
        Teammate { id: text(&client.graphql("{ viewer { id } }", json!({})).await["id"]), cookie, client }
    }

    async fn cookie_from(&self, path: &str, form: &[(&str, &str)]) -> String {
        let response = self.post(path).form(form).send().await.expect("an answer to the form");
        let cookies = response.headers().get_all(SET_COOKIE).iter();
        let cookies: Vec<_> = cookies.filter_map(|cookie| cookie.to_str().ok()?.split(';').next()).collect();
        assert!(!cookies.is_empty(), "{path} gave {} and no cookie", response.status());
        cookies.join("; ")
    }

    async fn decide(&self, input: Value) {
        let mutation = "mutation($input: DecideApprovalInput!) { decideApproval(input: $input) { status } }";
        self.graphql(mutation, json!({ "input": input })).await;
    }
}

impl Client {
    pub async fn pairing_code(&self) -> String {
        text(&self.graphql("mutation { createPairingCode { code } }", json!({})).await["code"])
    }

    /// Pairs a user of a platform with this client's person. The bot's answer is the first message in their inbox.
    pub async fn pair(&self, chat: &Chat, user: i64) -> Person {
        let (person, code) = (chat.user(user), self.pairing_code().await);
        chat.await_connected().await;
        let answer = person.ask(&format!("pair {code}")).await;
        assert!(answer.text.starts_with("Paired"), "user {user} was not paired, and the bot said {:?}", answer.text);
        person
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("expected a string, but got {value}")).into()
}
