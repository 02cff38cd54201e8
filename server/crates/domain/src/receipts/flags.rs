//! What in a diff a person should know of before they approve it. Any of it rules out a merge without approval.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{ChangedFile, Diff, FileChange};
use crate::paths::Pattern;
use crate::workspaces::Workspace;

const CI: &str = ".github/workflows .github/actions .gitlab-ci.yml .gitlab/ci .circleci .buildkite .woodpecker .ci ci \
    .forgejo/workflows .gitea/workflows .teamcity .travis.yml .drone.yml .woodpecker.yml .cirrus.yml *appveyor.yml \
    Jenkinsfile* azure-pipelines*.y*ml bitbucket-pipelines.yml cloudbuild.y*ml *.gitlab-ci.yml";
/// Beside manifests and lockfiles. Each holds at any depth.
const CONFIGURATION: &str = "Makefile makefile GNUmakefile Makefile.* *.mk justfile Justfile Taskfile.* Rakefile \
    CMakeLists.txt *.cmake meson.build configure configure.ac BUILD WORKSPACE *.bazel *.bzl *.gradle *.gradle.kts gradlew \
    mvnw *.sbt *.csproj *.sln *.props *.targets *.nix build.rs build.zig Package.swift Dockerfile* *.dockerfile \
    docker-compose*.y*ml compose.y*ml conftest.py pytest.ini tox.ini noxfile.py .coveragerc sitecustomize.py mypy.ini \
    ruff.toml .ruff.toml .flake8 *.config.{js,cjs,mjs,ts,cts,mts,json} *.conf.js *.setup.{js,ts} setupTests.* \
    tsconfig*.json .mocharc* .babelrc* .eslintrc* .nycrc* .rspec spec_helper.rb phpunit.xml* nextest.toml clippy.toml \
    rustfmt.toml .golangci.* .pre-commit-config.yaml .husky .githooks .gitattributes .gitmodules CODEOWNERS AGENTS.md \
    CLAUDE.md bin/test script/test scripts/test";
const TESTS: &str = "test tests spec specs __tests__ e2e test_*.* tests.* *_test.* *_tests.* *_spec.* *.test.* *.spec.* \
    *Test.* *Tests.* *.feature";
/// How a line that declares a test starts.
const TEST_STARTS: [&str; 22] = [
    "#[test",
    "#[tokio::test",
    "#[rstest",
    "def test",
    "async def test",
    "func Test",
    "func test",
    "it(",
    "it.each",
    "test(",
    "test.each",
    "it \"",
    "it '",
    "test \"",
    "test '",
    "@Test",
    "@ParameterizedTest",
    "[Fact",
    "[Test",
    "[Theory",
    "TEST(",
    "TEST_F(",
];
/// Each counts only at the start of a word.
const SKIPS: [&str; 31] = [
    "#[ignore",
    "it.skip",
    "test.skip",
    "describe.skip",
    "suite.skip",
    "this.skip(",
    "t.skip(",
    "it.only",
    "test.only",
    "describe.only",
    "it.todo",
    "test.todo",
    "test.fixme",
    "skip: true",
    "xit(",
    "xit ",
    "xtest(",
    "xdescribe",
    "fdescribe",
    "mark.skip",
    "mark.xfail",
    "pytest.skip",
    "unittest.skip",
    "@skip",
    "skipTest(",
    "expectedFailure",
    "t.Skip",
    "@Disabled",
    "@Ignore",
    "[Ignore",
    "markTestSkipped",
];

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
}

/// By concern. `is_manifest` knows the files that decide what a set-up installs.
pub fn flags_of(diff: &Diff, workspace: &Workspace, is_manifest: impl Fn(&str) -> bool) -> Vec<Flag> {
    let [ci, configuration, tests] = &*KNOWN;
    let commands: Vec<_> =
        workspace.gates().into_iter().map(|gate| gate.command).chain(workspace.setup_command.clone()).collect();
    let gained = gained_lines(diff);
    let gain = |line: &str| gained.get(line).copied().unwrap_or_default();
    let mut flags = Vec::new();
    for (file, patch) in &diff.files {
        let gone = match (file.change, &file.old_path) {
            (FileChange::Deleted, _) => tests.covers(&file.path),
            (_, Some(old)) => tests.covers(old) && (!tests.covers(&file.path) || is_hidden_by_name(old, &file.path)),
            _ => false,
        };
        let is_code = !file.path.ends_with(".md");
        let concerns = [
            (
                Concern::TestsRemoved,
                gone || (is_code && lines(patch, '-').any(|line| declares_test(line) && gain(line) < 0)),
            ),
            (Concern::TestsSkipped, is_code && lines(patch, '+').any(|line| skips_test(line) && gain(line) > 0)),
            (Concern::Ci, file.paths().any(|path| ci.covers(path))),
            (
                Concern::Configuration,
                file.paths().any(|path| is_manifest(path) || configuration.covers(path) || is_run_by(&commands, path)),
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

/// The files that still have the markers of a conflict that Muster handed over. Those name a whole commit.
pub(crate) fn unresolved_conflicts(diff: &Diff) -> Vec<&str> {
    let is_marker = |line: &str| {
        let label = line.strip_prefix("<<<<<<< ").or(line.strip_prefix(">>>>>>> "));
        label.and_then(|label| label.get(..40)).is_some_and(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    diff.files
        .iter()
        .filter(|(_, patch)| lines(patch, '+').any(is_marker))
        .map(|(file, _)| file.path.as_str())
        .collect()
}

/// How many more times each line is there than before, so that one which only moved counts for nothing.
fn gained_lines(diff: &Diff) -> HashMap<&str, i32> {
    let mut gained = HashMap::new();
    for (_, patch) in &diff.files {
        for (sign, step) in [('+', 1), ('-', -1)] {
            lines(patch, sign).for_each(|line| *gained.entry(line).or_default() += step);
        }
    }
    gained
}

fn lines(patch: &str, sign: char) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(move |line| line.strip_prefix(sign)).map(str::trim)
}

fn declares_test(line: &str) -> bool {
    TEST_STARTS.iter().any(|start| line.starts_with(start))
}

fn skips_test(line: &str) -> bool {
    let starts_word = |at: usize| !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    SKIPS.iter().any(|skip| line.match_indices(skip).any(|(at, _)| starts_word(at)))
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

/// Whether a command runs this very file, as `./check.sh` and `sh ci/run.sh` do. A file that it only reads does not count.
fn is_run_by(commands: &[String], path: &str) -> bool {
    const RUNNERS: [&str; 12] =
        ["sh", "bash", "zsh", "source", ".", "python", "python3", "node", "ruby", "perl", "php", "exec"];
    commands.iter().flat_map(|command| command.split([';', '&', '|', '(', '\n'])).any(|step| {
        let mut words = step.split_whitespace().map(|word| word.trim_matches(['"', '\'', ')']));
        let program = words.find(|word| !word.contains('=') && !word.starts_with('-') && !RUNNERS.contains(word));
        program.is_some_and(|program| program.trim_start_matches("./") == path)
    })
}

fn is_cut(file: &ChangedFile, patch: &str) -> bool {
    lines(patch, '+').count() + lines(patch, '-').count() < (file.added + file.removed) as usize
}
