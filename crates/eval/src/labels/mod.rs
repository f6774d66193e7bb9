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
    fs::File,
    io::Read,
    path::Path,
};

pub use answers::{Answer, Answers, MatchedAnswers};
pub use matching::{Ambiguity, Matching};
pub use several::{SeveralLabels, SeveralMatched};
pub(crate) use spelling::{composed, folded};

use crate::{
    Error, GroundTruth,
    rows::{decode, with_plain_line_ends},
};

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
    /// The size of the largest label file that is read.
    pub const MAX_FILE_BYTES: u64 = 1 << 30;

    /// Reads a `.cla`, CSV or TSV file in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&Self::text_of(path.as_ref())?, path)
    }

    /// Reads a table with the classes in the column that has this heading, given in lower case.
    /// None if there is no such column.
    pub fn read_column(path: impl AsRef<Path>, heading: &str) -> Result<Option<Self>, Error> {
        let text = with_plain_line_ends(&Self::text_of(path.as_ref())?);
        table::parse_column(&text, path.as_ref(), heading)
    }

    fn text_of(path: &Path) -> Result<String, Error> {
        let file = File::open(path).map_err(Error::io(path))?;
        let mut bytes = Vec::new();
        let size = file.metadata().map_err(Error::io(path))?.len();
        if size <= Self::MAX_FILE_BYTES {
            file.take(Self::MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
        }
        if size.max(bytes.len() as u64) > Self::MAX_FILE_BYTES {
            return Err(Error::file(path, "larger than the limit of 1 GiB for label files"));
        }
        Ok(decode(&bytes, path)?.into())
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

    /// The same labels class by class: the order of [`to_cla`](Self::to_cla), and so the order for
    /// a `.matrix` that goes with it.
    pub fn grouped_by_class(&self) -> Self {
        let entries = self.members().into_iter().flatten().cloned().collect();
        Self { entries, categories: self.categories.clone() }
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
