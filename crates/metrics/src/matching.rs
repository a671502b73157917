//! The heaviest matching in a sparse table, by shortest augmenting paths.
//!
//! The dense Hungarian method needs rows × columns of memory, and label files can have a million labels.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The largest total of cells (row, column, weight) of which no two share a row or a column. Cells are sorted.
pub fn heaviest_matching(cells: &[(usize, usize, u64)], columns: usize) -> u64 {
    let rows: Vec<_> = cells.chunk_by(|a, b| a.0 == b.0).collect();
    // A cell costs minus its weight. Each row also has a column of its own, at no cost, for staying unmatched.
    let options = |row: usize| {
        rows[row].iter().map(|&(_, column, weight)| (column, -(weight as i64))).chain([(columns + row, 0)])
    };
    let mut price = vec![0; columns + rows.len()];
    let mut owner: Vec<Option<usize>> = vec![None; price.len()];
    let mut choice = vec![(usize::MAX, 0); rows.len()];
    // For each column that the current search has settled: its distance, the row before it and that cell's cost.
    let mut settled: Vec<Option<(i64, usize, i64)>> = vec![None; price.len()];

    for start in 0..rows.len() {
        let (mut queue, mut visited) = (BinaryHeap::new(), Vec::new());
        let (mut row, mut offset) = (start, 0);
        let (mut column, total) = loop {
            let step = |(column, cost): (usize, i64)| {
                Reverse((offset + cost + price[column], owner[column].is_some(), column, row, cost))
            };
            queue.extend(options(row).map(step));
            let mut unsettled =
                std::iter::from_fn(|| queue.pop()).filter(|Reverse(entry)| settled[entry.2].is_none());
            let Reverse((distance, _, column, before, cost)) =
                unsettled.next().expect("the row's own column is free");
            settled[column] = Some((distance, before, cost));
            visited.push(column);
            let Some(next) = owner[column] else { break (column, distance) };
            (row, offset) = (next, distance - choice[next].1 - price[column]);
        };
        while let Some(&Some((_, row, cost))) = settled.get(column) {
            owner[column] = Some(row);
            column = std::mem::replace(&mut choice[row], (column, cost)).0;
        }
        for column in visited {
            price[column] += settled[column].take().map_or(0, |(distance, ..)| total - distance);
        }
    }
    choice.iter().map(|&(_, cost)| cost.unsigned_abs()).sum()
}

#[cfg(test)]
mod tests {
    use pathfinding::prelude::{Matrix, kuhn_munkres};
    use rand::{RngExt, SeedableRng};

    #[test]
    fn agrees_with_the_dense_hungarian_method() {
        let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
        for _ in 0..2000 {
            let (rows, columns, zeros) =
                (random.random_range(1..9), random.random_range(1..9), random.random_range(0..20));
            let side = usize::max(rows, columns);
            let mut entry = |(row, column)| {
                if row < rows && column < columns { random.random_range(-zeros..10i64).max(0) } else { 0 }
            };
            let table = Matrix::from_fn(side, side, &mut entry);
            let cells: Vec<_> = table
                .items()
                .filter(|cell| *cell.1 > 0)
                .map(|((row, column), &weight)| (row, column, weight as u64))
                .collect();
            assert_eq!(super::heaviest_matching(&cells, columns) as i64, kuhn_munkres(&table).0);
        }
    }
}
