//! Improving labels under a degree-corrected block model, and saying how sure they are.
//!
//! [`climb`] moves nodes to their likeliest clusters, and [`propagate`] then weighs the uncertain ones by belief
//! propagation. Both take a graph without self-loops whose weights have mean 1. Nodes whose label is not below k,
//! such as unassigned ones, take no part and keep it.

mod affinities;
mod assigned;
mod belief;
mod climb;
mod lanes;
mod model;
mod neighbors;
mod network;
mod profiles;
mod sample;
mod shorten;
mod sweep;

pub use belief::{Beliefs, propagate};
pub use climb::{Fit, climb, rate};
pub(crate) use climb::{MAX_ROUNDS, climb_from};
pub(crate) use model::Model;
pub use model::Shape;
pub(crate) use profiles::by_profiles;
pub(crate) use sample::{Consensus, sample};
