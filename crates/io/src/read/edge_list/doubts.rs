//! Signs that the columns or the header of an edge list were guessed wrongly.
//!
//! The first rows raise a doubt, but cannot settle it: in a sorted file even the right columns share nothing there. So the
//! whole file decides. The two node columns of a graph share values, and a header's words occur nowhere else.

use eigencut_graph::names::plain_number;
use eigencut_graph::{Components, Graph, Names};
use eigencut_runtime::Context;

use crate::read::error::Fault;
use crate::read::table::sample::{ROWS, TOP};
use crate::read::table::{Column, Kind, Table, WIDEST};
use crate::read::{Decimal, Separator};
use crate::text::printable;

/// So many shared values are no coincidence.
const MANY: usize = 8;

/// Edges without a header have at most this many numbers: perhaps an index, two nodes, a weight and a time.
pub const WIDEST_EDGES: usize = 5;

/// A column, as one that might hold nodes.
struct Candidate<'a> {
    column: &'a Column,
    /// Whether all are integers, and whether all are numbers of any kind.
    is_integer: bool,
    is_number: bool,
    /// The shortest and the longest value.
    lengths: [usize; 2],
}

impl<'a> Candidate<'a> {
    /// The first of the table's [data columns](Table::data_columns), with their positions.
    fn all(table: &'a Table) -> (Vec<usize>, Vec<Self>) {
        let of = |column: &'a Column| {
            let lengths = || column.cells.iter().map(Vec::len);
            let lengths = [lengths().min(), lengths().max()].map(Option::unwrap_or_default);
            Self { column, is_integer: column.is_integer(), is_number: column.is_number(), lengths }
        };
        table
            .data_columns()
            .into_iter()
            .take(WIDEST)
            .map(|position| (position, of(&table.columns[position])))
            .unzip()
    }

    fn distinct(&self) -> usize {
        self.column.values().len()
    }

    /// Whether their values are spelled alike.
    fn resembles(&self, other: &Self) -> bool {
        self.is_integer == other.is_integer
            && self.lengths[0] <= other.lengths[1]
            && other.lengths[0] <= self.lengths[1]
    }

    fn shared(&self, other: &Self) -> usize {
        self.column.values().intersection(other.column.values()).count()
    }

    /// Whether the largest numbers are within a fifth of each other.
    fn ends_like(&self, other: &Self) -> bool {
        let [a, b] = [self, other]
            .map(|own| own.column.cells.iter().filter_map(|cell| plain_number(cell)).max().unwrap_or(0));
        a.abs_diff(b) <= a.max(b) / 5
    }

    /// The share of their values that both have, or 0 if they would make many self-loops.
    fn likeness(&self, other: &Self) -> f64 {
        let shared = self.shared(other);
        if self.column.differs_from(other.column) {
            shared as f64 / (self.distinct() + other.distinct() - shared).max(1) as f64
        } else {
            0.0
        }
    }

    /// The first rows of a large graph share no values. Then it is enough that the other column has many of the same kind,
    /// and no smaller ones.
    fn could_pair_with(&self, other: &Self) -> bool {
        let is_same_kind = self.is_integer && other.is_integer || !self.is_number && !other.is_number;
        let are_varied = self.distinct() >= MANY && 10 * other.distinct() >= ROWS;
        is_same_kind
            && are_varied
            && other.lengths[1] >= self.lengths[1]
            && self.column.differs_from(other.column)
    }
}

/// Another pair of columns that looks more like the nodes.
pub struct Rival {
    /// The chosen columns must share at least this part of their values over the whole file.
    pub least_overlap: f64,
    pub fault: Fault,
}

