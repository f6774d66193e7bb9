//! A shape whose derived data are computed once and lent.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};
use shapeprint_mesh::{Mesh, Repaired, Triangle, Vector, repair};

use crate::{
    CloudOptions, EigenOptions, Eigenbasis, Error, HeatFlow, Laplacian, Modes,
    cholesky::check_rows,
    cotangent_laplacian,
    error::{check_length, check_vertex},
    laplacian::{FLAT, distinct_points_laplacian, lifted_mesh_laplacian},
    robust_laplacian,
};

/// Which Laplacian a mesh with triangles gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MeshLaplacian {
    /// [`robust_laplacian`].
    #[default]
    Robust,
    /// [`cotangent_laplacian`].
    Cotangent,
}

/// How a [`PreparedShape`] computes what it lends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShapeOptions {
    /// How many eigenpairs; 100 by default. A shape with fewer vertices gives all that it has.
    pub eigenpairs: usize,
    /// The eigensolver's tolerance; see [`EigenOptions`].
    pub tolerance: f64,
    /// The eigensolver's seed.
    pub seed: u64,
    /// The Laplacian of a mesh with triangles.
    pub laplacian: MeshLaplacian,
    /// The Laplacian of a point cloud.
    pub cloud: CloudOptions,
}

impl Default for ShapeOptions {
    fn default() -> Self {
        let EigenOptions { tolerance, seed, .. } = EigenOptions::default();
        let (laplacian, cloud) = Default::default();
        Self { eigenpairs: 100, tolerance, seed, laplacian, cloud }
    }
}

impl ShapeOptions {
    /// The solver's options for `count` pairs.
    pub fn eigen(&self, count: usize) -> EigenOptions {
        EigenOptions { count, tolerance: self.tolerance, seed: self.seed }
    }
}

/// A repaired copy of a mesh or point cloud, with its Laplacian and eigenpairs on demand.
///
/// The Laplacian, the modes and the eigenbasis are on the vertices of the copy, and
/// [`to_original`](Self::to_original) carries rows back. [`spectrum`](Self::spectrum),
/// [`heat_kernel`](Self::heat_kernel) and [`diffuse`](Self::diffuse) use the original's numbers.
#[derive(Debug, Clone)]
pub struct PreparedShape {
    repaired: Repaired,
    options: ShapeOptions,
    laplacian: OnceLock<Laplacian>,
    modes: OnceLock<Modes>,
    eigenbasis: OnceLock<Eigenbasis>,
}

impl PreparedShape {
    /// Makes the [`repair`]ed copy. Zero-area triangles that stick out from the surface, or lie
    /// apart from it, are left out too: they would add eigenvalues that the surface does not have.
    pub fn new(mesh: &Mesh, options: &ShapeOptions) -> Result<Self, Error> {
        let repaired = without_whiskers(repair(mesh))?;
        if repaired.mesh.is_point_cloud() && !mesh.is_point_cloud() {
            return Err(Error::NoArea);
        }
        let (laplacian, modes, eigenbasis) = Default::default();
        Ok(Self { repaired, options: *options, laplacian, modes, eigenbasis })
    }

    /// The repaired copy.
    pub fn mesh(&self) -> &Mesh {
        &self.repaired.mesh
    }

    /// The repaired copy, and where the original's vertices and triangles went.
    pub fn repaired(&self) -> &Repaired {
        &self.repaired
    }

    /// The options that the shape was prepared with.
    pub fn options(&self) -> &ShapeOptions {
        &self.options
    }

    /// The Laplacian of the copy. Every vertex has a positive mass.
    pub fn laplacian(&self) -> Result<&Laplacian, Error> {
        let mesh = self.mesh();
        cached(&self.laplacian, || match self.options.laplacian {
            _ if mesh.is_point_cloud() => {
                distinct_points_laplacian(mesh.positions(), &[], &self.options.cloud)
            }
            MeshLaplacian::Robust => robust_laplacian(mesh),
            MeshLaplacian::Cotangent => cotangent_laplacian(mesh).map_err(|e| self.renumbered(e)),
        })
    }

    /// The robust Laplacian of the copy as a surface in six dimensions. `lift` has the three further
    /// coordinates of each of its vertices, in the shape's units.
    pub fn lifted_laplacian(&self, lift: &[Vector]) -> Result<Laplacian, Error> {
        let mesh = self.mesh();
        check_length("lifted vertices", lift.len(), mesh.positions().len())?;
        if let Some(&value) = lift.iter().flatten().find(|value| !value.is_finite()) {
            return Err(Error::BadOption { name: "lift", value, expected: "finite" });
        }
        if mesh.is_point_cloud() {
            distinct_points_laplacian(mesh.positions(), lift, &self.options.cloud)
        } else {
            lifted_mesh_laplacian(mesh, lift)
        }
    }

    /// The lowest non-zero eigenpairs of the copy: one fewer than `eigenpairs`, however many
    /// components there are. Descriptors are computed from these.
    pub fn modes(&self) -> Result<&Modes, Error> {
        let options = self.options.eigen(self.options.eigenpairs);
        cached(&self.modes, || Modes::new(self.laplacian()?, &options))
    }

    /// The lowest `eigenpairs` pairs of the copy, with one zero for each component.
    pub fn eigenbasis(&self) -> Result<&Eigenbasis, Error> {
        let modes = self.modes()?;
        let padded =
            || self.eigenbasis.get_or_init(|| modes.to_eigenbasis(self.options.eigenpairs));
        Ok(modes.as_eigenbasis().unwrap_or_else(padded))
    }

