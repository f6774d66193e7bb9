//! The spectral descriptors against closed forms, the heat flow and their invariances.

use std::f64::consts::{LN_2, LN_10, PI};

use approx::assert_relative_eq;
use nalgebra::Rotation3;
use ndarray::{Array2, ArrayView1, Axis, s};
use shapeprint_descriptors::*;
use shapeprint_mesh::{Mesh, Point, Vector, primitives};
use shapeprint_spectral::{HeatFlow, Modes};

use crate::shapes::{assert_close, copies, egg, in_file_units, prepare, unwelded};

fn modes_of(mesh: &Mesh, eigenpairs: usize) -> Modes {
    prepare(mesh, eigenpairs).modes().unwrap().clone()
}

fn local_descriptors(modes: &Modes) -> [Array2<f64>; 3] {
    [
        hks(modes, &HksOptions::default()).unwrap().values,
        scale_invariant_hks(modes, &ScaleInvariantOptions::default()).unwrap().values,
        wks(modes, &WksOptions::default()).unwrap().values,
    ]
}

#[test]
fn descriptors_of_the_sphere_match_their_closed_forms() {
    let modes = modes_of(&primitives::sphere(4), 100);
    let times = [0.1, 0.5, 3.0];
    let heat = hks(&modes, &in_file_units(&times)).unwrap();
    for (column, time) in heat.values.columns().into_iter().zip(times) {
        let terms = (0..50).map(f64::from).map(|l| (2.0 * l + 1.0) * (-l * (l + 1.0) * time).exp());
        let expected = terms.sum::<f64>() / (4.0 * PI);
        column.for_each(|&value| assert_relative_eq!(value, expected, max_relative = 0.015));
    }
    let waves = wks(&modes, &WksOptions::default()).unwrap();
    waves.values.for_each(|&value| assert_relative_eq!(value, 1.0, max_relative = 0.1));
    let dna =
        shape_dna(&modes, &ShapeDnaOptions { count: 8, ..ShapeDnaOptions::default() }).unwrap();
    let expected = [2., 2., 2., 6., 6., 6., 6., 6.].map(|value| 4.0 * PI * value);
    assert_relative_eq!(dna.values[..], expected[..], max_relative = 0.01);
}

#[test]
fn hks_is_the_diagonal_of_the_heat_kernel_also_in_pieces() {
    let shape = prepare(&copies(&egg(2), &[1.0, 0.6, 0.01]), 60);
    let options = HksOptions { times: Times::Automatic { count: 5 }, ..in_file_units(&[]) };
    let heat = hks(shape.modes().unwrap(), &options).unwrap();
    for (column, &time) in heat.times.iter().enumerate() {
        let flow = HeatFlow::new(shape.laplacian().unwrap(), time).unwrap();
        for vertex in [0, 77, 200, 400] {
            let expected = flow.kernel(vertex).unwrap()[vertex];
            assert_relative_eq!(heat.values[[vertex, column]], expected, max_relative = 1e-3);
        }
    }
}

#[test]
fn wks_follows_its_definition() {
    let modes = modes_of(&egg(1), 42);
    let energies = Energies::Explicit { centres: vec![0.5, 2.0], width: 0.3 };
    let waves = wks(&modes, &WksOptions { energies, units: Units::File }).unwrap();
    let expected = Array2::from_shape_fn((42, 2), |(vertex, band)| {
        let weight = |value: &f64| (-(waves.energies[band] - value.ln()).powi(2) / 0.18).exp();
        let weights = ArrayView1::from(modes.values()).map(weight);
        modes.vectors().row(vertex).pow2().dot(&weights) / weights.sum()
    });
    assert_close(&waves.values, &expected, 1e-12);
}

