//! Dimensions 1 and 2, by reducing the edges' coboundaries from the last edge to the first.
//!
//! That gives the pairs of homology: de Silva, Morozov and Vejdemo-Johansson, "Dualities in
//! Persistent (Co)homology", 2011. Where edges have at most two faces, the reduction is a
//! union-find on the faces. Only junctions of more faces need longer columns.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use shapeprint_base::Groups;

use crate::{Complex, components::time, diagram::Pair, forest::Forest};

/// The loops and the voids.
pub(crate) fn cycles(complex: &Complex, keys: &[i64]) -> [Vec<Pair>; 2] {
    let mut order: Vec<i128> = keys.iter().zip(0..).map(|(&key, v)| time(key, v)).collect();
    order.sort_unstable();
    let vertex_at = |step: u32| order[step as usize] as u32;
    let mut step_of = vec![0; keys.len()];
    (0..keys.len() as u32).for_each(|step| step_of[vertex_at(step) as usize] = step);
    let edge_steps: Vec<u32> =
        complex.edges.iter().map(|&[a, b]| step_of[a as usize].max(step_of[b as usize])).collect();
    let (_, edges) = Groups::new(keys.len(), edge_steps.iter().copied().zip(0_u32..)).into_parts();
    let (place_of, face_steps) = order_faces(complex, &edge_steps);

    let mut reduction = Reduction::new(face_steps.len());
    let (mut loops, mut unpaired) = (Vec::new(), Vec::new());
    for &edge in edges.iter().rev() {
        let birth = edge_steps[edge as usize];
        match reduction.add(complex.cofaces(edge as usize), &place_of) {
            Some(face) if face_steps[face as usize] == birth => {}
            Some(face) => {
                loops.push((vertex_at(birth), Some(vertex_at(face_steps[face as usize]))));
            }
            None => unpaired.push(edge as usize),
        }
    }

    // The other edges either join components or close loops that no face fills.
    let mut joined = Forest::new(keys.len());
    for &edge in unpaired.iter().rev() {
        let [a, b] = complex.edges[edge].map(|vertex| joined.root(vertex));
        joined.parents[a.max(b) as usize] = a.min(b);
        if a == b {
            loops.push((vertex_at(edge_steps[edge]), None));
        }
    }
    let closing = (0..).zip(&face_steps).filter(|&(face, _)| reduction.is_unpaired(face));
    [loops, closing.map(|(_, &step)| (vertex_at(step), None)).collect()]
}

/// Each face's place in the sweep, and for each place the step at which that face enters.
fn order_faces(complex: &Complex, edge_steps: &[u32]) -> (Vec<u32>, Vec<u32>) {
    // Zero marks an unused number, since no face is complete at the first vertex.
    let mut steps = vec![0; complex.faces];
    for (edge, &step) in edge_steps.iter().enumerate() {
        for &face in complex.cofaces(edge) {
            steps[face as usize] = step.max(steps[face as usize]);
        }
    }
    let used = steps.iter().copied().zip(0_u32..).filter(|&(step, _)| step > 0);
    let (_, mut faces) = Groups::new(complex.vertices, used).into_parts();
    for (place, face) in (0..).zip(&mut faces) {
        *face = std::mem::replace(&mut steps[*face as usize], place);
    }
    (steps, faces)
}

/// Reduced columns. Each says that its earliest face equals a sum of later faces, modulo 2.
struct Reduction {
    /// Sums of one face, or of none.
    equals: Forest,
    /// The node that stands for the empty sum.
    zero: u32,
    /// The longer sums.
    sums: BTreeMap<u32, Vec<u32>>,
}

impl Reduction {
    fn new(faces: usize) -> Self {
        Self { equals: Forest::new(faces + 1), zero: faces as u32, sums: BTreeMap::new() }
    }

    fn is_unpaired(&self, face: u32) -> bool {
        self.equals.parents[face as usize] == face && !self.sums.contains_key(&face)
    }

    /// Reduces an edge's faces, and returns the earliest that is left.
    #[inline]
    fn add(&mut self, faces: &[u32], place_of: &[u32]) -> Option<u32> {
        if faces.len() <= 2 {
            let zero = self.zero;
            let mut root = |&face: &u32| self.equals.root(place_of[face as usize]);
            let (a, b) = (faces.first().map_or(zero, &mut root), faces.get(1).map_or(zero, root));
            if a == b {
                return None;
            }
            if !self.sums.contains_key(&a.min(b)) {
                self.equals.parents[a.min(b) as usize] = a.max(b);
                return Some(a.min(b));
            }
        }
        self.add_at_junction(faces, place_of)
    }

    #[cold]
    fn add_at_junction(&mut self, faces: &[u32], place_of: &[u32]) -> Option<u32> {
        let roots = faces.iter().map(|&face| Reverse(self.equals.root(place_of[face as usize])));
        let mut column: BinaryHeap<_> = roots.collect();
        let earliest = loop {
            let face = pop_odd(&mut column, self.zero)?;
            let Some(sum) = self.sums.get(&face) else { break face };
            column.extend(sum.iter().map(|&term| Reverse(self.equals.root(term))));
        };
        let sum: Vec<u32> = std::iter::from_fn(|| pop_odd(&mut column, self.zero)).collect();
        match sum[..] {
            [] => self.equals.parents[earliest as usize] = self.zero,
            [only] => self.equals.parents[earliest as usize] = only,
            _ => drop(self.sums.insert(earliest, sum)),
        }
        Some(earliest)
    }
}

/// The earliest face that occurs an odd number of times.
fn pop_odd(column: &mut BinaryHeap<Reverse<u32>>, zero: u32) -> Option<u32> {
    loop {
        let earliest = column.pop().filter(|face| face.0 != zero)?;
        if column.peek() != Some(&earliest) {
            return Some(earliest.0);
        }
        column.pop();
    }
}
