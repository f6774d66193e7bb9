//! Bounded work, away from the thread that talks to clients.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::Semaphore;

use super::Failure;

/// Runs as many jobs at once as it has threads, in order of arrival, and refuses a long queue.
#[derive(Clone)]
pub struct Lane {
    pool: Arc<ThreadPool>,
    running: Arc<Semaphore>,
    waiting: Arc<Semaphore>,
}

impl Lane {
    pub fn new(threads: usize, longest_queue: usize) -> anyhow::Result<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?.into();
        let [running, waiting] = [threads, longest_queue].map(|count| Semaphore::new(count).into());
        Ok(Self { pool, running, waiting })
    }

    /// A job whose client leaves while it waits is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let place = self.waiting.try_acquire();
        let place = place.map_err(|_| Failure::busy("the server is busy; try again shortly"))?;
        let (turn, pool) = (self.running.clone().acquire_owned().await?, self.pool.clone());
        drop(place);
        tokio::task::spawn_blocking(move || {
            let _turn = turn;
            pool.install(job)
        })
        .await?
    }
}
