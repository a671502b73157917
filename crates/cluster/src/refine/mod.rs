//! Improving labels under a degree-corrected block model, and saying how sure they are.
//!
//! [`climb`] moves nodes to their likeliest clusters, and [`propagate`] then weighs the uncertain ones by belief
//! propagation. Both take a graph without self-loops whose weights have mean 1.

mod belief;
mod climb;
mod lanes;
mod model;
mod neighbors;
mod network;
mod sweep;

pub use belief::{Beliefs, propagate};
pub use climb::{Fit, climb, rate};
pub(crate) use climb::{climb_from, likelier};
pub use model::Shape;
pub(crate) use model::{Model, Noise};
