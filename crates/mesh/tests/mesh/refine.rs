use approx::assert_relative_eq;
use shapeprint_mesh::{
    Defects, Edges, Mesh, Point, primitives::cube, refine, split_edges, subdivide,
};

use crate::{
    assert_refused,
    shapes::{assert_shaded, assert_u_equals_x, placed, shaded, tangle, textured},
};

fn longest_edge(mesh: &Mesh) -> f64 {
    let at = |v: u32| mesh.positions()[v as usize];
    Edges::new(mesh).ends().iter().map(|&[a, b]| (at(a) - at(b)).norm()).fold(0.0, f64::max)
}

#[test]
fn refining_a_plank_keeps_it_closed_and_meets_the_length() {
    let plank = cube(1).map_positions(|p| Point::new(10.0 * p.x, p.y, 0.1 * p.z)).unwrap();
    let fine = refine(&plank, 0.3, usize::MAX).unwrap();
    assert!(longest_edge(&fine) <= 0.3);
    assert_eq!(Defects::new(&fine), Defects::default());
    assert_eq!(fine.positions()[..8], *plank.positions());
    assert_relative_eq!(fine.area(), plank.area(), epsilon = 1e-9);
    assert_relative_eq!(fine.volume(), 1.0, epsilon = 1e-9);
}

#[test]
fn only_the_chosen_edges_are_halved_and_the_surface_stays_closed() {
    let block = cube(2);
    let is_chosen = |&[a, b]: &[u32; 2]| (a + b) % 3 != 0;
    let chosen = Edges::new(&block).ends().iter().filter(|ends| is_chosen(ends)).count();
    let split = split_edges(&block, is_chosen).unwrap();
    assert_eq!(split.positions().len(), block.positions().len() + chosen);
    assert!(
        !Edges::new(&split)
            .ends()
            .iter()
            .any(|ends| ends.iter().all(|&v| v < 26) && is_chosen(ends))
    );
    assert_eq!(Defects::new(&split), Defects::default());
    assert_relative_eq!(split.volume(), 1.0, epsilon = 1e-12);
}

#[test]
fn the_budget_holds_and_is_used() {
    let count = refine(&cube(1), 0.0, 5000).unwrap().triangles().len();
    assert!((1250..=5000).contains(&count));
    for mesh in (0..30).map(tangle) {
        let fine = refine(&mesh, 0.0, 1000).unwrap();
        assert!(fine.triangles().len() <= 1000);
        assert_relative_eq!(fine.area(), mesh.area(), epsilon = 1e-9);
    }
    assert_refused(refine(&cube(1), f64::NAN, 100), "edge length is NaN");
}

#[test]
fn refining_ends_at_the_resolution_of_the_coordinates() {
    let speck = placed(&cube(1), (1e-15, 1.0));
    assert!(refine(&speck, 0.0, usize::MAX).unwrap().triangles().len() < 100_000);
}

#[test]
fn colour_is_interpolated() {
    assert_eq!(subdivide(&cube(1)).unwrap().triangles().len(), 48);
    assert_shaded(&subdivide(&shaded(&cube(1))).unwrap(), 0.0);
    assert_u_equals_x(&refine(&textured(&cube(1)), 0.3, usize::MAX).unwrap());
}