impl Rival {
    /// `ends` are the chosen columns, and `spare` says which others could be nodes.
    pub fn of(table: &Table, chosen: [usize; 2], spare: impl Fn(usize) -> bool) -> Option<Self> {
        let ((positions, columns), rows) = (Candidate::all(table), table.sampled());
        let [source, target] = chosen.map(|end| positions.iter().position(|&own| own == end));
        let ends = [source?, target.filter(|_| rows >= 2)?];
        let [sources, targets] = ends.map(|end| &columns[end]);
        let is_hub_of = |hub: &Candidate, leaves: &Candidate| {
            hub.distinct() == 1 && leaves.distinct() == rows && hub.resembles(leaves)
        };
        let is_star = is_hub_of(sources, targets) || is_hub_of(targets, sources);
        let is_plain = is_star || sources.distinct() == rows && targets.distinct() == rows;
        let is_large = rows + TOP >= ROWS;
        let is_index = sources.column.counts_upward() && rows >= MANY;
        let is_time = |own: usize| {
            columns[own].column.times().is_some_and(|times| times != "years" || !sources.resembles(targets))
        };
        let has_times = is_time(ends[0]) != is_time(ends[1]);

        let least_overlap = |&pair: &[usize; 2]| {
            let [a, b] = pair.map(|column| &columns[column]);
            let (likeness, shared) = (a.likeness(b), a.shared(b));
            // A few shared numbers tell only if the column that they displace is of another kind.
            let is_odd = |end: usize| {
                let own = &columns[end];
                let is_relation = !own.is_integer && 2 * own.distinct() <= rows;
                !pair.contains(&end)
                    && !own.resembles(a)
                    && !own.resembles(b)
                    && (end < pair[0] || is_relation)
            };
            let is_telling = a.resembles(b) && (ends.into_iter().any(is_odd) || !b.is_number && shared > 1);
            let are_many = shared >= MANY && !is_plain;
            // After a row number come two columns that end alike. The parents and the weights of a tree seldom do.
            let follows_index =
                is_index && pair[0] != ends[0] && are_many && likeness > 0.25 && a.ends_like(b);
            let could_pair = is_large && !is_star && a.could_pair_with(b);
            let signs = [
                (follows_index, 0.85),
                (
                    likeness >= 0.2 && (is_telling || are_many && !(is_index && pair[0] == ends[0])),
                    likeness / 2.0,
                ),
                (could_pair && is_index && pair[0] != ends[0], 0.3),
                (could_pair, 0.1),
                (has_times && !is_time(pair[0]) && !is_time(pair[1]), 0.05),
            ];
            signs.into_iter().filter(|sign| sign.0).map(|sign| sign.1).fold(0.0, f64::max)
        };
        let is_open = |column: &usize| ends.contains(column) || spare(positions[*column]);
        let open = || (0..columns.len()).filter(is_open);
        let pairs = open()
            .flat_map(|a| open().filter(move |&b| a < b).map(move |b| [a, b]))
            .filter(|&pair| pair != ends);
        let (least_overlap, [a, b]) = pairs
            .map(|pair| (least_overlap(&pair), pair))
            .reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        let ([source, target], [a, b]) = (chosen.map(|end| end + 1), [positions[a] + 1, positions[b] + 1]);
        let fault = table.fault(0, format_args!(
            "which columns hold the nodes? {a} and {b} look more like them than {source} and {target}. Say which with \
             --columns {a},{b} or --columns {source},{target}, and add the column of weights if there is one"
        ));
        (least_overlap > 0.0).then_some(Self { least_overlap, fault })
    }
}

/// A table in which each node has one row, and every column holds nodes, lists neighbours.
pub fn refuse_neighbor_table(table: &Table) -> Result<(), Fault> {
    let (columns, rows) = (Candidate::all(table).1, table.sampled());
    if columns.len() < 3 || rows < MANY {
        return Ok(());
    }
    let (is_large, least) = (rows + TOP >= ROWS, if columns.len() > 3 { 0.4 } else { 0.6 });
    let (nodes, first) = (&columns[0], &columns[1]);
    let holds_nodes = |own: &Candidate| {
        let is_alike = own.likeness(nodes).max(own.likeness(first)) >= least
            || is_large && first.could_pair_with(own) && own.could_pair_with(first);
        is_alike && own.column.cells.iter().zip(&first.column.cells).all(|(a, b)| a != b)
    };
    let has_own_rows =
        nodes.distinct() == rows && (is_large || first.column.values().is_subset(nodes.column.values()));
    if has_own_rows && first.distinct() > 1 && columns[2..].iter().all(holds_nodes) {
        return Err(table.fault(0,
            "every column seems to hold nodes. If a row is a node and its neighbours, use --format adjlist. Otherwise name \
             the columns, as in --columns 1,2,3, or --columns 2,3 after a row number",
        ));
    }
    Ok(())
}

/// The [data columns](Table::data_columns), if all but perhaps the first hold only numbers.
fn numeric(table: &Table) -> Option<Vec<&Column>> {
    let columns = Vec::from_iter(table.data_columns().into_iter().map(|column| &table.columns[column]));
    (table.sampled() > 0 && columns.iter().skip(1).all(|column| column.is_number())).then_some(columns)
}

/// A table of numbers that is very wide, or square with zeros down its diagonal, is an adjacency matrix.
pub fn refuse_matrix(table: &Table) -> Result<(), Fault> {
    let (Some(columns), rows) = (numeric(table), table.sampled()) else { return Ok(()) };
    let names = columns.len().wrapping_sub(rows);
    let is_square = rows >= 3
        && names <= 1
        && (0..rows).all(|row| Decimal::Point.parse(&columns[row + names].cells[row]) == Some(0.0));
    if is_square || columns.len() > WIDEST {
        return Err(table.fault(0, "this looks like an adjacency matrix; give its rows and its columns the same names, or save it as Matrix Market. If it is none, use --points for a table of points, --columns for edges, or --format adjlist for lists of neighbours"));
    }
    Ok(())
}

