use muster_workbench::{CommitId, Published, Work};

use crate::world::{ODD_NAMES, World, coder, run, write};

#[tokio::test]
async fn a_pull_request_is_fetched_by_its_number() {
    let world = World::bare("file://").await;
    let head =
        world.sh("git commit -q --allow-empty -m Fork; git push -q ../remote.git @:refs/pull/42/head; git rev-parse @");
    let fetched = world.repository.fetch_pull_request(42).await.unwrap();
    assert!(fetched.as_str() == head && world.repository.has(&fetched).await.unwrap());
    let error = world.repository.fetch_pull_request(2).await.unwrap_err().to_string();
    assert!(error.ends_with("has no pull request 2."), "{error}");
}

#[tokio::test]
async fn new_work_is_stacked_on_the_branch_and_never_forced() {
    let world = World::new().await;
    let (base, mut head) = world.submit("echo four >> app.txt").await;
    let repository = &world.repository;
    repository.publish_branch("pr", None, &head).await.unwrap();
    assert_eq!(repository.stack(&head, &base.commit, &head).await.unwrap(), head);

    for movement in ["true", "git commit -q --allow-empty -m Moved"] {
        world.sh(movement);
        let (now, commit) = world.submit("echo five >> app.txt").await;
        let stacked = repository.stack(&commit, &now.commit, &head).await.unwrap();
        assert_eq!(repository.publish_branch("pr", Some(&head), &stacked).await.unwrap(), Published::Landed);
        let parents = if now == base { head.to_string() } else { format!("{head} {}", now.commit) };
        let shown = world.sh("git log -1 --format='%P %an %s' pr; git show pr:app.txt | tail -2");
        assert_eq!(shown, format!("{parents} Coder Change it\nthree\nfive"));
        assert_eq!(repository.stack(&commit, &now.commit, &stacked).await.unwrap(), stacked);
        head = stacked;
    }
}

#[tokio::test]
async fn any_node_stacks_the_same_commit() {
    let world = World::new().await;
    let head = world.commit_on("pr", "touch a").await;
    let (checkout, work) = world.start().await;
    run(&checkout, "touch b").await;
    checkout.snapshot().await.unwrap();
    let work = work.then(checkout.submit("\n# Título \n\n\nBody\n\n", &coder()).await.unwrap().unwrap());
    let stacked = world.repository.stack(&work.tip, &work.base, &head).await.unwrap();

    let other = world.other_node().await;
    other.restore(&work).await.unwrap();
    other.fetch_branch("pr").await.unwrap();
    assert_eq!(other.stack(&work.tip, &work.base, &head).await.unwrap(), stacked);

    let old = world.commit("export GIT_AUTHOR_DATE='@1000 +0530' GIT_COMMITTER_DATE='@2000 -0100'").await;
    let stacked = world.repository.stack(&old, &work.base, &head).await.unwrap();
    let dates = world.in_mirror(&format!("git log -1 --date=raw --format='%ad %cd' {stacked}"));
    assert_eq!(dates, "1000 +0530 2000 -0100");
}

#[tokio::test]
async fn what_others_pushed_is_merged_onto_the_newest_base() {
    let world = World::new().await;
    world.commit_on("pr", "echo shared > shared").await;
    world.sh("git branch ours pr");
    let ours = world.commit_on("ours", "echo ours > shared; touch ours").await;
    let newer = world.commit("touch newer").await;
    let theirs = world.commit_on("pr", "git merge -q trunk; echo theirs > shared; touch theirs").await;
    let target = world.commit("touch newest").await;

    let (base, updated) = world.repository.catch_up(&ours, &theirs, &target).await.unwrap();
    assert_eq!((&base, &updated.conflicts[..]), (&newer, &["shared".to_owned()][..]));
    let checkout = world.other_node().await.checkout("task", &Work::new(base).then(updated.saved)).await.unwrap();
    let seen = run(&checkout, "git diff --name-only HEAD; cut -c1-7 shared").await;
    assert_eq!(seen, "ours\nshared\ntheirs\n<<<<<<<\nours\n=======\ntheirs\n>>>>>>>");
}

#[tokio::test]
async fn the_merged_commit_is_found_in_every_style_even_after_later_edits() {
    let styles = [
        "git merge -q --no-ff --no-commit pr",
        "git merge -q --squash pr",
        "git cherry-pick pr~; git cherry-pick -n pr",
        "git mv app.txt moved.txt; git commit -qm Move; git merge -q --squash pr",
        "git switch -qc detour; git merge -q pr; git switch -q trunk; git merge -q --no-ff --no-commit detour",
    ];
    for style in styles {
        let world = World::new().await;
        ODD_NAMES.iter().for_each(|name| write(&world.project.join(name), "new\n"));
        world.commit_on("pr", "true").await;
        let head = world.commit_on("pr", "echo four >> app.txt").await;
        let unmerged = world.commit("sed -i 1s/one/ONE/ app.txt").await;
        assert_eq!(find(&world, &head, &unmerged).await, None);

        let merged = world.commit(style).await;
        let later = world.commit("sed -i s/four/FOUR/ ./*.txt; rm ./-x").await;
        for target in [&merged, &later] {
            assert_eq!(find(&world, &head, target).await.as_ref(), Some(&merged), "{style}");
        }
    }
}

#[tokio::test]
async fn a_head_on_the_target_s_own_line_is_the_merged_commit() {
    let world = World::new().await;
    let (head, later) = (world.commit("touch a").await, world.commit("touch b").await);
    for target in [&head, &later] {
        assert_eq!(find(&world, &head, target).await.as_ref(), Some(&head));
    }
}

#[tokio::test]
async fn part_of_a_change_is_not_a_merge() {
    let world = World::new().await;
    let head = world.commit_on("pr", "echo four >> app.txt; echo new > new").await;
    for script in ["echo four >> app.txt", "echo other > new", "git switch -q --orphan other"] {
        assert_eq!(find(&world, &head, &world.commit(script).await).await, None, "{script}");
    }
}

#[tokio::test]
async fn the_merged_commit_is_found_behind_many_that_touch_the_same_file() {
    let world = World::new().await;
    let head = world.commit_on("pr", "echo four >> app.txt").await;
    world.sh(r"for n in $(seq 500); do
            printf 'commit refs/heads/trunk\ncommitter A <a@example.com> %s +0000\ndata 0\n' $(date +%s)
            [ $n != 1 ] || echo from trunk^0
            printf 'M 644 inline app.txt\ndata <<END\n%s\ntwo\nthree\nEND\n' $n
        done | git fast-import --quiet; git reset -q --hard");
    let merged = world.commit("git merge -q --squash pr").await;
    let objects = world.in_mirror("git count-objects");
    assert_eq!(find(&world, &head, &merged).await, Some(merged));
    assert_eq!(world.in_mirror("git count-objects"), objects);
}

async fn find(world: &World, head: &CommitId, target: &CommitId) -> Option<CommitId> {
    world.repository.find_merged(head, target).await.unwrap()
}
