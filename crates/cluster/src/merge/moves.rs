//! Moving pieces to the neighbouring cluster in which they add most to modularity (Blondel, Guillaume, Lambiotte and
//! Lefebvre).
//!
//! A piece of volume v gains w − v·V/S by joining a cluster of volume V to which its edges weigh w. The *scale* S is
//! 2m/γ, where γ is the resolution.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use eigencut_runtime::{Accumulator, Accumulators, Buffer, Context, Stopped, prefetch};
use rayon::prelude::*;

use super::{Batches, Level};
use crate::labels::compose;

/// Rounds end when one adds less than this share to the gain so far.
const SETTLED: f64 = 0.02;
/// The label that a piece asks for when it would rather be a cluster by itself.
const ALONE: u32 = u32::MAX;

/// What the moves aim at, and which of them are allowed.
#[derive(Clone, Copy)]
pub struct Rules {
    /// 2m/γ.
    pub scale: f64,
    /// Whether the number of clusters must stay as it is.
    pub keeps_count: bool,
    /// The most nodes that a move may leave in a cluster.
    pub max_size: u32,
    pub seed: u64,
}

impl Rules {
    /// Any move that gains is allowed.
    pub fn free(scale: f64, seed: u64) -> Self {
        Self { scale, keeps_count: false, max_size: u32::MAX, seed }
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
    /// What the piece's edges within its cluster would weigh then, less what they weigh now.
    weight: f64,
}

/// The pieces of a level in their clusters.
pub struct Clusters {
    /// The cluster of each piece.
    pub labels: Buffer<u32>,
    /// The volume and the number of nodes of each cluster. Some are empty.
    volumes: Buffer<f64>,
    sizes: Buffer<u32>,
    /// The first of the labels that have never been used.
    unused: usize,
    /// If their number is to be kept, the size below which each may not shrink. The largest would take all but one node.
    least: Vec<u32>,
}

impl Clusters {
    /// Each piece by itself, with room to found clusters for the given number of `pieces`, here or on finer levels.
    pub fn singletons(level: &Level, pieces: usize) -> Self {
        let room = level.len() + pieces / 16 + 16;
        Self {
            labels: Buffer::from_fn(level.len(), |piece| piece as u32),
            volumes: Buffer::from_fn(room, |piece| level.volumes.get(piece).copied().unwrap_or(0.0)),
            sizes: Buffer::from_fn(room, |piece| level.sizes.get(piece).copied().unwrap_or(0)),
            unused: level.len(),
            least: Vec::new(),
        }
    }

    /// Labels are below `count`. There is no room for more clusters.
    pub fn new(level: &Level, labels: Vec<u32>, count: usize) -> Self {
        let (volumes, sizes) = level.totals(&labels, count);
        let least = sizes.iter().map(|size| size.div_ceil(4)).collect();
        Self { labels: labels.into(), volumes, sizes, unused: count, least }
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
        rules: &Rules,
        rounds: usize,
        context: &Context,
    ) -> Result<Vec<bool>, Stopped> {
        let context = &level.context(context);
        let (accumulators, on_border) = (Accumulators::new(self.sizes.len()), Flags::new(level.len()));
        let mut gained = 0.0;
        for round in 1..=rounds {
            context.proceed()?;
            let batches = Batches::deal(&level.graph, rules.seed, |piece| due[piece]);
            let (mut moved, mut gain) = (Vec::new(), 0.0);
            for batch in 0..Batches::COUNT {
                let wishes = batches.map(batch, context, |pieces| {
                    accumulators.with(|links| self.choose(level, pieces, rules, links, &on_border))
                });
                wishes.iter().for_each(|wishes| gain += self.apply(wishes, rules, &mut moved));
            }
            gained += gain;
            if gain <= SETTLED * gained || round == rounds {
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
        rules: &Rules,
        links: &mut Accumulator,
        on_border: &Flags,
    ) -> Vec<Move> {
        let (labels, volumes, sizes) = (&self.labels[..], &self.volumes[..], &self.sizes[..]);
        let (mut wishes, mut count) = (vec![Move::zeroed(); pieces.len()], 0);
        let (may_leave, inverse_scale) = (!rules.keeps_count, rules.scale.recip());
        let expect = |cluster: u32| prefetch(volumes, cluster as usize);
        level.graph.sum_by_label(
            pieces,
            labels,
            links,
            expect,
            #[inline(always)]
            |piece, links| {
                let (own, volume, size) = (labels[piece], level.volumes[piece], level.sizes[piece]);
                let (inside, price) = (links.get(own), volume * inverse_scale);
                on_border.assign(piece, links.used() > usize::from(inside > 0.0));
                let staying = inside - price * (volumes[own as usize] - volume);
                let (mut best, mut to) =
                    if may_leave && staying < 0.0 { (0.0, ALONE) } else { (staying, own) };
                // Its own cluster counts the piece twice here, so it never wins.
                links.drain(|cluster, link| {
                    let fits = rules.max_size == u32::MAX || sizes[cluster as usize] + size <= rules.max_size;
                    let gain = if fits { link - price * volumes[cluster as usize] } else { f64::MIN };
                    to = select_unpredictable(gain > best, cluster, to);
                    best = if gain > best { gain } else { best };
                });
                let link = best + price * volumes.get(to as usize).unwrap_or(&0.0);
                wishes[count] =
                    Move { piece: piece as u32, from: own, to, size, volume, weight: link - inside };
                count += usize::from(to != own);
            },
        );
        wishes.truncate(count);
        wishes
    }

    /// Makes the moves that still gain once those before them are made, and returns the gain.
    fn apply(&mut self, wishes: &[Move], rules: &Rules, moved: &mut Vec<u32>) -> f64 {
        let (labels, volumes, sizes) = (&mut self.labels[..], &mut self.volumes[..], &mut self.sizes[..]);
        let (mut total, inverse_scale) = (0.0, rules.scale.recip());
        for (index, &Move { piece, from, to, size, volume, weight }) in wishes.iter().enumerate() {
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
            let is_open = if is_new { !is_last } else { its_size > 0 && its_size + size <= rules.max_size };
            let gain = weight - volume * inverse_scale * (volumes[to] + volume - volumes[from]);
            if gain > 1e-12 * volume.min(weight.abs())
                && is_open
                && !(rules.keeps_count && sizes[from] - size < self.least[from])
            {
                labels[piece as usize] = to as u32;
                volumes[from] = (volumes[from] - volume).max(0.0);
                volumes[to] += volume;
                sizes[from] -= size;
                sizes[to] += size;
                self.unused += usize::from(is_new);
                moved.push(piece);
                total += gain;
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
