//! The ranks of an MPI job, as a [`Team`].
//!
//! A rank can fail alone, on a bad line or a full disk, while the others wait for it in a collective. So every
//! operation opens with a roll call, which [`World::finish`] answers too. The others then learn of the failure
//! wherever they are, and all end together with one message.

mod transfer;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use eigencut_runtime::{Received, Team};
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// Why there is no team.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
#[non_exhaustive]
pub enum Error {
    #[error("MPI has already been started in this process")]
    Started,
    #[error("this MPI library lacks MPI_THREAD_SERIALIZED")]
    Threads,
}

/// All the ranks of the job.
pub struct World {
    /// Holding it is the right to call MPI.
    universe: Mutex<Option<Universe>>,
    rank: usize,
    size: usize,
    ranks_on_host: usize,
    received: AtomicU64,
}

/// What a rank is about to do.
#[derive(Clone, Copy)]
enum Step {
    Finish,
    Gather,
    Exchange,
    Reduce,
}

/// The right to call MPI, after a roll call.
struct Turn<'a> {
    universe: MutexGuard<'a, Option<Universe>>,
    ranks: SimpleCommunicator,
    /// Each rank's step, and the number that it gave with it.
    answers: Vec<[u64; 2]>,
}

impl World {
    /// Starts MPI. Each rank must end with [`Self::finish`], on this same thread.
    pub fn join() -> Result<&'static Self, Error> {
        let (universe, threading) =
            mpi::initialize_with_threading(mpi::Threading::Serialized).ok_or(Error::Started)?;
        if threading < mpi::Threading::Serialized {
            return Err(Error::Threads);
        }
        let ranks = universe.world();
        // It is never dropped, for a rank that panics must die at once, and not wait for the others in MPI_Finalize.
        Ok(Box::leak(Box::new(Self {
            rank: ranks.rank() as usize,
            size: ranks.size() as usize,
            ranks_on_host: ranks.split_shared(0).size() as usize,
            universe: Mutex::new(Some(universe)),
            received: AtomicU64::new(0),
        })))
    }

    /// The cores that this rank may use, but no more than its share of the host's.
    pub fn cores(&self) -> usize {
        let host = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()))
            .cpus()
            .len();
        std::thread::available_parallelism().map_or(1, usize::from).min(host / self.ranks_on_host).max(1)
    }

    /// The bytes of data that this rank has received from the others so far.
    pub fn received(&self) -> u64 {
        self.received.load(Relaxed)
    }

    /// Ends the job on all ranks, and returns the status of the first that failed, or 0. That rank alone calls `report`.
    /// Ranks that are still at work exit from within their next operation.
    pub fn finish(&self, status: u8, report: impl FnOnce()) -> u8 {
        self.conclude(self.roll_call(Step::Finish, status.into()), report)
    }

    fn roll_call(&self, step: Step, number: usize) -> Turn<'_> {
        let universe = self.universe.lock().unwrap_or_else(PoisonError::into_inner);
        let (ranks, mut answers) =
            (universe.as_ref().expect("MPI is running").world(), vec![[0; 2]; self.size]);
        ranks.all_gather_into(&[step as u64, number as u64], answers.as_flattened_mut());
        Turn { universe, ranks, answers }
    }

    fn conclude(&self, mut turn: Turn, report: impl FnOnce()) -> u8 {
        let failed =
            turn.answers.iter().position(|&[step, status]| step == Step::Finish as u64 && status != 0);
        assert!(failed.is_some() || turn.is_unanimous(), "{OUT_OF_STEP}");
        if failed == Some(self.rank) {
            report();
        }
        // The launcher kills the job when one rank exits, and the message must be out by then.
        turn.ranks.barrier();
        // Only the thread that started MPI may finalise it, and a failure finds the others on any thread.
        if failed.is_none() {
            *turn.universe = None;
        }
        failed.map_or(0, |rank| turn.answers[rank][1] as u8)
    }

    fn begin(&self, step: Step, number: usize) -> Turn<'_> {
        let turn = self.roll_call(step, number);
        if !turn.is_unanimous() {
            std::process::exit(self.conclude(turn, || {}).into());
        }
        turn
    }

    fn reduce(&self, values: &mut [f64], operation: SystemOperation) {
        let turn = self.begin(Step::Reduce, values.len());
        assert!(turn.numbers().all(|len| len == values.len()), "{OUT_OF_STEP}");
        for piece in values.chunks_mut(transfer::ROUND / size_of::<f64>()) {
            turn.ranks.all_reduce_into(&piece.to_vec()[..], piece, operation);
        }
        self.received.fetch_add(if self.size > 1 { size_of_val(values) as u64 } else { 0 }, Relaxed);
    }

    fn counted(&self, received: Received) -> Received {
        let foreign = received.parts::<u8>().enumerate().filter(|part| part.0 != self.rank);
        self.received.fetch_add(foreign.map(|part| part.1.len() as u64).sum(), Relaxed);
        received
    }
}

const OUT_OF_STEP: &str =
    "the ranks are out of step; they need the same files, options, build and kind of processor";

impl Turn<'_> {
    fn is_unanimous(&self) -> bool {
        self.answers.iter().all(|answer| answer[0] == self.answers[0][0])
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.answers.iter().map(|answer| answer[1] as usize)
    }
}

impl Team for World {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn exchange(&self, parts: &[&[u8]]) -> Received {
        let turn = self.begin(Step::Exchange, parts.iter().map(|part| part.len()).max().unwrap_or(0));
        self.counted(transfer::exchange(&turn.ranks, parts, turn.numbers().max().unwrap_or(0)))
    }

    fn gather(&self, own: &[u8]) -> Received {
        let turn = self.begin(Step::Gather, own.len());
        self.counted(transfer::gather(&turn.ranks, own, turn.numbers().collect()))
    }

    fn sum(&self, values: &mut [f64]) {
        self.reduce(values, SystemOperation::sum());
    }

    fn max(&self, values: &mut [f64]) {
        self.reduce(values, SystemOperation::max());
    }
}
