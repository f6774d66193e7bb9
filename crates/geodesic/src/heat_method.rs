//! Crane, Weischedel and Wardetzky, *Geodesics in Heat* (2013), on the intrinsic Delaunay
//! triangles, for eight sources at once.
//!
//! Three departures. Several sources of one field are all held at zero. Where heat would underflow,
//! it flows for longer. And no distance is left below the straight line.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};
use shapeprint_mesh::{DisjointSets, KdTree, Mesh, Point, Triangle, with_simd};
use shapeprint_spectral::{Cholesky, IntrinsicSurface, Laplacian};

use crate::Error;

/// How many systems [`Cholesky`] solves for the price of one.
pub(crate) const LANES: usize = 8;
type Lanes = [f64; LANES];

/// Heat falls by about e for each edge. Starting this high lets it cross 1,200 edges.
const HOT: f64 = 1e250;
const COLD: f64 = 1e-280;
/// Each longer flow carries heat four times as far.
const LONGER: f64 = 16.0;
const FLOWS: usize = 8;
/// A diagonal entry that is multiplied by this holds its vertex at zero.
const PIN: f64 = 1e12;

#[derive(Debug)]
struct Face {
    corners: Triangle,
    /// The weight of each side in the Laplacian.
    weights: [f64; 3],
    /// Takes the rises from the first corner to the gradient's two components, as a lower
    /// triangular matrix.
    gradient: [f64; 3],
}

#[derive(Debug)]
pub(crate) struct HeatMethod {
    faces: Vec<Face>,
    laplacian: Laplacian,
    /// For each vertex, the lowest vertex of its component.
    roots: Vec<u32>,
    /// The squared mean edge length.
    time: f64,
    /// Factors of ever longer flows, made when first needed.
    flows: [OnceLock<Cholesky>; FLOWS],
    poisson: Cholesky,
}

impl HeatMethod {
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let surface = IntrinsicSurface::new(shape).map_err(Error::no_laplacian)?;
        let mut sets = DisjointSets::new(shape.positions().len());
        let (mut faces, mut total) = (Vec::with_capacity(shape.triangles().len()), 0.0);
        for triangle in surface.triangles() {
            let ([a, b, c], base) = (triangle.corners, triangle.lengths[0]);
            sets.join(a, b);
            sets.join(a, c);
            total += triangle.lengths.iter().sum::<f64>();
            faces.push(Face {
                corners: triangle.corners,
                weights: triangle.cotangents.map(|cotangent| 0.5 * triangle.share * cotangent),
                gradient: [1.0 / base, -triangle.cotangents[1] / base, 0.5 * base / triangle.area],
            });
        }
        let time = (total / (3 * faces.len()) as f64).powi(2);
        let (laplacian, roots) = (surface.into_laplacian(), sets.into_roots());
        let (first, poisson) =
            rayon::join(|| flow(&laplacian, time), || poisson(&laplacian, &roots, &[]));
        let mut flows: [OnceLock<Cholesky>; FLOWS] = Default::default();
        flows[0] = first?.into();
        Ok(Self { faces, laplacian, roots, time, flows, poisson: poisson? })
    }

    /// To the nearest of some distinct sources. More than one costs another factorisation.
    pub fn distances(&self, points: &[Point], sources: Vec<u32>) -> Result<Vec<f64>, Error> {
        if sources.len() <= 1 {
            return Ok(self.separately(points, &[sources])?.iter().map(|lanes| lanes[0]).collect());
        }
        let divergence = self.divergence(std::slice::from_ref(&sources))?;
        let potential = solve(&poisson(&self.laplacian, &self.roots, &sources)?, &divergence)?;
        let is_reached = reached(&self.roots, &sources);
        let origins: Vec<_> = sources.iter().map(|&source| points[source as usize]).collect();
        let tree = KdTree::new(&origins);
        let distance = |vertex: usize| match tree.nearest(&points[vertex]) {
            Some(nearest) if is_reached[self.roots[vertex] as usize] => {
                potential[vertex][0].max((points[vertex] - origins[nearest as usize]).norm())
            }
            _ => f64::INFINITY,
        };
        Ok((0..points.len()).map(distance).collect())
    }

    /// For each vertex, its distance in each of up to [`LANES`] fields of one source or none.
    pub fn separately(&self, points: &[Point], fields: &[Vec<u32>]) -> Result<Vec<Lanes>, Error> {
        let mut potential = solve(&self.poisson, &self.divergence(fields)?)?;
        let (mut zero, mut root) = ([0.0; LANES], [u32::MAX; LANES]);
        let mut origin = [[0.0; LANES]; 3];
        for (lane, field) in fields.iter().enumerate() {
            for source in field.iter().map(|&source| source as usize) {
                (zero[lane], root[lane]) = (potential[source][lane], self.roots[source]);
                (0..3).for_each(|axis| origin[axis][lane] = points[source][axis]);
            }
        }
        with_simd(
            #[inline(always)]
            || {
                for ((row, point), &own) in potential.iter_mut().zip(points).zip(&self.roots) {
                    let [x, y, z] = [point.x, point.y, point.z];
                    for lane in 0..LANES {
                        let way = [x - origin[0][lane], y - origin[1][lane], z - origin[2][lane]];
                        let straight = (way[0] * way[0] + way[1] * way[1] + way[2] * way[2]).sqrt();
                        let distance = (row[lane] - zero[lane]).max(straight);
                        row[lane] = if own == root[lane] { distance } else { f64::INFINITY };
                    }
                }
            },
        );
        Ok(potential)
    }

    /// For each field, the right-hand side whose solution rises at unit slope away from the heat.
    fn divergence(&self, fields: &[Vec<u32>]) -> Result<Vec<Lanes>, Error> {
        let heat = self.heat(fields)?;
        let mut sums = vec![[0.0; LANES]; heat.len()];
        with_simd(
            #[inline(always)]
            || {
                for face in &self.faces {
                    face.add_divergence(&heat, &mut sums);
                }
            },
        );
        Ok(sums)
    }

    /// Each field after the shortest flow that warms all that it can reach.
    fn heat(&self, fields: &[Vec<u32>]) -> Result<Vec<Lanes>, Error> {
        let mut start = vec![[0.0; LANES]; self.roots.len()];
        for (lane, field) in fields.iter().enumerate() {
            field.iter().for_each(|&source| start[source as usize][lane] = HOT);
        }
        let mut heat = solve(self.flow(0)?, &start)?;
        let mut coldest = [f64::INFINITY; LANES];
        for row in &heat {
            for (coldest, &value) in coldest.iter_mut().zip(row) {
                *coldest = if value < *coldest { value } else { *coldest };
            }
        }
        for (lane, field) in fields.iter().enumerate().filter(|&(lane, _)| coldest[lane] < COLD) {
            let is_reached = reached(&self.roots, field);
            let is_cold =
                |(row, &root): (&Lanes, &u32)| row[lane] < COLD && is_reached[root as usize];
            let mut level = 0;
            while heat.iter().zip(&self.roots).any(is_cold) {
                level += 1;
                let longer = solve(self.flow(level)?, &start)?;
                heat.iter_mut().zip(longer).for_each(|(row, longer)| row[lane] = longer[lane]);
            }
        }
        Ok(heat)
    }

    fn flow(&self, level: usize) -> Result<&Cholesky, Error> {
        let slot = self.flows.get(level).ok_or(Error::HeatFades)?;
        if let Some(factors) = slot.get() {
            return Ok(factors);
        }
        // Factored outside the lock: a thread that waits for rayon may be given another batch.
        let factors = flow(&self.laplacian, self.time * LONGER.powi(level as i32))?;
        Ok(slot.get_or_init(|| factors))
    }
}

