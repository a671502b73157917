//! Modularity as a gain for the engine (Blondel, Guillaume, Lambiotte and Lefebvre).

use std::hint::select_unpredictable;

use eigencut_runtime::Accumulator;

use super::engine::{ALONE, Clusters, Gain};
use crate::hierarchy::Level;

/// A piece of volume v gains w − v·V/S by joining a cluster of volume V to which its edges weigh w.
///
/// If the level is `TILTED`, it gains a multiple of t·T more, for the tilts t and T. With out-degrees less in-degrees for tilts, and
/// 1/S for the multiple, that is the modularity of Leicht and Newman. With negative degrees over the root of their total, and w net
/// of the negative edges, it is that of Gómez, Jensen and Arenas. There the resolution applies to the positive edges alone, since it
/// would otherwise draw nodes together as it rises.
pub struct Modularity<const TILTED: bool> {
    /// S = 2m/γ, where γ is the resolution.
    pub scale: f64,
}

impl<const TILTED: bool> Gain for Modularity<TILTED> {
    fn price(&self) -> f64 {
        self.scale.recip()
    }

    fn tilt_price(&self, level: &Level) -> f64 {
        if level.against.is_some() { 1.0 } else { self.price() }
    }

    #[inline(always)]
    fn chooser(
        &self,
        level: &Level,
        clusters: &Clusters,
    ) -> impl FnMut(usize, &mut Accumulator) -> (u32, f64) {
        let (labels, volumes, per_volume) = (&clusters.labels[..], &clusters.volumes[..], self.price());
        let (may_found, sizes, max_size) = (clusters.may_found(), &clusters.sizes[..], clusters.max_size);
        let per_tilt = self.tilt_price(level);
        #[inline(always)]
        move |piece, links| {
            let (own, volume, size) = (labels[piece], level.volumes[piece], level.sizes[piece]);
            if TILTED && let Some(against) = &level.against {
                // Its own cluster is weighed even if it has no friend there.
                links.extend([(own, f64::MIN_POSITIVE)].into_iter());
                against.between.edges(piece).for_each(|(other, weight)| links.lower(labels[other], weight));
            }
            let (price, tilt) = (volume * per_volume, if TILTED { level.tilts[piece] } else { 0.0 });
            let by_chance = |cluster: u32| {
                let plain = price * volumes[cluster as usize];
                if TILTED { plain - tilt * per_tilt * clusters.tilts[cluster as usize] } else { plain }
            };
            let inside = links.get(own);
            let by_tilt = if TILTED { per_tilt * tilt * (clusters.tilts[own as usize] - tilt) } else { 0.0 };
            let staying = inside - price * (volumes[own as usize] - volume) + by_tilt;
            let (mut best, mut to) = if may_found && staying < 0.0 { (0.0, ALONE) } else { (staying, own) };
            // Its own cluster counts the piece twice here, so without tilts it never wins.
            links.drain(|cluster, link| {
                let fits = max_size == u32::MAX || sizes[cluster as usize] + size <= max_size;
                let is_open = fits && (!TILTED || cluster != own && link > 0.0);
                let gain = if is_open { link - by_chance(cluster) } else { f64::MIN };
                to = select_unpredictable(gain > best, cluster, to);
                best = if gain > best { gain } else { best };
            });
            (to, best + if to == ALONE { 0.0 } else { by_chance(to) } - inside)
        }
    }
}
