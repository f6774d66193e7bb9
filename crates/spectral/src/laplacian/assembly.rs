//! From weighted edges to a sparse matrix, in linear time.

use sprs::CsMat;

/// An undirected edge and its weight.
pub(super) type WeightedEdge = ([u32; 2], f64);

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
    let mut incident = vec![[0_u32; 2]; entries];
    for (edge, &([a, b], _)) in edges.iter().enumerate() {
        for (row, column) in [(a, b), (b, a)] {
            incident[ends[row as usize]] = [column, edge as u32];
            ends[row as usize] += 1;
        }
    }

    ends.copy_from_slice(&starts[..vertices]);
    let (mut columns, mut values) = (vec![0; entries], vec![0.0; entries]);
    let mut last_column = vec![u32::MAX; vertices];
    for column in 0..vertices {
        let mut diagonal = 0.0;
        for &[row, edge] in &incident[starts[column]..starts[column + 1] - 1] {
            let (row, weight) = (row as usize, edges[edge as usize].1);
            let repeated = last_column[row] == column as u32;
            last_column[row] = column as u32;
            let slot = ends[row] - usize::from(repeated);
            columns[slot] = column;
            values[slot] -= weight;
            ends[row] = slot + 1;
            diagonal += weight;
        }
        columns[ends[column]] = column;
        values[ends[column]] = diagonal;
        ends[column] += 1;
    }

    // Close the gaps that parallel edges left.
    let mut filled = 0;
    for (start, &end) in starts.iter_mut().zip(&ends) {
        if *start != filled {
            columns.copy_within(*start..end, filled);
            values.copy_within(*start..end, filled);
        }
        (*start, filled) = (filled, filled + end - *start);
    }
    starts[vertices] = filled;
    columns.truncate(filled);
    values.truncate(filled);
    columns.shrink_to_fit();
    values.shrink_to_fit();
    CsMat::new((vertices, vertices), starts, columns, values)
}
