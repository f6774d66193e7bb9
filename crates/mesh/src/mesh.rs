use crate::{Colouring, Error, Materials, Rgb, with_simd};

/// A position.
pub type Point = nalgebra::Point3<f64>;
/// A direction or displacement.
pub type Vector = nalgebra::Vector3<f64>;
/// Three vertex numbers, counted from 0.
pub type Triangle = [u32; 3];

/// Vertices and triangles as the user gave them; without triangles, a point cloud.
///
/// Coordinates are finite and indices are in range. Nothing else is promised: a mesh may be
/// non-manifold, badly wound or in pieces, with loose vertices and zero-area triangles.
#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    positions: Vec<Point>,
    triangles: Vec<Triangle>,
    colouring: Option<Colouring>,
}

impl Mesh {
    /// The most vertices that a mesh may have.
    pub const MAX_VERTICES: usize = 1_000_000_000;
    /// The most triangles that a mesh may have; six times as many half-edges still fit a `u32`.
    pub const MAX_TRIANGLES: usize = 500_000_000;

    /// Checks that coordinates are finite and that indices are in range.
    pub fn new(positions: Vec<Point>, triangles: Vec<Triangle>) -> Result<Self, Error> {
        let vertices = positions.len();
        for (what, count, limit) in [
            ("vertices", vertices, Self::MAX_VERTICES),
            ("triangles", triangles.len(), Self::MAX_TRIANGLES),
        ] {
            if count > limit {
                return Err(Error::TooLarge { what, count, limit });
            }
        }
        if let Some(vertex) =
            find(&positions, |p| !(p.x.is_finite() & p.y.is_finite() & p.z.is_finite()))
        {
            return Err(Error::NotFinite { vertex });
        }
        let indices = triangles.as_flattened();
        if let Some(corner) = find(indices, |&index| index >= vertices as u32) {
            let (triangle, index) = (corner / 3, indices[corner]);
            return Err(Error::IndexOutOfRange { triangle, index, vertices });
        }
        Ok(Self { positions, triangles, colouring: None })
    }

    /// [`new`](Self::new) for plain `f32` or `f64` rows, which are copied. A flat list becomes such
    /// rows by [`as_chunks`](slice::as_chunks). Without triangles it is a point cloud.
    ///
    /// ```
    /// use shapeprint_mesh::Mesh;
    ///
    /// let flat = [0.0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0, 0.0];
    /// assert_eq!(Mesh::from_arrays(flat.as_chunks().0, &[[0, 1, 2]])?.area(), 3.0);
    /// # Ok::<(), shapeprint_mesh::Error>(())
    /// ```
    pub fn from_arrays<T: Copy + Into<f64>>(
        positions: &[[T; 3]],
        triangles: &[Triangle],
    ) -> Result<Self, Error> {
        let positions = positions.iter().map(|row| Point::from(row.map(T::into)));
        Self::new(positions.collect(), triangles.to_vec())
    }

    /// For parts derived from a valid mesh.
    pub(crate) fn from_parts(
        positions: Vec<Point>,
        triangles: Vec<Triangle>,
        colouring: Option<Colouring>,
    ) -> Self {
        debug_assert!(
            colouring.as_ref().is_none_or(|c| c.check(positions.len(), triangles.len()).is_ok())
        );
        Self { positions, triangles, colouring }
    }

    /// A mesh without triangles.
    pub fn point_cloud(positions: Vec<Point>) -> Result<Self, Error> {
        Self::new(positions, Vec::new())
    }

    /// Attaches colour, after checking that it has one entry for each vertex or triangle.
    pub fn with_colouring(mut self, colouring: Colouring) -> Result<Self, Error> {
        colouring.check(self.positions.len(), self.triangles.len())?;
        self.colouring = Some(colouring);
        Ok(self)
    }

    /// The same triangles and colours with each vertex moved by `motion`.
    pub fn map_positions(&self, motion: impl FnMut(&Point) -> Point) -> Result<Self, Error> {
        let moved = Self::new(self.positions.iter().map(motion).collect(), self.triangles.clone())?;
        Ok(Self { colouring: self.colouring.clone(), ..moved })
    }

    /// The same surface with every triangle wound the other way, as a mirror image needs.
    pub fn rewound(self) -> Self {
        let all = vec![true; self.triangles.len()];
        self.with_reversed(&all)
    }

    pub(crate) fn with_reversed(mut self, reversed: &[bool]) -> Self {
        for t in (0..reversed.len()).filter(|&t| reversed[t]) {
            self.triangles[t].swap(1, 2);
            if let Some(Colouring::Materials(Materials { corner_uvs: Some(uvs), .. })) =
                &mut self.colouring
            {
                uvs[t].swap(1, 2);
            }
        }
        self
    }

    /// One position for each vertex.
    #[inline]
    pub fn positions(&self) -> &[Point] {
        &self.positions
    }

    /// The triangles; empty for a point cloud.
    #[inline]
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The colour, if the mesh has any.
    pub fn colouring(&self) -> Option<&Colouring> {
        self.colouring.as_ref()
    }

    /// Whether there are no triangles.
    pub fn is_point_cloud(&self) -> bool {
        self.triangles.is_empty()
    }

    /// For each vertex, whether it is part of the shape: of a triangle, or of a point cloud.
    pub fn used_vertices(&self) -> Vec<bool> {
        let mut is_used = vec![self.is_point_cloud(); self.positions.len()];
        self.triangles.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        is_used
    }

    /// The positions of a triangle's corners.
    ///
    /// # Panics
    /// If the triangle names a vertex that this mesh lacks.
    #[inline]
    pub fn corners(&self, &[a, b, c]: &Triangle) -> [Point; 3] {
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// The number of triangles, or of points in a cloud.
    pub fn elements(&self) -> usize {
        if self.is_point_cloud() { self.positions.len() } else { self.triangles.len() }
    }

    /// The vertices of a triangle, or a point of a cloud taken three times.
    ///
    /// # Panics
    /// If a mesh has no such triangle.
    #[inline]
    pub fn element(&self, number: u32) -> Triangle {
        if self.is_point_cloud() { [number; 3] } else { self.triangles[number as usize] }
    }

    /// A triangle's normal by the right-hand rule, as long as its area.
    #[inline]
    pub fn area_vector(&self, triangle: &Triangle) -> Vector {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(&(c - a)) * 0.5
    }

    /// The summed area of the triangles.
    pub fn area(&self) -> f64 {
        self.triangles.iter().fold(0.0, |sum, t| sum + self.area_vector(t).norm())
    }

    /// The colour at a point of triangle number `triangle`, given by barycentric `weights`.
    pub fn colour_at(&self, triangle: usize, weights: [f32; 3]) -> Option<Rgb> {
        Some(self.colouring.as_ref()?.at(triangle, self.triangles.get(triangle)?, weights))
    }
}

pub(crate) fn has_repeated_corner(&[a, b, c]: &Triangle) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// Like `position`, but first tests all items without branching, so that the scan vectorises.
fn find<T>(items: &[T], is_bad: impl Fn(&T) -> bool) -> Option<usize> {
    let any = with_simd(
        #[inline(always)]
        || {
            let mut any = false;
            for item in items {
                any |= is_bad(item);
            }
            any
        },
    );
    any.then(|| items.iter().position(is_bad)).flatten()
}
