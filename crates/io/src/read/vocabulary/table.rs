//! A hash table from byte strings to their numbers.
//!
//! A million names outgrow the cache, and a lookup then spends its time waiting for memory. So a short name is held in its
//! slot, and lookups are queued so that their slots can be requested together. No general hash table allows that.

use std::hash::BuildHasher;

use eigencut_graph::{BuildError, MAX_NODES};
use eigencut_runtime::{Buffer, prefetch};

/// A slot is 0, or has a key in its low bits and the word's index above them.
const KEY_BITS: u32 = 96;
const KEY: u128 = (1 << KEY_BITS) - 1;
/// The key of a long word has a zero byte, then 40 bits for where the word starts, and then bits of its hash.
const START: u128 = ((1 << 40) - 1) << 8;
/// Each spelling is stored after its length.
const LENGTH: usize = size_of::<u32>();
const QUEUE: usize = 256;

/// Numbers byte strings in the order of their first appearance.
pub struct Vocabulary {
    /// The first `used` bytes hold the words.
    spellings: Buffer<u8>,
    used: usize,
    starts: Vec<usize>,
    /// Open addressing, at most two thirds full. The length is a power of two.
    slots: Buffer<u128>,
    hasher: foldhash::fast::RandomState,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self {
            spellings: Buffer::zeroed(0),
            used: 0,
            starts: Vec::new(),
            slots: Buffer::zeroed(16),
            hasher: Default::default(),
        }
    }
}

/// The bytes of a word that fits a key, if padding it with zeros loses nothing.
#[inline(always)]
fn packed(word: &[u8]) -> Option<u128> {
    let four = |at: usize| u32::from_le_bytes(word[at..at + 4].try_into().expect("they are four"));
    let (len, middle) = (word.len(), word.len().saturating_sub(4) / 2);
    match word {
        [] | [0, ..] | [.., 0] => None,
        _ if len < 4 => Some(word.iter().rfold(0, |key, &byte| key << 8 | u128::from(byte))),
        _ if len > 12 => None,
        _ => {
            let front = u64::from(four(0)) | u64::from(four(middle)) << (8 * middle);
            Some(u128::from(front) | u128::from(four(len - 4)) << (8 * (len - 4)))
        }
    }
}

#[inline(always)]
fn is_long(key: u128) -> bool {
    key as u8 == 0
}

/// A key or a slot without what differs between those of one word.
#[inline(always)]
fn bare(slot: u128) -> u128 {
    slot & if is_long(slot) { KEY & !START } else { KEY }
}

fn start_of(slot: u128) -> usize {
    ((slot & START) >> 8) as usize
}

impl Vocabulary {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn get(&self, index: u32) -> &[u8] {
        self.spelling(self.starts[index as usize])
    }

    pub fn insert(&mut self, word: &[u8]) -> Result<u32, BuildError> {
        let key = self.key(word);
        self.insert_keyed(key, self.home(key), word)
    }

