use approx::assert_relative_eq;
use shapeprint_eval::{
    Numbering, coverage, distortion, error_curves_svg, geodesic_errors, read_map,
    read_vertex_pairs, read_vts,
};

use crate::read;

/// Vertices on a line, `spacing` apart.
fn along_line(spacing: f64) -> impl Fn(&[[u32; 2]]) -> Vec<f64> {
    move |pairs| pairs.iter().map(|&[a, b]| f64::from(a.abs_diff(b)) * spacing).collect()
}

fn pairs(text: &str) -> Result<Vec<[u32; 2]>, String> {
    read(text, |path| read_vertex_pairs(path, Numbering::FromZero, [20, 30]))
}

#[test]
fn errors_are_over_the_root_of_the_area_and_unmatched_points_never_count_as_right() {
    let map = [Some(0), Some(3), None, Some(13)];
    let truth = [[0, 0], [1, 1], [2, 2], [3, 3]];
    let errors = geodesic_errors(&map, &truth, 400.0, along_line(1.0)).unwrap();
    assert_eq!(errors.errors, [Some(0.0), Some(0.1), None, Some(0.5)]);
    assert_relative_eq!(errors.mean().unwrap(), 0.2);
    assert_eq!(errors.matched(), 0.75);
    let curve = errors.curve();
    assert_eq!([curve[0], curve[9], curve[10]], [(0.0, 0.25), (0.09, 0.25), (0.1, 0.5)]);
    assert!(error_curves_svg(&[("a < b", &errors)]).contains("a &lt; b"));
}

#[test]
fn a_truth_beyond_the_map_or_a_bad_distance_is_refused() {
    for (truth, area, spacing, cause) in [
        (&[[1, 0]][..], 1.0, 1.0, "the truth names vertex 1"),
        (&[], 1.0, 1.0, "no true pairs"),
        (&[[0, 0]], 0.0, 1.0, "an area of 0"),
        (&[[0, 0]], 1.0, f64::NAN, "none negative or NaN"),
    ] {
        let error = geodesic_errors(&[Some(0)], truth, area, along_line(spacing)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn coverage_counts_each_reached_vertex_once_by_its_area() {
    let areas = [1.0, 3.0, 4.0];
    assert_eq!(coverage(&[Some(1), Some(1), None], &areas).unwrap(), 0.375);
    assert!(coverage(&[Some(3)], &areas).unwrap_err().to_string().contains("vertex 3 of 3"));
}

#[test]
fn distortion_ignores_scale_and_sees_a_collapse() {
    let of = |map: &[Option<u32>]| distortion(map, [1.0, 4.0], along_line(1.0), along_line(2.0));
    assert_eq!(of(&[Some(2), Some(1), Some(0)]).unwrap(), Some(0.0));
    assert_relative_eq!(of(&[Some(0); 3]).unwrap().unwrap(), 4.0 / 3.0);
    assert_eq!(of(&[Some(0), None]).unwrap(), None);
}

#[test]
fn pairs_are_read_as_people_and_programs_write_them() {
    for text in [
        "1 2\n19 29\n",
        "\u{feff}Landmarks of the cat\r\nsource,target\r\n1, 2\r\n,\r\n19,29",
        "# nose and tail\r1\t2 # nose\r\r\"19\";\"29\";\r",
        "Target vertex;Source vertex\n2;1\n29;19\n",
        "# target source\n2 1\n29 19\n",
        "to,from\n2,1\n29,19\n",
        ",source,target\n0,1,2\n1,19,29\n",
        "Cat to dog\nname,target,source\n\"nose, tip\",2,1\ntail,29,19\n",
        "1.000000e+00 2.000000e+00\n19.0 29.0\n",
    ] {
        assert_eq!(pairs(text).unwrap(), [[1, 2], [19, 29]], "{text:?}");
    }
}

#[test]
fn a_bad_line_is_named() {
    for (text, message) in [
        ("1 2\n\n20 3\n", "line 3: no vertex 20: the source has 20 vertices, numbered from 0"),
        ("1 2\nnose 3\n", "line 2: \"nose\" is not a vertex number"),
        ("source,target\nn/a,2\n3,4\n", "line 2: \"n/a\" is not"),
        ("#REF!,2\n3,4\n", "line 1: \"REF!\" is not"),
        ("１,２\n3,4\n", "line 1: \"１\" is not"),
        ("1x 2\n", "line 1: \"1x\" is not"),
        ("1.5 2\n", "line 1: \"1.5\" is not"),
        ("1 2 3\n", "line 1: 3 numbers, where 2 should be"),
        ("target (dog),source (cat)\n1,2\n", "line 1: put the source first"),
        ("target,source\nNA,NA\n1,2\n", "line 2: \"NA\" is not"),
        ("name,source,target\nnose,1,2\ntail,3\n", "line 3: \"\" is not"),
        ("source target\n", "no vertex numbers"),
    ] {
        assert!(pairs(text).unwrap_err().contains(message), "{text:?}");
    }
}

#[test]
fn vts_files_count_from_one_and_maps_from_zero() {
    assert_eq!(read("3\n1\n", |path| read_vts(path, 3)).unwrap(), [2, 0]);
    assert!(read("0\n", |path| read_vts(path, 3)).unwrap_err().contains("numbered from 1"));
    assert_eq!(read("2\n-1\n0\n", |path| read_map(path, 3)).unwrap(), [Some(2), None, Some(0)]);
    assert!(read("-2\n", |path| read_map(path, 3)).unwrap_err().contains("line 1: "));
}
