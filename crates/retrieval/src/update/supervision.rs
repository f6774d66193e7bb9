//! The labels that a method learns from. No other part of an update reads one.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use shapeprint_eval::MISCELLANEOUS;

use super::pass::Content;
use crate::{AnyMethod, Entry, Error, LabelUse, index::entry::ContentHash};

/// A sample takes this many shapes of each class in turn, so that it holds pairs of many classes.
const RUN: usize = 4;

/// The class of each labelled content. It is stored with the model that it taught.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Supervision(BTreeMap<ContentHash, String>);

pub(super) fn fits_on_labels(method: &AnyMethod) -> bool {
    matches!(method.label_use(), LabelUse::Optional | LabelUse::Required)
}

/// The class of the copies of one file; none if their labels disagree.
pub(crate) fn agreed_class<'a>(copies: impl Iterator<Item = &'a Entry>) -> Option<&'a str> {
    let mut labels = copies.filter_map(|entry| entry.label.as_deref());
    let class = labels.next().filter(|class| *class != MISCELLANEOUS)?;
    labels.all(|other| other == class).then_some(class)
}

impl Supervision {
    /// What `method` may see when it is fitted.
    pub(super) fn of(method: &AnyMethod, contents: &[Content]) -> Self {
        if !fits_on_labels(method) {
            return Self::default();
        }
        let labelled = contents.iter().filter_map(|content| {
            Some((content.hash, agreed_class(content.entries.iter().copied())?.into()))
        });
        let labels = Self(labelled.collect());
        // A model sees labelled shapes alone, so a handful would spoil it for all the others.
        let are_enough = 2 * labels.0.len() >= contents.len().min(method.0.sample_size())
            && matches!(labels.classes(method, labels.0.keys()), Ok(Some(_)));
        if are_enough || method.label_use() == LabelUse::Required {
            labels
        } else {
            Self::default()
        }
    }

    /// Whether this content's label is among them.
    pub(crate) fn covers(&self, hash: &ContentHash) -> bool {
        self.0.contains_key(hash)
    }

    /// Whether some label is new or has changed since `earlier`.
    pub(super) fn departs_from(&self, earlier: &Self) -> bool {
        self.0.iter().any(|(hash, class)| earlier.0.get(hash) != Some(class))
    }

    /// Fails if these labels could not teach `method`, even with every shape usable.
    pub(super) fn check(&self, method: &AnyMethod) -> Result<(), Error> {
        self.classes(method, self.0.keys()).map(drop)
    }

    /// The contents to draw a sample from, best first: all of them if there are no labels.
    pub(super) fn candidates<'a>(&self, contents: &[&'a Content<'a>]) -> Vec<&'a Content<'a>> {
        if self.0.is_empty() {
            return contents.to_vec();
        }
        let mut seen = HashMap::new();
        let place = |&content: &&'a Content<'a>| {
            let (first, count) =
                seen.entry(self.0.get(&content.hash)?).or_insert((content.hash, 0));
            *count += 1;
            Some((((*count - 1) / RUN, *first), content))
        };
        let mut placed: Vec<_> = contents.iter().filter_map(place).collect();
        placed.sort_by_key(|(turn, _)| *turn);
        placed.into_iter().map(|(_, content)| content).collect()
    }

    /// The classes of a sample, numbered as they appear; none if `method` is to fit without.
    pub(super) fn classes<'a>(
        &self,
        method: &AnyMethod,
        sample: impl Iterator<Item = &'a ContentHash>,
    ) -> Result<Option<Vec<usize>>, Error> {
        let mut numbers = HashMap::new();
        let number = |class| {
            let next = numbers.len();
            *numbers.entry(class).or_insert(next)
        };
        let classes: Vec<_> = sample.filter_map(|hash| self.0.get(hash)).map(number).collect();
        let found = match numbers.len() {
            0 => "no shape has a label",
            1 => "all labelled shapes are of one class",
            count if count == classes.len() => "no two different shapes share a class",
            _ => return Ok(Some(classes)),
        };
        match method.label_use() {
            LabelUse::Required => Err(Error::TooFewLabels { method: method.name(), found }),
            _ => Ok(None),
        }
    }
}
