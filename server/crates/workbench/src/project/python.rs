//! The set-up and check of a Python project: uv where it has a lockfile, and otherwise pip in a virtual environment.

use super::suggest::Recipe;
use super::{Project, file_name};
use crate::Result;

const PYTEST: &str = "pytest";
const PYTEST_SECTIONS: [(&str, &str); 3] =
    [("pyproject.toml", "[tool.pytest"), ("setup.cfg", "[tool:pytest]"), ("tox.ini", "[pytest]")];
/// The extras and groups in which projects list what their tests need, the narrowest first.
const TEST_GROUPS: [&str; 4] = ["test", "tests", "testing", "dev"];
const REQUIREMENTS: [&str; 9] = [
    "requirements.txt",
    "requirements-dev.txt",
    "requirements_dev.txt",
    "requirements-test.txt",
    "dev-requirements.txt",
    "test-requirements.txt",
    "requirements/test.txt",
    "requirements/tests.txt",
    "tests/requirements.txt",
];
const VENV_PYTHON: &str = ".venv/bin/python";

impl Project<'_> {
    pub(super) async fn python(&self) -> Result<Recipe> {
        let (runner, pyproject) = (self.test_runner().await?, self.read("pyproject.toml").await?);
        let needs_pytest = runner.as_deref() == Some(PYTEST);
        let (setup, python) = if self.has("uv.lock") {
            (Some(uv_setup(&pyproject, needs_pytest)), "uv run --offline --no-sync python")
        } else {
            self.pip_setup(&pyproject, needs_pytest).map_or((None, "python3"), |setup| (Some(setup), VENV_PYTHON))
        };
        Ok(Recipe { setup, check: runner.map(|runner| format!("{python} -m {runner}")) })
    }

    /// The module that runs the tests, with its arguments.
    async fn test_runner(&self) -> Result<Option<String>> {
        let tests = self.files.keys().filter(|path| is_test(path));
        let Some(test) = tests.min_by_key(|path| path.matches('/').count()) else { return Ok(None) };
        let (folder, name) = test.rsplit_once('/').unwrap_or(("", test));
        let discoverable = name.starts_with("test") && self.read(test).await?.contains("unittest");
        Ok(Some(if !discoverable || self.configures_pytest().await? {
            PYTEST.to_owned()
        } else if matches!(folder, "test" | "tests") && !self.has(&format!("{folder}/__init__.py")) {
            // Discovery enters only packages, and would find no tests.
            format!("unittest discover -s {folder}")
        } else {
            "unittest".to_owned()
        }))
    }

    async fn configures_pytest(&self) -> Result<bool> {
        for (file, section) in PYTEST_SECTIONS {
            if self.read(file).await?.contains(section) {
                return Ok(true);
            }
        }
        Ok(["pytest.ini", "conftest.py", "tests/conftest.py"].into_iter().any(|file| self.has(file)))
    }

    fn pip_setup(&self, pyproject: &str, needs_pytest: bool) -> Option<String> {
        let files = REQUIREMENTS.into_iter().filter(|file| self.has(file));
        let mut wanted: Vec<_> = files.map(|file| format!("-r {file}")).collect();
        if self.has("setup.py") || ["[project]", "[build-system]"].iter().any(|table| pyproject.contains(table)) {
            // Editable, so that tests see the checkout's code and not the code that was set up.
            wanted.push(test_extra(pyproject).map_or("-e .".to_owned(), |extra| format!("-e '.[{extra}]'")));
        }
        let group = test_group(pyproject, "[dependency-groups]");
        wanted.extend(group.map(|group| format!("--group {group}")));
        // A stray script in a project of another language is no reason to need Python.
        let is_other_language = ["Cargo.toml", "go.mod", "package.json"].iter().any(|file| self.has(file));
        if needs_pytest && !(wanted.is_empty() && is_other_language) {
            wanted.push(PYTEST.to_owned());
        }
        let install = format!("{VENV_PYTHON} -m pip install");
        let upgrade = if group.is_some() { format!("{install} 'pip>=25.1' && ") } else { String::new() };
        (!wanted.is_empty()).then(|| format!("python3 -m venv .venv && {upgrade}{install} {}", wanted.join(" ")))
    }
}

fn uv_setup(pyproject: &str, needs_pytest: bool) -> String {
    let mut steps = vec!["uv sync --frozen".to_owned()];
    steps.extend(test_extra(pyproject).map(|extra| format!("--extra {extra}")));
    steps.extend(test_group(pyproject, "[dependency-groups]").map(|group| format!("--group {group}")));
    // This changes nothing if the lockfile has brought it.
    steps.extend(needs_pytest.then(|| format!("&& uv pip install {PYTEST}")));
    steps.join(" ")
}

fn test_extra(pyproject: &str) -> Option<&'static str> {
    test_group(pyproject, "[project.optional-dependencies]")
}

fn test_group(pyproject: &str, table: &str) -> Option<&'static str> {
    let lines =
        pyproject.lines().skip_while(|line| line.trim() != table).skip(1).take_while(|line| !line.starts_with('['));
    let keys: Vec<_> = lines.filter_map(|line| Some(line.split_once('=')?.0.trim())).collect();
    TEST_GROUPS.into_iter().find(|group| keys.contains(group))
}

fn is_test(path: &str) -> bool {
    let stem = file_name(path).strip_suffix(".py").unwrap_or_default();
    stem.starts_with("test_") || stem.ends_with("_test") || matches!(stem, "test" | "tests")
}
