//! `eigencut compare`.

use std::path::PathBuf;

use anyhow::anyhow;
use eigencut::graph::Names;
use eigencut::graph::read::{LabelFile, printable, read_labels_alone};
use eigencut::graph::write::as_text;
use eigencut::metrics::Compared;
use eigencut_report::text;
use rayon::prelude::*;

use crate::Session;
use crate::groups;
use crate::outputs::{self, Outputs};

/// Compare two clusterings, and show which clusters match, split or merged
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  eigencut compare seed0.tsv seed1.tsv\n  eigencut compare labels.tsv leiden.csv --json"
)]
pub struct Args {
    /// Rows of `node label`, with or without a header. The label -1 means unassigned
    #[arg(value_name = "LABELS")]
    first: PathBuf,

    /// The same for the other clustering
    #[arg(value_name = "OTHER")]
    second: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    Outputs::new([&args.first, &args.second])?;
    session.context.begin("reading", None);
    let (first, second) = rayon::join(|| read_labels_alone(&args.first), || read_labels_alone(&args.second));
    let ((names, first), (others, second)) = (first?, second?);
    let sides = [first, moved(second, &others, &names)].map(groups::of_file);
    let examples = |error| {
        anyhow!("{error}. They start with `{}` and `{}`", printable(&names.get(0)), printable(&others.get(0)))
    };
    let compared = sides[0].compare(&sides[1]).map_err(examples)?;
    session.progress.finish();

    let (Compared { comparison, labels, alone }, name) =
        (&compared, |side: usize, label: usize| &sides[side].names[label]);
    if args.json {
        return outputs::print(&outputs::json(&eigencut_report::comparison(&compared, |side, label| {
            as_text(name(side, label)).into()
        })));
    }
    let note = (*alone != [0; 2]).then(|| {
        format!(
            "Note: left out are the nodes only in the first file: {}; only in the second: {}\n",
            alone[0], alone[1]
        )
    });
    outputs::print(
        &(text::comparison(comparison, |side, cluster| printable(name(side, labels[side][cluster])))
            + &note.unwrap_or_default()),
    )
}

/// The labels of nodes with their `own` names, for the nodes with these `names`.
fn moved(file: LabelFile, own: &Names, names: &Names) -> LabelFile {
    if own == names {
        return file;
    }
    let of_node: Vec<_> =
        (0..names.len()).into_par_iter().map(|node| file.of_node[own.find(&names.get(node))?]).collect();
    LabelFile {
        unknown_nodes: file.of_node.iter().flatten().count() - of_node.iter().flatten().count(),
        of_node,
        ..file
    }
}
