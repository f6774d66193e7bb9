//! What a method needs to search all of an index's signatures in its own way.

use std::{any::Any, sync::Arc};

use shapeprint_vectors::{Neighbour, nearest_of};

use crate::MethodError;

/// One distinct indexed shape. Members come in order of content hash, and are numbered from 0.
#[derive(Debug, Clone)]
pub struct Member {
    /// From [`Method::describe`](crate::Method::describe).
    pub signature: Arc<[f32]>,
    /// Its label, for a method whose [`LabelUse`](crate::LabelUse) is `InSearch`.
    pub class: Option<String>,
}

/// What [`Method::survey`](crate::Method::survey) finds out: some numbers for each member.
pub type Survey = Vec<Vec<u32>>;

/// A [`Survey`] to be read, whose rows may lie in a mapped file.
pub type SharedSurvey = Vec<shapeprint_distinction::SharedWords>;

/// The result of an earlier [`Method::survey`](crate::Method::survey), of other members.
#[derive(Debug, Clone)]
pub struct EarlierSurvey {
    /// What it returned.
    pub rows: Survey,
    /// The number that each present member had then; none for a new one.
    pub sources: Vec<Option<u32>>,
}

/// What is searched for.
#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    /// From [`Method::describe`](crate::Method::describe).
    pub signature: &'a [f32],
    /// The member that it is, if it is one.
    pub itself: Option<u32>,
}

/// A method's own search structure, made by [`Method::collection`](crate::Method::collection).
pub trait Collection: Any + Send + Sync {
    /// The distance to each member: never negative, and never NaN.
    fn distances(&self, query: Query) -> Result<Vec<f32>, MethodError>;

    /// The `count` nearest members, or all if there are fewer, in the order of [`Neighbour`].
    fn nearest(&self, query: Query, count: usize) -> Result<Vec<Neighbour>, MethodError> {
        Ok(nearest_of(self.distances(query)?, count))
    }
}
