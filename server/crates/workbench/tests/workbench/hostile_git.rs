//! Nothing that an agent writes can steer the server's git.

use muster_workbench::{Command, Landing, MergeStyle, Published};

use crate::world::{World, coder, run};

const NEW_REPOSITORY: &str = "git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm A";

#[tokio::test]
async fn a_git_folder_at_any_depth_is_left_out_and_its_neighbours_are_kept() {
    let world = World::new().await;
    let script = format!(
        "mkdir -p lib/inner unborn lib/cache; touch lib/a lib/inner/b unborn/c lib/cache/ignored
        rm app.txt; mkdir app.txt; touch app.txt/d
        for folder in lib/inner lib app.txt; do (cd $folder && {NEW_REPOSITORY}) 2>&1; done
        git init -q unborn; git init -q; mkdir -p .git/info; echo '*' > .git/info/exclude"
    );
    let (_, commit) = world.submit(&script).await;
    let tree = world.in_mirror(&format!("git ls-tree -r --name-only {commit}"));
    assert_eq!(tree, ".gitignore\napp.txt/d\ndocs/guide.md\nlib/a\nlib/inner/b\nunborn/c");
}

#[tokio::test]
async fn no_hook_monitor_or_filter_runs_from_diff_to_merge() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let marker = world.path("marker");
    let touch = format!("touch {}", marker.display());
    let arm = format!(
        "for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv diff.external merge.x.driver; do
            git config $key '{touch}; cat'
        done
        git config filter.x.required true; git config core.hooksPath hooks"
    );
    let script = format!(
        "mkdir hooks sub; echo '* filter=x diff=x merge=x' | tee .gitattributes > sub/.gitattributes
        for hook in pre-commit post-checkout post-merge post-index-change reference-transaction; do
            printf '#!/bin/sh\\n{touch}\\n' > hooks/$hook; chmod +x hooks/$hook
        done
        (cd sub && {NEW_REPOSITORY} && {arm}); git init -q; {arm}; echo four >> app.txt"
    );
    run(&checkout, &script).await;
    world.sh(&format!("sed -i 1s/one/ONE/ app.txt; git commit -qm Moved app.txt; {arm}"));

    checkout.diff().await.unwrap();
    let snapshot = checkout.snapshot().await.unwrap().unwrap();
    let checkout = world.repository.checkout("task", &work.clone().then(snapshot)).await.unwrap();
    let submitted = checkout.submit("Arm", &coder()).await.unwrap().unwrap().commit;
    let target = world.repository.fetch().await.unwrap();
    let landing = world.repository.landing(&submitted, &work.base, &target.commit, MergeStyle::Squash).await.unwrap();
    let Landing::Replayed(landing) = landing else { panic!("{landing:?}") };
    assert_eq!(world.repository.publish(&target, &landing.commit).await.unwrap(), Published::Landed);
    world.repository.remove_checkout("task").await.unwrap();
    assert!(!marker.exists());
}

#[tokio::test]
async fn a_pipe_named_gitignore_holds_up_neither_a_snapshot_nor_a_reset() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    run(&checkout, "mkfifo docs/.gitignore docs/.gitattributes; touch docs/new").await;
    let work = work.then(checkout.snapshot().await.unwrap().unwrap());
    run(&checkout, "rm -f docs/.git*; mkfifo docs/.gitignore").await;
    let checkout = world.repository.checkout("task", &work).await.unwrap();
    assert_eq!(run(&checkout, "ls docs").await, "guide.md\nnew");
}

#[tokio::test]
async fn attributes_neither_hide_a_change_nor_alter_its_bytes() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, r"echo '* -diff text eol=lf' > .gitattributes; printf 'hidden\r\n' >> app.txt").await;
    assert!(checkout.diff().await.unwrap().to_string().contains("+hidden\r\n"));
}

#[tokio::test]
async fn commands_can_read_history_but_not_change_it_or_learn_the_source() {
    let world = World::bare("file://").await;
    let (checkout, _) = world.start().await;
    let seen = run(&checkout, "echo four >> app.txt; git status --short; git log --format=%s; git remote; ls -A").await;
    assert_eq!(seen, " M app.txt\nFirst\n.gitignore\napp.txt\ndocs");
    for script in ["git add -A", "git config a.b c", "touch ../.git/objects/x", "grep -r remote.git ../.git"] {
        assert!(!checkout.run(&Command::new(script)).await.unwrap().succeeded(), "{script}");
    }
}
