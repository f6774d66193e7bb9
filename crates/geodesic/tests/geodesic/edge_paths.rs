//! Edge paths against closed forms and brute force.

use approx::assert_relative_eq;
use shapeprint_geodesic::{EdgePaths, Error, Links, edge_distances};
use shapeprint_mesh::{
    Mesh, Point,
    primitives::{cube, sphere, square, torus},
};

use crate::tangle;

fn floyd_warshall(mesh: &Mesh) -> Vec<Vec<f64>> {
    let count = mesh.positions().len();
    let mut table = vec![vec![f64::INFINITY; count]; count];
    (0..count).for_each(|v| table[v][v] = 0.0);
    for corners in mesh.triangles().iter().map(|t| t.map(|v| v as usize)) {
        for (a, b) in corners.iter().flat_map(|&a| corners.map(|b| (a, b))) {
            table[a][b] = (mesh.positions()[a] - mesh.positions()[b]).norm();
        }
    }
    for via in 0..count {
        for (a, b) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            table[a][b] = table[a][b].min(table[a][via] + table[via][b]);
        }
    }
    table
}

/// The lowest and the highest ratio of the distances from vertex 0 to the true ones.
fn stretch(mesh: &Mesh, links: Links, truth: impl Fn(usize) -> f64) -> (f64, f64) {
    let distances = EdgePaths::new(mesh, links).unwrap().distances(&[0]).unwrap();
    assert!(distances.iter().all(|distance| distance.is_finite()));
    let ratios = (1..distances.len()).map(|v| distances[v] / truth(v));
    ratios.fold((f64::INFINITY, 0.0), |(low, high), ratio| (low.min(ratio), high.max(ratio)))
}

#[test]
fn one_source_and_many_agree_with_floyd_warshall() {
    for mesh in (0..80).map(tangle) {
        let (truth, paths) = (floyd_warshall(&mesh), EdgePaths::new(&mesh, Links::Edges).unwrap());
        let mut search = paths.search();
        for sources in [&[3][..], &[0, 7, 7, 39], &[]] {
            for (v, &found) in search.distances(sources).unwrap().iter().enumerate() {
                let each = sources.iter().map(|&source| truth[source as usize][v]);
                assert_relative_eq!(found, each.fold(f64::INFINITY, f64::min), epsilon = 1e-12);
            }
        }
    }
}

#[test]
fn tables_agree_with_single_searches() {
    let meshes = (0..40).map(tangle).chain([torus(15), cube(9), sphere(3)]);
    for (mesh, count) in meshes.zip([3, 130, 64, 0, 20].into_iter().cycle()) {
        let paths = EdgePaths::new(&mesh, Links::Unfolded).unwrap();
        let sources: Vec<u32> = (0..count).map(|i| i * 37 % paths.vertex_count() as u32).collect();
        let table = paths.table(&sources).unwrap();
        assert_eq!(table.dim(), (sources.len(), mesh.positions().len()));
        for (row, &source) in table.outer_iter().zip(&sources) {
            for (&found, expected) in row.iter().zip(paths.distances(&[source]).unwrap()) {
                assert_relative_eq!(found, expected as f32, max_relative = 3e-6);
            }
        }
    }
}

#[test]
fn the_stated_errors_hold_on_a_folded_equilateral_grid_at_any_scale() {
    let flat =
        square(24).map_positions(|p| Point::new(p.x - p.y / 2.0, p.y * 0.75_f64.sqrt(), 0.0));
    let flat = flat.unwrap();
    let crease = 0.75_f64.sqrt() / 2.0;
    for scale in [1e-8, 1.0, 1e8] {
        let fold =
            |p: &Point| Point::new(p.x + 1e3, p.y.min(crease), (p.y - crease).max(0.0)) * scale;
        let folded = flat.map_positions(fold).unwrap();
        for (links, worst) in [(Links::Edges, 1.1547), (Links::Unfolded, 1.0353)] {
            let (low, high) =
                stretch(&folded, links, |v| flat.positions()[v].coords.norm() * scale);
            assert_relative_eq!(low, 1.0, epsilon = 1e-9);
            assert_relative_eq!(high, worst, epsilon = 1e-3);
        }
    }
}

