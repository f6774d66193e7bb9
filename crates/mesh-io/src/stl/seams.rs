//! Closes the cracks that are left where a program rounded one vertex in two ways.

use std::collections::HashMap;

use shapeprint_mesh::{Point, Triangle};

/// Four steps of an `f32`, relative to the largest coordinate.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
/// Vertices merge only if they are much closer to each other than to their neighbours.
const SHARE_OF_SHORTEST_EDGE: f64 = 0.01;

/// Merges boundary vertices that differ by rounding alone. The first of them stays.
pub(super) fn close(positions: &mut Vec<Point>, triangles: &mut [Triangle]) {
    // Around an inner vertex, each neighbour comes once before it and once after it.
    let mut imbalance = vec![0u32; positions.len()];
    for triangle @ &[first, second, third] in triangles.iter() {
        let [a, b, c] = triangle.map(scramble);
        for (vertex, next, previous) in [(first, b, c), (second, c, a), (third, a, b)] {
            let sum = &mut imbalance[vertex as usize];
            *sum = sum.wrapping_add(next.wrapping_sub(previous));
        }
    }
    if imbalance.iter().all(|&sum| sum == 0) {
        return;
    }
    let twins = find_twins(positions, triangles, &imbalance);
    if twins.is_empty() {
        return;
    }

    let mut twins = twins.into_iter().peekable();
    let mut renumbered: Vec<u32> = Vec::with_capacity(positions.len());
    let mut kept = 0;
    for vertex in 0..positions.len() {
        if let Some((_, first)) = twins.next_if(|&(twin, _)| twin == vertex) {
            renumbered.push(renumbered[first]);
        } else {
            positions[kept] = positions[vertex];
            renumbered.push(kept as u32);
            kept += 1;
        }
    }
    positions.truncate(kept);
    for vertex in triangles.as_flattened_mut() {
        *vertex = renumbered[*vertex as usize];
    }
}

/// One to one, and keeps sums of nearby numbers from cancelling.
fn scramble(vertex: u32) -> u32 {
    let product = vertex.wrapping_mul(0x9e37_79b1);
    product ^ product >> 15
}

/// Each boundary vertex that repeats an earlier one, in order, with that one.
fn find_twins(
    positions: &[Point],
    triangles: &[Triangle],
    imbalance: &[u32],
) -> Vec<(usize, usize)> {
    let distance = |a: usize, b: usize| (positions[a] - positions[b]).amax();
    let tolerance = ROUNDING * positions.iter().fold(0.0, |most, p| p.coords.amax().max(most));
    let mut reach = vec![tolerance; positions.len()];
    for triangle in triangles {
        for corner in (0..3).filter(|&corner| imbalance[triangle[corner] as usize] != 0) {
            let [vertex, next, previous] = [0, 1, 2].map(|k| triangle[(corner + k) % 3] as usize);
            let shortest = distance(vertex, next).min(distance(vertex, previous));
            reach[vertex] = reach[vertex].min(SHARE_OF_SHORTEST_EDGE * shortest);
        }
    }

    // Cells are wide enough that most vertices need look only in their own.
    let cell_of = |coordinate: f64| (coordinate / (16.0 * tolerance)).round() as i32;
    let mut cells: HashMap<[i32; 3], usize> = HashMap::new();
    let mut twins = Vec::new();
    for vertex in (0..positions.len()).filter(|&vertex| imbalance[vertex] != 0) {
        let position: [f64; 3] = positions[vertex].into();
        let [xs, ys, zs] =
            position.map(|c| cell_of(c - reach[vertex])..=cell_of(c + reach[vertex]));
        let nearby = xs.flat_map(|x| ys.clone().map(move |y| (x, y)));
        let nearby = nearby.flat_map(|(x, y)| zs.clone().map(move |z| [x, y, z]));
        let is_twin = |&other: &usize| distance(vertex, other) <= reach[vertex].min(reach[other]);
        match nearby.take(8).filter_map(|cell| cells.get(&cell).copied()).find(is_twin) {
            Some(first) => twins.push((vertex, first)),
            None => _ = cells.entry(position.map(cell_of)).or_insert(vertex),
        }
    }
    twins
}
