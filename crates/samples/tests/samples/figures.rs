//! People in poses.

use shapeprint_samples::{FigureOptions, figures};

use crate::assert_refused;

#[test]
fn poses_share_a_build_but_not_a_mesh() {
    let options = FigureOptions { individuals: 3, poses: 3, variation: 0.3, ..Default::default() };
    let all = figures(&options).unwrap();
    assert_eq!((all.len(), all[5].name.as_str()), (9, "person_01/pose_02"));
    for (number, a) in all.iter().enumerate() {
        for b in &all[..number] {
            assert_eq!(a.proportions == b.proportions, a.individual == b.individual);
            assert_ne!(a.mesh.triangles(), b.mesh.triangles());
            if a.individual == b.individual {
                assert!((a.mesh.area() / b.mesh.area() - 1.0).abs() < 0.05);
            }
        }
    }
    let fewer = figures(&FigureOptions { individuals: 2, poses: 1, ..options }).unwrap();
    assert_eq!(fewer, [all[0].clone(), all[3].clone()]);
    assert_refused(figures(&FigureOptions { variation: f64::NAN, ..options }), "variation is NaN");
}
