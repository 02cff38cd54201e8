//! Guessing how a project fetches what it needs, and how it then runs its tests without the network.

use super::Project;
use crate::{CommitId, Repository, Result};

const SCRIPTS: [&str; 3] = ["bin/test", "script/test", "scripts/test"];

/// The two commands of one language, which are worked out together so that they agree.
#[derive(Default)]
pub(super) struct Recipe {
    pub(super) setup: Option<String>,
    pub(super) check: Option<String>,
}

impl Repository {
    /// A command that probably fetches the project's dependencies, in every language that the root of `commit` shows.
    pub async fn suggest_setup(&self, commit: &CommitId) -> Result<Option<String>> {
        let recipes = Project::open(self, commit).await?.recipes().await?;
        let steps: Vec<_> = recipes.into_iter().filter_map(|recipe| recipe.setup).collect();
        Ok((!steps.is_empty()).then(|| steps.join(" && ")))
    }

    /// A command that probably runs the project's tests without the network, after the
    /// [suggested set-up](Self::suggest_setup).
    pub async fn suggest_check(&self, commit: &CommitId) -> Result<Option<String>> {
        Ok(Project::open(self, commit).await?.recipes().await?.into_iter().find_map(|recipe| recipe.check))
    }
}

impl Project<'_> {
    /// The likeliest check comes first.
    async fn recipes(&self) -> Result<Vec<Recipe>> {
        let script = SCRIPTS.into_iter().find(|script| self.files.get(*script) == Some(&true));
        Ok(vec![
            Recipe::new(None, script),
            self.given("Cargo.toml", Some("cargo fetch"), Some("cargo test --offline")),
            self.given("go.mod", Some("go mod download"), Some("go test ./...")),
            self.node().await?,
            self.python().await?,
            // Last of the likely ones, because these targets often install things first.
            self.make().await?,
            self.given("pom.xml", None, Some("mvn --offline test")),
            self.given("mix.exs", Some("mix local.hex --force && mix deps.get"), Some("mix test")),
            self.given("Gemfile", Some("bundle config set --global path ~/.gems && bundle install"), None),
            self.given(".rspec", None, Some("bundle exec rspec")),
        ])
    }

    fn given(&self, file: &str, setup: Option<&str>, check: Option<&str>) -> Recipe {
        if self.has(file) { Recipe::new(setup, check) } else { Recipe::default() }
    }

    async fn make(&self) -> Result<Recipe> {
        let makefile = self.read("Makefile").await?;
        let rules = makefile.lines().filter_map(|line| line.split_once(':')).filter(|(_, rest)| !rest.starts_with('='));
        let defined = |target: &&str| rules.clone().any(|(name, _)| name.trim_end() == *target);
        Ok(Recipe {
            setup: None,
            check: ["test", "check"].into_iter().find(defined).map(|target| format!("make {target}")),
        })
    }
}

impl Recipe {
    fn new(setup: Option<&str>, check: Option<&str>) -> Self {
        Self { setup: setup.map(str::to_owned), check: check.map(str::to_owned) }
    }
}