    /// A queue for about this many words.
    pub fn queue(&mut self, words: usize) -> Queue<'_> {
        Queue { vocabulary: self, waiting: Vec::new(), long: Vec::new(), indices: Vec::with_capacity(words) }
    }

    #[inline(always)]
    fn spelling(&self, start: usize) -> &[u8] {
        let (length, rest) = self.spellings[start..].split_first_chunk().expect("a length comes first");
        &rest[..u32::from_ne_bytes(*length) as usize]
    }

    #[inline(always)]
    fn key(&self, word: &[u8]) -> u128 {
        packed(word).unwrap_or_else(|| u128::from(self.hasher.hash_one(word) | 1) << 48 & KEY)
    }

    /// The first slot to try for a bare key, once it is reduced by the length of the table.
    #[inline(always)]
    fn home(&self, key: u128) -> usize {
        self.hasher.hash_one(key) as usize
    }

    /// The first slot from `home` that is empty or `is_it`.
    #[inline(always)]
    fn find(&self, home: usize, is_it: impl Fn(u128) -> bool) -> usize {
        let slots = &self.slots[..];
        let mut at = home & (slots.len() - 1);
        while !(is_it(slots[at]) || slots[at] == 0) {
            at = (at + 1) & (slots.len() - 1);
        }
        at
    }

    /// `word` is needed only if it is long.
    #[inline(always)]
    fn insert_keyed(&mut self, key: u128, home: usize, word: &[u8]) -> Result<u32, BuildError> {
        let at = match is_long(key) {
            true => self.find(home, |slot| bare(slot) == key && self.spelling(start_of(slot)) == word),
            false => self.find(home, |slot| slot & KEY == key),
        };
        match self.slots[at] {
            0 if is_long(key) => self.append(key | (self.used as u128) << 8, word),
            0 => self.append(key, &key.to_le_bytes()[..key.ilog2() as usize / 8 + 1]),
            slot => Ok((slot >> KEY_BITS) as u32),
        }
    }

    fn append(&mut self, key: u128, word: &[u8]) -> Result<u32, BuildError> {
        let (index, start, end) = (self.len(), self.used, self.used + LENGTH + word.len());
        if index == MAX_NODES || end > start_of(START) {
            return Err(BuildError::TooManyNodes);
        }
        if end > self.spellings.len() {
            let old = std::mem::replace(&mut self.spellings, Buffer::zeroed(4 * end));
            self.spellings[..start].copy_from_slice(&old[..start]);
        }
        self.spellings[start..][..LENGTH].copy_from_slice(&(word.len() as u32).to_ne_bytes());
        self.spellings[start + LENGTH..end].copy_from_slice(word);
        self.starts.push(start);
        self.used = end;

        if 3 * index >= 2 * self.slots.len() {
            let larger = Buffer::zeroed(2 * self.slots.len());
            std::mem::replace(&mut self.slots, larger)
                .iter()
                .filter(|&&slot| slot != 0)
                .for_each(|&slot| self.occupy(slot));
        }
        self.occupy(key | (index as u128) << KEY_BITS);
        Ok(index as u32)
    }

    fn occupy(&mut self, slot: u128) {
        let free = self.find(self.home(bare(slot)), |_| false);
        self.slots[free] = slot;
    }
}

/// Numbers words as [`Vocabulary::insert`] does, but faster, and with the results only at the end.
pub struct Queue<'a> {
    vocabulary: &'a mut Vocabulary,
    /// The key of each waiting word, its home, and how many bytes of `long` it has.
    waiting: Vec<(u128, usize, usize)>,
    long: Vec<u8>,
    indices: Vec<u32>,
}

impl Queue<'_> {
    #[inline(always)]
    pub fn push(&mut self, word: &[u8]) -> Result<(), BuildError> {
        let key = self.vocabulary.key(word);
        let (home, slots) = (self.vocabulary.home(key), &self.vocabulary.slots);
        // The run often reaches into the next cache line.
        [0, 2].into_iter().for_each(|step| prefetch(slots, (home & (slots.len() - 1)) + step));
        if is_long(key) {
            self.long.extend_from_slice(word);
        }
        self.waiting.push((key, home, if is_long(key) { word.len() } else { 0 }));
        if self.waiting.len() == QUEUE { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), BuildError> {
        for &(key, home, len) in self.waiting.iter().filter(|word| word.2 > 0) {
            let start = start_of(self.vocabulary.slots[self.vocabulary.find(home, |slot| bare(slot) == key)]);
            [start, start + LENGTH + len - 1]
                .into_iter()
                .for_each(|at| prefetch(&self.vocabulary.spellings, at));
        }
        let mut long = &self.long[..];
        for (key, home, len) in self.waiting.drain(..) {
            self.indices.push(self.vocabulary.insert_keyed(
                key,
                home,
                long.split_off(..len).expect("it was kept"),
            )?);
        }
        self.long.clear();
        Ok(())
    }

    /// The index of every word that was pushed.
    pub fn finish(mut self) -> Result<Vec<u32>, BuildError> {
        self.flush()?;
        Ok(self.indices)
    }
}
