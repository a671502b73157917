//! Graphs: from arrays, from files and from block models.

use bytemuck::Pod;
use eigencut::graph::read::{Loaded, read_graph};
use eigencut::graph::{Edges, Kind, Names, build, build_directed, build_signed};
use eigencut::runtime::{Buffer, memory};
use eigencut::sbm::{BlockModel, Blocks, PowerLaw, Rates, Ties};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::errors::{self, invalid};
use crate::frames::Source;
use crate::job;
use crate::options::Keywords;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

type Rows<'py> = (Array<'py, f64>, Array<'py, u32>, Array<'py, usize>);

/// Other Python threads may change an array while the work runs, so it gets a copy.
pub fn copy<T: numpy::Element + Pod>(array: &PyReadonlyArray1<T>) -> PyResult<Buffer<T>> {
    room_for(array.as_slice()?).map(Buffer::copy_of)
}

/// Fails unless a copy of the values would fit. Running out in Python's own thread would end the interpreter.
pub fn room_for<T>(values: &[T]) -> PyResult<&[T]> {
    memory::require(size_of_val(values) as u64).map_err(errors::of_memory)?;
    Ok(values)
}

#[pyclass(frozen, module = "eigencut._native")]
pub struct Graph(pub eigencut::Graph);

#[pymethods]
impl Graph {
    #[getter]
    fn node_count(&self) -> usize {
        self.0.node_count()
    }

    #[getter]
    fn edge_count(&self, py: Python) -> PyResult<usize> {
        self.run(py, |graph| Ok(graph.edge_count()))
    }

    #[getter]
    fn weighted(&self) -> bool {
        self.0.weights().is_some()
    }

    /// Its name, and the number of rows if it is two-mode.
    #[getter]
    fn kind(&self) -> (&'static str, usize) {
        (self.0.kind().name(), self.0.kind().rows().unwrap_or(0))
    }

    fn uncover(&self, py: Python, name: String, rows: usize) -> PyResult<Self> {
        let kinds = [Kind::Undirected, Kind::TwoMode { rows }, Kind::Directed, Kind::Signed];
        self.run(py, move |cover| {
            let graph =
                kinds.into_iter().find(|kind| kind.name() == name).and_then(|kind| cover.uncover(kind));
            graph.map(Self).ok_or_else(|| invalid(format!("these are not the edges of a {name} graph")))
        })
    }

    fn unweighted(&self, py: Python) -> PyResult<Self> {
        self.run(py, |graph| Ok(Self(graph.unweighted())))
    }

    /// The weights, targets and offsets, in the order that SciPy takes them, of the undirected graph that holds the layers side by side.
    fn cover_rows<'py>(&self, py: Python<'py>) -> PyResult<Rows<'py>> {
        let (offsets, targets, weights) = self.run(py, |graph| {
            memory::require((12 * graph.arc_count() + 8 * graph.node_count()) as u64)
                .map_err(errors::of_memory)?;
            Ok(graph.cover().to_sprs().into_raw_storage())
        })?;
        Ok((weights.into_pyarray(py), targets.into_pyarray(py), offsets.into_pyarray(py)))
    }
}

impl Graph {
    /// Even a short step may be parallel, and so needs a pool.
    fn run<R: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(eigencut::Graph) -> PyResult<R> + Send + 'static,
    ) -> PyResult<R> {
        let graph = self.0.clone();
        job::run(py, 0, move |_| work(graph))
    }
}

#[pyfunction]
pub fn are_distances(matrix: PyReadonlyArray2<f64>) -> bool {
    let matrix = matrix.as_array();
    eigencut::points::are_distances(matrix.nrows().min(matrix.ncols()), |row, column| matrix[[row, column]])
}

/// `None` unless the rows are those of an undirected graph as they stand.
#[pyfunction]
pub fn from_rows(
    py: Python,
    offsets: PyReadonlyArray1<u64>,
    targets: PyReadonlyArray1<u32>,
    weights: Option<PyReadonlyArray1<f64>>,
    threads: usize,
) -> PyResult<Option<Graph>> {
    let (offsets, targets) = (copy(&offsets)?.into(), copy(&targets)?.into());
    let weights = weights.as_ref().map(copy).transpose()?.map(Into::into);
    job::run(py, threads, move |_| Ok(eigencut::Graph::from_rows(offsets, targets, weights).map(Graph)))
}

