//! What a person tries out while they wait: a model, a repository, a check command.

use std::sync::Arc;

use async_trait::async_trait;
use muster_domain::models::{Endpoint, ModelProbe};
use muster_domain::runs::Step;
use muster_domain::workspaces::{CheckRun, Inspection, RepositoryProbe};
use muster_workbench::Work;
use secrecy::SecretString;

use crate::halt::Halt;
use crate::models::{Model, Request};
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
            Ok(Inspection { suggested_check: repository.suggest_check(&target.commit).await?, branch: target.branch })
        })
        .await
    }

    async fn try_check(&self, source: &SecretString, command: &str) -> Result<CheckRun, String> {
        in_words(async {
            let repository = self.repository(source)?;
            let target = repository.fetch().await?;
            stages::run_check(self, &repository, &Work::new(target.commit), command).await
        })
        .await
    }

    async fn sandbox_problem(&self) -> Option<String> {
        self.prove_sandbox().await.err().map(|problem| problem.to_string())
    }
}

async fn in_words<T>(attempt: impl Future<Output = Result<T, Halt>>) -> Result<T, String> {
    attempt.await.map_err(Halt::into_reason)
}
