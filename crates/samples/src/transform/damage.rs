//! Changes that need to know how a surface hangs together. Each is given a repaired mesh.

use rand::{Rng, seq::SliceRandom};
use rand_pcg::Pcg64;
use shapeprint_geodesic::edge_distances;
use shapeprint_mesh::{Mesh, Point, Vector, sample_surface};

use super::{Transformed, rearranged};
use crate::{Error, random::random_direction};

/// How many holes share the area that is removed.
const HOLES: usize = 10;
/// The radius of the part that is scaled in full, over the diagonal.
const SCALED_RADIUS: f64 = 0.1;

/// The length of the diagonal of the bounding box.
pub(crate) fn diagonal(mesh: &Mesh) -> f64 {
    mesh.bounds().map_or(0.0, |bounds| bounds.extent().norm())
}

pub(super) fn shot_noise(
    mesh: &Mesh,
    share: f64,
    length: f64,
    random: &mut Pcg64,
) -> Result<Transformed, Error> {
    let mut shifts = vec![Vector::zeros(); mesh.positions().len()];
    let count = (share * shifts.len() as f64).round() as usize;
    let (normals, length) = (mesh.vertex_normals(), length * diagonal(mesh));
    for vertex in rand::seq::index::sample(random, shifts.len(), count) {
        let normal = normals[vertex].try_normalize(0.0).unwrap_or_else(|| random_direction(random));
        shifts[vertex] = normal * if random.random() { length } else { -length };
    }
    shifted(mesh, shifts)
}

pub(super) fn local_scale(
    mesh: &Mesh,
    factor: f64,
    random: &mut Pcg64,
) -> Result<Transformed, Error> {
    let seeds = random_vertices(mesh, 1, random)?;
    let (centre, radius) = (mesh.positions()[seeds[0] as usize], SCALED_RADIUS * diagonal(mesh));
    let shift = |(position, distance): (&Point, f64)| {
        let inside = (2.0 - distance / radius.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (position - centre) * ((factor - 1.0) * inside * inside * (3.0 - 2.0 * inside))
    };
    shifted(mesh, mesh.positions().iter().zip(distances(mesh, &seeds)?).map(shift).collect())
}

pub(super) fn holes(mesh: &Mesh, share: f64, random: &mut Pcg64) -> Result<Transformed, Error> {
    let seeds = random_vertices(mesh, HOLES, random)?;
    without_lowest(mesh, &distances(mesh, &seeds)?, share)
}

pub(super) fn cut(mesh: &Mesh, share: f64, random: &mut Pcg64) -> Result<Transformed, Error> {
    let (direction, centre) = (random_direction(random), mesh.centroid());
    let heights: Vec<f64> = mesh.positions().iter().map(|p| (p - centre).dot(&direction)).collect();
    without_lowest(mesh, &heights, share)
}

pub(super) fn micro_holes(
    mesh: &Mesh,
    count: usize,
    random: &mut Pcg64,
) -> Result<Transformed, Error> {
    let mut order = pieces(mesh);
    order.shuffle(random);
    let mut on_hole = vec![false; mesh.positions().len()];
    let mut left = count.min(order.len() / 2);
    order.retain(|&piece| {
        let corners = corners_of(mesh, piece);
        let is_hole = left > 0 && corners.iter().all(|&vertex| !on_hole[vertex as usize]);
        if is_hole {
            corners.iter().for_each(|&vertex| on_hole[vertex as usize] = true);
            left -= 1;
        }
        !is_hole
    });
    only(mesh, order)
}

/// Vertices drawn by area.
pub(super) fn random_vertices(
    mesh: &Mesh,
    count: usize,
    random: &mut Pcg64,
) -> Result<Vec<u32>, Error> {
    if mesh.is_point_cloud() {
        return Ok((0..count)
            .map(|_| random.random_range(0..mesh.positions().len() as u32))
            .collect());
    }
    // A small stratified draw would follow the numbering of the triangles.
    let samples = sample_surface(mesh, 64 * count, random.random())?;
    Ok(samples[..count].iter().map(|at| mesh.triangles()[at.triangle as usize][0]).collect())
}

/// From the nearest seed: along edges, or straight in a cloud.
fn distances(mesh: &Mesh, seeds: &[u32]) -> Result<Vec<f64>, Error> {
    if !mesh.is_point_cloud() {
        return Ok(edge_distances(mesh, seeds)?);
    }
    let points = mesh.positions();
    let nearest = |point: &Point| {
        seeds.iter().map(|&seed| (points[seed as usize] - point).norm()).fold(f64::MAX, f64::min)
    };
    Ok(points.iter().map(nearest).collect())
}

fn shifted(mesh: &Mesh, shifts: Vec<Vector>) -> Result<Transformed, Error> {
    let mut shifts = shifts.into_iter();
    Ok(Transformed::in_place(mesh.map_positions(|p| p + shifts.next().unwrap_or_default())?))
}

/// The numbers of what can be removed: triangles, or the points of a cloud.
fn pieces(mesh: &Mesh) -> Vec<u32> {
    let count = if mesh.is_point_cloud() { mesh.positions().len() } else { mesh.triangles().len() };
    (0..count as u32).collect()
}

fn corners_of(mesh: &Mesh, piece: u32) -> [u32; 3] {
    mesh.triangles().get(piece as usize).copied().unwrap_or([piece; 3])
}

/// Removes the `share` of the area where `levels`, given at the vertices, are lowest.
fn without_lowest(mesh: &Mesh, levels: &[f64], share: f64) -> Result<Transformed, Error> {
    let level = |piece| corners_of(mesh, piece).iter().map(|&v| levels[v as usize]).sum::<f64>();
    let area = |&(_, piece): &(f64, u32)| {
        mesh.triangles().get(piece as usize).map_or(1.0, |corners| mesh.area_vector(corners).norm())
    };
    let mut rising: Vec<_> = pieces(mesh).into_iter().map(|piece| (level(piece), piece)).collect();
    rising.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * rising.iter().map(area).sum::<f64>();
    let is_removed = |area: &f64| {
        left -= area;
        left > -0.5 * area
    };
    let removed = rising.iter().map(area).take_while(is_removed).count().min(rising.len() - 1);
    only(mesh, rising[removed..].iter().map(|&(_, piece)| piece).collect())
}

/// Keeps the given pieces, and the vertices that they use.
fn only(mesh: &Mesh, mut kept: Vec<u32>) -> Result<Transformed, Error> {
    kept.sort_unstable();
    let mut vertices: Vec<u32> = kept.iter().flat_map(|&piece| corners_of(mesh, piece)).collect();
    vertices.sort_unstable();
    vertices.dedup();
    let triangles = if mesh.is_point_cloud() { &[][..] } else { &kept };
    rearranged(mesh, &vertices, triangles, [0, 1, 2])
}
