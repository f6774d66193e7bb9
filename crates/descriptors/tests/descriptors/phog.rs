//! PHOG's parts, and diagrams of functions on shapes.

use std::f64::consts::{FRAC_PI_2, PI};

use approx::assert_abs_diff_eq;
use nalgebra::Rotation3;
use ndarray::{Array1, Array2, Axis, array};
use shapeprint_descriptors::{Error, ShapeComplex, phog::*};
use shapeprint_mesh::{Mesh, Point, primitives};
use shapeprint_persistence::Sweep;
use shapeprint_vectors::Metric;

use crate::{
    assert_refused,
    shapes::{cloud, painted},
};

fn on(shape: &Mesh, values: impl IntoIterator<Item = f64>) -> Result<ShapeComplex, Error> {
    ShapeComplex::new(shape, Array1::from_iter(values).insert_axis(Axis(1)).view())
}

fn egg() -> Mesh {
    let stretch =
        |p: &Point| Point::new(3.0 * p.x, p.y * (1.0 + 0.3 * p.x), 0.6 * p.z + 0.3 * p.y * p.y);
    primitives::sphere(3).map_positions(stretch).unwrap()
}

#[test]
fn mutual_distances_on_a_plane_are_one_less_the_cosine() {
    let corners = [[0.0, 0.0], [2.0, 0.0], [2.5, 1.0], [0.0, 3.0]];
    let plane =
        Mesh::new(corners.map(|[x, y]| Point::new(x, y, 0.0)).to_vec(), vec![[0, 1, 2], [0, 3, 2]])
            .unwrap();
    let functions = Array2::from_shape_fn((4, 6), |(vertex, function)| {
        let [x, y] = corners[vertex];
        [x, (7.0 - x) * 1e-200, y, x + 3_f64.sqrt() * y, 1.0, 2.0][function]
    });
    let found = mutual_distances(&plane, functions.view()).unwrap();
    assert_eq!(found, found.t());
    let expected = array![0.0, 0.0, 1.0, 0.5, 1.0, 1.0];
    assert!((&found.row(0) - &expected).abs().sum() < 1e-5 && found[[4, 5]] < 1e-6, "{found}");
}

#[test]
fn the_mean_distance_on_a_unit_sphere_is_a_quarter_circle() {
    let ball = primitives::sphere(3);
    assert!(mean_geodesic(&ball).unwrap().iter().all(|mean| (mean / FRAC_PI_2 - 1.0).abs() < 0.05));
}

#[test]
fn each_path_across_a_border_pays_the_colour_weight() {
    let surface = Surface::new(&painted(&primitives::sphere(3), |p| p.z <= 0.01), 1280).unwrap();
    let pole = surface.mesh().positions().iter().position(|p| p.z < -0.98).unwrap();
    let at_pole = |weight| Hybrid::new(&surface, weight).unwrap().values[pole];
    assert_abs_diff_eq!(at_pole(0.0), FRAC_PI_2 / (4.0 * PI).sqrt(), epsilon = 0.02);
    // Where colour outweighs all else, the distance is the weight times the change of lightness.
    assert_abs_diff_eq!(at_pole(1000.0), 500.0, epsilon = 40.0);
    assert_refused(Hybrid::new(&surface, f64::NAN), "`colour_weight` is NaN");
}

#[test]
fn bands_are_counted_where_a_histogram_would_tie() {
    for bands in [2, 3] {
        let is_white = |p: &Point| ((1.0 + p.z).min(1.999) * f64::from(bands)) % 2.0 >= 1.0;
        let surface = Surface::new(&painted(&primitives::sphere(4), is_white), 5000).unwrap();
        let colour = Photometric::new(&surface).unwrap();
        assert_abs_diff_eq!(colour.tone[0], 50.0, epsilon = 3.0);
        for diagram in &colour.scales[0].channels[0] {
            assert_eq!(diagram.lifetimes().filter(|&life| life > 5.0).count(), bands as usize);
        }
    }
}