#[test]
fn scale_invariant_hks_is_the_transform_of_differences_of_log_hks() {
    let modes = modes_of(&egg(2), 40);
    let options = ScaleInvariantOptions { units: Units::File, ..ScaleInvariantOptions::default() };
    let found = scale_invariant_hks(&modes, &options).unwrap();
    let steps = 64 * found.octaves;
    let times: Vec<f64> =
        (0..=steps).map(|i| found.start * (LN_2 * i as f64 / 64.0).exp()).collect();
    let logs = hks(&modes, &in_file_units(&times)).unwrap().values.ln();
    let slopes = &logs.slice(s![.., 1..]) - &logs.slice(s![.., ..steps]);
    let angles =
        Array2::from_shape_fn((steps, 6), |(i, j)| 2.0 * PI * (i * j) as f64 / steps as f64);
    let expected = (slopes.dot(&angles.cos()).pow2() + slopes.dot(&angles.sin()).pow2()).sqrt();
    assert_close(&found.values, &expected, 1e-4);
}

#[test]
fn scale_invariant_hks_survives_scaling_within_a_fixed_window() {
    let window = Window::From(1e-5);
    let options =
        ScaleInvariantOptions { window, units: Units::File, ..ScaleInvariantOptions::default() };
    let [small, large] = [1.0, 1.7].map(|scale| {
        scale_invariant_hks(&modes_of(&copies(&egg(2), &[scale]), 40), &options).unwrap().values
    });
    assert_close(&small, &large, 1e-4);
}

#[test]
fn descriptors_ignore_units_motion_winding_and_numbering() {
    let mesh = egg(2);
    let (modes, last) = (modes_of(&mesh, 40), mesh.positions().len() as u32 - 1);
    let rotation = Rotation3::new(Vector::new(0.3, -1.0, 2.0));
    for scale in [1e-8, 1e8] {
        let positions = mesh.positions().iter().rev().map(|p| (rotation * p + Vector::y()) * scale);
        let triangles = mesh.triangles().iter().map(|&[a, b, c]| [b, a, c].map(|v| last - v));
        let other = modes_of(&Mesh::new(positions.collect(), triangles.collect()).unwrap(), 40);
        for (mut found, expected) in
            local_descriptors(&other).into_iter().zip(local_descriptors(&modes))
        {
            found.invert_axis(Axis(0));
            assert_close(&found, &expected, 1e-5);
        }
        let options = ShapeDnaOptions { count: 30, ..ShapeDnaOptions::default() };
        let [found, expected] =
            [&other, &modes].map(|modes| shape_dna(modes, &options).unwrap().values);
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-8);
    }
}

#[test]
fn an_eigenspace_cut_by_the_count_does_not_break_symmetry() {
    // The first 12 vertices of the sphere are equivalent, and each count ends inside an eigenspace.
    for eigenpairs in [6, 19, 30] {
        for table in local_descriptors(&modes_of(&primitives::sphere(3), eigenpairs)) {
            let poles = table.slice(s![..12, ..]).to_owned();
            assert_close(&poles, &table.select(Axis(0), &[0; 12]), 1e-5);
        }
    }
}

#[test]
fn automatic_ranges_start_from_the_first_non_zero_eigenvalue() {
    // There are more pieces than eigenpairs.
    let scales: Vec<f64> = (0..30).map(|i| 1.0 / f64::from(1 + i)).collect();
    let modes = modes_of(&copies(&egg(1), &scales), 20);
    let first = modes_of(&egg(1), 2).values()[0] * modes.area();
    let heat = hks(&modes, &HksOptions::default()).unwrap();
    assert_relative_eq!(heat.times[99], 4.0 * LN_10 / first, max_relative = 1e-8);
    assert_eq!(heat.source.components, 30);
    let waves = wks(&modes, &WksOptions::default()).unwrap();
    assert_relative_eq!(waves.energies[0] - 2.0 * waves.width, first.ln(), max_relative = 1e-8);
    assert_relative_eq!(
        waves.width,
        7.0 * (waves.energies[1] - waves.energies[0]),
        max_relative = 1e-8
    );
}

#[test]
fn across_texture_seams_hks_tracks_curvature_and_wks_varies() {
    let soup = unwelded(&egg(3));
    let shape = prepare(&soup, 100);
    let tables = local_descriptors(shape.modes().unwrap());
    let [heat, _, waves] = tables.map(|table| shape.to_original(table.view()).unwrap());
    let farthest = |axis: usize| {
        let reach = |v: &usize| soup.positions()[*v][axis];
        (0..soup.positions().len()).max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap()
    };
    assert!(heat[[farthest(0), 0]] > 1.1 * heat[[farthest(2), 0]]);
    assert!(waves.std_axis(Axis(0), 0.0).iter().all(|&deviation| deviation > 0.03));
}

