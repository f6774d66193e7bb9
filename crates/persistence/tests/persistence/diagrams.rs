use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;
use shapeprint_persistence::{Complex, Diagram, Error, Sweep, bottleneck};

use crate::{INFINITY, random};

fn sorted(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    points.sort_by(|a, b| a.partial_cmp(b).unwrap());
    points
}

/// The textbook reduction of the whole boundary matrix. A face lists its corners in a cycle.
fn reduced(values: &[f64], faces: &[Vec<u32>]) -> [Vec<[f64; 2]>; 3] {
    let set = |corners: &[u32]| corners.iter().copied().collect::<BTreeSet<u32>>();
    let mut boundaries: BTreeMap<_, Vec<_>> =
        (0..values.len() as u32).map(|vertex| (set(&[vertex]), Vec::new())).collect();
    for face in faces {
        let sides = (0..face.len()).map(|i| set(&[face[i], face[(i + 1) % face.len()]]));
        for side in sides.clone().filter(|side| side.len() == 2) {
            boundaries.insert(side.clone(), side.iter().map(|&end| set(&[end])).collect());
        }
        if set(face).len() > 2 {
            boundaries.insert(set(face), sides.collect());
        }
    }
    let level =
        |cell: &BTreeSet<u32>| cell.iter().map(|&v| values[v as usize]).fold(-INFINITY, f64::max);
    let mut cells: Vec<_> = boundaries.keys().collect();
    cells.sort_by(|a, b| (level(a), a.len()).partial_cmp(&(level(b), b.len())).unwrap());
    let place = |cell| cells.iter().position(|&other| other == cell).unwrap();
    let (mut columns, mut deaths) = (BTreeMap::<usize, BTreeSet<usize>>::new(), BTreeMap::new());
    for (number, cell) in cells.iter().enumerate() {
        let mut column: BTreeSet<usize> = boundaries[*cell].iter().map(place).collect();
        while let Some(other) = column.last().and_then(|low| columns.get(low)) {
            column = &column ^ other;
        }
        match column.last().copied() {
            Some(low) => drop((deaths.insert(low, level(cell)), columns.insert(low, column))),
            None => drop(deaths.insert(number, INFINITY)),
        }
    }
    let mut diagrams = [const { Vec::new() }; 3];
    for (birth, death) in deaths.into_iter().filter(|&(birth, death)| level(cells[birth]) < death) {
        diagrams[cells[birth].len().min(3) - 1].push([level(cells[birth]), death]);
    }
    diagrams.map(sorted)
}

fn check(complex: &Complex, values: &[f64], faces: &[Vec<u32>]) {
    let found = complex.diagrams(values, Sweep::Sublevel).unwrap();
    assert_eq!(found.clone().map(|diagram| sorted(diagram.points)), reduced(values, faces));
    let negated: Vec<f64> = values.iter().map(|value| -value).collect();
    for (up, down) in found.iter().zip(complex.diagrams(&negated, Sweep::Superlevel).unwrap()) {
        assert_eq!(up.vertices, down.vertices);
        for ((point, mirrored), &(birth, death)) in
            up.points.iter().zip(down.points).zip(&up.vertices)
        {
            assert_eq!(*point, mirrored.map(|value| -value));
            let death = death.map_or(INFINITY, |death| values[death as usize]);
            assert_eq!(*point, [values[birth as usize], death]);
        }
    }
}

fn tied(count: usize, seed: u64) -> Vec<f64> {
    let mut random = random(seed);
    (0..count).map(|_| f64::from(random.random_range(-3..4))).collect()
}

#[test]
fn any_heap_of_triangles_agrees_with_matrix_reduction() {
    for seed in 0..300 {
        let (mut random, count) = (random(seed), 4 + seed as u32 % 9);
        let triangles: Vec<[u32; 3]> =
            (0..seed % 50).map(|_| [(); 3].map(|()| random.random_range(0..count))).collect();
        let faces: Vec<_> = triangles.iter().map(|triangle| triangle.to_vec()).collect();
        let surface = Complex::surface(count as usize, &triangles).unwrap();
        check(&surface, &tied(count as usize, seed), &faces);
    }
}

#[test]
fn images_agree_with_matrix_reduction() {
    for seed in 0..40 {
        let (rows, columns) = (2 + seed % 6, 2 + seed % 7);
        let corners = (0..(rows - 1) * columns).filter(|pixel| pixel % columns + 1 < columns);
        let squares: Vec<_> =
            corners.map(|p| vec![p, p + 1, p + 1 + columns, p + columns]).collect();
        let grid = Complex::grid(&[rows as usize, 1, columns as usize]).unwrap();
        check(&grid, &tied(grid.vertex_count(), seed.into()), &squares);
    }
}

