use std::collections::HashMap;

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
        Self { collection_size, shapes, class_at, classes }
    }

    /// The same labels in the same order, for only the shapes that `keep` accepts.
    pub fn filtered(&self, keep: impl Fn(usize) -> bool) -> Self {
        Self::in_order(self.collection_size, self.labelled().filter(|&(shape, _)| keep(shape)))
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
