//! Why an experiment did not finish.

use eigencut::graph::write::WriteError;

/// Why an experiment did not finish.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Parameters(String),
    #[error("{folder}: {problem}")]
    Folder { folder: String, problem: String },
    #[error("cannot draw: {0}")]
    Plot(#[from] eigencut_report::plot::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Read(#[from] eigencut::graph::read::ReadError),
    #[error(transparent)]
    Model(#[from] eigencut::sbm::Error),
    #[error(transparent)]
    Cluster(#[from] eigencut::clustering::Error),
}

impl From<eigencut::eigen::Error> for Error {
    fn from(error: eigencut::eigen::Error) -> Self {
        Self::Cluster(error.into())
    }
}
