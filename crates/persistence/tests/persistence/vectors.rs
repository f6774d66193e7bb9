//! Landscapes, images and the plot.

use approx::assert_abs_diff_eq;
use ndarray::array;
use shapeprint_persistence::{
    Error, ImageOptions, LandscapeOptions, clamped, diagram_svg, image, landscapes,
};

use crate::INFINITY;

#[test]
fn landscapes_are_the_sorted_tents() {
    let options = LandscapeOptions { range: [0.0, 6.0], samples: 7, layers: 3 };
    let found = landscapes(&[[-1.0, 4.0], [5.0, 1.0], [4.0, INFINITY], [8.0, 9.0]], &options);
    let expected = array![[1., 2., 2., 2., 1., 1., 2.], [0., 0., 1., 1., 0., 0., 0.], [0.; 7]];
    assert_eq!(found, Ok(expected));
    assert_eq!(landscapes(&[], &options).unwrap().sum(), 0.0);
    let narrow = landscapes(&[], &LandscapeOptions { range: [1.0, 1.0], ..options });
    assert!(matches!(narrow, Err(Error::BadOption { name: "range", .. })));
}

#[test]
fn a_pixel_holds_the_lifetime_times_the_gaussians_mass() {
    // The first pixel reaches one deviation to each side, and the second two more along the births.
    let options =
        ImageOptions { births: [4.0, 8.0], lifetimes: [2.0, 4.0], size: [1, 2], spread: 1.0 };
    let pixels = image(&[[5.0, 8.0]], &options).unwrap();
    assert_abs_diff_eq!(pixels[[0, 0]], 3.0 * 0.682689492 * 0.682689492, epsilon = 1e-6);
    assert_abs_diff_eq!(pixels[[0, 1]], 3.0 * 0.682689492 * 0.157305356, epsilon = 1e-6);

    let endless = [[5.0, INFINITY]];
    assert_eq!(image(&endless, &options), Err(Error::InfinitePoint { row: 0 }));
    assert_eq!(image(&clamped(&endless, [0.0, 8.0]), &options), Ok(pixels));
}

#[test]
fn a_plot_has_a_dot_for_each_point_at_any_scale() {
    for scale in [1e-200, 1.0, 1e200] {
        let svg = diagram_svg(&[(0, &[[scale, INFINITY], [2.0 * scale, 3.0 * scale]]), (1, &[])])
            .unwrap();
        assert_eq!(svg.matches("<circle").count(), 2 + 2);
        assert!(svg.contains('∞') && !svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    }
    assert!(!diagram_svg(&[]).unwrap().contains("NaN"));
}
