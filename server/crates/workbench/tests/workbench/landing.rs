use muster_workbench::{CommitId, Landing, MergeStyle, Target, Work};

use crate::world::{World, coder, run};

#[tokio::test]
async fn on_an_unmoved_target_the_submitted_commit_lands() {
    let world = World::new().await;
    let (base, commit) = world.submit("echo four >> app.txt").await;
    assert!(matches!(landing(&world, &base, &commit).await, Landing::AsSubmitted));
}

#[tokio::test]
async fn on_a_moved_target_the_change_is_replayed_as_one_commit() {
    let world = World::new().await;
    let (base, commit) = world.submit("echo four >> app.txt").await;
    let target = world.sh("sed -i 1s/one/ONE/ app.txt && git commit -qam Moved && git rev-parse HEAD");
    let Landing::Replayed(saved) = landing(&world, &base, &commit).await else { panic!("not replayed") };

    let shown = world.in_mirror(&format!("git log -1 --format='%P %an %B' {}", saved.commit));
    assert_eq!(shown, format!("{target} Coder Change it\n\nFor a reason."));
    let work = Work::new(target.parse().unwrap()).then(saved);
    let rebuilt = world.other_node().await.checkout("task", &work).await.unwrap();
    assert_eq!(run(&rebuilt, "cat app.txt").await, "ONE\ntwo\nthree\nfour");
}

#[tokio::test]
async fn a_commit_dropped_from_the_target_does_not_come_back() {
    let world = World::new().await;
    world.sh("echo oops > secret && git add -A && git commit -qm Oops");
    let (base, commit) = world.submit("echo four >> app.txt").await;
    world.sh("git reset -q --hard HEAD~");
    let Landing::Replayed(saved) = landing(&world, &base, &commit).await else { panic!("not replayed") };
    assert_eq!(world.repository.read_file(&saved.commit, "secret", 100).await.unwrap(), None);
}

#[tokio::test]
async fn a_change_that_the_target_already_has_needs_no_commit() {
    let world = World::new().await;
    let (base, commit) = world.submit("echo four >> app.txt").await;
    world.sh("echo four >> app.txt && git commit -qam Same");
    assert!(matches!(landing(&world, &base, &commit).await, Landing::AlreadyThere));
}

#[tokio::test]
async fn a_conflict_is_named_and_comes_back_to_the_coder_with_markers() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    run(&checkout, "sed -i 1s/one/mine/ app.txt").await;
    checkout.snapshot().await.unwrap();
    let submitted = checkout.submit("Mine", &coder()).await.unwrap().unwrap().commit;
    world.sh("sed -i 1s/one/theirs/ app.txt && touch other && git add -A && git commit -qm Theirs");
    let target = world.repository.fetch().await.unwrap().commit;

    let landing = world.repository.landing(&submitted, &work.base, &target, MergeStyle::Squash).await.unwrap();
    assert!(matches!(landing, Landing::Conflict(files) if files == ["app.txt"]));
    assert_eq!(world.sh("git status --porcelain; git rev-parse HEAD"), target.as_str());

    let updated = checkout.update(&target).await.unwrap();
    assert_eq!(updated.conflicts, ["app.txt"]);
    let work = Work::new(target.clone()).then(updated.saved);
    let rebuilt = world.other_node().await.checkout("task", &work).await.unwrap();
    for checkout in [&checkout, &rebuilt] {
        let seen = run(checkout, "cat other; cut -c1-7 app.txt | head -5").await;
        assert_eq!(seen, "<<<<<<<\nmine\n=======\ntheirs\n>>>>>>>");
    }

    run(&checkout, "echo both > app.txt").await;
    checkout.snapshot().await.unwrap();
    let resolved = checkout.submit("Both", &coder()).await.unwrap().unwrap().commit;
    assert_eq!(world.in_mirror(&format!("git rev-parse {resolved}^")), target.as_str());
}

#[tokio::test]
async fn a_merge_commit_joins_the_submitted_commit_whether_or_not_the_target_moved() {
    for movement in ["true", "touch other; git add -A; git commit -qm Moved"] {
        let world = World::new().await;
        let (base, commit) = world.submit("echo four >> app.txt").await;
        world.sh(movement);
        let target = world.repository.fetch().await.unwrap();
        let landing = world.repository.landing(&commit, &base.commit, &target.commit, MergeStyle::MergeCommit).await;
        let Ok(Landing::Replayed(saved)) = landing else { panic!("{landing:?}") };

        let (other, work) = (world.other_node().await, Work::new(target.commit.clone()).then(saved));
        other.restore(&work).await.unwrap();
        other.publish(&target, &work.tip).await.unwrap();
        let shown = world.sh("git fsck; git log -1 --format='%P %an %s'; tail -1 app.txt");
        assert_eq!(shown, format!("{} {commit} Coder Merge: Change it\nfour", target.commit));
    }
}

#[tokio::test]
async fn no_merge_commit_brings_back_a_rewritten_history() {
    let world = World::new().await;
    world.sh("echo oops > secret && git add -A && git commit -qm Oops");
    let (base, commit) = world.submit("echo four >> app.txt").await;
    let target = world.commit("git reset -q --hard HEAD~").await;
    let landing = world.repository.landing(&commit, &base.commit, &target, MergeStyle::MergeCommit).await.unwrap();
    let Landing::Replayed(saved) = landing else { panic!("{landing:?}") };
    assert_eq!(world.in_mirror(&format!("git log --format=%s {}", saved.commit)), "Change it\nNext\nFirst");
}

async fn landing(world: &World, base: &Target, commit: &CommitId) -> Landing {
    let target = world.repository.fetch().await.unwrap();
    world.repository.landing(commit, &base.commit, &target.commit, MergeStyle::Squash).await.unwrap()
}
