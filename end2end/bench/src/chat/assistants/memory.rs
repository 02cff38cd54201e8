//! What a process and all its descendants hold. A page that several share counts once.

use std::fs;
use std::str::FromStr;

/// The sum of their proportional set sizes.
pub(super) fn bytes(pid: u32) -> u64 {
    let own = kibibytes(pid).expect("the process's memory");
    (own + descendants(pid, &parents()).into_iter().filter_map(kibibytes).sum::<u64>()) * 1024
}

fn kibibytes(pid: u32) -> Option<u64> {
    field(pid, "smaps_rollup", "Pss:")
}

/// Each process, with its parent.
fn parents() -> Vec<(u32, u32)> {
    let entries = fs::read_dir("/proc").expect("the processes");
    let pids = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    pids.filter_map(|pid| Some((pid, field(pid, "status", "PPid:")?))).collect()
}

fn descendants(pid: u32, parents: &[(u32, u32)]) -> Vec<u32> {
    let children = parents.iter().filter(|&&(_, parent)| parent == pid);
    children.flat_map(|&(child, _)| [child].into_iter().chain(descendants(child, parents))).collect()
}

/// `None` if the process has ended.
fn field<T: FromStr>(pid: u32, file: &str, name: &str) -> Option<T> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
