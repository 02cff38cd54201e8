//! The set-up and check of a Node project.

use serde_json::Value;

use super::Project;
use super::suggest::Recipe;
use crate::Result;
use crate::sandbox::quoted;

const DEPENDENCIES: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
const MANAGERS: [&str; 3] = ["npm", "pnpm", "yarn"];
/// What a package manager does with the network. Installing is the set-up's job.
const ONLINE_ACTIONS: [&str; 8] = ["audit", "ci", "i", "install", "outdated", "publish", "update", "view"];
/// These look up advisories or newer versions, or upload coverage.
const ONLINE_TOOLS: &str = "aud audit-ci auditjs better-npm-audit codeclimate-test-reporter codecov coveralls \
    improved-yarn-audit ncu npm-check-updates nsp retire snyk";
/// Scripts can call each other in a circle, or many times over.
const MAX_SCRIPTS_FOLLOWED: usize = 100;

/// Works out how to run a package's scripts without the steps that need the network.
struct Scripts<'a> {
    manifest: &'a Value,
    manager: &'static str,
    /// Runs one quoted command with the package's programs on `PATH`.
    shell: &'static str,
    followed: usize,
}

/// What is left of a script, or of one of its steps.
enum Offline {
    All,
    Part(String),
    Nothing,
}

impl Project<'_> {
    pub(super) async fn node(&self) -> Result<Recipe> {
        let manifest: Value = serde_json::from_str(&self.read("package.json").await?).unwrap_or_default();
        let is_new_yarn = self.has("yarn.lock") && self.has(".yarnrc.yml");
        let (manager, install) = if self.has("pnpm-lock.yaml") {
            ("pnpm", "install --frozen-lockfile")
        } else if self.has("yarn.lock") {
            ("yarn", if is_new_yarn { "install --immutable" } else { "install --frozen-lockfile" })
        } else if self.has("package-lock.json") || self.has("npm-shrinkwrap.json") {
            ("npm", "ci")
        } else {
            ("npm", "install --no-package-lock")
        };
        let has_needs = DEPENDENCIES.iter().chain(&["workspaces"]).any(|key| !manifest[key].is_null())
            || self.has("pnpm-workspace.yaml");
        let shell = if is_new_yarn { "yarn exec" } else { "npm exec -c" };
        Ok(Recipe {
            setup: has_needs.then(|| format!("{manager} {install}")),
            check: Scripts { manifest: &manifest, manager, shell, followed: 0 }.check(),
        })
    }
}

impl<'a> Scripts<'a> {
    fn check(mut self) -> Option<String> {
        self.text("test").filter(|text| !text.trim().is_empty() && !text.contains("no test specified"))?;
        match self.script("test", false) {
            Offline::All => Some(format!("{} test", self.manager)),
            Offline::Part(command) => Some(command),
            Offline::Nothing => None,
        }
    }

    /// A script with the hooks that run before and after it. They serve it, so without it they go too.
    fn script(&mut self, name: &str, in_hook: bool) -> Offline {
        self.followed += 1;
        let Some(text) = self.text(name).filter(|_| self.followed <= MAX_SCRIPTS_FOLLOWED) else { return Offline::All };
        let [before, after] = ["pre", "post"].map(|hook| {
            let name = format!("{hook}{name}");
            self.text(&name).map(|_| (self.script(&name, true), format!("{} run {name}", self.manager)))
        });
        let steps: Vec<_> = text.split("&&").map(|step| (self.step(step, in_hook), step.trim().to_owned())).collect();
        if steps.iter().chain(&before).chain(&after).all(|(left, _)| matches!(left, Offline::All)) {
            return Offline::All;
        }
        let needs_shell = steps.iter().any(|(left, step)| matches!(left, Offline::All) && self.called(step).is_none());
        let Some(own) = joined(steps) else { return Offline::Nothing };
        let own = if needs_shell { format!("{} {}", self.shell, quoted(&own)) } else { own };
        joined(before.into_iter().chain([(Offline::All, own)]).chain(after)).map_or(Offline::Nothing, Offline::Part)
    }

    /// Outside a hook, a step that might be the tests always stays: better a check that fails than an empty one.
    fn step(&mut self, step: &str, in_hook: bool) -> Offline {
        if let Some(name) = self.called(step) {
            return self.script(name, in_hook);
        }
        let commands: Vec<Vec<_>> = step.split(['|', ';']).map(words).filter(|words| !words.is_empty()).collect();
        let is_dropped = if in_hook {
            commands.iter().any(|words| is_online(words) || self.downloads(words))
        } else {
            commands.iter().all(|words| is_online(words))
        };
        if is_dropped { Offline::Nothing } else { Offline::All }
    }

    /// The script that `step` runs, if that is all it does.
    fn called<'s>(&self, step: &'s str) -> Option<&'s str> {
        let words: Vec<_> = step.split_whitespace().filter(|word| !matches!(*word, "-s" | "--silent")).collect();
        let ([manager, "run" | "run-script", name] | [manager @ ("pnpm" | "yarn"), name]) = words[..] else {
            return None;
        };
        (MANAGERS.contains(&manager) && self.text(name).is_some()).then_some(name)
    }

    /// Whether the command fetches a file, or a program that the set-up has not installed.
    fn downloads(&self, words: &[&str]) -> bool {
        let packages = || DEPENDENCIES.iter().filter_map(|key| self.manifest[key].as_object()).flatten();
        match words {
            ["npx", "tsc", ..] => self.downloads(&["npx", "typescript"]),
            ["npx", program, ..] => !packages().any(|(package, _)| package.contains(program)),
            ["curl" | "wget" | "pnpx", ..] | ["pnpm" | "yarn", "dlx", ..] => true,
            _ => false,
        }
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        self.manifest["scripts"][name].as_str()
    }
}

/// What is left of each of these commands, one after the other.
fn joined(commands: impl IntoIterator<Item = (Offline, String)>) -> Option<String> {
    let left = commands.into_iter().filter_map(|(left, whole)| match left {
        Offline::All => Some(whole),
        Offline::Part(part) => Some(part),
        Offline::Nothing => None,
    });
    left.reduce(|first, next| format!("{first} && {next}"))
}

/// The program and its arguments, without variables and options.
fn words(command: &str) -> Vec<&str> {
    let words = command.split_whitespace().skip_while(|word| word.contains('='));
    words.filter(|word| !word.starts_with('-')).collect()
}

fn is_online(words: &[&str]) -> bool {
    let words = words.strip_prefix(&["npx"]).unwrap_or(words);
    let Some((program, arguments)) = words.split_first() else { return false };
    // As in `npx npm@10 audit`.
    let program = program.trim_start_matches(['\'', '"']).split('@').next().unwrap_or_default();
    let acts_online = arguments.first().is_some_and(|action| ONLINE_ACTIONS.contains(action))
        || (arguments.contains(&"audit") && !arguments.contains(&"run"));
    ONLINE_TOOLS.split(' ').any(|tool| tool == program) || (MANAGERS.contains(&program) && acts_online)
}
