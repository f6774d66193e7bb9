//! Dense maps between whole shapes.

use std::collections::HashSet;

use shapeprint_matching::{
    DenseMethod, Error, MatchOptions, Matchable, Mirror, PointMap, Sharing, match_shapes,
};
use shapeprint_mesh::{Handedness, Mesh, Point, Vector, primitives};
use shapeprint_samples::{Transformation, transform};

use crate::{
    on_threads,
    shapes::{CAT, Pair, bone, together},
};

impl Pair {
    fn map(&self, options: &MatchOptions) -> PointMap {
        match_shapes(&self.source, &self.target, options).unwrap().map
    }

    #[track_caller]
    fn assert_within(&self, limit: f64, options: &MatchOptions) {
        let error = self.error(&self.map(options));
        assert!(error < limit, "{error}");
    }
}

#[test]
fn poses_match_whatever_their_units_placement_and_meshing() {
    let options = MatchOptions::default();
    Pair::poses(&[Transformation::Scale { factor: 1e8 }]).assert_within(0.015, &options);
    let steps = [Transformation::Scale { factor: 1e-8 }, Transformation::Remesh { ratio: 0.7 }];
    Pair::poses(&steps).assert_within(0.025, &options);
    Pair::poses(&[Transformation::Remesh { ratio: 4.0 }]).assert_within(0.02, &options);
}

#[test]
fn a_moved_copy_is_matched_almost_exactly_even_inside_out() {
    let cat = CAT.pose(1);
    let reversed = cat.triangles().iter().map(|&[a, b, c]| [a, c, b]).collect();
    let inside_out = Mesh::new(cat.positions().to_vec(), reversed).unwrap();
    Pair::new(cat, &inside_out, &[]).assert_within(0.003, &Default::default());
}

#[test]
fn false_contacts_and_point_clouds_are_matched() {
    let options = MatchOptions::default();
    Pair::poses(&[Transformation::ShortCuts { count: 2 }]).assert_within(0.04, &options);
    let cloud = Mesh::point_cloud(CAT.pose(2).positions().to_vec()).unwrap();
    Pair::new(CAT.pose(1), &cloud, &[]).assert_within(0.04, &options);
}

#[test]
fn zoom_out_keeps_left_on_the_left() {
    let options = MatchOptions { method: DenseMethod::ZoomOut, ..Default::default() };
    Pair::poses(&[]).assert_within(0.03, &options);
}

#[test]
fn a_mirror_image_is_found_only_if_allowed_and_only_if_it_is_one() {
    let allowed = MatchOptions { mirror: Mirror::Allowed, ..Default::default() };
    let pair = Pair::new(bone(), &bone(), &[Transformation::Mirror]);
    let found = match_shapes(&pair.source, &pair.target, &allowed).unwrap();
    assert_eq!(found.handedness, Handedness::Mirrored);
    assert!(pair.error(&found.map) < 0.01);
    assert!(pair.error(&pair.map(&Default::default())) > 0.05);
    Pair::new(bone(), &bone(), &[]).assert_within(0.01, &allowed);
}

#[test]
fn landmarks_choose_among_symmetries_and_are_kept() {
    let stretch = |p: &Point| Point::new(2.0 * p.x, 1.3 * p.y, 0.8 * p.z);
    let egg = primitives::sphere(3).map_positions(stretch).unwrap();
    // Each half turn about an axis is a perfect map.
    for signs in [[1.0, 1.0, 1.0], [-1.0, -1.0, 1.0], [1.0, -1.0, -1.0]] {
        let mut pair = Pair::new(egg.clone(), &egg, &[]);
        let tree = shapeprint_mesh::KdTree::new(egg.positions());
        let turned = |p: &Point| {
            tree.nearest(&Point::new(p.x * signs[0], p.y * signs[1], p.z * signs[2])).unwrap()
        };
        let images = egg.positions().iter().map(|point| pair.truth[turned(point) as usize][1]);
        pair.truth = (0..).zip(images).map(Into::into).collect();
        let landmarks = vec![pair.truth[0], pair.truth[5], pair.truth[300]];
        let map = pair.map(&MatchOptions { landmarks: landmarks.clone(), ..Default::default() });
        assert!(landmarks.iter().all(|&[from, to]| map.targets()[from as usize] == Some(to)));
        assert!(pair.error(&map) < 0.03, "{signs:?}: {}", pair.error(&map));
    }
}

#[test]
fn one_to_one_maps_use_up_the_smaller_shape() {
    let options = MatchOptions { sharing: Sharing::OneToOne, ..Default::default() };
    for steps in [&[][..], &[Transformation::Remesh { ratio: 0.7 }]] {
        let pair = Pair::poses(steps);
        let map = pair.map(&options);
        let distinct: HashSet<_> = map.pairs().map(|[_, to]| to).collect();
        assert_eq!([map.pairs().count(), distinct.len()], [map.target_count(); 2]);
        assert!(pair.error(&map) < 0.03, "{}", pair.error(&map));
    }
}

