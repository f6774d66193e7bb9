//! From a kind and its options to a function of the library.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use clap::ValueEnum;
use ndarray::{Array1, Array2, ArrayD};
use serde_json::{Value, json};
use shapeprint_descriptors::{
    Hks, HksOptions, StablePointOptions, Times, hks,
    local::{
        ColourHksOptions, CurvatureOptions, IntrinsicContextOptions, ShapeContextOptions,
        SpinImageOptions, VolumetricHksOptions, colour_hks, curvatures, intrinsic_shape_contexts,
        shape_contexts, spin_images, volumetric_hks,
    },
    scale_invariant_hks, shape_dna, stable_points, wks,
};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use crate::{Usage, choices::at_least_one};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    /// Heat kernel signature
    Hks,
    /// Scale-invariant heat kernel signature
    Sihks,
    /// Wave kernel signature
    Wks,
    /// Heat kernel signature of shape and colour together
    #[value(alias = "color-hks")]
    ColourHks,
    /// Heat kernel signature of the solid within a closed surface
    #[value(alias = "vhks")]
    VolumetricHks,
    /// Larger and smaller principal, mean and Gaussian curvature
    #[value(alias = "curvatures")]
    Curvature,
    /// Nearby area by height and by distance from the normal
    #[value(alias = "spin")]
    SpinImage,
    /// Nearby area by distance, elevation and azimuth
    ShapeContext,
    /// How sihks varies in rings along the surface
    IntrinsicShapeContext,
    /// The vertices at prominent maxima of hks
    StablePoints,
    /// The lowest non-zero eigenvalues: one vector for the shape
    Shapedna,
}

#[derive(clap::Args)]
pub struct Parameters {
    /// How many eigenpairs to build it from; not for curvature, spin-image or shape-context
    /// [default: 100]
    #[arg(short, value_parser = at_least_one::<NonZeroUsize>)]
    k: Option<NonZeroUsize>,
    /// Times of hks, colour-hks or volumetric-hks, or the one of stable-points. Give the same for
    /// shapes that are to be compared [default: 100 from the shape's spectrum, or 0.01]
    #[arg(long, value_delimiter = ',', value_name = "T,...")]
    times: Option<Vec<f64>>,
    /// The reach of spin-image and the shape contexts [default: 0.15], or the smoothing of
    /// curvature [default: 0.01], as a share of the square root of the area
    #[arg(long, value_name = "R")]
    radius: Option<f64>,
    /// For colour-hks, the length that black to white counts for [default: 0.1]
    #[arg(long, value_name = "W")]
    weight: Option<f64>,
    /// For volumetric-hks, how many cells fill the solid [default: 3000]
    #[arg(long, value_name = "N")]
    cells: Option<usize>,
    /// For stable-points, the least prominence of a peak of log hks [default: 0.25]
    #[arg(long, value_name = "P")]
    prominence: Option<f64>,
}

impl Parameters {
    /// Refuses an option that `kind` would ignore.
    pub fn check(&self, kind: Kind) -> Result<()> {
        use Kind::*;
        let uses: [(&str, bool, &[Kind]); 5] = [
            ("times", self.times.is_some(), &[Hks, ColourHks, VolumetricHks, StablePoints]),
            (
                "radius",
                self.radius.is_some(),
                &[Curvature, SpinImage, ShapeContext, IntrinsicShapeContext],
            ),
            ("weight", self.weight.is_some(), &[ColourHks]),
            ("cells", self.cells.is_some(), &[VolumetricHks]),
            ("prominence", self.prominence.is_some(), &[StablePoints]),
        ];
        for (option, is_given, kinds) in uses {
            if is_given && !kinds.contains(&kind) {
                let kinds = kinds.iter().filter_map(Kind::to_possible_value);
                let kinds: Vec<_> = kinds.map(|kind| kind.get_name().to_owned()).collect();
                bail!(Usage(format!("--{option} is for --kind {}", kinds.join(" or "))));
            }
        }
        if self.k.is_some() && [Curvature, SpinImage, ShapeContext].contains(&kind) {
            bail!(Usage("-k is not for this kind, which uses no eigenpairs".into()));
        }
        if kind == StablePoints && self.times.as_ref().is_some_and(|times| times.len() != 1) {
            bail!(Usage("--kind stable-points takes one time".into()));
        }
        Ok(())
    }

    pub fn shape_options(&self) -> ShapeOptions {
        let default = ShapeOptions::default();
        ShapeOptions { eigenpairs: self.k.map_or(default.eigenpairs, NonZeroUsize::get), ..default }
    }

    fn heat(&self) -> HksOptions {
        let default = HksOptions::default();
        HksOptions { times: self.times.clone().map_or(default.times, Times::Explicit), ..default }
    }
}