    /// Turns a row for each vertex of the copy into a row for each original vertex. A loose vertex
    /// gets the row of the nearest vertex of the surface.
    pub fn to_original(&self, rows: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        check_length("rows of values", rows.nrows(), self.mesh().positions().len())?;
        let mut table = Array2::zeros((self.repaired.vertex_map.len(), rows.ncols()));
        for (mut row, &vertex) in table.outer_iter_mut().zip(&self.repaired.vertex_map) {
            row.assign(&rows.row(vertex as usize));
        }
        Ok(table)
    }

    /// For each vertex of the copy, the first original vertex that lies there.
    pub fn original_vertices(&self) -> Vec<usize> {
        let mut firsts = vec![0; self.mesh().positions().len()];
        for (original, &vertex) in self.repaired.vertex_map.iter().enumerate().rev() {
            if self.repaired.loose_vertices.binary_search(&(original as u32)).is_err() {
                firsts[vertex as usize] = original;
            }
        }
        firsts
    }

    /// The mass of each original vertex. Welded vertices share equally, and loose ones have none.
    pub(crate) fn original_mass(&self) -> Result<Vec<f64>, Error> {
        let mass = self.laplacian()?.mass();
        let shares = self.shares().into_iter().zip(&self.repaired.vertex_map);
        Ok(shares.map(|(share, &vertex)| share * mass[vertex as usize]).collect())
    }

    /// The heat kernel kₜ(source, ·) at each original vertex. See [`HeatFlow`].
    pub fn heat_kernel(&self, source: usize, time: f64) -> Result<Vec<f64>, Error> {
        let map = &self.repaired.vertex_map;
        check_vertex(source, map.len())?;
        let kernel = HeatFlow::new(self.laplacian()?, time)?.kernel(map[source] as usize)?;
        Ok(map.iter().map(|&vertex| kernel[vertex as usize]).collect())
    }

    /// Lets each column of `values` diffuse, with a row for each original vertex. Welded vertices
    /// start from their mean, and loose ones have no influence.
    pub fn diffuse(&self, values: ArrayView2<f64>, time: f64) -> Result<Array2<f64>, Error> {
        let map = &self.repaired.vertex_map;
        check_rows("value", values, map.len())?;
        let mut merged = Array2::zeros((self.mesh().positions().len(), values.ncols()));
        for ((row, share), &vertex) in values.outer_iter().zip(self.shares()).zip(map) {
            merged.row_mut(vertex as usize).scaled_add(share, &row);
        }
        self.to_original(HeatFlow::new(self.laplacian()?, time)?.diffuse(merged.view())?.view())
    }

    /// The part that each original vertex has in its vertex of the copy.
    fn shares(&self) -> Vec<f64> {
        let map = &self.repaired.vertex_map;
        let mut shares = vec![1.0; map.len()];
        self.repaired.loose_vertices.iter().for_each(|&loose| shares[loose as usize] = 0.0);
        let mut totals = vec![0.0; self.mesh().positions().len()];
        map.iter().zip(&shares).for_each(|(&vertex, share)| totals[vertex as usize] += share);
        map.iter().zip(&mut shares).for_each(|(&vertex, share)| *share /= totals[vertex as usize]);
        shares
    }

    /// Makes an error name the original's triangles.
    fn renumbered(&self, error: Error) -> Error {
        let Error::ZeroAreaTriangles { triangles } = error else { return error };
        let map = &self.repaired.triangle_map;
        let is_named = |&original: &usize| {
            map[original].is_some_and(|kept| triangles.binary_search(&(kept as usize)).is_ok())
        };
        Error::ZeroAreaTriangles { triangles: (0..map.len()).filter(is_named).collect() }
    }
}

/// Computes outside the lock: a rayon worker that waits inside it can be handed a task that needs
/// the same cell, and would deadlock.
fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}

/// Drops each flat triangle with a corner that only flat triangles use. The other flat triangles
/// close cracks in the surface, and stay.
fn without_whiskers(first: Repaired) -> Result<Repaired, Error> {
    let mesh = &first.mesh;
    let mut has_area = vec![mesh.is_point_cloud(); mesh.positions().len()];
    for triangle in mesh.triangles() {
        let [a, b, c] = mesh.corners(triangle);
        let scale = (b - a).amax().max((c - a).amax()).recip();
        let (u, v) = ((b - a) * scale, (c - a) * scale);
        let longest_squared = u.norm_squared().max(v.norm_squared()).max((u - v).norm_squared());
        if u.cross(&v).norm_squared() > (FLAT * longest_squared).powi(2) {
            triangle.iter().for_each(|&vertex| has_area[vertex as usize] = true);
        }
    }
    if !has_area.contains(&false) {
        return Ok(first);
    }

    // Repair drops a triangle with a repeated corner, and keeps the colours of the others.
    let collapse =
        |t: &Triangle| if t.iter().all(|&v| has_area[v as usize]) { *t } else { [t[0]; 3] };
    let mut pruned =
        Mesh::new(mesh.positions().to_vec(), mesh.triangles().iter().map(collapse).collect())?;
    if let Some(colouring) = mesh.colouring() {
        pruned = pruned.with_colouring(colouring.clone())?;
    }
    let second = repair(&pruned);
    let is_loose = |&(middle, original): &(&u32, u32)| {
        first.loose_vertices.binary_search(&original).is_ok()
            || second.loose_vertices.binary_search(middle).is_ok()
    };
    let forward = |triangle: &Option<u32>| second.triangle_map[(*triangle)? as usize];
    Ok(Repaired {
        vertex_map: first.vertex_map.iter().map(|&v| second.vertex_map[v as usize]).collect(),
        loose_vertices: first
            .vertex_map
            .iter()
            .zip(0..)
            .filter(is_loose)
            .map(|pair| pair.1)
            .collect(),
        triangle_map: first.triangle_map.iter().map(forward).collect(),
        mesh: second.mesh,
    })
}
