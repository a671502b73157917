//! A table's numbers as one array, with some of its other columns as text.

use bytemuck::Pod;
use eigencut_runtime::{Buffer, Context, memory};

use super::number::{Decimal, is_missing, truth};
use super::{Cell, Part, Passed, Record, Table};
use crate::read::error::Fault;
use crate::text::printable;

/// The precision of a [`Block`].
pub trait Number: Pod + Default + Into<f64> + Send {
    fn of(value: f64) -> Self;
}

impl Number for f32 {
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Number for f64 {
    fn of(value: f64) -> Self {
        value
    }
}

/// What to take from a table.
pub struct Wanted<'a> {
    pub numbers: &'a [usize],
    pub texts: &'a [usize],
    pub decimal: Decimal,
    /// Whether a missing number is 0, or else a flaw.
    pub missing_is_zero: bool,
}

#[derive(Default)]
pub struct Block<T> {
    /// In rows of `width`.
    pub values: Vec<T>,
    pub width: usize,
    /// The cells of each column of text.
    pub texts: Vec<Vec<Box<[u8]>>>,
    /// The line or the row that each row came from, for [`Table::place`].
    pub positions: Vec<u64>,
    /// The rows that lack a number, which is NaN for now: a row of totals may.
    flaws: Vec<(usize, Fault)>,
}

impl<T: Number> Block<T> {
    /// The result is yet to be [checked](Self::check).
    pub fn read(table: &Table, wanted: &Wanted, context: &Context) -> Result<(Self, Passed), Fault> {
        let widths = Vec::from_iter(wanted.numbers.iter().map(|&column| table.columns[column].width()));
        let empty = || Self {
            width: widths.iter().sum(),
            texts: vec![Vec::new(); wanted.texts.len()],
            ..Default::default()
        };
        let parse = |part: &mut Part, _, _: &mut ()| {
            let mut block = empty();
            part.for_each(wanted.numbers, |record| block.push(record, wanted, &widths))?;
            // The allocator would keep the memory of the parts once they are joined, and a buffer gives it back.
            Ok((Buffer::copy_of(&std::mem::take(&mut block.values)), block))
        };
        let (parts, _, passed) = table.scan(&[wanted.numbers, wanted.texts].concat(), context, parse)?;
        let (mut all, len) = (empty(), parts.iter().map(|part| part.1.0.len()).sum());
        memory::require((len * size_of::<T>()) as u64)?;
        all.values.reserve_exact(len);
        for (above, (values, Self { texts, positions, flaws, .. })) in parts {
            all.flaws.extend(
                flaws.into_iter().map(|(row, fault)| (all.positions.len() + row, table.place(fault, above))),
            );
            all.values.extend_from_slice(&values);
            all.texts.iter_mut().zip(texts).for_each(|(all, own)| all.extend(own));
            all.positions.extend(positions.iter().map(|position| above + position));
        }
        Ok((all, passed))
    }