pub struct Description {
    /// In the file's vertex numbers.
    pub values: ArrayD<f64>,
    /// The parameters that made it.
    pub facts: Value,
    /// The column to paint unless told otherwise.
    pub column: usize,
}

impl Kind {
    pub fn compute(self, shape: &PreparedShape, given: &Parameters) -> Result<Description> {
        let by_vertex = |rows: Array2<f64>, facts, column| {
            Ok(Description { values: shape.to_original(rows.view())?.into_dyn(), facts, column })
        };
        let heat = |found: Hks, mut facts: Value| {
            facts["times"] = json!(found.times);
            facts["components"] = json!(found.source.components);
            by_vertex(found.values, facts, 0)
        };
        let vector = |values: Vec<f64>, facts| {
            Ok(Description { values: Array1::from(values).into_dyn(), facts, column: 0 })
        };
        let components = || shape.modes().map(|modes| modes.components());
        match self {
            Self::Hks => heat(hks(shape.modes()?, &given.heat())?, json!({})),
            Self::Sihks => {
                let found = scale_invariant_hks(shape.modes()?, &Default::default())?;
                let facts = json!({
                    "start": found.start, "octaves": found.octaves, "components": components()?
                });
                by_vertex(found.values, facts, 0)
            }
            Self::Wks => {
                let found = wks(shape.modes()?, &Default::default())?;
                let facts = json!({
                    "energies": found.energies, "width": found.width, "components": components()?
                });
                by_vertex(found.values, facts, 0)
            }
            Self::ColourHks => {
                let mut options = ColourHksOptions { heat: given.heat(), ..Default::default() };
                options.weight = given.weight.unwrap_or(options.weight);
                let found = colour_hks(shape, &options)?;
                heat(found.heat, json!({ "weight": found.weight, "smoothing": found.smoothing }))
            }
            Self::VolumetricHks => {
                let mut options = VolumetricHksOptions { heat: given.heat(), ..Default::default() };
                options.cells = given.cells.unwrap_or(options.cells);
                let found = volumetric_hks(shape, &options)?;
                heat(found.heat, json!({ "volume": found.volume, "cell_width": found.cell_width }))
            }
            Self::Curvature => {
                let mut options = CurvatureOptions::default();
                options.radius = given.radius.unwrap_or(options.radius);
                by_vertex(
                    curvatures(shape, &options)?.values,
                    json!({ "radius": options.radius }),
                    0,
                )
            }
            Self::SpinImage => {
                let mut options = SpinImageOptions::default();
                options.radius = given.radius.unwrap_or(options.radius);
                let SpinImageOptions { radius, bins, .. } = options;
                let facts = json!({ "radius": radius, "bins": bins });
                by_vertex(spin_images(shape, &options)?.values, facts, (bins - 1) * bins)
            }
            Self::ShapeContext => {
                let mut options = ShapeContextOptions::default();
                options.radius = given.radius.unwrap_or(options.radius);
                let ShapeContextOptions { radius, shells, bands, .. } = options;
                let facts = json!({ "radius": radius, "shells": shells, "bands": bands });
                by_vertex(shape_contexts(shape, &options)?.values, facts, bands / 2 * 4)
            }
            Self::IntrinsicShapeContext => {
                let mut options = IntrinsicContextOptions::default();
                options.radius = given.radius.unwrap_or(options.radius);
                let fields = scale_invariant_hks(shape.modes()?, &Default::default())?.values;
                let found = intrinsic_shape_contexts(shape, fields.view(), &options)?;
                let facts = json!({
                    "radius": options.radius, "rings": options.rings, "components": components()?
                });
                by_vertex(found.values, facts, 0)
            }
            Self::StablePoints => {
                let mut options = StablePointOptions::default();
                options.time = given.times.as_ref().map_or(options.time, |times| times[0]);
                options.prominence = given.prominence.unwrap_or(options.prominence);
                let (peaks, originals) =
                    (stable_points(shape, &options)?.peaks, shape.original_vertices());
                let (vertices, prominences): (Vec<_>, Vec<_>) =
                    peaks.iter().map(|peak| (originals[peak.vertex], peak.prominence)).unzip();
                let facts = json!({
                    "time": options.time, "prominence": options.prominence, "vertices": vertices,
                    "prominences": prominences, "components": components()?
                });
                vector(vertices.into_iter().map(|vertex| vertex as f64).collect(), facts)
            }
            Self::Shapedna => {
                let found = shape_dna(shape.modes()?, &Default::default())?;
                vector(found.values, json!({ "components": components()? }))
            }
        }
    }
}
