use shapeprint_distinction::{Basis, Descriptor, RegionOptions, Regions, Signature, Sites};
use shapeprint_mesh::{Mesh, Point, primitives, sample_surface};

use crate::{DESCRIBED, OPTIONS, assert_refused, moved, shape, signature};

fn mean_gap(a: &Signature, b: &Signature) -> f32 {
    let gaps = a.region_distances(b);
    gaps.iter().sum::<f32>() / gaps.len() as f32
}

#[test]
fn descriptors_ignore_motion_mirroring_and_units() {
    let mirrored = shape(1).map_positions(|p| Point::new(p.x, p.y, -p.z)).unwrap();
    for scale in [1e-8, 1e8] {
        assert!(mean_gap(&signature(&moved(&mirrored, scale)), &DESCRIBED.1[1]) < 0.05);
    }
}

#[test]
fn a_renumbered_copy_and_a_cloud_are_nearer_than_another_class() {
    let (ring, other) = (shape(1), mean_gap(&DESCRIBED.1[1], &DESCRIBED.1[2]));
    let rewound = ring.triangles().iter().rev().map(|&[a, b, c]| [b, a, c]).collect();
    let points = sample_surface(&ring, 8000, 3).unwrap().iter().map(|s| s.position).collect();
    for copy in [Mesh::new(ring.positions().to_vec(), rewound), Mesh::point_cloud(points)] {
        assert!(mean_gap(&DESCRIBED.1[1], &signature(&copy.unwrap())) < 0.9 * other);
    }
}

#[test]
fn shells_on_a_sphere_follow_archimedes() {
    // The area within a distance d of a point of any sphere is π d², so shell i holds a share of i.
    let options = RegionOptions { descriptor: Descriptor::Shells, ..OPTIONS };
    let rows = Regions::new(&primitives::sphere(4), &options).unwrap().descriptors(2);
    let shares = rows.mapv(|root| root * root).mean_axis(ndarray::Axis(0)).unwrap();
    for (share, shell) in shares.iter().zip(1..).skip(3) {
        assert!((share * 136.0 / shell as f32 - 1.0).abs() < 0.1, "shell {shell}: {share}");
    }
}

#[test]
fn signatures_survive_storing_and_damage_is_refused() {
    let numbers = DESCRIBED.1[2].to_numbers();
    assert_eq!(Signature::from_numbers(&numbers).unwrap(), DESCRIBED.1[2]);
    assert_refused(Signature::from_numbers(&numbers[..500]), "damaged");
    assert_refused(Signature::from_numbers(&[]), "damaged");
}

#[test]
fn degenerate_shapes_give_a_signature_or_an_error() {
    let points =
        |count| (0..count).map(|i| Point::new(f64::from(i), f64::from(i / 2), 0.0)).collect();
    for shape in [Mesh::point_cloud(points(2)), Mesh::new(points(3), vec![[0, 1, 2]])] {
        let regions = Regions::new(&shape.unwrap(), &OPTIONS).unwrap();
        let numbers = Basis::fit(&[&regions]).unwrap().signature(&regions).unwrap().to_numbers();
        assert!(numbers.iter().all(|number| number.is_finite()));
    }
    assert_refused(Regions::new(&Mesh::point_cloud(points(1)).unwrap(), &OPTIONS), "no extent");
    assert_refused(
        Regions::new(&shape(0), &RegionOptions { sites: Sites::Surface(0), ..OPTIONS }),
        "`sites` is 0",
    );
    let shells = RegionOptions { descriptor: Descriptor::Shells, ..OPTIONS };
    assert_refused(
        DESCRIBED.0.signature(&Regions::new(&shape(0), &shells).unwrap()),
        "numbers in a descriptor",
    );
    assert_refused(Basis::fit(&[]), "no shapes");
}
