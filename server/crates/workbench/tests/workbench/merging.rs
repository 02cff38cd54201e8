use muster_workbench::{CommitId, Error, Landing, MergeStyle, Work};

use crate::world::{ODD_NAMES, World, run, write};

#[tokio::test]
async fn only_related_commits_have_a_merge_base() {
    let world = World::new().await;
    let base = world.commit("true").await;
    let (side, trunk) = (world.commit_on("side", "touch a").await, world.commit("touch b").await);
    assert_eq!(world.repository.merge_base(&side, &trunk).await.unwrap(), base);

    let stranger = world.commit("git switch -q --orphan other").await;
    assert!(matches!(world.repository.merge_base(&side, &stranger).await, Err(Error::Unrelated { .. })));
}

#[tokio::test]
async fn a_commit_is_undone_by_applying_the_way_back_to_its_parent() {
    let world = World::new().await;
    let before = world.commit("true").await;
    let merged = world.commit("echo four >> app.txt; touch added; rm docs/guide.md").await;
    let target = world.commit("sed -i 1s/one/ONE/ app.txt").await;
    let undone = world.repository.apply(&merged, &before, &target).await.unwrap();
    assert!(undone.conflicts.is_empty());

    let commit = undone.saved.commit.clone();
    assert_eq!(world.in_mirror(&format!("git gc -q --prune=now; git rev-parse {commit}^@")), target.as_str());
    let checkout = world.other_node().await.checkout("task", &Work::new(target).then(undone.saved)).await.unwrap();
    assert_eq!(run(&checkout, "ls; cat app.txt docs/*").await, "app.txt\ndocs\nONE\ntwo\nthree\nRead me");
}

#[tokio::test]
async fn conflicts_and_diffs_keep_any_name() {
    let world = World::new().await;
    let mut commits = Vec::new();
    for text in ["first\n", "second\n", "third\n"] {
        ODD_NAMES.iter().for_each(|name| write(&world.project.join(name), text));
        commits.push(world.commit("true").await);
    }
    let [first, second, third] = &commits[..] else { unreachable!() };
    let undone = world.repository.apply(second, first, third).await.unwrap();
    assert_eq!(undone.conflicts, ODD_NAMES);
    for name in ODD_NAMES {
        let text = world.file(&undone.saved.commit, name).await.unwrap();
        assert!(text.contains("first\n=======\nthird\n"), "{text}");
    }
    let landing = world.repository.landing(third, second, first, MergeStyle::Squash).await.unwrap();
    assert!(matches!(landing, Landing::Conflict(files) if files == ODD_NAMES));

    let diff = world.repository.diff(first, second).await.unwrap();
    assert_eq!(diff.files.iter().map(|file| &file.path).collect::<Vec<_>>(), ODD_NAMES);
    assert!(diff.files.iter().all(|file| file.patch.ends_with("-first\n+second\n")));
    assert!(diff.to_string().contains("\n+++ \"b/line\\nbreak\\t\"\n"), "{diff}");
}

#[tokio::test]
async fn the_changes_since_a_submission_leave_out_what_the_target_brought() {
    let world = World::new().await;
    let (earlier_base, earlier) = world.submit("echo four >> app.txt").await;
    let since = async |base: &CommitId, commit: &CommitId| {
        let diff = world.repository.changes_since(&earlier_base.commit, &earlier, base, commit).await.unwrap();
        let lines = diff.files.iter().flat_map(|file| file.patch.lines()).filter(|line| line.starts_with(['+', '-']));
        lines.collect::<Vec<_>>().join(" ")
    };
    for movement in ["true", "sed -i 1s/one/ONE/ app.txt; echo new > other; git add -A; git commit -qm Moved"] {
        world.sh(movement);
        let (base, commit) = world.submit("echo five >> app.txt").await;
        assert_eq!(since(&base.commit, &commit).await, "-four +five");
        let (base, commit) = world.submit("echo four >> app.txt").await;
        assert_eq!(since(&base.commit, &commit).await, "");
    }
}
