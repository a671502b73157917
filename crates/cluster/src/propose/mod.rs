//! The methods. Each turns evidence into a [candidate](crate::candidate::Candidate), and leaves the choice to [`select`](crate::select).

pub mod clouds;
pub mod correlations;
pub mod eigenvectors;
pub mod faint;
pub mod fit;
pub mod flows;
mod layers;
pub mod levels;
pub mod resize;
pub mod sign;
pub mod sketch;
pub mod textbook;

/// The most clusters in a dense block model, whose cost grows as nodes times k.
pub const MOST_GROUPS: usize = 256;
/// The most groups that are counted in a graph with local structure. Beyond a few, its eigenvalues are a continuum.
const FEW_GROUPS: usize = 32;