#[test]
fn the_parts_ignore_placement_and_units_and_see_what_they_should() {
    let spotted = painted(&egg(), |p| (3.0 * p.x).sin() * p.y <= 0.2);
    let turn = Rotation3::from_euler_angles(1.0, 2.0, 3.0);
    let moved = spotted.map_positions(|p| turn * p * 1e-4).unwrap();
    let ring = painted(&primitives::torus(20), |p| p.x <= 0.0);
    let shapes = [spotted, moved, painted(&egg(), |p| p.x <= 0.0), ring];
    let surfaces = shapes.map(|shape| Surface::new(&shape, 1200).unwrap());
    let gaps = |vectors: [Vec<f32>; 4]| {
        vectors.each_ref().map(|v| Metric::Manhattan.distance(&vectors[0], v))
    };

    let photometric = gaps(surfaces.each_ref().map(|s| Photometric::new(s).unwrap().vector()));
    let hybrid = gaps(surfaces.each_ref().map(|s| Hybrid::new(s, COLOUR_WEIGHT).unwrap().vector()));
    for [_, moved, repainted, _] in [photometric, hybrid] {
        assert!(moved < 0.1 * repainted, "{moved} {repainted}");
    }
    let geometric = surfaces.each_ref().map(|surface| Geometric::new(surface).unwrap());
    let chosen = Representatives::choose(&geometric.each_ref()).unwrap();
    // Each function that is kept gives ten lifetimes, and a distance to each other one.
    let length = |kept: usize| 10 * kept + kept * (kept - 1) / 2;
    let found = chosen.vector(&geometric[0]).len();
    assert!((2..FUNCTIONS / 2).any(|kept| length(kept) == found), "{chosen:?}");
    let [_, moved, repainted, ring] = gaps(geometric.each_ref().map(|shape| chosen.vector(shape)));
    assert!(repainted == 0.0 && moved < 0.1 * ring, "{moved} {ring}");
}

#[test]
fn a_shape_without_colour_has_a_geometric_part_only() {
    let plain = Surface::new(&egg(), 300).unwrap();
    assert!(matches!(Photometric::new(&plain), Err(Error::NoColour)));
    assert!(matches!(Hybrid::new(&plain, 1.0), Err(Error::NoColour)));
    let coloured = Surface::new(&painted(&egg(), |p| p.y > 0.0), 300).unwrap();
    assert_eq!(Geometric::new(&plain).unwrap(), Geometric::new(&coloured).unwrap());
    assert!(matches!(Surface::new(&cloud(&egg()), 300), Err(Error::NoSurface)));
}

#[test]
fn a_soup_has_the_diagram_of_its_surface_in_its_own_numbers() {
    let ring = primitives::torus(12);
    let mut corners = vec![Point::new(0.0, 0.0, -99.0)];
    corners.extend(ring.triangles().iter().flat_map(|triangle| ring.corners(triangle)));
    let numbers = (0..ring.triangles().len() as u32).map(|t| [3 * t + 1, 3 * t + 2, 3 * t + 3]);
    let soup = Mesh::new(corners, numbers.collect()).unwrap();
    let wave = |point: &Point| (5.0 * point.x).sin() + point.z;
    let [whole, found] = [&ring, &soup].map(|shape| {
        on(shape, shape.positions().iter().map(wave)).unwrap().diagram(0, Sweep::Sublevel).unwrap()
    });
    assert!(whole.points.len() > 1 && found.points == whole.points);
    for ([birth, _], (vertex, _)) in found.points.iter().zip(found.vertices) {
        assert_eq!(wave(&soup.positions()[vertex as usize]), *birth);
    }
}

#[test]
fn vertices_at_one_place_are_welded_only_if_their_values_agree() {
    // Two triangles touch at vertices 2 and 3, and vertex 6 is loose.
    let corners = [[-1, -1], [-1, 1], [0, 0], [0, 0], [1, -1], [1, 1], [9, 9]];
    let corners = corners.map(|[x, y]| Point::new(x.into(), y.into(), 0.0));
    let bow = Mesh::new(corners.to_vec(), vec![[0, 1, 2], [3, 4, 5]]).unwrap();
    let never = f64::INFINITY;
    let found = |left: f64, right: f64| {
        let shape = on(&bow, [0.0, 1.0, left, right, 2.0, 3.0, f64::NAN]).unwrap();
        (shape.diagram(0, Sweep::Sublevel).unwrap().points, shape.conflict)
    };
    assert_eq!(found(5.0 + 1e-7, 5.0), (vec![[0.0, never], [2.0, 5.0]], None));
    assert_eq!(found(never, never), (vec![[0.0, never], [2.0, never]], None));
    assert_eq!(found(5.0, 7.0), (vec![[0.0, never], [2.0, never]], Some([2, 3])));
    assert_eq!(found(never, -never), (vec![[-never, never], [0.0, never]], Some([3, 2])));

    let shape = on(&cloud(&bow), [4.0, 4.0, 3.0, 1.0, 4.0, 4.0, 4.0]).unwrap();
    let diagram = shape.diagram(0, Sweep::Superlevel).unwrap();
    assert_eq!((shape.originals.len(), diagram.points), (7, vec![[4.0, -never]]));
    assert_refused(shape.diagram(1, Sweep::Sublevel), "expected 2 columns, found 1");
}
