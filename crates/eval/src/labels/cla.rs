//! The Princeton benchmark's `.cla`: `PSB 1`, the numbers of categories and of models, and then for
//! each category its name, its parent, a count and that many model ids.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use super::{Category, Label, Labels};
use crate::Error;

const ROOT: &str = "0";

pub(super) fn parse(text: &str, path: &Path) -> Result<Labels, Error> {
    let words = text
        .lines()
        .zip(1..)
        .flat_map(|(words, line)| words.split_whitespace().map(move |word| (word, line)));
    let mut tokens = Tokens { words, line: 1, path };
    let signature = tokens.word("the word PSB")?;
    if !signature.eq_ignore_ascii_case("PSB") {
        return Err(tokens.error(format!("expected the word PSB, found {signature:?}")));
    }
    let version = tokens.count("the version")?;
    if version != 1 {
        return Err(tokens.error(format!("version {version} is not supported, only 1")));
    }
    let category_count = tokens.count("the number of categories")?;
    let model_count = tokens.count("the number of models")?;
    let totals_line = tokens.line;

    let mut labels = Labels::default();
    let (mut numbers, mut line_of_id) = (HashMap::new(), HashMap::new());
    while let Some(class) = tokens.next() {
        let parent = match tokens.word(&format!("the parent of category {class:?}"))? {
            ROOT => None,
            parent => Some(*numbers.get(parent).ok_or_else(|| {
                tokens.error(format!(
                    "category {class:?} has parent {parent:?}, which does not come before it; \
                     is the count of the category above right?"
                ))
            })?),
        };
        if numbers.insert(class, labels.categories.len()).is_some() {
            return Err(tokens.error(format!("category {class:?} is defined twice")));
        }
        labels.categories.push(Category { name: class.into(), parent });
        let member = format!("a model of category {class:?}");
        for _ in 0..tokens.count(&format!("the size of category {class:?}"))? {
            let id = tokens.word(&member)?;
            if let Some(first) = line_of_id.insert(id, tokens.line) {
                return Err(tokens.error(format!("model {id:?} is already on line {first}")));
            }
            labels.entries.push(Label { name: id.into(), class: class.into() });
        }
    }
    for (what, declared, found) in [
        ("categories", category_count, labels.categories.len()),
        ("models", model_count, labels.entries.len()),
    ] {
        if declared != found {
            let cause = format!("{declared} {what} are declared, but the file has {found}");
            return Err(Error::line(path, totals_line, cause));
        }
    }
    Ok(labels)
}

struct Tokens<'a, I> {
    words: I,
    line: usize,
    path: &'a Path,
}

impl<'a, I: Iterator<Item = (&'a str, usize)>> Tokens<'a, I> {
    fn next(&mut self) -> Option<&'a str> {
        let (word, line) = self.words.next()?;
        self.line = line;
        Some(word)
    }

    fn word(&mut self, what: &str) -> Result<&'a str, Error> {
        self.next().ok_or_else(|| self.error(format!("the file ends before {what}")))
    }

    fn count(&mut self, what: &str) -> Result<usize, Error> {
        let word = self.word(what)?;
        word.parse().map_err(|_| self.error(format!("expected {what}, found {word:?}")))
    }

    fn error(&self, cause: String) -> Error {
        Error::line(self.path, self.line, cause)
    }
}

impl Labels {
    /// The text of a `.cla` file, class by class. Parsing it gives the order for a `.matrix`.
    ///
    /// The format has no room for spaces, so they become underscores;
    /// [`match_names`](Self::match_names) still finds the shapes.
    pub fn to_cla(&self) -> Result<String, Error> {
        let (mut classes, mut ids) = (HashSet::new(), HashSet::new());
        let names = self.categories.iter().map(|category| token(&category.name, &mut classes));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let mut text = format!("PSB 1\n{} {}\n", names.len(), self.entries.len());
        for ((category, name), members) in self.categories.iter().zip(&names).zip(self.members()) {
            let parent = category.parent.map_or(ROOT, |parent| &names[parent]);
            text += &format!("\n{name} {parent} {}\n", members.len());
            for label in members {
                text += &token(&label.name, &mut ids)?;
                text.push('\n');
            }
        }
        Ok(text)
    }
}

fn token(name: &str, taken: &mut HashSet<String>) -> Result<String, Error> {
    let token = name.replace(char::is_whitespace, "_");
    let cause = if token.is_empty() {
        "it is empty"
    } else if !taken.insert(token.clone()) {
        "with underscores for spaces it appears twice"
    } else {
        return Ok(token);
    };
    Err(Error::NotWritable { name: name.into(), cause })
}
