//! A folder of spheres with an index, and the method that tells them apart.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, primitives};
use shapeprint_retrieval::{AnyMethod, Index, Method, MethodError, Report, UpdateOptions};
use tempfile::TempDir;

/// A shape's radius, less the sample's mean, times the version.
#[derive(Serialize, Deserialize)]
pub struct Radius<const VERSION: u32 = 1> {
    pub sample_size: usize,
}

pub const REFUSED_RADIUS: f64 = 1313.0;
pub const FATAL_RADIUS: f64 = 6666.0;

impl<const VERSION: u32> Default for Radius<VERSION> {
    fn default() -> Self {
        Self { sample_size: 4 }
    }
}

impl<const VERSION: u32> Method for Radius<VERSION> {
    const NAME: &'static str = "radius";
    const VERSION: u32 = VERSION;
    const SUMMARY: &'static str = "Tells spheres apart";
    type Features = f64;
    type Model = f64;

    fn sample_size(&self) -> usize {
        self.sample_size
    }

    fn features(&self, shape: &Mesh) -> Result<f64, MethodError> {
        assert_ne!(shape.radius().round(), FATAL_RADIUS, "a fault in the method");
        if shape.radius().round() == REFUSED_RADIUS {
            return Err("unlucky".into());
        }
        Ok(shape.radius())
    }

    fn fit(&self, sample: &[&f64]) -> Result<f64, MethodError> {
        assert!(sample.len() <= self.sample_size);
        Ok(sample.iter().copied().sum::<f64>() / sample.len().max(1) as f64)
    }

    fn describe(&self, mean: &f64, radius: &f64) -> Result<Vec<f32>, MethodError> {
        Ok(vec![(radius - mean) as f32 * VERSION as f32])
    }

    fn distance(&self, _: &f64, a: &[f32], b: &[f32]) -> f32 {
        (a[0] - b[0]).abs()
    }
}

pub fn radius() -> AnyMethod {
    AnyMethod::new(Radius::<1>::default())
}

pub fn ball(radius: f64) -> Mesh {
    primitives::sphere(1).map_positions(|point| point * radius).unwrap()
}

pub const NO_PATHS: &[&Path] = &[];

pub struct Collection(TempDir);

impl Collection {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// `shapes/01.off` with radius 1, and so on.
    pub fn of(count: u32) -> Self {
        let collection = Self::empty();
        (1..=count).for_each(|radius| collection.add_numbered(radius));
        collection
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn add_numbered(&self, radius: u32) {
        self.add(format!("shapes/{radius:02}.off"), radius.into());
    }

    pub fn add(&self, name: impl AsRef<Path>, radius: f64) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        shapeprint_mesh_io::write(self.path(name), &ball(radius)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn index(&self) -> Index {
        self.index_at("index")
    }

    pub fn index_at(&self, name: &str) -> Index {
        let mut index = Index::open_or_create(self.path(name)).unwrap();
        index.register(radius());
        index
    }

    pub fn update(&self) -> Report {
        self.update_with(&["shapes"], radius())
    }

    pub fn update_with(&self, roots: &[&str], method: AnyMethod) -> Report {
        let roots: Vec<_> = roots.iter().map(|root| self.path(root)).collect();
        self.index().update(&roots, &using(method)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        self.index().entries().unwrap().into_iter().map(|entry| entry.name).collect()
    }

    pub fn signatures(&self) -> Vec<f32> {
        let searcher = self.index().searcher(None).unwrap();
        (0..searcher.entries().len()).map(|shape| searcher.signature(shape).unwrap()[0]).collect()
    }

    pub fn sql(&self, script: &str) {
        rusqlite::Connection::open(self.path("index")).unwrap().execute_batch(script).unwrap();
    }
}

pub fn using(method: AnyMethod) -> UpdateOptions<'static> {
    UpdateOptions { method: Some(method), ..UpdateOptions::default() }
}

pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
