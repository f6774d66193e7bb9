//! The classes of `tosca` as collections, after random placing and renumbering.
//!
//! The defaults were chosen on the cats, the dogs and the wolves.

use std::path::Path;

use rayon::prelude::*;
use shapeprint_eval::read_vts;
use shapeprint_matching::{
    Collection, Matchable, PairMap, PointMap, Ruler, match_pairs, synchronise,
};
use shapeprint_mesh::Mesh;
use shapeprint_samples::{Transformation, transform};

use crate::sets::{data, pairs};

const CLASSES: [&str; 8] =
    ["cat", "centaur", "david", "dog", "horse", "michael", "victoria", "wolf"];
const TUNED: [&str; 3] = ["cat", "dog", "wolf"];
/// Every so many true pairs are scored.
const STEP: usize = 5;

struct Shape {
    name: String,
    mesh: Mesh,
    ruler: Ruler,
    /// The vertex of each true point, and of its mirror image.
    points: [Vec<u32>; 2],
}

fn load(folder: &Path, name: String, seed: u64) -> Option<Shape> {
    // The numbers of a class have gaps.
    let file = Some(folder.join(format!("{name}.off"))).filter(|file| file.exists())?;
    let mesh = shapeprint_mesh_io::read(file).unwrap();
    let moved = transform(&mesh, &[Transformation::Rigid, Transformation::Renumber], seed).unwrap();
    let points = ["vts", "sym.vts"].map(|ending| {
        let vertices =
            read_vts(folder.join(format!("corres/{name}.{ending}")), mesh.positions().len());
        vertices.unwrap().iter().map(|&vertex| moved.vertex_map[vertex as usize]).collect()
    });
    Some(Shape { name, ruler: Ruler::new(&moved.mesh).unwrap(), mesh: moved.mesh, points })
}

/// The mean geodesic error × 100.
fn error(source: &Shape, target: &Shape, map: &PointMap) -> f64 {
    let truth = source.points[0].iter().zip(&target.points[0]).map(|(&from, &to)| [from, to]);
    100.0
        * target
            .ruler
            .errors(map, &truth.step_by(STEP).collect::<Vec<_>>())
            .unwrap()
            .mean()
            .unwrap()
}

/// How far from their starts the vertices end after a trip through three shapes, × 100.
fn cycle_error(collection: &Collection, shapes: &[Shape], [a, b]: [usize; 2]) -> f64 {
    let c = (a + b..).map(|c| c % shapes.len()).find(|&c| c != a && c != b).unwrap();
    let [first, second, third] =
        [(a, b), (b, c), (c, a)].map(|(s, t)| collection.map(s, t).unwrap());
    let trip = first.then(&second).unwrap().then(&third).unwrap();
    let starts: Vec<_> = (0..trip.source_count() as u32).step_by(STEP).map(|v| [v, v]).collect();
    100.0 * shapes[a].ruler.errors(&trip, &starts).unwrap().mean().unwrap()
}

/// Every fifth map becomes wrong: two in three take left to right, and the third is scrambled.
fn spoil(maps: &mut [PairMap], shapes: &[Shape]) {
    for (number, pair) in maps.iter_mut().step_by(5).enumerate() {
        let [source, target] = pair.shapes.map(|shape| &shapes[shape]);
        let count = pair.map.target_count();
        let mut targets = vec![None; pair.map.source_count()];
        for (&from, &to) in source.points[0].iter().zip(&target.points[1]) {
            targets[from as usize] = Some(if number % 3 == 2 { from % count as u32 } else { to });
        }
        let sparse = PointMap::new(targets, count).unwrap();
        pair.map = sparse.reversed(&target.mesh).unwrap().reversed(&source.mesh).unwrap();
    }
}

/// For each test pair of a class: the errors alone, together, with spoiled maps, and of a cycle.
fn scores(class: &str) -> Vec<[f64; 4]> {
    let folder = data("tosca");
    let shapes: Vec<_> =
        (0..30).into_par_iter().filter_map(|n| load(&folder, format!("{class}{n}"), n)).collect();
    let prepared: Vec<_> =
        shapes.par_iter().map(|shape| Matchable::new(&shape.mesh).unwrap()).collect();
    let mut maps = match_pairs(&prepared, &Default::default()).unwrap();
    let clean = synchronise(&prepared, &maps).unwrap();
    spoil(&mut maps, &shapes);
    let spoiled = synchronise(&prepared, &maps).unwrap();

    let place = |name: &str| shapes.iter().position(|shape| shape.name == name);
    let score = |[source, target]: &[String; 2]| {
        let [a, b] = [place(source)?, place(target)?];
        let alone = prepared[a].match_to(&prepared[b], &Default::default()).unwrap().map;
        let maps = [alone, clean.map(a, b).unwrap(), spoiled.map(a, b).unwrap()];
        let [alone, together, spoiled] = maps.map(|map| error(&shapes[a], &shapes[b], &map));
        Some([alone, together, spoiled, cycle_error(&clean, &shapes, [a, b])])
    };
    pairs("tosca").par_iter().filter_map(score).collect()
}

fn row(name: &str, scores: &[[f64; 4]]) -> [f64; 4] {
    let mean = |column| scores.iter().map(|score| score[column]).sum::<f64>() / scores.len() as f64;
    let means: [f64; 4] = std::array::from_fn(mean);
    println!(
        "| {name} | {} | {} |",
        scores.len(),
        means.map(|mean| format!("{mean:.2}")).join(" | ")
    );
    means
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn classes_of_poses() {
    let (mut all, mut held_out) = (Vec::new(), Vec::new());
    for class in CLASSES {
        let scores = scores(class);
        row(class, &scores);
        held_out.extend(scores.iter().filter(|_| !TUNED.contains(&class)));
        all.extend(scores);
    }
    let [alone, together, ..] = row("Not tuned on", &held_out);
    assert!(together < 0.95 * alone);
    let [alone, together, spoiled, cycle] = row("All", &all);
    assert!(together < alone && cycle <= 0.5 && spoiled < 1.2 * together);
}
