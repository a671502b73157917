//! Refusing work that cannot fit, before it starts.

use sysinfo::System;

/// Needs below this are granted without asking the system, which costs a few file reads.
const ALWAYS_AVAILABLE: u64 = 128 << 20;

/// A request for more memory than the machine has free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this needs {:.1} GB of memory, and {:.1} GB is available", gigabytes(*.needed), gigabytes(*.available))]
pub struct OutOfMemory {
    /// Bytes that the work would take.
    pub needed: u64,
    /// Bytes that it could have.
    pub available: u64,
}

fn gigabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e9
}

/// Fails unless `needed` bytes are free, within the container's limit if there is one.
pub fn require(needed: u64) -> Result<(), OutOfMemory> {
    if needed <= ALWAYS_AVAILABLE || !sysinfo::IS_SUPPORTED_SYSTEM {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    let container =
        system.cgroup_limits().map_or(u64::MAX, |limit| limit.total_memory.saturating_sub(limit.rss));
    let available = system.available_memory().min(container);
    if needed <= available { Ok(()) } else { Err(OutOfMemory { needed, available }) }
}
