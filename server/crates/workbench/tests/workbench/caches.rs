use std::fs;

use muster_workbench::{Cache, CacheName, Command, CommitId, Prepared, Work, Workbench};

use crate::world::{World, eventually, host, run, secrets, write};

/// Leaves a token that differs from run to run, in the checkout and in the home folder.
const SETUP: &str = "mkdir modules cache; mktemp -u | tee modules/token cache/token >> ~/token";

#[tokio::test]
async fn a_set_up_runs_once_until_something_that_it_depends_on_changes() {
    let world = World::new().await;
    let first = world.commit("touch Cargo.toml").await;
    let token = async |commit: &CommitId, setup: &Command| {
        in_clean(&world, commit, &prepare(&world, commit, setup, &shared()).await, "cat modules/token").await
    };
    let setup = Command::new(SETUP);
    let (one, two) = tokio::join!(token(&first, &setup), token(&first, &setup));
    assert_eq!([&two, &token(&world.commit("echo code >> app.txt").await, &setup).await], [&one, &one]);

    assert_ne!(token(&world.commit("echo a >> Cargo.toml").await, &setup).await, one);
    assert_ne!(token(&first, &Command { variables: secrets(&[("A", "b")]), ..setup.clone() }).await, one);
    assert_ne!(token(&first, &Command { files: secrets(&[("A", "b")]), ..setup.clone() }).await, one);
}

#[tokio::test]
async fn a_failure_is_shared_by_those_who_waited_and_is_not_kept() {
    let world = World::new().await;
    let (commit, setup) = (world.commit("true").await, Command::new("mktemp -u; sleep 1; exit 1"));
    let fail = async || match world.repository.prepare(&commit, &setup, &[], &shared()).await.unwrap() {
        Prepared::Failed(outcome) => outcome.output,
        Prepared::Ready(_) => panic!("it was kept"),
    };
    let (one, two) = tokio::join!(fail(), fail());
    assert_eq!(one, two);
    assert_ne!(fail().await, one);
}

#[tokio::test]
async fn a_copy_keeps_links_modes_and_times_and_leaves_out_given_files() {
    let world = World::new().await;
    let script =
        "mkdir modules; cd modules; echo 1 > a; chmod 750 a; ln a b; ln -s /nowhere c; mkfifo d; touch -d @1000 a";
    let setup = Command { files: secrets(&[("config/.env", "key")]), ..Command::new(format!("{script}; chmod 555 .")) };
    let commit = world.commit("true").await;
    let cache = prepare(&world, &commit, &setup, &shared()).await;
    let seen = in_clean(&world, &commit, &cache, "ls; cd modules; ls; stat -c '%a %h %Y' b; readlink c").await;
    assert_eq!(seen, "app.txt\ndocs\nmodules\na\nb\nc\n750 2 1000\n/nowhere\n");
}

#[tokio::test]
async fn nothing_that_a_task_does_reaches_a_shared_cache() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let cache = prepare(&world, &work.base, &Command::new(SETUP), &shared()).await;
    let original = in_clean(&world, &work.base, &cache, "cat modules/token ~/token").await;
    checkout.seed(&cache).await.unwrap();
    run(&checkout, "echo poison | tee -a modules/token ~/token").await;
    let private = prepare(&world, &work.base, &Command::new("echo poison >> ~/token"), &private()).await;
    assert_eq!(in_clean(&world, &work.base, &private, "wc -l < ~/token").await, "2\n");

    assert_eq!(in_clean(&world, &work.base, &cache, "cat modules/token ~/token").await, original);
    let next = prepare(&world, &work.base, &Command::new("true"), &shared()).await;
    assert_eq!(in_clean(&world, &work.base, &next, "cat ~/token ~/token").await, original);
}

#[tokio::test]
async fn seeded_files_outlast_resets_and_restarts_and_are_never_work() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let setup = Command::new(format!("{SETUP}; touch 'docs/[a] *'"));
    let cache = prepare(&world, &work.base, &setup, &shared()).await;
    checkout.seed(&cache).await.unwrap();
    assert_eq!(run(&checkout, "git status --short").await, "");
    run(&checkout, r"echo mine | tee modules/token modules/new ~/token; printf '!*\n' > .gitignore; touch 'docs/a b'")
        .await;
    let saved = checkout.snapshot().await.unwrap().unwrap();
    assert_eq!(
        world.in_mirror(&format!("git diff --name-only {} {}", work.base, saved.commit)),
        ".gitignore\ndocs/a b"
    );

    let workbench = Workbench::open(&world.path("data"), host()).await.unwrap();
    let repository = workbench.repository(&world.project.to_str().unwrap().parse().unwrap());
    let checkout = repository.checkout("task", &work.then(saved)).await.unwrap();
    checkout.seed(&cache).await.unwrap();
    assert_eq!(run(&checkout, "cat modules/token modules/new ~/token").await, "mine\nmine\nmine");
}

