use muster_workbench::{Cache, CacheName, Command, CommitId, Confinement, Host, Prepared, Workbench};

use crate::caches::{in_clean, private, shared};
use crate::world::{World, host};

/// A program that prints a word of its own and one from a vendored crate.
const CARGO_PROJECT: [(&str, &str); 8] = [
    ("Cargo.toml", "[package]\nname = 'own'\nedition = '2021'\n[dependencies]\nfar-away = '1'\n"),
    ("src/main.rs", r#"fn main() { println!("own {}", far_away::WORD) }"#),
    ("build.rs", "fn main() {}"),
    (".gitignore", "target\n"),
    (".cargo/config.toml", "source.crates-io.replace-with = 'here'\nsource.here.directory = 'vendor'\n"),
    ("vendor/far-away/Cargo.toml", "[package]\nname = 'far-away'\nversion = '1.0.0'\nedition = '2021'\n"),
    ("vendor/far-away/src/lib.rs", r#"pub const WORD: &str = "vendored";"#),
    ("vendor/far-away/.cargo-checksum.json", r#"{"files": {}}"#),
];
/// Names the crates that it compiles, and then runs the program.
const RUN: &str = "cargo run --offline 2>&1 | grep -v -e Finished -e Running | sed -E 's/ *Compiling ([^ ]*).*/+\\1/'";

#[tokio::test]
async fn cargo_compiles_a_dependency_once_and_whatever_changed_again() {
    let world = cargo_world().await;
    let commit = world.commit("true").await;
    let cache = cargo_cache(&world, &commit, &["cargo run --offline; touch target/pass; false"], &shared()).await;
    let left = in_clean(&world, &commit, &cache, "find target -name '*own*' -o -name pass").await;
    assert_eq!(left, "");

    let changed = world.commit("sed -i s/own/changed/ src/main.rs").await;
    assert_eq!(in_clean(&world, &changed, &cache, RUN).await, "+own\nchanged vendored\n");
    let patched = world.commit("sed -i s/vendored/patched/ vendor/far-away/src/lib.rs").await;
    let seen = in_clean(&world, &patched, &cache, &format!("{RUN} | sort")).await;
    assert_eq!(seen, "+far-away\n+own\nchanged patched\n");
}

#[tokio::test]
async fn later_caches_start_from_the_shared_build_and_never_from_a_private_one() {
    let world = cargo_world().await;
    cargo_cache(&world, &world.commit("true").await, &["cargo build --offline"], &shared()).await;
    let commit = world.commit("echo '# Changed' >> Cargo.toml").await;
    let poison = "for file in target/debug/deps/*; do echo poison > $file; done";
    let own = cargo_cache(&world, &commit, &[poison], &private()).await;
    assert_eq!(in_clean(&world, &commit, &own, "cat target/debug/deps/*.rlib").await, "poison\n");

    let newer = cargo_cache(&world, &commit, &[], &shared()).await;
    assert_eq!(in_clean(&world, &commit, &newer, RUN).await, "+own\nown vendored\n");
}

#[tokio::test]
async fn only_a_toolchain_s_own_cache_is_kept_from_a_build() {
    let world = World::with(&[("service/go.mod", "")]).await;
    let commit = world.commit("true").await;
    let setup = Command::new("mkdir modules; echo set-up | tee modules/a > ~/a");
    let build =
        "mkdir -p target ~/.cache/go-build; cp modules/a ~/.cache/go-build; echo build | tee modules/a ~/a b ~/b";
    let cache = prepare(&world, &commit, &setup, &[Command::new(build)], &shared()).await;
    let seen =
        in_clean(&world, &commit, &cache, "echo * ~/.cache/go-build/* | sed s,$HOME,~,g; ls ~; cat modules/a ~/a")
            .await;
    assert_eq!(seen, "modules service ~/.cache/go-build/a ~/.cache/go-build/testexpire.txt\na\nset-up\nset-up\n");
}

#[tokio::test]
async fn nothing_is_built_unconfined_or_without_such_a_toolchain() {
    let world = World::new().await;
    let marker = world.path("marker");
    let unconfined = Command { confinement: Confinement::Unconfined, ..Command::new(format!("touch {marker:?}")) };
    prepare(&world, &world.commit("touch go.mod").await, &Command::new("true"), &[unconfined], &shared()).await;
    assert!(!marker.exists());

    // Running this one would be an error.
    let unfit = Command::new("\0");
    prepare(&world, &world.commit("rm go.mod").await, &Command::new("true"), &[unfit], &shared()).await;
}

/// With the toolchain that built this test.
async fn cargo_world() -> World {
    let mut world = World::with(&CARGO_PROJECT).await;
    let programs = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    let host = Host { path: format!("{programs}:/usr/bin:/bin").into(), ..host() };
    world.workbench = Workbench::open(&world.path("data"), host).await.unwrap();
    world.repository = world.open(world.project.to_str().unwrap());
    world
}

async fn cargo_cache(world: &World, commit: &CommitId, builds: &[&str], name: &CacheName) -> Cache {
    let builds: Vec<_> = builds.iter().copied().map(Command::new).collect();
    prepare(world, commit, &Command::new("cargo fetch"), &builds, name).await
}

async fn prepare(world: &World, commit: &CommitId, setup: &Command, builds: &[Command], name: &CacheName) -> Cache {
    match world.repository.prepare(commit, setup, builds, name).await.unwrap() {
        Prepared::Ready(cache) => cache,
        Prepared::Failed(outcome) => panic!("{outcome:?}"),
    }
}
