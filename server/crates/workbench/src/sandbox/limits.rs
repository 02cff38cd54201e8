//! Limits on memory and processes, kept by watching. `RLIMIT_AS` would break Node, which reserves far more than it uses.

use std::collections::HashMap;
use std::fs;
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::Ending;
use crate::disk;

/// A command that ends sooner is never looked at.
const INTERVAL: Duration = Duration::from_millis(250);
const MIN_MEMORY_BYTES: u64 = 2 << 30;
const HAS_PROC: bool = cfg!(target_os = "linux");

static DEFAULT_MEMORY_BYTES: LazyLock<u64> =
    LazyLock::new(|| (machine_memory().unwrap_or(0) / 2).max(MIN_MEMORY_BYTES));
static PAGE_BYTES: LazyLock<u64> =
    LazyLock::new(|| kilobytes_in("/proc/self/smaps", "KernelPageSize:").unwrap_or(4096));
/// The latest list of the machine's processes, which all running commands share.
static CENSUS: Mutex<Option<(Instant, Arc<Vec<Process>>)>> = Mutex::const_new(None);

/// What all of a command's processes may use together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Resident memory. By default half of the machine's, and at least 2 GiB.
    pub memory_bytes: u64,
    /// By default 1,024. Threads do not count, and the sandbox's own two or three processes do.
    pub processes: usize,
}

#[derive(Clone, Copy)]
struct Process {
    id: u32,
    parent: u32,
    group: u32,
    resident_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: *DEFAULT_MEMORY_BYTES, processes: 1024 }
    }
}

impl Limits {
    /// Ends when the processes that come from `leader` pass a limit.
    pub(super) async fn exceeded(self, leader: Option<u32>) -> Ending {
        loop {
            tokio::time::sleep(INTERVAL).await;
            let family = family(&census().await, leader);
            if family.len() > self.processes {
                return Ending::TooManyProcesses;
            }
            // The quick sum counts a shared page once for each process. The exact one is slow.
            if family.iter().map(|process| process.resident_bytes).sum::<u64>() > self.memory_bytes
                && disk::blocking(move || family.iter().map(Process::own_share).sum::<u64>()).await > self.memory_bytes
            {
                return Ending::OutOfMemory;
            }
        }
    }
}

async fn census() -> Arc<Vec<Process>> {
    let mut latest = CENSUS.lock().await;
    if let Some((_, processes)) = latest.as_ref().filter(|(taken, _)| taken.elapsed() < INTERVAL) {
        return Arc::clone(processes);
    }
    let processes = Arc::new(disk::blocking(if HAS_PROC { from_proc } else { from_ps }).await);
    *latest = Some((Instant::now(), Arc::clone(&processes)));
    processes
}

/// The leader's process group, and all its descendants.
fn family(processes: &[Process], leader: Option<u32>) -> Vec<Process> {
    let (mut family, mut children) = (Vec::new(), HashMap::<u32, Vec<Process>>::new());
    for &process in processes {
        let list =
            if Some(process.group) == leader { &mut family } else { children.entry(process.parent).or_default() };
        list.push(process);
    }
    let mut visited = 0;
    while let Some(&Process { id, .. }) = family.get(visited) {
        family.extend(children.remove(&id).unwrap_or_default());
        visited += 1;
    }
    family
}

fn from_proc() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The fields follow the program's name, which may hold any bytes.
        let fields: Vec<_> =
            str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?.split_whitespace().collect();
        let resident_bytes = fields.get(21)?.parse::<u64>().ok()? * *PAGE_BYTES;
        Some(Process { id, parent: fields.get(1)?.parse().ok()?, group: fields.get(2)?.parse().ok()?, resident_bytes })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

fn from_ps() -> Vec<Process> {
    let read = |line: &str| {
        let mut numbers = line.split_whitespace().map(|number| number.parse::<u32>().ok());
        let mut next = || numbers.next().flatten();
        Some(Process { id: next()?, parent: next()?, group: next()?, resident_bytes: u64::from(next()?) << 10 })
    };
    let listing = output("/bin/ps", &["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss="]);
    listing.unwrap_or_default().lines().filter_map(read).collect()
}

impl Process {
    /// Its memory with each shared page divided among those who share it, where the system tells.
    fn own_share(&self) -> u64 {
        kilobytes_in(&format!("/proc/{}/smaps_rollup", self.id), "Pss:").unwrap_or(self.resident_bytes)
    }
}

fn machine_memory() -> Option<u64> {
    if !HAS_PROC {
        return output("/usr/sbin/sysctl", &["-n", "hw.memsize"])?.trim().parse().ok();
    }
    let container = fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|limit| limit.trim().parse().ok());
    kilobytes_in("/proc/meminfo", "MemTotal:").into_iter().chain(container).min()
}

/// In bytes, the figure on the line of a file that starts with `label`.
fn kilobytes_in(file: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    let figure = text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?;
    Some(figure.parse::<u64>().ok()? << 10)
}

fn output(program: &str, arguments: &[&str]) -> Option<String> {
    String::from_utf8(Command::new(program).args(arguments).env_clear().output().ok()?.stdout).ok()
}