    #[inline(always)]
    fn push(&mut self, record: Record, wanted: &Wanted, widths: &[usize]) -> Result<(), Fault> {
        let mut flaw = None;
        for (&column, &width) in wanted.numbers.iter().zip(widths) {
            let (cell, start) = (record.cell(column), self.values.len());
            match cell {
                Cell::Text(text) => {
                    self.values.extend(wanted.decimal.parse(text).or_else(|| truth(text)).map(T::of))
                }
                Cell::Numbers(numbers) => self.values.extend(numbers.iter().map(|&number| T::of(number))),
            }
            let own = &self.values[start..];
            if own.len() != width || !own.iter().all(|&value| value.into().is_finite()) {
                let is_zero = wanted.missing_is_zero && lacks_value(cell);
                flaw = flaw.or_else(|| {
                    (!is_zero).then(|| record.fault(column, explain(cell, width, wanted.decimal)))
                });
                self.values.truncate(start);
                self.values.resize(start + width, T::of(if is_zero { 0.0 } else { f64::NAN }));
            }
        }
        if let Some(fault) = flaw {
            self.flaws.pop().map_or(Ok(()), |earlier| Err(earlier.1))?;
            self.flaws.push((self.len(), fault));
        }
        for (cells, &column) in self.texts.iter_mut().zip(wanted.texts) {
            cells.push(record.name(column).unwrap_or(record.text(column)).into());
        }
        self.positions.push(record.position());
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn fault(&self, table: &Table, row: usize, message: String) -> Fault {
        table.place(Fault::on(self.positions[row], message), 0)
    }

    /// Removes a row that holds the sums of the others, and says whether there was one. It is the last, or is called Total.
    /// `is_chance` says whether a last row could add up by chance. Then fails if any number is amiss.
    pub fn without_totals(&mut self, table: &Table, is_chance: bool) -> Result<bool, Fault> {
        let last = self.len().saturating_sub(1);
        let called = (0..self.len()).rfind(|&row| self.texts.iter().any(|cells| is_total(&cells[row])));
        let row = called.unwrap_or(last);
        let is_marked = called.is_some() || self.flaws.iter().any(|flaw| flaw.0 == row);
        let has_totals = (is_marked || !is_chance) && self.adds_up(row);
        let occurs_once = || self.texts.iter().flatten().filter(|cell| is_total(cell)).count() == 1;
        if has_totals {
            self.remove(row);
        } else if self.flaws.is_empty() && called == Some(last) && occurs_once() {
            let message = "is this a row of totals or of data? It is not the sum of the others. Delete it, or give it another name";
            return Err(self.fault(table, row, message.into()));
        }
        self.check().map(|()| has_totals)
    }

    /// Fails if any number is amiss.
    pub fn check(&self) -> Result<(), Fault> {
        self.flaws.first().map_or(Ok(()), |flaw| Err(flaw.1.clone()))
    }

    pub fn adds_up(&self, row: usize) -> bool {
        adds_up([self.len(), self.width], row, |row, column| self.values[row * self.width + column].into())
    }

    pub fn remove(&mut self, row: usize) {
        self.values.drain(row * self.width..(row + 1) * self.width);
        self.texts.iter_mut().for_each(|cells| drop(cells.remove(row)));
        self.positions.remove(row);
        self.flaws.retain(|flaw| flaw.0 != row);
    }
}

/// Whether it is what spreadsheets and pandas call a margin.
pub fn is_total(name: &[u8]) -> bool {
    let name = name.strip_suffix(b":").unwrap_or(name);
    name == b"All"
        || ["total", "totals", "grand total"].iter().any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether `row` of an array of this shape has the sums of the other rows, to the three digits that a spreadsheet may show.
/// NaN in that row is passed over. A sum tells only if it is larger than each of its terms.
pub fn adds_up([rows, columns]: [usize; 2], row: usize, entry: impl Fn(usize, usize) -> f64) -> bool {
    let mut is_telling = false;
    for column in (0..columns).filter(|&column| rows > 2 && !entry(row, column).is_nan()) {
        let terms = (0..rows).filter(|&other| other != row).map(|other| entry(other, column));
        let (sum, largest) =
            terms.fold((0.0, 0.0), |(sum, largest): (f64, f64), term| (sum + term, largest.max(term.abs())));
        if sum.is_nan() || (entry(row, column) - sum).abs() > 1e-3 * sum.abs().max(largest) {
            return false;
        }
        is_telling |= sum.abs() > largest;
    }
    is_telling
}

fn lacks_value(cell: Cell) -> bool {
    match cell {
        Cell::Text(text) => is_missing(text),
        Cell::Numbers(numbers) => numbers.iter().any(|number| number.is_nan()),
    }
}

/// What keeps a cell from being `width` finite numbers.
#[cold]
fn explain(cell: Cell, width: usize, decimal: Decimal) -> String {
    match cell {
        Cell::Numbers(numbers) if numbers.len() != width => {
            format!("the list has {} numbers, where others have {width}", numbers.len())
        }
        _ if lacks_value(cell) => "the value is missing; fill it in, or leave out the row".into(),
        Cell::Numbers(_) => "the value is not finite".into(),
        Cell::Text(text) if decimal.parse(text).is_some() => format!("`{}` is not finite", printable(text)),
        Cell::Text(text) => {
            format!("`{}` is not a number; correct it, or choose the columns with --columns", printable(text))
        }
    }
}
