//! Search by part, simplification and icons.

use anyhow::Result;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_distinction::{Cut, Part, icon_side, shown, simplify_with_emphasis};
use shapeprint_mesh::{
    Mesh, Point, Proximity, SimplifyOptions, Topology, Vector, refine, sample_surface, simplify,
};

use crate::{Set, disguised};

/// About this many models are taken, evenly spaced.
const MODELS: usize = 100;
/// A model with fewer is little but a wreck at 5%.
const LEAST_TRIANGLES: usize = 4000;

fn spaced(count: usize) -> impl IndexedParallelIterator<Item = usize> {
    (0..count).into_par_iter().step_by((count / MODELS).max(1))
}

fn points(shape: &Mesh, count: usize) -> Result<Vec<Point>> {
    Ok(sample_surface(shape, count, 1)?.iter().map(|sample| sample.position).collect())
}

fn direction(random: &mut Pcg64) -> Vector {
    let (height, turn) =
        (random.random_range(-1.0..1.0_f64), random.random_range(0.0..std::f64::consts::TAU));
    (Vector::new(turn.cos(), turn.sin(), 0.0) * (1.0 - height * height).sqrt())
        + Vector::z() * height
}

/// From 25% to 50% of the area is cut out by a sphere or a plane in turn, rotated and rescaled.
pub fn fragments(set: &Set) -> Result<()> {
    let search = |(number, source): (usize, usize)| -> Result<[bool; 4]> {
        let (mesh, random) = (&set.meshes[source], &mut Pcg64::seed_from_u64(source as u64));
        let (points, normal) = (points(mesh, 2000)?, direction(random));
        let is_round = number.is_multiple_of(2);
        let depth =
            |p: &Point| if is_round { (p - points[0]).norm() } else { -p.coords.dot(&normal) };
        let mut depths: Vec<f64> = points.iter().map(depth).collect();
        depths.sort_by(f64::total_cmp);
        let border = depths[random.random_range(500..1000)];
        let cut = match is_round {
            true => Cut::Sphere { centre: points[0], radius: border },
            false => Cut::Beyond { point: (normal * -border).into(), normal },
        };
        let in_place = cut.apply(mesh)?;
        let piece = disguised(&in_place, source as u64 + 10_000)?;
        let surface = |shape: usize| anyhow::Ok(set.meshes[shape].clone());
        let found =
            Part::fragment(&piece, &set.basis)?.search(set.collection.shapes(), 5, surface)?;
        let Some(rank) = found.iter().position(|place| place.shape == source) else {
            return Ok([false; 4]);
        };
        let (proximity, near) = (Proximity::new(mesh.clone()), 0.01 * mesh.radius());
        let placed = piece.map_positions(|point| found[rank].motion.apply(point))?;
        let lies_on =
            placed.positions().iter().all(|p| proximity.closest_within(p, near).is_some());
        let is_back =
            placed.positions().iter().zip(in_place.positions()).all(|(a, b)| (a - b).norm() < near);
        Ok([rank == 0, true, lies_on, is_back])
    };
    let all = spaced(set.meshes.len()).enumerate().map(search).collect::<Result<Vec<_>>>()?;
    let [first, top, lying, back] = [0, 1, 2, 3].map(|at| all.iter().filter(|row| row[at]).count());
    println!(
        "\nOf {} fragments, the source is first for {first} and in the top 5 for {top}.",
        all.len()
    );
    println!("To 1% of its radius, {lying} are placed on its surface, {back} where they were cut.");
    Ok(())
}

pub fn simplify_and_view(set: &Set) -> Result<()> {
    let is_large = |&shape: &usize| set.meshes[shape].triangles().len() >= LEAST_TRIANGLES;
    let large: Vec<usize> = (0..set.meshes.len()).filter(is_large).collect();
    let ratios =
        spaced(large.len()).map(|at| error_ratios(set, large[at])).collect::<Result<Vec<_>>>()?;
    let [top, all] = [0, 1].map(|at| median(ratios.iter().map(|ratio| ratio[at]).collect()));
    let (count, halved) = (ratios.len(), ratios.iter().filter(|ratio| ratio[0] <= 0.5).count());
    println!(
        "\nAt 5% of the triangles of {count} models, weighting leaves a median {top:.2} of the error"
    );
    println!(
        "in the most distinctive tenth, at most half for {halved}, and {all:.2} over the surface."
    );

    let beaten = spaced(set.meshes.len()).map(|shape| views_beaten(set, shape));
    let beaten = beaten.collect::<Result<Vec<_>>>()?;
    let (count, least) = (beaten.len(), beaten.iter().copied().fold(100.0, f64::min));
    let mean = beaten.iter().sum::<f64>() / count as f64;
    println!(
        "The icons of {count} models beat {mean:.1}% of random views, and at least {least:.0}%."
    );
    Ok(())
}

fn distinction_at(set: &Set, shape: usize, points: &[Point]) -> Result<Vec<f64>> {
    Ok(set.collection.distinction(shape, None)?.at(
        &set.collection.shapes()[shape],
        None,
        points,
    )?)
}

/// The mean distance to the weighted simplification over that to the plain one: from the most
/// distinctive tenth of the area, and from all of it.
fn error_ratios(set: &Set, shape: usize) -> Result<[f64; 2]> {
    let mesh = &set.meshes[shape];
    let points = points(mesh, 3000)?;
    let mut ranked: Vec<_> = distinction_at(set, shape, &points)?.into_iter().zip(points).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let errors = |simplified: Mesh| {
        let simplified = Proximity::new(simplified);
        let gaps = ranked.iter().filter_map(|(_, point)| Some(simplified.closest(point)?.distance));
        let gaps: Vec<f64> = gaps.collect();
        [gaps[..gaps.len() / 10].iter().sum::<f64>(), gaps.iter().sum()]
    };
    let target = SimplifyOptions::to_triangles(mesh.triangles().len() / 20);
    let options = SimplifyOptions { topology: Topology::Free, ..target };
    let weighted = simplify_with_emphasis(mesh, &options, |at| distinction_at(set, shape, at))?;
    let (plain, weighted) = (errors(simplify(mesh, &options)?.mesh), errors(weighted.mesh));
    Ok([weighted[0] / plain[0], weighted[1] / plain[1]])
}

/// The percentage of random sides that show less distinction than the icon's.
fn views_beaten(set: &Set, shape: usize) -> Result<f64> {
    let mesh = refine(&set.meshes[shape], 0.1 * set.meshes[shape].radius(), 10_000)?;
    let values = distinction_at(set, shape, mesh.positions())?;
    let random = &mut Pcg64::seed_from_u64(shape as u64);
    let mut sides = vec![icon_side(&mesh, &values)?];
    sides.extend((0..100).map(|_| direction(random)));
    let amounts = shown(&mesh, &values, &sides)?;
    Ok(amounts[1..].iter().filter(|&&amount| amount < amounts[0]).count() as f64)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
