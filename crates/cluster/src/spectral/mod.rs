//! The kernels of spectral clustering: a graph's matrices, their eigenvectors, random mixtures of those, and k-means.

pub mod assign;
pub mod bethe;
pub mod embed;
mod kmeans;
pub mod operator;
pub mod ritz;
pub mod spectrum;
pub mod walk;
