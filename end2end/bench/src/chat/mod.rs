//! From a person's message to the reply, on every platform. The model's own time, some microseconds, is left in.

mod assistants;
mod burst;
mod connected;
mod turns;

use std::num::NonZeroUsize;
use std::path::Path;

use muster_testkit::World;

use self::connected::{ALL_FIVE, Connected};
use crate::{Table, start};

/// `peers` is the folder that they are installed in. `burst` is the size of a second burst.
pub(crate) async fn measure(
    binary: &Path,
    peers: Option<&Path>,
    repeats: NonZeroUsize,
    burst: Option<NonZeroUsize>,
    table: &Table,
) {
    turns::measure(binary, table).await;
    idle(binary, table).await;
    burst::measure(binary, burst, table).await;
    if let Some(installed) = peers {
        table.append(assistants::compare(binary, installed, repeats).await);
    }
}

async fn idle(binary: &Path, table: &Table) {
    let mut muster = Connected::to(ALL_FIVE, World::setup(binary)).await;
    muster.serve().await;
    let used = start::idle(&muster.world).await;
    table.value("Idle memory, with five platforms connected", &start::resident(&muster.world));
    table.value("Processor time in 10 idle seconds, with those five", &used);
    muster.check_platforms().await;
}
