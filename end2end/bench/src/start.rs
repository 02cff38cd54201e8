//! Starting, and doing nothing.

use std::fs;
use std::path::Path;
use std::time::Duration;

use muster_testkit::World;
use reqwest::header::ACCEPT_ENCODING;

use crate::Table;
use crate::figure::Unit;

const STARTS: usize = 20;
const IDLE: Duration = Duration::from_secs(10);

pub(crate) async fn measure(binary: &Path, table: &Table) {
    let mut world = World::start(binary).await;
    let mut starts = Vec::new();
    for _ in 0..STARTS {
        starts.push(world.restart().await);
    }
    table.times("Start to ready", starts);

    let used = idle(&world).await;
    table.value("Idle memory, with Telegram connected", &resident(&world));
    table.value("Processor time in 10 idle seconds", &used);
    for (encoding, name) in [("br", "brotli"), ("gzip", "gzip")] {
        table.value(
            &format!("Size of the WASM as served, {name}"),
            &Unit::Bytes.show(wasm_bytes(&world, encoding).await),
        );
    }
    table.value("Size of the binary", &Unit::Megabytes.show(fs::metadata(binary).expect("the binary").len() as f64));
}

/// Leaves the server alone, and returns the processor time that it used.
pub(crate) async fn idle(world: &World) -> String {
    // Lets the sandbox's self-test and the first poll of Telegram pass.
    tokio::time::sleep(Duration::from_secs(2)).await;
    let before = processor_time(world.pid());
    tokio::time::sleep(IDLE).await;
    Unit::Seconds.show(processor_time(world.pid()).saturating_sub(before).as_secs_f64())
}

pub(crate) fn resident(world: &World) -> String {
    Unit::Megabytes.show(world.resident_bytes() as f64)
}

async fn wasm_bytes(world: &World, encoding: &str) -> f64 {
    let page = world.get("/login").send().await.expect("a page").text().await.expect("its body");
    let wasm = page.split('\'').find(|part| part.ends_with(".wasm")).expect("the WASM's address");
    let response = world.get(wasm).header(ACCEPT_ENCODING, encoding).send().await.expect("the WASM");
    response.bytes().await.expect("its body").len() as f64
}

/// Of the threads that are alive.
fn processor_time(pid: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).expect("the server's threads");
    let nanos = threads.filter_map(|thread| {
        let schedule = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
        schedule.split(' ').next()?.parse::<u64>().ok()
    });
    Duration::from_nanos(nanos.sum())
}
