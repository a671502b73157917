//! Going through a table's rows, on one thread or on all.

use std::fmt::Display;
use std::sync::Mutex;

use eigencut_runtime::{Context, memory};
use rayon::prelude::*;

use super::records::Row;
#[cfg(feature = "arrow")]
use super::values::{Batch, Values};
use super::{Body, Table};
use crate::read::error::Fault;
use crate::read::input::Chunk;
use crate::read::not_for_a_team;

/// Rows that follow each other, as they are stored.
pub enum Rows {
    Text(Chunk),
    #[cfg(feature = "arrow")]
    Typed(Batch),
}

impl Rows {
    fn text(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text),
            #[cfg(feature = "arrow")]
            Self::Typed(_) => None,
        }
    }
}

/// What one thread takes at a time.
pub type Task<'a> = Box<dyn Iterator<Item = Result<Rows, Fault>> + Send + 'a>;

/// The lines that have been gone through, and those among them that held no data.
#[derive(Clone, Default)]
pub struct Passed {
    pub lines: u64,
    pub comments: usize,
    pub headers: usize,
    /// The comments that would do as data, and the first of those with `#`, and with `%`.
    pub like_data: usize,
    pub suspects: [Option<Fault>; 2],
}

pub struct Part<'a> {
    pub table: &'a Table,
    pub rows: Rows,
    pub passed: Passed,
}

impl Part<'_> {
    /// Room for so many rows is enough, as a rule.
    pub fn most_rows(&self) -> usize {
        match &self.rows {
            Rows::Text(text) => memchr::memchr_iter(b'\n', text).count() + 1,
            #[cfg(feature = "arrow")]
            Rows::Typed(batch) => batch.rows,
        }
    }

    /// The columns of `numbers` keep their values if they are stored as such.
    #[inline(always)]
    #[cfg_attr(not(feature = "arrow"), expect(unused_variables))]
    pub fn for_each(
        &mut self,
        numbers: &[usize],
        mut visit: impl FnMut(Record) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let table = self.table;
        match &self.rows {
            Rows::Text(text) => {
                let lines = table.lines().expect("text has lines");
                lines.for_each(
                    text,
                    &table.columns,
                    &mut self.passed,
                    #[inline(always)]
                    |row| visit(Record { table, place: Place::Line(row) }),
                )
            }
            #[cfg(feature = "arrow")]
            Rows::Typed(batch) => {
                let values = batch.values(numbers)?;
                (0..batch.rows).try_for_each(|row| visit(Record { table, place: Place::Typed(&values, row) }))
            }
        }
    }
}

/// One value. A missing one is empty text, or NaN.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "arrow"), expect(dead_code))]
pub enum Cell<'a> {
    Text(&'a [u8]),
    Numbers(&'a [f64]),
}

/// One row.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    table: &'a Table,
    place: Place<'a>,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Line(&'a Row<'a>),
    #[cfg(feature = "arrow")]
    Typed(&'a [Values], usize),
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn line(self) -> Option<&'a Row<'a>> {
        match self.place {
            Place::Line(row) => Some(row),
            #[cfg(feature = "arrow")]
            Place::Typed(..) => None,
        }
    }

    #[inline(always)]
    pub fn cell(self, column: usize) -> Cell<'a> {
        match self.place {
            Place::Line(row) => Cell::Text(row.field(column)),
            #[cfg(feature = "arrow")]
            Place::Typed(values, row) => values[column].get(row),
        }
    }

    /// A cell of a column that was not asked for as numbers.
    #[inline(always)]
    pub fn text(self, column: usize) -> &'a [u8] {
        if let Cell::Text(text) = self.cell(column) { text } else { &[] }
    }

    /// The same as the name of a node.
    #[inline(always)]
    pub fn name(self, column: usize) -> Result<&'a [u8], Fault> {
        let name = match self.place {
            Place::Line(row) => row.name(column),
            #[cfg(feature = "arrow")]
            Place::Typed(..) => {
                let name = super::records::trimmed(self.text(column));
                eigencut_graph::names::check_name(name).map(|()| name)
            }
        };
        name.map_err(|message| self.fault(column, message))
    }

    /// Its line or its row within the part, as [`Table::place`] takes it.
    pub fn position(self) -> u64 {
        match self.place {
            Place::Line(row) => row.line,
            #[cfg(feature = "arrow")]
            Place::Typed(_, row) => row as u64,
        }
    }

    #[cold]
    pub fn fault(self, column: usize, message: impl Display) -> Fault {
        let message = format!("{}: {message}", self.table.label(column));
        self.line().map_or_else(|| Fault::on(self.position(), message.clone()), |row| row.fault(&message))
    }
}

/// What was made of each part, after the number of lines above it; each thread's state; and the lines without data.
type Scanned<P, S> = (Vec<(u64, P)>, Vec<S>, Passed);

