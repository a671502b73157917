//! What a partition makes of a graph: the counts between its clusters, their block model, and the length of the description.

mod block;
mod counts;
mod degrees;
mod description;
pub mod join;
mod neighbors;
mod noise;

pub use block::{Model, Shape, field};
pub use counts::{Counts, Layer};
pub use degrees::degrees;
pub use description::{Score, entropy, planted_saving};
pub use neighbors::{Links, Neighborhoods};
pub use noise::Noise;
