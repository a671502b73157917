//! Moving any number of bytes with collectives whose counts and displacements have 32 bits.
//!
//! Each round carries the next piece of every rank's part, through a small buffer.

use std::ops::Range;

use eigencut_runtime::Received;
use mpi::Count;
use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::CommunicatorCollectives;

/// About the bytes that a rank receives in one round.
pub const ROUND: usize = 1 << 20;
/// Among many ranks a round is larger, because shorter messages would be mostly latency.
const LEAST_PIECE: usize = 1 << 18;

/// Every rank's `own` bytes, which have these `lengths`.
pub fn gather(ranks: &SimpleCommunicator, own: &[u8], lengths: Vec<usize>) -> Received {
    let longest = lengths.iter().copied().max().unwrap_or(0);
    in_rounds(lengths, longest, |piece, incoming| {
        ranks.all_gather_varcount_into(addressable(&own[clip(piece, own.len())]), incoming)
    })
}

/// Sends `parts[r]` to rank r. No rank has a part beyond the `longest`.
pub fn exchange(ranks: &SimpleCommunicator, parts: &[&[u8]], longest: usize) -> Received {
    let (sending, mut lengths) = (Vec::from_iter(parts.iter().map(|part| part.len())), vec![0; parts.len()]);
    ranks.all_to_all_into(&sending[..], &mut lengths[..]);
    let mut outgoing = Vec::new();
    in_rounds(lengths, longest, |piece, incoming| {
        outgoing.clear();
        parts.iter().for_each(|part| outgoing.extend_from_slice(&part[clip(piece, part.len())]));
        let (counts, starts) = layout(piece, &sending);
        ranks.all_to_all_varcount_into(&Partition::new(addressable(&outgoing), counts, starts), incoming);
    })
}

type Incoming<'a> = PartitionMut<'a, [u8], Vec<Count>, Vec<Count>>;

/// `round` brings in the given piece of every part.
fn in_rounds(
    lengths: Vec<usize>,
    longest: usize,
    mut round: impl FnMut(&Range<usize>, &mut Incoming),
) -> Received {
    let step = (ROUND / lengths.len()).max(LEAST_PIECE).min(Count::MAX as usize / lengths.len());
    let (mut received, mut buffer) =
        (Received::new(lengths.clone()), vec![0; step.min(longest) * lengths.len()]);
    for piece in (0..longest).step_by(step).map(|start| start..start + step) {
        let (counts, starts) = layout(&piece, &lengths);
        round(&piece, &mut PartitionMut::new(&mut buffer[..], counts, starts.clone()));
        for (part, start) in received.parts_mut().into_iter().zip(starts) {
            let place = clip(&piece, part.len());
            part[place.clone()].copy_from_slice(&buffer[start as usize..][..place.len()]);
        }
    }
    received
}

/// An empty slice of bytes can have the address 1, which Open MPI takes for `MPI_IN_PLACE`.
fn addressable(bytes: &[u8]) -> &[u8] {
    if bytes.is_empty() { &[0][..0] } else { bytes }
}

fn clip(piece: &Range<usize>, len: usize) -> Range<usize> {
    piece.start.min(len)..piece.end.min(len)
}

/// The counts and displacements of one piece of parts with these lengths.
fn layout(piece: &Range<usize>, lengths: &[usize]) -> (Vec<Count>, Vec<Count>) {
    let counts = lengths.iter().map(|&len| clip(piece, len).len() as Count);
    counts.scan(0, |start, count| Some((count, std::mem::replace(start, *start + count)))).unzip()
}
