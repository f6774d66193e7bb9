//! Rigid alignment of the Princeton models, resampled and randomly posed.

use rayon::prelude::*;
use shapeprint_matching::{Deviation, RigidOptions, best_rigid_motion};
use shapeprint_mesh::{
    Alignable, Motion, Point, Size, Vector, icp, largest_deviation, primitives::cube,
};
use shapeprint_samples::{
    Transformation::{self, Cloud, Remesh, Renumber, Rigid},
    transform,
};

use crate::sets::{data, princeton_model};

const POINTS: Transformation = Cloud { points: 10_000 };
/// A symmetry leaves no point of any triangle farther from the model than this share of its radius.
/// A turn of one degree moves a point up to 17 times as far.
const SYMMETRY: f64 = 1e-3;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Verdict {
    Recovered,
    Symmetric,
    Missed,
}

/// Whether two motions differ by less than a degree, and by less at the centre than that moves the
/// model's farthest point.
fn agree(model: &Alignable, first: &Motion, second: &Motion) -> bool {
    let (degree, centre) = (1_f64.to_radians(), model.frame().centre);
    first.rotation.dot(&second.rotation) > 1.0 + 2.0 * degree.cos()
        && (first.apply(&centre) - second.apply(&centre)).norm() < degree * model.radius()
}

/// `left` is the pose followed by the alignment. ICP only proposes a symmetry; the Hausdorff
/// distance between the whole meshes decides whether it is one.
fn judge(model: &Alignable, left: &Motion) -> Verdict {
    if agree(model, left, &Motion::identity()) {
        return Verdict::Recovered;
    }
    let is_symmetry = |motion: &Motion| {
        agree(model, left, motion)
            && largest_deviation(model, model, motion) <= SYMMETRY * model.radius()
    };
    match is_symmetry(left) || is_symmetry(&icp(model, model, left, Size::Keep)) {
        true => Verdict::Symmetric,
        false => Verdict::Missed,
    }
}

/// Resamples a model and poses it at random, and aligns that with the model under `fixed`.
fn trial(id: u64, resampling: Transformation, fixed: &[Transformation]) -> Verdict {
    let mesh = shapeprint_mesh_io::read(princeton_model(id)).unwrap();
    let posed = transform(&mesh, &[resampling, Renumber, Rigid], 2 * id).unwrap();
    let fixed = transform(&mesh, fixed, 2 * id + 1).unwrap().mesh;
    let [model, moving, fixed] = [&mesh, &posed.mesh, &fixed].map(|m| Alignable::new(m).unwrap());
    let found = best_rigid_motion(&moving, &fixed, &RigidOptions::default());
    let pose = Motion {
        rotation: posed.matrix.fixed_view::<3, 3>(0, 0).into_owned(),
        scale: 1.0,
        translation: posed.matrix.fixed_view::<3, 1>(0, 3).into_owned(),
    };
    let translation = found.apply(&pose.translation.into()).coords;
    let left = Motion { rotation: found.rotation * pose.rotation, translation, ..found };
    let verdict = judge(&model, &left);
    if verdict == Verdict::Missed {
        let [own, truth] =
            [found, pose.inverse()].map(|m| Deviation::new(&moving, &fixed, &m).mean);
        let off = largest_deviation(&model, &model, &left) / model.radius();
        let (triangles, ratio) = (mesh.triangles().len(), own / truth);
        println!(
            "m{id}, {triangles} triangles: {off:.4} of the radius off, {ratio:.3} of the true pose's gap"
        );
    }
    verdict
}

/// The share of the test split that is aligned up to symmetry.
fn success(resampling: Transformation, fixed: &[Transformation]) -> f64 {
    let classes = std::fs::read_to_string(data("psb").join("classification/v1/base/test.cla"));
    let models: Vec<u64> =
        classes.unwrap().lines().filter_map(|line| line.trim().parse().ok()).collect();
    assert_eq!(models.len(), 907);
    let verdicts: Vec<_> = models.par_iter().map(|&id| trial(id, resampling, fixed)).collect();
    let count = |kind| verdicts.iter().filter(|&&verdict| verdict == kind).count();
    let (recovered, symmetric) = (count(Verdict::Recovered), count(Verdict::Symmetric));
    println!("{resampling:?} on {fixed:?}: {recovered} recovered, {symmetric} up to symmetry");
    (recovered + symmetric) as f64 / models.len() as f64
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn points_are_aligned_with_their_model() {
    assert!(success(POINTS, &[]) >= 0.99);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn coarser_meshes_are_aligned_with_their_model() {
    assert!(success(Remesh { ratio: 0.5 }, &[]) >= 0.99);
}

/// Short of 99%: the gaps between points hide small features. This guards the rate that is reached.
#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn points_are_aligned_with_other_points() {
    assert!(success(POINTS, &[POINTS]) >= 0.985);
}

#[test]
fn only_true_symmetries_are_forgiven() {
    let turn = |degrees: f64| {
        let rotation = nalgebra::Rotation3::new(Vector::z() * degrees.to_radians()).into_inner();
        Motion { rotation, ..Motion::identity() }
    };
    let centre = cube(1).bounds().unwrap().centre();
    let brick = |width: f64| {
        let stretch = |p: &Point| (p - centre).component_mul(&Vector::new(width, 1.0, 3.0)).into();
        Alignable::new(&cube(1).map_positions(stretch).unwrap()).unwrap()
    };
    let verdicts =
        |model: &Alignable| [0.9, 1.1, 90.9, 91.1].map(|angle| judge(model, &turn(angle)));
    use Verdict::{Missed, Recovered, Symmetric};
    assert_eq!(verdicts(&brick(1.0)), [Recovered, Missed, Symmetric, Missed]);
    assert_eq!(verdicts(&brick(1.01)), [Recovered, Missed, Missed, Missed]);
}
