//! Getting each arc to its row.
//!
//! Scattering each arc straight to its row misses the cache every time. So arcs first go to buckets of
//! consecutive rows, a few hundred sequential streams, and each bucket is then sorted while it fits the cache.
//! Both steps give back the memory of their input as they go, so the peak is little more than the buckets.

use std::ops::Range;

use eigencut_runtime::{Buffer, Context, parallel};
use rayon::prelude::*;

use super::exchange::{buckets_of, hand_over};
use super::merge::Arc;
use super::part::{Entry, Part};
use super::{BuildError, EdgeSource, Merging};
use crate::share::Share;

/// What the input held.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub edges: usize,
    pub self_loops: usize,
    pub zero_weights: usize,
}

/// All the arcs. Row i belongs to bucket i >> shift.
pub struct Buckets<A> {
    nodes: usize,
    shift: u32,
    merging: Merging,
    parts: Vec<Part<A>>,
    tallies: Vec<Tally>,
    pub share: Share,
}

impl<A: Arc> Buckets<A> {
    pub fn fill(
        nodes: usize,
        source: impl EdgeSource,
        merging: Merging,
        team: &Context,
    ) -> Result<Self, BuildError> {
        let buckets = (team.count(source.estimate()) >> 16).clamp(1, 1024);
        let shift = nodes.div_ceil(buckets).next_power_of_two().ilog2().min(u16::BITS);
        let mut all = Self {
            nodes,
            shift,
            merging,
            parts: Vec::new(),
            tallies: Vec::new(),
            share: Share::whole(nodes),
        };
        let count = source.pieces().min(8 * rayon::current_num_threads());
        let pieces = |part: usize| source.pieces() * part / count..source.pieces() * (part + 1) / count;
        let parts: Vec<_> =
            (0..count).into_par_iter().with_max_len(1).map(|part| all.part(&source, pieces(part))).collect();
        (all.parts, all.tallies) = parts.into_iter().collect::<Result<_, _>>()?;
        if let Some(members) = team.team {
            all.share = Share { team: team.team, rows: hand_over(members, nodes, shift, &mut all.parts) };
        }
        Ok(all)
    }

    fn count(&self) -> usize {
        self.nodes.div_ceil(1 << self.shift)
    }

    /// Over the whole team.
    pub fn tally(&self) -> Tally {
        let total =
            |count: fn(&Tally) -> usize| self.share.context().count(self.tallies.iter().map(count).sum());
        Tally {
            edges: total(|t| t.edges),
            self_loops: total(|t| t.self_loops),
            zero_weights: total(|t| t.zero_weights),
        }
    }

    /// Checks and counts the edges, and then scatters them.
    fn part(&self, source: &impl EdgeSource, pieces: Range<usize>) -> Result<(Part<A>, Tally), BuildError> {
        let Self { nodes, shift, merging: Merging { keep_self_loops, .. }, .. } = *self;
        let (mut starts, mut tally, mut fault) = (vec![0; self.count() + 1], Tally::default(), None);
        for piece in pieces.clone() {
            let sizes = &mut starts[1..];
            source.visit(piece, |u, v, weight| {
                if u.max(v) as usize >= nodes {
                    fault.get_or_insert(BuildError::NoSuchNode { node: u.max(v), nodes });
                } else if !(0.0..f64::INFINITY).contains(&weight) {
                    fault.get_or_insert(BuildError::Weight { from: u, to: v, weight });
                } else if u == v && !keep_self_loops {
                    tally.self_loops += 1;
                } else if weight == 0.0 {
                    tally.zero_weights += 1;
                } else {
                    tally.edges += 1;
                    sizes[(u >> shift) as usize] += 1;
                    sizes[(v >> shift) as usize] += usize::from(u != v);
                }
            });
        }
        fault.map_or(Ok(()), Err)?;
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);

