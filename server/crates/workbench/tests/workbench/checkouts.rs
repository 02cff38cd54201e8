use std::fs;

use muster_workbench::{Checkout, Command, Error, Work, Workbench};
use proptest::prelude::*;

use crate::world::{World, coder, eventually, host, run, seeded, write};

/// Every file and link, with its mode and content.
const CONTENTS: &str = r"find . -type f -printf '%p %m\n' -exec cat {} \; -o -type l -printf '%p %l\n' | sort";

#[tokio::test]
async fn there_is_no_snapshot_unless_something_changed() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, "touch app.txt && mkdir cache empty && echo 1 > cache/built && mkfifo pipe").await;
    assert!(checkout.snapshot().await.unwrap().is_none());

    run(&checkout, "echo new > new.txt").await;
    checkout.diff().await.unwrap();
    assert!(checkout.snapshot().await.unwrap().is_some());
    assert!(checkout.snapshot().await.unwrap().is_none());
}

#[tokio::test]
async fn a_pack_holds_only_what_is_new() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, "head -c 200000 /dev/urandom > big").await;
    assert!(checkout.snapshot().await.unwrap().unwrap().pack.len() > 200_000);
    run(&checkout, "echo more >> big").await;
    assert!(checkout.snapshot().await.unwrap().unwrap().pack.len() < 1000);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_steps_are_rebuilt_from_their_packs_and_any_later_ones_undone(
        saved in prop::collection::vec(step(), 1..4),
        lost in step(),
    ) {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let world = World::new().await;
            let (checkout, mut work) = world.start().await;
            for script in saved {
                work = save(&checkout, work, &script).await;
            }
            let expected = run(&checkout, CONTENTS).await;
            let rebuilt = world.other_node().await.checkout("task", &work).await.unwrap();
            assert_eq!(run(&rebuilt, CONTENTS).await, expected);

            run(&checkout, &lost).await;
            let reset = world.repository.checkout("task", &work).await.unwrap();
            assert_eq!(run(&reset, CONTENTS).await, expected);
        });
    }
}

#[tokio::test]
async fn a_reset_keeps_ignored_files_and_survives_a_stale_lock() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let work = save(&checkout, work, "echo saved > app.txt; mkdir cache; echo warm > cache/built").await;
    run(&checkout, "echo lost > app.txt; mv docs moved; ln -s moved docs; mkdir d; echo x > d/.gitignore; touch d/x")
        .await;
    write(&world.path("data/workbench/checkouts/task/git/index.lock"), "");

    let checkout = world.repository.checkout("task", &Work { packs: Vec::new(), ..work }).await.unwrap();
    let seen = run(&checkout, "cat app.txt cache/built docs/guide.md; ls").await;
    assert_eq!(seen, "saved\nwarm\nRead me\napp.txt\ncache\ndocs");
    assert!(checkout.snapshot().await.unwrap().is_none());
}

#[tokio::test]
async fn the_mirror_may_be_deleted_even_when_the_base_is_off_the_default_branch() {
    let world = World::new().await;
    world.sh("git switch -qc side && git commit -q --allow-empty -m Side");
    let (checkout, work) = world.start().await;
    let work = save(&checkout, work, "echo saved > app.txt").await;
    world.sh("git switch -q trunk && rm -r ../data/workbench/mirrors");

    assert!(!world.repository.has(&work.tip).await.unwrap());
    let without_packs = Work { packs: Vec::new(), ..work.clone() };
    assert!(matches!(world.repository.restore(&without_packs).await, Err(Error::MissingCommit(_))));
    let checkout = world.repository.checkout("task", &work).await.unwrap();
    assert_eq!(run(&checkout, "cat app.txt").await, "saved");
}

#[tokio::test]
async fn too_large_a_snapshot_names_the_largest_files_and_loses_nothing() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, "truncate -s 60MB a.bin; truncate -s 70MB b.bin; echo kept > app.txt").await;
    let error = checkout.snapshot().await.unwrap_err().to_string();
    assert!(error.contains("b.bin (70 MB), a.bin (60 MB)"), "{error}");

    run(&checkout, "echo '*.bin' >> .gitignore").await;
    let saved = checkout.snapshot().await.unwrap().unwrap();
    assert_eq!(world.in_mirror(&format!("git show {}:app.txt", saved.commit)), "kept");
}

