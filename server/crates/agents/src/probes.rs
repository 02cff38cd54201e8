//! What a person tries out while they wait: a model, a repository, a check command.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use muster_domain::models::{Endpoint, ModelProbe};
use muster_domain::runs::Step;
use muster_domain::workspaces::supplies::Supply;
use muster_domain::workspaces::{CheckRun, Inspection, RepositoryProbe, Trial};
use muster_workbench::{CacheName, HostPattern, Prepared, Work};
use secrecy::SecretString;

use crate::halt::Halt;
use crate::models::{Model, Request};
use crate::site::Gear;
use crate::tools::output_with_ending;
use crate::{Crew, stages};

pub struct ModelTester(pub Arc<dyn Model>);

#[async_trait]
impl ModelProbe for ModelTester {
    async fn probe(&self, endpoint: &Endpoint) -> Result<(), String> {
        let steps = [Step::Prompt { text: "Reply with the word OK.".into() }];
        // An answer that is cut off proves the key and the model just as well.
        let request = Request { system: "This is a connection test.", tools: &[], steps: &steps, max_tokens: 64 };
        self.0.answer(endpoint, request).await.map(drop).map_err(|error| error.message)
    }
}

#[async_trait]
impl RepositoryProbe for Crew {
    async fn reach(&self, source: &SecretString) -> Result<(), String> {
        in_words(async {
            self.repository(source)?.probe().await?;
            Ok(())
        })
        .await
    }

    async fn inspect(&self, source: &SecretString) -> Result<Inspection, String> {
        in_words(async {
            let repository = self.repository(source)?;
            let target = repository.fetch().await?;
            let (suggested_setup, suggested_check) =
                tokio::try_join!(repository.suggest_setup(&target.commit), repository.suggest_check(&target.commit))?;
            Ok(Inspection { branch: target.branch, suggested_setup, suggested_check })
        })
        .await
    }

    async fn try_check(&self, trial: Trial) -> Result<CheckRun, String> {
        in_words(async {
            self.prove_sandbox().await?;
            let repository = self.repository(&trial.source)?;
            let (commit, began) = (repository.fetch().await?.commit, Instant::now());
            let (gear, workspace) = match trial.workspace {
                Some(id) => (Gear::of(self, id).await?, id.to_string()),
                None => (Gear::default(), "trial".into()),
            };
            let mut cache = None;
            if let Some(script) = &trial.setup_command {
                match repository.prepare(&commit, &gear.setup(script), &CacheName::Shared { workspace }).await? {
                    Prepared::Ready(ready) => cache = Some(ready),
                    Prepared::Failed(outcome) => {
                        let output = format!("The set-up failed.\n{}", output_with_ending(outcome));
                        return Ok(CheckRun { passed: false, output, took: began.elapsed() });
                    }
                }
            }
            stages::run_check(&repository, &Work::new(commit), cache.as_ref(), &gear.command(&trial.check_command))
                .await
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
