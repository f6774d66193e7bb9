use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use shapeprint_geodesic::{EdgePaths, Links, Search};
use shapeprint_mesh::with_simd;
use shapeprint_spectral::PreparedShape;

use super::{HARMONICS, Neighbourhoods, between_bins, charts::Charts, checked_radius, powers};
use crate::{
    Error, Units,
    error::{check_count, check_range, require},
};

/// Landmarks across the gap between two rings.
const LANDMARKS_PER_RING: f64 = 1.3;
/// Landmarks that one thread searches from before the results are added up.
const RUN: usize = 16;

/// A weighted sum of [`powers`] of the direction.
type Moments = [f32; 2 * HARMONICS];

/// Options of [`intrinsic_shape_contexts()`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct IntrinsicContextOptions {
    /// The radius of the disc, along the surface. Default 0.15.
    pub radius: f64,
    /// Evenly spaced rings: 2 to 32, and 4 by default.
    pub rings: usize,
    /// Of the radius. By default, unit area.
    pub units: Units,
}

impl Default for IntrinsicContextOptions {
    fn default() -> Self {
        Self { radius: 0.15, rings: 4, units: Units::default() }
    }
}

/// How each column of `fields` varies around each vertex, in geodesic polar coordinates.
///
/// Kokkinos, Bronstein, Litman and Bronstein, "Intrinsic shape context descriptors for deformable
/// shapes", 2012, who take the scale-invariant HKS for the fields. `fields` has a row for each
/// vertex of the repaired copy. A row of the result is `rings` × fields × 4: the field's mean over
/// the ring, then the magnitudes of its frequencies 1 to 3 in angle. Ring i is centred
/// (i + 1) / (`rings` + 1) of the radius away. One that holds no vertex has the centre's own value.
///
/// The paper shoots geodesics from every vertex. Here distances spread from evenly placed
/// landmarks, and their gradient at a vertex is the landmark's bearing. Time is then linear in the
/// vertices at any radius, and on a mesh only edge lengths matter.
pub fn intrinsic_shape_contexts(
    shape: &PreparedShape,
    fields: ArrayView2<f64>,
    options: &IntrinsicContextOptions,
) -> Result<Neighbourhoods<IntrinsicContextOptions>, Error> {
    let (mesh, mass, rings) = (shape.mesh(), shape.laplacian()?.mass(), options.rings);
    let ((count, columns), area) = (fields.dim(), mass.iter().sum());
    require(count == mass.len(), "number of rows", count as f64, "that of the vertices")?;
    fields.iter().try_for_each(|&x| require(x.abs() < 1e100, "field value", x, "within ±1e100"))?;
    check_range("rings", rings, 2..=32)?;
    check_count("rings × fields × 4", rings * columns * HARMONICS)?;
    let radius = checked_radius(area, options.radius, options.units)?;
    let gap = radius / (rings + 1) as f64;

    let paths = EdgePaths::new(mesh, Links::Unfolded)?;
    let landmarks = landmarks(&paths, fields, mass, area * (LANDMARKS_PER_RING / gap).powi(2))?;
    // Each field is summed in units of its largest value, which single precision can hold.
    let sizes = fields.map_axis(ndarray::Axis(0), |f| f.fold(1e-100, |most, x| x.abs().max(most)));
    let scaled: Vec<f32> = (&fields / &sizes).iter().map(|&value| value as f32).collect();
    let mut sums = Sums { moments: Vec::new(), fields: &scaled, columns, rings };
    sums.moments = vec![Moments::default(); count * sums.per_vertex()];

    let (charts, threads) = (Charts::new(mesh), rayon::current_num_threads());
    let mut searches = vec![paths.search(); threads];
    for batch in landmarks.chunks(RUN * threads) {
        let runs =
            searches.par_iter_mut().zip(batch.par_chunks(RUN)).flat_map_iter(|(search, run)| {
                run.iter().map(|&(landmark, _)| sightings(search, &charts, landmark, radius, gap))
            });
        sums.add(batch, &runs.collect::<Result<Vec<_>, _>>()?);
    }

    let mut values = Array2::zeros((count, rings * columns * HARMONICS));
    let entries = values.as_slice_mut().expect("the layout is standard");
    let all_rings =
        entries.par_chunks_mut(columns * HARMONICS).zip(sums.moments.par_chunks(columns + 1));
    all_rings.enumerate().for_each(|(ring, (entries, moments))| {
        let (coverage, total) = (moments[0], moments[0][0].max(f32::MIN_POSITIVE));
        for (field, (entries, sum)) in entries.chunks_mut(HARMONICS).zip(&moments[1..]).enumerate()
        {
            // Taking out the mean first keeps uneven coverage from passing for variation.
            let mean = sum[0] / total;
            let part = |i: usize| f64::from((sum[i] - mean * coverage[i]) / total);
            entries[0] = fields[[ring / rings, field]] + f64::from(mean) * sizes[field];
            for (m, entry) in entries.iter_mut().enumerate().skip(1) {
                *entry = (part(2 * m).powi(2) + part(2 * m + 1).powi(2)).sqrt() * sizes[field];
            }
        }
    });
    Ok(Neighbourhoods { values, options: *options, radius })
}

