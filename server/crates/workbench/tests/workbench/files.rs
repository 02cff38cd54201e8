use std::fs;

use muster_workbench::{
    Command, EntryKind, FileError, Files, MAX_MATCHES, MAX_READ_BYTES, MOUNT_POINT, Search, Written,
};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::world::{World, run, seeded, write};

#[tokio::test]
async fn a_read_is_bounded_and_says_where_it_stopped() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let files = checkout.files();
    let middle = files.read(&format!("{MOUNT_POINT}/docs/../app.txt"), Some(2), Some(1)).await.unwrap();
    assert_eq!((middle.text.as_str(), middle.last_line, middle.total_lines), ("two\n", 2, 3));
    assert!(matches!(files.read("app.txt", Some(4), None).await, Err(FileError::PastEnd { lines: 3, .. })));

    files.write("long", &format!("short\n{}\n", "数".repeat(MAX_READ_BYTES))).await.unwrap();
    assert_eq!(files.read("long", None, None).await.unwrap().text, "short\n");
    let long = files.read("long", Some(2), None).await.unwrap();
    assert!(long.line_cut && long.text.len() <= MAX_READ_BYTES);
}

#[tokio::test]
async fn only_text_files_of_a_sane_size_are_read() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, r"printf 'a\0' > binary; truncate -s 1G huge; mkfifo pipe").await;
    let refusals =
        [("binary", "binary"), ("huge", "limit"), ("pipe", "pipe, socket"), ("docs", "folder"), ("no", "not exist")];
    for (path, phrase) in refusals {
        let error = checkout.files().read(path, None, None).await.unwrap_err().to_string();
        assert!(error.contains(phrase), "{error}");
    }
    assert!(matches!(checkout.files().write("pipe", "").await, Err(FileError::Special(_))));
}

#[tokio::test]
async fn writing_makes_folders_counts_lines_and_keeps_the_mode() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let files = checkout.files();
    assert_eq!(files.write("a/b/c", "1\n2\n").await.unwrap(), Written { created: true, added: 2, removed: 0 });
    run(&checkout, "chmod +x a/b/c; ln -s a link; git init -q").await;
    assert_eq!(files.write("link/b/c", "1\n3\n4\n").await.unwrap(), Written { created: false, added: 2, removed: 1 });
    run(&checkout, "test -x a/b/c").await;

    let listing = files.list("").await.unwrap();
    let entries: Vec<_> = listing.entries.iter().map(|entry| (entry.name.as_str(), entry.kind)).collect();
    let (file, folder) = (|bytes| EntryKind::File { bytes }, EntryKind::Folder);
    let link = ("link", EntryKind::Link);
    assert_eq!(entries, [(".gitignore", file(7)), ("a", folder), ("app.txt", file(14)), ("docs", folder), link]);
}

#[tokio::test]
async fn an_edit_needs_one_exact_match_and_explains_a_miss() {
    let world = World::with(&[("f", "a\n\tif x:\n\t\tgo\na\n")]).await;
    let (checkout, _) = world.start().await;
    let edit = async |old, all| checkout.files().edit("f", old, "b", all).await;
    assert!(matches!(edit("z", false).await, Err(FileError::NoMatch(_))));
    assert!(matches!(edit("", true).await, Err(FileError::NothingToReplace)));
    assert!(matches!(edit("if x:\n  go", false).await, Err(FileError::NearMatch { line: 2, .. })));
    assert!(matches!(edit("a", false).await, Err(FileError::SeveralMatches { lines, .. }) if lines == [1, 4]));
    assert_eq!(edit("a", true).await.unwrap(), Written { created: false, added: 2, removed: 2 });
    edit("go", false).await.unwrap();
    assert_eq!(run(&checkout, "cat f").await, "b\n\tif x:\n\t\tb\nb");
}

