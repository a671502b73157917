//! The limits that Linux puts on this process: `ulimit`, and control groups as Docker and Slurm make them.

use std::fs::read_to_string;
use std::path::Path;

use rustix::process::{Resource, getrlimit};

/// The bytes that remain under each limit.
pub fn headrooms() -> Vec<u64> {
    let of_process = |(resource, key): (Resource, &str)| {
        Some(
            getrlimit(resource)
                .current?
                .saturating_sub(1024 * entry(&read_to_string("/proc/self/status").ok()?, key)?),
        )
    };
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [(Resource::As, "VmSize:"), (Resource::Data, "VmData:")].into_iter().filter_map(of_process);
    limits.chain(of_groups(&groups, Path::new("/sys/fs/cgroup"))).collect()
}

/// `groups` has the lines of /proc/self/cgroup. Every group above them limits them too. Cached files do not count as used.
fn of_groups(groups: &str, root: &Path) -> Vec<u64> {
    let mut headrooms = Vec::new();
    for line in groups.lines() {
        let (root, group, [limit, used]) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => (root.to_owned(), group, ["memory.max", "anon"]),
            [_, kinds, group] if kinds.split(',').any(|kind| kind == "memory") => {
                (root.join("memory"), group, ["memory.limit_in_bytes", "total_rss"])
            }
            _ => continue,
        };
        headrooms.extend(Path::new(group.trim_start_matches('/')).ancestors().filter_map(|group| {
            let read = |file: &str| read_to_string(root.join(group).join(file)).ok();
            // No limit is spelled `max`, or as a number near 2⁶³.
            let limit = read(limit)?.trim().parse::<u64>().ok().filter(|&limit| limit < 1 << 60)?;
            Some(limit.saturating_sub(entry(&read("memory.stat")?, used)?))
        }));
    }
    headrooms
}

/// The number after `key` at the start of a line.
fn entry(text: &str, key: &str) -> Option<u64> {
    text.lines()
        .map(str::split_whitespace)
        .find_map(|mut words| (words.next()? == key).then(|| words.next()?.parse().ok())?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_group_is_limited_by_those_above_it() {
        let root = tempfile::tempdir().unwrap();
        for (group, file, limit, stat) in [
            ("slurm/job/step", "memory.max", "max\n", "anon 10\n"),
            ("slurm/job", "memory.max", "1000\n", "file 500\nanon 300\nanon_thp 7\n"),
            ("memory/old", "memory.limit_in_bytes", "90\n", "rss 1\ntotal_rss 40\n"),
        ] {
            let group = root.path().join(group);
            std::fs::create_dir_all(&group).unwrap();
            std::fs::write(group.join(file), limit).unwrap();
            std::fs::write(group.join("memory.stat"), stat).unwrap();
        }
        assert_eq!(
            super::of_groups("4:memory:/old\n3:cpu:/old\n0::/slurm/job/step\n", root.path()),
            [50, 700]
        );
    }
}