#[tokio::test]
async fn a_new_cache_replaces_the_old_but_no_work_and_follows_no_link() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    checkout.seed(&prepare(&world, &work.base, &Command::new("touch old"), &shared()).await).await.unwrap();
    let outside = world.path("outside");
    write(&outside.join("kept"), "");
    let script = format!("rm -r docs; for link in docs cache ~/dir; do ln -s {} $link; done", outside.display());
    run(&checkout, &format!("{script}; echo mine > unsaved; mkdir lib; echo mine > lib/a")).await;

    let setup = Command::new("mkdir cache lib ~/dir; echo theirs | tee unsaved lib/a docs/a cache/a ~/dir/a > new");
    checkout.seed(&prepare(&world, &work.base, &setup, &shared()).await).await.unwrap();
    assert_eq!(run(&checkout, "! [ -e old ] && cat unsaved lib/a new ~/dir/a").await, "mine\nmine\ntheirs\ntheirs");
    assert_eq!(world.sh("ls ../outside"), "kept");
}

#[tokio::test]
async fn a_seeded_lockfile_is_work_once_it_is_changed() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    let cache = prepare(&world, &work.base, &Command::new("echo 1 > Cargo.lock"), &shared()).await;
    checkout.seed(&cache).await.unwrap();
    assert!(checkout.snapshot().await.unwrap().is_none());
    run(&checkout, "echo lost > Cargo.lock").await;

    let checkout = world.repository.checkout("task", &work).await.unwrap();
    checkout.seed(&cache).await.unwrap();
    run(&checkout, "echo 2 >> Cargo.lock").await;
    let saved = checkout.snapshot().await.unwrap().unwrap();
    assert_eq!(world.in_mirror(&format!("git show {}:Cargo.lock", saved.commit)), "1\n2");
}

#[tokio::test]
async fn every_source_is_newer_than_a_cached_build() {
    let world = World::new().await;
    let (checkout, work) = world.start().await;
    run(&checkout, "touch -d @1000 app.txt").await;
    let cache = prepare(&world, &work.base, &Command::new("touch built; touch -d tomorrow ~/built"), &shared()).await;
    checkout.seed(&cache).await.unwrap();
    let script = "find app.txt docs/guide.md -newer built -newer ~/built";
    assert_eq!(run(&checkout, script).await, "app.txt\ndocs/guide.md");
    assert_eq!(in_clean(&world, &work.base, &cache, script).await, "app.txt\ndocs/guide.md\n");
}

#[tokio::test]
async fn only_the_newest_caches_and_those_in_use_are_kept() {
    let world = World::new().await;
    let commit = world.commit("true").await;
    let count = |folder: &str| fs::read_dir(world.path("data/workbench/caches/w").join(folder)).unwrap().count();
    let held = prepare(&world, &commit, &Command::new("echo held > a"), &private()).await;
    for round in 0..5 {
        prepare(&world, &commit, &Command::new(format!(": {round}")), &private()).await;
    }
    assert_eq!(count("private/7"), 4);
    assert!(!world.workbench.remove_caches(&private()).await.unwrap());
    assert_eq!(in_clean(&world, &commit, &held, "cat a").await, "held\n");

    drop(held);
    assert!(world.workbench.remove_caches(&private()).await.unwrap());
    assert_eq!(count("private"), 0);
    eventually(|| count("../../scratch") == 0).await;
    assert!(world.workbench.remove_caches(&CacheName::Shared { workspace: "..".to_owned() }).await.is_err());
}

pub(crate) fn shared() -> CacheName {
    CacheName::Shared { workspace: "w".to_owned() }
}

pub(crate) fn private() -> CacheName {
    CacheName::Private { workspace: "w".to_owned(), task: "7".to_owned() }
}

async fn prepare(world: &World, commit: &CommitId, setup: &Command, name: &CacheName) -> Cache {
    match world.repository.prepare(commit, setup, &[], name).await.unwrap() {
        Prepared::Ready(cache) => cache,
        Prepared::Failed(outcome) => panic!("{outcome:?}"),
    }
}

pub(crate) async fn in_clean(world: &World, commit: &CommitId, cache: &Cache, script: &str) -> String {
    let clean = world.repository.clean_checkout(&Work::new(commit.clone())).await.unwrap();
    clean.seed(cache).await.unwrap();
    let outcome = clean.run(&Command::new(script)).await.unwrap();
    assert!(outcome.succeeded(), "{script}: {outcome:?}");
    outcome.output
}
