use muster_workbench::{Change, MAX_DIFF_BYTES, MAX_FILE_DIFF_BYTES};

use crate::world::{World, run};

#[tokio::test]
async fn each_file_has_its_own_change_counts_and_hunks() {
    let world =
        World::with(&[("gone", "bye\n"), ("link", "file\n"), ("old name", "same\n"), ("z", "a\nb\n"), ("mode", "m\n")])
            .await;
    let script = r#"rm gone link; ln -s z link; mv 'old name' 'новое имя'; printf 'a\nc\n' > z; chmod +x mode
        printf '\0\1' > image; printf 'diff --git a/x b/x\n' > "$(printf ':odd\t"\n@@ name')""#;
    let (target, commit) = world.submit(script).await;
    let diff = world.repository.diff(&target.commit, &commit).await.unwrap();

    let files: Vec<_> = diff.files.iter().map(|f| (&*f.path, f.change, f.added, f.removed, &*f.patch)).collect();
    let relinked = "@@ -1 +0,0 @@\n-file\n@@ -0,0 +1 @@\n+z\n\\ No newline at end of file\n";
    let expected = [
        (":odd\t\"\n@@ name", Change::Added, 1, 0, "@@ -0,0 +1 @@\n+diff --git a/x b/x\n"),
        ("gone", Change::Deleted, 0, 1, "@@ -1 +0,0 @@\n-bye\n"),
        ("image", Change::Added, 0, 0, ""),
        ("link", Change::Modified, 1, 1, relinked),
        ("mode", Change::Modified, 0, 0, ""),
        ("z", Change::Modified, 1, 1, "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"),
        ("новое имя", Change::Renamed, 0, 0, ""),
    ];
    assert_eq!(files, expected);
    let modes: Vec<_> = diff.files.iter().filter_map(|file| Some((&*file.path, file.new_mode?))).collect();
    assert_eq!(modes, [("link", "a link"), ("mode", "executable")]);
    assert_eq!(diff.files[6].old_path.as_deref(), Some("old name"));
    assert!(diff.files.iter().all(|file| file.binary == (file.path == "image")) && !diff.cut);
}

#[tokio::test]
async fn a_large_file_is_cut_without_crowding_out_the_next() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, "seq 300000 > a-lock; echo four >> app.txt").await;
    let diff = checkout.diff().await.unwrap();
    let [large, small] = diff.files.as_slice() else { panic!("{}", diff.files.len()) };
    assert!(diff.cut && large.cut && large.added == 300_000 && large.patch.len() <= MAX_FILE_DIFF_BYTES);
    assert!(!small.cut && small.patch.ends_with("+four\n"));
}

#[tokio::test]
async fn a_large_diff_is_capped_and_still_lists_every_file() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, "for n in $(seq 20); do yes $(seq -s- 200) | head -n 3000 > file$n; done").await;
    let diff = checkout.diff().await.unwrap();
    assert_eq!(diff.files.iter().filter(|file| file.added == 3000 && file.cut).count(), 20);
    assert!(diff.files.iter().map(|file| file.patch.len()).sum::<usize>() <= MAX_DIFF_BYTES);
}

#[tokio::test]
async fn the_working_diff_covers_saved_and_unsaved_work() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    assert_eq!(checkout.diff().await.unwrap().to_string(), "");
    run(&checkout, "echo a > saved").await;
    checkout.snapshot().await.unwrap();
    run(&checkout, "echo b > unsaved").await;
    let expected = "--- /dev/null\n+++ b/saved\n@@ -0,0 +1 @@\n+a\n--- /dev/null\n+++ b/unsaved\n@@ -0,0 +1 @@\n+b\n";
    assert_eq!(checkout.diff().await.unwrap().to_string(), expected);
}
