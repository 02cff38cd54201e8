//! The variables and files that a workspace gives its commands.

use std::fs;

use muster_workbench::{Command, Host, Work, Workbench};

use crate::world::{World, host, run, secrets, write};

#[tokio::test]
async fn a_variable_reaches_the_command_unchanged_and_never_bubblewrap() {
    let world = World::new().await;
    let (seen, real) = (world.path("seen"), world.sh("command -v bwrap"));
    write(&world.path("bin/bwrap"), &format!("#!/bin/sh\n(env; echo \"$@\") > {}\nexec {real} \"$@\"", seen.display()));
    world.sh("chmod +x ../bin/bwrap");
    let path = format!("{}:{}", world.path("bin").display(), host().path.display()).into();
    let workbench = Workbench::open(&world.path("data"), Host { path, ..host() }).await.unwrap();
    let repository = workbench.repository(&world.project.to_str().unwrap().parse().unwrap());
    let checkout = repository.checkout("task", &Work::new(repository.fetch().await.unwrap().commit)).await.unwrap();

    let value = format!("canary '\"$(exit)\\\n}}\né {}", "x".repeat(70_000));
    let command =
        Command { variables: secrets(&[("A", &value)]), max_output_bytes: 80_000, ..Command::new(r#"printf %s "$A""#) };
    assert!(checkout.run(&command).await.unwrap().output == value);
    assert!(!fs::read_to_string(seen).unwrap().contains("canary") && !format!("{command:?}").contains("canary"));
}

#[test]
fn unfit_names_and_paths_are_refused_by_name() {
    for name in ["", "1A", "A B", "A=B", "HOME", "https_proxy", "No_Proxy", "NPM_CONFIG_PROXY"] {
        let error = Command { variables: secrets(&[(name, "")]), ..Command::new("") }.check().unwrap_err();
        assert!(error.to_string().contains(&format!("variable {name:?}")), "{error}");
    }
    for path in ["", "/a", "../a", "a//b", "a/", ".Git/config"] {
        let error = Command { files: secrets(&[(path, "")]), ..Command::new("") }.check().unwrap_err();
        assert!(error.to_string().contains(&format!("file {path:?}")), "{error}");
    }
}

#[tokio::test]
async fn given_files_are_renewed_and_withdrawn_and_are_never_work() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let files = secrets(&[(".env", "a"), ("config/test.env", "b"), ("docs/guide.md", "tracked")]);
    let script = "cat .env config/test.env docs/guide.md; echo changed > .env; echo '!*' > .gitignore";
    let command = Command { files, ..Command::new(script) };
    for _ in 0..2 {
        assert_eq!(checkout.run(&command).await.unwrap().output, "abRead me\n");
    }
    let saved = checkout.snapshot().await.unwrap().unwrap();
    assert_eq!(world.in_mirror(&format!("git diff --name-only {} {}", work.base, saved.commit)), ".gitignore");

    let checkout = world.repository.checkout("task", &work.then(saved)).await.unwrap();
    assert!(checkout.files().root().join("config/test.env").exists() && checkout.snapshot().await.unwrap().is_none());
    assert_eq!(run(&checkout, "find . -name '*.env'; cat docs/guide.md").await, "Read me");
}

#[tokio::test]
async fn a_given_file_is_never_written_through_a_link() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    write(&world.path("outside/kept"), "kept");
    run(&checkout, &format!("ln -s {0} config; ln -s {0}/kept .env", world.path("outside").display())).await;
    let command = Command { files: secrets(&[(".env", "a"), ("config/kept", "b")]), ..Command::new("cat .env") };
    assert_eq!(checkout.run(&command).await.unwrap().output, "a");
    assert_eq!(world.sh("cat ../outside/*"), "kept");
}
