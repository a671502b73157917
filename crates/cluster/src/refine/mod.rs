//! Improving labels, and saying how sure they are.
//!
//! [`climb`] moves nodes to their likeliest clusters under a degree-corrected block model, and [`propagate`] then weighs the
//! uncertain ones by belief propagation. Both take a graph without self-loops whose weights have mean 1. Nodes whose label is
//! not below k, such as unassigned ones, take no part and keep it.

mod assigned;
mod batches;
mod belief;
mod climb;
mod engine;
mod lanes;
mod modularity;
mod profiles;
mod sample;
mod sides;

pub use belief::{Beliefs, propagate};
pub use climb::{Fit, climb, rate};
pub(crate) use climb::{climb_from, rate_from};
pub(crate) use engine::Clusters;
pub(crate) use modularity::Modularity;
pub(crate) use profiles::by_profiles;
pub(crate) use sample::{Consensus, sample};
pub(crate) use sides::fill_sides;

pub use crate::model::Shape;
