//! The methods of the Princeton Shape Benchmark: each is one of the [`global`] descriptors with its
//! distance, and learns nothing.

use serde::{Deserialize, Serialize};
use shapeprint_descriptors::global::{
    self, DepthBufferOptions, DistributionOptions, EgiOptions, LightFieldOptions, SectorOptions,
    ShellOptions, VoxelOptions, aligned_distance, light_field_distance,
};
use shapeprint_mesh::Mesh;

use crate::{AnyMethod, Method, MethodError, Metric};

enum Comparison {
    Standard(Metric),
    Special(fn(&[f32], &[f32]) -> f32),
}

const EUCLIDEAN: Comparison = Comparison::Standard(Metric::Euclidean);
const ALIGNED: Comparison = Comparison::Special(aligned_distance);
const FIELDS: Comparison = Comparison::Special(light_field_distance);

/// [`Method::NAME`] belongs to a type, so each row becomes one.
macro_rules! methods {
    ($($method:ident($options:ty): $name:literal, $describe:ident, $comparison:ident, $summary:literal;)*) => {
        $(
            #[doc = concat!("The `", $name, "` method: [`global::", stringify!($describe), "`].")]
            #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
            pub struct $method(pub $options);

            impl Method for $method {
                const NAME: &'static str = $name;
                const VERSION: u32 = 1;
                const SUMMARY: &'static str = $summary;

                type Features = Vec<f32>;
                type Model = ();

                fn sample_size(&self) -> usize {
                    0
                }

                fn features(&self, shape: &Mesh) -> Result<Vec<f32>, MethodError> {
                    Ok(global::$describe(shape, &self.0)?)
                }

                fn fit(&self, _: &[&Vec<f32>]) -> Result<(), MethodError> {
                    Ok(())
                }

                fn describe(&self, (): &(), features: &Vec<f32>) -> Result<Vec<f32>, MethodError> {
                    Ok(features.clone())
                }

                fn distance(&self, (): &(), a: &[f32], b: &[f32]) -> f32 {
                    match $comparison {
                        Comparison::Standard(metric) => metric.distance(a, b),
                        Comparison::Special(distance) => distance(a, b),
                    }
                }

                fn metric(&self) -> Option<Metric> {
                    if let Comparison::Standard(metric) = $comparison { Some(metric) } else { None }
                }
            }
        )*

        /// Each of these methods with its default options.
        pub fn all() -> Vec<AnyMethod> {
            vec![$(AnyMethod::new($method::default())),*]
        }
    };
}

methods! {
    LightField(LightFieldOptions): "lfd", light_field, FIELDS,
        "Light field: silhouettes from 40 directions";
    DepthBuffer(DepthBufferOptions): "depth-buffer", depth_buffer, ALIGNED,
        "Spectra of six depth images";
    Gedt(VoxelOptions): "gedt", gedt, ALIGNED,
        "Gaussian of the distance to the surface";
    Shd(VoxelOptions): "shd", shd, EUCLIDEAN,
        "Spherical harmonic amplitudes: short, and free of alignment";
    Voxels(VoxelOptions): "voxel", voxels, ALIGNED,
        "The voxels that the surface touches";
    RadialisedExtent(VoxelOptions): "rext", radialised_extent, ALIGNED,
        "Radialised extent: reach by direction and shell";
    SphericalExtent(VoxelOptions): "ext", spherical_extent, ALIGNED,
        "Spherical extent: reach by direction";
    SectorsAndShells(SectorOptions): "secshel", sectors_and_shells, ALIGNED,
        "Sectors and shells: area by direction and radius";
    Sectors(SectorOptions): "sectors", sectors, ALIGNED,
        "Area by direction from the centroid";
    Shells(ShellOptions): "shells", shells, EUCLIDEAN,
        "Area by distance from the centroid";
    ComplexEgi(EgiOptions): "cegi", complex_egi, ALIGNED,
        "Complex extended Gaussian image: normals and their planes";
    Egi(EgiOptions): "egi", egi, ALIGNED,
        "Extended Gaussian image: area by normal";
    D1(DistributionOptions): "d1", d1, EUCLIDEAN,
        "Distribution of distances from the centroid";
    D2(DistributionOptions): "d2", d2, EUCLIDEAN,
        "Distribution of distances between two points";
    D3(DistributionOptions): "d3", d3, EUCLIDEAN,
        "Distribution of areas between three points";
    D4(DistributionOptions): "d4", d4, EUCLIDEAN,
        "Distribution of volumes between four points";
    A3(DistributionOptions): "a3", a3, EUCLIDEAN,
        "Distribution of angles between three points";
}
