//! Tables that are matrices, with names for their rows and their columns.

use eigencut_graph::Names;
use eigencut_graph::names::check_name;
use eigencut_points::are_distances;
use eigencut_runtime::{Context, memory};
use foldhash::{HashMap, HashSet};

use super::declared::EdgeBuffer;
use super::edge_list::modes::Modes;
use super::edge_list::roles::weight_column;
use super::error::Fault;
use super::table::block::{Block, Wanted, adds_up, is_total};
use super::table::header::{Top, known_ends, word};
use super::table::lines::Heading;
use super::table::number::{decimal_mark, is_missing, is_number, truth};
use super::table::records::Row;
use super::table::sample::{Sample, TOP};
use super::table::{Kind, Table, WIDEST, counts_up};
use super::{Loaded, ReadOptions, not_for_a_team};
use crate::text::printable;

/// Whether a title is this name as R spells it, such as `New.York` and `X1st`, or in another case.
fn is_respelled(name: &[u8], title: &[u8]) -> bool {
    let (name, title) = (word(name), word(title));
    !name.is_empty() && (name == title || title.strip_prefix('x') == Some(&name))
}

/// Whether these `titles` name the same nodes as the first `rows` do. A few numbers could be pandas' for an edge list.
fn name_the_same(rows: &[&[u8]], titles: &[&[u8]]) -> bool {
    let known = HashSet::from_iter(titles);
    let is_aligned =
        rows.len() <= titles.len() && rows.iter().zip(titles).all(|(name, title)| is_respelled(name, title));
    let shared = HashSet::from_iter(rows.iter().filter(|name| is_aligned || known.contains(name))).len();
    match rows.iter().all(|name| is_number(name)) {
        true => shared == rows.len() && shared >= 2 && titles.len() > 3,
        false => shared >= 2 && 2 * shared >= rows.len(),
    }
}

/// Whether the titles count the nodes of a second kind, as years do. pandas' own numbers have no word in the `corner`.
fn is_crosstab(corner: &[u8], titles: &[&[u8]], options: &ReadOptions) -> bool {
    options.bipartite == Some(true)
        && !corner.is_empty()
        && titles.len() >= 3
        && counts_up(titles.iter().copied()).is_some()
}

/// The heading of a text that is such a matrix. R and pandas may leave out the corner.
pub fn heading(sample: &Sample, options: &ReadOptions) -> Option<Heading> {
    let is_entry = |cell: &[u8]| is_number(cell) || is_missing(cell) || truth(cell).is_some();
    let is_open = options.columns.is_empty() && options.header != Some(false);
    sample
        .rows
        .iter()
        .enumerate()
        .take(TOP)
        .take_while(|(above, _)| is_open && sample.rows[..*above].iter().all(|row| row.len() < 2))
        .find_map(|(titles, header)| {
            let data = &sample.rows[titles + 1..];
            let corner = (data.iter().map(Row::len).max()? == header.len() + 1).then_some(&[][..]);
            let all = Vec::from_iter(corner.into_iter().chain(header.fields()));
            let is_matrix = !is_number(all[0])
                && (name_the_same(&Vec::from_iter(data.iter().map(|row| row.field(0))), &all[1..])
                    || is_crosstab(all[0], &all[1..], options))
                && data.iter().filter(|row| row.fields().skip(1).all(is_entry)).count() * 2 > data.len();
            is_matrix.then(|| {
                Heading::new(sample, &Top { titles, header: Some(header), data }, Some(&all), all.len())
            })
        })
}

pub struct Matrix<'a> {
    table: &'a Table,
    /// The column that names the rows, and those of the entries.
    pub names: usize,
    pub entries: Vec<usize>,
}

/// A matrix that has been read.
pub struct Entries {
    /// In rows.
    pub values: Vec<f64>,
    pub rows: Vec<Box<[u8]>>,
    pub columns: Vec<Box<[u8]>>,
    has_totals: bool,
}

