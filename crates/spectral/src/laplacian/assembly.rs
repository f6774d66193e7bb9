//! From weighted edges to a sparse matrix, in linear time.

use sprs::CsMat;

use crate::block::filled;

/// An undirected edge and its weight.
pub(super) type WeightedEdge = ([u32; 2], f64);

/// Fewer edges are left to one thread.
const FEWEST_TO_SHARE: usize = 200_000;

/// Σ weight · (eₐ − e_b)(eₐ − e_b)ᵀ. Parallel edges add up. No edge may be a loop.
///
/// The entries are scattered into rows and then transposed, which sorts the columns without a
/// comparison. Both triangles sum in the same order, so the result is exactly symmetric.
pub(super) fn stiffness_matrix(vertices: usize, edges: &[WeightedEdge]) -> CsMat<f64> {
    // Each row has room for its edges and its diagonal.
    let mut starts = vec![1; vertices + 1];
    starts[0] = 0;
    for (ends, _) in edges {
        for end in ends {
            starts[*end as usize + 1] += 1;
        }
    }
    for vertex in 0..vertices {
        starts[vertex + 1] += starts[vertex];
    }
    let entries = starts[vertices];

    let mut ends = starts[..vertices].to_vec();
    let mut incident = filled([0_u32; 2], entries);
    for (edge, &([a, b], _)) in edges.iter().enumerate() {
        for (row, column) in [(a, b), (b, a)] {
            incident[ends[row as usize]] = [column, edge as u32];
            ends[row as usize] += 1;
        }
    }

    ends.copy_from_slice(&starts[..vertices]);
    let (mut columns, mut values) = (filled(0, entries), filled(0.0, entries));
    let unsorted = Unsorted { starts: &starts, incident: &incident, edges };
    if edges.len() >= FEWEST_TO_SHARE && rayon::current_num_threads() > 1 {
        let half = starts.partition_point(|&start| start < entries / 2);
        let (ends, columns, values) = (
            ends.split_at_mut(half),
            columns.split_at_mut(starts[half]),
            values.split_at_mut(starts[half]),
        );
        rayon::join(
            || unsorted.transpose(0, ends.0, columns.0, values.0),
            || unsorted.transpose(half, ends.1, columns.1, values.1),
        );
    } else {
        unsorted.transpose(0, &mut ends, &mut columns, &mut values);
    }

    // Close the gaps that parallel edges left.
    let mut used = 0;
    for (start, &end) in starts.iter_mut().zip(&ends) {
        if *start != used {
            columns.copy_within(*start..end, used);
            values.copy_within(*start..end, used);
        }
        (*start, used) = (used, used + end - *start);
    }
    starts[vertices] = used;
    columns.truncate(used);
    values.truncate(used);
    columns.shrink_to_fit();
    values.shrink_to_fit();
    CsMat::new((vertices, vertices), starts, columns, values)
}

/// For each vertex, the other end and the number of each of its edges, and one spare place.
struct Unsorted<'a> {
    starts: &'a [usize],
    incident: &'a [[u32; 2]],
    edges: &'a [WeightedEdge],
}

impl Unsorted<'_> {
    /// Fills the rows from `first` on, one for each of `ends`, which move from where their rows
    /// start to where they end. `columns` and `values` begin with the first of those rows.
    fn transpose(
        &self,
        first: usize,
        ends: &mut [usize],
        columns: &mut [usize],
        values: &mut [f64],
    ) {
        let (offset, mut last_column) = (self.starts[first], vec![u32::MAX; ends.len()]);
        for (column, span) in self.starts.windows(2).enumerate() {
            let (is_own, mut diagonal) = (column.wrapping_sub(first) < ends.len(), 0.0);
            for &[row, edge] in &self.incident[span[0]..span[1] - 1] {
                let row = (row as usize).wrapping_sub(first);
                if is_own {
                    diagonal += self.edges[edge as usize].1;
                }
                let Some(end) = ends.get_mut(row) else { continue };
                *end += usize::from(last_column[row] != column as u32);
                last_column[row] = column as u32;
                columns[*end - 1 - offset] = column;
                values[*end - 1 - offset] -= self.edges[edge as usize].1;
            }
            if is_own {
                let end = &mut ends[column - first];
                (columns[*end - offset], values[*end - offset]) = (column, diagonal);
                *end += 1;
            }
        }
    }
}
