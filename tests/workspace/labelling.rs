//! Co-alignment and fine-grained labels are as accurate as the docs say.

use std::{
    collections::HashSet,
    f64::consts::{PI, TAU},
    path::Path,
    time::Instant,
};

use anyhow::Result;
use nalgebra::{DMatrix, UnitQuaternion};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_collection::{CoAlignOptions, Labeller, Sampled, Viewed, co_align, label};
use shapeprint_descriptors::{
    global::shd,
    views::{ViewBasis, ViewHistograms, view_distance, view_invariants},
};
use shapeprint_eval::Labels;
use shapeprint_mesh::Vector;
use shapeprint_samples::{FurnitureKind, FurnitureOptions, Placement, furniture};

use crate::sets::{data, files, princeton_model};

const DRAWS: u64 = 40;

fn any_rotation(random: &mut Pcg64) -> UnitQuaternion<f64> {
    let mut vectors = std::iter::repeat_with(|| {
        nalgebra::Vector4::from_fn(|_, _| random.random_range(-1.0..1.0))
    });
    UnitQuaternion::from_quaternion(vectors.find(|v| v.norm() < 1.0).unwrap().into())
}

/// A quarter of each class, as shape and class. The first `wrong` share of them get another class.
fn draw(truth: &[usize], wrong: f64, seed: u64) -> Vec<(usize, usize)> {
    let (classes, random) = (truth.iter().max().unwrap() + 1, &mut Pcg64::seed_from_u64(seed));
    let mut given = Vec::new();
    for class in 0..classes {
        let mut members: Vec<_> = (0..truth.len()).filter(|&n| truth[n] == class).collect();
        members.shuffle(random);
        given.extend(members[..(members.len() + 2) / 4].iter().map(|&shape| (shape, class)));
    }
    given.shuffle(random);
    let spoiled = (wrong * given.len() as f64).round() as usize;
    for (_, class) in &mut given[..spoiled] {
        *class = (*class + random.random_range(1..classes)) % classes;
    }
    given
}

/// The mean percentage of the unlabelled shapes that are classed rightly.
fn accuracy(
    truth: &[usize],
    wrong: f64,
    mut classify: impl FnMut(&[(usize, usize)]) -> Vec<usize>,
) -> f64 {
    let of_draw = |seed| {
        let given = draw(truth, wrong, seed);
        let found = classify(&given);
        let unlabelled = (0..truth.len()).filter(|n| given.iter().all(|label| label.0 != *n));
        unlabelled.filter(|&n| found[n] == truth[n]).count() as f64
            / (truth.len() - given.len()) as f64
    };
    100.0 * (0..DRAWS).map(of_draw).sum::<f64>() / DRAWS as f64
}

/// Ridge regression of each class against the rest, with the penalty that scores best in hindsight.
fn linear_accuracy(descriptors: &[Vec<f32>], truth: &[usize], wrong: f64) -> f64 {
    let rows =
        DMatrix::from_fn(truth.len(), descriptors[0].len(), |n, k| f64::from(descriptors[n][k]));
    let centred =
        DMatrix::from_fn(rows.nrows(), rows.ncols(), |n, k| rows[(n, k)] - rows.column(k).mean());
    let gram = &centred * centred.transpose();
    // The added constant is the intercept.
    let (gram, classes) =
        ((&gram / gram.diagonal().mean()).add_scalar(1.0), truth.iter().max().unwrap() + 1);
    let with_penalty = |penalty: f64| {
        accuracy(truth, wrong, |given| {
            let (shapes, count) =
                (given.iter().map(|label| label.0).collect::<Vec<_>>(), given.len());
            let targets =
                DMatrix::from_fn(count, classes, |n, class| f64::from(given[n].1 == class));
            let columns = gram.select_columns(&shapes);
            let matrix = columns.select_rows(&shapes) + DMatrix::identity(count, count) * penalty;
            let scores = columns * matrix.cholesky().unwrap().solve(&targets);
            scores.row_iter().map(|row| row.transpose().imax()).collect()
        })
    };
    [0.01, 0.1, 0.3, 1.0, 3.0, 10.0].map(with_penalty).into_iter().fold(0.0, f64::max)
}

