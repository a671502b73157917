//! How to read an edge list, judged from its first rows.

use super::banner::Banner;
use super::columns::{
    chosen_columns, differs_from_data, has_known_words, known_ends, named_columns, names_columns, owned,
    refuse_half_header, refuse_matrix, refuse_weights_as_nodes, says_more, unnamed_weight,
};
use crate::read::error::{Fault, printable};
use crate::read::table::header::{Top, column_names};
use crate::read::table::number::{decimal_mark, is_number};
use crate::read::table::records::{Dialect, Row};
use crate::read::table::sample::Sample;
use crate::read::{Decimal, ReadOptions, Separator};
use crate::{Graph, Names};

#[derive(Clone, Copy, PartialEq)]
pub enum Weights {
    None,
    Column(usize, Decimal),
    /// In NetworkX's dictionary in the third column.
    Attributes,
}

pub struct Layout {
    pub dialect: Dialect,
    /// Whether a field may hold a line break.
    pub quoted: bool,
    /// Where the first row of data starts.
    pub data_offset: usize,
    /// The columns of the two ids.
    pub ends: [usize; 2],
    pub weights: Weights,
    /// The number of fields in a full row.
    pub width: usize,
    pub ignores_extra_fields: bool,
    pub header: Option<Vec<Vec<u8>>>,
    /// Whether the two columns number separate sets of nodes.
    pub bipartite: bool,
    titles: usize,
    /// The least number of rows that a comment promises, and its line.
    declared: Option<(usize, u64)>,
    /// The first row's ids, if it could be a header in words that we do not know.
    doubtful: Option<[Vec<u8>; 2]>,
}

impl Layout {
    pub fn detect(head: &[u8], options: &ReadOptions) -> Result<Self, Fault> {
        let dialect = Dialect { separator: Separator::Blanks, comments: !options.no_comments, quotes: true };
        let named = |row: &Row| names_columns(row, &options.columns);
        let sample = Sample::new(head, options.separator, dialect, |row| {
            named(row) || known_ends(&owned(row)).is_some()
        });
        let certain = |row: &Row, below: &[Row]| named(row) || has_known_words(row, below);
        // SNAP and NumPy put the header in a comment.
        let commented = sample.comments.last().filter(|row| {
            sample.rows.first().is_some_and(|first| first.len() == row.len())
                && (named(row) || known_ends(&owned(row)).is_some())
        });
        let is_ours = commented.is_some_and(|row| {
            row.text.starts_with(b"# source target") && sample.rows[0].field(0) != b"source"
        });
        let said = options.header.or(is_ours.then_some(false));
        let Top { titles, header, data } = Top::of(&sample, said, certain, differs_from_data)?;
        if let (None, None, Some(first)) = (header, said, data.first()) {
            refuse_half_header(first, &data[1..])?;
        }

        let names = header.or(commented).map(|row| column_names(row, data));
        let width = match (&names, sample.dialect.separator) {
            (Some(names), Separator::Blanks) if header.is_some() => {
                data.first().map_or(names.len(), Row::len)
            }
            (Some(names), _) => names.len(),
            (None, _) => data.first().map_or(2, Row::len).max(2),
        };
        let names = names.filter(|names| names.len() == width || known_ends(names).is_some());
        if options.columns.is_empty() && names.as_ref().is_none_or(|names| known_ends(names).is_none()) {
            refuse_matrix(data)?;
        }
        header.filter(|_| options.columns.is_empty()).map(refuse_weights_as_nodes).transpose()?;
        let banner = Banner::of(&sample.comments);
        let (ends, weight) = match (&options.columns[..], &names) {
            ([], Some(names)) if header.is_some() || says_more(names) => named_columns(names),
            ([], _) if options.unweighted || banner.unweighted => ([0, 1], unnamed_weight(data, false)?),
            ([], _) => ([0, 1], unnamed_weight(data, true)?),
            (columns, names) => chosen_columns(columns, names.as_deref().unwrap_or_default(), width)?,
        };
        let weights = match weight.filter(|_| !options.unweighted) {
            None => Weights::None,
            Some(2) if data.iter().any(|row| row.field(2).starts_with(b"{")) => Weights::Attributes,
            Some(column) => {
                let mark =
                    options.decimal.map_or_else(|| decimal_mark(data, column, sample.dialect.separator), Ok);
                Weights::Column(column, mark?)
            }
        };
        let unsure =
            header.is_none() && options.header.is_none() && sample.dialect.separator != Separator::Blanks;
        Ok(Self {
            dialect: sample.dialect,
            quoted: sample.dialect.separator != Separator::Blanks && head.contains(&b'"'),
            data_offset: data.first().map_or_else(|| header.map_or(0, |row| row.offset), |row| row.offset),
            ends,
            weights,
            width,
            ignores_extra_fields: options.unweighted || !options.columns.is_empty(),
            header: header.map(owned),
            bipartite: banner.bipartite,
            titles,
            declared: banner.rows,
            doubtful: data
                .first()
                .filter(|row| unsure && !is_number(row.field(0)))
                .map(|row| ends.map(|end| row.field(end).to_vec())),
        })
    }

    pub fn check_declared(&self, rows: usize) -> Result<(), Fault> {
        match self.declared {
            Some((declared, line)) if rows < declared => Err(Fault::on(
                line,
                format!(
                    "this comment declares {declared} edges, but the file has {rows}; it is cut off, or else delete the comment"
                ),
            )),
            _ => Ok(()),
        }
    }

    pub fn describe(&self, graph: &Graph, names: &Names) -> Vec<String> {
        let mut phrases = vec![format!("edge list separated by {}", self.dialect.separator)];
        phrases.extend((self.titles > 0).then(|| format!("title lines: {}", self.titles)));
        phrases.extend(
            self.header.as_ref().map(|header| format!("header `{}`", printable(&bstr::join(", ", header)))),
        );
        phrases.extend(
            (self.ends != [0, 1])
                .then(|| format!("nodes in columns {} and {}", self.ends[0] + 1, self.ends[1] + 1)),
        );
        phrases.extend(self.bipartite.then(|| "bipartite, so ids get L or R in front".into()));
        match self.weights {
            Weights::Column(column, Decimal::Point) => {
                phrases.push(format!("weights in column {}", column + 1))
            }
            Weights::Column(column, Decimal::Comma) => {
                phrases.push(format!("weights with decimal commas in column {}", column + 1))
            }
            Weights::Attributes => phrases.push("NetworkX attributes".into()),
            Weights::None => {}
        }
        let ignored = self.width.saturating_sub(2 + usize::from(self.weights != Weights::None));
        phrases.extend((ignored > 0).then(|| format!("columns ignored: {ignored}")));
        let degree = |node: usize| graph.share.context().count(graph.neighbors(node).len());
        let is_leaf = |name: &Vec<u8>| names.find(name).is_some_and(|node| degree(node) == 1);
        if let Some([source, target]) =
            self.doubtful.as_ref().filter(|ends| graph.edge_count() > 2 && ends.iter().all(is_leaf))
        {
            let (source, target) = (printable(source), printable(target));
            phrases.push(format!(
                "`{source}` and `{target}` occur only in the first row (use --header if it is one)"
            ));
        }
        phrases
    }
}
