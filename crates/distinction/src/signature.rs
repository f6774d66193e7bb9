//! A shape's compressed regions.

use shapeprint_descriptors::views::{is_view_signature, view_distance};
use shapeprint_mesh::Point;

use crate::{
    Error, SCALES,
    basis::{Blocks, CODE, Codes, LENGTH},
    regions::MOST_SITES,
    surface::{Extent, Site},
};

/// The squared distance between two codes at right angles.
pub(crate) const UNRELATED: f32 = 2.0 * LENGTH * LENGTH;

/// All that a [`Collection`](crate::Collection) keeps of a shape: 30 kB with 128 sites.
#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    pub(crate) extent: Extent,
    pub(crate) sites: Vec<Site>,
    /// For each scale, a row for each site.
    pub(crate) codes: Vec<Codes>,
    pub(crate) views: Vec<f32>,
}

impl Signature {
    /// The centres of the regions, in the shape's coordinates.
    pub fn sites(&self) -> Vec<Point> {
        self.sites.iter().map(|site| self.extent.point(site)).collect()
    }

    /// The shape's root mean square radius, which is the unit of [`RADII`](crate::RADII).
    pub fn size(&self) -> f64 {
        self.extent.size
    }

    /// The [`view_distance`] between the whole shapes.
    pub fn whole_distance(&self, other: &Self) -> f32 {
        view_distance(&self.views, &other.views)
    }

    /// From each region of this shape, scale after scale, to the nearest of its scale on the other:
    /// 0 for equal descriptors, and about 1 for unrelated ones.
    pub fn region_distances(&self, other: &Self) -> Vec<f32> {
        let scales = self.codes.iter().zip(&other.codes);
        let squares = scales.flat_map(|(own, other)| Blocks::new(own).least_squares(other));
        squares.map(|square| (square as f32 / UNRELATED).sqrt()).collect()
    }

    /// As finite numbers, which [`Self::from_numbers`] turns back exactly.
    pub fn to_numbers(&self) -> Vec<f32> {
        let Extent { centre: [x, y, z], size } = self.extent;
        let mut bytes = [x, y, z, size].map(f64::to_le_bytes).concat();
        bytes.push(0);
        for codes in &self.codes {
            (0..codes.len()).for_each(|site| bytes.extend(codes.row(site)));
        }
        let mut numbers = vec![self.sites.len() as f32];
        // Single precision holds three bytes exactly.
        let packed = |&[a, b, c]: &[u8; 3]| u32::from_le_bytes([a, b, c, 0]) as f32;
        numbers.extend(bytes.as_chunks().0.iter().map(packed));
        numbers.extend(self.sites.iter().flat_map(|site| [site.position, site.normal]).flatten());
        numbers.extend(&self.views);
        numbers
    }

    /// The reverse of [`Self::to_numbers`].
    pub fn from_numbers(numbers: &[f32]) -> Result<Self, Error> {
        let read = || {
            let (count, [packed, sites, views]) =
                split(numbers).filter(|(_, [.., views])| is_view_signature(views))?;
            let mut bytes = vec![[0; 3]; packed.len()];
            for (bytes, &number) in bytes.iter_mut().zip(packed) {
                bytes.copy_from_slice(&(number as u32).to_le_bytes()[..3]);
            }
            let (head, codes) = bytes.as_flattened().split_at(3 * HEAD);
            let [x, y, z, size] = head.as_chunks().0.first_chunk()?.map(f64::from_le_bytes);
            let scale = |bytes: &[u8]| Codes::new(bytes.as_chunks::<CODE>().0.iter().copied());
            let site = |&[position, normal]: &[[f32; 3]; 2]| Site { position, normal };
            Some(Self {
                extent: Extent { centre: [x, y, z], size },
                sites: sites.as_chunks().0.as_chunks().0.iter().map(site).collect(),
                codes: codes.chunks(count * CODE).map(scale).collect(),
                views: views.to_vec(),
            })
        };
        read().ok_or(Error::Damaged("regions of a shape"))
    }

    /// [`Self::whole_distance`] straight from [`Self::to_numbers`]; infinite if they are damaged.
    pub fn whole_distance_of_numbers(a: &[f32], b: &[f32]) -> f32 {
        split(a).zip(split(b)).map_or(f32::INFINITY, |(a, b)| view_distance(a.1[2], b.1[2]))
    }
}

/// The numbers that hold the extent.
const HEAD: usize = 11;

/// The number of sites, the packed bytes, the sites and the views.
fn split(numbers: &[f32]) -> Option<(usize, [&[f32]; 3])> {
    let (&count, rest) = numbers.split_first()?;
    let count = Some(count as usize).filter(|count| (1..=MOST_SITES).contains(count))?;
    let (packed, rest) = rest.split_at_checked(HEAD + SCALES * count * CODE / 3)?;
    let (sites, views) = rest.split_at_checked(6 * count)?;
    Some((count, [packed, sites, views]))
}
