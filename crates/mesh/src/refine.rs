use crate::{Edges, Error, Mesh, Point, Triangle, colour::Rgb, measure::midpoint};

/// A round splits only edges near the longest, so a budget is spent where it is needed most. The
/// value is no ratio of lengths in a regular grid, where rounding would decide.
const SHARE_OF_LONGEST: f64 = 0.61;

/// Splits every triangle into four at the midpoints of its edges.
///
/// The surface and its colour stay as they are, and the original vertices keep their numbers.
pub fn subdivide(mesh: &Mesh) -> Result<Mesh, Error> {
    split_edges(mesh, |_| true)
}

/// Halves the edges that `choose` picks, given their two vertices. Otherwise like [`subdivide`].
pub fn split_edges(mesh: &Mesh, choose: impl FnMut(&[u32; 2]) -> bool) -> Result<Mesh, Error> {
    let count = 4 * mesh.triangles().len();
    if count > Mesh::MAX_TRIANGLES {
        return Err(Error::TooLarge { what: "triangles", count, limit: Mesh::MAX_TRIANGLES });
    }
    let edges = Edges::new(mesh);
    Ok(split(mesh, &edges, &edges.ends().iter().map(choose).collect::<Vec<_>>()))
}

/// Halves long edges, in rounds from the longest down, until none exceeds `max_edge_length` or
/// the next round would give more than `max_triangles`.
///
/// The surface and its colour stay as they are, no crack opens, and the original vertices keep
/// their numbers. A length of 0 refines as far as the budget allows. No edge is flipped, so a thin
/// triangle is cut into thin triangles.
pub fn refine(mesh: &Mesh, max_edge_length: f64, max_triangles: usize) -> Result<Mesh, Error> {
    if max_edge_length.is_nan() || max_edge_length < 0.0 {
        let (what, expected) = ("the longest edge length", "zero or more");
        return Err(Error::BadOption { what, value: max_edge_length, expected });
    }
    let mut mesh = mesh.clone();
    let mut previous_longest = f64::INFINITY;
    loop {
        let edges = Edges::new(&mesh);
        let at = |v: u32| mesh.positions()[v as usize];
        let lengths: Vec<f64> = edges.ends().iter().map(|&[a, b]| (at(a) - at(b)).norm()).collect();
        let longest = lengths.iter().copied().fold(0.0, f64::max);
        let limit = max_edge_length.max(SHARE_OF_LONGEST * longest);
        let is_split: Vec<bool> = lengths.iter().map(|&length| length > limit).collect();
        let sides = edges.of_triangle().as_flattened();
        let added = sides.iter().filter(|&&edge| is_split[edge as usize]).count();
        let is_over = mesh.triangles().len() + added > max_triangles.min(Mesh::MAX_TRIANGLES);
        // Edges stop shrinking at the resolution of the coordinates.
        if added == 0 || is_over || longest >= previous_longest {
            return Ok(mesh);
        }
        previous_longest = longest;
        mesh = split(&mesh, &edges, &is_split);
    }
}

fn split(mesh: &Mesh, edges: &Edges, is_split: &[bool]) -> Mesh {
    let split_ends = || edges.ends().iter().zip(is_split).filter(|(_, split)| **split);
    let mut positions = mesh.positions().to_vec();
    let mut midpoints = vec![0; is_split.len()];
    for (edge, &[a, b]) in edges.ends().iter().enumerate().filter(|(edge, _)| is_split[*edge]) {
        midpoints[edge] = positions.len() as u32;
        positions.push(midpoint(&positions[a as usize], &positions[b as usize]));
    }

    let mut triangles: Vec<Triangle> = Vec::with_capacity(2 * mesh.triangles().len());
    let (mut sources, mut layouts) = (Vec::new(), Vec::new());
    for ((triangle, sides), t) in mesh.triangles().iter().zip(edges.of_triangle()).zip(0_u32..) {
        let nodes = [*triangle, sides.map(|edge| midpoints[edge as usize])];
        let vertex = |node: u8| nodes.as_flattened()[usize::from(node)];
        let position = |node| positions[vertex(node) as usize];
        pieces(sides.map(|edge| is_split[edge as usize]), position, |layout| {
            triangles.push(layout.map(vertex));
            sources.push(t);
            layouts.push(layout);
        });
    }

    let with_midpoints = |colours: &[Rgb]| {
        let between = split_ends().map(|(&[a, b], _)| {
            [0, 1, 2]
                .map(|channel| colours[a as usize][channel].midpoint(colours[b as usize][channel]))
        });
        colours.iter().copied().chain(between).collect()
    };
    let uvs_of = |t: usize, uvs: [[f32; 2]; 3]| {
        layouts[t].map(usize::from).map(|node| match node {
            0..3 => uvs[node],
            _ => [0, 1].map(|axis| uvs[node - 3][axis].midpoint(uvs[(node + 1) % 3][axis])),
        })
    };
    let colouring = mesh.colouring().map(|c| c.derive(&sources, with_midpoints, uvs_of));
    Mesh::from_parts(positions, triangles, colouring)
}

/// Cuts one triangle. Nodes 0 to 2 are its corners, and 3 to 5 the midpoints of its sides.
fn pieces(is_split: [bool; 3], position: impl Fn(u8) -> Point, emit: impl FnMut([u8; 3])) {
    let count = is_split.iter().filter(|split| **split).count();
    // Turned so that the side unlike the other two is the first.
    let odd = is_split.iter().position(|&split| split == (count == 1)).unwrap_or(0) as u8;
    let [a, b, c] = [odd, (odd + 1) % 3, (odd + 2) % 3];
    let [ab, bc, ca] = [a + 3, b + 3, c + 3];
    let span = |from, to| (position(from) - position(to)).norm_squared();
    let pieces: &[[u8; 3]] = match count {
        0 => &[[0, 1, 2]],
        1 => &[[a, ab, c], [ab, b, c]],
        2 if span(a, bc) <= span(b, ca) => &[[a, b, bc], [a, bc, ca], [ca, bc, c]],
        2 => &[[a, b, ca], [b, bc, ca], [ca, bc, c]],
        _ => &[[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]],
    };
    pieces.iter().copied().for_each(emit);
}
