use nalgebra::{Vector2, Vector3};
use shapeprint_mesh::{Colouring, Rgb};

use crate::{Image, Rgba, Scene, projection::Projection, shading::lit, splats, tiles::Target};

/// What a camera sees of a scene. It borrows the [`Renderer`](crate::Renderer)'s buffers.
#[derive(Debug)]
pub struct View<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) projection: Projection,
    pub(crate) target: &'a Target,
}

impl View<'_> {
    /// How far behind the camera's target each pixel's surface is, in units of the camera's radius:
    /// from -1 to 1 if the shape fits. The background is +∞.
    pub fn depth(&self) -> Image<f32> {
        self.target.map_depths(|depth| depth)
    }

    /// Whether each pixel sees the shape.
    pub fn silhouette(&self) -> Image<bool> {
        self.target.map_depths(|depth| depth < f32::INFINITY)
    }

    /// Unit normals in the camera's frame (right, up, at the viewer), turned to face the viewer.
    /// The background is zero.
    ///
    /// They are flat over each triangle; for a point cloud they come from the points seen nearby.
    pub fn normals(&self) -> Image<[f32; 3]> {
        self.map_owners(|owner| self.normal(owner), |normal, _| (*normal).into())
    }

    /// The lit shape on a clear background, in `plain` if it has no colour of its own.
    ///
    /// Shading is smooth except across creases. Edges are not anti-aliased.
    pub fn shaded(&self, plain: Rgb) -> Image<Rgba> {
        let opaque = |[red, green, blue]: Rgb| [red, green, blue, u8::MAX];
        let mesh = self.scene.mesh;
        if mesh.is_point_cloud() {
            let colour = |point: usize| match mesh.colouring() {
                Some(Colouring::Vertex(colours)) => colours[point],
                _ => plain,
            };
            return self.map_owners(|p| opaque(lit(colour(p), &self.normal(p))), |&rgba, _| rgba);
        }
        self.map_owners(
            |triangle| Facet::new(self, triangle),
            |facet, pixel| {
                let weights = facet.weights(pixel);
                let colour = mesh.colour_at(facet.triangle, weights.into()).unwrap_or(plain);
                opaque(lit(colour, &(facet.normals * weights)))
            },
        )
    }

    /// A function of the vertices, interpolated at each pixel; 0 on the background. Panics unless
    /// there is a value for each vertex.
    pub fn values(&self, values: &[f64]) -> Image<f32> {
        let mesh = self.scene.mesh;
        if mesh.is_point_cloud() {
            return self.map_owners(|point| values[point] as f32, |&value, _| value);
        }
        let corners = |triangle: usize| {
            let corners = mesh.triangles()[triangle].map(|vertex| values[vertex as usize] as f32);
            (Facet::new(self, triangle), Vector3::from(corners))
        };
        self.map_owners(corners, |(facet, corners), pixel| corners.dot(&facet.weights(pixel)))
    }

    fn normal(&self, owner: usize) -> Vector3<f32> {
        let normal = if self.scene.mesh.is_point_cloud() {
            splats::normal(self.scene, &self.projection, self.target, owner)
        } else {
            self.scene.area_vector(owner)
        };
        let normal = self.projection.rotation * normal;
        (normal * normal.z.signum()).try_normalize(0.0).unwrap_or_else(Vector3::z)
    }

    /// Calls `prepare` for a triangle or point, and `paint` for each of its pixels. What was
    /// prepared is kept for the next row, where most owners turn up again.
    fn map_owners<P, T: Default>(
        &self,
        prepare: impl Fn(usize) -> P,
        paint: impl Fn(&P, [usize; 2]) -> T,
    ) -> Image<T> {
        const SLOTS: usize = 509;
        let mut prepared: Vec<Option<(usize, P)>> = (0..SLOTS).map(|_| None).collect();
        Image::from_fn(self.target.width, self.target.height, |pixel| {
            let Some(owner) = self.target.owner(pixel) else { return T::default() };
            match &mut prepared[owner % SLOTS] {
                Some((known, ready)) if *known == owner => paint(ready, pixel),
                slot => paint(&slot.insert((owner, prepare(owner))).1, pixel),
            }
        })
    }
}

/// A triangle ready for shading.
struct Facet {
    triangle: usize,
    first_corner: Vector2<f32>,
    /// The weights of the other two corners, for each pixel of offset from the first.
    gradients: [Vector2<f32>; 2],
    /// A column for each corner, in the camera's frame.
    normals: nalgebra::Matrix3<f32>,
}

impl Facet {
    fn new(view: &View, triangle: usize) -> Self {
        let View { scene, projection, .. } = view;
        let [a, b, c] = scene.corners(triangle).map(|corner| projection.apply(&corner).xy());
        let (u, v) = (b - a, c - a);
        let area = u.perp(&v);
        let per_area = if area.is_normal() { 1.0 / area } else { 0.0 };
        let gradients = [Vector2::new(v.y, -v.x) * per_area, Vector2::new(-u.y, u.x) * per_area];
        let corners = scene.mesh.triangles()[triangle];
        let normals = corners.map(|vertex| scene.smoothing().normal(triangle, vertex));
        // Rows run down, so a triangle that faces the viewer has a negative area.
        let normals =
            projection.rotation * nalgebra::Matrix3::from_columns(&normals) * -area.signum();
        Self { triangle, first_corner: a, gradients, normals }
    }

    /// Clamped, since snapping can give a triangle a pixel whose centre is just outside it.
    fn weights(&self, [row, column]: [usize; 2]) -> Vector3<f32> {
        let offset = Vector2::new(column as f32, row as f32) - self.first_corner;
        let b = self.gradients[0].dot(&offset).clamp(0.0, 1.0);
        let c = self.gradients[1].dot(&offset).min(1.0 - b).max(0.0);
        Vector3::new(1.0 - b - c, b, c)
    }
}
