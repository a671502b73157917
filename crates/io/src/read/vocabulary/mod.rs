//! From the names in a file to node indices.

mod table;

use eigencut_graph::names::Order;
use eigencut_graph::{BuildError, MAX_NODES, Names};
use eigencut_runtime::{Received, Team, prefetch};
use rayon::prelude::*;

pub use self::table::Vocabulary;

impl Vocabulary {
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
        let all = || vocabularies.iter().flat_map(|own| (0..own.len() as u32).map(|index| own.get(index)));
        let (order, first) = (Order::of(all()), all().next().unwrap_or_default());
        let shared = all()
            .fold(first.len(), |len, word| first[..len].iter().zip(word).take_while(|(a, b)| a == b).count());
        let mut words = Vec::new();
        for (own, owner) in vocabularies.iter().zip(0u32..) {
            let entry = |index: u32| (order.key(own.get(index), shared), own.get(index), owner, index);
            words.par_extend((0..own.len() as u32).into_par_iter().map(entry));
        }
        // Most comparisons end at the keys, without a look at the spellings.
        let compare = |(a_key, a): (u64, &[u8]), (b_key, b): (u64, &[u8])| {
            let is_all_key = order == Order::Bytes && a.len().max(b.len()) <= shared + 8;
            a_key
                .cmp(&b_key)
                .then_with(|| if is_all_key { a.len().cmp(&b.len()) } else { order.compare(a, b) })
        };
        words.par_sort_unstable_by(|a, b| compare((a.0, a.1), (b.0, b.1)));
        let mut nodes: Vec<Vec<u32>> = vocabularies.iter().map(|own| vec![0; own.len()]).collect();
        let mut later = words.iter().skip(32);
        let distinct = words.chunk_by(|a, b| compare((a.0, a.1), (b.0, b.1)).is_eq()).enumerate().map(
            |(node, copies)| {
                for &(.., owner, index) in copies {
                    later.next().into_iter().for_each(|later| prefetch(later.1, 0));
                    nodes[owner as usize][index as usize] = node as u32;
                }
                copies[0].1
            },
        );
        let names = Names::from_sorted(distinct, order);
        if names.len() > MAX_NODES { Err(BuildError::TooManyNodes) } else { Ok((names, nodes)) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn names_are_sorted_and_every_word_finds_its_own(
            words in prop::sample::select(&["[ab\0]{0,14}", "node_[ab0]{0,11}", "[-+]?[019]{1,3}", "-?9{17,20}[01]"][..])
                .prop_flat_map(|pattern| prop::collection::vec(pattern, 1..900))
        ) {
            let (mut both, (early, late)) = ([Vocabulary::default(), Vocabulary::default()], words.split_at(words.len() / 3));
            let one_by_one = Vec::from_iter(early.iter().map(|word| both[0].insert(word.as_bytes()).unwrap()));
            let mut queue = both[1].queue(0);
            late.iter().for_each(|word| queue.push(word.as_bytes()).unwrap());
            let queued = queue.finish().unwrap();

            let (names, nodes) = Vocabulary::merge(&both).unwrap();
            let (mut sorted, order) = (words.clone(), Order::of(words.iter().map(String::as_bytes)));
            sorted.sort_by(|a, b| order.compare(a.as_bytes(), b.as_bytes()));
            sorted.dedup();
            prop_assert!(names.iter().map(|name| name.to_vec()).eq(sorted.into_iter().map(String::into_bytes)));
            for ((words, indices), nodes) in [(early, one_by_one), (late, queued)].into_iter().zip(nodes) {
                prop_assert!(words.iter().zip(indices).all(|(word, index)| *names.get(nodes[index as usize] as usize) == *word.as_bytes()));
            }
        }
    }
}
