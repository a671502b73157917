//! Delimited text, as edge lists and label files both are: how it is split, and what its columns mean.

pub mod header;
pub mod number;
pub mod records;
pub mod sample;
