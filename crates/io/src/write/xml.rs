//! GraphML and GEXF, with attributes.

use std::io;
use std::io::Write;

use eigencut_graph::{Graph, Kind, Names};
use quick_xml::escape::escape;
use rayon::prelude::*;

use super::edges::{RUN, has_values, write_edges};
use super::{as_text, push, write_rows};
use crate::attributes::{Attribute, Attributes, LOOKS, Look, Table, Type};
use crate::read::is_missing;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// For text and for quoted values alike, so tabs and line breaks are references.
fn text(bytes: &[u8]) -> String {
    let part = |part: &[u8]| match part {
        [before @ .., last @ (b'\t' | b'\n' | b'\r')] => format!("{}&#{last};", escape(as_text(before))),
        _ => escape(as_text(part)).into_owned(),
    };
    bytes.split_inclusive(|byte| b"\t\n\r".contains(byte)).map(part).collect()
}

/// The attributes that are written for nodes or for edges, with their types.
struct Columns<'a>(Vec<(&'a Attribute, Type)>);

impl<'a> Columns<'a> {
    fn of(table: &'a Table, is_written: impl Fn(&Attribute) -> bool) -> Self {
        Self(
            table
                .columns
                .iter()
                .filter(|column| is_written(column))
                .map(|column| (column, column.value_type()))
                .collect(),
        )
    }

    /// The number, the name and the type of each.
    fn declarations(&self) -> impl Iterator<Item = (usize, String, &'static str)> {
        self.0.iter().enumerate().map(|(key, (column, value_type))| {
            let value_type = match value_type {
                Type::Text => "string",
                Type::Boolean => "boolean",
                Type::Integer => "long",
                Type::Real => "double",
            };
            // In GraphML, the looks have plain names, and take those from other attributes.
            let is_taken =
                |own: &(&Attribute, Type)| own.0.look().is_some_and(|look| look.in_graphml == column.name);
            let prefix = if self.0.iter().any(is_taken) { "input_" } else { "" };
            let name = column.look().map_or_else(
                || format!("{prefix}{}", text(column.name.as_bytes())),
                |look| look.in_graphml.into(),
            );
            (key, name, value_type)
        })
    }

    /// The number and the text of each value that one of the `rows` has.
    fn values(&self, rows: impl Iterator<Item = usize> + Clone) -> impl Iterator<Item = (usize, String)> {
        self.0.iter().enumerate().filter_map(move |(key, (column, value_type))| {
            let value =
                text(rows.clone().find_map(|row| column.get(row)).filter(|value| value_type.fits(value))?);
            let value = match value_type {
                Type::Boolean => value.to_lowercase(),
                // Java and Python both read these spellings.
                Type::Real => value
                    .parse()
                    .ok()
                    .filter(|number: &f64| !number.is_finite())
                    .map_or(value, |number| number.to_string().replace("inf", "Infinity")),
                _ => value,
            };
            Some((key, value))
        })
    }
}

/// The attributes of the edges, by their ends.
struct EdgeColumns<'a> {
    columns: Columns<'a>,
    sorted: Vec<([u32; 2], usize)>,
}

impl<'a> EdgeColumns<'a> {
    fn of(graph: &Graph, attributes: &'a Attributes, with_looks: bool) -> Self {
        let columns = Columns::of(&attributes.edges, |column| {
            !(has_values(graph) && column.name.eq_ignore_ascii_case("weight"))
                && (with_looks || column.look().is_none())
        });
        let is_directed = graph.kind() == Kind::Directed;
        let key = |&[u, v]: &[u32; 2]| if is_directed { [u, v] } else { [u.min(v), u.max(v)] };
        let mut sorted = Vec::from_iter(attributes.ends.iter().map(key).zip(0..));
        sorted.par_sort_unstable();
        Self { columns, sorted }
    }

    /// The rows that list an edge.
    fn rows(&self, u: usize, v: usize) -> impl Iterator<Item = usize> + Clone {
        let ends = [u as u32, v as u32];
        let later = &self.sorted[self.sorted.partition_point(|edge| edge.0 < ends)..];
        later.iter().take_while(move |edge| edge.0 == ends).map(|edge| edge.1)
    }
}

/// The columns that say how nodes or edges are drawn, in the order of [`LOOKS`].
struct Looks<'a>(Vec<(&'static Look, &'a Attribute)>);

