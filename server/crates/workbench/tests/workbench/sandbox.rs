use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use muster_workbench::{
    Access, Command, Confinement, Ending, Host, MOUNT_POINT, Sandbox, SandboxError, Work, Workbench,
};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use rustix::fs::{FlockOperation, flock};
use tokio::net::TcpListener;

use crate::world::{World, eventually, host, run, seeded, sh, write};

/// Leaves a detached process holding the lock on `held`, and then creates `ready`.
const DETACH: &str = "setsid flock held sh -c 'touch ready; exec sleep 600' >/dev/null 2>&1 &
    until [ -e ready ]; do sleep 0.01; done";

#[tokio::test]
async fn a_command_reports_its_exit_code_and_interleaved_output() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let outcome = checkout.run(&Command::new("pwd; echo b >&2; cat; echo c; exit 3")).await.unwrap();
    assert_eq!((outcome.ending, outcome.output), (Ending::Exited(3), format!("{MOUNT_POINT}\nb\nc\n")));
    assert_eq!(checkout.run(&Command::new("kill -9 $$")).await.unwrap().ending, Ending::Exited(137));
    assert!(checkout.run(&Command::new("a\0b")).await.unwrap_err().is_bad_command());
}

#[tokio::test]
async fn the_starting_folder_must_be_in_the_checkout() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let list = async |cwd: &str| checkout.run(&Command { cwd: Some(cwd.to_owned()), ..Command::new("ls") }).await;
    assert_eq!(list("docs").await.unwrap().output, "guide.md\n");
    for cwd in ["..", "/tmp", "missing", "app.txt"] {
        assert!(matches!(list(cwd).await, Err(SandboxError::Cwd(_))), "{cwd}");
    }
}

#[tokio::test]
async fn a_read_only_command_can_write_only_its_temporary_folders_and_lasting_home() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let script = "for path in . app.txt .. / /usr /etc /dev /dev/shm /tmp $HOME; do [ -w $path ] && echo $path; done; touch /tmp/a ~/a";
    let outcome = checkout.run(&Command { access: Access::ReadOnly, ..Command::new(script) }).await.unwrap();
    assert_eq!(outcome.output, "/dev/shm\n/tmp\n/home/agent\n");
    assert_eq!(run(&checkout, "find /tmp ~ -name a").await, "/home/agent/a");
}

#[tokio::test]
async fn only_listed_variables_reach_a_command() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let listed =
        "CI GIT_DISCOVERY_ACROSS_FILESYSTEM HOME LANG NO_COLOR PATH PWD PYTHONUSERBASE RUSTUP_HOME TERM TMPDIR";
    let seen = run(&checkout, r"env; tr '\0' '\n' 2>/dev/null < /proc/1/environ; true").await;
    for (name, _) in seen.lines().filter_map(|line| line.split_once('=')) {
        assert!(listed.split(' ').chain(["SHLVL", "_"]).any(|listed| listed == name), "{name}");
    }
}

#[tokio::test]
async fn toolchains_in_a_home_folder_work_and_the_secrets_beside_them_stay_hidden() {
    let world = World::new().await;
    let home = world.path("home");
    let secrets = [
        ".cargo/credentials.toml",
        ".npmrc",
        ".ssh/id",
        ".local/share/uv/credentials/a",
        ".nvm/v22/etc/npmrc",
        ".nvm/v22/lib/data/key",
    ];
    for secret in secrets {
        write(&home.join(secret), "canary");
    }
    write(&home.join(".cargo/bin/fake-cargo"), "cat $RUSTUP_HOME/toolchain");
    write(&home.join(".rustup/toolchain"), "rust\n");
    write(&home.join(".nvm/v22/bin/fake-node"), "cat $(dirname $0)/../lib/module");
    write(&home.join(".nvm/v22/lib/module"), "node\n");
    write(&home.join(".pyenv/shims/fake-python"), "cat $(dirname $0)/../versions/3");
    write(&home.join(".pyenv/versions/3"), "python\n");
    write(&home.join(".local/share/uv/python/3/bin/fake-uv-python"), "echo uv");
    sh(&home, "find . -name 'fake-*' -exec chmod +x {} +");
    let folders = [".cargo/bin", ".nvm/v22/bin", ".pyenv/shims", ""].map(|folder| home.join(folder));
    let path = std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&host().path))).unwrap();

    let host = Host { path, home: Some(home.clone()), ..host() };
    let workbench = Workbench::open(&home.join(".nvm/v22/lib/data"), host).await.unwrap();
    let repository = workbench.repository(&world.project.to_str().unwrap().parse().unwrap());
    let checkout = repository.checkout("task", &Work::new(repository.fetch().await.unwrap().commit)).await.unwrap();
    let script = format!(
        "fake-cargo; fake-node; fake-python; fake-uv-python; grep -rl canary {}; ! [ -w $RUSTUP_HOME ]",
        home.display()
    );
    assert_eq!(run(&checkout, &script).await, "rust\nnode\npython\nuv");
}

