//! How to read an edge list, judged from its first rows.

use super::banner::{Banner, Meaning};
use super::columns::{
    chosen_columns, differs_from_data, has_known_words, known_ends, named_columns, names_columns, owned,
    refuse_matrix, refuse_ragged, refuse_unlike_first_row, refuse_weights_as_nodes, says_more, sign_column,
    unnamed_weight,
};
use super::doubts::{FirstRow, Rival, refuse_neighbor_table, refuse_points};
use super::modes::Modes;
use crate::read::error::Fault;
use crate::read::table::header::{Top, column_names};
use crate::read::table::number::{decimal_mark, is_number};
use crate::read::table::records::{Dialect, Row};
use crate::read::table::sample::Sample;
use crate::read::{Decimal, ReadOptions, Separator};
use crate::text::{as_text, printable};

#[derive(Clone, Copy, PartialEq)]
pub enum Weights {
    None,
    Column(usize, Decimal),
    /// In NetworkX's dictionary in the third column.
    Attributes,
    /// 1, or −1 where the third column of KONECT's dynamic file removes the edge.
    Konect,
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
    /// The header's line, or 0.
    pub header_line: u64,
    pub modes: Modes,
    pub banner: Banner,
    /// Whether the user named the columns.
    pub is_chosen: bool,
    /// Whether weights may be negative.
    pub signed: bool,
    /// The columns that are kept as attributes, with their names.
    pub attributes: Vec<(usize, String)>,
    pub rival: Option<Rival>,
    pub first_row: Option<FirstRow>,
    /// The first rows, to show with a refusal.
    pub shown: String,
    titles: usize,
}

impl Layout {
    pub fn detect(head: &[u8], options: &ReadOptions) -> Result<Self, Fault> {
        let dialect = Dialect { separator: Separator::Blanks, comments: !options.no_comments, quotes: true };
        let is_header = |row: &Row| names_columns(row, &options.columns) || known_ends(&owned(row)).is_some();
        let mut sample = Sample::new(head, options.separator, dialect, is_header);
        let banner = Banner::of(&sample.comments);
        // KONECT splits at any white space, but files with its banner may have commas.
        if banner.is_konect
            && options.separator.is_none()
            && sample.dialect.separator == Separator::Byte(b'\t')
        {
            sample = Sample::split(head, dialect);
        }
        Self::of(&sample, banner, head.contains(&b'"'), options).map_err(|fault| fault.and(&sample.shown()))
    }