impl<'a> Looks<'a> {
    /// Numbers called `x` and `y` are a position too.
    fn of(table: &'a Table) -> Self {
        let plain = |name: &str| {
            table
                .columns
                .iter()
                .find(|own| own.name == name && matches!(own.value_type(), Type::Integer | Type::Real))
        };
        let column = |look: &'static Look| {
            let own = table.columns.iter().find(|column| column.look() == Some(look));
            own.or_else(|| {
                plain(look.in_graphml)
                    .filter(|own| ["x", "y"].contains(&&*own.name) && plain("x").and(plain("y")).is_some())
            })
        };
        Self(LOOKS.iter().filter_map(|look| Some((look, column(look)?))).collect())
    }

    fn push(&self, row: &mut Vec<u8>, rows: impl Iterator<Item = usize> + Clone) {
        for element in self.0.chunk_by(|a, b| a.0.element == b.0.element) {
            let field = |(look, column): &(&Look, &Attribute)| {
                let value =
                    rows.clone().find_map(|row| column.get(row)).filter(|value| !is_missing(value))?;
                Some(format!(r#" {}="{}""#, look.field, text(value)))
            };
            let (name, fields) = (element[0].0.element, String::from_iter(element.iter().filter_map(field)));
            if !fields.is_empty() {
                let depth = if name == "position" && !fields.contains(" z=") { r#" z="0""# } else { "" };
                push(row, format_args!("<viz:{name}{fields}{depth}/>"));
            }
        }
    }
}

fn direction(graph: &Graph) -> &'static str {
    if graph.kind() == Kind::Directed { "directed" } else { "undirected" }
}

pub fn graphml(out: &mut dyn Write, graph: &Graph, names: &Names, attributes: &Attributes) -> io::Result<()> {
    let (nodes, edges) = (Columns::of(&attributes.nodes, |_| true), EdgeColumns::of(graph, attributes, true));
    // Gephi knows some attributes, such as `label` and `r`, by their ids. So a plain name is its own.
    let ids = |columns: &Columns, domain: &str| {
        let is_plain = |name: &str| {
            domain == "node"
                && name != "weight"
                && name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        Vec::from_iter(
            columns
                .declarations()
                .map(|(key, name, _)| if is_plain(&name) { name } else { format!("{domain}_{key}") }),
        )
    };
    let (node_ids, edge_ids) = (ids(&nodes, "node"), ids(&edges.columns, "edge"));
    writeln!(out, r#"{DECLARATION}{}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#, '\n')?;
    for (domain, columns, ids) in [("node", &nodes, &node_ids), ("edge", &edges.columns, &edge_ids)] {
        for (key, name, value_type) in columns.declarations() {
            writeln!(
                out,
                r#"<key id="{}" for="{domain}" attr.name="{name}" attr.type="{value_type}"/>"#,
                ids[key]
            )?;
        }
    }
    if has_values(graph) {
        writeln!(out, r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    }
    writeln!(out, r#"<graph edgedefault="{}">"#, direction(graph))?;
    let (id, data) = (
        |node: usize| text(&names.get(node)),
        |row: &mut Vec<u8>, key: &str, value: &str| {
            push(row, format_args!(r#"<data key="{key}">{value}</data>"#))
        },
    );
    write_rows(out, graph.node_count(), RUN, |node, row| {
        push(row, format_args!(r#"<node id="{}">"#, id(node)));
        nodes.values([node].into_iter()).for_each(|(key, value)| data(row, &node_ids[key], &value));
        row.extend_from_slice(b"</node>\n");
    })?;
    write_edges(out, graph, |row, u, v, weight| {
        push(row, format_args!(r#"<edge source="{}" target="{}">"#, id(u), id(v)));
        weight.into_iter().for_each(|weight| data(row, "weight", &format!("{weight:?}")));
        edges.columns.values(edges.rows(u, v)).for_each(|(key, value)| data(row, &edge_ids[key], &value));
        row.extend_from_slice(b"</edge>\n");
    })?;
    writeln!(out, "</graph>\n</graphml>")
}

/// A node's attribute `label`, and the looks, are what Gephi draws with.
pub fn gexf(out: &mut dyn Write, graph: &Graph, names: &Names, attributes: &Attributes) -> io::Result<()> {
    let [node_looks, edge_looks] = [&attributes.nodes, &attributes.edges].map(Looks::of);
    let labels = attributes.nodes.columns.iter().find(|column| column.name == "label");
    let nodes = Columns::of(&attributes.nodes, |column| column.name != "label" && column.look().is_none());
    let (labels, edges) =
        (labels.or(attributes.nodes.display_names()), EdgeColumns::of(graph, attributes, false));

    writeln!(out, "{DECLARATION}")?;
    writeln!(
        out,
        r#"<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">"#
    )?;
    writeln!(out, r#"<graph defaultedgetype="{}" mode="static">"#, direction(graph))?;
    for (class, columns) in
        [("node", &nodes), ("edge", &edges.columns)].into_iter().filter(|own| !own.1.0.is_empty())
    {
        writeln!(out, r#"<attributes class="{class}" mode="static">"#)?;
        for (key, name, value_type) in columns.declarations() {
            writeln!(out, r#"<attribute id="{key}" title="{name}" type="{value_type}"/>"#)?;
        }
        writeln!(out, "</attributes>")?;
    }
    let values = |row: &mut Vec<u8>, values: &mut dyn Iterator<Item = (usize, String)>| {
        let all = String::from_iter(
            values.map(|(key, value)| format!(r#"<attvalue for="{key}" value="{value}"/>"#)),
        );
        if !all.is_empty() {
            push(row, format_args!("<attvalues>{all}</attvalues>"));
        }
    };
    let id = |node: usize| text(&names.get(node));
    writeln!(out, "<nodes>")?;
    write_rows(out, graph.node_count(), RUN, |node, row| {
        let value = |column: Option<&Attribute>| column?.get(node).map(text);
        push(
            row,
            format_args!(r#"<node id="{}" label="{}">"#, id(node), value(labels).unwrap_or_else(|| id(node))),
        );
        values(row, &mut nodes.values([node].into_iter()));
        node_looks.push(row, [node].into_iter());
        row.extend_from_slice(b"</node>\n");
    })?;
    writeln!(out, "</nodes>\n<edges>")?;
    write_edges(out, graph, |row, u, v, weight| {
        let sign = if weight.is_some_and(|weight| weight < 0.0) { "n" } else { "" };
        push(row, format_args!(r#"<edge id="{u}-{v}{sign}" source="{}" target="{}""#, id(u), id(v)));
        weight.into_iter().for_each(|weight| push(row, format_args!(r#" weight="{weight:?}""#)));
        row.push(b'>');
        values(row, &mut edges.columns.values(edges.rows(u, v)));
        edge_looks.push(row, edges.rows(u, v));
        row.extend_from_slice(b"</edge>\n");
    })?;
    writeln!(out, "</edges>\n</graph>\n</gexf>")
}
