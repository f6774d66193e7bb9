//! Matches two outlines, finds the mean of twelve, and draws both.
//!
//! `cargo run --release --example outlines [FOLDER]` writes `matching.svg` and `mean.svg`.

use std::{f64::consts::TAU, fs, path::PathBuf};

use anyhow::Result;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_contour::{Contour, GroupMatching, GroupOptions, Matching, Mean, Options, Outline};

/// The direction, length and angular width of each lobe of a leaf. The last is its stalk.
const LOBES: [[f64; 3]; 6] = [
    [-1.9, 0.6, 0.2],
    [-1.0, 1.1, 0.2],
    [0.0, 1.5, 0.22],
    [1.0, 1.2, 0.2],
    [1.9, 0.8, 0.2],
    [3.1, 1.3, 0.05],
];

fn leaf(random: &mut Pcg64) -> Result<Outline> {
    let lobes = LOBES.map(|[direction, length, width]| {
        [
            direction + random.random_range(-0.15..0.15),
            length * random.random_range(0.75..1.25),
            width,
        ]
    });
    let turn = random.random_range(0.0..TAU);
    let point = |angle: f64| {
        let lobe = |&[direction, length, width]: &[f64; 3]| {
            length * (((angle - direction).cos() - 1.0) / (width * width)).exp()
        };
        let radius = 0.6 + lobes.iter().map(lobe).sum::<f64>();
        [radius * (angle + turn).cos(), radius * (angle + turn).sin()]
    };
    Ok(Outline::new((0..600).map(|k| point(TAU * f64::from(k) / 600.0)).collect())?)
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or(".".into()));
    let mut random = Pcg64::seed_from_u64(0);
    let leaves = (0..12).map(|_| Ok(Contour::new(&leaf(&mut random)?, &Options::default())?));
    let leaves = leaves.collect::<Result<Vec<_>>>()?;

    let matching = Matching::new(&leaves[0], &leaves[1])?;
    println!("Two leaves match with energy {:.3}", matching.energy());
    fs::write(folder.join("matching.svg"), matching.to_svg())?;

    let together = GroupOptions::default();
    for options in [GroupOptions { consistency: 0.0, ..together }, together] {
        let group = GroupMatching::new(&leaves, &options)?;
        let (weight, gap) = (options.consistency, 100.0 * group.inconsistency());
        println!("With consistency {weight}, a detour ends {gap:.2}% of the perimeter away");
        if options == together {
            fs::write(folder.join("mean.svg"), Mean::new(group).to_svg())?;
        }
    }
    Ok(())
}
