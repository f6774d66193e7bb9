//! Tests of the public API.

mod eigensolver;
mod eigenvalues;
mod heat;
mod laplacians;
mod shapes;
mod spectra;

fn with_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