#[tokio::test]
async fn the_system_s_secrets_are_absent_and_its_kernel_settings_read_only() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let script = "ls -d /etc/shadow /etc/ssh /etc/ssl/private /run /var 2>/dev/null; find /proc/sys/kernel -writable";
    assert_eq!(run(&checkout, script).await, "");
}

#[tokio::test]
async fn the_server_s_loopback_is_out_of_reach() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let script = format!("! git ls-remote git://{}/", listener.local_addr().unwrap());
    tokio::select! {
        output = run(&checkout, &script) => assert!(output.contains("Connection refused"), "{output}"),
        _ = listener.accept() => panic!("the command connected"),
    }
}

#[tokio::test]
async fn a_flood_is_stopped_and_its_start_and_end_are_kept() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let outcome = checkout.run(&Command::new("trap '' PIPE; echo start; yes; sleep 600")).await.unwrap();
    assert!(outcome.ending == Ending::Flooded && outcome.cut && outcome.output.len() < 30_100);
    assert!(outcome.output.starts_with("start\ny\n") && outcome.output.contains("bytes of output cut"));
}

#[test]
fn output_is_whole_up_to_the_limit_and_cut_in_the_middle_beyond_it() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let world = runtime.block_on(World::new());
    let (checkout, _) = runtime.block_on(world.start());
    let check = |(text, limit): (String, usize)| {
        let command = Command { max_output_bytes: limit, ..Command::new(format!("printf '{text}'")) };
        let expected = match text.len().saturating_sub(limit) {
            0 => text,
            cut => format!("{}\n[… {cut} bytes of output cut …]\n{}", &text[..limit / 2], &text[limit / 2 + cut..]),
        };
        prop_assert_eq!(runtime.block_on(checkout.run(&command)).unwrap().output, expected);
        Ok(())
    };
    TestRunner::new(seeded(30)).run(&("[a-z]{0,12}", 0..12usize), check).unwrap();
}

#[tokio::test]
async fn a_command_is_stopped_at_its_deadline() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let command = Command { deadline: Duration::from_millis(200), ..Command::new("exec >&- 2>&-; sleep 600") };
    assert_eq!(checkout.run(&command).await.unwrap().ending, Ending::TimedOut);
}

#[tokio::test]
async fn nothing_outlives_its_command() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    run(&checkout, DETACH).await;
    eventually(|| is_free(checkout.files().root())).await;
}

#[tokio::test]
async fn dropping_the_future_kills_everything() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let (root, script) = (checkout.files().root(), format!("{DETACH}; sleep 600"));
    tokio::select! {
        output = run(&checkout, &script) => panic!("{output}"),
        () = eventually(|| root.join("ready").exists() && !is_free(root)) => {}
    }
    eventually(|| is_free(root)).await;
}

