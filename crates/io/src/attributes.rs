//! What a file says of its nodes and edges besides their ends and weights.

use eigencut_graph::names::is_integer;

use crate::read::is_missing;

/// The type of an attribute's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Anything.
    Text,
    /// `true` or `false`.
    Boolean,
    /// Whole numbers that fit 64 bits.
    Integer,
    /// Any numbers.
    Real,
}

impl Type {
    /// By its name in GraphML, GEXF or GDF.
    pub(crate) fn named(name: &str) -> Self {
        match &*name.to_ascii_lowercase() {
            "boolean" => Self::Boolean,
            "int" | "integer" | "long" | "tinyint" => Self::Integer,
            "float" | "double" => Self::Real,
            _ => Self::Text,
        }
    }

    /// A code such as `007` is no number.
    pub(crate) fn fits(self, value: &[u8]) -> bool {
        let text = str::from_utf8(value).unwrap_or_default();
        match self {
            Self::Text => true,
            Self::Boolean => ["true", "false"].iter().any(|known| text.eq_ignore_ascii_case(known)),
            Self::Integer => text.parse::<i64>().is_ok_and(|number| number.to_string() == text),
            Self::Real if is_integer(value) => Self::Integer.fits(value),
            Self::Real => text.parse::<f64>().is_ok(),
        }
    }
}

/// One thing that GEXF says of how a node or an edge is drawn. It is kept as an attribute with a [name](Self::name) of its own.
#[derive(Debug, PartialEq)]
pub struct Look {
    pub(crate) element: &'static str,
    pub(crate) field: &'static str,
    /// What Gephi calls it in GraphML.
    pub(crate) in_graphml: &'static str,
    pub(crate) value_type: Type,
}

const fn look(
    element: &'static str,
    field: &'static str,
    in_graphml: &'static str,
    value_type: Type,
) -> Look {
    Look { element, field, in_graphml, value_type }
}

/// Red, green and blue come first, and those of one element follow each other.
pub const LOOKS: [Look; 11] = [
    look("color", "r", "r", Type::Integer),
    look("color", "g", "g", Type::Integer),
    look("color", "b", "b", Type::Integer),
    look("color", "a", "alpha", Type::Real),
    look("color", "hex", "hex", Type::Text),
    look("position", "x", "x", Type::Real),
    look("position", "y", "y", Type::Real),
    look("position", "z", "z", Type::Real),
    look("size", "value", "size", Type::Real),
    look("shape", "value", "shape", Type::Text),
    look("thickness", "value", "thickness", Type::Real),
];

impl Look {
    /// Such as `viz:color:r`.
    pub fn name(&self) -> String {
        format!("viz:{}:{}", self.element, self.field)
    }
}

/// A value for some of the nodes, or of the edges.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// What it is called.
    pub name: String,
    declared: Option<Type>,
    /// By ascending row.
    values: Vec<(u32, Box<[u8]>)>,
}

impl Attribute {
    /// With a value, or none, for each row in turn.
    pub fn new(
        name: &str,
        declared: Option<Type>,
        values: impl Iterator<Item = Option<impl Into<Vec<u8>>>>,
    ) -> Self {
        let values = values.zip(0..).filter_map(|(value, row)| Some((row, value?.into().into())));
        Self { name: name.into(), declared, values: values.collect() }
    }

    pub(crate) fn empty(name: &str, declared: Option<Type>) -> Self {
        Self { name: name.into(), declared, values: Vec::new() }
    }

    /// An empty cell is no value. Rows may come in any order, if the table is [moved](Table::moved) afterwards.
    pub(crate) fn push(&mut self, row: usize, cell: Box<[u8]>) {
        self.values.extend((!cell.is_empty()).then_some((row as u32, cell)));
    }

