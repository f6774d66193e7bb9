use shapeprint_base::Groups;

use crate::{
    Diagram, Error, Sweep,
    components::{Ending, components},
    cycles::cycles,
    error::{check_count, check_limit},
};

/// Three times as many edges still fit a `u32`.
const MOST_CELLS: usize = 1_000_000_000;
const NO_FACE: u32 = u32::MAX;

/// Vertices, the edges between them and the faces between those. Prepare it once for any number
/// of functions.
///
/// An edge or face enters the sweep with the last of its vertices: the lower-star filtration of
/// Edelsbrunner, Letscher and Zomorodian, "Topological Persistence and Simplification", 2002.
/// Coefficients are modulo 2. A vertex without edges is a component of its own.
#[derive(Debug, Clone, Default)]
pub struct Complex {
    pub(crate) vertices: usize,
    pub(crate) edges: Vec<[u32; 2]>,
    /// Above every face's number. Some numbers may be unused.
    pub(crate) faces: usize,
    /// The faces at each edge, edge after edge.
    cofaces: Vec<u32>,
    /// Where each edge's faces start, and a last end; empty if there are no faces.
    coface_starts: Vec<u32>,
    /// The axes of a grid that are longer than 1.
    axes: usize,
}

impl Complex {
    /// A graph. Every edge counts, so a repeated edge or one from a vertex to itself is a loop in
    /// dimension 1. Neither matters in dimension 0.
    pub fn graph(vertices: usize, edges: &[[u32; 2]]) -> Result<Self, Error> {
        check_cells("edge", vertices, edges)?;
        Ok(Self { vertices, edges: edges.to_vec(), ..Self::default() })
    }

    /// Any set of triangles: closed or open, in any winding, manifold or not. A repeated triangle
    /// counts once, and one with a repeated corner is an edge.
    pub fn surface(vertices: usize, triangles: &[[u32; 3]]) -> Result<Self, Error> {
        check_cells("triangle", vertices, triangles)?;
        let sides = triangles.iter().zip(0_u32..).flat_map(|(&[a, b, c], face)| {
            let face = if a == b || b == c || c == a { NO_FACE } else { face };
            let side = |from: u32, to: u32, apex: u32| (from.min(to), [from.max(to), apex, face]);
            [side(a, b, c), side(b, c, a), side(c, a, b)]
        });
        let (starts, mut sides) = Groups::new(vertices, sides).into_parts();
        let mut surface = Self { vertices, faces: triangles.len(), ..Self::default() };
        surface.cofaces.reserve(sides.len());
        surface.edges.reserve(sides.len());
        surface.coface_starts.reserve(sides.len() + 1);
        for (lower, range) in (0..).zip(starts.windows(2)) {
            let sides = &mut sides[range[0] as usize..range[1] as usize];
            // Stable, so that all sides of a repeated triangle keep the same copy.
            sides.sort_by_key(|&[upper, apex, _]| u64::from(upper) << 32 | u64::from(apex));
            for along in sides.chunk_by(|a, b| a[0] == b[0]).filter(|along| along[0][0] != lower) {
                let faces = along.chunk_by(|a, b| a[1] == b[1]).map(|copies| copies[0][2]);
                surface.add_edge([lower, along[0][0]], faces.filter(|&face| face != NO_FACE));
            }
        }
        surface.coface_starts.push(surface.cofaces.len() as u32);
        Ok(surface)
    }

    /// A signal, image or volume in row-major order. Each sample is a vertex, joined to the next
    /// along each axis: a pixel has 4 neighbours, and a voxel 6.
    pub fn grid(shape: &[usize]) -> Result<Self, Error> {
        let vertices = shape.iter().fold(1_usize, |count, &length| count.saturating_mul(length));
        let lengths: Vec<usize> = shape.iter().copied().filter(|&length| length > 1).collect();
        check_limit("edges", vertices.saturating_mul(lengths.len()), 3 * MOST_CELLS)?;
        check_limit("vertices", vertices, MOST_CELLS)?;
        let mut grid = Self { vertices, axes: lengths.len(), ..Self::default() };
        if vertices == 0 {
            return Ok(grid);
        }
        grid.edges.reserve(vertices * lengths.len());
        if let [rows, columns] = lengths[..] {
            grid.add_pixels(rows as u32, columns as u32);
            return Ok(grid);
        }
        let mut block = vertices as u32;
        for length in lengths {
            let stride = block / length as u32;
            for start in (0..vertices as u32).step_by(block as usize) {
                grid.edges.extend((start..start + block - stride).map(|v| [v, v + stride]));
            }
            block = stride;
        }
        Ok(grid)
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertices
    }

