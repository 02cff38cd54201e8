use crate::world::{ODD_NAMES, World, run};

#[tokio::test]
async fn the_unsaved_paths_are_those_that_the_snapshot_then_changes() {
    let cases = [
        ("touch app.txt; mkdir cache; touch cache/x", ""),
        ("mv app.txt moved.txt", "app.txt moved.txt"),
        ("chmod +x app.txt; rm -r docs; touch docs", "app.txt docs docs/guide.md"),
        ("rm app.txt; mkdir app.txt; touch app.txt/a", "app.txt app.txt/a"),
        ("git init -q lib; touch lib/a", "lib/a"),
        ("git init -q lib", ""),
    ];
    for (script, expected) in cases {
        let world = World::new().await;
        let (checkout, work) = world.start().await;
        run(&checkout, script).await;
        for _ in 0..2 {
            assert_eq!(checkout.unsaved_paths().await.unwrap().join(" "), expected, "{script}");
        }
        let tip = checkout.snapshot().await.unwrap().map_or(work.base.clone(), |saved| saved.commit);
        assert_eq!(world.in_mirror(&format!("echo $(git diff-tree -r --name-only {} {tip})", work.base)), expected);
        assert!(checkout.unsaved_paths().await.unwrap().is_empty());
    }
}

#[tokio::test]
async fn listed_paths_keep_their_names_and_can_be_reverted() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    for name in ODD_NAMES {
        checkout.files().write(name, "new\n").await.unwrap();
    }
    assert_eq!(checkout.unsaved_paths().await.unwrap(), ODD_NAMES);
    checkout.revert().await.unwrap();
    assert!(checkout.snapshot().await.unwrap().is_none());
    assert_eq!(run(&checkout, "ls").await, "app.txt\ndocs");
}

#[tokio::test]
async fn a_path_that_was_changed_back_is_not_unsaved() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, "touch a b").await;
    checkout.diff().await.unwrap();
    run(&checkout, "rm a").await;
    assert_eq!(checkout.unsaved_paths().await.unwrap(), ["b"]);
}

#[tokio::test]
async fn what_is_written_after_the_listing_is_saved_too() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let files = checkout.files();
    checkout.unsaved_paths().await.unwrap();
    files.write("a", "one").await.unwrap();
    assert!(checkout.snapshot().await.unwrap().is_some());
    checkout.unsaved_paths().await.unwrap();
    files.edit("a", "one", "two", false).await.unwrap();
    assert!(checkout.snapshot().await.unwrap().is_some());
    checkout.unsaved_paths().await.unwrap();
    run(&checkout, "touch b").await;
    assert!(checkout.snapshot().await.unwrap().is_some());
}
