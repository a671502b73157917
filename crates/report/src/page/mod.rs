//! The HTML report. It fetches nothing, and reads without its script. Every text goes through `escape`, or is data that the script
//! shows as text.

mod atlas;
mod data;
mod map;

use quick_xml::escape::escape;

use self::atlas::{Atlas, Key};
use crate::faces::Face;
use crate::plot::Error;
use crate::portrait::{Picture, pictures};
use crate::text::{self, thousands};
use crate::{Faces, Report};

/// The most clusters in the table.
const ROWS: usize = 200;

fn each<T>(items: impl IntoIterator<Item = T>, html: impl Fn(T) -> String) -> String {
    items.into_iter().map(html).collect()
}

impl Report<'_> {
    /// The page. `account` has lines about how the result came about.
    ///
    /// # Panics
    /// Without faces.
    pub fn html(&self, title: &str, account: &str) -> Result<String, Error> {
        let faces = self.faces.expect("a page needs faces");
        let (atlas, pictures) =
            rayon::join(|| Atlas::of(self, faces), || pictures(self.graph, &self.nodes, self.found));
        let ((data, held), maps) = rayon::join(|| data::of(self, faces, &atlas), || map::all(self, &atlas));
        let (title, style, script) = (escape(title), include_str!("style.css"), include_str!("script.js"));
        let figures =
            each(self.figures(), |(name, value)| format!("<div><dt>{name}</dt><dd>{value}</dd></div>"));
        let account = each(account.lines(), |line| format!("<p>{}</p>\n", escape(line)));
        let notices =
            each(&self.notices, |notice| format!("<p class=\"notice\">Note: {}.</p>\n", escape(notice)));
        let pictures = each(pictures?, |Picture { name, svg, caption }| {
            format!("<figure id=\"{name}\">{svg}<figcaption>{}</figcaption></figure>\n", escape(caption))
        });
        let (table, flows) = (self.table(faces, &atlas), self.flows());
        Ok(format!(
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Clusters of {title}</title>
<style>
{style}</style>
</head>
<body>
<h1>Clusters of {title}</h1>
<dl>{figures}</dl>
{notices}<div class="explorer">
<div id="map"><nav id="levels" class="control" aria-label="Levels"></nav>
{maps}</div>
<aside class="control">
<input id="search" type="search" placeholder="Find a node" aria-label="Find a node">
<p id="held">{held}</p>
<div id="matches"></div>
<div id="details" aria-live="polite"></div>
</aside>
</div>
<h2>Clusters</h2>
{table}{flows}<div class="pictures">
{pictures}</div>
<h2>How this came about</h2>
{account}<script type="application/json" id="data">{data}</script>
<script type="module">
{script}</script>
</body>
</html>
"#
        ))
    }

    fn figures(&self) -> Vec<(&'static str, String)> {
        let Self { graph, found, .. } = *self;
        let mut figures = vec![
            ("nodes", thousands(graph.node_count())),
            ("edges", thousands(graph.edge_count())),
            ("clusters", thousands(found.sizes.len())),
            ("unassigned nodes", thousands(found.unassigned())),
            ("mean confidence", format!("{:.3}", found.mean_confidence())),
        ];
        figures.extend(self.metrics.map(|metrics| ("modularity", format!("{:.4}", metrics.modularity))));
        let frustration = self.metrics.and_then(|metrics| metrics.frustration);
        figures.extend(frustration.map(|share| ("frustrated edges", format!("{:.1}%", 100.0 * share))));
        figures
    }

    /// The entries in the first of the [`text::COLUMNS`], for a cluster or for the whole graph.
    fn measures(&self, cluster: Option<usize>) -> Vec<String> {
        match self.metrics {
            Some(metrics) => {
                text::cells(cluster.map_or(&metrics.graph, |cluster| &metrics.clusters[cluster]))
            }
            None => {
                vec![thousands(cluster.map_or(self.found.labels.len(), |cluster| self.found.sizes[cluster]))]
            }
        }
    }

    fn table(&self, faces: &Faces, atlas: &Atlas) -> String {
        let cells = |cluster: Option<usize>| each(self.measures(cluster), |cell| format!("<td>{cell}</td>"));
        let rich = faces.clusters.iter().any(|face| !face.rich.is_empty()).then_some("rich in");
        let row = |(cluster, face): (usize, &Face)| {
            let key = Key { level: atlas.chosen, cluster };
            let central = Vec::from_iter(
                self.central(face, 60).iter().map(|name| format!("<bdi>{}</bdi>", escape(name))),
            );
            let rich = each(rich, |_| {
                format!("<td class=\"words\">{}</td>", escape(each(face.rich.first(), ToString::to_string)))
            });
            format!(
                "<tr data-key=\"{key}\"><td><i style=\"background: {}\"></i>{cluster}</td>{}<td>{:.3}</td>\
                 <td class=\"words\">{}</td><td class=\"words closest\">{}</td>{rich}</tr>\n",
                atlas.color(self, key),
                cells(Some(cluster)),
                face.stability,
                central.join(", "),
                text::closest(face),
            )
        };
        let numbers =
            ["cluster"].iter().chain(&text::COLUMNS[..self.measures(None).len()]).chain(&["stability"]);
        let words = ["central members", "closest"].into_iter().chain(rich);
        let head = each(numbers, |title| format!("<th>{title}</th>"))
            + &each(words, |title| format!("<th class=\"words\">{title}</th>"));
        let (rows, whole) = (each(faces.clusters.iter().enumerate().take(ROWS), row), cells(None));
        let rest = each(faces.clusters.get(ROWS), |_| {
            format!(
                "<p>These are the largest {ROWS} of {}; --report lists them all.</p>\n",
                thousands(faces.clusters.len())
            )
        });
        format!(
            "<div class=\"scroll\"><table id=\"clusters\">\n<thead><tr>{head}</tr></thead>\n<tbody>\n{rows}</tbody>\n\
             <tfoot><tr><td>whole graph</td>{whole}<td colspan=\"4\"></td></tr></tfoot></table></div>\n{rest}"
        )
    }

    fn flows(&self) -> String {
        let names = Vec::from_iter((0..ROWS).map(|cluster| cluster.to_string()));
        each(self.metrics.and_then(|metrics| text::flows(metrics, &names)), |rows| {
            let rows =
                each(rows, |cells| format!("<tr>{}</tr>\n", each(cells, |cell| format!("<td>{cell}</td>"))));
            format!(
                "<h2>Flows between the largest clusters</h2>\n<div class=\"scroll\"><table id=\"flows\">\n{rows}</table></div>\n"
            )
        })
    }
}
