//! Joining the clusters of a model with two layers, as long as that shortens the graph's description.
//!
//! Groups that only direction shows can outnumber the eigenvalues above the noise: a cycle of any length lies in one plane.

use super::model::{Model, x_ln_x};
use crate::labels::compose;
use crate::noise::Noise;

impl Model {
    /// A parent for each cluster, and their number.
    pub fn shortest(&self, noise: Noise) -> (Vec<u32>, usize) {
        let (mut model, mut parents) = (self.clone(), Vec::from_iter(0..self.k() as u32));
        while model.k() > 1 {
            let (k, volumes) = (model.k(), model.volumes());
            let pairs = (0..k).flat_map(|s| (0..s).map(move |r| [r, s]));
            let costs = pairs.map(|pair| (model.cost_of_joining(pair, &volumes, noise), pair));
            let Some((..0.0, [r, s])) = costs.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let (step, _) = model.joining([r, s]);
            (model, parents) = (model.merged(&step, k - 1), compose(&parents, &step));
        }
        (parents, model.k())
    }

    /// The same for joining just these two, of which the first is the lower.
    pub fn joining(&self, [r, s]: [usize; 2]) -> (Vec<u32>, usize) {
        (
            (0..self.k()).map(|t| if t == s { r } else { t - usize::from(t > s) } as u32).collect(),
            self.k() - 1,
        )
    }

    /// In nats: the likelihood that is lost, less what the labels and the affinities took to state.
    fn cost_of_joining(&self, [r, s]: [usize; 2], volumes: &[f64], noise: Noise) -> f64 {
        let k = self.k();
        let excess =
            |parts: &[f64]| parts.iter().copied().map(x_ln_x).sum::<f64>() - x_ln_x(parts.iter().sum());
        let of_layer = |flow: &dyn Fn(usize) -> f64| {
            let others = (0..k).filter(|&t| t != r && t != s);
            let outside = others.map(|t| {
                excess(&[r * k + t, s * k + t].map(flow)) + excess(&[t * k + r, t * k + s].map(flow))
            });
            outside.sum::<f64>() + excess(&[r * k + r, r * k + s, s * k + r, s * k + s].map(flow))
        };
        let of_edges = of_layer(&|at| self.firsts[at]) + of_layer(&|at| self.flows[at] - self.firsts[at]);
        let lost = noise.evidence * (of_edges / 2.0 - excess(&[volumes[r], volumes[s]]));
        let per_affinity = (volumes.iter().sum::<f64>() / (k * k) as f64).ln_1p() / 2.0;
        lost + excess(&[self.sizes[r], self.sizes[s]]) - (2 * k - 1) as f64 * per_affinity
    }
}
