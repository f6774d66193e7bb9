//! The part of a shape that is matched: its largest connected piece, at unit area, and simplified
//! if it is large.

use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_mesh::{KdTree, Mesh, Point};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use crate::{Error, dense::matchable::reduce};

const LEAST_VERTICES: usize = 4;
/// Of the whole area. A smaller piece does not stand for the shape.
const LEAST_SHARE: f64 = 0.25;

/// A larger piece is simplified to half as many: 512 samples gain nothing from more.
const MOST_VERTICES: usize = 16_000;

pub(super) struct Piece {
    pub mesh: Mesh,
    pub paths: EdgePaths,
    /// Of each vertex; they sum to 1.
    pub areas: Vec<f64>,
    /// For each vertex of the shape as given, its vertex here.
    pub from_original: Vec<Option<u32>>,
    pub to_original: Vec<u32>,
    /// The vertices of the shape as given, in these coordinates.
    pub originals: Vec<Point>,
    /// Those of them that the piece had before it was simplified, if it was.
    pub unsimplified: Option<Vec<u32>>,
}

impl Piece {
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let (centre, radius) = (shape.centroid(), shape.radius().max(f64::MIN_POSITIVE));
        let centred = shape.map_positions(|point| Point::from((point - centre) / radius))?;
        let (full, _) = Self::largest(&centred)?;
        if full.areas.len() <= MOST_VERTICES { Ok(full) } else { full.simplified() }
    }

    fn simplified(self) -> Result<Self, Error> {
        let wanted = MOST_VERTICES / if self.mesh.is_point_cloud() { 4 } else { 2 };
        let (reduced, merged_into) = reduce(&self.mesh, wanted)?;
        let (piece, length) = Self::largest(&reduced)?;
        let merged =
            |vertex: &Option<u32>| piece.from_original[merged_into[(*vertex)? as usize] as usize];
        let tree = KdTree::new(self.mesh.positions());
        let nearest =
            |point: &Point| self.to_original[tree.nearest(&(point * length)).unwrap_or(0) as usize];
        Ok(Self {
            from_original: self.from_original.iter().map(merged).collect(),
            to_original: piece.mesh.positions().iter().map(nearest).collect(),
            originals: self.originals.iter().map(|point| point / length).collect(),
            unsimplified: Some(self.to_original),
            ..piece
        })
    }

    /// Also returns the length in `shape` that has become 1.
    fn largest(shape: &Mesh) -> Result<(Self, f64), Error> {
        let prepared = PreparedShape::new(shape, &ShapeOptions::default())?;
        let whole = prepared.mesh();
        check_vertex_count(whole.positions().len())?;
        let areas = if whole.is_point_cloud() {
            prepared.laplacian()?.mass().to_vec()
        } else {
            whole.vertex_areas()
        };
        let (members, area) = largest_piece(whole, &areas)?;
        check_vertex_count(members.len())?;

        let mut numbers = vec![None; areas.len()];
        members.iter().zip(0..).for_each(|(&vertex, number)| numbers[vertex] = Some(number));
        let position = |&v: &usize| whole.positions()[v] / area.sqrt();
        let triangles = whole.triangles().iter().filter_map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| numbers[vertex as usize]);
            Some([a?, b?, c?])
        });
        let mesh = Mesh::new(members.iter().map(position).collect(), triangles.collect())?;
        let originals = prepared.original_vertices();
        let repaired = &prepared.repaired().vertex_map;
        let piece = Self {
            paths: EdgePaths::new(&mesh, Links::Unfolded)?,
            mesh,
            areas: members.iter().map(|&vertex| areas[vertex] / area).collect(),
            from_original: repaired.iter().map(|&vertex| numbers[vertex as usize]).collect(),
            to_original: members.iter().map(|&vertex| originals[vertex] as u32).collect(),
            originals: shape.positions().iter().map(|point| point / area.sqrt()).collect(),
            unsimplified: None,
        };
        Ok((piece, area.sqrt()))
    }

    /// The end of a long limb, found without regard to numbering.
    pub fn tip(&self) -> Result<u32, Error> {
        let outermost = highest(self.mesh.positions().iter().map(|point| point.coords.norm()));
        Ok(highest(self.paths.distances(&[outermost])?.into_iter()))
    }
}

fn highest(values: impl Iterator<Item = f64>) -> u32 {
    values.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, place)| place)
}

fn check_vertex_count(vertices: usize) -> Result<(), Error> {
    let least = LEAST_VERTICES;
    if vertices < least { Err(Error::TooFewVertices { vertices, least }) } else { Ok(()) }
}

/// Its vertices and its area.
fn largest_piece(shape: &Mesh, areas: &[f64]) -> Result<(Vec<usize>, f64), Error> {
    let paths = EdgePaths::new(shape, Links::Unfolded)?;
    let (mut search, mut is_seen) = (paths.search(), vec![false; areas.len()]);
    let (mut largest, mut pieces) = ((Vec::new(), 0.0), 0);
    for start in 0..areas.len() {
        if !is_seen[start] {
            pieces += 1;
            let (members, _) = search.ball(start as u32, f64::INFINITY)?;
            let members: Vec<usize> = members.iter().map(|&vertex| vertex as usize).collect();
            members.iter().for_each(|&vertex| is_seen[vertex] = true);
            let area = members.iter().map(|&vertex| areas[vertex]).sum();
            if area > largest.1 {
                largest = (members, area);
            }
        }
    }
    if largest.1 < LEAST_SHARE * areas.iter().sum::<f64>() {
        return Err(Error::Fragmented { pieces });
    }
    Ok(largest)
}