impl Table {
    #[cfg_attr(not(feature = "arrow"), expect(unused_variables))]
    fn tasks<'a>(&'a self, columns: &'a [usize]) -> Box<dyn Iterator<Item = Task<'a>> + Send + 'a> {
        match &self.body {
            Body::Text(lines, input) => {
                let lock = || input.lock().expect("no thread panics while reading");
                // Building a graph takes the pieces in 8 equal parts for each thread.
                let chunks = |len: usize| {
                    len.div_ceil(16 << 20).max(1).next_multiple_of(8 * rayon::current_num_threads())
                };
                let size = lock()
                    .len()
                    .map_or(4 << 20, |len| (len as usize / chunks(len as usize) + 256).max(1 << 18));
                let chunks = std::iter::from_fn(move || lock().next_chunk(size, lines.quoted).transpose());
                Box::new(chunks.map(|chunk| Box::new(std::iter::once(chunk.map(Rows::Text))) as Task))
            }
            #[cfg(feature = "arrow")]
            Body::Typed(frame) => {
                frame.tasks(columns, columns.iter().map(|&column| self.columns[column].width()).sum())
            }
        }
    }

    fn part(&self, rows: Rows) -> Part<'_> {
        let lines = match &rows {
            Rows::Text(_) => 0,
            #[cfg(feature = "arrow")]
            Rows::Typed(batch) => batch.rows as u64,
        };
        Part { table: self, rows, passed: Passed { lines, ..Default::default() } }
    }

    /// A part's fault in the whole table, in which so many lines stand `above` that part.
    pub fn place(&self, fault: Fault, above: u64) -> Fault {
        match (fault.line, self.lines()) {
            (Some(row), None) => Fault::new(format!("row {} (from 0), {}", above + row, fault.message)),
            _ => fault.below(above),
        }
    }

    /// Calls `visit` with each row in turn, of which it may read these `columns` as text.
    pub fn for_each(
        &self,
        columns: &[usize],
        mut visit: impl FnMut(Record) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut above = self.lines().map_or(0, |lines| lines.above.lines);
        for rows in self.tasks(columns).flatten() {
            let mut part = self.part(rows?);
            part.for_each(&[], &mut visit).map_err(|fault| self.place(fault, above))?;
            above += part.passed.lines;
        }
        Ok(())
    }

    /// Threads take the parts in turn. `parse` may read these `columns`, and also gets its thread's number and state. The
    /// members of a team take a share of the text each.
    pub fn scan<P: Send, S: Default + Send>(
        &self,
        columns: &[usize],
        context: &Context,
        parse: impl Fn(&mut Part, usize, &mut S) -> Result<P, Fault> + Sync,
    ) -> Result<Scanned<P, S>, Fault> {
        if let (Some(team), Body::Text(lines, input)) = (context.team, &self.body) {
            let mut input = input.lock().expect("no thread reads yet");
            if lines.quoted && input.head()?.contains(&b'"') {
                return Err(not_for_a_team("an edge list with quoted fields"));
            }
            input.keep_share(team);
        }
        // A thread that fails takes the tasks away, which stops the others.
        let (threads, tasks) =
            (rayon::current_num_threads(), Mutex::new(Some(self.tasks(columns).enumerate())));
        let lock = || tasks.lock().expect("no thread panics while reading");
        let work = |thread: usize| {
            let (mut state, mut results) = (S::default(), Vec::new());
            for (index, rows) in std::iter::from_fn(|| lock().as_mut()?.next())
                .flat_map(|(index, task)| task.map(move |rows| (index, rows)))
            {
                let result = rows.and_then(|rows| {
                    let len = rows.text().map_or(0, <[u8]>::len);
                    context.alone().proceed()?;
                    context.advance(len);
                    memory::require((threads * (4 * len).max(1 << 23)) as u64)?;
                    let mut part = self.part(rows);
                    Ok((parse(&mut part, thread, &mut state)?, part.passed))
                });
                let has_failed = result.is_err();
                results.push((index, result));
                if has_failed {
                    *lock() = None;
                    break;
                }
            }
            (results, state)
        };
        let (results, states): (Vec<_>, _) = (0..threads).into_par_iter().with_max_len(1).map(work).unzip();
        let mut results = Vec::from_iter(results.into_iter().flatten());
        results.sort_by_key(|result| result.0);

        // Where a member has failed, the later ones' line numbers are wrong, but only the first fault is reported.
        let own = || results.iter().filter_map(|result| Some(&result.1.as_ref().ok()?.1));
        let mut all = self.lines().map_or_else(Passed::default, |lines| lines.above.clone());
        all.lines += context.before(own().map(|passed| passed.lines as usize).sum()) as u64;
        let counts =
            own().fold([0; 3], |[a, b, c], own| [a + own.comments, b + own.headers, c + own.like_data]);
        let mut pieces = Vec::new();
        for (_, result) in results {
            let (piece, passed) = result.map_err(|fault| self.place(fault, all.lines))?;
            for (first, later) in all.suspects.iter_mut().zip(passed.suspects) {
                *first = first.take().or(later.map(|fault| fault.below(all.lines)));
            }
            pieces.push((all.lines, piece));
            all.lines += passed.lines;
        }
        for (sum, own) in [&mut all.comments, &mut all.headers, &mut all.like_data].into_iter().zip(counts) {
            *sum += context.count(own);
        }
        Ok((pieces, states, all))
    }
}
