//! Tests of the matchers.

mod animation;
mod collection;
mod dense;
mod maps;
mod partial;
mod rigid;
mod shapes;
mod sparse;
mod specimens;

fn on_threads<T: Send>(count: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(job)
}
