//! The surroundings of a computation: who watches it, when it must end, and who shares it.

use std::time::Instant;

use bytemuck::Pod;

use crate::{Gathered, Team};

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

/// Why work ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stopped {
    /// The [`Monitor`] asked for it.
    #[error("cancelled")]
    Cancelled,
    /// The deadline passed.
    #[error("the time limit was reached")]
    OutOfTime,
}

/// Passed to every long computation. The default is silent, unlimited and alone.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// Receives progress.
    pub monitor: Option<&'a dyn Monitor>,
    /// When to give up.
    pub deadline: Option<Instant>,
    /// The processes that share the rows. Without one, the collective operations do nothing.
    pub team: Option<&'static dyn Team>,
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

    /// The sum of `count` over the members before this one.
    pub fn before(&self, count: usize) -> usize {
        self.gather(&[count])[..self.team.map_or(0, Team::rank)].iter().sum()
    }

    /// The sum of `count` over the team.
    pub fn count(&self, count: usize) -> usize {
        self.gather(&[count]).iter().sum()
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

    /// The largest of one value over the team.
    pub fn largest(&self, value: f64) -> f64 {
        let mut values = [value];
        self.max(&mut values);
        values[0]
    }

    /// All values of an array of which this process holds `owned`.
    pub fn gather<'v, T: Pod>(&self, owned: &'v [T]) -> Gathered<'v, T> {
        self.team
            .map_or(Gathered::Whole(owned), |team| Gathered::Joined(team.gather(bytemuck::cast_slice(owned))))
    }

    /// As [`Self::gather`], for an array that is no longer needed in part.
    pub fn gather_vec<T: Pod>(&self, owned: Vec<T>) -> Vec<T> {
        if self.team.is_none() { owned } else { self.gather(&owned).to_vec() }
    }
}