impl<'a> Matrix<'a> {
    /// `None` if the table is something else.
    pub fn of(table: &'a Table, options: &ReadOptions) -> Result<Option<Self>, Fault> {
        let (order, data) = (table.in_order(), table.data_columns());
        let is_numeric = |column: &usize| table.columns[*column].kind == Kind::Number;
        // An index that only counts the rows gives way to a column of names.
        let names = data.first().filter(|column| !is_numeric(column)).or(order.first());
        let Some(&names) = names.filter(|_| table.has_titles && options.columns.is_empty()) else {
            return Ok(None);
        };
        let entries = Vec::from_iter(data.into_iter().filter(|&column| column != names));
        let (own, titles) = (
            &table.columns[names],
            Vec::from_iter(entries.iter().map(|&column| &table.columns[column].title[..])),
        );
        if table.sampled() == 0 || !entries.iter().all(is_numeric) || is_number(&own.title) {
            return Ok(None);
        }
        let is_square = name_the_same(&Vec::from_iter(own.cells.iter().map(Vec::as_slice)), &titles);
        let could_be_edges = || {
            known_ends(&table.titles()).is_some()
                || weight_column(&titles).is_some()
                || Modes::of([&own.title, titles[0]]) == Modes::Named
        };
        let is_wide = entries.len() > WIDEST && known_ends(&table.titles()).is_none();
        let is_rectangle = own.has_no_repeats()
            && table.sampled() > 1
            && (is_wide || own.kind == Kind::Text && entries.len() >= 3 && !could_be_edges());
        match options.bipartite {
            _ if is_square => {}
            Some(true) if is_rectangle || is_crosstab(&own.title, &titles, options) => {}
            _ if is_rectangle && own.kind == Kind::Text => {
                return Err(table.fault(0, "each row has a name and then numbers. Use --points for a table of points, --bipartite for a matrix between two kinds of node, or --columns for edges"));
            }
            _ => return Ok(None),
        }
        Ok(Some(Self { table, names, entries }))
    }

    /// An empty cell is 0, and the totals that a pivot table has in its margins are left out.
    pub fn read(&self, options: &ReadOptions, context: &Context) -> Result<Entries, Fault> {
        let Self { table, names, entries } = self;
        let decimal = decimal_mark(table, entries, options.decimal)?;
        let wanted = Wanted { numbers: entries, texts: &[*names], decimal, missing_is_zero: true };
        let (mut block, passed) = Block::<f64>::read(table, &wanted, context)?;
        passed.suspects.into_iter().flatten().next().map_or(Ok(()), Err)?;
        let mut columns =
            Vec::from_iter(entries.iter().map(|&column| Box::from(&table.columns[column].title[..])));
        // A margin may also hold means or shares. But a node called Total has the same entry on the diagonal as the first node.
        let (width, last) = (block.width, block.len() - 1);
        let is_node =
            block.texts[0][last] == columns[width - 1] && block.values.first() == block.values.last();
        let is_margin = |name: &[u8]| is_total(name) && !is_node;
        let mut has_totals = is_margin(&block.texts[0][last]) || block.adds_up(last);
        if has_totals {
            block.remove(last);
        }
        block.check()?;
        if is_margin(&columns[width - 1])
            || adds_up([width, block.len()], width - 1, |column, row| block.values[row * width + column])
        {
            block.values = block.values.chunks(width).flat_map(|row| &row[..width - 1]).copied().collect();
            has_totals = columns.pop().is_some();
        }
        let fault = |name: &[u8], seen: &mut HashSet<Box<[u8]>>| {
            let repeat =
                (!seen.insert(name.into())).then(|| format!("the name `{}` is given twice", printable(name)));
            check_name(name).err().map(String::from).or(repeat)
        };
        let (rows, mut seen) = (block.texts.remove(0), <[HashSet<_>; 2]>::default());
        if let Some((row, message)) =
            rows.iter().enumerate().find_map(|(row, name)| Some((row, fault(name, &mut seen[0])?)))
        {
            return Err(block.fault(table, row, message));
        }
        columns
            .iter()
            .find_map(|name| fault(name, &mut seen[1]))
            .map_or(Ok(()), |message| Err(table.header_fault(&message)))?;
        Ok(Entries { values: block.values, rows, columns, has_totals })
    }