/// Prints a row for clean and for noisy labels, and returns our accuracy and the linear ones'.
fn measure(group: &str, classes: &[&str]) -> Result<[[f64; 3]; 2]> {
    let (mut meshes, mut truth, random) = (Vec::new(), Vec::new(), &mut Pcg64::seed_from_u64(0));
    for entry in Labels::read(data("psb/classification/v1/base/test.cla"))?.entries() {
        if let Some(class) = classes.iter().position(|&class| class == entry.class) {
            let mesh = shapeprint_mesh_io::read(princeton_model(entry.name.parse()?))?;
            let (turn, scale) = (any_rotation(random), 10_f64.powf(random.random_range(-2.0..2.0)));
            meshes.push(mesh.map_positions(|point| turn * point * scale)?);
            truth.push(class);
        }
    }
    let shapes = meshes.par_iter().map(Viewed::new).collect::<Result<Vec<_>, _>>()?;
    let labeller = Labeller::new(&shapes, &co_align(&shapes, &Default::default())?)?;
    let harmonics = meshes.par_iter().map(|mesh| shd(mesh, &Default::default()));
    let harmonics = harmonics.collect::<Result<Vec<_>, _>>()?;
    let views = meshes.par_iter().map(ViewHistograms::new).collect::<Result<Vec<_>, _>>()?;
    let basis = ViewBasis::fit(&views.iter().collect::<Vec<_>>());
    let views = views.iter().map(|views| basis.signature(views)).collect::<Result<Vec<_>, _>>()?;
    let invariants: Vec<_> = views.iter().map(|views| view_invariants(views).remove(0)).collect();

    Ok([0.0, 0.2].map(|wrong| {
        let (mut flagged, mut caught, mut spoiled) = (0, 0, 0);
        let ours = accuracy(&truth, wrong, |given| {
            let named: Vec<_> = given.iter().map(|&(shape, class)| (shape, classes[class])).collect();
            let found = labeller.label(&named).unwrap();
            let name = |class: usize| found.classes[class].name.as_str();
            flagged += found.suspects.len();
            caught += found.suspects.iter().filter(|s| name(s.given.class) != classes[truth[s.shape]]).count();
            spoiled += given.iter().filter(|&&(shape, class)| class != truth[shape]).count();
            let number = |class| classes.iter().position(|&known| known == name(class)).unwrap();
            found.assigned.iter().map(|assigned| number(assigned[0].class)).collect()
        });
        let nearest = accuracy(&truth, wrong, |given| {
            let class = |query: &Vec<f32>| {
                let distances = given.iter().map(|&(n, class)| (view_distance(query, &views[n]), class));
                distances.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
            };
            views.iter().map(class).collect()
        });
        let [on_shd, on_views] = [&harmonics, &invariants].map(|d| linear_accuracy(d, &truth, wrong));
        println!(
            "{} {group}, {wrong} wrong: {ours:.1}; nearest by views {nearest:.1}; linear on shd \
             {on_shd:.1}, on views {on_views:.1}; {flagged} flagged, {caught} rightly, of {spoiled}",
            truth.len()
        );
        [ours, on_shd, on_views]
    }))
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn the_princeton_groups_are_labelled_from_a_quarter() -> Result<()> {
    let aircraft =
        ["biplane", "commercial", "fighter_jet", "glider", "stealth_bomber", "helicopter"];
    let [[clean, ..], [noisy, on_shd, _]] = measure("aircraft", &aircraft)?;
    measure("seats", &["bench", "dining_chair", "desk_chair"])?;
    measure("cars", &["race_car", "sedan", "jeep", "monster_truck", "semi"])?;
    assert!(clean >= 93.0);
    assert!(100.0 - noisy <= 0.5 * (100.0 - on_shd));
    Ok(())
}

/// The benchmark marks seat, back and base, and a stool has only two of those.
fn has_back(file: &Path) -> Result<bool> {
    let parts = std::fs::read_to_string(file.with_extension("eseg"))?;
    Ok(parts.split_whitespace().collect::<HashSet<_>>().len() == 3)
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn turned_chairs_are_aligned_again() -> Result<()> {
    let files = files("coseg/chairs", "obj")?;
    let chairs = files.iter().map(shapeprint_mesh_io::read).collect::<Result<Vec<_>, _>>()?;
    let backs = files.iter().map(|file| has_back(file)).collect::<Result<Vec<_>>>()?;
    let random = &mut Pcg64::seed_from_u64(0);
    let turns: Vec<_> = (chairs.iter())
        .map(|_| UnitQuaternion::new(Vector::y() * random.random_range(0.0..TAU)))
        .collect();
    let turned =
        chairs.par_iter().zip(&turns).map(|(chair, turn)| chair.map_positions(|p| turn * p));
    let shapes = turned.map(|chair| Ok(Sampled::new(&chair?)?)).collect::<Result<Vec<_>>>()?;

    for up in [None, Some(Vector::y())] {
        let placements = co_align(&shapes, &CoAlignOptions { up })?;
        let found: Vec<_> = placements
            .iter()
            .zip(&turns)
            .map(|(p, turn)| p.similarity.isometry.rotation * turn)
            .collect();
        let is_near =
            |a: &UnitQuaternion<f64>, b: &UnitQuaternion<f64>| a.angle_to(b) <= 15_f64.to_radians();
        let usual =
            found.iter().max_by_key(|a| found.iter().filter(|b| is_near(a, b)).count()).unwrap();
        let percent = |chairs: &[usize]| {
            let aligned = chairs.iter().filter(|&&chair| is_near(usual, &found[chair]));
            100.0 * aligned.count() as f64 / chairs.len() as f64
        };
        let all: Vec<_> = (0..found.len()).collect();
        let backed: Vec<_> = all.iter().copied().filter(|&chair| backs[chair]).collect();
        let (of_all, of_backed) = (percent(&all), percent(&backed));
        let reversed = usual * UnitQuaternion::new(Vector::y() * PI);
        let backwards = all.iter().filter(|&&n| !backs[n] && is_near(&reversed, &found[n])).count();
        let either_way = of_all + 100.0 * backwards as f64 / all.len() as f64;
        println!(
            "up {up:?}: {of_all:.1}% within 15°, {of_backed:.1}% of {} with a back, \
             {either_way:.1}% if stools may face backwards",
            backed.len()
        );
        assert!(of_all >= if up.is_some() { 95.0 } else { 93.0 });
        assert!(of_backed >= 99.0 && either_way >= 97.5);
    }
    Ok(())
}

#[test]
#[ignore = "takes a minute"]
fn generated_chairs_get_several_labels_at_any_size() -> Result<()> {
    for (count, least_of_extras) in [(585, 0.83), (5850, 0.97)] {
        let (kinds, placement) = (vec![FurnitureKind::Chair], Placement::Arbitrary);
        let chairs = furniture(&FurnitureOptions { kinds, count, placement, seed: 1 })?;
        let truth: Vec<Vec<_>> =
            chairs.iter().map(|c| c.extras.iter().copied().chain([c.subclass]).collect()).collect();
        let mut order: Vec<_> = (0..count).collect();
        order.shuffle(&mut Pcg64::seed_from_u64(0));
        let (labelled, unlabelled) = order.split_at(count / 10);
        let given: Vec<_> =
            labelled.iter().flat_map(|&n| truth[n].iter().map(move |c| (n, c))).collect();

        let start = Instant::now();
        let shapes =
            chairs.par_iter().map(|c| Viewed::new(&c.mesh)).collect::<Result<Vec<_>, _>>()?;
        let found = label(&shapes, &given, &Default::default())?;
        print!("{count} chairs in {:.1?}:", start.elapsed());
        for (number, class) in found.classes.iter().enumerate() {
            let is_right = |&&n: &&usize| {
                found.assigned[n].iter().any(|a| a.class == number)
                    == truth[n].contains(&&*class.name)
            };
            let share = unlabelled.iter().filter(is_right).count() as f64 / unlabelled.len() as f64;
            print!(" {} {:.1}", class.name, 100.0 * share);
            let is_subclass = chairs.iter().any(|chair| chair.subclass == class.name);
            assert!(share > if is_subclass { 0.98 } else { least_of_extras });
        }
        println!();
    }
    Ok(())
}
