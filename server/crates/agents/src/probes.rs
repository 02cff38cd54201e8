//! What a person tries out while they wait: a model, a repository, a check command.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use muster_domain::agents::Role;
use muster_domain::agents::roles::{Handbook, RoleTool};
use muster_domain::models::{Endpoint, ModelProbe};
use muster_domain::runs::{Step, Usage, tokens_in};
use muster_domain::workspaces::supplies::Supply;
use muster_domain::workspaces::{CheckRun, Inspection, Remote, RepositoryProbe, Trial};
use muster_workbench::{CacheName, HostPattern, Prepared, Work};
use secrecy::ExposeSecret;

use crate::halt::Halt;
use crate::models::{Model, Request};
use crate::site::{self, Gear};
use crate::tools::output_with_ending;
use crate::{Crew, stages};

pub struct ModelTester(pub Arc<dyn Model>);

#[async_trait]
impl ModelProbe for ModelTester {
    async fn probe(&self, endpoint: &Endpoint) -> Result<Usage, String> {
        let steps = [Step::prompt("Reply with the word OK.")];
        // An answer that is cut off proves the key and the model just as well.
        let request = Request {
            system: "This is a connection test.",
            tools: &[],
            steps: &steps,
            pictures: &[],
            max_tokens: 64,
            writing: None,
        };
        let turn = self.0.answer(endpoint, request).await.map_err(|error| error.message)?;
        let [input, output] =
            [steps[0].size(), turn.size()].map(|bytes| tokens_in(bytes).try_into().unwrap_or(u32::MAX));
        Ok(turn.usage.filter(|usage| usage.total() > 0).unwrap_or(Usage { input, output, ..Usage::default() }))
    }
}

#[async_trait]
impl RepositoryProbe for Crew {
    async fn reach(&self, remote: &Remote, branch: Option<&str>) -> Result<(), String> {
        in_words(async {
            let repository = self.repository(remote)?;
            match branch {
                Some(branch) => repository.fetch_branch(branch).await?,
                None => repository.probe().await?,
            };
            Ok(())
        })
        .await
    }

    async fn inspect(&self, remote: &Remote) -> Result<Inspection, String> {
        in_words(async {
            let repository = self.repository(remote)?;
            let target = repository.fetch().await?;
            let (suggested_setup, suggested_check) =
                tokio::try_join!(repository.suggest_setup(&target.commit), repository.suggest_check(&target.commit))?;
            let protected = match self.github.locate(remote.source.expose_secret()) {
                // Only a suggestion hangs on it.
                Some(name) => {
                    self.github.is_protected(&self.github_repo(name, remote), &target.branch).await == Ok(true)
                }
                None => false,
            };
            Ok(Inspection { branch: target.branch, protected, suggested_setup, suggested_check })
        })
        .await
    }

    fn locate_on_github(&self, repo_url: &str) -> Option<String> {
        self.github.locate(repo_url)
    }

    async fn try_check(&self, trial: Trial) -> Result<CheckRun, String> {
        in_words(async {
            self.prove_sandbox().await?;
            let repository = self.repository(&trial.remote)?;
            let branch = trial.workspace.as_ref().and_then(|workspace| workspace.target_branch.as_deref());
            let (commit, began) = (site::fetch_target(&repository, branch).await?.commit, Instant::now());
            let (gear, workspace) = match &trial.workspace {
                Some(workspace) => (Gear::of(self, workspace.id).await?, workspace.id.to_string()),
                None => (Gear::default(), "trial".into()),
            };
            let (check, mut cache) = (gear.command(&trial.check_command), None);
            if let Some(script) = &trial.setup_command {
                match repository
                    .prepare(
                        &commit,
                        &gear.setup(script),
                        std::slice::from_ref(&check),
                        &CacheName::Shared { workspace },
                    )
                    .await?
                {
                    Prepared::Ready(ready) => cache = Some(ready),
                    Prepared::Failed(outcome) => {
                        let output = format!("The set-up failed.\n{}", output_with_ending(outcome));
                        return Ok(CheckRun { passed: false, output, took: began.elapsed() });
                    }
                }
            }
            stages::run_check(&repository, &Work::new(commit), cache.as_ref(), &check).await
        })
        .await
    }

    fn check_host(&self, pattern: &str) -> Result<String, String> {
        pattern.trim().parse::<HostPattern>().map(|host| host.to_string()).map_err(|error| error.to_string())
    }

    fn check_supply(&self, supply: &Supply) -> Result<(), String> {
        Gear::default().with(supply.clone()).command("true").check().map_err(|error| error.to_string())
    }

    async fn sandbox_problem(&self) -> Option<String> {
        self.prove_sandbox().await.err().map(|problem| problem.to_string())
    }
}

async fn in_words<T>(attempt: impl Future<Output = Result<T, Halt>>) -> Result<T, String> {
    attempt.await.map_err(Halt::into_reason)
}

#[async_trait]
impl Handbook for Crew {
    async fn prompt(&self, role: Role) -> Result<String, String> {
        self.roles.of_role(role).await.map_err(Halt::into_reason)
    }

    fn tools(&self, role: Role) -> Vec<RoleTool> {
        crate::tools::of_role(role)
    }

    fn skill(&self) -> String {
        crate::mcp::skill()
    }
}