/// About `wanted` evenly spread vertices, each with the share of the area that is nearest to it.
fn landmarks(
    paths: &EdgePaths,
    fields: ArrayView2<f64>,
    mass: &[f64],
    wanted: f64,
) -> Result<Vec<(u32, f32)>, Error> {
    // A start that the numbering does not choose.
    let strengths = fields.outer_iter().map(|row| row.dot(&row)).zip(0..);
    let first = strengths.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, vertex)| vertex);
    let spread = paths.farthest_points((wanted.ceil() as usize).min(mass.len()), first)?;
    let (mut shares, area) = (vec![0.0; spread.vertices.len()], mass.iter().sum::<f64>());
    for (nearest, mass) in spread.nearest.iter().zip(mass) {
        nearest.iter().for_each(|&landmark| shares[landmark as usize] += mass / area);
    }
    Ok(spread.vertices.into_iter().zip(shares.into_iter().map(|share| share as f32)).collect())
}

/// Where a landmark lies, as seen from a vertex.
struct Sighting {
    vertex: u32,
    /// The distance, counted so that ring i lies at i.
    ring: f32,
    bearing: [f32; 2],
}

/// One for each vertex within `radius` of the landmark, ascending.
fn sightings(
    search: &mut Search,
    charts: &Charts,
    landmark: u32,
    radius: f64,
    gap: f64,
) -> Result<Vec<Sighting>, Error> {
    let (ball, distances) = search.ball(landmark, radius)?;
    let sight = |&vertex: &u32| {
        let slope = charts.gradient(vertex as usize, distances);
        // Where paths from two sides meet, the slope is small and the bearing counts for less.
        let bearing = if vertex == landmark { slope * 0.0 } else { slope / slope.norm().max(0.5) };
        let ring = (distances[vertex as usize] / gap - 1.0).max(0.0) as f32;
        Sighting { vertex, ring, bearing: bearing.cast().into() }
    };
    Ok(ball.iter().map(sight).collect())
}

/// For each vertex and ring, the moments of 1 and then of each field less its value at the vertex.
struct Sums<'a> {
    moments: Vec<Moments>,
    fields: &'a [f32],
    columns: usize,
    rings: usize,
}

impl Sums<'_> {
    fn per_vertex(&self) -> usize {
        self.rings * (self.columns + 1)
    }

    /// Each vertex takes the landmarks in order, whatever the number of threads.
    fn add(&mut self, landmarks: &[(u32, f32)], sightings: &[Vec<Sighting>]) {
        let (per_vertex, Self { moments, fields, columns, rings }) = (self.per_vertex(), self);
        let (columns, rings) = (*columns, *rings);
        let row = |vertex: u32| &fields[vertex as usize * columns..][..columns];
        let block = (moments.len() / per_vertex).div_ceil(4 * rayon::current_num_threads());
        moments.par_chunks_mut(block * per_vertex).enumerate().for_each(|(number, moments)| {
            for (&(landmark, share), seen) in landmarks.iter().zip(sightings) {
                let [start, end] = [number, number + 1].map(|n| {
                    seen.partition_point(|sighting| (sighting.vertex as usize) < n * block)
                });
                with_simd(
                    #[inline(always)]
                    || {
                        for &Sighting { vertex, ring, bearing: [x, y] } in &seen[start..end] {
                            let terms = powers(x.into(), y.into()).map(|term| term as f32 * share);
                            let own =
                                &mut moments[(vertex as usize - number * block) * per_vertex..];
                            for (ring, weight) in between_bins(ring.into()) {
                                if ring < rings {
                                    let sums = &mut own[ring * (columns + 1)..][..=columns];
                                    let terms = terms.map(|term| term * weight as f32);
                                    add_scaled(&mut sums[0], terms, 1.0);
                                    let values = row(landmark).iter().zip(row(vertex));
                                    for (sum, (there, here)) in sums[1..].iter_mut().zip(values) {
                                        add_scaled(sum, terms, there - here);
                                    }
                                }
                            }
                        }
                    },
                );
            }
        });
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Moments, terms: Moments, factor: f32) {
    sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * factor);
}
