use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::{
    Error, GroupOptions, Outline, Signature, distance, mean_signature, outline::representatives,
    signature,
};

/// The most members that go into the mean of a class.
const MOST_MEMBERS: usize = 32;

/// Classifies an outline by its [`distance`] to the [mean](mean_signature) of each class.
#[derive(Debug, Clone)]
pub struct ClassMeans<Class> {
    means: Vec<(Class, Signature)>,
}

impl<Class: Ord + Send> ClassMeans<Class> {
    /// Finds the means of labelled outlines, in whatever order they come.
    ///
    /// A class of more than 32 is represented by 32 at even steps from its most compact member to
    /// its least.
    pub fn fit<'a>(
        examples: impl IntoIterator<Item = (Class, &'a Outline)>,
        options: &GroupOptions,
    ) -> Result<Self, Error> {
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (class, outline) in examples {
            classes.entry(class).or_default().push(outline);
        }
        let mean = |(class, members): (Class, Vec<&Outline>)| {
            let chosen = representatives(&members, MOST_MEMBERS).into_iter().map(|k| members[k]);
            Ok((class, mean_signature(&chosen.collect::<Vec<_>>(), options)?))
        };
        let means = classes.into_par_iter().map(mean).collect::<Result<Vec<_>, Error>>()?;
        if means.is_empty() { Err(Error::Empty) } else { Ok(Self { means }) }
    }

    /// Each class with its mean, in order of class.
    pub fn means(&self) -> &[(Class, Signature)] {
        &self.means
    }

    /// Every class with the distance of its mean from `outline`, the nearest first.
    pub fn rank(&self, outline: &Outline) -> Vec<(&Class, f32)> {
        let query = signature(outline);
        let mut ranking: Vec<_> =
            self.means.iter().map(|(class, mean)| (class, distance(&query, mean))).collect();
        ranking.sort_by(|a, b| a.1.total_cmp(&b.1));
        ranking
    }
}
