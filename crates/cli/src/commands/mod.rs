//! The subcommands, one to a file.

mod cluster;
mod compare;
mod completions;
mod convert;
mod eigen;
mod experiment;
mod extract;
mod generate;
mod info;
mod metrics;

use crate::Session;

#[derive(clap::Subcommand)]
pub enum Command {
    Cluster(cluster::Args),
    Eigen(eigen::Args),
    Metrics(metrics::Args),
    Compare(compare::Args),
    Extract(extract::Args),
    Info(info::Args),
    Convert(convert::Args),
    Generate(generate::Args),
    Experiment(experiment::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn wants_mpi(&self) -> bool {
        match self {
            Self::Cluster(args) => args.solver.mpi,
            Self::Eigen(args) => args.solver.mpi,
            _ => false,
        }
    }

    pub fn run(&self, session: &Session) -> anyhow::Result<()> {
        match self {
            Self::Cluster(args) => cluster::run(args, session),
            Self::Eigen(args) => eigen::run(args, session),
            Self::Metrics(args) => metrics::run(args, session),
            Self::Compare(args) => compare::run(args, session),
            Self::Extract(args) => extract::run(args, session),
            Self::Info(args) => info::run(args, session),
            Self::Convert(args) => convert::run(args, session),
            Self::Generate(args) => generate::run(args, session),
            Self::Experiment(args) => experiment::run(args, session),
            Self::Completions(args) => completions::run(args),
        }
    }
}
