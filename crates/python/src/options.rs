//! The library's options, from the dictionaries that Python passes.

use clap::ValueEnum;
use eigencut::Options;
use eigencut::graph::Merging;
use eigencut::graph::read::ReadOptions;
use eigencut::points::NeighborOptions;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::invalid;

/// Keywords by name. One that is absent or `None` has the library's default.
#[derive(FromPyObject)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    fn get<T: FromPyObjectOwned<'py>>(&self, key: &str) -> PyResult<Option<T>> {
        let value = self.0.get_item(key)?.filter(|value| !value.is_none());
        value
            .map(|value| value.extract().map_err(|_| invalid(format!("{key} cannot be {value:?}"))))
            .transpose()
    }

    fn flag(&self, key: &str) -> PyResult<bool> {
        self.0.get_item(key)?.map_or(Ok(false), |value| value.is_truthy())
    }

    fn choice<T: ValueEnum>(&self, key: &str) -> PyResult<Option<T>> {
        let refusal = |text: &str| {
            let names = T::value_variants()
                .iter()
                .flat_map(T::to_possible_value)
                .map(|value| format!("'{}'", value.get_name()));
            invalid(format!("{key} must be one of {}, not '{text}'", Vec::from_iter(names).join(", ")))
        };
        self.get::<String>(key)?.map(|text| T::from_str(&text, false).map_err(|_| refusal(&text))).transpose()
    }

    fn merging(&self) -> PyResult<Merging> {
        Ok(Merging {
            symmetrize: self.choice("symmetrize")?.unwrap_or_default(),
            keep_self_loops: self.flag("keep_self_loops")?,
        })
    }

    pub fn reading(&self) -> PyResult<ReadOptions> {
        let separator = self.get::<String>("separator")?.map(|text| text.parse()).transpose();
        let options = ReadOptions {
            format: self.choice("format")?,
            unweighted: self.flag("unweighted")?,
            merging: self.merging()?,
            separator: separator.map_err(|message| invalid(format!("separator: {message}")))?,
            header: self.get("header")?,
            columns: self.get("columns")?.unwrap_or_default(),
            decimal: self.choice("decimal")?,
            no_comments: self.flag("no_comments")?,
            bipartite: self.get("bipartite")?,
            directed: self.flag("directed")?,
            signed: self.flag("signed")?,
            ..Default::default()
        };
        options.check().map(|()| options).map_err(invalid)
    }

    pub fn neighbors(&self) -> PyResult<NeighborOptions> {
        Ok(NeighborOptions {
            neighbors: self.get("neighbors")?.unwrap_or(NeighborOptions::default().neighbors),
            metric: self.choice("metric")?.unwrap_or_default(),
            unweighted: self.flag("unweighted")?,
        })
    }

    pub fn clustering(&self) -> PyResult<Options<'static>> {
        Ok(Options {
            k: self.get("k")?,
            method: self.choice("method")?.unwrap_or_default(),
            seed: self.get("seed")?.unwrap_or_default(),
            resolution: self.get("resolution")?,
            max_size: self.get("max_size")?,
            keep_levels: true,
            keep_embedding: true,
            ..Default::default()
        })
    }
}
