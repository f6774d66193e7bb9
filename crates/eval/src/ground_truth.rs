use std::collections::HashMap;

use crate::{Error, Labels, labels::folded};

/// The class of shapes that belong nowhere. They are ranked, but never serve as queries.
pub const MISCELLANEOUS: &str = "-1";

/// Which shapes of a collection are scored, in which order, and the class of each.
///
/// Shapes are numbered as the rows of the collection's distance matrix. A shape without a label
/// takes no part, neither as a query nor in a ranking. Of two shapes at the same distance from a
/// query, the one that comes first in [`shapes`](Self::shapes) is ranked first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroundTruth {
    collection_size: usize,
    shapes: Vec<usize>,
    class_at: Vec<usize>,
    classes: Vec<Class>,
    /// The family of each class that has one; empty unless relevance is graded.
    family_of: HashMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Class {
    pub name: String,
    /// Ascending positions in `GroundTruth::shapes`.
    pub members: Vec<usize>,
}

impl GroundTruth {
    /// Takes the class of each shape of the collection, or `None` for one without a label.
    pub fn new<'a>(classes: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let classes: Vec<_> = classes.into_iter().collect();
        let labelled = classes.iter().enumerate().filter_map(|(i, &class)| Some((i, class?)));
        Self::in_order(classes.len(), labelled)
    }

    /// Takes distinct shapes, each below `collection_size`.
    pub(crate) fn in_order<'a>(
        collection_size: usize,
        labelled: impl Iterator<Item = (usize, &'a str)>,
    ) -> Self {
        let (mut shapes, mut class_at, mut classes) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = HashMap::new();
        for (position, (shape, name)) in labelled.enumerate() {
            let class = *numbers.entry(name).or_insert_with(|| {
                classes.push(Class { name: name.to_owned(), members: Vec::new() });
                classes.len() - 1
            });
            classes[class].members.push(position);
            class_at.push(class);
            shapes.push(shape);
        }
        Self { collection_size, shapes, class_at, classes, family_of: HashMap::new() }
    }

    /// The same labels in the same order, for only the shapes that `keep` accepts.
    pub fn filtered(&self, keep: impl Fn(usize) -> bool) -> Self {
        let kept = self.labelled().filter(|&(shape, _)| keep(shape));
        Self { family_of: self.family_of.clone(), ..Self::in_order(self.collection_size, kept) }
    }

    /// Makes the other classes of a query's family partly relevant, which adds
    /// [`Graded`](crate::Graded) scores to an evaluation.
    ///
    /// The family of a class is its parent in `hierarchy`, or else its name up to the last slash:
    /// `cat/spots` and `cat/stripes` are relatives. Fails if no two classes are.
    pub fn graded(mut self, hierarchy: Option<&Labels>) -> Result<Self, Error> {
        let categories = hierarchy.map_or(&[][..], Labels::categories);
        let parents: HashMap<_, _> = categories
            .iter()
            .filter_map(|category| Some((&category.name, &categories[category.parent?].name)))
            .collect();
        let families = self.classes.iter().filter_map(|Class { name, .. }| {
            let before_slash = || Some(folded(name.rsplit_once(['/', '\\'])?.0.trim()));
            let family = parents.get(name).map(|&parent| parent.clone()).or_else(before_slash)?;
            Some((name.clone(), family))
        });
        self.family_of = families.collect();
        let has_relatives = self.families().len() < self.family_of.len();
        if has_relatives { Ok(self) } else { Err(Error::NoFamilies) }
    }

    /// The members of each family, as positions in [`shapes`](Self::shapes).
    pub(crate) fn families(&self) -> HashMap<&str, Vec<usize>> {
        let mut families = HashMap::<_, Vec<_>>::new();
        for class in &self.classes {
            if let Some(family) = self.family_of(class) {
                families.entry(family).or_default().extend(&class.members);
            }
        }
        families
    }

    pub(crate) fn family_of(&self, class: &Class) -> Option<&str> {
        self.family_of.get(&class.name).map(String::as_str)
    }

    pub(crate) fn is_graded(&self) -> bool {
        !self.family_of.is_empty()
    }

    /// The number of shapes in the collection, labelled or not.
    pub fn collection_size(&self) -> usize {
        self.collection_size
    }

    /// The labelled shapes in the order of their labels, which is that of a `.matrix` file.
    pub fn shapes(&self) -> &[usize] {
        &self.shapes
    }

    /// Each of [`shapes`](Self::shapes) with its class.
    pub fn labelled(&self) -> impl ExactSizeIterator<Item = (usize, &str)> {
        let names = self.class_at.iter().map(|&class| self.classes[class].name.as_str());
        self.shapes.iter().copied().zip(names)
    }

    pub(crate) fn classes(&self) -> &[Class] {
        &self.classes
    }
}

impl Class {
    /// The Princeton utilities leave smaller classes out of every average.
    pub fn gives_queries(&self) -> bool {
        self.members.len() >= 3 && self.name != MISCELLANEOUS
    }
}
