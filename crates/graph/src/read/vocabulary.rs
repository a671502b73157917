//! From the ids in a file to node indices.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use crate::names::{Name, Order};
use crate::{BuildError, MAX_NODES, Names};

/// Numbers byte strings in the order of their first appearance.
#[derive(Default)]
pub struct Vocabulary {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    table: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
}

fn word<'a>(bytes: &'a [u8], ends: &[usize], index: u32) -> &'a [u8] {
    let index = index as usize;
    &bytes[index.checked_sub(1).map_or(0, |previous| ends[previous])..ends[index]]
}

impl Vocabulary {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: u32) -> &[u8] {
        word(&self.bytes, &self.ends, index)
    }

    pub fn insert(&mut self, name: &[u8]) -> Result<u32, BuildError> {
        let Self { bytes, ends, table, hasher } = self;
        let rehash = |&index: &u32| hasher.hash_one(word(bytes, ends, index));
        match table.entry(hasher.hash_one(name), |&index| word(bytes, ends, index) == name, rehash) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(_) if ends.len() == MAX_NODES => Err(BuildError::TooManyNodes),
            Entry::Vacant(new) => {
                let index = *new.insert(ends.len() as u32).get();
                bytes.extend_from_slice(name);
                ends.push(bytes.len());
                Ok(index)
            }
        }
    }

    /// The union of several vocabularies, and for each of them the node of each of its words.
    pub fn merge(vocabularies: &[Self]) -> Result<(Names, Vec<Vec<u32>>), BuildError> {
        let mut words: Vec<(&[u8], u32, u32)> = Vec::new();
        for (vocabulary, owner) in vocabularies.iter().zip(0..) {
            words.extend((0..vocabulary.len() as u32).map(|index| (vocabulary.get(index), owner, index)));
        }
        let order = Order::of(words.iter().map(|word| word.0));
        words.par_sort_unstable_by(|a, b| order.compare(a.0, b.0));
        let mut nodes: Vec<Vec<u32>> =
            vocabularies.iter().map(|vocabulary| vec![0; vocabulary.len()]).collect();
        let distinct = words.chunk_by(|a, b| a.0 == b.0).enumerate().map(|(node, copies)| {
            copies.iter().for_each(|&(_, owner, index)| nodes[owner as usize][index as usize] = node as u32);
            copies[0].0
        });
        let names = Names::from_sorted(distinct, order);
        if names.len() > MAX_NODES { Err(BuildError::TooManyNodes) } else { Ok((names, nodes)) }
    }
}

/// Replaces numeric ids, none above `largest`, by their ranks. Returns their names.
pub fn rank_numbers(pieces: &mut [&mut [u32]], largest: u32) -> Names {
    let count: usize = pieces.iter().map(|piece| piece.len()).sum();
    // A bitmap is quickest, unless the ids are so sparse that it would outgrow the edges.
    if largest as usize / 32 > count {
        let mut distinct = pieces.concat();
        distinct.par_sort_unstable();
        distinct.dedup();
        rename(pieces, |id| distinct.partition_point(|&other| other < id) as u32);
        return spell(distinct.into_iter());
    }
    let bitmap: Vec<AtomicU64> = (0..=largest / 64).map(|_| AtomicU64::new(0)).collect();
    pieces.par_iter().for_each(|piece| {
        let bitmap = &bitmap[..];
        for &id in piece.iter() {
            let (word, bit) = (&bitmap[id as usize / 64], 1 << (id % 64));
            if word.load(Relaxed) & bit == 0 {
                word.fetch_or(bit, Relaxed);
            }
        }
    });
    // Each word of the bitmap, with the number of ids before it.
    let (mut words, mut len) = (Vec::with_capacity(bitmap.len()), 0);
    for word in bitmap.into_iter().map(AtomicU64::into_inner) {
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

pub fn rename(pieces: &mut [&mut [u32]], new: impl Fn(u32) -> u32 + Sync) {
    pieces.par_iter_mut().for_each(|piece| piece.iter_mut().for_each(|id| *id = new(*id)));
}

fn spell(ascending: impl Iterator<Item = u32>) -> Names {
    Names::from_sorted(ascending.map(|id| Name::number(id.into())), Order::Numeric)
}
