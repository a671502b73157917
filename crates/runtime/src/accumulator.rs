//! Sums by key, for a few keys at a time out of very many (the sparse accumulator of Gilbert, Moler and Schreiber).

use std::sync::{Mutex, PoisonError};

use crate::{Buffer, prefetch};

/// A dense array of sums, with the list of the keys that are in use, so that emptying it costs only as much as those.
pub struct Accumulator {
    sums: Buffer<f64>,
    keys: Vec<u32>,
    used: usize,
}

impl Accumulator {
    /// Adds each positive amount to the sum of its key.
    #[inline(always)]
    pub fn extend(&mut self, terms: impl ExactSizeIterator<Item = (u32, f64)>) {
        if self.keys.len() < self.used + terms.len() {
            self.keys.resize(self.used + terms.len(), 0);
        }
        let (sums, keys, mut used) = (&mut self.sums[..], &mut self.keys[..], self.used);
        for (key, amount) in terms {
            // Whether a key is new cannot be predicted, so this has no branch.
            let sum = &mut sums[key as usize];
            keys[used] = key;
            used += usize::from(sum.to_bits() == 0);
            *sum += amount;
        }
        self.used = used;
    }

    /// Takes an amount off the sum of a key, if that is in use. Nothing may be added afterwards, until it is emptied.
    #[inline(always)]
    pub fn lower(&mut self, key: u32, amount: f64) {
        let sum = &mut self.sums[key as usize];
        if sum.to_bits() != 0 {
            // A sum of 0 would pass for one that is not in use.
            *sum = if *sum == amount { -0.0 } else { *sum - amount };
        }
    }

    /// Starts to fetch the sum of a key that will soon be added to.
    #[inline(always)]
    pub fn expect(&self, key: u32) {
        prefetch(&self.sums, key as usize);
    }

    /// The sum of one key.
    #[inline(always)]
    pub fn get(&self, key: u32) -> f64 {
        self.sums[key as usize]
    }

    /// The number of keys in use.
    #[inline(always)]
    pub fn used(&self) -> usize {
        self.used
    }

    /// Puts the keys in ascending order. Otherwise they are in the order in which they first came.
    pub fn sort(&mut self) {
        self.keys[..self.used].sort_unstable();
    }

    /// Calls `visit(key, sum)` for each key in use, and empties the accumulator.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(u32, f64)) {
        let sums = &mut self.sums[..];
        for &key in &self.keys[..std::mem::take(&mut self.used)] {
            visit(key, std::mem::take(&mut sums[key as usize]));
        }
    }
}

/// Accumulators that threads borrow in turn, because a fresh one is slow to touch.
pub struct Accumulators {
    keys: usize,
    idle: Mutex<Vec<Accumulator>>,
}

impl Accumulators {
    /// For the keys below `keys`.
    pub fn new(keys: usize) -> Self {
        Self { keys, idle: Mutex::default() }
    }

    /// Lends an empty accumulator to `work`, which must leave it empty.
    #[inline(always)]
    pub fn with<R>(&self, work: impl FnOnce(&mut Accumulator) -> R) -> R {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = idle().pop();
        let mut accumulator = taken.unwrap_or_else(|| Accumulator {
            sums: Buffer::zeroed(self.keys),
            keys: Vec::new(),
            used: 0,
        });
        let result = work(&mut accumulator);
        idle().push(accumulator);
        result
    }
}
