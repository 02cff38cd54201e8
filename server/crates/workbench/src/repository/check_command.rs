//! Guessing how a project runs its tests.

use std::collections::BTreeMap;

use super::Repository;
use crate::git::{as_text, records};
use crate::{CommitId, Result};

const MAX_MANIFEST_BYTES: usize = 256 << 10;
const SCRIPTS: [&str; 3] = ["bin/test", "script/test", "scripts/test"];
const PYTEST_SECTIONS: [(&str, &str); 3] =
    [("pyproject.toml", "[tool.pytest"), ("setup.cfg", "[tool:pytest]"), ("tox.ini", "[pytest]")];

impl Repository {
    /// A command that probably runs the project's tests without the network, judging by the files of `commit`.
    pub async fn suggest_check(&self, commit: &CommitId) -> Result<Option<String>> {
        let listing = self.mirror.git("ls-tree").args(["-r", "-z", commit.as_str()]).run().await?;
        let entry = |record: String| Some((record.split_once('\t')?.1.to_owned(), record.starts_with("100755")));
        let files = records(&listing).map(as_text).filter_map(entry).collect();
        Project { repository: self, commit, files }.check_command().await
    }
}

struct Project<'a> {
    repository: &'a Repository,
    commit: &'a CommitId,
    /// Each path, and whether it is executable.
    files: BTreeMap<String, bool>,
}

impl Project<'_> {
    async fn check_command(&self) -> Result<Option<String>> {
        if let Some(script) = SCRIPTS.into_iter().find(|script| self.files.get(*script) == Some(&true)) {
            return Ok(Some(script.to_owned()));
        }
        if self.has("Cargo.toml") {
            return Ok(Some("cargo test --offline".to_owned()));
        }
        if self.has("go.mod") {
            return Ok(Some("go test ./...".to_owned()));
        }
        if let Some(command) = self.node().await? {
            return Ok(Some(command));
        }
        if let Some(command) = self.python().await? {
            return Ok(Some(command));
        }
        // Last of the likely ones, because these targets often install things first.
        if let Some(command) = self.make().await? {
            return Ok(Some(command));
        }
        let others = [("pom.xml", "mvn --offline test"), ("mix.exs", "mix test"), (".rspec", "bundle exec rspec")];
        Ok(others.into_iter().find(|(file, _)| self.has(file)).map(|(_, command)| command.to_owned()))
    }

    async fn node(&self) -> Result<Option<String>> {
        let manifest: serde_json::Value = serde_json::from_str(&self.read("package.json").await?).unwrap_or_default();
        let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
        if script.trim().is_empty() || script.contains("no test specified") {
            return Ok(None);
        }
        let locks = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")];
        let manager = locks.into_iter().find(|(lock, _)| self.has(lock)).map_or("npm", |(_, manager)| manager);
        Ok(Some(format!("{manager} test")))
    }

    async fn python(&self) -> Result<Option<String>> {
        let tests = self.files.keys().filter(|path| is_python_test(path));
        let Some(test) = tests.min_by_key(|path| path.matches('/').count()) else { return Ok(None) };
        let (folder, name) = test.rsplit_once('/').unwrap_or(("", test));
        let discoverable = name.starts_with("test") && self.read(test).await?.contains("unittest");
        let command = if !discoverable || self.configures_pytest().await? {
            "python3 -m pytest".to_owned()
        } else if matches!(folder, "test" | "tests") && !self.has(&format!("{folder}/__init__.py")) {
            // Discovery enters only packages, and would find no tests.
            format!("python3 -m unittest discover -s {folder}")
        } else {
            "python3 -m unittest".to_owned()
        };
        Ok(Some(command))
    }

    async fn configures_pytest(&self) -> Result<bool> {
        for (file, section) in PYTEST_SECTIONS {
            if self.read(file).await?.contains(section) {
                return Ok(true);
            }
        }
        Ok(["pytest.ini", "conftest.py", "tests/conftest.py"].into_iter().any(|file| self.has(file)))
    }

    async fn make(&self) -> Result<Option<String>> {
        let makefile = self.read("Makefile").await?;
        let rules = makefile.lines().filter_map(|line| line.split_once(':')).filter(|(_, rest)| !rest.starts_with('='));
        let defined = |target: &&str| rules.clone().any(|(name, _)| name.trim_end() == *target);
        Ok(["test", "check"].into_iter().find(defined).map(|target| format!("make {target}")))
    }

    fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// A file's text, which is empty if there is no such file.
    async fn read(&self, path: &str) -> Result<String> {
        if !self.has(path) {
            return Ok(String::new());
        }
        Ok(self.repository.read_file(self.commit, path, MAX_MANIFEST_BYTES).await?.unwrap_or_default())
    }
}

fn is_python_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.strip_suffix(".py").unwrap_or_default();
    stem.starts_with("test_") || stem.ends_with("_test") || matches!(stem, "test" | "tests")
}
