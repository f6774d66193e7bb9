//! The map from source vertices to target vertices.

use std::{
    io::{self, Write},
    path::Path,
};

use crate::{
    Error, Side,
    error::{check_length, check_vertex},
};

/// For each vertex of the source, a vertex of the target or no match.
#[derive(Debug, Clone, PartialEq)]
pub struct PointMap {
    targets: Vec<Option<u32>>,
    target_count: usize,
    confidence: Option<Vec<f32>>,
}

impl PointMap {
    /// `targets` has an entry for each source vertex. The target has `target_count` vertices.
    pub fn new(targets: Vec<Option<u32>>, target_count: usize) -> Result<Self, Error> {
        targets.iter().flatten().try_for_each(|&v| check_vertex(Side::Target, v, target_count))?;
        Ok(Self { targets, target_count, confidence: None })
    }

    /// Adds a confidence from 0 to 1 for each source vertex.
    pub fn with_confidence(self, confidence: Vec<f32>) -> Result<Self, Error> {
        check_length("confidences", confidence.len(), self.targets.len())?;
        if let Some(&value) = confidence.iter().find(|value| !(0.0..=1.0).contains(*value)) {
            let (name, expected) = ("a confidence", "from 0 to 1");
            return Err(Error::BadOption { name, value: value.into(), expected });
        }
        Ok(Self { confidence: Some(confidence), ..self })
    }

    /// Reads what [`write`](Self::write) wrote, for shapes with these numbers of vertices.
    pub fn read(
        path: impl AsRef<Path>,
        [source_count, target_count]: [usize; 2],
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let targets = shapeprint_eval::read_map(path, target_count)?;
        if targets.len() != source_count {
            let cause = format!(
                "{} entries, but the source has {source_count} vertices; a map has one for each",
                targets.len()
            );
            return Err(shapeprint_eval::Error::File { path: path.into(), cause }.into());
        }
        Self::new(targets, target_count)
    }

    /// Line *i* is the target vertex of source vertex *i*, from 0, or -1 for no match.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        self.targets.iter().try_for_each(|target| writeln!(out, "{}", target.map_or(-1, i64::from)))
    }

    /// The match of each source vertex.
    pub fn targets(&self) -> &[Option<u32>] {
        &self.targets
    }

    /// The number of source vertices.
    pub fn source_count(&self) -> usize {
        self.targets.len()
    }

    /// The number of target vertices.
    pub fn target_count(&self) -> usize {
        self.target_count
    }

    /// Each matched source vertex with its target vertex.
    pub fn pairs(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        (0..).zip(&self.targets).filter_map(|(source, &target)| Some([source, target?]))
    }

    /// From 0 to 1 for each source vertex, if the matcher gave any. It is not a probability.
    pub fn confidence(&self) -> Option<&[f32]> {
        self.confidence.as_deref()
    }

    /// The mean of [`confidence`](Self::confidence).
    pub fn mean_confidence(&self) -> Option<f64> {
        let confidence = self.confidence().filter(|values| !values.is_empty())?;
        Some(confidence.iter().copied().map(f64::from).sum::<f64>() / confidence.len() as f64)
    }

    /// This map followed by `next`, whose source is this one's target. Confidence is dropped.
    pub fn then(&self, next: &Self) -> Result<Self, Error> {
        check_length("entries in the second map", next.source_count(), self.target_count)?;
        let targets = self.targets.iter().map(|middle| next.targets[(*middle)? as usize]);
        Self::new(targets.collect(), next.target_count)
    }

    /// Gives each source vertex the value of its match, from one value for each target vertex.
    pub fn pull_back<T: Clone>(&self, target_values: &[T]) -> Result<Vec<Option<T>>, Error> {
        check_length("values on the target", target_values.len(), self.target_count)?;
        let value = |target: &Option<u32>| Some(target_values[(*target)? as usize].clone());
        Ok(self.targets.iter().map(value).collect())
    }
}
