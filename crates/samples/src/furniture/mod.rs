//! Furniture whose type, sub-class, proportions and style are drawn independently.

mod manner;
mod seats;
mod solids;
mod storage;
mod tables;
mod workshop;

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_mesh::Mesh;

use crate::{Error, Placement, error::check_range, random::random_similarity};
pub use manner::FurnitureStyle;
use workshop::Workshop;

/// A type of object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum FurnitureKind {
    Bed,
    Cabinet,
    Chair,
    Stool,
    Table,
}

impl FurnitureKind {
    /// Every kind, in alphabetical order.
    pub const ALL: &[Self] = &[Self::Bed, Self::Cabinet, Self::Chair, Self::Stool, Self::Table];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bed => "bed",
            Self::Cabinet => "cabinet",
            Self::Chair => "chair",
            Self::Stool => "stool",
            Self::Table => "table",
        }
    }

    /// The ways of building it, of which each piece has one.
    pub fn subclasses(self) -> &'static [&'static str] {
        match self {
            Self::Bed => &["plain", "four-poster", "daybed"],
            Self::Cabinet => &["bookcase", "chest", "sideboard"],
            Self::Chair => &["side", "swivel", "rocking", "cantilever", "folding", "lounge"],
            Self::Stool => &["tripod", "bar", "footstool"],
            Self::Table => &["dining", "pedestal", "trestle", "coffee"],
        }
    }

    /// The names of the numbers in [`Furniture::parts`]. A piece need not have every part.
    pub fn parts(self) -> &'static [&'static str] {
        match self {
            Self::Bed => &["base", "mattress", "boards"],
            Self::Cabinet => &["base", "body", "top"],
            Self::Chair => &["base", "seat", "back", "arms"],
            Self::Stool => &["base", "seat"],
            Self::Table => &["base", "top"],
        }
    }
}

/// What [`furniture()`] makes.
#[derive(Debug, Clone, PartialEq)]
pub struct FurnitureOptions {
    /// Default: all.
    pub kinds: Vec<FurnitureKind>,
    /// How many pieces of each kind, from 1 to 100,000. Default: 30.
    pub count: usize,
    /// Default: upright, facing +z, in metres.
    pub placement: Placement,
    /// Default: 0.
    pub seed: u64,
}

impl Default for FurnitureOptions {
    fn default() -> Self {
        let kinds = FurnitureKind::ALL.to_vec();
        Self { kinds, count: 30, placement: Placement::Upright, seed: 0 }
    }
}

/// One piece, with all that is true of it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Furniture {
    /// A relative path without extension, such as `chair/chair_0003`.
    pub name: String,
    /// Its type.
    pub kind: FurnitureKind,
    /// One of [`FurnitureKind::subclasses`].
    pub subclass: &'static str,
    /// Labels that cut across the sub-classes: a chair may have `arms` and a `high-back`.
    pub extras: Vec<&'static str>,
    /// The style of most of its traits.
    pub style: FurnitureStyle,
    /// Closed pieces that overlap, as in models drawn by hand.
    pub mesh: Mesh,
    /// For each triangle, its place in [`FurnitureKind::parts`].
    pub parts: Vec<u8>,
}

/// Generates pieces of furniture, kind by kind.
///
/// Asking for more pieces or other kinds leaves the rest as they were.
pub fn furniture(options: &FurnitureOptions) -> Result<Vec<Furniture>, Error> {
    check_range("count", options.count as f64, 1.0..=100_000.0)?;
    let mut seeds = Pcg64::seed_from_u64(options.seed);
    let mut orders = Vec::new();
    for &kind in FurnitureKind::ALL {
        let mut seeds = Pcg64::from_rng(&mut seeds);
        if options.kinds.contains(&kind) {
            orders.extend((0..options.count).map(|number| (kind, number, seeds.random())));
        }
    }
    let build = |(kind, number, seed)| piece(kind, number, seed, options.placement);
    orders.into_par_iter().map(build).collect()
}

fn piece(
    kind: FurnitureKind,
    number: usize,
    seed: u64,
    placement: Placement,
) -> Result<Furniture, Error> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let style = *FurnitureStyle::ALL.choose(&mut rng).expect("there are styles");
    let subclass = *kind.subclasses().choose(&mut rng).expect("there are sub-classes");
    let mut shop = Workshop::new(style, rng.random());
    let mut extras = Vec::new();
    match kind {
        FurnitureKind::Bed => storage::bed(&mut shop, subclass),
        FurnitureKind::Cabinet => storage::cabinet(&mut shop, subclass),
        FurnitureKind::Chair => extras = seats::chair(&mut shop, subclass),
        FurnitureKind::Stool => seats::stool(&mut shop, subclass),
        FurnitureKind::Table => tables::table(&mut shop, subclass),
    }
    let (mut mesh, parts) = shop.solids.finish()?;
    if placement == Placement::Arbitrary {
        let placement = random_similarity(&mut rng);
        mesh = mesh.map_positions(|point| placement * point)?;
    }
    let name = format!("{0}/{0}_{number:04}", kind.name());
    Ok(Furniture { name, kind, subclass, extras, style, mesh, parts })
}
