//! What a checkout and a merge cost, beside the git commands with which a script would do the same.
//!
//! Muster and the script take turns. Each has a `file://` remote of its own with the same history, and has cloned it
//! before the clock starts. Muster's times run from outside, so they hold all that it does besides: its API, its
//! database, the model's round trips and the sandbox. The script's hold only the commands, with git's default settings.
//! Clearing away is timed for neither.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use muster_testkit::{Reply, Repo, Role, Workspace, World, eventually};
use serde_json::json;

use crate::Table;
use crate::figure::median;
use crate::runs::{file_path, repository};

const SIZES: [(usize, &str); 2] = [(100, "100 files"), (20_000, "20,000 files")];
/// Each is a task whose target moves before the merge, and one whose target does not.
const ROUNDS: usize = 10;

/// How long one task took to get its files, and to merge.
struct Times {
    checkout: Duration,
    merge: Duration,
}

#[derive(Default)]
struct Samples {
    checkouts: Vec<Duration>,
    moved_merges: Vec<Duration>,
    unmoved_merges: Vec<Duration>,
}

/// A person's script, with a clone of `remote`.
struct Script {
    remote: Repo,
    clone: PathBuf,
}

pub(crate) async fn measure(binary: &Path, table: &Table) {
    let world = World::setup(binary).without_telegram().start().await;
    world.model.script(Role::Coder, |request| {
        let read = Reply::call("read_file", json!({ "path": file_path(0) }));
        request.play([read, Reply::write("new.txt", request.prompt()), Reply::text("Done.")])
    });
    for (files, size) in SIZES {
        let (remote, script) = (repository(files), Script::new(repository(files)));
        let workspace = world.workspace(&format!("files-{files}"), &remote, Some("true")).await;
        // The first task makes Muster's clone.
        by_muster(&world, &workspace, &remote, false).await;
        script.task(false);

        let (mut muster, mut git) = (Samples::default(), Samples::default());
        for moves in [true, false].repeat(ROUNDS) {
            muster.add(by_muster(&world, &workspace, &remote, moves).await, moves);
            git.add(script.task(moves), moves);
        }
        compare(table, &format!("Checkout ready, {size}"), muster.checkouts, git.checkouts);
        compare(table, &format!("Merge, target moved, {size}"), muster.moved_merges, git.moved_merges);
        compare(table, &format!("Merge, target unmoved, {size}"), muster.unmoved_merges, git.unmoved_merges);
    }
}

/// From creating the task until the model has the first file that it asked for, and from the approval to the merge.
async fn by_muster(world: &World, workspace: &Workspace, remote: &Repo, moves: bool) -> Times {
    world.model.take_requests();
    let title = format!("Build on {}", remote.head());
    let began = Instant::now();
    let task = world.task(workspace, &title).await;
    let read = world.model.await_request(Role::Coder, |request| request.round() == 1).await;
    assert!(read.mentions("line of file"), "the file was not read: {read:?}");

    let approval = world.await_approval(&task).await;
    all_removed(world, "scratch").await;
    if moves {
        move_target(remote);
    }
    let mut events = world.subscribe("subscription { events { kind } }", json!({})).await;
    let approved = Instant::now();
    world.approve(&approval).await;
    events.until("the merge", |event| event["kind"] == "task.merged").await;
    let times = Times { checkout: read.arrived - began, merge: approved.elapsed() };
    all_removed(world, "checkouts").await;
    all_removed(world, "scratch").await;
    times
}

/// Muster removes checkouts in the background, which would slow whatever is timed next.
async fn all_removed(world: &World, folder: &str) {
    let path = world.data().join("workbench").join(folder);
    let is_empty = || async { fs::read_dir(&path).ok()?.next().is_none().then_some(()) };
    eventually(&format!("{} to be empty", path.display()), is_empty).await;
}

fn move_target(remote: &Repo) {
    remote.commit("Move on", &[("moved.txt", &remote.head())]);
}

fn compare(table: &Table, job: &str, muster: Vec<Duration>, git: Vec<Duration>) {
    let middle = |samples: &[Duration]| median(samples.iter().map(Duration::as_secs_f64).collect()).expect("a sample");
    let ratio = middle(&muster) / middle(&git);
    table.times(job, muster);
    table.times(&format!("{job}: bare git"), git);
    table.value(&format!("{job}: ratio"), &format!("{ratio:.2}x"));
}

impl Samples {
    fn add(&mut self, times: Times, moved: bool) {
        self.checkouts.push(times.checkout);
        if moved { &mut self.moved_merges } else { &mut self.unmoved_merges }.push(times.merge);
    }
}

impl Script {
    fn new(remote: Repo) -> Self {
        remote.git(&["clone", &remote.url(), "../clone"]);
        Self { clone: remote.path().with_file_name("clone"), remote }
    }

    fn task(&self, moves: bool) -> Times {
        let checkout = self.run(&["fetch", "worktree add --detach ../task origin/main"]);
        fs::write(self.clone.with_file_name("task").join("new.txt"), self.remote.head()).expect("a writable worktree");
        self.run(&["-C ../task add new.txt", "-C ../task commit --message Change"]);

        let push = "-C ../task push origin HEAD:main";
        let merge = if moves {
            move_target(&self.remote);
            // The check itself, `true`, costs a script nothing.
            let lay_out = "-C ../task worktree add --detach ../check HEAD";
            let took = self.run(&["fetch", "-C ../task rebase origin/main", lay_out, push]);
            self.run(&["worktree remove --force ../check"]);
            took
        } else {
            self.run(&["fetch", push])
        };
        self.run(&["worktree remove --force ../task"]);
        Times { checkout, merge }
    }

    /// Times git commands in the clone.
    fn run(&self, commands: &[&str]) -> Duration {
        let began = Instant::now();
        for command in commands {
            self.remote.git(&["-C", "../clone"].into_iter().chain(command.split(' ')).collect::<Vec<_>>());
        }
        began.elapsed()
    }
}
