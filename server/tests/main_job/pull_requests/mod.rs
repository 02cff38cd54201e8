//! Delivery by pull request, on a strict fake GitHub.

mod endings;
mod feedback;
mod starts;
mod watching;

use muster_testkit::github::{MergeStyle, Pull};
use muster_testkit::{GitHub, Reply, Repo, Role, Task, World, eventually};
use serde_json::{Value, json};

use crate::{CHECK, FILES, GREETING, Shop, reason, setup};

const PULL: i64 = GitHub::FIRST;
const WRITER: &str = GitHub::WRITER;

/// A shop that delivers by pull request. Each time that its coder is spoken to, the greeting gets the next number.
struct Mall {
    shop: Shop,
    github: GitHub,
}

impl Mall {
    async fn open() -> Self {
        let mall = Self::without_webhook().await;
        mall.github.add_webhook(mall.world().url());
        mall
    }

    async fn without_webhook() -> Self {
        let repo = Repo::remote(FILES);
        let github = GitHub::start(&repo).await;
        let world = setup().github(&github).start().await;
        let input = json!({
            "name": "shop", "repoUrl": repo.url(), "githubRepo": GitHub::REPO, "preset": "pull-request",
            "checkCommand": CHECK,
        });
        let workspace = world.create_workspace(input).await;
        world.model.script(Role::Coder, |request| {
            let draft = request.prompts().len();
            request.play([Reply::write(GREETING, &greeting(draft)), Reply::text(format!("Draft {draft}."))])
        });
        Self { shop: Shop { world, repo, workspace }, github }
    }

    fn world(&self) -> &World {
        &self.shop.world
    }

    /// A task that waits for the first pull request.
    async fn proposed(&self) -> (Task, Pull) {
        let task = self.shop.task().await;
        let pull = self.await_draft(&task, PULL, 1).await;
        (task, pull)
    }

    /// Takes a `CreateTaskInput` without its workspace.
    async fn create(&self, mut input: Value) -> Task {
        input["workspaceId"] = self.shop.workspace.id.clone().into();
        self.world().create_task(input).await
    }

    /// Waits until the pull request has that draft's receipt, and the task waits for it.
    async fn await_draft(&self, task: &Task, number: i64, draft: usize) -> Pull {
        let shown = format!("Draft {draft}.");
        self.github.await_pull(number, &format!("show {shown}"), |pull| pull.body.contains(&shown)).await;
        self.await_waiting(task, number).await
    }

    async fn await_waiting(&self, task: &Task, number: i64) -> Pull {
        let waiting = format!("Waiting for pull request {number}");
        let is_waiting = |state: &Value| state["status"] == "REVIEW" && reason(state).starts_with(&waiting);
        self.world().await_state(task, "wait for its pull request", is_waiting).await;
        self.github.pull(number)
    }

    /// Waits until the task has read all that is on GitHub now, and has come back for another look.
    async fn await_look(&self, pull: &Pull) {
        for ending in [&format!("pulls/{}", pull.number), "/status", &format!("pulls/{}", pull.number)] {
            let seen = self.github.calls().len();
            let is_asked = || async {
                // This has the webhook cut the wait short.
                self.github.status(&pull.commit, "heartbeat", "success", "");
                self.github.calls()[seen..].iter().any(|call| call.path.ends_with(ending))
            };
            eventually("a look at GitHub", is_asked).await;
        }
    }

    async fn merge(&self, task: &Task, number: i64) {
        let commit = self.github.merge(number, MergeStyle::Squash);
        assert_eq!(self.world().await_status(task, "COMPLETED").await["receipt"]["mergedCommit"], commit);
    }

    /// All that the coder was told after its assignment.
    fn feedback(&self) -> Vec<String> {
        let last = self.world().model.requests(Role::Coder).pop().unwrap();
        last.prompts().into_iter().skip(1).map(Into::into).collect()
    }

    fn file(&self, pull: &Pull, path: &str) -> String {
        self.shop.repo.git(&["show", &format!("{}:{path}", pull.commit)]) + "\n"
    }

    fn builds_on(&self, pull: &Pull, commit: &str) -> bool {
        self.shop.repo.git(&["merge-base", &pull.commit, commit]) == commit
    }
}

fn greeting(draft: usize) -> String {
    format!("Welcome {draft}!\n")
}
