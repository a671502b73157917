//! Arcs on their way into rows.

use bytemuck::{Pod, Zeroable};
use eigencut_runtime::Buffer;

use super::merge::Arc;

/// An arc, and its row within the bucket.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Entry<A> {
    pub arc: A,
    pub row: u16,
}

/// The arcs of some pieces of the input, bucket after bucket.
pub struct Part<A> {
    pub entries: Buffer<Entry<A>>,
    /// Where each run starts, and where the last one ends. A bucket is one run, or in a team one from each member.
    pub starts: Vec<usize>,
}

impl<A: Arc> Part<A> {
    pub fn run(&self, run: usize) -> &[Entry<A>] {
        &self.entries[self.starts[run]..self.starts[run + 1]]
    }
}
