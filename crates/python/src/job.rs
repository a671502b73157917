//! Long work, without the GIL and within reach of Ctrl-C.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use eigencut::Context;
use eigencut::runtime::Monitor;
use eigencut::runtime::memory::on_exhaustion;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;

const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Cancel {
    is_asked: AtomicBool,
    is_out_of_memory: AtomicBool,
}

thread_local! {
    /// The job of a worker.
    static JOB: OnceCell<Arc<Cancel>> = const { OnceCell::new() };
}

/// An allocation cannot fail softly, so a worker that runs out tells the caller and then sleeps for ever.
fn out_of_memory() -> ! {
    JOB.with(|job| job.get().into_iter().for_each(|job| job.is_out_of_memory.store(true, Relaxed)));
    loop {
        std::thread::sleep(Duration::from_secs(3600));
    }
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
    let monitor = Arc::clone(&cancel);
    std::thread::Builder::new()
        .spawn(move || {
            _ = sender
                .send(pool.install(|| work(&Context { monitor: Some(&*monitor), ..Default::default() })));
        })
        .map_err(|error| PyMemoryError::new_err(format!("cannot start a thread: {error}")))?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_CHECKS) {
                Ok(result) => return result,
                Err(_) if cancel.is_out_of_memory.load(Relaxed) => {
                    cancel.is_asked.store(true, Relaxed);
                    return Err(PyMemoryError::new_err(
                        "out of memory; what this call had taken stays in use",
                    ));
                }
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
