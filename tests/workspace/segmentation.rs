//! Consistent segmentation stays as accurate as the docs say.

use std::fs;

use anyhow::Result;
use nalgebra::{Quaternion, UnitQuaternion, Vector4};
use rand::{Rng, SeedableRng, seq::index};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_collection::{
    CoAlignOptions, Example, Guidance, Placement, Sampled, Segmenter, co_align, parts_from_edges,
};
use shapeprint_mesh::Mesh;
use shapeprint_samples::{FurnitureKind, FurnitureOptions, furniture};

use crate::sets::files;

const DRAWS: u64 = 3;

/// Shapes that were each turned and scaled at random, with their true parts.
struct Class {
    known: Vec<(Mesh, Vec<u32>)>,
    shapes: Vec<Sampled>,
    placements: Vec<Placement>,
}

impl Class {
    fn new(mut known: Vec<(Mesh, Vec<u32>)>) -> Result<Self> {
        let mut rng = Pcg64::seed_from_u64(0);
        for (mesh, _) in &mut known {
            let turn = Quaternion::from(Vector4::from_fn(|_, _| rng.random_range(-1.0..1.0)));
            let (turn, size) =
                (UnitQuaternion::from_quaternion(turn), rng.random_range(0.01..100.0));
            *mesh = mesh.map_positions(|point| turn * point * size)?;
        }
        let shapes = known.par_iter().map(|(mesh, _)| Sampled::new(mesh));
        let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
        Ok(Self { placements: co_align(&shapes, &CoAlignOptions::default())?, shapes, known })
    }

    /// All but every third shape, which the constants were tuned on.
    fn coseg(class: &str) -> Result<Self> {
        let files = files(&format!("coseg/{class}"), "obj")?;
        let mut known = Vec::new();
        for (file, _) in files.iter().zip(0..).filter(|(_, number)| number % 3 != 0) {
            let mesh = shapeprint_mesh_io::read(file)?;
            let text = fs::read_to_string(file.with_extension("eseg"))?;
            let of_edges =
                text.split_whitespace().map(str::parse).collect::<Result<Vec<_>, _>>()?;
            let parts = parts_from_edges(&mesh, &of_edges)?;
            known.push((mesh, parts));
        }
        Self::new(known)
    }

    /// For each part found and each true part, their mean overlap on the shapes that are no
    /// examples, as a share of the area.
    fn overlaps(&self, guidance: Guidance, examples: &[usize]) -> Result<[[f64; 6]; 6]> {
        let Self { known, shapes, placements } = self;
        let segmenter = Segmenter::learn(shapes, placements, &CoAlignOptions::default(), guidance)?;
        let mut overlaps = [[0.0; 6]; 6];
        for shape in (0..shapes.len()).filter(|shape| !examples.contains(shape)) {
            let (mesh, truth) = &known[shape];
            let found = segmenter.segment(&shapes[shape], &placements[shape])?.of(mesh);
            let total = mesh.area() * (shapes.len() - examples.len()) as f64;
            for ((triangle, &found), &truth) in mesh.triangles().iter().zip(&found).zip(truth) {
                overlaps[found as usize][truth as usize] +=
                    mesh.area_vector(triangle).norm() / total;
            }
        }
        Ok(overlaps)
    }

    /// Without examples, found parts are paired one to one with true ones, over the whole class.
    fn scores(&self, name: &str) -> Result<[f64; 2]> {
        let overlaps = self.overlaps(Guidance::None, &[])?;
        let alone = best_pairing(&overlaps, &[]);
        let parts = overlaps.iter().filter(|row| row.iter().sum::<f64>() > 0.0).count();
        let draw = |seed| {
            let chosen =
                index::sample(&mut Pcg64::seed_from_u64(seed), self.known.len(), 10).into_vec();
            let example = |&shape: &usize| Example {
                shape,
                mesh: &self.known[shape].0,
                parts: &self.known[shape].1,
            };
            let examples: Vec<_> = chosen.iter().map(example).collect();
            let overlaps = self.overlaps(Guidance::Examples(&examples), &chosen)?;
            Ok((0..6).map(|part| overlaps[part][part]).sum::<f64>())
        };
        let draws = (0..DRAWS).map(draw).collect::<Result<Vec<_>>>()?;
        let mean = draws.iter().sum::<f64>() / DRAWS as f64;
        println!(
            "{name}: {alone:.3} in {parts} parts alone, {mean:.3} with ten examples {draws:.3?}"
        );
        Ok([alone, mean])
    }
}

fn best_pairing(rows: &[[f64; 6]], taken: &[usize]) -> f64 {
    let Some((row, rest)) = rows.split_first() else { return 0.0 };
    let free = (0..6).filter(|column| !taken.contains(column));
    free.map(|column| row[column] + best_pairing(rest, &[taken, &[column]].concat()))
        .fold(0.0, f64::max)
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn coseg_chairs_and_vases() -> Result<()> {
    let chairs = Class::coseg("chairs")?.scores("chairs")?;
    let vases = Class::coseg("vases")?.scores("vases")?;
    assert!(chairs[0] >= 0.85 && chairs[1] >= 0.92 && vases[1] >= 0.8);
    Ok(())
}

#[test]
#[ignore = "takes ten seconds"]
fn generated_chairs_and_tables() -> Result<()> {
    for kind in [FurnitureKind::Chair, FurnitureKind::Table] {
        let options =
            FurnitureOptions { kinds: vec![kind], count: 100, seed: 300, ..Default::default() };
        let pieces = furniture(&options)?.into_iter();
        let known =
            pieces.map(|piece| (piece.mesh, piece.parts.into_iter().map(u32::from).collect()));
        assert!(Class::new(known.collect())?.scores(kind.name())?[1] >= 0.9);
    }
    Ok(())
}
