//! A shape's regions, before they are compressed.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::views::ViewHistograms;
use shapeprint_mesh::Mesh;

use crate::{
    Descriptor, Error,
    descriptor::{Describer, POINTS},
    error::check_range,
    surface::{Extent, Site, Surface},
};

/// How many regions share a centre.
pub const SCALES: usize = 4;
/// The radii of the regions, in root mean square radii of their shape. Most shapes reach about two
/// of those from their centroid.
pub const RADII: [f32; SCALES] = [0.4, 0.8, 1.6, 3.2];
pub(crate) const MOST_SITES: usize = 1024;
/// Descriptors are stored in steps of this.
const STEP: f32 = 1.0 / 1024.0;

/// Where regions are centred.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sites {
    /// This many points, up to 1,024, spread evenly over the surface.
    Surface(usize),
    /// The centroid alone, as a global descriptor would have it.
    Centroid,
}

/// How to cut a shape into regions. Shapes can be compared if their options are the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RegionOptions {
    /// Default: 128 on the surface.
    pub sites: Sites,
    /// Default: [`Descriptor::Harmonic`].
    pub descriptor: Descriptor,
    /// Of the points drawn from the surface. Default: 0.
    pub seed: u64,
}

impl Default for RegionOptions {
    fn default() -> Self {
        Self { sites: Sites::Surface(128), descriptor: Descriptor::default(), seed: 0 }
    }
}

/// The descriptors of the balls of [`RADII`] around each site of a shape, and its depth views.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Regions {
    pub(crate) descriptor: Descriptor,
    pub(crate) extent: Extent,
    pub(crate) sites: Vec<Site>,
    pub(crate) views: ViewHistograms,
    /// For each scale, a row for each site.
    steps: [Vec<i16>; SCALES],
}

impl Regions {
    /// Takes any mesh, polygon soup or point cloud that is more than one point. Time is linear in
    /// its size.
    pub fn new(shape: &Mesh, options: &RegionOptions) -> Result<Self, Error> {
        let surface = Surface::new(shape, POINTS, options.seed)?;
        let sites = match options.sites {
            Sites::Surface(count) => {
                check_range("sites", count, 1..=MOST_SITES)?;
                surface.sites(count)
            }
            Sites::Centroid => vec![Site { position: [0.0; 3], normal: [0.0, 0.0, 1.0] }],
        };
        let describer = Describer::new(&surface, options.descriptor)?;
        let mut steps: [Vec<i16>; SCALES] = Default::default();
        for (steps, radius) in steps.iter_mut().zip(RADII) {
            let rows = describer.describe(&sites, radius)?;
            steps.extend(rows.iter().map(|entry| (entry / STEP).round() as i16));
        }
        let (descriptor, views) = (options.descriptor, ViewHistograms::new(shape)?);
        Ok(Self { descriptor, extent: surface.extent(), sites, views, steps })
    }

    /// A row for each site. Panics unless `scale` is below [`SCALES`].
    pub fn descriptors(&self, scale: usize) -> Array2<f32> {
        let steps = &self.steps[scale];
        let columns = steps.len() / self.sites.len().max(1);
        let entry = |(row, column): (usize, usize)| f32::from(steps[row * columns + column]) * STEP;
        Array2::from_shape_fn((self.sites.len(), columns), entry)
    }
}
