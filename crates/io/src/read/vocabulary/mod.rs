//! From the ids in a file to node indices.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use eigencut_runtime::{Context, Received, Team};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use eigencut_graph::names::{Name, Order};
use eigencut_graph::{BuildError, MAX_NODES, Names};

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

    /// The words of all the members. Each word first goes to one of them, so that all receive it only once.
    pub fn of_team(vocabularies: &[Self], team: &dyn Team) -> Result<Self, BuildError> {
        let lines = |vocabularies: &[Self], members: usize| {
            let mut lines = vec![Vec::new(); members];
            for word in
                vocabularies.iter().flat_map(|words| (0..words.len() as u32).map(|index| words.get(index)))
            {
                lines[crc32fast::hash(word) as usize % members].extend(word.iter().chain(b"\n"));
            }
            lines
        };
        let distinct = |received: Received| {
            let mut words = Self::default();
            super::input::lines(received.joined())
                .try_for_each(|word| words.insert(word).map(drop))
                .map(|()| words)
        };
        let own = distinct(
            team.exchange(&Vec::from_iter(lines(vocabularies, team.size()).iter().map(Vec::as_slice))),
        )?;
        distinct(team.gather(&lines(&[own], 1)[0]))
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
