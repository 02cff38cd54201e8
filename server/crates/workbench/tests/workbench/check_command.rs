use crate::world::World;

const UNITTEST: &str = "from unittest import TestCase\n";
const NODE: (&str, &str) = ("package.json", r#"{"scripts": {"test": "node --test"}}"#);
const MAKE: (&str, &str) = ("Makefile", "test := 1\ncheck: all\n\ttrue\n");

#[tokio::test]
async fn the_suggested_check_fits_the_project() {
    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let cases: [(&[(&str, &str)], _); 11] = [
        (&[("Cargo.toml", ""), NODE], Some("cargo test --offline")),
        (&[("go.mod", "")], Some("go test ./...")),
        (&[NODE], Some("npm test")),
        (&[NODE, ("pnpm-lock.yaml", "")], Some("pnpm test")),
        (&[("package.json", placeholder)], None),
        (&[("tests/__init__.py", ""), ("tests/test_a.py", UNITTEST), MAKE], Some("python3 -m unittest")),
        (&[("tests/test_a.py", UNITTEST)], Some("python3 -m unittest discover -s tests")),
        (
            &[("test_a.py", UNITTEST), ("pyproject.toml", "[tool.pytest.ini_options]")],
            Some(".venv/bin/python -m pytest"),
        ),
        (&[("tests/test_a.py", "def test_a(): pass")], Some(".venv/bin/python -m pytest")),
        (&[MAKE], Some("make check")),
        (&[("bin/test", "not executable")], None),
    ];
    for (files, expected) in cases {
        assert_eq!(suggestion(&World::with(files).await).await.as_deref(), expected, "{files:?}");
    }
}

#[tokio::test]
async fn the_project_s_own_script_comes_first() {
    let world = World::with(&[("bin/test", ""), ("Cargo.toml", "")]).await;
    world.sh("chmod +x bin/test && git commit -qam Script");
    assert_eq!(suggestion(&world).await.as_deref(), Some("bin/test"));
}

async fn suggestion(world: &World) -> Option<String> {
    world.repository.suggest_check(&world.repository.fetch().await.unwrap().commit).await.unwrap()
}