#[tokio::test]
async fn many_snapshots_are_submitted_as_one_commit_on_the_base() {
    let world = World::new().await;
    let (checkout, start) = world.start().await;
    let work = save(&checkout, start.clone(), "echo a > a").await;
    save(&checkout, work, "echo b > b").await;
    let submitted = checkout.submit("Add a and b", &coder()).await.unwrap().unwrap();

    let other = world.other_node().await;
    let clean = other.clean_checkout(&start.clone().then(submitted)).await.unwrap();
    let outcome = clean.run(&Command::new("cat a b; git log -1 --format='%P %an %s'")).await.unwrap();
    assert_eq!(outcome.output, format!("a\nb\n{} Coder Add a and b\n", start.base));
}

#[tokio::test]
async fn work_that_was_undone_is_not_submitted() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let work = save(&checkout, work, "echo a > a").await;
    save(&checkout, work, "rm a").await;
    assert!(checkout.submit("Nothing", &coder()).await.unwrap().is_none());
}

#[tokio::test]
async fn a_removed_checkout_s_work_stays_under_a_ref() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let work = save(&checkout, work, "echo saved > app.txt").await;
    assert_eq!(world.in_mirror("git rev-parse refs/checkouts/task"), work.tip.as_str());
    run(&checkout, "echo unsaved > notes.md; mkdir -p cache/a; chmod 500 cache").await;
    world.sh("rm -r ../data/workbench/mirrors");

    world.repository.remove_checkout("task").await.unwrap();
    world.repository.remove_checkout("task").await.unwrap();
    assert!(!checkout.files().root().exists());
    let recovered = world.in_mirror("git gc -q --prune=now; git show removed/task:app.txt removed/task:notes.md");
    assert_eq!(recovered, "saved\nunsaved");
}

#[tokio::test]
async fn a_checkout_s_name_cannot_be_a_path() {
    let world = World::new().await;
    for name in ["", "..", "a/b"] {
        assert!(matches!(world.repository.remove_checkout(name).await, Err(Error::InvalidName(_))));
    }
}

#[tokio::test]
async fn a_clean_checkout_has_no_ignored_files_and_goes_away() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let work = save(&checkout, work, "mkdir cache; touch cache/pass new").await;
    let clean = world.repository.clean_checkout(&work).await.unwrap();
    assert_eq!(clean.run(&Command::new("ls")).await.unwrap().output, "app.txt\ndocs\nnew\n");
    drop(clean);
    eventually(|| fs::read_dir(world.path("data/workbench/scratch")).unwrap().count() == 0).await;

    let leftover = world.path("data/workbench/scratch/left/file");
    write(&leftover, "");
    Workbench::open(&world.path("data"), host()).await.unwrap();
    assert!(!leftover.exists() && checkout.files().root().exists());
}

async fn save(checkout: &Checkout, work: Work, script: &str) -> Work {
    run(checkout, script).await;
    checkout.snapshot().await.unwrap().into_iter().fold(work, Work::then)
}

/// A few commands that turn some paths into files, folders, links or nothing.
fn step() -> impl Strategy<Value = String> {
    let path = prop::sample::select(&["app.txt", "docs", "docs/guide.md", "'a b'", "docs/数"][..]);
    let action = prop::sample::select(
        &[
            "rm -rf @",
            "echo more >> @",
            "rm -rf @; echo file > @; chmod +x @",
            "rm -rf @; mkdir -p @; echo inner > @/guide.md",
            "rm -rf moved; mv @ moved; ln -s moved @",
        ][..],
    );
    let command = (action, path).prop_map(|(action, path)| action.replace('@', path));
    prop::collection::vec(command, 1..4).prop_map(|commands| commands.join("; ") + "; true")
}