/// Among many columns of numbers, `from` and `to` may be two words that were counted. Counts often agree, and nodes seldom do.
pub fn refuse_counts(table: &Table, ends: [usize; 2]) -> Result<(), Fault> {
    let [sources, targets] = ends.map(|end| &table.columns[end]);
    let width = numeric(table).filter(|_| sources.kind == Kind::Number).map_or(0, |columns| columns.len());
    let (loops, rows) =
        (sources.cells.iter().zip(&targets.cells).filter(|(a, b)| a == b).count(), table.sampled());
    if width > WIDEST && (!sources.differs_from(targets) || sources.has_fractions())
        || width > WIDEST_EDGES && loops > 1 + rows / 10
    {
        let [source, target] = ends.map(|end| end + 1);
        return Err(table.fault(
            0,
            format_args!("are these rows edges, or points? Use --columns {source},{target} or --points"),
        ));
    }
    Ok(())
}

/// Fractions are coordinates, unless they recur as names do. So are many columns of numbers that have no titles which
/// say otherwise.
pub fn refuse_points(table: &Table, ends: [usize; 2], is_guessed: bool) -> Result<(), Fault> {
    let ([sources, targets], rows) = (ends.map(|end| &table.columns[end]), table.sampled());
    let recur = || {
        let mut cells = Vec::from_iter(sources.cells.iter().chain(&targets.cells));
        cells.sort_unstable();
        let values = cells.chunk_by(PartialEq::eq);
        let is_sorted = 2 * sources.cells.chunk_by(PartialEq::eq).count() <= rows;
        let are_shared = !sources.values().is_disjoint(targets.values())
            && (rows < MANY
                || 8 * values.clone().filter(|copies| copies.len() == 1).count() < values.count());
        table.data_columns().len() <= 3
            && (are_shared || is_sorted && sources.has_fractions() && targets.has_fractions())
    };
    let is_wide = is_guessed && numeric(table).is_some_and(|columns| columns.len() > WIDEST_EDGES);
    if rows > 2 && (is_wide || (sources.has_fractions() || targets.has_fractions()) && !recur()) {
        return Err(table.fault(0,
            "this looks like a table of points; use --points. If its rows are edges, say which columns hold the nodes, as in \
             --columns 1,2. For lists of neighbours, use --format adjlist",
        ));
    }
    Ok(())
}

/// A first row that was taken for an edge, though nobody said that it is one.
pub struct FirstRow {
    ends: [Vec<u8>; 2],
    /// Whether a header is customary in such a file, and whether the other rows' ids are spelled otherwise.
    is_customary: bool,
    is_unlike: bool,
    fault: Fault,
}

impl FirstRow {
    pub fn of(table: &Table, ends: [usize; 2]) -> Option<Self> {
        let (lines, rows) = (table.lines()?, table.sampled());
        let ids = |row: usize| ends.map(|end| &table.columns[end].cells[row][..]);
        let has_digits = |row: usize| ids(row).map(|id| id.iter().any(u8::is_ascii_digit));
        (rows > 0).then(|| Self {
            ends: ids(0).map(<[u8]>::to_vec),
            is_customary: lines.dialect.separator != Separator::Blanks
                && (has_digits(0) == [false; 2] || ids(0) == [b"0", b"1"]),
            is_unlike: has_digits(0) == [false; 2]
                && rows > 3
                && (1..rows).all(|row| has_digits(row) == [true; 2]),
            fault: table.fault(0, "is this a header or an edge? Say which with --header or --no-header"),
        })
    }

    /// Fails if it is probably no edge, and returns a remark if it may be none. The file has this many `rows`.
    pub fn judge(
        &self,
        graph: &Graph,
        names: &Names,
        rows: usize,
        team: &Context,
    ) -> Result<Option<String>, Fault> {
        let is_leaf = |&(name, side): &(&Vec<u8>, &[u8; 1])| {
            let side: &[u8] = if graph.kind().rows().is_some() { side } else { b"" };
            names
                .find(&[side, name].concat())
                .is_some_and(|node| team.count(graph.neighbors(node).len()) == 1)
        };
        let leaves = self.ends.iter().zip([b"L", b"R"]).filter(is_leaf).count();
        if let [Some(first), Some(second)] =
            self.ends.each_ref().map(|name| plain_number(name).map(|number| number as usize))
        {
            let (others, is_rows) =
                (names.len() - leaves, |count: usize| [count, 2 * count].contains(&(rows - 1)));
            let is_nodes = |count: usize| (others..=2 * others).contains(&count);
            if rows > 3
                && (is_nodes(first) && is_rows(second) || is_rows(first) && is_nodes(second) && leaves > 0)
            {
                return Err(self.fault.clone().and("\nIt looks like the numbers of nodes and edges."));
            }
        }
        if leaves < 2 || !(self.is_customary || self.is_unlike) || graph.edge_count() <= 2 {
            return Ok(None);
        }
        let is_only_pair =
            || rows >= 6 && Components::of(graph).sizes.iter().filter(|&&size| size == 2).count() == 1;
        if self.is_unlike || is_only_pair() {
            return Err(self.fault.clone().and("\nIts names occur nowhere else."));
        }
        let [source, target] = self.ends.each_ref().map(|name| printable(name));
        Ok(Some(format!("`{source}` and `{target}` occur only in the first row (use --header if it is one)")))
    }
}
