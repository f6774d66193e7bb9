//! `PointMap`, and the scores of a `Ruler`.

use approx::assert_relative_eq;
use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_matching::{Error, PointMap, Ruler};
use shapeprint_mesh::{Mesh, Point, primitives};

#[test]
fn a_map_survives_its_file_and_composes() {
    let map = PointMap::new(vec![Some(2), None, Some(0)], 3).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    map.write(&file).unwrap();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "2\n-1\n0\n");
    assert_eq!(PointMap::read(file.path(), [3, 3]).unwrap(), map);
    let message = PointMap::read(file.path(), [4, 3]).unwrap_err().to_string();
    assert!(message.contains("3 entries"), "{message}");
    assert_eq!(map.then(&map).unwrap().targets(), [Some(0), None, Some(2)]);
    assert_eq!(map.pull_back(&['a', 'b', 'c']).unwrap(), [Some('c'), None, Some('a')]);
    assert!(matches!(PointMap::new(vec![Some(3)], 3), Err(Error::NoSuchVertex { vertex: 3, .. })));
    let message = map.with_confidence(vec![0.0, f32::NAN, 1.0]).unwrap_err().to_string();
    assert!(message.contains("is NaN"), "{message}");
}

fn two_triangles() -> Mesh {
    let corners = |z| [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|[x, y]| Point::new(x, y, z));
    Mesh::new([corners(0.0), corners(0.1)].concat(), vec![[0, 1, 2], [3, 4, 5]]).unwrap()
}

#[test]
fn a_reversed_map_prefers_confident_sources_and_fills_only_along_the_surface() {
    let map = PointMap::new(vec![Some(0), Some(0)], 6).unwrap();
    let reversed = map.with_confidence(vec![0.2, 0.9]).unwrap().reversed(&two_triangles()).unwrap();
    assert_eq!(reversed.targets(), [Some(1), Some(1), Some(1), None, None, None]);
}

#[test]
fn a_reversed_map_fills_gaps_but_not_what_a_part_leaves_out() {
    let ball = primitives::sphere(5).map_positions(|point| point * 1e-3).unwrap();
    let height = |vertex: usize| 1e3 * ball.positions()[vertex].z;
    let count = ball.positions().len();
    let reversed = |is_reached: &dyn Fn(usize) -> bool| {
        let images = (0..count).filter(|&v| is_reached(v)).map(|v| Some(v as u32)).collect();
        PointMap::new(images, count).unwrap().reversed(&ball).unwrap()
    };
    let cap = reversed(&|vertex| height(vertex) > 0.5 && vertex % 3 > 0);
    for (vertex, source) in cap.targets().iter().enumerate() {
        assert!(if source.is_some() { height(vertex) > 0.4 } else { height(vertex) < 0.5 });
    }
    // The first vertices are those of a coarser sphere.
    for whole in [reversed(&|vertex| vertex < 42), reversed(&|vertex| height(vertex) < 0.9)] {
        assert_eq!(whole.pairs().count(), count);
    }
}

#[test]
fn errors_equal_those_of_whole_searches() {
    let ring = primitives::torus(12);
    let count = ring.positions().len() as u32;
    let map =
        PointMap::new((0..count).map(|v| Some(v * 7 % count)).collect(), count as usize).unwrap();
    let truth: Vec<_> = (0..count).map(|vertex| [vertex, vertex]).collect();
    let errors = Ruler::new(&ring).unwrap().errors(&map, &truth).unwrap().errors;
    let paths = EdgePaths::new(&ring, Links::Unfolded).unwrap();
    for [from, to] in map.pairs() {
        let distance = paths.distances(&[from]).unwrap()[to as usize] / ring.area().sqrt();
        assert_relative_eq!(errors[from as usize].unwrap(), distance, epsilon = 1e-12);
    }
}

#[test]
fn a_match_on_another_piece_is_infinitely_wrong() {
    let map = PointMap::new(vec![Some(3)], 6).unwrap();
    let errors = Ruler::new(&two_triangles()).unwrap().errors(&map, &[[0, 0]]).unwrap();
    assert_eq!(errors.mean(), Some(f64::INFINITY));
}

#[test]
fn the_identity_covers_all_and_distorts_nothing_at_any_scale() {
    let ball = primitives::sphere(2);
    let [small, large] =
        [1.0, 1e3].map(|by| Ruler::new(&ball.map_positions(|p| p * by).unwrap()).unwrap());
    let map = PointMap::new((0..162).map(Some).collect(), 162).unwrap();
    assert_eq!(large.coverage(&map).unwrap(), 1.0);
    assert!(large.distortion(&map, &small).unwrap().unwrap() < 1e-12);
}

#[test]
fn a_map_onto_one_vertex_covers_its_area_and_loses_every_distance() {
    let ball = primitives::sphere(2);
    let (ruler, map) =
        (Ruler::new(&ball).unwrap(), PointMap::new(vec![Some(5); 162], 162).unwrap());
    assert_relative_eq!(
        ruler.coverage(&map).unwrap(),
        ball.vertex_areas()[5] / ball.area(),
        epsilon = 1e-12
    );
    // Two points of a sphere are a quarter circle apart on average.
    let distortion = ruler.distortion(&map, &ruler).unwrap().unwrap();
    assert_relative_eq!(distortion, std::f64::consts::PI.sqrt() / 4.0, max_relative = 0.03);
}
