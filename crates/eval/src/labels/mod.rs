mod answers;
mod cla;
mod columns;
mod folders;
mod matching;
mod questions;
mod several;
mod spelling;
mod table;

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

pub use answers::{Answer, Answers, MatchedAnswers};
pub use matching::{Ambiguity, Matching};
pub use several::{SeveralLabels, SeveralMatched};
pub(crate) use spelling::{composed, folded};

use crate::{Error, GroundTruth, read_text, text_file::with_plain_line_ends};

/// The name or id of a shape, and its class.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The name as given.
    pub name: String,
    /// The class.
    pub class: String,
}

/// A node in the hierarchy of a `.cla` file. Only [graded](GroundTruth::graded) scores use it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Category {
    /// The class name.
    pub name: String,
    /// The place of its parent in [`Labels::categories`].
    pub parent: Option<usize>,
}

/// Names with classes, in the order in which they were given.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    entries: Vec<Label>,
    categories: Vec<Category>,
}

impl Labels {
    /// Reads a `.cla`, CSV or TSV file in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&read_text(&path)?, path)
    }

    /// Reads a table with the classes in the column that has this heading, given in lower case.
    /// None if there is no such column.
    pub fn read_column(path: impl AsRef<Path>, heading: &str) -> Result<Option<Self>, Error> {
        table::parse_column(&read_text(&path)?, path.as_ref(), heading)
    }

    /// Parses the text of a label file, which `path` names in errors.
    ///
    /// It is a `.cla` file if `path` ends so or the text starts with `PSB 1`, and else a table.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse_with(text, path.as_ref(), table::parse)
    }

    fn parse_with(
        text: &str,
        path: &Path,
        table: fn(&str, &Path) -> Result<Self, Error>,
    ) -> Result<Self, Error> {
        let text = with_plain_line_ends(text);
        let is_cla = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("cla"))
            || text.split_whitespace().take(2).eq(["PSB", "1"]);
        let labels = if is_cla { cla::parse(&text, path) } else { table(&text, path) }?;
        if labels.entries.is_empty() {
            return Err(Error::file(path, "the file gives no shape a class"));
        }
        Ok(labels)
    }

    /// Takes pairs of name and class as they are.
    pub fn from_pairs<N: Into<String>, C: Into<String>>(
        pairs: impl IntoIterator<Item = (N, C)>,
    ) -> Self {
        let label = |(name, class): (N, C)| Label { name: name.into(), class: class.into() };
        let entries: Vec<_> = pairs.into_iter().map(label).collect();
        let mut seen = HashSet::new();
        let first_of_class = entries.iter().filter(|label| seen.insert(&label.class));
        let categories =
            first_of_class.map(|label| Category { name: label.class.clone(), parent: None });
        Self { categories: categories.collect(), entries }
    }

    /// The labels.
    pub fn entries(&self) -> &[Label] {
        &self.entries
    }

    /// The classes, with those of a `.cla` file that only hold other classes.
    pub fn categories(&self) -> &[Category] {
        &self.categories
    }

    /// The ground truth for a matrix that has one row for each label, in the same order.
    pub fn ground_truth(&self) -> GroundTruth {
        GroundTruth::new(self.entries.iter().map(|label| Some(label.class.as_str())))
    }

    /// The labels in each category.
    fn members(&self) -> Vec<Vec<&Label>> {
        let numbers: HashMap<_, _> = self.categories.iter().map(|c| &c.name).zip(0..).collect();
        let mut members = vec![Vec::new(); self.categories.len()];
        for label in &self.entries {
            let number: usize = numbers[&label.class];
            members[number].push(label);
        }
        members
    }
}