#[pyfunction]
pub fn from_edges(
    py: Python,
    nodes: usize,
    ends: PyReadonlyArray2<u32>,
    weights: Option<PyReadonlyArray1<f64>>,
    options: Keywords,
    threads: usize,
) -> PyResult<Graph> {
    let (ends, weights) =
        (room_for(ends.as_slice()?)?.as_chunks().0.to_vec(), weights.as_ref().map(copy).transpose()?);
    let options = options.reading()?;
    job::run(py, threads, move |_| {
        let edges = Edges { ends: &ends, weights: weights.as_deref() };
        let build = if options.directed {
            build_directed
        } else if options.signed {
            build_signed
        } else {
            build
        };
        Ok(Graph(build(nodes, edges, options.merging).map_err(errors::of_building)?.0))
    })
}

/// The names of a file's nodes: as numbers if that loses nothing, and otherwise as lines.
#[derive(IntoPyObject)]
pub enum Spelled<'py> {
    Numbers(Array<'py, i64>),
    Lines(Vec<u8>),
}

fn spell(names: &Names) -> Result<Vec<i64>, Vec<u8>> {
    names.to_integers().ok_or_else(|| names.iter().flat_map(|name| [&name[..], b"\n"].concat()).collect())
}

/// The graph, its names, and the command line's account of how it was read.
#[pyfunction]
pub fn read<'py>(
    py: Python<'py>,
    source: Source,
    options: Keywords,
    threads: usize,
) -> PyResult<(Graph, Spelled<'py>, String)> {
    let options = options.reading()?;
    let (graph, names, account) = job::run(py, threads, move |context| {
        let loaded = match source {
            Source::Frame(frame) => frame.get().0.read_graph(&options, context),
            Source::File(path) => read_graph(&path, &options, context),
        };
        let loaded = loaded.map_err(errors::of_reading)?;
        let (account, Loaded { graph, names, .. }) = (eigencut_report::text::input(&loaded), loaded);
        Ok((graph, spell(&names), account))
    })?;
    let names = names.map_or_else(Spelled::Lines, |numbers| Spelled::Numbers(numbers.into_pyarray(py)));
    Ok((Graph(graph), names, account))
}

/// The arguments of `eigencut.sbm`, with the rates in exactly one of their forms.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Model {
    nodes: usize,
    blocks: usize,
    sizes: Option<Vec<usize>>,
    probabilities: Option<(f64, f64)>,
    logarithmic: Option<(f64, f64)>,
    degrees: Option<(f64, f64)>,
    rates: Option<Vec<Vec<f64>>>,
    power_law: Option<(f64, f64)>,
    shuffle: bool,
    directed: bool,
    flips: Option<f64>,
    columns: Option<usize>,
}

#[pyfunction]
pub fn sbm(py: Python<'_>, model: Model, seed: u64, threads: usize) -> PyResult<(Graph, Array<'_, u32>)> {
    let Model { nodes, shuffle, .. } = model;
    let blocks = model.sizes.map_or(Blocks::Equal(model.blocks), Blocks::Sizes);
    let ties = match (model.directed, model.flips, model.columns) {
        (false, None, None) => Ties::Undirected,
        (true, None, None) => Ties::Directed,
        (false, Some(flips), None) => Ties::Signed { flips },
        (false, None, Some(columns)) => Ties::TwoMode { columns },
        _ => return Err(invalid("give only one of directed, signed and columns")),
    };
    let far = model.columns.unwrap_or(nodes);
    let rates = match (model.probabilities, model.logarithmic, model.degrees, model.rates) {
        (Some((p, q)), None, None, None) => Ok(Rates::Planted { p, q }),
        (None, Some((a, b)), None, None) => Rates::logarithmic(a, b, far),
        (None, None, Some((inside, outside)), None) => {
            Rates::from_degrees(inside, outside, far, &blocks.scaled(far))
        }
        (None, None, None, Some(matrix)) => Ok(Rates::Matrix(matrix)),
        _ => {
            return Err(invalid(
                "give the rates in one way: p and q, a and b, degree_in and degree_out, or rates",
            ));
        }
    };
    let power_law = model.power_law.map(|(exponent, range)| PowerLaw { exponent, range });
    let (graph, blocks) = job::run(py, threads, move |_| {
        let sample = rates.and_then(|rates| {
            BlockModel { nodes, blocks, rates, power_law, shuffle }.sample_with(ties, seed)
        });
        sample.and_then(|sample| Ok((sample.graph()?, sample.blocks()))).map_err(errors::of_generating)
    })?;
    Ok((Graph(graph), blocks.into_pyarray(py)))
}