#[test]
fn no_shortcut_leaves_the_surface() {
    let dart = [[-1.0, 1.0, 0.0], [0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [-1.0, -1.0, 0.0]];
    let mesh = Mesh::new(dart.map(Point::from).to_vec(), vec![[0, 1, 2], [2, 1, 3]]).unwrap();
    let distances = EdgePaths::new(&mesh, Links::Unfolded).unwrap().distances(&[0]).unwrap();
    assert_relative_eq!(distances[3], 8.0_f64.sqrt());
}

#[test]
fn a_cloud_on_a_sphere_gives_arcs_despite_copies() {
    let points = sphere(4).positions().to_vec();
    let copies = points.iter().chain(std::iter::repeat_n(&points[100], 30)).copied().collect();
    let cloud = Mesh::point_cloud(copies).unwrap();
    let arc = |v: usize| cloud.positions()[v].coords.angle(&points[0].coords);
    let (low, high) = stretch(&cloud, Links::Unfolded, arc);
    assert!(low > 0.998 && high < 1.08, "{low} {high}");
}

#[test]
fn each_sample_is_the_farthest_from_those_before() {
    for mesh in (0..40).map(tangle).chain([torus(6)]) {
        let paths = EdgePaths::new(&mesh, Links::Edges).unwrap();
        let samples = paths.farthest_points(25, 0).unwrap();
        let is_linked = |v: u32| mesh.triangles().iter().any(|t| t.contains(&v) && *t != [v; 3]);
        for picked in 1..=samples.vertices.len().min(24) {
            let distances = paths.distances(&samples.vertices[..picked]).unwrap();
            let linked = distances.iter().zip(0..).filter(|&(_, v)| is_linked(v));
            let next = samples.vertices.get(picked).map_or(0.0, |&v| distances[v as usize]);
            assert_eq!(next, linked.fold(0.0, |most, (d, _)| d.max(most)));
        }
        assert_eq!(samples.distances, paths.distances(&samples.vertices).unwrap());
        for (v, nearest) in samples.nearest.iter().enumerate() {
            let to = |place| paths.distances(&[samples.vertices[place as usize]]).unwrap()[v];
            assert_eq!(nearest.map_or(f64::INFINITY, to), samples.distances[v]);
        }
    }
}

#[test]
fn bad_sources_and_scales_are_refused() {
    let refusal = Error::SourceOutOfRange { vertex: 4, vertices: 4 };
    let paths = EdgePaths::new(&square(1), Links::Edges).unwrap();
    assert_eq!(edge_distances(&square(1), &[0, 4]).unwrap_err(), refusal);
    assert_eq!(paths.table(&[4]).unwrap_err(), refusal);
    assert_eq!(paths.farthest_points(1, 4).unwrap_err(), refusal);
    let vast = square(1).map_positions(|p| p * 1e60).unwrap();
    assert_eq!(edge_distances(&vast, &[0]), Err(Error::ScaleOutOfRange { size: 1e60 }));
    let empty = EdgePaths::new(&Mesh::point_cloud(Vec::new()).unwrap(), Links::Edges).unwrap();
    assert_eq!(empty.table(&[]).unwrap().dim(), (0, 0));
}

#[test]
fn searches_that_stop_early_agree_with_a_whole_one() {
    for mesh in (0..20).map(tangle).chain([torus(8)]) {
        let paths = EdgePaths::new(&mesh, Links::Unfolded).unwrap();
        let mut search = paths.search();
        for source in 0..40 {
            let whole = paths.distances(&[source]).unwrap();
            if source % 7 == 3 {
                assert_eq!(search.distances(&[source]).unwrap(), whole);
            }
            let targets = [source, (source + 1) % 40, source * source % 40];
            let expected = targets.map(|target| whole[target as usize]);
            assert_eq!(search.distances_to(source, &targets).unwrap(), expected);
            let (ball, distances) = search.ball(source, 1.5).unwrap();
            let near = (0..whole.len() as u32).filter(|&vertex| whole[vertex as usize] < 1.5);
            assert_eq!(ball, near.collect::<Vec<_>>());
            assert!(
                ball.iter().all(|&vertex| distances[vertex as usize] == whole[vertex as usize])
            );
            assert!(distances.iter().zip(&whole).all(|(bound, exact)| bound >= exact));
        }
    }
}