    /// The value in a row.
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        let at = match self.values.get(row) {
            Some(own) if own.0 as usize == row => row,
            _ => self.values.binary_search_by_key(&row, |own| own.0 as usize).ok()?,
        };
        Some(&self.values[at].1)
    }

    /// The rows that have a value, with it.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.values.iter().map(|(row, value)| (*row as usize, &value[..]))
    }

    /// The declared type if all values fit it, and otherwise the narrowest that they do. Marks such as `NA` do not count.
    pub(crate) fn value_type(&self) -> Type {
        let known = || self.iter().map(|(_, value)| value).filter(|value| !is_missing(value));
        let narrowest =
            [Type::Boolean, Type::Integer, Type::Real].into_iter().filter(|_| known().next().is_some());
        self.declared
            .into_iter()
            .chain(narrowest)
            .find(|own| known().all(|value| own.fits(value)))
            .unwrap_or(Type::Text)
    }

    /// What it says of how its node or edge is drawn, if that is what it is for.
    pub fn look(&self) -> Option<&'static Look> {
        LOOKS.iter().find(|look| self.name.starts_with("viz:") && self.name == look.name())
    }
}

/// The attributes of nodes or of edges.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Their names differ.
    pub columns: Vec<Attribute>,
}

impl Table {
    /// Rows may come in any order, if the table is [moved](Self::moved) afterwards.
    pub(crate) fn set(&mut self, row: usize, name: &str, declared: Option<Type>, value: &[u8]) {
        let column = self.columns.iter().position(|column| column.name == name).unwrap_or_else(|| {
            self.columns.push(Attribute::empty(name, declared));
            self.columns.len() - 1
        });
        self.columns[column].values.push((row as u32, value.into()));
    }

    /// Puts each row in its new `place`, or drops it. Of several values in one place, the first stays.
    pub fn moved(mut self, place: impl Fn(usize) -> Option<u32>) -> Self {
        for Attribute { values, .. } in &mut self.columns {
            values.retain_mut(|(row, _)| place(*row as usize).map(|place| *row = place).is_some());
            values.sort_by_key(|value| value.0);
            values.dedup_by_key(|value| value.0);
        }
        self
    }

    /// Adds a column. One that had its name gets `input_` in front.
    pub fn push(&mut self, column: Attribute) {
        if let Some(at) = self.columns.iter().position(|own| own.name == column.name) {
            let earlier = self.columns.remove(at);
            self.push(Attribute { name: format!("input_{}", earlier.name), ..earlier });
        }
        self.columns.push(column);
    }

    /// The column with what people call the nodes, if there is one.
    pub fn display_names(&self) -> Option<&Attribute> {
        let called = |word: &str| self.columns.iter().find(|column| column.name.eq_ignore_ascii_case(word));
        // A label that many nodes share is their class.
        let tells_apart = |column: &&Attribute| {
            let sample = || column.iter().take(1000).map(|(_, value)| value);
            2 * std::collections::HashSet::<&[u8]>::from_iter(sample()).len() > sample().count()
        };
        ["name", "label", "title"].into_iter().filter_map(called).find(tells_apart)
    }
}

impl FromIterator<Attribute> for Table {
    /// Leaves out those without values.
    fn from_iter<I: IntoIterator<Item = Attribute>>(columns: I) -> Self {
        let mut table = Self::default();
        columns.into_iter().filter(|column| !column.values.is_empty()).for_each(|column| table.push(column));
        table
    }
}

/// The attributes of a graph.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// A row for each node.
    pub nodes: Table,
    /// A row for each edge, as the file listed them.
    pub edges: Table,
    /// The nodes of each of those.
    pub ends: Vec<[u32; 2]>,
}

impl Attributes {
    /// Those of a subgraph, in which a node has this `place` or none.
    pub fn moved(self, place: impl Fn(usize) -> Option<u32>) -> Self {
        let ends =
            self.ends.iter().map(|ends| ends.map(|end| place(end as usize).unwrap_or(u32::MAX))).collect();
        Self { nodes: self.nodes.moved(place), edges: self.edges, ends }
    }
}
