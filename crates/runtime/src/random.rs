//! Random numbers that depend on a seed and a key alone, whichever thread or process asks. The key is usually a node.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

/// 64 random bits.
#[inline]
pub fn keyed_bits(seed: u64, key: usize) -> u64 {
    SplitMix64::seed_from_u64(SplitMix64::seed_from_u64(seed).random::<u64>() ^ key as u64).random()
}

/// Uniform in [0, 1).
#[inline]
pub fn keyed_uniform(seed: u64, key: usize) -> f64 {
    (keyed_bits(seed, key) >> 11) as f64 / (1u64 << 53) as f64
}
