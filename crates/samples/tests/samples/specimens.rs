use shapeprint_mesh::{Defects, Handedness, Point, Proximity};
use shapeprint_samples::{Organ, SpecimenOptions, landmark_error, specimens};

#[test]
fn specimens_lie_on_their_truth_and_every_other_is_mirrored() {
    let options = SpecimenOptions { count: 2, vertices: 1000, chipping: 0.1, ..Default::default() };
    for (organ, is_open) in Organ::ALL.into_iter().zip([true, true, false, false]) {
        let pair = specimens(&organ.ancestor(3).unwrap(), &options).unwrap();
        assert_ne!(pair[0].mesh.triangles(), pair[1].mesh.triangles());
        for specimen in &pair {
            assert_eq!(Defects::new(&specimen.mesh).boundary_edges > 0, is_open);
            assert_eq!(specimen.truth.volume() < 0.0, specimen.handedness == Handedness::Mirrored);
            let truth = Proximity::new(specimen.truth.clone());
            let gap = |point| truth.closest(point).unwrap().distance / specimen.diagonal;
            assert!(specimen.mesh.positions().iter().all(|point| gap(point) < 0.01), "{organ:?}");
        }
    }
}

#[test]
fn true_landmarks_have_no_error_and_moved_ones_have_their_distance() {
    let options = SpecimenOptions { count: 2, vertices: 500, ..Default::default() };
    let pair = specimens(&Organ::Crown.ancestor(0).unwrap(), &options).unwrap();
    let at = |specimen: usize, vertex: usize| -> Point { pair[specimen].truth.positions()[vertex] };
    let error = |first, second| {
        landmark_error(&[(&pair[0], &[at(0, first)]), (&pair[1], &[at(1, second)])])
    };
    assert!(error(5000, 5000) < 1e-6);
    let gap = |one: usize| (at(one, 5000) - at(one, 6000)).norm() / pair[one].diagonal;
    assert!((error(5000, 6000) - (gap(0) + gap(1)) / 2.0).abs() < 1e-6);
}
