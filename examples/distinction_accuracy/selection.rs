//! Retrieval with each way of selecting regions.

use anyhow::Result;
use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_distinction::{
    Collection, Criterion, MatchOptions, Matcher, NeighbourLists, NeighbourSearch, Predictor,
    RegionOptions, SelectionOptions, Signature, Sites, Weights, saliency, select,
};
use shapeprint_eval::{GroundTruth, evaluate};

use crate::{Set, describe};

/// Leave-one-out scores. No query's label has a part in choosing regions, except for the oracle.
pub fn compare(set: &Set) -> Result<()> {
    let (collection, shapes) = (&set.collection, set.collection.shapes());
    let whole = table(set, |query, target| Ok(shapes[query].whole_distance(&shapes[target])))?;
    let whole = whole.mapv(|distance| Weights::default().whole * distance * distance);
    println!("| Selection | K | Regions alone: NN | FT | DCG | With the whole: NN | FT | DCG |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    println!("| None | 0 | | | | {} |", scores(set, &whole)?);
    let row =
        |name: &str, pairs, collection: &Collection, criteria: [Criterion; 2]| -> Result<()> {
            let weights = Weights { whole: 0.0, ..Weights::default() };
            let options =
                |criterion| MatchOptions { pairs, criterion, weights, ..Default::default() };
            let [even, odd] =
                criteria.map(|criterion| Matcher::new(collection, &options(criterion)));
            let matchers = [even?, odd?];
            let shapes = collection.shapes().iter().enumerate();
            let queries: Vec<_> =
                shapes.map(|(q, shape)| matchers[q % 2].query(shape, Some(q))).collect();
            let costs = table(set, |query, target| Ok(queries[query].best_match(target)?.cost))?;
            let (alone, both) = (scores(set, &costs)?, scores(set, &(&costs + &whole))?);
            println!("| {name} | {pairs} | {alone} | {both} |");
            Ok(())
        };
    for pairs in [3, 1] {
        row("Distinctive", pairs, collection, [Criterion::Distinctive; 2])?;
        row("Random", pairs, collection, [Criterion::Random(0); 2])?;
    }
    row("Label-free", 3, collection, [Criterion::LabelFree; 2])?;
    // Each query gets the predictor that was fitted on the half that it is not in. Half of the
    // targets are in it, so the table of the query's own sites is the stricter test.
    let predictors = [Predictor::fit(&half(set, 1, 64)?)?, Predictor::fit(&half(set, 0, 64)?)?];
    row("Predicted", 3, collection, predictors.each_ref().map(Criterion::Predicted))?;
    row("Least likely", 3, collection, predictors.each_ref().map(Criterion::LeastLikely))?;
    let salient =
        set.meshes.par_iter().zip(shapes).map(|(mesh, shape)| saliency(mesh, &shape.sites()));
    let salient = salient.collect::<Result<Vec<_>, _>>()?;
    row("Salient", 3, collection, [Criterion::Given(&salient); 2])?;
    row("Stable", 3, collection, [Criterion::Stable; 2])?;
    let options = RegionOptions { sites: Sites::Centroid, ..Default::default() };
    let centroids = Collection::new(describe(&set.meshes, &options)?.1, vec![None; shapes.len()])?;
    row("Centroid", 1, &centroids, [Criterion::Random(0); 2])?;
    on_the_query(set, &predictors)
}

/// The regions are chosen on the query, and each takes its best match on the other shape.
fn on_the_query(set: &Set, predictors: &[Predictor; 2]) -> Result<()> {
    const NAMES: [&str; 4] = ["Predicted", "Least likely", "Random", "Oracle, one region"];
    let (collection, shapes) = (&set.collection, set.collection.shapes());
    let rows_of = |(query, shape): (usize, &Signature)| -> Result<Vec<[f32; 4]>> {
        let (predictor, sites) = (&predictors[query % 2], shape.sites().len());
        let mut chosen = Vec::new();
        for by in [
            Criterion::Predicted(predictor),
            Criterion::LeastLikely(predictor),
            Criterion::Random(0),
        ] {
            let options = SelectionOptions { count: 3, ..Default::default() };
            chosen.push(select(shape, &by.scores(collection, query, None)?, &options)?);
        }
        let oracle = collection.distinction(query, None)?.best_region();
        let costs = |target| {
            let gaps = shape.region_distances(target);
            let at = |site: &usize| gaps[*site..].iter().step_by(sites).sum::<f32>();
            std::array::from_fn(|way| {
                chosen.get(way).map_or(gaps[oracle], |c| c.iter().map(at).sum())
            })
        };
        Ok(shapes.iter().map(costs).collect())
    };
    let rows = shapes.par_iter().enumerate().map(rows_of).collect::<Result<Vec<_>>>()?;
    println!("\n| Three sites of the query | NN | FT | DCG |\n|---|--:|--:|--:|");
    for (way, name) in NAMES.iter().enumerate() {
        println!("| {name} | {} |", scores(set, &table(set, |q, t| Ok(rows[q][t][way]))?)?);
    }
    Ok(())
}

/// Every second shape is indexed with its label, and the others are the queries.
pub fn halves(set: &Set) -> Result<()> {
    println!("\n| Half indexed: neighbours | Regions alone: NN | DCG | With the whole: NN | DCG |");
    println!("|---|--:|--:|--:|--:|");
    for (name, neighbours) in [("64", 64), ("All", usize::MAX)] {
        let indexed = half(set, 0, neighbours)?;
        let weights = Weights { whole: 0.0, ..Weights::default() };
        let matcher = Matcher::new(&indexed, &MatchOptions { weights, ..Default::default() })?;
        let score = |query: usize| -> Result<[f64; 4]> {
            let shape = &set.collection.shapes()[query];
            let mut ranked = matcher.query(shape, None).search(usize::MAX)?;
            let is_right = |target: usize| set.classes[2 * target] == set.classes[query];
            let alone = gains(ranked.iter().map(|found| is_right(found.shape)));
            for found in &mut ranked {
                let whole = shape.whole_distance(&indexed.shapes()[found.shape]);
                found.cost += Weights::default().whole * whole * whole;
            }
            ranked.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            let both = gains(ranked.iter().map(|found| is_right(found.shape)));
            Ok([alone[0], alone[1], both[0], both[1]])
        };
        let queries = (1..set.classes.len()).into_par_iter().step_by(2);
        let all = queries.map(score).collect::<Result<Vec<_>>>()?;
        let mean =
            |column: usize| all.iter().map(|row| row[column]).sum::<f64>() / all.len() as f64;
        println!("| {name} | {} |", percents(&[0, 1, 2, 3].map(mean)));
    }
    Ok(())
}

/// Whether the first result is right, and the discounted cumulative gain.
fn gains(ranking: impl Iterator<Item = bool>) -> [f64; 2] {
    let places: Vec<usize> = ranking.zip(1..).filter(|hit| hit.0).map(|hit| hit.1).collect();
    let discount = |place: usize| 1.0 / (place.max(2) as f64).log2();
    let best = (1..=places.len().max(1)).map(discount).sum::<f64>();
    [
        f64::from(places.first() == Some(&1)),
        places.iter().copied().map(discount).sum::<f64>() / best,
    ]
}

fn half(set: &Set, first: usize, neighbours: usize) -> Result<Collection> {
    let shapes: Vec<_> = set.collection.shapes()[first..].iter().step_by(2).cloned().collect();
    let classes = set.classes[first..].iter().step_by(2).copied().map(Some).collect();
    let lists = NeighbourLists::new(&shapes, neighbours, NeighbourSearch::Scan)?;
    Ok(Collection::with_lists(shapes, classes, lists)?)
}

/// A row for each query. It is filled target by target, which keeps a target's lists in the cache.
fn table(set: &Set, cost: impl Fn(usize, usize) -> Result<f32> + Sync) -> Result<Array2<f32>> {
    let count = set.classes.len();
    let column = |target| (0..count).map(|query| cost(query, target)).collect::<Result<Vec<_>>>();
    let columns = (0..count).into_par_iter().map(column).collect::<Result<Vec<_>>>()?;
    Ok(Array2::from_shape_fn((count, count), |(query, target)| columns[target][query]))
}

fn scores(set: &Set, distances: &Array2<f32>) -> Result<String> {
    let names: Vec<_> = set.classes.iter().map(usize::to_string).collect();
    let truth = GroundTruth::new(names.iter().map(|name| Some(name.as_str())));
    let scores = evaluate(distances.view(), &truth)?.micro.scores;
    Ok(percents(&[scores.nearest_neighbour, scores.first_tier, scores.dcg]))
}

fn percents(shares: &[f64]) -> String {
    shares.iter().map(|share| format!("{:.1}", 100.0 * share)).collect::<Vec<_>>().join(" | ")
}
