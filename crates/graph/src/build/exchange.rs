//! Getting each bucket to the member of a team that will own its rows.

use std::ops::Range;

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
        let to_each = |bytes: &dyn Fn(usize, usize) -> Range<usize>, all: &[u8]| {
            team.exchange(&Vec::from_iter(cuts.windows(2).map(|cut| &all[bytes(cut[0], cut[1])])))
        };
        let (word, entry) = (size_of::<usize>(), size_of::<Entry<A>>());
        let starts = to_each(&|from, to| word * from..word * (to + 1), bytemuck::cast_slice(&part.starts));
        let entries = to_each(
            &|from, to| entry * part.starts[from]..entry * part.starts[to],
            bytemuck::cast_slice(&part.entries),
        );
        part.entries = Buffer::zeroed(entries.joined::<Entry<A>>().len());
        let mut filled = 0;
        for bucket in 0..buckets {
            if own.contains(&bucket) {
                for (starts, entries) in starts.parts::<usize>().zip(entries.parts()) {
                    let [from, to] = [0, 1].map(|end| starts[bucket - own.start + end] - starts[0]);
                    part.entries[filled..][..to - from].copy_from_slice(&entries[from..to]);
                    filled += to - from;
                }
            }
            part.starts[bucket + 1] = filled;
        }
    }
    own
}