    fn of(sample: &Sample, banner: Banner, has_quotes: bool, options: &ReadOptions) -> Result<Self, Fault> {
        let (separator, is_chosen) = (sample.dialect.separator, !options.columns.is_empty());
        let named = |row: &Row| names_columns(row, &options.columns);
        let certain = |row: &Row, below: &[Row]| named(row) || has_known_words(row, below);
        // SNAP and NumPy put the header in a comment.
        let commented = sample.comments.last().filter(|row| {
            let names = owned(row);
            let has_two_modes = names.len() >= 2 && Modes::of([&names[0], &names[1]]) == Modes::Named;
            sample.rows.first().is_some_and(|first| first.len() == row.len())
                && (named(row) || known_ends(&names).is_some() || has_two_modes)
        });
        let is_plain = commented.is_some_and(|row| {
            row.text.starts_with(b"# source target") && sample.rows[0].field(0) != b"source"
        });
        let said = options.header.or(is_plain.then_some(false));
        let Top { titles, header, data } = Top::of(sample, said, certain, differs_from_data)?;
        let is_unsure = header.is_none() && said.is_none() && !banner.is_konect;
        if let Some((first, below)) = data.split_first().filter(|_| is_unsure) {
            refuse_unlike_first_row(first, below)?;
        }

        // Counts or pandas' numbers above the edges name nothing.
        let naming = header.filter(|row| is_chosen || !row.fields().all(is_number));
        let names = naming.or(commented).map(|row| column_names(row, data));
        let width = match (&names, separator) {
            (Some(names), Separator::Blanks) if header.is_some() => {
                data.first().map_or(names.len(), Row::len)
            }
            (Some(names), _) => names.len(),
            (None, _) if banner.is_konect => data.iter().map(Row::len).max().unwrap_or(0).max(2),
            (None, _) => data.first().map_or(2, Row::len).max(2),
        };
        let names = names.filter(|names| names.len() == width || known_ends(names).is_some());
        let is_guessed =
            !is_chosen && !banner.is_konect && names.as_ref().is_none_or(|names| known_ends(names).is_none());
        if is_guessed {
            refuse_matrix(data)?;
            refuse_ragged(data)?;
        }
        header.filter(|_| !is_chosen).map(refuse_weights_as_nodes).transpose()?;
        let (ends, weight) = match (&options.columns[..], &names) {
            ([], Some(names)) if header.is_some() || says_more(names) => named_columns(names),
            ([], _) if banner.is_konect => {
                ([0, 1], (width > 2 && banner.meaning != Meaning::Unweighted).then_some(2))
            }
            ([], _) => ([0, 1], unnamed_weight(data, !options.unweighted)?),
            (columns, names) => chosen_columns(columns, names.as_deref().unwrap_or_default(), width)?,
        };
        let weight =
            weight.or_else(|| sign_column(data, ends, width).filter(|_| options.signed && !is_chosen));
        let has_node_words = names
            .as_ref()
            .is_some_and(|names| known_ends(names).is_some() && !names[ends[0]].ends_with(b"1"));
        if !is_chosen && !has_node_words && !banner.is_konect {
            refuse_points(data, ends, is_guessed)?;
        }
        let weights = match weight.filter(|_| !options.unweighted) {
            _ if banner.meaning == Meaning::Changes && !is_chosen => Weights::Konect,
            None if banner.meaning == Meaning::Counts && !is_chosen && !options.unweighted => Weights::Konect,
            None => Weights::None,
            Some(2) if data.iter().any(|row| row.field(2).starts_with(b"{")) => Weights::Attributes,
            Some(column) => Weights::Column(
                column,
                options.decimal.map_or_else(|| decimal_mark(data, &[column], separator), Ok)?,
            ),
        };

        let by_name = names
            .as_ref()
            .filter(|names| known_ends(names) != Some(ends) && ends[0].max(ends[1]) < names.len());
        let modes = match options.bipartite.or(banner.bipartite.then_some(true)) {
            Some(bipartite) => {
                if bipartite {
                    Modes::Two
                } else {
                    Modes::One
                }
            }
            None => by_name.map_or(Modes::One, |names| Modes::of(ends.map(|end| &names[end][..]))),
        };
        let is_guessed = is_guessed && !matches!(modes, Modes::Two | Modes::Named);
        let is_spare = |column: usize| names.is_none() || Some(column) != weight;
        if is_guessed && ends == [0, 1] && (2..width).all(is_spare) {
            refuse_neighbor_table(data, width)?;
        }
        let is_attribute = |(column, name): &(usize, &Vec<u8>)| {
            options.edge_attributes
                && !name.is_empty()
                && !ends.contains(column)
                && !matches!(weights, Weights::Column(own, _) if own == *column)
        };
        let attributes = names
            .iter()
            .flatten()
            .enumerate()
            .filter(is_attribute)
            .map(|(column, name)| (column, as_text(name)))
            .collect();
        Ok(Self {
            attributes,
            dialect: sample.dialect,
            quoted: separator != Separator::Blanks && has_quotes,
            data_offset: data.first().map_or_else(|| header.map_or(0, |row| row.offset), |row| row.offset),
            ends,
            weights,
            width,
            ignores_extra_fields: options.unweighted || is_chosen || banner.is_konect,
            header: header.map(owned),
            header_line: header.map_or(0, |row| row.line),
            modes,
            banner,
            is_chosen,
            signed: options.signed,
            rival: Rival::of(data, width, ends, is_spare).filter(|_| is_guessed),
            first_row: FirstRow::of(data, ends, separator).filter(|_| is_unsure && commented.is_none()),
            shown: sample.shown(),
            titles,
        })
    }

    pub fn check_declared(&self, rows: usize) -> Result<(), Fault> {
        match self.banner.rows {
            Some((declared, line)) if rows < declared => Err(Fault::on(
                line,
                format!(
                    "this comment declares {declared} edges, but the file has {rows}; it is cut off, or else delete the comment"
                ),
            )),
            _ => Ok(()),
        }
    }

    pub fn describe(&self) -> Vec<String> {
        let mut phrases = vec![format!("edge list separated by {}", self.dialect.separator)];
        phrases.extend((self.titles > 0).then(|| format!("title lines: {}", self.titles)));
        phrases.extend(
            self.header.as_ref().map(|header| format!("header `{}`", printable(&bstr::join(", ", header)))),
        );
        phrases.extend(
            (self.ends != [0, 1])
                .then(|| format!("nodes in columns {} and {}", self.ends[0] + 1, self.ends[1] + 1)),
        );
        phrases.extend(match self.weights {
            Weights::Column(column, Decimal::Point) => Some(format!("weights in column {}", column + 1)),
            Weights::Column(column, Decimal::Comma) => {
                Some(format!("weights with decimal commas in column {}", column + 1))
            }
            Weights::Attributes => Some("NetworkX attributes".into()),
            Weights::Konect if self.banner.meaning == Meaning::Changes => {
                Some("the edges that remain after all changes".into())
            }
            Weights::Konect => Some("repeats are counted".into()),
            Weights::None => None,
        });
        let ignored = self.width.saturating_sub(2 + usize::from(self.weights != Weights::None));
        phrases.extend((ignored > 0).then(|| format!("columns ignored: {ignored}")));
        phrases
    }
}
