//! Valleys of density among points.
//!
//! In a graph of nearest neighbours every patch saves, so the score cannot tell a cloud from a part of one. The points can.

mod dip;
mod groups;
mod halves;
mod survey;
mod twin;

pub use groups::Groups;
pub use halves::halves;
pub use survey::{Border, Survey, Witnesses};
pub use twin::is_like_one_cloud;
