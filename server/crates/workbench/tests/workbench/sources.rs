use std::fs;

use muster_workbench::{CommitId, Error, Source, Work, Workbench};
use proptest::prelude::*;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::world::{World, host, run, seeded, write};

#[test]
fn urls_are_remote_and_folders_and_file_urls_are_on_the_server() {
    for remote in ["https://h.test/a.git", "ssh://git@h.test:22/a", "git@h.test:a/b.git", "git://h.test/a", "h:a"] {
        assert!(!remote.parse::<Source>().unwrap().is_on_server(), "{remote}");
    }
    for local in ["/srv/my shop", "file:///srv/shop.git"] {
        assert!(local.parse::<Source>().unwrap().is_on_server(), "{local}");
    }
}

#[test]
fn options_other_transports_and_relative_paths_are_not_sources() {
    let options = ["--upload-pack=x", "-oProxyCommand=x:a", "ssh://-oProxyCommand=x/a", "git@-h:a", "h:-a"];
    let transports = ["ext::sh -c x", "fd::3", "ext::https://h.test/a", "ftp://h.test/a", "FILE:///a", "file://a"];
    let others = ["", "shop", "../shop", "./a:b", "~/shop", "https://h.test/a\nb", "https://u:p@ss@h.test/a"];
    for text in options.iter().chain(&transports).chain(&others) {
        assert!(matches!(text.parse::<Source>(), Err(Error::InvalidSource(_))), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_password_is_never_printed(scheme in "https|http|ssh|git|ftp", tail in "[!-.0-~]{0,6}") {
        let shown = match format!("{scheme}://me:canary{tail}@h.test/a.git").parse::<Source>() {
            Ok(source) => format!("{source} {source:?}"),
            Err(error) => error.to_string(),
        };
        prop_assert!(!shown.contains("canary"), "{shown}");
    }

    #[test]
    fn only_a_full_hash_is_a_commit_id(text in "[-0-9a-g]{39,41}|[0-9a-f]{40}") {
        prop_assert_eq!(text.parse::<CommitId>().is_ok(), text.len() == 40 && !text.contains(['-', 'g']));
    }
}

#[tokio::test]
async fn fetch_follows_the_default_branch_whatever_its_name() {
    let world = World::new().await;
    assert_eq!(world.repository.probe().await.unwrap().branch, "trunk");
    assert!(!world.path("data/workbench/mirrors").exists());
    world.repository.fetch().await.unwrap();

    let moved = world.sh("git commit -q --allow-empty -m Second && git rev-parse HEAD");
    let target = world.repository.fetch().await.unwrap();
    assert_eq!((target.branch.as_str(), target.commit.as_str()), ("trunk", moved.as_str()));

    world.sh("git switch -qc side");
    assert_eq!(world.repository.fetch_branch("trunk").await.unwrap(), target);
    assert!(matches!(world.repository.fetch_branch("gone").await, Err(Error::NoSuchBranch { .. })));
}

#[tokio::test]
async fn a_refreshed_branch_is_followed_forwards_and_back_and_missed_when_it_is_gone() {
    let world = World::new().await;
    world.sh("git switch -qc side");
    for change in ["true", "git commit -q --allow-empty -m Second", "true", "git reset -q --hard HEAD~"] {
        let tip = world.sh(&format!("{change} && git rev-parse HEAD"));
        assert_eq!(world.repository.refresh_branch("side").await.unwrap().commit.as_str(), tip, "{change}");
    }
    world.sh("git switch -q trunk && git branch -qD side");
    assert!(matches!(world.repository.refresh_branch("side").await, Err(Error::NoSuchBranch { .. })));
}

#[tokio::test]
async fn a_head_that_names_no_branch_falls_back_to_the_only_one() {
    let world = World::bare("").await;
    world.sh("git -C ../remote.git symbolic-ref HEAD refs/heads/unborn");
    assert_eq!(world.repository.fetch().await.unwrap().branch, "trunk");
    world.sh("git -C ../remote.git branch second trunk");
    assert!(matches!(world.repository.fetch().await, Err(Error::NoDefaultBranch { .. })));
}

#[tokio::test]
async fn an_empty_repository_and_a_plain_folder_are_told_apart() {
    let world = World::new().await;
    world.sh("git init -q ../empty");
    let probe = async |name| world.open(world.path(name).to_str().unwrap()).probe().await.unwrap_err();
    assert!(matches!(probe("empty").await, Error::Empty { .. }));
    for name in ["missing", "project/docs"] {
        let error = probe(name).await;
        assert!(matches!(error, Error::NotARepository { .. }) && !error.is_transient(), "{error}");
    }
}

#[tokio::test]
async fn a_server_s_refusal_is_sorted_and_quoted_without_credentials() {
    let world = World::new().await;
    for (status, sentence, transient) in
        [(503, "Could not reach", true), (401, "did not let Muster in", false), (404, "not a git repository", false)]
    {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let server = tokio::spawn(answer_with(status, listener));
        for credentials in ["me:canary", "canary"] {
            let error = world.open(&format!("http://{credentials}@{address}/a.git")).fetch().await.unwrap_err();
            let shown = format!("{error} {error:?}");
            assert!(shown.contains(sentence) && shown.contains("fatal:") && !shown.contains("canary"), "{shown}");
            assert_eq!(error.is_transient(), transient);
        }
        server.abort();
    }
}

#[tokio::test]
async fn the_user_s_git_settings_reach_the_remote_and_nothing_else() {
    let world = World::bare("file://").await;
    let rewrite = format!("[url \"file://{}\"]\ninsteadOf = file:///alias", world.path("remote.git").display());
    write(&world.path("home/.gitconfig"), &format!("{rewrite}\n"));
    write(&world.path("home/.config/git/ignore"), "*.txt\n");
    let mut host = host();
    host.remote_variables.push(("HOME", world.path("home").into()));
    let workbench = Workbench::open(&world.path("data"), host).await.unwrap();

    let repository = workbench.repository(&"file:///alias".parse().unwrap());
    let checkout = repository.checkout("task", &Work::new(repository.fetch().await.unwrap().commit)).await.unwrap();
    checkout.files().write("new.txt", "new\n").await.unwrap();
    assert!(checkout.snapshot().await.unwrap().is_some());
}

#[tokio::test]
async fn many_tasks_share_one_mirror() {
    let world = World::new().await;
    let mut tasks = JoinSet::new();
    for number in 0..8 {
        let repository = world.repository.clone();
        tasks.spawn(async move {
            let work = Work::new(repository.fetch().await.unwrap().commit);
            let checkout = repository.checkout(&number.to_string(), &work).await.unwrap();
            checkout.files().write("new.txt", "same for all\n").await.unwrap();
            checkout.snapshot().await.unwrap()
        });
    }
    assert!(tasks.join_all().await.iter().all(Option::is_some));
    assert_eq!(fs::read_dir(world.path("data/workbench/mirrors")).unwrap().count(), 1);
    world.in_mirror("git fsck");
}

#[tokio::test]
async fn a_lock_left_by_a_killed_fetch_is_no_obstacle() {
    let world = World::new().await;
    let first = world.repository.fetch().await.unwrap();
    world.in_mirror("touch shallow.lock $(ls transfers/refs/incoming-*).lock");
    world.sh("git commit -q --allow-empty -m Second");
    assert_ne!(world.repository.fetch().await.unwrap(), first);
}

#[tokio::test]
async fn a_fetch_brings_only_what_is_new_and_sees_none_of_the_tasks_refs() {
    let world = World::bare("file://").await;
    let (target, commit) = world.submit("echo four >> app.txt").await;
    world.repository.publish(&target, &commit).await.unwrap();
    world.in_mirror("rm -r refs/checkouts; git gc -q --prune=now");
    world.sh("git pull -q ../remote.git; git commit -q --allow-empty -m Later; git push -q ../remote.git trunk");
    world.repository.fetch().await.unwrap();
    let count = |script: &str| world.in_mirror(&format!("{script} | wc -l"));
    assert_eq!(
        count("for index in objects/pack/*.idx; do git show-index < $index; done"),
        count("git rev-list --all --objects")
    );
    assert_eq!(count("git --git-dir transfers for-each-ref"), "2");
}

#[tokio::test]
async fn a_shallow_clone_is_a_source() {
    let mut world = World::new().await;
    world.sh("git commit -q --allow-empty -m Second && git clone -q --depth 1 file://$PWD ../shallow");
    world.repository = world.open(world.path("shallow").to_str().unwrap());
    let (checkout, _) = world.start().await;
    assert_eq!(run(&checkout, "git log --format=%s").await, "Second");
}

#[tokio::test]
async fn a_file_is_read_at_a_commit_through_links_within_it() {
    let world = World::new().await;
    world.sh("ln -s docs/guide.md AGENTS.md && ln -s ../data out && git add -A && git commit -qm Links");
    let commit = world.repository.fetch().await.unwrap().commit;
    let read = async |path, limit| world.repository.read_file(&commit, path, limit).await.unwrap();
    assert_eq!(read("AGENTS.md", 100).await.as_deref(), Some("Read me\n"));
    assert_eq!(read("AGENTS.md", 4).await.as_deref(), Some("Read"));
    for path in ["missing.md", "docs", "out"] {
        assert_eq!(read(path, 100).await, None, "{path}");
    }
}

async fn answer_with(status: u16, listener: TcpListener) {
    while let Ok((mut stream, _)) = listener.accept().await {
        let mut lines = BufReader::new(&mut stream).lines();
        while lines.next_line().await.unwrap().is_some_and(|line| !line.is_empty()) {}
        let headers = "WWW-Authenticate: Basic realm=\"git\"\r\nContent-Length: 0\r\nConnection: close";
        stream.write_all(format!("HTTP/1.1 {status} No\r\n{headers}\r\n\r\n").as_bytes()).await.unwrap();
    }
}

#[tokio::test]
async fn the_packs_of_many_fetches_are_combined_and_nothing_is_dropped() {
    let world = World::new().await;
    let (_, submitted) = world.submit("echo mine > mine").await;
    let stray = world.in_mirror("echo stray | git hash-object -w --stdin");
    for round in 0..34 {
        world.commit(&format!("echo {round} > count")).await;
    }
    crate::world::eventually(|| world.in_mirror("ls objects/pack/*.pack").lines().count() < 10).await;
    assert_eq!(world.file(&submitted, "mine").await.unwrap(), "mine\n");
    assert_eq!(world.in_mirror(&format!("git cat-file blob {stray}")), "stray");
}
