//! Turns a rough map into a deformation that lays one shape on the other.
//!
//! As in Eisenberger, Lähner and Cremers, *Smooth Shells: Multi-Scale Shape Registration with
//! Functional Maps* (2020), contacts are sought by position, normal and eigenfunctions together.
//! Here the relief counts too, and the deformation is as rigid as possible.

use super::{
    Matchable,
    contacts::{self, Costs, Site},
    deformation::{Deformation, Pull, Springs},
    flow::Flow,
    pairing::Pairing,
    patches::{Patches, Search},
    rings::Rings,
    zoom_out::{embeddings, functional_map},
};
use crate::{Error, Side, vec3::Vec3};

// Lengths are in units of the square root of the area.

/// How far a pull is felt: at first, later, and on the fine level.
const STIFF: f32 = 0.1;
const SUPPLE: f32 = 0.07;
const FINE: f32 = 0.025;
/// The gap at which a pull is doubted: that of the rough map, then those of contacts.
const GUIDE_RANGE: f32 = 0.15;
const STIFF_RANGE: f32 = 0.1;
const SUPPLE_RANGE: f32 = 0.06;
const FINE_RANGE: f32 = 0.025;
/// The steps of a trial: after the rough map alone, then after contacts, stiff and supple.
const GUIDED_STEPS: usize = 4;
const STIFF_STEPS: usize = 3;
const SUPPLE_STEPS: usize = 3;
/// The further steps of the winning trial.
const SETTLING_STEPS: usize = 24;
/// In each round on the fine level, rigid patches slide, the surface follows them for some steps,
/// flows, and takes one mixed step after both patches and contacts. The last steps follow the
/// contacts alone.
const PATCH_ROUNDS: usize = 7;
const PATCH_STEPS: usize = 2;
const LAST_STEPS: usize = 3;
/// In so many of the first rounds, patches also try turning about their limbs.
const TWIST_ROUNDS: usize = 2;
/// The part of a patch that fits perfectly in a mixed step.
const PATCH_SHARE: f32 = 0.7;
const COARSE_NORMAL: f32 = 0.06;
const COARSE_RELIEF: f32 = 0.5;
const SETTLING_RELIEF: f32 = 0.15;
const FINE_NORMAL: f32 = 0.04;
const FINE_RELIEF: f32 = 0.05;
/// The distance that counts as much as a unit difference of eigenfunctions, and how many count.
const SPECTRAL_COST: f32 = 0.12;
const SPECTRAL_SIZE: usize = 50;
/// The gap and the squared strain that halve a vertex's part in the quality of a trial.
const QUALITY_RANGE: f32 = 0.04;
const QUALITY_STRAIN: f32 = 0.1;
/// A landmark drags along what lies this near.
const LANDMARK_RANGE: f32 = 0.1;

/// One shape, ready to be bent onto another.
pub struct Fitter<'a> {
    moving: &'a Matchable,
    fixed: &'a Matchable,
    /// Pairs of vertices of the coarse levels.
    landmarks: Vec<[u32; 2]>,
    fixed_sites: Vec<Site>,
    stiff: Springs,
    supple: Springs,
}

/// A deformation of a level of the moving shape, and its contacts with the fixed shape.
pub struct Fit {
    pub deformation: Deformation,
    pub contacts: Pairing,
}

impl Fit {
    /// The contacts from source to target, when the shape on the side `moving` was bent.
    pub fn pairing(&self, moving: Side) -> Pairing {
        let contacts = self.contacts.clone();
        if moving == Side::Source { contacts } else { contacts.reversed() }
    }
}

