//! The processes that run one command: this one alone, or with `--mpi` all the ranks of a job.

use eigencut::runtime::Team;
use serde_json::{Value, json};

#[derive(Clone, Copy, Default)]
pub struct Ranks {
    #[cfg(feature = "mpi")]
    world: Option<&'static eigencut_mpi::World>,
}

impl Ranks {
    /// Whether this is the process that writes results and shows progress.
    pub fn leads(self) -> bool {
        self.team().is_none_or(|team| team.rank() == 0)
    }
}

#[cfg(feature = "mpi")]
impl Ranks {
    pub fn join() -> anyhow::Result<Self> {
        Ok(Self { world: Some(eigencut_mpi::World::join()?) })
    }

    pub fn team(self) -> Option<&'static dyn Team> {
        self.world.map(|world| world as _)
    }

    /// The default number of threads, if it is not one for each core.
    pub fn cores(self) -> Option<usize> {
        self.world.map(|world| world.cores())
    }

    /// The number of ranks, and the bytes that this one has received from the others.
    pub fn traffic(self) -> Option<(usize, u64)> {
        self.world.map(|world| (world.size(), world.received()))
    }

    /// Returns the exit status. Of the processes that failed, one reports it.
    pub fn finish(self, result: anyhow::Result<()>) -> u8 {
        let Some(world) = self.world else { return crate::status::conclude(result) };
        world.finish(result.as_ref().map_or_else(crate::status::of, |()| 0), || {
            _ = crate::status::conclude(result)
        })
    }
}

#[cfg(not(feature = "mpi"))]
impl Ranks {
    pub fn join() -> anyhow::Result<Self> {
        let advice = "this build has no MPI. Install it (on Debian: libopenmpi-dev openmpi-bin libclang-dev), then \
                      build with `cargo build --release -p eigencut-cli --features mpi`";
        Err(crate::status::Usage(advice.into()).into())
    }

    pub fn team(self) -> Option<&'static dyn Team> {
        None
    }

    pub fn cores(self) -> Option<usize> {
        None
    }

    pub fn traffic(self) -> Option<(usize, u64)> {
        None
    }

    pub fn finish(self, result: anyhow::Result<()>) -> u8 {
        crate::status::conclude(result)
    }
}

/// What an MPI job has exchanged, as text and as JSON.
pub fn traffic(ranks: Ranks) -> (String, Value) {
    ranks.traffic().map_or_else(Default::default, |(ranks, bytes)| {
        let text = format!(
            "Ranks: {ranks}; the first received {} from the others\n",
            indicatif::DecimalBytes(bytes)
        );
        (text, json!({ "ranks": ranks, "bytes_received": bytes }))
    })
}