    /// The diagram in dimension 0: connected components. When two meet, the younger dies.
    ///
    /// `values` has a number for each vertex. Infinities are allowed, and NaN is refused. The time
    /// is linear, but for sorting the passes between local extremes.
    pub fn diagram(&self, values: &[f64], sweep: Sweep) -> Result<Diagram, Error> {
        let pairs = components(&self.edges, &self.keys(values, sweep)?, Ending::Never);
        Ok(Diagram::new(pairs, values, sweep))
    }

    /// As [`Self::diagram`], but the eldest class of each connected piece dies at the piece's last
    /// vertex. Finite values then give finite points, and a speck beside a shape gives a short one.
    pub fn bounded_diagram(&self, values: &[f64], sweep: Sweep) -> Result<Diagram, Error> {
        let pairs = components(&self.edges, &self.keys(values, sweep)?, Ending::AtLastVertex);
        Ok(Diagram::new(pairs, values, sweep))
    }

    /// The diagrams in dimensions 0, 1 and 2: components, loops and voids.
    ///
    /// Takes O(n log n) time if no edge has more than two faces. Grids with three or more axes
    /// are refused.
    pub fn diagrams(&self, values: &[f64], sweep: Sweep) -> Result<[Diagram; 3], Error> {
        if self.axes > 2 {
            return Err(Error::SolidGrid { axes: self.axes });
        }
        let keys = self.keys(values, sweep)?;
        let [loops, voids] = cycles(self, &keys);
        let pairs = [components(&self.edges, &keys, Ending::Never), loops, voids];
        Ok(pairs.map(|pairs| Diagram::new(pairs, values, sweep)))
    }

    #[inline]
    pub(crate) fn cofaces(&self, edge: usize) -> &[u32] {
        match self.coface_starts.get(edge..edge + 2) {
            Some(range) => &self.cofaces[range[0] as usize..range[1] as usize],
            None => &[],
        }
    }

    fn keys(&self, values: &[f64], sweep: Sweep) -> Result<Vec<i64>, Error> {
        check_count("values, one for each vertex", self.vertices, values.len())?;
        sweep.keys(values)
    }

    fn add_edge(&mut self, ends: [u32; 2], faces: impl Iterator<Item = u32>) {
        self.edges.push(ends);
        self.coface_starts.push(self.cofaces.len() as u32);
        self.cofaces.extend(faces);
    }

    /// A square has the number of its first corner.
    fn add_pixels(&mut self, rows: u32, columns: u32) {
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |c| (row, c))) {
            let pixel = row * columns + column;
            let (goes_right, goes_down) = (column + 1 < columns, row + 1 < rows);
            let square = (goes_right && goes_down).then_some(pixel);
            if goes_right {
                let above = (row > 0).then(|| pixel - columns);
                self.add_edge([pixel, pixel + 1], square.into_iter().chain(above));
            }
            if goes_down {
                let left = (column > 0).then(|| pixel - 1);
                self.add_edge([pixel, pixel + columns], square.into_iter().chain(left));
            }
        }
        self.coface_starts.push(self.cofaces.len() as u32);
        self.faces = self.vertices;
    }
}

fn check_cells<const N: usize>(
    kind: &'static str,
    vertices: usize,
    cells: &[[u32; N]],
) -> Result<(), Error> {
    check_limit("vertices", vertices, MOST_CELLS)?;
    check_limit("edges or triangles", cells.len(), MOST_CELLS)?;
    let corners = cells.as_flattened();
    match corners.iter().position(|&vertex| vertex as usize >= vertices) {
        Some(place) => {
            Err(Error::NoSuchVertex { kind, cell: place / N, vertex: corners[place], vertices })
        }
        None => Ok(()),
    }
}
