//! Running work without the GIL, while the caller stays able to answer Ctrl-C.
//!
//! Rayon's global pool is never used: it cannot be resized, and its threads do not survive a fork.

use std::{
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::{
        Mutex, MutexGuard, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    arguments::count,
    errors::{Outcome, exception, invalid},
};

/// How often a waiting caller looks for signals.
pub const TICK: Duration = Duration::from_millis(20);
const MOST_THREADS: usize = 4096;

/// About how many steps of 50 ns a job takes: one for each triangle visited, say.
#[derive(Clone, Copy)]
pub struct Effort(pub usize);

impl Effort {
    /// For a job that is never over within a millisecond, or whose length cannot be told.
    pub const LONG: Self = Self(usize::MAX);
    /// Up to here, waking another thread would be a noticeable part of the time.
    const BRIEF: usize = 20_000;
    /// Up to here, a job that takes four times as long as it should is still over within a tick.
    const WITHIN_TICK: usize = TICK.as_nanos() as usize / 50 / 4;

    pub fn times(self, factor: usize) -> Self {
        Self(self.0.saturating_mul(factor))
    }
}

struct Workers {
    /// 0 for rayon's default.
    threads: usize,
    /// With the process that started it.
    pool: Option<(u32, ThreadPool)>,
}

/// Locked only under the GIL, so never at the moment of a fork.
fn workers(_: Python) -> MutexGuard<'static, Workers> {
    static WORKERS: Mutex<Workers> = Mutex::new(Workers { threads: 0, pool: None });
    let mut workers = lock(&WORKERS);
    // Dropping a parent's pool would signal threads that do not exist here.
    mem::forget(workers.pool.take_if(|(owner, _)| *owner != process::id()));
    workers
}

impl Workers {
    fn new_pool(&self) -> PyResult<ThreadPool> {
        let pool = ThreadPoolBuilder::new().num_threads(self.threads).build();
        pool.map_err(|cause| PyRuntimeError::new_err(format!("cannot start threads: {cause}")))
    }

    fn shared_pool(&mut self) -> PyResult<&ThreadPool> {
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => (process::id(), self.new_pool()?),
        };
        Ok(&self.pool.insert(pool).1)
    }
}

/// Makes the importing thread a pool of one, in which brief jobs run with no other thread's help.
pub fn enlist_this_thread() {
    // Without it those jobs go to the shared pool, as they do from every other thread.
    mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
}

/// Runs `job` without the GIL. After a signal's exception it runs on unheeded, so it owns its input.
pub fn compute<T: Send + 'static>(
    py: Python,
    effort: Effort,
    job: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    if effort.0 <= Effort::BRIEF && rayon::current_thread_index().is_some() {
        return py.detach(|| guarded(job)).map_err(exception);
    }
    let pending = Pending::start(workers(py).shared_pool()?, job);
    // Later calls must not queue behind an abandoned job. Its pool ends when it does.
    pending.wait(py, || py.check_signals().inspect_err(|_| workers(py).pool = None))
}

/// Like [`compute`], for a job that never uses rayon. Another thread would only free the caller to
/// look for signals, which it does not do before the first tick.
pub fn compute_serial<T: Send + 'static>(
    py: Python,
    effort: Effort,
    job: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    if effort.0 <= Effort::WITHIN_TICK {
        return py.detach(|| guarded(job)).map_err(exception);
    }
    compute(py, effort, job)
}

/// Like [`compute`], on threads of its own, for a job that would keep all others waiting.
/// `on_tick` is called on the caller's thread meanwhile, and its error abandons the job.
pub fn compute_apart<T: Send + 'static>(
    py: Python,
    job: impl FnOnce() -> Outcome<T> + Send + 'static,
    mut on_tick: impl FnMut() -> PyResult<()>,
) -> PyResult<T> {
    let pool = workers(py).new_pool()?;
    Pending::start(&pool, job).wait(py, || py.check_signals().and_then(|()| on_tick()))
}

struct Pending<T>(mpsc::Receiver<Outcome<T>>);

impl<T: Send + 'static> Pending<T> {
    fn start(pool: &ThreadPool, job: impl FnOnce() -> Outcome<T> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(1);
        pool.spawn(move || drop(sender.send(guarded(job))));
        Self(receiver)
    }

    fn wait(mut self, py: Python, mut on_tick: impl FnMut() -> PyResult<()>) -> PyResult<T> {
        loop {
            let receiver = &mut self.0;
            match py.detach(move || receiver.recv_timeout(TICK)) {
                Ok(outcome) => return outcome.map_err(exception),
                Err(RecvTimeoutError::Timeout) => on_tick()?,
                Err(gone) => return Err(PyRuntimeError::new_err(gone.to_string())),
            }
        }
    }
}

/// Turns a panic into an exception that `except Exception` catches.
fn guarded<T>(job: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(PyRuntimeError::new_err(format!("internal error in shapeprint: {text}")).into())
    })
}

/// Locks past a poisoning, which leaves nothing half-changed here.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets how many threads later calls use. Results do not depend on it.
///
/// None restores the default: RAYON_NUM_THREADS if that is set, or else one for each core.
#[pyfunction]
#[pyo3(signature = (threads))]
pub fn set_threads(py: Python, threads: Option<i64>) -> PyResult<()> {
    let threads = threads.map(|threads| count("threads", threads)).transpose()?;
    if threads.is_some_and(|threads| !(1..=MOST_THREADS).contains(&threads)) {
        return Err(invalid(format!("threads must be from 1 to {MOST_THREADS}, or None")));
    }
    *workers(py) = Workers { threads: threads.unwrap_or(0), pool: None };
    Ok(())
}

/// The number of threads that calls use.
#[pyfunction]
pub fn get_threads(py: Python) -> PyResult<usize> {
    Ok(workers(py).shared_pool()?.current_num_threads())
}
