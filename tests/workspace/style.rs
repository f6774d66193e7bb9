//! Both measures of style stay as accurate as the docs say, on shapes that they have not seen.

use std::fs;

use anyhow::{Context, Result};
use rayon::prelude::*;
use shapeprint_collection::{
    Catalogue, Compatibility, Description, Item, Piece, Similarity, SimilarityOptions,
    StyleMeasure, Triplet, agreement,
};
use shapeprint_mesh::Mesh;
use shapeprint_samples::{FurnitureKind, FurnitureOptions, Placement, furniture};

use crate::sets::data;

#[derive(Default)]
struct Split {
    items: Vec<Item>,
    meshes: Vec<Mesh>,
}

impl Split {
    fn push(&mut self, style: &str, kind: &str, mesh: Mesh) {
        self.items.push(Item { name: String::new(), kind: kind.into(), style: Some(style.into()) });
        self.meshes.push(mesh);
    }

    /// The share of triplets across types, all three from this split, that a measure gets right.
    fn score<M: StyleMeasure>(&self, measure: &M, summaries: &[M::Summary]) -> f64 {
        let labels: Vec<_> = self.items.iter().map(|i| (i.style.as_deref(), &i.kind[..])).collect();
        let row = |(a, own)| summaries[..a].iter().map(|s| measure.distance(own, s)).collect();
        let distances: Vec<Vec<f32>> = summaries.par_iter().enumerate().map(row).collect();
        let triplets = Triplet::from_styles(&labels, 20_000, 1);
        agreement(&triplets, |a, b| distances[a.max(b)][a.min(b)]).unwrap_or(0.0)
    }

    /// That share, and the share of right tags, if the measure is told this of each shape's type.
    fn scores<M: StyleMeasure>(
        &self,
        catalogue: &Catalogue<M>,
        kind: fn(&Item) -> &str,
    ) -> Result<[f64; 2]> {
        let pieces = self
            .meshes
            .par_iter()
            .zip(&self.items)
            .map(|(mesh, item)| Piece { mesh, kind: kind(item) });
        let summaries =
            pieces.map(|p| catalogue.measure().summarise(p)).collect::<Result<Vec<_>, _>>()?;
        let tagged = summaries.par_iter().zip(&self.items);
        let right = tagged.filter(|(s, item)| Some(catalogue.tag(s)[0].0) == item.style.as_deref());
        let tags = right.count() as f64 / self.items.len() as f64;
        Ok([self.score(catalogue.measure(), &summaries), tags])
    }
}

/// Prints the scores before and after learning, and returns the latter.
fn compare<M: StyleMeasure>(name: &str, train: &Split, test: &Split) -> Result<[f64; 2]> {
    let [before, after] = [Vec::new(), Item::triplets(&train.items)]
        .map(|triplets| Catalogue::<M>::train(train.items.clone(), &train.meshes, &triplets));
    let (unlearned, learned) = (before?, after?);
    let (before, after) = (test.scores(&unlearned, |_| "")?, test.scores(&learned, |_| "")?);
    let told = test.scores(&learned, |item| &item.kind)?;
    println!("{name}: triplets and tags");
    println!("  {before:.3?} unlearned, {after:.3?} learned, {told:.3?} with the types given");
    assert!(after[0] > before[0] + 0.1);
    Ok(after)
}

/// Prints what the paper's terms reach without the embedding.
fn without_embedding(train: &Split, test: &Split) -> Result<()> {
    let [known, unseen] = [train, test]
        .map(|split| split.meshes.par_iter().map(Description::new).collect::<Result<Vec<_>, _>>());
    let options = SimilarityOptions { embedding: false, ..Default::default() };
    let measure = Similarity::learn(&known?, &Item::triplets(&train.items), &options)?;
    let summaries: Vec<_> = unseen?.iter().map(|shape| measure.elements(shape)).collect();
    println!("similarity by elements alone: triplets {:.3}", test.score(&measure, &summaries));
    Ok(())
}

/// Each shape is turned and scaled in a way of its own.
fn styles(split: &str) -> Result<Split> {
    let mut shapes = Split::default();
    let list = fs::read_to_string(data("styles").join(format!("{split}.txt")))?;
    for (line, number) in list.lines().zip(1..) {
        let name = line.trim().trim_end_matches(".obj");
        let [style, kind, _] =
            name.split('_').collect::<Vec<_>>().try_into().ok().context("name")?;
        let mesh = shapeprint_mesh_io::read(data("styles/voxel").join(format!("{name}.binvox")))?;
        let [roll, pitch, yaw, size] = [1.3, 2.9, 4.7, 0.8].map(|step| step * f64::from(number));
        let turn = nalgebra::Rotation3::from_euler_angles(roll, pitch, yaw);
        shapes.push(style, kind, mesh.map_positions(|p| turn * p * 10_f64.powf(2.0 * size.sin()))?);
    }
    Ok(shapes)
}

fn generated(count: usize, seed: u64) -> Result<Split> {
    let (kinds, placement) = (FurnitureKind::ALL.into(), Placement::Arbitrary);
    let mut shapes = Split::default();
    for piece in furniture(&FurnitureOptions { kinds, count, placement, seed })? {
        shapes.push(piece.style.name(), piece.kind.name(), piece.mesh);
    }
    Ok(shapes)
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn similarity_on_real_furniture() -> Result<()> {
    let (train, test) = (styles("train")?, styles("test")?);
    without_embedding(&train, &test)?;
    let [triplets, tags] = compare::<Similarity>("styles, similarity", &train, &test)?;
    assert!(triplets >= 0.85 && tags >= 0.8);
    Ok(())
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn compatibility_on_real_furniture() -> Result<()> {
    compare::<Compatibility>("styles, compatibility", &styles("train")?, &styles("test")?).map(drop)
}

#[test]
#[ignore = "takes half a minute"]
fn similarity_on_generated_furniture() -> Result<()> {
    let (train, test) = (generated(60, 100)?, generated(30, 200)?);
    without_embedding(&train, &test)?;
    assert!(compare::<Similarity>("generated, similarity", &train, &test)?[0] >= 0.85);
    Ok(())
}

#[test]
#[ignore = "takes half a minute"]
fn compatibility_on_generated_furniture() -> Result<()> {
    let (train, test) = (generated(60, 100)?, generated(30, 200)?);
    compare::<Compatibility>("generated, compatibility", &train, &test).map(drop)
}
