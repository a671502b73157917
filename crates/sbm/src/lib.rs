//! Stochastic block models: an exact generator, and what theory says about recovering the blocks.
//!
//! ```
//! use eigencut_sbm::BlockModel;
//!
//! let sample = BlockModel::planted(1000, 2, 0.05, 0.01).sample(7)?;
//! let graph = sample.graph()?;
//! assert!(graph.edge_count().abs_diff(14_975) < 600);
//! assert_eq!(sample.blocks().iter().filter(|&&block| block == 0).count(), 500);
//! # Ok::<(), eigencut_sbm::Error>(())
//! ```

mod layout;
mod model;
mod sample;
pub mod theory;

pub use model::{BlockModel, Blocks, Error, PowerLaw, Rates, Ties};
pub use sample::Sample;

/// A seed for stream number `stream`, unrelated to those of other streams and other seeds.
pub fn derive_seed(seed: u64, stream: u64) -> u64 {
    use rand::{RngExt, SeedableRng};
    let mix = |value: u64| rand_xoshiro::SplitMix64::seed_from_u64(value).random::<u64>();
    mix(mix(seed) ^ stream)
}
