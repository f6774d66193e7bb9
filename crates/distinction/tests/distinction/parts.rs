use std::f64::consts::PI;

use approx::assert_relative_eq;
use shapeprint_distinction::{Cut, Error, Part};
use shapeprint_mesh::{Bounds, Point, Proximity, Vector, primitives};

use crate::{DESCRIBED, assert_refused, moved, shape};

#[test]
fn cuts_keep_the_area_inside() {
    let (square, centre) = (primitives::square(1), Point::new(0.5, 0.4, 0.0));
    let cut = |cut: Cut| cut.apply(&square).map(|part| part.area());
    let disc = cut(Cut::Sphere { centre: centre + Vector::z() * 0.03, radius: 0.05 });
    assert_relative_eq!(disc.unwrap(), PI * 0.04 * 0.04, max_relative = 0.01);
    let bounds = Bounds { min: Point::new(0.2, 0.7, -1.0), max: Point::new(0.3, 5.0, 1.0) };
    assert_relative_eq!(cut(Cut::Box(bounds)).unwrap(), 0.03, epsilon = 1e-12);
    assert_relative_eq!(
        cut(Cut::Beyond { point: centre, normal: Vector::y() }).unwrap(),
        0.6,
        epsilon = 1e-12
    );
    assert_refused(cut(Cut::Sphere { centre: centre * 9.0, radius: 1.0 }), "inside the sphere");
    assert_refused(cut(Cut::Sphere { centre, radius: f64::NAN }), "`radius` is NaN");
}

#[test]
fn a_moved_fragment_is_placed_on_its_source() {
    let cut = Cut::Beyond { point: Point::new(1.0, 0.0, 0.0), normal: Vector::new(1.0, 0.3, 0.1) };
    let piece = moved(&cut.apply(&shape(4)).unwrap(), 0.01);
    let part = Part::fragment(&piece, &DESCRIBED.0).unwrap();
    let found = part.search(&DESCRIBED.1, 3, |number| Ok::<_, Error>(shape(number))).unwrap();
    assert_eq!(found[0].shape, 4);
    assert!(found.iter().all(|place| place.shape % 3 == 1));
    assert_relative_eq!(found[0].motion.scale, 100.0, max_relative = 0.01);
    let source = Proximity::new(shape(4));
    let gap = |point| source.closest(&found[0].motion.apply(point)).unwrap().distance;
    assert!(piece.positions().iter().all(|point| gap(point) < 0.02));
}

#[test]
fn a_sphere_around_a_head_finds_the_heads_like_it() {
    let centre = Point::new(3.7, 0.0, 0.0);
    let part =
        Part::of_shape(&shape(2), &Cut::Sphere { centre, radius: 1.3 }, &DESCRIBED.0).unwrap();
    let found = part.search(&DESCRIBED.1, 4, |number| Ok::<_, Error>(shape(number))).unwrap();
    assert_eq!(found.len(), 4);
    for place in found {
        assert!(
            place.shape % 3 == 2 && (place.motion.apply(&centre) - centre).norm() < 0.2,
            "{place:?}"
        );
    }
}

#[test]
fn a_piece_smaller_than_the_gaps_between_sites_is_found() {
    let cut = Cut::Sphere { centre: Point::new(4.48, 0.0, 0.0), radius: 0.2 };
    let part = Part::of_shape(&shape(1), &cut, &DESCRIBED.0).unwrap();
    let found = part.search(&DESCRIBED.1, 1, |number| Ok::<_, Error>(shape(number))).unwrap();
    assert!(found[0].shape % 3 == 1 && found[0].distance < 0.01, "{found:?}");
}
