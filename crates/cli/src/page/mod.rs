//! The HTML report. It has no script and fetches nothing, and every text goes through `escape`.

use std::cmp::Reverse;

use eigencut::graph::read::Loaded;
use eigencut::metrics::Metrics;
use eigencut::{Clustering, UNASSIGNED};
use eigencut_lab::portrait::{Picture, css_color, pictures, short_name};
use quick_xml::escape::escape;

use crate::summary::{self, thousands};

/// The most clusters in the table, and the nodes that are named in each.
const ROWS: usize = 200;
const NAMED: usize = 3;

pub struct Page<'a> {
    pub title: String,
    pub loaded: &'a Loaded,
    pub found: &'a Clustering,
    pub metrics: Option<&'a Metrics>,
    /// Lines about how the result came about.
    pub account: String,
}

fn each<T>(items: impl IntoIterator<Item = T>, html: impl Fn(T) -> String) -> String {
    items.into_iter().map(html).collect()
}

impl Page<'_> {
    pub fn html(&self) -> anyhow::Result<String> {
        let Self { loaded, found, .. } = *self;
        let (title, style) = (escape(&self.title), include_str!("style.css"));
        let figures =
            each(self.figures(), |(name, value)| format!("<div><dt>{name}</dt><dd>{value}</dd></div>"));
        let account = each(self.account.lines(), |line| format!("<p>{}</p>\n", escape(line)));
        let notices = each(&found.notices, |notice| {
            format!("<p class=\"notice\">Note: {}.</p>\n", escape(notice.to_string()))
        });
        let pictures =
            each(pictures(&loaded.graph, &loaded.names, found)?, |Picture { name, svg, caption }| {
                format!("<figure id=\"{name}\">{svg}<figcaption>{}</figcaption></figure>\n", escape(caption))
            });
        let table = self.table() + &self.flows();
        Ok(format!(
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Clusters of {title}</title>
<style>
{style}</style>
</head>
<body>
<h1>Clusters of {title}</h1>
<dl>{figures}</dl>
{account}{notices}<div class="pictures">
{pictures}</div>
<h2>Clusters</h2>
{table}</body>
</html>
"#
        ))
    }

    fn figures(&self) -> Vec<(&'static str, String)> {
        let Self { loaded, found, .. } = *self;
        let mut figures = vec![
            ("nodes", thousands(loaded.graph.node_count())),
            ("edges", thousands(loaded.graph.edge_count())),
            ("clusters", thousands(found.sizes.len())),
            ("unassigned nodes", thousands(found.unassigned())),
            ("mean confidence", format!("{:.3}", found.mean_confidence())),
        ];
        figures.extend(self.metrics.map(|metrics| ("modularity", format!("{:.4}", metrics.modularity))));
        figures
    }

    fn table(&self) -> String {
        let sizes = &self.found.sizes;
        let measures = |cluster: Option<usize>| match self.metrics {
            Some(metrics) => {
                summary::cells(cluster.map_or(&metrics.graph, |cluster| &metrics.clusters[cluster]))
            }
            None => vec![thousands(cluster.map_or(self.found.labels.len(), |cluster| sizes[cluster]))],
        };
        let row = |name: String, cluster: Option<usize>, hubs: String| {
            let cells = each(measures(cluster), |cell| format!("<td>{cell}</td>"));
            let stability = each(cluster, |cluster| format!("{:.3}", self.found.stability[cluster]));
            format!("<tr><td>{name}</td>{cells}<td>{stability}</td><td>{hubs}</td></tr>\n")
        };
        let head = each(&summary::COLUMNS[..measures(None).len()], |column| format!("<th>{column}</th>"));
        let whole = row("whole graph".into(), None, String::new());
        let clusters = each(self.hubs().into_iter().enumerate(), |(cluster, hubs)| {
            row(format!("<i style=\"background: {}\"></i>{cluster}", css_color(cluster)), Some(cluster), hubs)
        });
        let rest = each(sizes.get(ROWS), |_| {
            format!(
                "<p>These are the largest {ROWS} of {}; --report lists them all.</p>\n",
                thousands(sizes.len())
            )
        });
        format!(
            "<div class=\"scroll\"><table>\n<thead><tr><th>cluster</th>{head}<th>stability</th><th>nodes of highest degree</th></tr></thead>\n\
             <tbody>\n{whole}{clusters}</tbody></table></div>\n{rest}"
        )
    }

    fn flows(&self) -> String {
        let names = Vec::from_iter((0..ROWS).map(|cluster| cluster.to_string()));
        each(self.metrics.and_then(|metrics| summary::flows(metrics, &names)), |rows| {
            let rows =
                each(rows, |cells| format!("<tr>{}</tr>\n", each(cells, |cell| format!("<td>{cell}</td>"))));
            format!(
                "<h2>Flows between the largest clusters</h2>\n<div class=\"scroll\"><table id=\"flows\">\n{rows}</table></div>\n"
            )
        })
    }

    /// For each cluster in the table, the names of its nodes of highest degree, as HTML.
    fn hubs(&self) -> Vec<String> {
        let Loaded { graph, names, .. } = self.loaded;
        let mut hubs = vec![Vec::new(); self.found.sizes.len().min(ROWS)];
        for (node, &label) in self.found.labels.iter().enumerate().filter(|node| *node.1 != UNASSIGNED) {
            if let Some(best) = hubs.get_mut(label as usize) {
                best.push((Reverse(graph.arcs(node).len()), node));
                best.sort_unstable();
                best.truncate(NAMED);
            }
        }
        let name =
            |&(_, node): &(_, usize)| format!("<bdi>{}</bdi>", escape(short_name(&names.get(node), 60)));
        hubs.iter().map(|best| best.iter().map(name).collect::<Vec<_>>().join(", ")).collect()
    }
}