    pub fn read_graph(&self, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
        if context.team.is_some() {
            return Err(not_for_a_team("a matrix"));
        }
        let (mut entries, is_two_mode) = (self.read(options, context)?, options.bipartite == Some(true));
        if !is_two_mode {
            entries = entries.square()?;
        }
        let Entries { values, rows, columns, has_totals } = entries;
        let (names, nodes) = match is_two_mode {
            true => Names::sorted(&Vec::from_iter(
                [(b"L", &rows), (b"R", &columns)]
                    .iter()
                    .flat_map(|(side, names)| names.iter().map(|name| [&side[..], name].concat())),
            )),
            false => Names::sorted(&rows),
        };
        if !is_two_mode
            && !options.unweighted
            && are_distances(rows.len(), |row, column| values[row * rows.len() + column])
        {
            return Err(Fault::new(
                "the entries look like distances, and weights must be similarities; turn them into those, or give the points themselves with --points. If they are weights, save them as an edge list",
            ));
        }
        let mut edges = EdgeBuffer::new(options);
        for (at, &value) in values.iter().enumerate().filter(|own| *own.1 != 0.0) {
            let [row, column] = [at / columns.len(), at % columns.len()];
            if value < 0.0 && !options.signed && !options.unweighted {
                let [row, column] = [&rows[row], &columns[column]].map(|name| printable(name));
                return Err(Fault::new(format!(
                    "the weight {value} between `{row}` and `{column}` is negative; --signed reads negative edges"
                )));
            }
            edges.ends.push([nodes[row], nodes[column + if is_two_mode { rows.len() } else { 0 }]]);
            edges.weights.push(value);
        }
        if options.unweighted || edges.weights.iter().all(|&weight| weight == 1.0) {
            edges.weights.clear();
        }
        let mut loaded = edges.finish(names, &self.table.describe("matrix with names")[0], context)?;
        if is_two_mode {
            loaded = loaded.with_sides();
        }
        loaded.reading.extend(has_totals.then(|| "totals left out".into()));
        Ok(loaded)
    }
}

impl Entries {
    /// With a column for each row, in the same order. Names that only the columns have come last.
    pub fn square(mut self) -> Result<Self, Fault> {
        let known = HashMap::from_iter(self.rows.clone().into_iter().zip(0..));
        let is_alike = |(name, title): (&[u8], &[u8])| {
            name == title || is_respelled(name, title) && !known.contains_key(title)
        };
        if self.rows.len() == self.columns.len()
            && self.rows.iter().zip(&self.columns).all(|(name, title)| is_alike((name, title)))
        {
            return Ok(Self { columns: self.rows.clone(), ..self });
        }

        let mut place = |name: &[u8]| {
            known.get(name).copied().unwrap_or_else(|| (self.rows.len(), self.rows.push(name.into())).0)
        };
        let (places, n) = (Vec::from_iter(self.columns.iter().map(|name| place(name))), self.rows.len());
        let shared = known.len() + places.len() - n;
        if 2 * shared < known.len() || shared < n && self.rows.iter().all(|name| is_number(name)) {
            return Err(Fault::new(
                "the rows and the columns do not name the same nodes; use --points for a table of points, or --bipartite for a matrix between two kinds of node",
            ));
        }
        memory::require(8 * (n * n) as u64)?;
        let mut values = vec![0.0; n * n];
        for (new, old) in values.chunks_mut(n).zip(self.values.chunks(places.len())) {
            places.iter().zip(old).for_each(|(&place, &value)| new[place] = value);
        }
        Ok(Self { values, columns: self.rows.clone(), ..self })
    }
}
