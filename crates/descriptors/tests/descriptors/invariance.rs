//! What each local descriptor ignores, and what it does not.

use nalgebra::Rotation3;
use ndarray::{Array2, Axis, s};
use shapeprint_descriptors::{local::*, *};
use shapeprint_mesh::{Mesh, Point, Vector, primitives};

use crate::shapes::{cloud, egg, painted, prepare, roofed};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Principal,
    Gaussian,
    Spin,
    Context,
    Intrinsic,
    Hks,
    ScaleInvariant,
    Wks,
    Colour,
    Volumetric,
}
use Kind::*;

const KINDS: [Kind; 10] =
    [Principal, Gaussian, Spin, Context, Intrinsic, Hks, ScaleInvariant, Wks, Colour, Volumetric];

fn describe(kind: Kind, mesh: &Mesh, units: Units) -> Array2<f64> {
    let shape = prepare(mesh, 30);
    let modes = || shape.modes().unwrap();
    let heat = HksOptions { times: Times::Explicit(vec![0.02, 0.04]), units, ..Default::default() };
    let bends = || curvatures(&shape, &CurvatureOptions { units, ..Default::default() }).unwrap();
    let invariant = || {
        let options = ScaleInvariantOptions { units, ..Default::default() };
        scale_invariant_hks(modes(), &options).unwrap().values
    };
    match kind {
        Principal => bends().values.slice_move(s![.., ..3]),
        Gaussian => bends().values.slice_move(s![.., 3..]),
        Spin => {
            spin_images(&shape, &SpinImageOptions { units, ..Default::default() }).unwrap().values
        }
        Context => {
            shape_contexts(&shape, &ShapeContextOptions { units, ..Default::default() })
                .unwrap()
                .values
        }
        Intrinsic => {
            let options = IntrinsicContextOptions { units, ..Default::default() };
            let fields =
                hks(modes(), &HksOptions { units: Units::UnitArea, ..heat }).unwrap().values;
            intrinsic_shape_contexts(&shape, fields.view(), &options).unwrap().values
        }
        Hks => hks(modes(), &heat).unwrap().values,
        ScaleInvariant => invariant(),
        Wks => wks(modes(), &WksOptions { units, ..Default::default() }).unwrap().values,
        Colour => {
            colour_hks(&shape, &ColourHksOptions { heat, ..Default::default() })
                .unwrap()
                .heat
                .values
        }
        Volumetric => {
            volumetric_hks(&shape, &VolumetricHksOptions { cells: 400, heat }).unwrap().heat.values
        }
    }
}

/// The mean difference over the mean magnitude.
fn change(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    (a - b).abs().sum() / a.abs().sum()
}

fn lumpy_egg() -> Mesh {
    egg(3)
        .map_positions(|p| p + Vector::new(0.1 * p.y * p.z, 0.2 * p.z * p.z, 0.05 * p.x * p.x))
        .unwrap()
}

fn paint(mesh: &Mesh) -> Mesh {
    painted(mesh, |p| p.x + p.y > 0.83)
}

#[test]
fn none_depends_on_placement_mirroring_winding_numbering_or_units() {
    let motion = |p: &Point| {
        let turned = Rotation3::from_euler_angles(2.0, -0.4, 1.0) * Point::new(-p.x, p.y, p.z);
        (turned + Vector::new(30.0, 0.0, -7.0)) * 1e-6
    };
    for shape in [lumpy_egg(), cloud(&lumpy_egg())] {
        let last = shape.positions().len() as u32 - 1;
        let triangles = shape.triangles().iter().rev().map(|t| t.map(|vertex| last - vertex));
        let backwards =
            Mesh::new(shape.positions().iter().rev().copied().collect(), triangles.collect());
        let copy = paint(&backwards.unwrap()).map_positions(motion).unwrap();
        for kind in KINDS.into_iter().filter(|&kind| kind != Volumetric || !shape.is_point_cloud())
        {
            let mut found = describe(kind, &copy, Units::UnitArea);
            found.invert_axis(Axis(0));
            let change = change(&describe(kind, &paint(&shape), Units::UnitArea), &found);
            // A mirror image of a solid falls differently on the voxels.
            assert!(change < if kind == Volumetric { 0.01 } else { 1e-4 }, "{kind:?}: {change}");
        }
    }
}

