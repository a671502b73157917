//! An experiment's tables and figures.

use std::path::Path;

use eigencut::graph::write::Destination;
use eigencut_report::plot::{self, Panel, figure};
use resvg::{tiny_skia, usvg};

use crate::Error;

/// The pixels of a PNG for each of an SVG.
const SCALE: f32 = 2.0;

pub enum Content {
    Table(String),
    /// With a caption.
    Figure(Vec<Panel>, String),
}

/// Each has a name without an extension.
pub type Files = Vec<(&'static str, Content)>;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Picture {
    Svg,
    Png,
    Pdf,
}

/// A header, then the rows.
pub fn csv(header: &str, rows: impl IntoIterator<Item = String>) -> Content {
    Content::Table(std::iter::once(header.to_owned()).chain(rows).map(|row| row + "\n").collect())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    Ok(Destination::check(path, &[])?.write(|out| out.write_all(bytes))?.commit()?)
}

/// Figures are SVG, and also the other `pictures`. One that the folder has already is redrawn, so that none is out of date.
pub fn write_files(folder: &Path, files: &Files, pictures: &[Picture]) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    for (stem, content) in files {
        let mut save = |extension: &str, bytes: &[u8]| {
            names.push(format!("{stem}.{extension}"));
            write(&folder.join(stem).with_extension(extension), bytes)
        };
        match content {
            Content::Table(text) => save("csv", text.as_bytes())?,
            Content::Figure(panels, caption) => {
                let svg = figure(panels, caption)?;
                save("svg", svg.as_bytes())?;
                for (picture, extension) in [(Picture::Png, "png"), (Picture::Pdf, "pdf")] {
                    if pictures.contains(&picture) || folder.join(stem).with_extension(extension).exists() {
                        save(
                            extension,
                            &convert(&svg, picture).map_err(|error| plot::Error(error.to_string()))?,
                        )?;
                    }
                }
            }
        }
    }
    Ok(names)
}

/// The font is built in, since a server may have none.
fn convert(svg: &str, picture: Picture) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(dejavu::sans::regular().to_vec());
    options.fontdb_mut().set_sans_serif_family("DejaVu Sans");
    let tree = usvg::Tree::from_str(svg, &options)?;
    if picture == Picture::Pdf {
        // Writing the tree turns its text into outlines.
        let tree = usvg::Tree::from_str(&tree.to_string(&Default::default()), &options)?;
        return Ok(svg2pdf::to_pdf(&tree, Default::default(), Default::default())
            .map_err(|error| error.to_string())?);
    }
    let [width, height] = [tree.size().width(), tree.size().height()].map(|length| (SCALE * length) as u32);
    let mut pixels = tiny_skia::Pixmap::new(width, height).ok_or("the figure is too large")?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(SCALE, SCALE), &mut pixels.as_mut());
    Ok(pixels.encode_png()?)
}
