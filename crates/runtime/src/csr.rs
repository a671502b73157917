//! Compressed sparse rows, and their division among threads.

use std::ops::Range;

use rayon::prelude::*;

use crate::parallel;

/// A view of a graph's arcs, or of a sparse matrix's entries.
#[derive(Clone, Copy, Debug)]
pub struct Csr<'a> {
    /// Where each row starts, and where the last one ends.
    pub offsets: &'a [u64],
    /// The column of every entry, row after row.
    pub columns: &'a [u32],
    /// Their values, unless all are 1.
    pub values: Option<&'a [f64]>,
}

impl<'a> Csr<'a> {
    /// The number of rows.
    pub fn rows(self) -> usize {
        self.offsets.len() - 1
    }

    /// Where a row lies in `columns` and `values`.
    #[inline(always)]
    pub fn range(self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    /// The columns and values of a row.
    #[inline(always)]
    pub fn entries(self, row: usize) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let values = self.values.map(|values| &values[self.range(row)]);
        let columns = self.columns[self.range(row)].iter().enumerate();
        columns.map(move |(index, &column)| (column as usize, values.map_or(1.0, |values| values[index])))
    }

    /// Cuts `rows` into runs of about equal work, counting entries and rows. Threads do not affect the cuts.
    pub fn spans(self, rows: Range<usize>) -> Vec<Range<usize>> {
        self.spans_of(rows, 1 << 15)
    }

    /// As [`Self::spans`], with the work of about this many entries in each.
    pub fn spans_of(self, rows: Range<usize>, entries: usize) -> Vec<Range<usize>> {
        let work_before = |row: usize| self.offsets[row] + 4 * row as u64;
        let mut spans = Vec::new();
        let mut start = rows.start;
        while start < rows.end {
            let ends = start + 1..rows.end.min(start + entries.div_ceil(4));
            let end = first_where(ends, |end| work_before(end) - work_before(start) >= entries as u64);
            spans.push(std::mem::replace(&mut start, end)..end);
        }
        spans
    }

    /// Calls `work` in parallel on each of the [spans](Self::spans) of `rows`, with that span's part of
    /// `output`, which has `width` values for each row. Returns the results in order.
    pub fn map_spans<T: Send, R: Send>(
        self,
        rows: Range<usize>,
        output: &mut [T],
        width: usize,
        work: impl Fn(Range<usize>, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        let spans = self.spans(rows);
        let parts = parallel::split(output, spans.iter().map(|span| span.len() * width));
        spans.into_par_iter().zip(parts).with_max_len(4).map(|(span, part)| work(span, part)).collect()
    }
}

/// The first of `range` from which `holds` is true, or its end.
pub fn first_where(range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (range.start, range.end);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
