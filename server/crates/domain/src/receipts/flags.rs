//! What in a diff a person should know of before they approve it. Any of it rules out a merge without approval.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::test_lines::{TestLines, lines};
use super::{ChangedFile, Diff, FileChange};
use crate::paths::Pattern;
use crate::workspaces::Workspace;

const CI: &str = ".github/workflows .github/actions .github/scripts .gitlab-ci.yml .gitlab/ci .circleci .buildkite .woodpecker .ci ci \
    .forgejo/workflows .gitea/workflows .teamcity .travis.yml .drone.yml .woodpecker.yml .cirrus.yml *appveyor.yml \
    Jenkinsfile* azure-pipelines*.y*ml bitbucket-pipelines.yml cloudbuild.y*ml *.gitlab-ci.yml";
/// Beside manifests and lockfiles. Each holds at any depth.
const CONFIGURATION: &str = "Makefile makefile GNUmakefile Makefile.* *.mk justfile Justfile Taskfile.* Rakefile \
    CMakeLists.txt *.cmake meson.build configure.ac BUILD WORKSPACE *.bazel *.bzl *.gradle *.gradle.kts gradlew \
    mvnw *.sbt *.csproj *.sln *.props *.targets *.nix build.rs build.zig Package.swift Dockerfile* *.dockerfile \
    docker-compose*.y*ml compose.y*ml conftest.py pytest.ini tox.ini noxfile.py .coveragerc sitecustomize.py mypy.ini \
    ruff.toml .ruff.toml .flake8 *.config.{js,cjs,mjs,ts,cts,mts,json} *.conf.js *.setup.{js,ts} setupTests.* \
    tsconfig*.json .mocharc* .babelrc* .eslintrc* .nycrc* .rspec spec_helper.rb phpunit.xml* nextest.toml clippy.toml \
    rustfmt.toml .golangci.* .pre-commit-config.yaml .husky .githooks .gitattributes .gitmodules CODEOWNERS AGENTS.md \
    CLAUDE.md pytest.toml .pytest.* vitest.workspace.* test_helper.* rails_helper.rb build.xml build.sh .bazelrc \
    turbo.json nx.json angular.json *.fsproj *.vcxproj *.cabal stack.yaml pubspec.yaml CMakePresets.json .clippy.toml \
    .rustfmt.toml biome.json* .rubocop.yml .mocha.* bin/test script/test scripts/test";
const TESTS: &str = "test tests spec specs __tests__ e2e test_*.* tests.* *_test.* *_tests.* *_spec.* *.test.* *.spec.* \
    *Test.* *Tests.* *.feature";
static KNOWN: LazyLock<[Pattern; 3]> = LazyLock::new(|| {
    let anywhere =
        |names: &str| Pattern::all(&names.split_whitespace().map(|name| format!("**/{name}")).collect::<Vec<_>>());
    [Pattern::all(&CI.split_whitespace().collect::<Vec<_>>()), anywhere(CONFIGURATION), anywhere(TESTS)]
});

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub concern: Concern,
    pub path: String,
}

/// Each reads as what the change does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    #[strum(to_string = "removes tests")]
    TestsRemoved,
    #[strum(to_string = "skips tests")]
    TestsSkipped,
    #[strum(to_string = "changes CI files")]
    Ci,
    #[strum(to_string = "changes build or test configuration")]
    Configuration,
    #[strum(to_string = "changes a submodule")]
    Submodule,
    #[strum(to_string = "is too large to be read whole")]
    Unread,
    #[strum(to_string = "has changes by its tester outside the tests")]
    TesterEdit,
}

/// By concern. `is_manifest` knows the files that decide what a set-up installs.
pub fn flags_of(diff: &Diff, workspace: &Workspace, is_manifest: impl Fn(&str) -> bool) -> Vec<Flag> {
    let [ci, configuration, tests] = &*KNOWN;
    let commands: Vec<_> =
        workspace.gates().into_iter().map(|gate| gate.command).chain(workspace.setup_command.clone()).collect();
    let weakened = TestLines::of(diff);
    let mut flags = Vec::new();
    for (file, patch) in &diff.files {
        let gone = match (file.change, &file.old_path) {
            (FileChange::Deleted, _) => tests.covers(&file.path),
            (_, Some(old)) => tests.covers(old) && (!tests.covers(&file.path) || is_hidden_by_name(old, &file.path)),
            _ => false,
        };
        let concerns = [
            (Concern::TestsRemoved, gone || weakened.removes_any(file, patch)),
            (Concern::TestsSkipped, weakened.skips_any(file, patch)),
            (Concern::Ci, file.paths().any(|path| ci.covers(path))),
            (
                Concern::Configuration,
                file.paths()
                    .any(|path| is_manifest(path) || configuration.covers_plainly(path) || is_run_by(&commands, path)),
            ),
            (
                Concern::Submodule,
                ['+', '-'].iter().any(|&sign| lines(patch, sign).any(|line| line.starts_with("Subproject commit "))),
            ),
            (Concern::Unread, is_cut(file, patch)),
        ];
        flags.extend(
            concerns
                .into_iter()
                .filter(|(_, applies)| *applies)
                .map(|(concern, _)| Flag { concern, path: file.path.clone() }),
        );
    }
    flags.sort_by_key(|flag| flag.concern);
    flags
}

/// For what a tester has added to a change: the files that are not tests. Nobody but the tester need have judged those.
pub(crate) fn flags_of_tester(added: &Diff) -> impl Iterator<Item = Flag> {
    let [.., tests] = &*KNOWN;
    let others = added.files.iter().filter(|(file, _)| !file.paths().all(|path| tests.covers(path)));
    others.map(|(file, _)| Flag { concern: Concern::TesterEdit, path: file.path.clone() })
}

/// Runners find tests by name, so `test_cart.py.off` or `cart.py` is gone even if it stays in its folder.
fn is_hidden_by_name(old: &str, new: &str) -> bool {
    let marks = |path: &str| {
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
        (
            name.starts_with("test"),
            name.contains("test") || name.contains("spec"),
            name.rsplit('.').next().map(str::to_owned),
        )
    };
    marks(old) != marks(new)
}

/// Whether it is a script that a command names, however the command gets to it.
fn is_run_by(commands: &[String], path: &str) -> bool {
    const SCRIPTS: [&str; 12] = ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua"];
    let name = path.rsplit('/').next().unwrap_or(path);
    let (stem, is_script) =
        name.rsplit_once('.').map_or((name, true), |(stem, extension)| (stem, SCRIPTS.contains(&extension)));
    let mut words =
        commands.iter().flat_map(|command| command.split(|c: char| c.is_whitespace() || ";&|()<>='\"`".contains(c)));
    // The second is a Python module.
    is_script
        && words.any(|word| {
            word.rsplit('/').next() == Some(name) || (name.ends_with(".py") && word.rsplit('.').next() == Some(stem))
        })
}

fn is_cut(file: &ChangedFile, patch: &str) -> bool {
    lines(patch, '+').count() + lines(patch, '-').count() < (file.added + file.removed) as usize
}
