//! The one engine that moves nodes, or whole pieces of a coarse level, between clusters.
//!
//! A [`Gain`] says where each would rather be. The engine decides in which order they are asked, and holds the clusters to their
//! limits.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use eigencut_runtime::{Accumulator, Accumulators, Buffer, Context, Stopped, prefetch};
use rayon::prelude::*;

use super::batches::Batches;
use crate::hierarchy::Level;
use crate::labels::compose;

/// Rounds end when one adds less than this share to the gain so far.
const SETTLED: f64 = 0.02;
/// The label that a piece asks for when it would rather be a cluster by itself.
pub const ALONE: u32 = u32::MAX;

/// What the moves aim at.
pub trait Gain: Sync {
    /// A function from a piece and its links, which it must drain, to the cluster that the piece would best be in and what it
    /// would gain there, before any [price](Self::price).
    fn chooser(
        &self,
        level: &Level,
        clusters: &Clusters,
    ) -> impl FnMut(usize, &mut Accumulator) -> (u32, f64);

    /// What two units of volume pay for sharing a cluster. It is charged as each move is made, on the volumes as they are then.
    fn price(&self) -> f64 {
        0.0
    }

    /// Likewise what two units of [tilt](Level::tilts) are paid.
    fn tilt_price(&self, _: &Level) -> f64 {
        0.0
    }
}

/// A wish to move. It carries all that is known of the piece, because one thread must apply all the wishes in turn.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Move {
    piece: u32,
    from: u32,
    to: u32,
    size: u32,
    volume: f64,
    gain: f64,
}

/// The pieces of a level in their clusters.
pub struct Clusters {
    /// The cluster of each piece.
    pub labels: Buffer<u32>,
    /// The volume and the number of nodes of each cluster. Some are empty.
    pub volumes: Buffer<f64>,
    pub sizes: Buffer<u32>,
    /// Their [tilts](Level::tilts), if the level has any.
    pub tilts: Buffer<f64>,
    /// The first of the labels that have never been used.
    unused: usize,
    /// The most nodes that a move may leave in a cluster, and the fewest in each, if there are any.
    pub max_size: u32,
    min_sizes: Vec<u32>,
}

impl Clusters {
    /// Each piece by itself, with room to found clusters for the given number of `pieces`, here or on finer levels.
    pub fn singletons(level: &Level, pieces: usize, max_size: u32) -> Self {
        let room = level.len() + pieces / 16 + 16;
        Self {
            labels: Buffer::from_fn(level.len(), |piece| piece as u32),
            volumes: Buffer::from_fn(room, |piece| level.volumes.get(piece).copied().unwrap_or(0.0)),
            sizes: Buffer::from_fn(room, |piece| level.sizes.get(piece).copied().unwrap_or(0)),
            tilts: Buffer::from_fn(if level.tilts.is_empty() { 0 } else { room }, |piece| {
                level.tilts.get(piece).copied().unwrap_or(0.0)
            }),
            unused: level.len(),
            max_size,
            min_sizes: Vec::new(),
        }
    }

    /// Labels are below `count`. Clusters may die out, but there is no room for more.
    pub fn new(level: &Level, labels: Vec<u32>, count: usize) -> Self {
        let (volumes, sizes) = level.totals(&labels, count);
        Self {
            tilts: level.tilts_of(&labels, count),
            labels: labels.into(),
            volumes,
            sizes,
            unused: count,
            max_size: u32::MAX,
            min_sizes: Vec::new(),
        }
    }

    /// The same with a fixed number of clusters. Each keeps a quarter of its nodes, or the largest would take all but one.
    pub fn fixed(level: &Level, labels: Vec<u32>, count: usize) -> Self {
        let free = Self::new(level, labels, count);
        Self { min_sizes: free.sizes.iter().map(|size| size.div_ceil(4)).collect(), ..free }
    }

    /// Whether a piece may ask to be [`ALONE`].
    pub fn may_found(&self) -> bool {
        self.unused < self.sizes.len()
    }

    /// The same clusters on the next finer level, whose pieces have these `parents`.
    pub fn descend(self, parents: &[u32]) -> Self {
        let labels = &self.labels[..];
        Self { labels: Buffer::from_fn(parents.len(), |piece| labels[parents[piece] as usize]), ..self }
    }

    /// Labels that count from 0 without gaps, and their number.
    pub fn numbered(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        for size in &mut self.sizes[..self.unused] {
            count += u32::from(std::mem::replace(size, count) > 0);
        }
        (compose(&self.labels, &self.sizes), count as usize)
    }

    /// Moves pieces for up to this many `rounds`, starting with those that are `due`. Afterwards a piece is visited
    /// only if a neighbour has moved. Returns which pieces were next to another cluster when they were last visited.
    pub fn improve(
        &mut self,
        level: &Level,
        mut due: Vec<bool>,
        gain: &impl Gain,
        rounds: usize,
        seed: u64,
        context: &Context,
    ) -> Result<Vec<bool>, Stopped> {
        let context = &level.context(context);
        let (accumulators, on_border) = (Accumulators::new(self.sizes.len()), Flags::new(level.len()));
        let mut gained = 0.0;
        for round in 1..=rounds {
            context.proceed()?;
            let batches = Batches::deal(&level.graph, seed, |piece| due[piece]);
            let (mut moved, mut added) = (Vec::new(), 0.0);
            for batch in 0..Batches::COUNT {
                let wishes = batches.map(batch, context, |pieces| {
                    accumulators.with(|links| self.choose(level, pieces, gain, links, &on_border))
                });
                wishes.iter().for_each(|wishes| added += self.apply(wishes, level, gain, &mut moved));
            }
            gained += added;
            if added <= SETTLED * gained || round == rounds {
                break;
            }
            due = self.disturbed_by(level, &moved, context);
        }
        Ok(on_border.shared(context))
    }

