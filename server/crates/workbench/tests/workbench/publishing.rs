use muster_workbench::{Error, Published};

use crate::world::World;

const STATE: &str = "git rev-parse HEAD; git status --porcelain --ignored; git diff HEAD";

#[tokio::test]
async fn a_url_or_bare_folder_takes_the_commit_once_and_ancestry_shows_it() {
    for prefix in ["file://", ""] {
        let world = World::bare(prefix).await;
        let (target, commit) = world.submit("echo four >> app.txt").await;
        assert!(!world.repository.contains(&target.commit, &commit).await.unwrap());
        for _ in 0..2 {
            assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::Landed);
        }
        world.sh("git pull -q ../remote.git; git commit -q --allow-empty -m Later; git push -q ../remote.git trunk");
        let now = world.repository.fetch().await.unwrap();
        assert!(world.repository.contains(&now.commit, &commit).await.unwrap());
    }
}

#[tokio::test]
async fn a_target_that_moved_either_way_is_left_alone() {
    for prefix in ["file://", ""] {
        for movement in ["git commit -q --allow-empty -m Later", "git reset -q --hard HEAD~"] {
            let world = World::bare(prefix).await;
            world.sh("git commit -q --allow-empty -m Second; git push -q ../remote.git trunk");
            let (target, commit) = world.submit("echo four >> app.txt").await;
            let moved = world.sh(&format!("{movement}; git push -qf ../remote.git trunk; git rev-parse HEAD"));
            assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::TargetMoved);
            assert_eq!(world.sh("git -C ../remote.git rev-parse trunk"), moved);
        }
    }
}

#[tokio::test]
async fn history_is_never_discarded() {
    let world = World::new().await;
    let (_, commit) = world.submit("echo four >> app.txt").await;
    world.sh("git commit -q --allow-empty -m Later");
    let target = world.repository.fetch().await.unwrap();
    assert!(matches!(world.repository.publish(&target, &commit).await, Err(Error::NotOnTarget { .. })));

    let other = world.other_node().await;
    assert!(!other.contains(&other.fetch().await.unwrap().commit, &commit).await.unwrap());
}

#[tokio::test]
async fn a_branch_is_created_only_where_there_is_none() {
    for prefix in ["file://", ""] {
        let world = World::bare(prefix).await;
        let (target, commit) = world.submit("echo four >> app.txt").await;
        let create = async |branch| world.repository.publish_branch(branch, None, &commit).await.unwrap();
        assert_eq!([create("muster/数-7").await, create("muster/数-7").await], [Published::Landed, Published::Landed]);
        assert_eq!(create("trunk").await, Published::TargetMoved);
        assert!(matches!(create("trunk/below").await, Published::Refused(_)));
        let shown = world.sh("cd ../remote.git; git fsck; git rev-parse --branches");
        assert_eq!(shown, format!("{commit}\n{}", target.commit));

        let gone = world.repository.publish_branch("gone", Some(&target.commit), &commit).await.unwrap();
        assert_eq!(gone, Published::TargetMoved);
    }
}

#[tokio::test]
async fn a_name_that_git_forbids_is_no_branch() {
    let world = World::new().await;
    let commit = world.commit("true").await;
    for name in ["", "a b", "a:b", "a..b", "a/", "a/.b", "a.lock", "-a", "a*", "a\0b", "a@{1}", "HEAD"] {
        let outcome = world.repository.publish_branch(name, None, &commit).await;
        assert!(matches!(outcome, Err(Error::InvalidBranch(_))), "{name}: {outcome:?}");
    }
}

#[tokio::test]
async fn a_remote_s_refusal_is_quoted() {
    let world = World::bare("file://").await;
    world.sh(r"cd ../remote.git; mkdir -p hooks; printf '#!/bin/sh\necho trunk is protected; exit 1' > hooks/update");
    world.sh("chmod +x ../remote.git/hooks/update");
    let (target, commit) = world.submit("echo four >> app.txt").await;
    let outcome = world.repository.publish(&target, &commit).await.unwrap();
    assert!(matches!(&outcome, Published::Refused(words) if words.contains("trunk is protected")), "{outcome:?}");
}

