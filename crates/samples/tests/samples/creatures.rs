//! Creatures, their poses, and collections of them.

use approx::assert_relative_eq;
use shapeprint_mesh::{Components, Defects, Mesh, RayCaster};
use shapeprint_samples::{
    CollectionOptions, Creature, CreatureOptions, Placement, Proportions, Species, collection,
};

use crate::assert_refused;

fn side_lengths(mesh: &Mesh) -> impl Iterator<Item = f64> {
    mesh.triangles().iter().flat_map(|triangle| {
        let [a, b, c] = mesh.corners(triangle);
        [(b - a).norm(), (c - b).norm(), (a - c).norm()]
    })
}

#[test]
fn every_sample_is_one_closed_outward_surface_without_handles() {
    for (variation, vertices) in [(0.05, 2000), (0.3, 2000), (0.3, 1000)] {
        let options = CollectionOptions { poses: 8, variation, vertices, ..Default::default() };
        for sample in collection(&options).unwrap() {
            let (mesh, name) = (&sample.mesh, &sample.name);
            assert_eq!(Defects::new(mesh), Defects::default(), "{name}");
            assert_eq!(Components::new(mesh).count, 1, "{name}");
            assert_eq!(mesh.triangles().len(), 2 * mesh.positions().len() - 4, "{name}");
            assert!(mesh.volume() > 0.0, "{name}");
            let ratio = mesh.positions().len() as f64 / vertices as f64;
            assert!((0.75..1.5).contains(&ratio), "{name}: {ratio}");
        }
    }
}

#[test]
fn poses_move_far_but_hardly_stretch() {
    for &species in Species::ALL {
        let creature = Creature::new(species, &CreatureOptions::default()).unwrap();
        let rest = creature.rest();
        for seed in 0..6 {
            let (pose, other) = (creature.pose(seed), creature.pose(seed + 1));
            assert_eq!(pose.triangles(), rest.triangles());
            let strains =
                side_lengths(&pose).zip(side_lengths(rest)).map(|(a, b)| (a / b).ln().abs());
            let strain = strains.sum::<f64>() / (3 * rest.triangles().len()) as f64;
            assert!(strain < 0.06, "{species:?}: {strain}");
            assert_relative_eq!(pose.area(), rest.area(), max_relative = 0.04);
            let moves = pose.positions().iter().zip(other.positions()).map(|(a, b)| (a - b).norm());
            assert!(moves.fold(0.0, f64::max) > 0.2 * rest.radius(), "{species:?}");
        }
    }
}

#[test]
fn limbs_do_not_pass_through_each_other() {
    for sample in collection(&CollectionOptions::default()).unwrap() {
        // From a buried triangle, the way out leads through the back of another.
        let (mesh, rays) = (&sample.mesh, RayCaster::new(&sample.mesh));
        let buried = mesh.triangles().iter().filter(|triangle| {
            let ([a, b, c], normal) =
                (mesh.corners(triangle), mesh.area_vector(triangle).normalize());
            let hit = rays.cast(&(a + (b - a + (c - a)) / 3.0), &normal, 1e-4);
            hit.is_some_and(|hit| {
                mesh.area_vector(&mesh.triangles()[hit.triangle as usize]).dot(&normal) > 0.0
            })
        });
        // A few fold into the crease of a bent joint.
        let share = buried.count() as f64 / mesh.triangles().len() as f64;
        assert!(share < 0.01, "{}: {share}", sample.name);
    }
}

#[test]
fn a_seed_fixes_each_sample_whatever_else_is_asked_for() {
    let options = CollectionOptions { poses: 1, ..Default::default() };
    let few = collection(&options).unwrap();
    let more = collection(&CollectionOptions { poses: 2, ..options }).unwrap();
    let moved =
        collection(&CollectionOptions { placement: Placement::Arbitrary, ..options }).unwrap();
    let reseeded = collection(&CollectionOptions { seed: 1, ..options }).unwrap();
    for (number, sample) in few.iter().enumerate() {
        assert!(*sample == more[2 * number] && *sample != reseeded[number]);
        let (mesh, moved) = (&sample.mesh, &moved[number].mesh);
        let scale = moved.radius() / mesh.radius();
        assert!((scale - 1.0).abs() > 1e-3);
        assert_relative_eq!(moved.area(), mesh.area() * scale.powi(2), max_relative = 1e-10);
        assert_relative_eq!(moved.volume(), mesh.volume() * scale.powi(3), max_relative = 1e-10);
    }
}

#[test]
fn proportions_change_the_figure() {
    let extent = |proportions| {
        let options = CreatureOptions { proportions, ..Default::default() };
        Creature::new(Species::Human, &options).unwrap().rest().bounds().unwrap().extent()
    };
    let normal = extent(Proportions::default());
    let lanky = extent(Proportions { limb_length: 1.4, ..Default::default() });
    let tall = extent(Proportions { trunk_length: 1.4, ..Default::default() });
    assert!(lanky.x > 1.2 * normal.x && lanky.y > 1.1 * normal.y);
    assert!(tall.y > 1.05 * normal.y && tall.x < 1.1 * normal.x);
}

#[test]
fn options_out_of_range_are_refused() {
    let message = |options| collection(&options).unwrap_err().to_string();
    let usual = CollectionOptions::default();
    assert_eq!(
        message(CollectionOptions { poses: 0, ..usual }),
        "poses is 0, but must be from 1 to 100000"
    );
    assert!(message(CollectionOptions { variation: f64::NAN, ..usual }).starts_with("variation"));
    assert!(message(CollectionOptions { vertices: usize::MAX, ..usual }).starts_with("vertices"));
    let proportions = Proportions { head_size: 0.0, ..Default::default() };
    let headless = Creature::new(Species::Cat, &CreatureOptions { proportions, vertices: 2000 });
    assert_refused(headless, "head_size is 0");
}