    /// The best move of each of these pieces that would gain by one.
    fn choose(
        &self,
        level: &Level,
        pieces: &[u32],
        gain: &impl Gain,
        links: &mut Accumulator,
        on_border: &Flags,
    ) -> Vec<Move> {
        let (labels, volumes, mut choose) = (&self.labels[..], &self.volumes[..], gain.chooser(level, self));
        let (mut wishes, mut count) = (vec![Move::zeroed(); pieces.len()], 0);
        let expect = |cluster: u32| prefetch(volumes, cluster as usize);
        level.graph.sum_by_label(
            pieces,
            labels,
            links,
            expect,
            #[inline(always)]
            |piece, links| {
                let (from, volume, size) = (labels[piece], level.volumes[piece], level.sizes[piece]);
                on_border.assign(piece, links.used() > usize::from(links.get(from) > 0.0));
                let (to, gain) = choose(piece, links);
                wishes[count] = Move { piece: piece as u32, from, to, size, volume, gain };
                count += usize::from(to != from);
            },
        );
        wishes.truncate(count);
        wishes
    }

    /// Makes the moves that still gain once those before them are made, and returns the gain.
    fn apply(&mut self, wishes: &[Move], level: &Level, aim: &impl Gain, moved: &mut Vec<u32>) -> f64 {
        let (tilts, price, tilt_price) = (&level.tilts[..], aim.price(), aim.tilt_price(level));
        let (labels, volumes, sizes) = (&mut self.labels[..], &mut self.volumes[..], &mut self.sizes[..]);
        let mut total = 0.0;
        for (index, &Move { piece, from, to, size, volume, gain }) in wishes.iter().enumerate() {
            if let Some(later) = wishes.get(index + 12) {
                prefetch(labels, later.piece as usize);
                for cluster in [later.from, later.to] {
                    prefetch(volumes, cluster as usize);
                    prefetch(sizes, cluster as usize);
                }
            }
            let from = from as usize;
            let (is_new, is_last) = (to == ALONE, sizes[from] == size);
            let to = if is_new { self.unused } else { to as usize };
            let Some(&its_size) = sizes.get(to) else { continue };
            // Two pieces that are alone may each ask for the other's cluster, which is then empty for the second.
            let is_open = if is_new { !is_last } else { its_size > 0 && its_size + size <= self.max_size };
            let may_leave = self.min_sizes.get(from).is_none_or(|&least| sizes[from] - size >= least);
            let tilt = tilts.get(piece as usize);
            let net = gain - volume * price * (volumes[to] + volume - volumes[from])
                + tilt.map_or(0.0, |tilt| tilt * tilt_price * (self.tilts[to] + tilt - self.tilts[from]));
            if net > 1e-12 * volume.min(gain.abs()) && is_open && may_leave {
                labels[piece as usize] = to as u32;
                volumes[from] = (volumes[from] - volume).max(0.0);
                volumes[to] += volume;
                if let Some(tilt) = tilt {
                    (self.tilts[from], self.tilts[to]) = (self.tilts[from] - tilt, self.tilts[to] + tilt);
                }
                sizes[from] -= size;
                sizes[to] += size;
                self.unused += usize::from(is_new);
                moved.push(piece);
                total += net;
            }
        }
        total
    }

    /// The neighbours of the pieces that have `moved`, unless they are in the cluster that these went to.
    fn disturbed_by(&self, level: &Level, moved: &[u32], context: &Context) -> Vec<bool> {
        let (due, labels) = (Flags::new(level.len()), &self.labels[..]);
        moved.par_iter().with_min_len(1024).for_each(|&piece| {
            for &other in level.graph.neighbors(piece as usize) {
                if labels[other as usize] != labels[piece as usize] {
                    due.assign(other as usize, true);
                }
            }
        });
        due.shared(context)
    }
}

/// A flag for each piece, which any thread may set.
struct Flags(Vec<AtomicBool>);

impl Flags {
    fn new(pieces: usize) -> Self {
        Self((0..pieces).map(|_| AtomicBool::new(false)).collect())
    }

    #[inline(always)]
    fn assign(&self, piece: usize, flag: bool) {
        self.0[piece].store(flag, Relaxed);
    }

    /// The flags that any member of the team has set.
    fn shared(self, context: &Context) -> Vec<bool> {
        let mut flags: Vec<bool> = self.0.into_iter().map(AtomicBool::into_inner).collect();
        if context.team.is_some() {
            let own: Vec<u32> = (0..flags.len() as u32).filter(|&piece| flags[piece as usize]).collect();
            context.gather(&own).iter().for_each(|&piece| flags[piece as usize] = true);
        }
        flags
    }
}
