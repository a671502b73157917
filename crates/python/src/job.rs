//! Long work, without the GIL and within reach of Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use eigencut::Context;
use eigencut::runtime::Monitor;
use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;

const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Cancel(AtomicBool);

impl Monitor for Cancel {
    fn cancelled(&self) -> bool {
        self.0.load(Relaxed)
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
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| PyOSError::new_err(error.to_string()))?;
    let (cancel, (sender, receiver)) = (Arc::new(Cancel::default()), mpsc::channel());
    let monitor = Arc::clone(&cancel);
    std::thread::Builder::new().spawn(move || {
        _ = sender.send(pool.install(|| work(&Context { monitor: Some(&*monitor), ..Default::default() })));
    })?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_CHECKS) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals()).inspect_err(|_| cancel.0.store(true, Relaxed))?
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err(
                        "eigencut failed internally; standard error has the cause",
                    ));
                }
            }
        }
    })
}
