//! Modularity as a gain for the engine (Blondel, Guillaume, Lambiotte and Lefebvre).

use std::hint::select_unpredictable;

use eigencut_runtime::Accumulator;

use super::engine::{ALONE, Clusters, Gain};
use crate::hierarchy::Level;

/// A piece of volume v gains w − v·V/S by joining a cluster of volume V to which its edges weigh w.
pub struct Modularity {
    /// S = 2m/γ, where γ is the resolution.
    pub scale: f64,
}

impl Gain for Modularity {
    fn price(&self) -> f64 {
        self.scale.recip()
    }

    #[inline(always)]
    fn chooser(
        &self,
        level: &Level,
        clusters: &Clusters,
    ) -> impl FnMut(usize, &mut Accumulator) -> (u32, f64) {
        let (labels, volumes, per_volume) = (&clusters.labels[..], &clusters.volumes[..], self.price());
        let (may_found, sizes, max_size) = (clusters.may_found(), &clusters.sizes[..], clusters.max_size);
        #[inline(always)]
        move |piece, links| {
            let (own, volume, size) = (labels[piece], level.volumes[piece], level.sizes[piece]);
            let (inside, price) = (links.get(own), volume * per_volume);
            let staying = inside - price * (volumes[own as usize] - volume);
            let (mut best, mut to) = if may_found && staying < 0.0 { (0.0, ALONE) } else { (staying, own) };
            // Its own cluster counts the piece twice here, so it never wins.
            links.drain(|cluster, link| {
                let fits = max_size == u32::MAX || sizes[cluster as usize] + size <= max_size;
                let gain = if fits { link - price * volumes[cluster as usize] } else { f64::MIN };
                to = select_unpredictable(gain > best, cluster, to);
                best = if gain > best { gain } else { best };
            });
            (to, best + price * volumes.get(to as usize).unwrap_or(&0.0) - inside)
        }
    }
}
