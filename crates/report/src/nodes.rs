//! What is known of the nodes besides their edges.

use eigencut::graph::attributes::{Attribute, LOOKS, Table, Type};
use eigencut::graph::read::printable;
use eigencut::graph::write::as_text;
use eigencut::points::Points;
use eigencut::{Clustering, UNASSIGNED};

use crate::plot::{BLACK, css_color, rgb};

/// The ids, attributes and places of a graph's nodes.
#[derive(Clone, Copy)]
pub struct Nodes<'a> {
    pub(crate) id: &'a (dyn Fn(usize) -> String + Sync),
    pub(crate) table: &'a Table,
    pub(crate) names: Option<&'a Attribute>,
    pub(crate) places: Option<&'a Points>,
}

impl<'a> Nodes<'a> {
    /// If the nodes are `points` in two dimensions, they are drawn where they lie.
    pub fn new(
        id: &'a (dyn Fn(usize) -> String + Sync),
        table: &'a Table,
        points: Option<&'a Points>,
    ) -> Self {
        Self {
            id,
            table,
            names: table.display_names(),
            places: points.filter(|points| points.dimensions() == 2),
        }
    }

    /// What the table calls a node, or else its id.
    pub(crate) fn name(&self, node: usize) -> String {
        self.names.and_then(|names| names.get(node)).map_or_else(|| (self.id)(node), as_text)
    }

    pub(crate) fn short_name(&self, node: usize, most: usize) -> String {
        shortened(&self.name(node), most)
    }
}

/// Printable text, without its middle if it has more than `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    let text = Vec::from_iter(text.chars());
    let kept: String = match text.len() <= most {
        true => text.iter().collect(),
        false => {
            text[..most / 3].iter().chain(&['…']).chain(&text[text.len() + most / 3 + 1 - most..]).collect()
        }
    };
    printable(kept.as_bytes())
}

/// Adds each node's cluster, its confidence, and the report's colour in place of any other.
pub fn with_clusters(mut table: Table, found: &Clustering) -> Table {
    table.columns.retain(|column| !column.name.starts_with("viz:color:"));
    let mut add = |name: &str, value_type: Type, value: &dyn Fn(usize, u32) -> String| {
        let values = found.labels.iter().enumerate().map(|(node, &label)| Some(value(node, label)));
        table.push(Attribute::new(name, Some(value_type), values));
    };
    add("cluster", Type::Integer, &|_, label| {
        if label == UNASSIGNED { "-1".into() } else { label.to_string() }
    });
    add("confidence", Type::Real, &|node, _| format!("{:.3}", found.confidence[node]));
    add("color", Type::Text, &|_, label| css_color(color(label)));
    for (channel, look) in LOOKS[..3].iter().enumerate() {
        add(&look.name(), Type::Integer, &|_, label| rgb(color(label))[channel].to_string());
    }
    table
}

/// A cluster's colour.
pub fn color(label: u32) -> usize {
    if label == UNASSIGNED { BLACK } else { label as usize }
}
