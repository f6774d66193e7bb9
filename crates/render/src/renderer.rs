use pulp::{Arch, Simd, WithSimd};

use crate::{
    Camera, Error, Image, Scene, View, error::check_side, projection::Projection, splats,
    tiles::Target, triangles,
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
        let projection = self.draw::<true>(scene, camera)?;
        Ok(View { scene, projection, target: &self.target })
    }

    /// The same as [`View::depth`], and quicker when nothing else is wanted.
    pub fn depth(&mut self, scene: &Scene, camera: &Camera) -> Result<Image<f32>, Error> {
        self.draw::<false>(scene, camera)?;
        Ok(self.target.map_depths(|depth| depth))
    }

    fn draw<const OWNERS: bool>(
        &mut self,
        scene: &Scene,
        camera: &Camera,
    ) -> Result<Projection, Error> {
        let target = &mut self.target;
        let projection = Projection::new(scene, camera, target.width, target.height)?;
        Arch::new().dispatch(Pass::<OWNERS> { scene, projection: &projection, target });
        Ok(projection)
    }
}

struct Pass<'a, const OWNERS: bool> {
    scene: &'a Scene<'a>,
    projection: &'a Projection,
    target: &'a mut Target,
}

impl<const OWNERS: bool> WithSimd for Pass<'_, OWNERS> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        self.target.clear();
        if self.scene.mesh.is_point_cloud() {
            splats::draw(self.scene, self.projection, self.target);
        } else {
            triangles::draw::<OWNERS>(&self.scene.batches, self.projection, self.target);
        }
    }
}
