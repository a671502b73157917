//! Getting each bucket to the member of a team that will own its rows.

use std::ops::Range;

use bytemuck::cast_slice;
use eigencut_runtime::{Buffer, Team};

use super::buckets::{Entry, Part};
use super::merge::Arc;
use crate::share::Share;

/// Divides the `buckets` by their arcs, and leaves in `parts` the whole team's arcs for this member's, which it
/// returns. They travel one part at a time, so that few are ever held twice.
pub fn hand_over<A: Arc>(team: &dyn Team, buckets: usize, parts: &mut Vec<Part<A>>) -> Range<usize> {
    let before = |bucket: usize| parts.iter().map(|part| part.starts[bucket] as f64).sum();
    let (mut arcs_before, mut rounds) = (Vec::from_iter((0..=buckets).map(before)), [parts.len() as f64]);
    team.sum(&mut arcs_before);
    team.max(&mut rounds);
    let cuts = Share::cuts(team, buckets, |bucket| arcs_before[bucket] as u64);
    let own = cuts[team.rank()]..cuts[team.rank() + 1];

    parts.resize_with(rounds[0] as usize, || Part {
        entries: Buffer::zeroed(0),
        starts: vec![0; buckets + 1],
    });
    for part in parts {
        *part = collect(team, part, &cuts);
    }
    own
}

/// Sends each member its buckets of `part`, and returns a run for each of this member's buckets and each sender.
fn collect<A: Arc>(team: &dyn Team, part: &Part<A>, cuts: &[usize]) -> Part<A> {
    let starts_for = |rank: usize| &part.starts[cuts[rank]..=cuts[rank + 1]];
    let entries_for = |rank: usize| &part.entries[part.starts[cuts[rank]]..part.starts[cuts[rank + 1]]];
    let (me, ranks) = (team.rank(), || 0..team.size());
    let starts = team.exchange(&Vec::from_iter(ranks().map(|rank| cast_slice(starts_for(rank)))));
    let leaving = |rank: usize| if rank == me { &[] } else { cast_slice(entries_for(rank)) };
    let received = team.exchange(&Vec::from_iter(ranks().map(leaving)));
    let mut sources: Vec<&[Entry<A>]> = received.parts().collect();
    sources[me] = entries_for(me);

    let mut own =
        Part { entries: Buffer::zeroed(sources.iter().map(|source| source.len()).sum()), starts: vec![0] };
    for bucket in 0..cuts[me + 1] - cuts[me] {
        for (starts, source) in starts.parts::<usize>().zip(&sources) {
            let (arcs, filled) = (
                &source[starts[bucket] - starts[0]..starts[bucket + 1] - starts[0]],
                own.starts[own.starts.len() - 1],
            );
            own.entries[filled..][..arcs.len()].copy_from_slice(arcs);
            own.starts.push(filled + arcs.len());
        }
    }
    own
}