#[test]
fn in_file_units_only_the_scale_invariant_hks_ignores_scale() {
    let [small, large] =
        [0.25, 0.5].map(|scale| paint(&lumpy_egg()).map_positions(|p| p * scale).unwrap());
    for kind in KINDS {
        let change =
            change(&describe(kind, &small, Units::File), &describe(kind, &large, Units::File));
        assert!(
            if kind == ScaleInvariant { change < 1e-6 } else { change > 0.02 },
            "{kind:?}: {change}"
        );
    }
}

#[test]
fn only_the_intrinsic_ones_ignore_a_fold() {
    let [peaked, dented] = [0.5, -0.5].map(|height| paint(&roofed(height)));
    for kind in KINDS {
        let [a, b] = [&peaked, &dented].map(|shape| describe(kind, shape, Units::UnitArea));
        let (change, sees_space) =
            (change(&a, &b), [Principal, Spin, Context, Volumetric].contains(&kind));
        assert!(if sees_space { change > 0.05 } else { change < 2e-3 }, "{kind:?}: {change}");
    }
}

#[test]
fn volumetric_hks_ignores_a_bend_that_keeps_the_solid() {
    let bar = primitives::cube(12)
        .map_positions(|p| Point::new(3.0 * p.x, 0.4 * p.y - 0.2, 0.3 * p.z))
        .unwrap();
    let bend = |p: &Point| {
        Point::new((2.0 + p.y) * (p.x / 2.0).sin(), (2.0 + p.y) * (p.x / 2.0).cos(), p.z)
    };
    let [straight, bent] = [&bar, &bar.map_positions(bend).unwrap()]
        .map(|shape| describe(Volumetric, shape, Units::UnitArea));
    assert!(change(&straight, &bent) < 0.06, "{}", change(&straight, &bent));
}

#[test]
fn a_change_of_topology_stays_local() {
    // A thick ring with a narrow gap, and the same with one vertex of each end fused.
    let bend = |p: &Point| {
        let (angle, reach) = (6.1 * p.x, 1.0 + 0.5 * p.y);
        Point::new(reach * angle.cos(), reach * angle.sin(), (0.4 + 0.1 * p.x) * p.z)
    };
    let bar = shapeprint_mesh::refine(
        &primitives::cube(6).map_positions(|p| Point::new(16.0 * p.x, p.y, p.z)).unwrap(),
        0.7,
        5000,
    );
    let open =
        paint(&bar.unwrap().map_positions(|p| bend(&Point::new(p.x / 16.0, p.y, p.z))).unwrap());
    let ends = [0.0, 1.0].map(|x| bend(&Point::new(x, 0.5, 0.5)));
    let joint = ends[0].lerp(&ends[1], 0.5);
    let is_end = |p: &Point| ends.iter().any(|end| (end - p).norm() < 1e-9);
    let fused = open.map_positions(|p| if is_end(p) { joint } else { *p }).unwrap();
    let shape = prepare(&fused, 1);
    assert_eq!(shape.mesh().positions().len() + 1, open.positions().len());

    let vertices_where = |is_wanted: fn(f64) -> bool| -> Vec<usize> {
        (0..open.positions().len())
            .filter(|&v| is_wanted((open.positions()[v] - joint).norm()))
            .collect()
    };
    let (near, far) = (vertices_where(|gap| gap < 0.3), vertices_where(|gap| gap > 2.2));
    for kind in KINDS {
        let before = describe(kind, &open, Units::UnitArea);
        let after = shape.to_original(describe(kind, &fused, Units::UnitArea).view()).unwrap();
        let [near, far] = [&near, &far]
            .map(|rows| change(&before.select(Axis(0), rows), &after.select(Axis(0), rows)));
        // These two reach to the lowest eigenvalues, which the whole shape decides.
        let is_global = [ScaleInvariant, Wks].contains(&kind);
        assert!(
            if is_global { far > 0.01 } else { far < 0.05 && far < near },
            "{kind:?}: {near}, {far}"
        );
    }
}

#[test]
fn threads_do_not_change_the_result() {
    let shape = paint(&lumpy_egg());
    for kind in [Spin, Context, Intrinsic] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| describe(kind, &shape, Units::UnitArea))
        });
        assert_eq!(one, three, "{kind:?}");
    }
}
