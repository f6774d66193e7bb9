//! Maps from parts into wholes, after random scaling, placing and renumbering of both.
//!
//! The defaults were chosen on the cats, the dogs and Victoria.

use std::fs;

use rayon::prelude::*;
use shapeprint_matching::{Matchable, PartOptions, Ruler, area_share};
use shapeprint_mesh::{Mesh, Point, Proximity, Vector};
use shapeprint_samples::{ScanOptions, Transformation, Transformed, scan_animation, transform};

use crate::sets::data;

const CLASSES: [&str; 8] =
    ["cat", "centaur", "david", "dog", "horse", "michael", "victoria", "wolf"];
const TUNED: [&str; 3] = ["cat", "dog", "victoria"];
/// So many random vertices of each part are scored.
const SCORED: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Setting {
    Meshes,
    SameScale,
    PartAsCloud,
    WholeAsCloud,
}

/// A part, and the true place and nearest vertex on the whole of each of its vertices.
struct Case {
    part: Mesh,
    places: Vec<Point>,
    partners: Vec<u32>,
}

fn read(set: &str, name: &str) -> Mesh {
    shapeprint_mesh_io::read(data(set).join(format!("{name}.off"))).unwrap()
}

fn published(set: &str, class: &str, whole: &Mesh) -> Vec<Case> {
    let case = |number| {
        let name = format!("{set}/{set}_{class}_shape_{number}");
        let text = fs::read_to_string(data("partial").join(format!("{name}.baryc_gt"))).ok()?;
        let numbers: Vec<f64> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let truth = |&[triangle, a, b, c]: &[f64; 4]| {
            let (triangle, weights) =
                (whole.triangles()[triangle as usize - 1], Vector::new(a, b, c));
            let [p, q, r] = whole.corners(&triangle).map(|corner| corner.coords);
            (Point::from(p * a + q * b + r * c), triangle[weights.imax()])
        };
        let (places, partners) = numbers.as_chunks().0.iter().map(truth).unzip();
        Some(Case { part: read("partial", &name), places, partners })
    };
    (1..).map_while(case).collect()
}

/// Scans of the other frames of `gallop`, which share their vertex numbers with the first.
fn scans(frames: &[Mesh]) -> Vec<Case> {
    let case = |scan: shapeprint_samples::RangeScan| {
        let places = scan.sources.iter().map(|&v| frames[0].positions()[v as usize]).collect();
        Case { part: scan.mesh, places, partners: scan.sources }
    };
    scan_animation(&frames[1..], &ScanOptions::default()).unwrap().into_iter().map(case).collect()
}

fn disguised(shape: &Mesh, factor: f64, seed: u64) -> Transformed {
    let steps = [Transformation::Scale { factor }, Transformation::Rigid, Transformation::Renumber];
    transform(shape, &steps, seed).unwrap()
}

/// For each case, the mean geodesic error × 100, and the region's intersection over union.
fn scores(whole: &Mesh, cases: &[Case], setting: Setting) -> Vec<[f64; 2]> {
    let prepare = |shape: &Mesh, as_cloud: Setting| {
        let cloud = Mesh::point_cloud(shape.positions().to_vec()).unwrap();
        Matchable::new(if setting == as_cloud { &cloud } else { shape }).unwrap()
    };
    let moved = disguised(whole, 1.0, 100);
    let (target, ruler) =
        (prepare(&moved.mesh, Setting::WholeAsCloud), Ruler::new(&moved.mesh).unwrap());
    let score = |(number, case): (usize, &Case)| {
        let part = disguised(&case.part, 0.03 * 7_f64.powi(number as i32 % 4), number as u64);
        let share = (setting == Setting::SameScale).then(|| area_share(&case.part, whole).unwrap());
        let options = PartOptions { share, ..Default::default() };
        let found =
            prepare(&part.mesh, Setting::PartAsCloud).match_into(&target, &options).unwrap();

        let pairs = part.vertex_map.iter().zip(&case.partners);
        let truth = pairs.map(|(&from, &to)| [from, moved.vertex_map[to as usize]]);
        let truth: Vec<_> = truth.filter(|pair| (pair[0] as usize) < SCORED).collect();
        let errors = ruler.errors(&found.map, &truth).unwrap();
        assert_eq!(errors.matched(), 1.0);

        let image =
            Proximity::new(Mesh::new(case.places.clone(), case.part.triangles().to_vec()).unwrap());
        let (near, mut both, mut either) = (0.002 * whole.area().sqrt(), 0.0, 0.0);
        for ((point, area), &vertex) in
            whole.positions().iter().zip(whole.vertex_areas()).zip(&moved.vertex_map)
        {
            let (is_true, is_found) =
                (image.closest_within(point, near).is_some(), found.region[vertex as usize]);
            both += area * f64::from(is_true && is_found);
            either += area * f64::from(is_true || is_found);
        }
        [100.0 * errors.mean().unwrap(), both / either]
    };
    cases.par_iter().enumerate().map(score).collect()
}

fn mean(scores: &[[f64; 2]], column: usize) -> f64 {
    scores.iter().map(|score| score[column]).sum::<f64>() / scores.len() as f64
}

/// Prints a row of the table, and returns the mean error.
fn row(set: &str, setting: Setting, mut all: Vec<[f64; 2]>, held_out: &[[f64; 2]]) -> f64 {
    all.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (count, above) = (all.len(), all.iter().filter(|score| score[0] > 10.0).count());
    let (error, median, overlap) = (mean(&all, 0), all[count / 2][0], mean(&all, 1));
    let held_out = mean(held_out, 0);
    println!(
        "| {set} | {setting:?} | {count} | {error:.2} | {held_out:.2} | {median:.2} | {above} | {overlap:.2} |"
    );
    error
}

fn mean_error(set: &str, setting: Setting) -> f64 {
    let (mut all, mut held_out) = (Vec::new(), Vec::new());
    for class in CLASSES {
        let whole = read("partial", &format!("null/{class}"));
        let scores = scores(&whole, &published(set, class, &whole), setting);
        held_out.extend(scores.iter().filter(|_| !TUNED.contains(&class)));
        all.extend(scores);
    }
    row(set, setting, all, &held_out)
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn meshes() {
    let [cuts, holes] = ["cuts", "holes"].map(|set| mean_error(set, Setting::Meshes));
    assert!(cuts <= 7.0 && holes <= 10.0);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn known_scale() {
    let [cuts, holes] = ["cuts", "holes"].map(|set| mean_error(set, Setting::SameScale));
    assert!(cuts <= 7.0 && holes <= 10.0);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn clouds() {
    let errors =
        [Setting::PartAsCloud, Setting::WholeAsCloud].map(|setting| mean_error("cuts", setting));
    assert!(errors.iter().all(|&error| error <= 10.0));
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn range_scans() {
    let mut paths: Vec<_> =
        fs::read_dir(data("gallop")).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let frames: Vec<_> = paths.iter().map(|path| shapeprint_mesh_io::read(path).unwrap()).collect();
    let scores = scores(&frames[0], &scans(&frames), Setting::Meshes);
    assert!(row("scans", Setting::Meshes, scores.clone(), &scores) <= 10.0);
}
