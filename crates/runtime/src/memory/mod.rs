//! Refusing work that cannot fit, before it starts.

mod allocator;
#[cfg(target_os = "linux")]
mod limits;

use sysinfo::System;

pub(crate) use self::allocator::exhausted;
pub use self::allocator::{Guarded, on_exhaustion};

/// Needs below this are granted without asking the system, which costs a few file reads.
const ALWAYS_AVAILABLE: u64 = 16 << 20;

/// A request for more memory than the machine has free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this needs {:.2} GB of memory, and {:.2} GB is available", gigabytes(*.needed), gigabytes(*.available))]
pub struct OutOfMemory {
    /// Bytes that the work would take.
    pub needed: u64,
    /// Bytes that it could have.
    pub available: u64,
}

fn gigabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e9
}

/// Fails unless `needed` bytes are free, within the limits of the process and of its control groups.
pub fn require(needed: u64) -> Result<(), OutOfMemory> {
    if needed <= ALWAYS_AVAILABLE || !sysinfo::IS_SUPPORTED_SYSTEM {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    let available = system.available_memory();
    #[cfg(target_os = "linux")]
    let available = limits::headrooms().into_iter().fold(available, u64::min);
    if needed <= available { Ok(()) } else { Err(OutOfMemory { needed, available }) }
}
