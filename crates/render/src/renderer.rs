use pulp::{Arch, Simd, WithSimd};

use crate::{
    Camera, Error, Scene, View, error::check_side, projection::Projection, splats, tiles::Target,
    triangles,
};

/// Buffers for drawing at one size.
#[derive(Debug, Clone)]
pub struct Renderer {
    target: Target,
}

impl Renderer {
    /// The most pixels on a side.
    pub const MAX_SIDE: usize = 4096;

    /// Allocates buffers of `width × height` pixels.
    pub fn new(width: usize, height: usize) -> Result<Self, Error> {
        check_side(width, Self::MAX_SIDE)?;
        check_side(height, Self::MAX_SIDE)?;
        Ok(Self { target: Target::new(width, height) })
    }

    /// Finds what each pixel sees.
    ///
    /// Fails if the camera is so close, or aimed so far off, that the shape's bounding ball and the
    /// image together span more than 11,500 pixels.
    pub fn view<'a>(&'a mut self, scene: &'a Scene, camera: &Camera) -> Result<View<'a>, Error> {
        let target = &mut self.target;
        let projection = Projection::new(scene, camera, target.width, target.height)?;
        Arch::new().dispatch(Pass { scene, projection: &projection, target });
        Ok(View { scene, projection, target })
    }
}

struct Pass<'a> {
    scene: &'a Scene<'a>,
    projection: &'a Projection,
    target: &'a mut Target,
}

impl WithSimd for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        self.target.clear();
        if self.scene.mesh.is_point_cloud() {
            splats::draw(self.scene, self.projection, self.target);
        } else {
            triangles::draw(&self.scene.batches, self.projection, self.target);
        }
    }
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::{Vector, primitives};

    use super::*;

    #[test]
    fn the_picture_is_the_same_without_simd() {
        let torus = primitives::torus(9);
        let scene = Scene::new(&torus).unwrap();
        let camera = scene.camera(Vector::new(1.0, 2.0, 3.0)).unwrap();
        let mut renderer = Renderer::new(150, 150).unwrap();
        let view = renderer.view(&scene, &camera).unwrap();
        let target = &mut Target::new(150, 150);
        Arch::Scalar.dispatch(Pass { scene: &scene, projection: &view.projection, target });
        assert_eq!(target.map_depths(|depth| depth), view.depth());
    }
}
