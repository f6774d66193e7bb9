//! The web page and its JSON API. `docs/web.md` describes both.

mod access;
mod api;
mod assets;
mod failure;
mod job;
mod lane;
mod live;
mod parameters;
mod uploads;

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use axum::{extract::State, middleware, serve::ListenerExt};
use shapeprint_retrieval::Index;
use tokio::net::TcpListener;

pub use self::access::Access;
use self::{failure::Failure, job::Job, lane::Lane, live::LiveIndex, uploads::Uploads};
use crate::console;

/// Each lane has threads of its own, so that slow work never stands in the way of quick work.
struct Server {
    index: Arc<LiveIndex>,
    access: Access,
    uploads: Uploads,
    lookups: Lane,
    searches: Lane,
    pictures: Lane,
    /// Whatever starts from a whole shape: reading, describing, matching.
    heavy: Lane,
    duplicates: Job,
    evaluation: Job,
}

type Shared = State<Arc<Server>>;

impl Server {
    /// Runs `work` in a lane, with a connection of its own.
    async fn with_index<T: Send + 'static>(
        &self,
        lane: &Lane,
        work: impl FnOnce(&mut Index) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let live = self.index.clone();
        lane.run(move || work(&mut live.open()?)).await
    }
}

/// Serves until the process is stopped.
pub fn serve(index: PathBuf, address: SocketAddr, access: Access) -> Result<()> {
    let threads = rayon::current_num_threads();
    let server = Arc::new(Server {
        index: Arc::new(LiveIndex::new(index, threads)?),
        access,
        uploads: Uploads::default(),
        lookups: Lane::new(threads.max(4), 1024)?,
        searches: Lane::new(threads, 1024)?,
        pictures: Lane::new(threads, 1024)?,
        heavy: Lane::new(threads, 32)?,
        duplicates: Job::new(threads)?,
        evaluation: Job::new(threads)?,
    });
    let routes = api::routes()
        .fallback(assets::asset)
        .layer(middleware::from_fn_with_state(server.clone(), access::guard))
        .with_state(server.clone());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let listener = TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        announce(listener.local_addr()?, &server.access)?;
        // The first search need not wait for the signatures, and the first page never does.
        tokio::spawn(async move { server.index.searcher(None).await.map(drop) });
        Ok(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), routes).await?)
    })
}

fn announce(mut address: SocketAddr, access: &Access) -> Result<()> {
    let mode = if access.allows_edits() { "" } else { ", read-only" };
    console::note(format_args!("listening on {address}{mode}; stop with Ctrl-C"));
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    console::print(|out| writeln!(out, "http://{address}/"))
}

/// Locks past a poisoning: one failed request must not take the others with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
