//! From the numeric ids in a file to node indices.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use eigencut_graph::Names;
use eigencut_graph::names::{Name, Order};
use eigencut_runtime::Context;
use rayon::prelude::*;

/// Replaces numeric ids, none above `largest`, by their ranks among the whole team's. Returns their names.
pub fn rank_numbers(pieces: &mut [&mut [u32]], largest: u32, team: &Context) -> Names {
    let (count, largest) =
        (team.count(pieces.iter().map(|piece| piece.len()).sum()), team.largest(largest.into()) as u32);
    // A bitmap is quickest, unless the ids are so sparse that it would outgrow the edges.
    if largest as usize / 32 > count {
        let sorted = |mut ids: Vec<u32>| {
            ids.par_sort_unstable();
            ids.dedup();
            ids
        };
        let distinct = sorted(team.gather_vec(sorted(pieces.concat())));
        rename(pieces, |id| distinct.partition_point(|&other| other < id) as u32);
        return spell(distinct.into_iter());
    }
    let bitmap: Vec<AtomicU64> = (0..=largest / 64).map(|_| AtomicU64::new(0)).collect();
    pieces.par_iter().for_each(|piece| piece.iter().for_each(|&id| set_bit(&bitmap, id)));
    // Each word of the bitmap, with the number of ids before it.
    let (mut words, mut len) = (Vec::with_capacity(bitmap.len()), 0);
    for word in union(bitmap.into_iter().map(AtomicU64::into_inner).collect(), team) {
        words.push((word, len as u32));
        len += word.count_ones() as usize;
    }
    let mut distinct = (0..=largest).filter(|id| words[*id as usize / 64].0 >> (id % 64) & 1 == 1).peekable();
    let first = distinct.peek().copied().unwrap_or(0);
    if len == (largest - first) as usize + 1 {
        if first > 0 {
            rename(pieces, |id| id - first);
        }
        return Names::counting(first, len);
    }
    rename(pieces, |id| {
        let (word, before) = words[id as usize / 64];
        before + (word & ((1 << (id % 64)) - 1)).count_ones()
    });
    spell(distinct)
}

/// Most bits are set already, and reading them first spares the threads a fight over the cache line.
#[inline(always)]
pub fn set_bit(bitmap: &[AtomicU64], index: u32) {
    let (word, bit) = (&bitmap[index as usize / 64], 1 << (index % 64));
    if word.load(Relaxed) & bit == 0 {
        word.fetch_or(bit, Relaxed);
    }
}

/// The bits that any member has. Each of them unites one stretch.
pub fn union(bitmap: Vec<u64>, context: &Context) -> Vec<u64> {
    let Some(team) = context.team else { return bitmap };
    let cut = |rank: usize| bitmap.len() * rank / team.size();
    let stretches = (0..team.size()).map(|rank| bytemuck::cast_slice(&bitmap[cut(rank)..cut(rank + 1)]));
    let mut united = vec![0; cut(team.rank() + 1) - cut(team.rank())];
    for stretch in team.exchange(&Vec::from_iter(stretches)).parts::<u64>() {
        united.iter_mut().zip(stretch).for_each(|(united, word)| *united |= word);
    }
    context.gather_vec(united)
}

pub fn rename(pieces: &mut [&mut [u32]], new: impl Fn(u32) -> u32 + Sync) {
    pieces.par_iter_mut().for_each(|piece| piece.iter_mut().for_each(|id| *id = new(*id)));
}

fn spell(ascending: impl Iterator<Item = u32>) -> Names {
    Names::from_sorted(ascending.map(|id| Name::number(id.into())), Order::Numeric)
}