/// Runs twice: as the test, and in a process of its own as the server that is killed.
#[tokio::test]
async fn the_server_s_death_kills_everything() {
    if let Some(root) = std::env::var_os("DOOMED_SERVER_IN") {
        let workbench = Workbench::open(&Path::new(&root).join("data"), host()).await.unwrap();
        let repository = workbench.repository(&format!("{}/project", root.display()).parse().unwrap());
        let checkout = repository.checkout("task", &Work::new(repository.fetch().await.unwrap().commit)).await.unwrap();
        run(&checkout, &format!("{DETACH}; sleep 600")).await;
        return;
    }
    let world = World::new().await;
    let mut server = tokio::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "sandbox::the_server_s_death_kills_everything"])
        .env_clear()
        .envs([("PATH", host().path), ("DOOMED_SERVER_IN", world.path("").into())])
        .stdout(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let root = world.path("data/workbench/checkouts/task/files");
    eventually(|| root.join("ready").exists() && !is_free(&root)).await;
    server.kill().await.unwrap();
    eventually(|| is_free(&root)).await;
}

#[tokio::test]
async fn an_unconfined_command_needs_no_bubblewrap_and_is_never_a_fallback() {
    let world = World::new().await;
    world.sh("mkdir ../bin; for program in cat git env; do ln -s $(command -v $program) ../bin; done");
    let workbench =
        Workbench::open(&world.path("data"), Host { path: world.path("bin").into(), ..host() }).await.unwrap();
    let repository = workbench.repository(&world.project.to_str().unwrap().parse().unwrap());
    let checkout = repository.checkout("task", &Work::new(repository.fetch().await.unwrap().commit)).await.unwrap();
    let script =
        "cat; echo a >> guide.md; git status --short; git log --format=%s; echo $HOME $CARGO_MANIFEST_DIR; exit 3";
    let command = Command { cwd: Some("docs".to_owned()), ..Command::new(script) };
    assert!(matches!(checkout.run(&command).await, Err(SandboxError::NotInstalled)));

    let outcome = checkout.run(&Command { confinement: Confinement::Unconfined, ..command }).await.unwrap();
    let expected = format!(" M guide.md\nFirst\n{}\n", world.path("data/workbench/checkouts/task/home").display());
    assert_eq!((outcome.ending, outcome.output), (Ending::Exited(3), expected));
}

#[tokio::test]
async fn an_unconfined_command_s_process_group_ends_with_it() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let script = "flock held sh -c 'touch ready; exec sleep 600' & until [ -e ready ]; do sleep 0.01; done";
    let outcome =
        checkout.run(&Command { confinement: Confinement::Unconfined, ..Command::new(script) }).await.unwrap();
    assert!(outcome.succeeded());
    eventually(|| is_free(checkout.files().root())).await;
}

#[tokio::test]
async fn the_self_test_passes_and_leaves_nothing_behind() {
    let world = World::new().await;
    world.workbench.sandbox().self_test().await.unwrap();
    assert_eq!(world.sh("ls ../data"), "workbench");
}

#[tokio::test]
async fn a_failed_self_test_says_how_to_mend_it() {
    let world = World::new().await;
    let host = Host { path: world.path("bin").into(), ..host() };
    let verdict = async || Sandbox::new(&world.path("data"), &host).unwrap().self_test().await.unwrap_err().to_string();
    assert!(verdict().await.contains("apt-get install bubblewrap"));

    let stand_ins = [
        ("echo bwrap: setting up uid map: Permission denied >&2; exit 1", "AppArmor"),
        ("echo bwrap: No permissions to create new namespace >&2; exit 1", "user.max_user_namespaces"),
        ("echo .leak: one can see the data folder", "does not confine"),
        ("echo .", "could not write"),
    ];
    for (script, remedy) in stand_ins {
        world.sh(&format!(r"mkdir -p ../bin; printf '#!/bin/sh\n{script}' > ../bin/bwrap; chmod +x ../bin/bwrap"));
        let verdict = verdict().await;
        assert!(verdict.contains(remedy), "{verdict}");
    }
}

fn is_free(root: &Path) -> bool {
    flock(fs::File::open(root.join("held")).unwrap(), FlockOperation::NonBlockingLockExclusive).is_ok()
}