#[test]
fn a_volume_is_the_graph_of_its_voxels() {
    let place = |voxel: u32| [voxel / 20, voxel / 5 % 4, voxel % 5];
    let touch =
        |&[a, b]: &[u32; 2]| (0..3).map(|i| place(a)[i].abs_diff(place(b)[i])).sum::<u32>() == 1;
    let edges: Vec<_> = (0..60).flat_map(|a| (0..a).map(move |b| [a, b])).filter(touch).collect();
    let (graph, grid) = (Complex::graph(60, &edges).unwrap(), Complex::grid(&[3, 4, 5]).unwrap());
    for values in (0..20).map(|seed| tied(60, seed)) {
        assert_eq!(grid.diagram(&values, Sweep::Sublevel), graph.diagram(&values, Sweep::Sublevel));
        let lines: Vec<_> = edges.iter().map(|edge| edge.to_vec()).collect();
        check(&graph, &values, &lines);
    }
    assert_eq!(grid.diagrams(&[0.0; 60], Sweep::Sublevel), Err(Error::SolidGrid { axes: 3 }));
}

#[test]
fn an_upright_torus_has_its_four_critical_points_at_known_vertices() {
    const SIDE: u32 = 16;
    let at = |around: u32, tube: u32| around % SIDE * SIDE + tube % SIDE;
    let squares = (0..SIDE * SIDE).map(|vertex| (vertex / SIDE, vertex % SIDE));
    let triangles: Vec<_> = squares
        .clone()
        .flat_map(|(i, j)| [at(i + 1, j), at(i, j + 1)].map(|v| [at(i, j), v, at(i + 1, j + 1)]))
        .collect();
    let cosine = |step: u32| (std::f64::consts::TAU * f64::from(step) / f64::from(SIDE)).cos();
    let heights: Vec<f64> = squares.map(|(i, j)| (3.0 + cosine(j)) * cosine(i)).collect();
    let torus = Complex::surface(heights.len(), &triangles).unwrap();
    let [components, loops, voids] = torus.diagrams(&heights, Sweep::Sublevel).unwrap();
    assert_eq!(components.points, [[-4.0, INFINITY]]);
    assert_eq!(loops.points, [[-2.0, INFINITY], [2.0, INFINITY]]);
    assert_eq!(loops.vertices, [(at(8, 8), None), (at(0, 8), None)]);
    assert_eq!(voids, Diagram { points: vec![[4.0, INFINITY]], vertices: vec![(0, None)] });
}

#[test]
fn a_diagram_moves_no_more_than_its_function() {
    let (mut random, grid) = (random(1), Complex::grid(&[40, 40]).unwrap());
    let values: Vec<f64> = (0..1600).map(|_| random.random()).collect();
    let shaken: Vec<f64> = values.iter().map(|v| v + random.random_range(-0.01..0.01)).collect();
    let [before, after] = [values, shaken].map(|f| grid.diagrams(&f, Sweep::Sublevel).unwrap());
    for dimension in 0..2 {
        let moved = bottleneck(&before[dimension].points, &after[dimension].points).unwrap();
        assert!(moved > 0.005 && moved <= 0.01, "{moved}");
    }
}

#[test]
fn infinite_values_mask_vertices_and_the_two_zeros_tie() {
    let line = Complex::grid(&[5]).unwrap();
    let points = |values: [f64; 5]| line.diagram(&values, Sweep::Sublevel).unwrap().points;
    assert_eq!(
        points([1.0, INFINITY, 0.0, 2.0, -INFINITY]),
        [[-INFINITY, INFINITY], [1.0, INFINITY], [0.0, 2.0]]
    );
    assert_eq!(points([-0.0, 0.0, -0.0, 0.0, -0.0]), [[0.0, INFINITY]]);
}

#[test]
fn a_bounded_diagram_ends_each_piece_at_its_own_last_vertex() {
    let pieces = Complex::graph(7, &[[0, 1], [1, 2], [2, 3], [4, 5]]).unwrap();
    let found =
        pieces.bounded_diagram(&[9.0, 0.0, 5.0, 3.0, 1.0, 2.0, 4.0], Sweep::Sublevel).unwrap();
    assert_eq!(found.points, [[0.0, 9.0], [3.0, 5.0], [1.0, 2.0]]);
    assert_eq!(found.lifetimes().collect::<Vec<_>>(), [9.0, 2.0, 1.0]);
}

#[test]
fn bad_input_is_named_and_empty_input_is_empty() {
    let message = |error: Error| error.to_string();
    let line = Complex::grid(&[2]).unwrap();
    let fault = |values: &[f64]| message(line.diagram(values, Sweep::Sublevel).unwrap_err());
    assert_eq!(fault(&[0.0, f64::NAN]), "the function is NaN at vertex 1");
    assert_eq!(fault(&[0.0]), "expected 2 values, one for each vertex, found 1");
    let stray = Complex::surface(3, &[[0, 1, 2], [1, 2, 3]]).unwrap_err();
    assert!(message(stray).starts_with("triangle 1 names vertex 3"));
    assert!(matches!(Complex::grid(&[usize::MAX, 2]), Err(Error::TooLarge { .. })));
    for empty in [Complex::graph(0, &[]), Complex::surface(0, &[]), Complex::grid(&[0, 4])] {
        assert_eq!(empty.unwrap().diagrams(&[], Sweep::Sublevel), Ok(Default::default()));
    }
}
