use muster_workbench::CommitId;
use serde_json::json;

use crate::world::World;

type Files<'a> = &'a [(&'a str, &'a str)];

const UNITTEST: &str = "from unittest import TestCase\n";
const PYTEST: (&str, &str) = ("tests/test_a.py", "def test_a(): pass");
const NODE: (&str, &str) = ("package.json", r#"{"scripts": {"test": "node --test"}, "devDependencies": {"a": "1"}}"#);
const MAKE: (&str, &str) = ("Makefile", "test := 1\ncheck: all\n\ttrue\n");

#[tokio::test]
async fn the_suggested_pair_fits_the_project() {
    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let cases: [(Files, _, _); 10] = [
        (&[("Cargo.toml", ""), NODE, ("package-lock.json", "")], "cargo fetch && npm ci", "cargo test --offline"),
        (&[("go.mod", ""), PYTEST], "go mod download", "go test ./..."),
        (&[NODE], "npm install --no-package-lock", "npm test"),
        (&[NODE, ("pnpm-lock.yaml", "")], "pnpm install --frozen-lockfile", "pnpm test"),
        (&[NODE, ("yarn.lock", ""), (".yarnrc.yml", "")], "yarn install --immutable", "yarn test"),
        (&[("package.json", placeholder)], "", ""),
        (&[("tests/__init__.py", ""), ("tests/test_a.py", UNITTEST), MAKE], "", "python3 -m unittest"),
        (&[("tests/test_a.py", UNITTEST)], "", "python3 -m unittest discover -s tests"),
        (&[MAKE], "", "make check"),
        (&[("bin/test", "not executable")], "", ""),
    ];
    for (files, setup, check) in cases {
        assert_eq!(suggestions(&World::with(files).await).await, [setup, check], "{files:?}");
    }
}

#[tokio::test]
async fn python_s_check_uses_what_its_set_up_installs() {
    let package = ("pyproject.toml", "[project]\n[project.optional-dependencies]\ndocs = []\ntest = [\n  'a==1',\n]\n");
    let pip = |wanted: &str| format!("python3 -m venv .venv && .venv/bin/python -m pip install {wanted}");
    let uv = "uv sync --frozen --extra test && uv pip install pytest".to_owned();
    let cases: [(Files, _, _); 4] = [
        (&[("test_a.py", UNITTEST), ("pytest.ini", "")], pip("pytest"), ".venv/bin/python -m pytest"),
        (
            &[("test_a.py", UNITTEST), ("requirements.txt", "")],
            pip("-r requirements.txt"),
            ".venv/bin/python -m unittest",
        ),
        (&[PYTEST, package], pip("-e '.[test]' pytest"), ".venv/bin/python -m pytest"),
        (&[PYTEST, package, ("uv.lock", "")], uv, "uv run --offline --no-sync python -m pytest"),
    ];
    for (files, setup, check) in cases {
        assert_eq!(suggestions(&World::with(files).await).await, [&setup, check], "{files:?}");
    }
}

#[tokio::test]
async fn node_s_check_leaves_out_what_needs_the_network_and_keeps_what_builds() {
    let cases = [
        (json!({"pretest": "npx tsc", "test": "npx tape", "posttest": "npm run lint", "lint": "eslint"}), "npm test"),
        (
            json!({"pretest": "tsc", "test": "npm run only", "only": "tape", "posttest": "aud --production"}),
            "npm run pretest && npm run only",
        ),
        (
            json!({"test": "tape 't/*'", "posttest": "npx npm@'>= 10.2' audit --production"}),
            r"npm exec -c 'tape '\''t/*'\'''",
        ),
        (json!({"pretest": "npm ci && tsc", "test": "tape"}), "npm exec -c 'tsc' && npm exec -c 'tape'"),
        (json!({"test": "npm run -s safe && cd t && tape", "safe": "npm audit"}), "npm exec -c 'cd t && tape'"),
        (json!({"test": "tape", "posttest": "nyc report | coveralls && npx -y attw"}), "npm exec -c 'tape'"),
        (json!({"test": "eslint && tape | coveralls"}), "npm test"),
        (json!({"test": "npm run test && npm run test"}), "npm test"),
        (json!({"pretest": "tsc", "test": "npm audit"}), ""),
    ];
    for (scripts, check) in cases {
        let manifest = json!({"scripts": scripts, "devDependencies": {"typescript": "1"}}).to_string();
        assert_eq!(suggestions(&World::with(&[("package.json", &manifest)]).await).await[1], check, "{scripts}");
    }
}

#[tokio::test]
async fn the_project_s_own_script_comes_first() {
    let world = World::with(&[("bin/test", ""), ("Cargo.toml", "")]).await;
    world.sh("chmod +x bin/test && git commit -qam Script");
    assert_eq!(suggestions(&world).await, ["cargo fetch", "bin/test"]);
}

#[tokio::test]
async fn only_what_steers_an_installer_changes_the_fingerprint() {
    let world = World::with(&[("Cargo.toml", ""), ("web/yarn.lock", "")]).await;
    let (repository, base) = (&world.repository, world.commit("true").await);
    let fingerprint = async |commit: &CommitId| repository.fingerprint(commit).await.unwrap();
    let code = world.commit("touch main.rs config.toml notes.txt").await;
    assert_eq!(fingerprint(&code).await, fingerprint(&base).await);
    assert_eq!(repository.changed_manifests(&base, &code).await.unwrap(), None);

    let tip =
        world.commit("mkdir .cargo; touch .cargo/config.toml web/.npmrc requirements-ci.txt; rm web/yarn.lock").await;
    let change = repository.changed_manifests(&base, &tip).await.unwrap().unwrap();
    assert_eq!(change.paths, [".cargo/config.toml", "requirements-ci.txt", "web/.npmrc", "web/yarn.lock"]);
    assert_ne!(fingerprint(&tip).await, fingerprint(&base).await);
    assert_eq!(repository.changed_manifests(&code, &tip).await.unwrap().as_ref(), Some(&change));

    let later = world.commit("echo registry=x > web/.npmrc").await;
    assert_ne!(repository.changed_manifests(&base, &later).await.unwrap().unwrap().fingerprint, change.fingerprint);
}

#[tokio::test]
async fn guides_are_found_at_any_depth() {
    let world =
        World::with(&[("A/b/AGENTS.md", ""), ("CLAUDE.md", ""), ("z/CLAUDE.md", ""), ("NOT-AGENTS.md", "")]).await;
    let guides = world.repository.guides(&world.commit("true").await).await.unwrap();
    assert_eq!(guides, ["CLAUDE.md", "z/CLAUDE.md", "A/b/AGENTS.md"]);
}

async fn suggestions(world: &World) -> [String; 2] {
    let (repository, commit) = (&world.repository, world.repository.fetch().await.unwrap().commit);
    [repository.suggest_setup(&commit).await, repository.suggest_check(&commit).await]
        .map(|command| command.unwrap().unwrap_or_default())
}