        let (mut entries, mut cursors) = (Buffer::zeroed(starts[self.count()]), starts.clone());
        for piece in pieces {
            let (slots, cursors, mask) = (&mut entries[..], &mut cursors[..], (1 << shift) - 1);
            source.visit(
                piece,
                #[inline(always)]
                move |u, v, weight| {
                    let mut put = |row: u32, arc: A| {
                        let cursor = &mut cursors[(row >> shift) as usize];
                        slots[std::mem::replace(cursor, *cursor + 1)] =
                            Entry { arc, row: (row & mask) as u16 };
                    };
                    if weight > 0.0 && (u != v || keep_self_loops) {
                        put(u, A::new(v, weight, false));
                        if u != v {
                            put(v, A::new(u, weight, true));
                        }
                    }
                },
            );
            source.release(piece);
        }
        assert!(cursors[..self.count()] == starts[1..], "a source repeats its edges");
        Ok((Part { entries, starts }, tally))
    }

    /// The length of each row, and the targets and any weights of the merged arcs, row after row.
    pub fn into_rows(mut self) -> (Vec<u32>, Buffer<u32>, Buffer<f64>) {
        let own = buckets_of(self.share.rows.clone(), self.shift);
        let rows = own.start << self.shift..self.share.rows.end;
        let size = |bucket: usize| self.runs(bucket).map(<[_]>::len).sum();
        let sizes: Vec<usize> = (0..own.len()).map(size).collect();
        let (mut lengths, mut targets, mut kept) =
            (vec![0; self.nodes], Buffer::zeroed(sizes.iter().sum()), 0);
        let mut weights = Buffer::zeroed(A::WEIGHTS * targets.len());

        let wave = (sizes.len() / 16).next_multiple_of(rayon::current_num_threads()).max(8);
        let waves = sizes.chunks(wave).zip(lengths[rows].chunks_mut(wave << self.shift));
        for (first, (sizes, lengths)) in (0..).step_by(wave).zip(waves) {
            let places = parallel::split(&mut targets[kept..], sizes.iter().copied());
            let weight_places = parallel::split(
                &mut weights[A::WEIGHTS * kept..],
                sizes.iter().map(|size| A::WEIGHTS * size),
            );
            let merged: Vec<usize> =
                (first..first + sizes.len(), places, weight_places, lengths.par_chunks_mut(1 << self.shift))
                    .into_par_iter()
                    .with_max_len(1)
                    .map(|(bucket, targets, weights, lengths)| self.sort(bucket, targets, weights, lengths))
                    .collect();
            let mut place = kept;
            for (size, merged) in sizes.iter().zip(merged) {
                close_up(&mut targets, &mut weights, place, &mut kept, merged);
                place += size;
            }
            let done = (first + sizes.len()) * self.senders();
            self.parts.par_iter_mut().for_each(|part| part.entries.release(0..part.starts[done]));
        }
        targets.truncate(kept);
        weights.truncate(kept);
        (lengths, targets, weights)
    }

    fn senders(&self) -> usize {
        self.share.team.map_or(1, |team| team.size())
    }

    /// The arcs of one of this process's buckets, in the order of the input, which is often sorted already.
    fn runs(&self, bucket: usize) -> impl Iterator<Item = &[Entry<A>]> {
        (bucket * self.senders()..(bucket + 1) * self.senders())
            .flat_map(|run| self.parts.iter().map(move |part| part.run(run)))
    }

    /// A counting sort by row, after which each row is merged. Returns how many arcs remain, at the front.
    fn sort(&self, bucket: usize, targets: &mut [u32], weights: &mut [f64], lengths: &mut [u32]) -> usize {
        let ends = &mut vec![0; lengths.len() + 1][..];
        for run in self.runs(bucket) {
            for entry in run {
                ends[entry.row as usize + 1] += 1;
            }
        }
        (1..ends.len()).for_each(|row| ends[row] += ends[row - 1]);
        for run in self.runs(bucket) {
            for entry in run {
                let end = &mut ends[entry.row as usize];
                entry.arc.put(std::mem::replace(end, *end + 1), targets, weights);
            }
        }
        let (mut start, mut kept, mut scratch) = (0, 0, Vec::new());
        for (node, (length, &end)) in (((self.share.rows.start >> self.shift) + bucket) << self.shift..)
            .zip(lengths.iter_mut().zip(&*ends))
        {
            let own = (&mut targets[start..end], &mut weights[A::WEIGHTS * start..A::WEIGHTS * end]);
            let merged = A::merge(own.0, own.1, node, self.merging.symmetrize, &mut scratch);
            close_up(targets, weights, start, &mut kept, merged);
            (*length, start) = (merged as u32, end);
        }
        kept
    }
}

/// Appends the `count` arcs at `from` to the first `kept`.
fn close_up(targets: &mut [u32], weights: &mut [f64], from: usize, kept: &mut usize, count: usize) {
    if from != *kept {
        targets.copy_within(from..from + count, *kept);
        if !weights.is_empty() {
            weights.copy_within(from..from + count, *kept);
        }
    }
    *kept += count;
}
