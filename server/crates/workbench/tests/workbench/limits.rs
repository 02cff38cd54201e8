use muster_workbench::{Command, Confinement, Ending, Limits};

use crate::world::World;

const BOTH: [Confinement; 2] = [Confinement::Sandboxed, Confinement::Unconfined];

#[test]
fn limits_are_on_by_default() {
    let Limits { memory_bytes, processes } = Command::new("").limits;
    assert!((2 << 30..u64::MAX / 2).contains(&memory_bytes) && processes == 1024);
}

#[tokio::test]
async fn too_many_processes_stop_a_command_even_when_they_are_orphans() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    for confinement in BOTH {
        let limits = Limits { processes: 10, ..Limits::default() };
        let command =
            Command { limits, confinement, ..Command::new("for _ in $(seq 12); do (sleep 600 &); done; sleep 600") };
        assert_eq!(checkout.run(&command).await.unwrap().ending, Ending::TooManyProcesses);
    }
}

#[tokio::test]
async fn the_memory_of_all_processes_is_added_up() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    // Each dd holds its block for as long as nobody reads it.
    let script = "for _ in 1 2 3; do dd if=/dev/zero bs=20M count=1 | sleep 600 & done; wait";
    for confinement in BOTH {
        let limits = Limits { memory_bytes: 50 << 20, ..Limits::default() };
        let outcome = checkout.run(&Command { limits, confinement, ..Command::new(script) }).await.unwrap();
        assert_eq!(outcome.ending, Ending::OutOfMemory);
    }
}

#[tokio::test]
async fn a_command_within_its_limits_is_left_alone() {
    let world = World::new().await;
    let (checkout, _) = world.start().await;
    let limits = Limits { memory_bytes: 50 << 20, processes: 10 };
    assert!(checkout.run(&Command { limits, ..Command::new("sleep 0.6") }).await.unwrap().succeeded());
}
