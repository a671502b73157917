//! A partition of one component, with what is known of its origin.

use std::cell::OnceCell;

use eigencut_eigen::Block;

use crate::Route;
use crate::labels::compose;
use crate::merge::Level;
use crate::refine::Fit;

pub struct Groups {
    /// Below `k`.
    pub labels: Vec<u32>,
    pub k: usize,
    pub route: Route,
    pub basis: Basis,
    /// The graph between the groups, once it has been needed.
    pub level: OnceCell<Level>,
    /// The coordinates that were clustered, if they are to be kept.
    pub coordinates: Option<Block<f32>>,
    /// The eigenvalues of a textbook method.
    pub eigenvalues: Vec<f64>,
    pub noise_edge: Option<f64>,
}

/// What confidence in the groups can be based on.
pub enum Basis {
    /// They are one group.
    Certain,
    /// The block model that they were fitted under.
    Model(Fit),
    /// Nothing more: it came with them, as from samples of the posterior.
    Samples(Vec<f32>),
    /// Merging again in the same way.
    Merged { scale: f64, keeps_count: bool },
    /// Nothing, because the graph is no different from a random one.
    Chance,
}

impl Groups {
    pub fn new(labels: Vec<u32>, k: usize, route: Route, basis: Basis) -> Self {
        let (level, eigenvalues) = (OnceCell::new(), Vec::new());
        Self { labels, k, route, basis, level, coordinates: None, eigenvalues, noise_edge: None }
    }

    pub fn fitted(fit: Fit, route: Route) -> Self {
        Self::new(fit.labels.clone(), fit.model.k(), route, Basis::Model(fit))
    }

    /// Joins the groups that have the same parent. Parents are below `k`.
    pub fn merge(&mut self, parents: &[u32], k: usize) {
        if k < self.k {
            (self.labels, self.k) = (compose(&self.labels, parents), k);
            self.level = self.level.get().map_or_else(OnceCell::new, |level| level.merged(parents, k).into());
        }
    }

    pub fn relabel(&mut self, labels: Vec<u32>, k: usize) {
        (self.labels, self.k, self.level) = (labels, k, OnceCell::new());
    }
}