impl Face {
    #[inline(always)]
    fn add_divergence(&self, heat: &[Lanes], sums: &mut [Lanes]) {
        let (a, b, c) =
            (self.corners[0] as usize, self.corners[1] as usize, self.corners[2] as usize);
        let (at_a, at_b, at_c) = (heat[a], heat[b], heat[c]);
        let mut fluxes = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            // Squares of the heat itself would leave the range of floats.
            let unit = 1.0 / (at_a[lane] + at_b[lane] + at_c[lane]).max(COLD);
            let (to_b, to_c) = ((at_b[lane] - at_a[lane]) * unit, (at_c[lane] - at_a[lane]) * unit);
            let along = self.gradient[0] * to_b;
            let across = self.gradient[1] * to_b + self.gradient[2] * to_c;
            let run = 1.0 / (along * along + across * across).max(COLD).sqrt();
            let ab = self.weights[0] * to_b * run;
            let bc = self.weights[1] * (to_c - to_b) * run;
            let ca = -self.weights[2] * to_c * run;
            (fluxes[0][lane], fluxes[1][lane], fluxes[2][lane]) = (ab - ca, bc - ab, ca - bc);
        }
        add(&mut sums[a], &fluxes[0]);
        add(&mut sums[b], &fluxes[1]);
        add(&mut sums[c], &fluxes[2]);
    }
}

#[inline(always)]
fn add(sums: &mut Lanes, terms: &Lanes) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

/// For each root, whether its component holds a source.
fn reached(roots: &[u32], sources: &[u32]) -> Vec<bool> {
    let mut is_reached = vec![false; roots.len()];
    sources.iter().for_each(|&source| is_reached[roots[source as usize] as usize] = true);
    is_reached
}

/// `L + M / time`, which has no units. A speck's mass would be lost in rounding, hence the floor.
fn flow(laplacian: &Laplacian, time: f64) -> Result<Cholesky, Error> {
    factor(laplacian, |vertex, entry| entry + (laplacian.mass()[vertex] / time).max(1e-13 * entry))
}

/// `L`, with the sources held at zero, and the root of each component that has none.
fn poisson(laplacian: &Laplacian, roots: &[u32], sources: &[u32]) -> Result<Cholesky, Error> {
    let is_reached = reached(roots, sources);
    let mut is_pinned: Vec<_> = (0..roots.len())
        .map(|vertex| roots[vertex] as usize == vertex && !is_reached[vertex])
        .collect();
    sources.iter().for_each(|&source| is_pinned[source as usize] = true);
    factor(laplacian, |vertex, entry| if is_pinned[vertex] { PIN * (1.0 + entry) } else { entry })
}

fn factor(laplacian: &Laplacian, diagonal: impl Fn(usize, f64) -> f64) -> Result<Cholesky, Error> {
    let mut matrix = laplacian.stiffness().to_owned();
    for (vertex, entry) in matrix.diag_iter_mut().enumerate() {
        entry.into_iter().for_each(|entry| *entry = diagonal(vertex, *entry));
    }
    Cholesky::new(matrix.view()).map_err(Error::no_laplacian)
}

fn solve(factors: &Cholesky, sides: &[Lanes]) -> Result<Vec<Lanes>, Error> {
    let solution: Array2<f64> =
        factors.solve(ArrayView2::from(sides)).map_err(Error::no_laplacian)?;
    Ok(solution.as_slice().expect("solutions are row-major").as_chunks().0.to_vec())
}