#[test]
fn columns_scaled_by_the_trace_and_wave_bands_integrate_to_one() {
    let modes = modes_of(&copies(&egg(2), &[1.0, 0.5]), 30);
    let options = HksOptions { scaling: HeatScaling::ByTrace, ..HksOptions::default() };
    let energies = Energies::Explicit { centres: vec![-300.0, 4.0, 300.0], width: 1e-3 };
    let waves = wks(&modes, &WksOptions { energies, ..WksOptions::default() }).unwrap();
    for table in [hks(&modes, &options).unwrap().values, waves.values] {
        let integrals = ArrayView1::from(modes.mass()).dot(&table) / modes.area();
        integrals.for_each(|&integral| assert_relative_eq!(integral, 1.0, max_relative = 1e-6));
    }
}

#[test]
fn stored_parameters_reproduce_each_result() {
    let modes = modes_of(&egg(2), 30);
    let heat = hks(&modes, &HksOptions::default()).unwrap();
    let times = Times::Explicit(heat.times.clone());
    assert_eq!(
        hks(&modes, &HksOptions { times, scaling: heat.scaling, units: heat.source.units })
            .unwrap(),
        heat
    );
    let waves = wks(&modes, &WksOptions::default()).unwrap();
    let energies = Energies::Explicit { centres: waves.energies.clone(), width: waves.width };
    assert_eq!(wks(&modes, &WksOptions { energies, units: waves.source.units }).unwrap(), waves);
    let invariant = scale_invariant_hks(&modes, &ScaleInvariantOptions::default()).unwrap();
    let options =
        ScaleInvariantOptions { window: Window::From(invariant.start), ..Default::default() };
    assert_eq!(scale_invariant_hks(&modes, &options).unwrap(), invariant);
    assert_relative_eq!(heat.source.area, egg(2).area(), max_relative = 1e-12);
}

#[test]
fn output_lengths_are_as_documented_down_to_one_triangle() {
    let corners =
        vec![Point::new(1.0, 0.0, 0.0), Point::new(0.0, 1.0, 0.0), Point::new(0.0, 0.0, 1.0)];
    for (mesh, dna) in [(Mesh::new(corners, vec![[0, 1, 2]]).unwrap(), 2), (egg(3), 50)] {
        let (modes, n) = (modes_of(&mesh, 100), mesh.positions().len());
        let tables = local_descriptors(&modes);
        assert_eq!(tables.each_ref().map(Array2::dim), [(n, 100), (n, 6), (n, 100)]);
        assert!(tables.iter().flatten().all(|value| value.is_finite() && *value >= 0.0));
        assert_eq!(shape_dna(&modes, &ShapeDnaOptions::default()).unwrap().values.len(), dna);
    }
}

#[test]
fn bad_options_and_short_spectra_are_refused() {
    let [cut, modes] = [3, 9].map(|count| modes_of(&primitives::sphere(2), count));
    let frequencies = ScaleInvariantOptions { frequencies: 25, ..ScaleInvariantOptions::default() };
    let huge =
        HksOptions { times: Times::Automatic { count: usize::MAX }, ..HksOptions::default() };
    for (error, cause) in [
        (hks(&modes, &in_file_units(&[1.0, f64::NAN])).unwrap_err(), "`time` is NaN"),
        (hks(&modes, &in_file_units(&[])).unwrap_err(), "`number of times` is 0"),
        (hks(&modes, &huge).unwrap_err(), "from 1 to 10000"),
        (hks(&modes_of(&egg(1), 1), &HksOptions::default()).unwrap_err(), "0 non-zero"),
        (scale_invariant_hks(&modes, &frequencies).unwrap_err(), "`frequencies` is 25"),
        (hks(&cut, &HksOptions::default()).unwrap_err(), "are equal"),
        (scale_invariant_hks(&cut, &Default::default()).unwrap_err(), "are equal"),
        (wks(&cut, &WksOptions::default()).unwrap_err(), "are equal"),
        (shape_dna(&modes, &ShapeDnaOptions::default()).unwrap_err(), "50 are needed"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