impl<'a> Fitter<'a> {
    /// `landmarks` pair the vertices of the coarse levels.
    pub fn new(
        [moving, fixed]: [&'a Matchable; 2],
        landmarks: Vec<[u32; 2]>,
    ) -> Result<Self, Error> {
        Ok(Self {
            moving,
            fixed,
            landmarks,
            fixed_sites: Site::at_rest(&fixed.coarse, &fixed.coarse_relief),
            stiff: Springs::new(&moving.coarse, STIFF)?,
            supple: Springs::new(&moving.coarse, SUPPLE)?,
        })
    }

    /// A quick fit of the coarse levels, enough to judge its [`quality`](Self::quality).
    pub fn trial(&self, rough: Pairing) -> Result<Fit, Error> {
        let level = &self.moving.coarse;
        let guides = self.guides(&rough);
        let (points, normals): (Vec<_>, Vec<_>) =
            guides.iter().map(|g| (g.point, g.normal)).unzip();
        let mut deformation = Deformation::through(level, points, &normals);
        for _ in 0..GUIDED_STEPS {
            let doubted = |(guide, point): (&Pull, &Vec3)| {
                let gap = (guide.point - point).norm() / GUIDE_RANGE;
                Pull { trust: 1.0 / (1.0 + gap * gap), ..*guide }
            };
            let pulls: Vec<_> = guides.iter().zip(&deformation.points).map(doubted).collect();
            deformation.relax(level, &self.stiff, &pulls)?;
        }
        let mut fit = Fit { deformation, contacts: rough };
        (0..STIFF_STEPS).try_for_each(|_| self.step(&mut fit, &self.stiff, STIFF_RANGE))?;
        (0..SUPPLE_STEPS).try_for_each(|_| self.step(&mut fit, &self.supple, SUPPLE_RANGE))?;
        Ok(fit)
    }

    /// From 0 to 1, how well and how rigidly the surfaces of a trial cover each other.
    pub fn quality(&self, fit: &Fit) -> f32 {
        let (level, sites) = (&self.moving.coarse, self.sites(fit));
        let strains = fit.deformation.strains(level);
        let merit = |(v, f, area): (usize, usize, f32)| {
            let closeness = sites[v].closeness(&self.fixed_sites[f], QUALITY_RANGE);
            0.5 * area * closeness / (1.0 + strains[v] / QUALITY_STRAIN)
        };
        fit.contacts.weighted([&level.areas, &self.fixed.coarse.areas]).map(merit).sum()
    }

    /// Lets a trial settle, and goes on to a fit of the fine levels.
    pub fn finish(&self, mut fit: Fit) -> Result<Fit, Error> {
        self.settle(&mut fit)?;
        let (moving, fixed) = (self.moving, self.fixed);
        let (level, areas) = (&moving.fine, [&moving.fine.areas[..], &fixed.fine.areas]);
        let mut fit = Fit {
            deformation: fit.deformation.refined(&moving.coarse, level, &moving.to_coarse),
            contacts: fit.contacts.refined([&moving.to_coarse, &fixed.to_coarse]),
        };
        let springs = Springs::new(level, FINE)?;
        let around = [level, &fixed.fine].map(contacts::surroundings);
        let fixed_sites = Site::at_rest(&fixed.fine, &fixed.fine_relief);
        let costs = Costs { normal: FINE_NORMAL, relief: FINE_RELIEF };
        let step = |fit: &mut Fit, rigid: &[Pull]| {
            let sites = Site::deformed(level, &moving.fine_relief, &fit.deformation);
            let sites = [&sites[..], &fixed_sites];
            contacts::walk(&mut fit.contacts, sites, costs, &around);
            let mut pulls = contacts::pulls(sites, areas, &fit.contacts, FINE_RANGE);
            for (pull, rigid) in pulls.iter_mut().zip(rigid) {
                pull.divert(&rigid.point, PATCH_SHARE * rigid.trust);
            }
            fit.deformation.relax(level, &springs, &pulls)
        };
        let rings = Rings::new(&fixed.fine);
        let (patches, flow) =
            (Patches::new([moving, fixed], &rings), Flow::new([moving, fixed], &rings));
        for round in 0..PATCH_ROUNDS {
            let search = if round < TWIST_ROUNDS { Search::AroundLimbs } else { Search::Nearby };
            let rigid = patches.pulls(&mut fit, search);
            (0..PATCH_STEPS).try_for_each(|_| fit.deformation.relax(level, &springs, &rigid))?;
            flow.slide(&mut fit, &rigid);
            step(&mut fit, &rigid)?;
        }
        (0..LAST_STEPS).try_for_each(|_| step(&mut fit, &[]))?;
        // Relief has steered the surface, and would now only add noise.
        let sites = Site::deformed(level, &moving.fine_relief, &fit.deformation);
        let costs = Costs { normal: 0.25 * FINE_NORMAL, relief: 0.0 };
        contacts::walk(&mut fit.contacts, [&sites, &fixed_sites], costs, &around);
        Ok(fit)
    }

    /// Contacts are near enough by now to walk, which is several times cheaper than a full search.
    fn settle(&self, fit: &mut Fit) -> Result<(), Error> {
        let around = [&self.moving.coarse, &self.fixed.coarse].map(contacts::surroundings);
        let costs = Costs { normal: FINE_NORMAL, relief: SETTLING_RELIEF };
        (0..SETTLING_STEPS).try_for_each(|_| {
            let sites = self.sites(fit);
            contacts::walk(&mut fit.contacts, [&sites, &self.fixed_sites], costs, &around);
            self.follow_contacts(fit, &sites, &self.supple, SUPPLE_RANGE)
        })
    }

    fn sites(&self, fit: &Fit) -> Vec<Site> {
        Site::deformed(&self.moving.coarse, &self.moving.coarse_relief, &fit.deformation)
    }

    /// For each moving vertex, the mean of all its partners.
    fn guides(&self, pairing: &Pairing) -> Vec<Pull> {
        let mut sums = vec![Pull::default(); pairing.forth.len()];
        for (v, f, area) in pairing.weighted([&self.moving.coarse.areas, &self.fixed.coarse.areas])
        {
            sums[v].point += self.fixed_sites[f].point * area;
            sums[v].normal += self.fixed_sites[f].normal * area;
            sums[v].trust += area;
        }
        let mean = |sum: Pull| {
            let total = sum.trust.max(1e-20);
            Pull { point: sum.point / total, normal: sum.normal / total, trust: 1.0 }
        };
        sums.into_iter().map(mean).collect()
    }

    fn step(&self, fit: &mut Fit, springs: &Springs, range: f32) -> Result<(), Error> {
        let bases = [&self.moving.basis, &self.fixed.basis];
        let map = functional_map(bases, &fit.contacts, SPECTRAL_SIZE);
        let embeddings = embeddings(bases, &map).map(|rows| rows * SPECTRAL_COST);
        let sites = self.sites(fit);
        let costs = Costs { normal: COARSE_NORMAL, relief: COARSE_RELIEF };
        fit.contacts = contacts::nearest([&sites, &self.fixed_sites], costs, &embeddings);
        self.follow_contacts(fit, &sites, springs, range)
    }

    fn follow_contacts(
        &self,
        fit: &mut Fit,
        sites: &[Site],
        springs: &Springs,
        range: f32,
    ) -> Result<(), Error> {
        let level = &self.moving.coarse;
        let areas = [&level.areas[..], &self.fixed.coarse.areas];
        let mut pulls = contacts::pulls([sites, &self.fixed_sites], areas, &fit.contacts, range);
        self.drag_landmarks(&mut pulls, &fit.deformation.points);
        fit.deformation.relax(level, springs, &pulls)
    }

    fn drag_landmarks(&self, pulls: &mut [Pull], points: &[Vec3]) {
        let atlas = &self.moving.atlas;
        for &[from, to] in &self.landmarks {
            let shift = self.fixed_sites[to as usize].point - points[from as usize];
            let distances = atlas.distances.row(atlas.cells[from as usize] as usize);
            for ((pull, point), distance) in pulls.iter_mut().zip(points).zip(distances) {
                let share = 1.0 - (distance / LANDMARK_RANGE).powi(2);
                if share > 0.0 {
                    pull.divert(&(point + shift), share);
                }
            }
        }
    }
}