#[test]
fn a_sparse_map_with_mistakes_is_refined() {
    let pair = Pair::poses(&[]);
    let entry = |&[from, to]: &[u32; 2]| match from % 200 {
        0 => Some(from),
        rest => (rest % 10 == 0).then_some(to),
    };
    let count = pair.target.positions().len();
    let rough = PointMap::new(pair.truth.iter().map(entry).collect(), count).unwrap();
    let [source, target] = [&pair.source, &pair.target].map(|shape| Matchable::new(shape).unwrap());
    assert!(pair.error(&source.refine(&target, &rough).unwrap()) < 0.015);
}

#[test]
fn confidence_tells_poses_from_unrelated_shapes() {
    let mean = |target: &Mesh| {
        let found = match_shapes(&CAT.pose(1), target, &Default::default()).unwrap();
        found.map.mean_confidence().unwrap()
    };
    let found =
        [CAT.pose(2), primitives::torus(20), primitives::sphere(3)].map(|shape| mean(&shape));
    // The command line warns below 0.5.
    assert!(found[0] > 0.7 && found[1] < 0.5 && found[2] < 0.5, "{found:?}");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    // The unrelated shape takes the wider search.
    for target in [CAT.pose(2), primitives::torus(20)] {
        let on = |threads| {
            on_threads(threads, || {
                match_shapes(&CAT.pose(1), &target, &Default::default()).unwrap()
            })
        };
        assert_eq!(on(1), on(3));
    }
}

/// Copies of a shape in a row, apart from each other.
fn copies(shape: &Mesh, count: u32) -> Mesh {
    let moved = |n| shape.map_positions(|p| p + Vector::x() * 3.0 * f64::from(n)).unwrap();
    together((0..count).map(moved))
}

#[test]
fn odd_shapes_give_a_whole_map() {
    let ball = Matchable::new(&primitives::sphere(2)).unwrap();
    let line = (0..40).map(|x| Point::new(f64::from(x), 0.0, 0.0)).collect();
    let shapes = [
        primitives::square(1),
        primitives::cube(1),
        copies(&primitives::sphere(1), 3),
        Mesh::point_cloud(primitives::sphere(1).positions().to_vec()).unwrap(),
        Mesh::point_cloud(line).unwrap(),
    ];
    for shape in shapes {
        let prepared = Matchable::new(&shape).unwrap();
        for (from, to) in [(&prepared, &ball), (&ball, &prepared)] {
            let map = from.match_to(to, &Default::default()).unwrap().map;
            assert_eq!(map.pairs().count(), from.vertex_count());
        }
    }
}

#[test]
fn bad_input_is_refused() {
    let ball = primitives::sphere(2);
    let fault = |source: &Mesh, landmarks: Vec<[u32; 2]>| {
        match_shapes(source, &ball, &MatchOptions { landmarks, ..Default::default() }).unwrap_err()
    };
    assert!(matches!(fault(&ball, vec![[0, 162]]), Error::NoSuchVertex { vertex: 162, .. }));
    assert!(matches!(fault(&ball, vec![[0, 1], [0, 2]]), Error::LandmarkTwice { vertex: 0, .. }));
    let dust = copies(&primitives::cube(1), 100);
    assert!(fault(&dust, vec![]).to_string().contains("the source: it is mostly small separate"));
    for count in [0, 100] {
        let point = Mesh::point_cloud(vec![Point::origin(); count]).unwrap();
        assert!(fault(&point, vec![]).to_string().contains("too few"));
    }
}

#[test]
fn a_shape_of_many_pieces_is_matched_with_its_moved_copy() {
    // Seven unlike eggs along a spiral; the first is a trinket.
    let eggs = together((0..7).map(f64::from).map(|egg| {
        let size = 0.3 + 0.1 * egg;
        let centre = Point::new(3.0 * egg.cos(), 3.0 * egg.sin(), 0.2 * egg * egg);
        let place = |p: &Point| centre + Vector::new(p.x, 1.3 * p.y, 0.7 * p.z) * size;
        primitives::sphere(2).map_positions(place).unwrap()
    }));
    let moved = transform(&eggs, &[Transformation::Rigid, Transformation::Renumber], 1).unwrap();
    let map = match_shapes(&eggs, &moved.mesh, &Default::default()).unwrap().map;
    let exact = map.pairs().filter(|&[from, to]| moved.vertex_map[from as usize] == to).count();
    assert!(10 * exact > 9 * map.source_count(), "{exact} of {}", map.source_count());
    assert!(map.mean_confidence().unwrap() > 0.8, "{:?}", map.mean_confidence());
}