#[tokio::test]
async fn a_folder_s_working_tree_follows_and_unrelated_work_survives() {
    let world = World::new().await;
    let (target, commit) = world.submit("echo four >> app.txt; echo new > docs/new.md").await;
    world.sh("echo mine >> docs/guide.md; mkdir cache; touch cache/x notes staged; git add staged");
    world.sh("touch -d 2001-01-01 app.txt");
    let before = world.sh("git status --porcelain --ignored");

    assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::Landed);
    assert_eq!(world.sh("git rev-parse trunk; tail -qn1 app.txt docs/*"), format!("{commit}\nfour\nmine\nnew"));
    assert_eq!(world.sh("git status --porcelain --ignored"), before);
}

#[tokio::test]
async fn nothing_changes_in_a_folder_when_the_owner_s_work_is_in_the_way() {
    let cases = [
        ("echo four >> app.txt", "echo mine >> app.txt", "app.txt"),
        ("echo four >> app.txt", "echo mine >> app.txt; git add app.txt", "app.txt"),
        ("echo four >> app.txt", "rm app.txt", "app.txt"),
        ("rm app.txt", "echo mine >> app.txt", "app.txt"),
        ("echo new > new", "echo mine > new", "new"),
        ("echo new > .env", "echo .env >> .gitignore; echo mine > .env", ".env"),
        ("mkdir lib; touch lib/a", "echo lib >> .gitignore; echo mine > lib", "lib"),
        ("rm -r docs; touch docs", "mkdir docs/cache; touch docs/cache/x", "docs/cache/x"),
    ];
    for (change, owner, path) in cases {
        let world = World::new().await;
        let (target, commit) = world.submit(&format!("{change}; touch unrelated")).await;
        let before = world.sh(&format!("{owner}; {STATE}"));
        let outcome = world.repository.publish(&target, &commit).await.unwrap();
        assert_eq!(outcome, Published::WouldTouch(vec![path.to_owned()]), "{owner}");
        assert_eq!(world.sh(&format!("{STATE}; find .git -name '*.lock'")), before, "{owner}");
    }
}

#[tokio::test]
async fn files_and_folders_may_swap_places_in_a_clean_folder() {
    let world = World::new().await;
    let (target, commit) = world.submit("rm -r docs app.txt; touch docs; mkdir app.txt; touch app.txt/a").await;
    assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::Landed);
    assert_eq!(world.sh(STATE), commit.as_str());
}

#[tokio::test]
async fn the_branch_may_be_checked_out_elsewhere_or_nowhere() {
    for (set_up, followed) in [("git worktree add -q ../second trunk", true), ("true", false)] {
        let world = World::new().await;
        let (target, commit) = world.submit("echo new > new").await;
        let before = world.sh(&format!("git switch -qc side; {set_up}; {STATE}"));
        assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::Landed);
        assert_eq!(world.sh("git rev-parse trunk"), commit.as_str());
        assert_eq!(world.sh(STATE), before);
        assert_eq!(world.path("second/new").exists(), followed);
    }
}

#[tokio::test]
async fn a_working_tree_follows_when_its_metadata_is_kept_apart() {
    let world = World::new().await;
    world.sh("git init -q --separate-git-dir ../apart");
    let (target, commit) = world.submit("echo new > new").await;
    assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::Landed);
    assert_eq!(world.sh(STATE), commit.as_str());
}

#[tokio::test]
async fn an_attempt_that_was_killed_after_updating_the_files_is_finished() {
    let world = World::new().await;
    let change = "echo four >> app.txt; echo new > new; rm -r docs";
    let (target, commit) = world.submit(change).await;
    world.sh(&format!("{change}; git add -A"));
    assert_eq!(world.repository.publish(&target, &commit).await.unwrap(), Published::Landed);
    assert_eq!(world.sh(STATE), commit.as_str());
}

#[tokio::test]
async fn a_folder_that_another_git_is_using_refuses() {
    let world = World::new().await;
    let (target, commit) = world.submit("echo four >> app.txt").await;
    let before = world.sh(&format!("touch -d 2001-01-01 app.txt; touch .git/index.lock; {STATE}"));
    let outcome = world.repository.publish(&target, &commit).await.unwrap();
    assert!(matches!(&outcome, Published::Refused(words) if words.contains("index.lock")), "{outcome:?}");
    assert_eq!(world.sh(&format!("{STATE}; find .git/refs -name '*.lock'")), before);
}
