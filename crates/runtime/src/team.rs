//! Processes that share one computation.

use std::ops::Deref;

use bytemuck::Pod;

use crate::Buffer;

/// Processes that each own a range of rows, ascending by rank, and combine their results.
///
/// Every member makes the same calls in the same order, one at a time.
pub trait Team: Sync {
    /// This member's position, from 0.
    fn rank(&self) -> usize;

    /// The number of members.
    fn size(&self) -> usize;

    /// Sends `parts[r]` to member r, and receives what each member has for this one.
    fn exchange(&self, parts: &[&[u8]]) -> Received;

    /// Sends `own` to every member.
    fn gather(&self, own: &[u8]) -> Received {
        self.exchange(&vec![own; self.size()])
    }

    /// Replaces each value by its sum over the members. All get the same bits.
    fn sum(&self, values: &mut [f64]);

    /// Replaces each value by its largest over the members.
    fn max(&self, values: &mut [f64]);
}

/// The bytes from each member, joined in the order of their ranks.
pub struct Received {
    /// Words, so that they are aligned for any use.
    words: Buffer<u64>,
    lengths: Vec<usize>,
}

impl Received {
    /// Room for this many bytes from each member.
    pub fn new(lengths: Vec<usize>) -> Self {
        Self { words: Buffer::zeroed(lengths.iter().sum::<usize>().div_ceil(8)), lengths }
    }

    /// The room of each member.
    pub fn parts_mut(&mut self) -> Vec<&mut [u8]> {
        crate::parallel::split(bytemuck::cast_slice_mut(&mut self.words), self.lengths.iter().copied())
    }

    /// All the values.
    pub fn joined<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.words)[..self.lengths.iter().sum()])
    }

    /// The values from each member.
    pub fn parts<T: Pod>(&self) -> impl Iterator<Item = &[T]> {
        let mut rest = self.joined::<T>();
        self.lengths.iter().map(move |bytes| rest.split_off(..bytes / size_of::<T>()).expect("the parts fit"))
    }
}

/// The result of [`Context::gather`](crate::Context::gather): a slice, copied only when there is a team.
pub enum Gathered<'a, T> {
    /// This process already held everything.
    Whole(&'a [T]),
    /// The members' values.
    Joined(Received),
}

impl<T: Pod> Deref for Gathered<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Whole(values) => values,
            Self::Joined(received) => received.joined(),
        }
    }
}
