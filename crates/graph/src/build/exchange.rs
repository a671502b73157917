//! Getting each arc to the member of a team that will own its row.

use std::ops::Range;

use bytemuck::cast_slice;
use eigencut_runtime::{Buffer, Team, first_where};

use super::merge::Arc;
use super::part::{Entry, Part};

/// Member r gets the rows from `cuts[r]` to `cuts[r + 1]`. Row i is in bucket i >> shift.
struct Division {
    cuts: Vec<usize>,
    shift: u32,
}

/// Divides the rows by their arcs, and leaves in `parts` the whole team's arcs for this member's rows, which it
/// returns. They travel one part at a time, so that few are ever held twice.
pub fn hand_over<A: Arc>(
    team: &dyn Team,
    nodes: usize,
    shift: u32,
    parts: &mut Vec<Part<A>>,
) -> Range<usize> {
    let (buckets, mut rounds) = (nodes.div_ceil(1 << shift), [parts.len() as f64]);
    team.max(&mut rounds);
    parts.resize_with(rounds[0] as usize, || Part {
        entries: Buffer::zeroed(0),
        starts: vec![0; buckets + 1],
    });
    let division = Division::even(team, nodes, shift, parts);
    for part in parts {
        division.order_shared_buckets(part);
        *part = division.collect(team, part);
    }
    division.cuts[team.rank()]..division.cuts[team.rank() + 1]
}

/// The buckets that hold some of `rows`.
pub fn buckets_of(rows: Range<usize>, shift: u32) -> Range<usize> {
    rows.start >> shift..rows.end.div_ceil(1 << shift)
}

impl Division {
    /// Each cut is first placed in a bucket, and then at a row of it. Hubs often have neighbouring ids, so one
    /// bucket can hold most of the graph.
    fn even<A: Arc>(team: &dyn Team, nodes: usize, shift: u32, parts: &[Part<A>]) -> Self {
        let buckets = nodes.div_ceil(1 << shift);
        let own_before = |bucket: usize| parts.iter().map(|part| part.starts[bucket] as f64).sum();
        let mut before = Vec::from_iter((0..=buckets).map(own_before));
        team.sum(&mut before);
        let cut = |rank: usize| {
            let goal = before[buckets] * rank as f64 / team.size() as f64;
            let bucket = first_where(0..buckets - 1, |bucket| before[bucket + 1] > goal);
            let mut lengths = vec![0.0; 1 << shift];
            parts
                .iter()
                .flat_map(|part| part.run(bucket))
                .for_each(|entry| lengths[entry.row as usize] += 1.0);
            team.sum(&mut lengths);
            let mut arcs = before[bucket];
            let rows = lengths.into_iter().take_while(|length| {
                arcs += length;
                arcs <= goal
            });
            nodes.min((bucket << shift) + rows.count())
        };
        Self { cuts: [0].into_iter().chain((1..team.size()).map(cut)).chain([nodes]).collect(), shift }
    }

    /// Puts the arcs of each bucket that has several owners in the order of those owners.
    fn order_shared_buckets<A: Arc>(&self, part: &mut Part<A>) {
        let mut shared = Vec::from_iter(self.cuts.iter().map(|cut| cut >> self.shift));
        shared.retain(|bucket| bucket + 1 < part.starts.len());
        shared.dedup();
        for bucket in shared {
            let owner = |entry: &Entry<A>| {
                self.cuts.partition_point(|&cut| cut <= (bucket << self.shift) + entry.row as usize)
            };
            part.entries[part.starts[bucket]..part.starts[bucket + 1]].sort_by_key(owner);
        }
    }

    /// Where a member's arcs in each of its buckets start, and where the last end.
    fn starts_for<A: Arc>(&self, rank: usize, part: &Part<A>) -> Vec<usize> {
        let rows = self.cuts[rank]..self.cuts[rank + 1];
        let start_of = |row: usize| match (row >> self.shift, row % (1 << self.shift)) {
            (bucket, 0) => part.starts[bucket],
            (bucket, row) => {
                part.starts[bucket] + part.run(bucket).partition_point(|entry| (entry.row as usize) < row)
            }
        };
        let firsts = buckets_of(rows.clone(), self.shift).map(|bucket| rows.start.max(bucket << self.shift));
        firsts.chain([rows.end]).map(start_of).collect()
    }

    /// Sends each member its arcs of `part`, and returns a run for each of this member's buckets and each sender.
    fn collect<A: Arc>(&self, team: &dyn Team, part: &Part<A>) -> Part<A> {
        let places: Vec<Vec<usize>> = (0..team.size()).map(|rank| self.starts_for(rank, part)).collect();
        let entries_for = |rank: usize| &part.entries[places[rank][0]..places[rank][places[rank].len() - 1]];
        let starts = team.exchange(&Vec::from_iter(places.iter().map(|starts| cast_slice(starts))));
        let leaving = |rank: usize| if rank == team.rank() { &[] } else { cast_slice(entries_for(rank)) };
        let received = team.exchange(&Vec::from_iter((0..team.size()).map(leaving)));
        let mut sources: Vec<&[Entry<A>]> = received.parts().collect();
        sources[team.rank()] = entries_for(team.rank());

        let entries = Buffer::zeroed(sources.iter().map(|source| source.len()).sum());
        let (mut own, mut filled) = (Part { entries, starts: vec![0] }, 0);
        for bucket in 0..places[team.rank()].len() - 1 {
            for (starts, source) in starts.parts::<usize>().zip(&sources) {
                let arcs = &source[starts[bucket] - starts[0]..starts[bucket + 1] - starts[0]];
                own.entries[filled..][..arcs.len()].copy_from_slice(arcs);
                filled += arcs.len();
                own.starts.push(filled);
            }
        }
        own
    }
}
