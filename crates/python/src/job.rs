//! Long work, without the GIL and within reach of Ctrl-C.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use eigencut::Context;
use eigencut::runtime::Monitor;
use eigencut::runtime::memory::on_exhaustion;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;

const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// A job holds back so many bytes, untouched, or up to half of those that are left, so that it can wind up after running out.
const RESERVE: usize = 32 << 20;

#[derive(Default)]
struct Cancel {
    is_asked: AtomicBool,
    is_out_of_memory: AtomicBool,
    reserve: Mutex<Vec<u8>>,
}

thread_local! {
    /// The job of a worker.
    static JOB: OnceCell<Arc<Cancel>> = const { OnceCell::new() };
}

/// Ends the job. The allocator may not unwind, so there the worker goes on to the next checkpoint, with the reserve or with what
/// others have freed.
fn out_of_memory(may_unwind: bool) {
    _ = JOB.try_with(|job| {
        let Some(job) = job.get() else { return };
        job.is_out_of_memory.store(true, Relaxed);
        job.is_asked.store(true, Relaxed);
        _ = job.reserve.lock().map(|mut reserve| std::mem::take(&mut *reserve));
    });
    if may_unwind {
        std::panic::resume_unwind(Box::new(()));
    }
    std::thread::sleep(SIGNAL_CHECKS);
}

impl Monitor for Cancel {
    fn cancelled(&self) -> bool {
        self.is_asked.load(Relaxed)
    }
}

/// Runs `work` on this many threads, or on one for each core if that is 0, while the caller waits for it or for
/// a signal. After a signal the caller returns at once, and the work ends by itself at its next opportunity.
///
/// Each job has a pool of its own, because a global one would not survive a fork.
pub fn run<R: Send + 'static>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&Context) -> PyResult<R> + Send + 'static,
) -> PyResult<R> {
    let (cancel, (sender, receiver)) = (Arc::new(Cancel::default()), mpsc::channel());
    let job = Arc::clone(&cancel);
    let enlist = move |_| {
        JOB.with(|own| _ = own.set(Arc::clone(&job)));
        on_exhaustion(out_of_memory);
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(enlist).build();
    // Threads are refused when there is no room for their stacks.
    let pool = pool.map_err(|error| PyMemoryError::new_err(format!("cannot start threads: {error}")))?;
    _ = cancel.reserve.lock().map(|mut reserve| {
        // The compiler would take an unused allocation for granted.
        let fits =
            |bytes: &usize| std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(2 * bytes).is_ok();
        (0..6).map(|halvings| RESERVE >> halvings).find(fits).map(|bytes| reserve.try_reserve_exact(bytes))
    });
    let monitor = Arc::clone(&cancel);
    std::thread::Builder::new()
        .spawn(move || {
            _ = sender
                .send(pool.install(|| work(&Context { monitor: Some(&*monitor), ..Default::default() })));
        })
        .map_err(|error| PyMemoryError::new_err(format!("cannot start a thread: {error}")))?;
    py.detach(move || {
        let (is_out_of_memory, mut patience) = (|| cancel.is_out_of_memory.load(Relaxed), 0..20);
        loop {
            match receiver.recv_timeout(SIGNAL_CHECKS) {
                Ok(result) if result.is_ok() || !is_out_of_memory() => return result,
                // What it took is free again once it has wound up.
                Err(RecvTimeoutError::Timeout) if is_out_of_memory() && patience.next().is_some() => {}
                Err(_) if is_out_of_memory() => return Err(PyMemoryError::new_err("out of memory")),
                Ok(_) => return Err(PyMemoryError::new_err("out of memory")),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                    .inspect_err(|_| cancel.is_asked.store(true, Relaxed))?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err(
                        "eigencut failed internally; standard error has the cause",
                    ));
                }
            }
        }
    })
}