#[tokio::test]
async fn a_search_honours_gitignore_path_and_glob() {
    let world = World::with(&[(".gitignore", "cache/\n*.log\n"), ("src/.gitignore", "/made.rs\n!keep.log\n")]).await;
    let (checkout, _) = world.start().await;
    let script = "mkdir -p cache src/deep; mkfifo src/deep/.gitignore
        echo needle | tee a.md a.log cache/a src/a.rs src/made.rs src/keep.log src/deep/made.rs src/deep/a.log";
    run(&checkout, script).await;
    let found = async |path, glob| paths(checkout.files(), Search { pattern: "ne+dle", path, glob }).await;
    assert_eq!(found(None, None).await, ["a.md", "src/a.rs", "src/deep/made.rs", "src/keep.log"]);
    assert_eq!(found(Some("src/deep"), None).await, ["src/deep/made.rs"]);
    assert_eq!(found(None, Some("*.rs")).await, ["src/a.rs", "src/deep/made.rs"]);
    assert_eq!(found(None, Some("src/*.rs")).await, ["src/a.rs"]);
    assert_eq!(found(Some("cache"), None).await, ["cache/a"]);
    assert_eq!(found(Some("a.log"), None).await, ["a.log"]);
}

#[tokio::test]
async fn search_results_are_capped_and_a_bad_pattern_is_explained() {
    let world = World::with(&[("many", &format!("{}needle\n", "é".repeat(1000)).repeat(300))]).await;
    let (checkout, _) = world.start().await;
    let search = async |pattern| checkout.files().search(Search { pattern, ..Search::default() }).await;
    let found = search("needle").await.unwrap();
    assert!(found.cut && found.matches.len() == MAX_MATCHES);
    assert!(found.matches[0].text.len() < 400 && found.matches[0].text.ends_with("needle"));
    assert!(search("(").await.unwrap_err().to_string().contains("unclosed group"));
}

#[tokio::test]
async fn a_link_out_of_the_checkout_leads_nowhere_by_tool_or_by_shell() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let (files, sibling) = (checkout.files(), world.path("sibling"));
    write(&sibling.join("secret"), "canary");
    run(&checkout, &format!("ln -s {0} out; ln -s {0}/x dangling; ln -s ../git up", sibling.display())).await;

    let absolute = sibling.join("x");
    for path in ["out/x", "out/new/x", "dangling", "up/config", "../x", "docs/../../x", absolute.to_str().unwrap()] {
        assert!(matches!(files.write(path, "x").await, Err(FileError::Outside(_))), "{path}");
    }
    assert!(matches!(files.read("out/secret", None, None).await, Err(FileError::Outside(_))));
    assert!(matches!(files.list("out").await, Err(FileError::Outside(_))));
    assert!(paths(files, Search { pattern: "canary", ..Search::default() }).await.is_empty());
    assert!(!checkout.run(&Command::new("echo x > out/x")).await.unwrap().succeeded());
    assert_eq!(fs::read_dir(sibling).unwrap().count(), 1);
}

#[tokio::test]
async fn nothing_inside_git_is_touched() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, "git init -q; ln -s .git alias").await;
    for path in [".git", ".git/config", "docs/.git/hooks/x", ".GIT/x", "alias/config", "alias/new/x"] {
        assert!(matches!(checkout.files().write(path, "").await, Err(FileError::InsideGit(_))), "{path}");
    }
}

#[test]
fn no_path_writes_outside_the_checkout() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let world = runtime.block_on(World::new());
    let (checkout, _) = runtime.block_on(world.start());
    runtime.block_on(run(&checkout, "ln -s .. up; ln -s . here"));
    let parts = prop::collection::vec(prop::sample::select(&["..", ".", "docs", "new", "up", "here"][..]), 0..4);
    let check = |parts: Vec<&str>| {
        let _ = runtime.block_on(checkout.files().write(&format!("./{}/probe", parts.join("/")), ""));
        prop_assert_eq!(world.sh("find .. -name probe -not -path '*/task/files/*'"), "");
        Ok(())
    };
    TestRunner::new(seeded(100)).run(&parts, check).unwrap();
}

async fn paths(files: &Files, search: Search<'_>) -> Vec<String> {
    files.search(search).await.unwrap().matches.into_iter().map(|found| found.path).collect()
}
