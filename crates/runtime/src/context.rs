//! The surroundings of a computation: who watches it, when it must end, and who owns which rows.

use std::ops::{Deref, Range};
use std::time::Instant;

use bytemuck::Pod;

use crate::Buffer;

/// Receives progress and can cancel the work. Its methods are called from any thread.
pub trait Monitor: Sync {
    /// A stage begins, with its amount of work if that is known. It lasts until the next one begins.
    fn begin(&self, _stage: &'static str, _total: Option<u64>) {}

    /// The current stage has done `amount` more of its work.
    fn advance(&self, _amount: u64) {}

    /// Whether the work should stop at the next opportunity.
    fn cancelled(&self) -> bool {
        false
    }
}

/// Processes that each own a range of rows, ascending by rank, and combine their results.
///
/// Every member makes the same calls in the same order, and all receive the same answer.
pub trait Team: Sync {
    /// This member's rows, out of `rows` in all.
    fn owned(&self, rows: usize) -> Range<usize>;

    /// Replaces each value by its sum over the members.
    fn sum(&self, values: &mut [f64]);

    /// Replaces each value by its largest over the members.
    fn max(&self, values: &mut [f64]);

    /// Joins every member's `owned` bytes in rank order.
    fn gather(&self, owned: &[u8]) -> Buffer<u64>;
}

/// Why work ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    /// The [`Monitor`] asked for it.
    #[error("cancelled")]
    Cancelled,
    /// The deadline passed.
    #[error("the time limit was reached")]
    OutOfTime,
}

/// Passed to every long computation. The default is silent, unlimited and owns every row.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// Receives progress.
    pub monitor: Option<&'a dyn Monitor>,
    /// When to give up.
    pub deadline: Option<Instant>,
    /// The processes that share the rows. Without one, the collective operations do nothing.
    pub team: Option<&'a dyn Team>,
}

impl Context<'_> {
    /// See [`Monitor::begin`].
    pub fn begin(&self, stage: &'static str, total: Option<u64>) {
        if let Some(monitor) = self.monitor {
            monitor.begin(stage, total);
        }
    }

    /// See [`Monitor::advance`].
    pub fn advance(&self, amount: usize) {
        if let Some(monitor) = self.monitor {
            monitor.advance(amount as u64);
        }
    }

    /// Fails if the work should stop. It is collective, so that a whole team stops together.
    pub fn proceed(&self) -> Result<(), Stopped> {
        let cancelled = self.monitor.is_some_and(Monitor::cancelled);
        let late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let mut reasons = [cancelled, late].map(f64::from);
        self.max(&mut reasons);
        match reasons.map(|reason| reason > 0.0) {
            [true, _] => Err(Stopped::Cancelled),
            [_, true] => Err(Stopped::OutOfTime),
            _ => Ok(()),
        }
    }

    /// The same context for work on data that this process holds whole.
    pub fn alone(&self) -> Self {
        Self { team: None, ..*self }
    }

    /// See [`Team::owned`].
    pub fn owned(&self, rows: usize) -> Range<usize> {
        self.team.map_or(0..rows, |team| team.owned(rows))
    }

    /// See [`Team::sum`].
    pub fn sum(&self, values: &mut [f64]) {
        if let Some(team) = self.team {
            team.sum(values);
        }
    }

    /// The sum of one value over the team.
    pub fn total(&self, value: f64) -> f64 {
        let mut values = [value];
        self.sum(&mut values);
        values[0]
    }

    /// See [`Team::max`].
    pub fn max(&self, values: &mut [f64]) {
        if let Some(team) = self.team {
            team.max(values);
        }
    }

    /// All `len` values of an array of which this process holds `owned`.
    pub fn gather<'v, T: Pod>(&self, owned: &'v [T], len: usize) -> Gathered<'v, T> {
        match self.team {
            None => Gathered::Whole(owned),
            Some(team) => Gathered::Joined(team.gather(bytemuck::cast_slice(owned)), len),
        }
    }

    /// As [`Self::gather`], for an array that is no longer needed in part.
    pub fn gather_vec<T: Pod>(&self, owned: Vec<T>, len: usize) -> Vec<T> {
        if self.team.is_none() { owned } else { self.gather(&owned, len).to_vec() }
    }
}

/// The result of [`Context::gather`]: a slice, copied only when there is a team.
pub enum Gathered<'a, T> {
    /// This process already held everything.
    Whole(&'a [T]),
    /// The members' bytes, in words so that they are aligned, and the number of values in them.
    Joined(Buffer<u64>, usize),
}

impl<T: Pod> Deref for Gathered<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Whole(values) => values,
            Self::Joined(words, len) => &bytemuck::cast_slice(words)[..*len],
        }
    }
}
