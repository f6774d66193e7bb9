//! Labels of which one shape may have several.

use std::{collections::HashSet, path::Path};

use super::{Ambiguity, Label, Labels, matching::Fit, table};
use crate::{Error, read_text};

/// Like [`Labels`], but a table may give one name several classes: in several rows, or in one cell
/// with `;` or `|` between them. Commas list classes too, if one of those is also given alone.
///
/// ```
/// use shapeprint_eval::SeveralLabels;
///
/// let text = "name,class\na,swivel\na,Arms\nb,folding; arms\nc,arms\n";
/// let matched = SeveralLabels::parse(text, "labels.csv")?.match_names(&["b.off", "a.off"]);
/// assert_eq!(matched.labels, [(1, "swivel"), (1, "arms"), (0, "folding"), (0, "arms")].map(|(shape, class)| (shape, class.into())));
/// assert_eq!(matched.unmatched[0].name, "c");
/// # Ok::<(), shapeprint_eval::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SeveralLabels(Labels);

/// [`SeveralLabels`] tied to the shapes of a collection.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeveralMatched {
    /// The number of a shape and one of its classes, each pair once.
    pub labels: Vec<(usize, String)>,
    /// Labels that name no shape.
    pub unmatched: Vec<Label>,
    /// Labels that fit more than one shape, or one that a name in another folder fits as well. They
    /// were not applied.
    pub ambiguous: Vec<Ambiguity>,
}

impl SeveralLabels {
    /// Reads the files that [`Labels::read`] does.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&read_text(&path)?, path)
    }

    /// Parses the text of a label file, which `path` names in errors.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        Labels::parse_with(text, path.as_ref(), table::parse_several).map(Self)
    }

    /// Finds the shape that each label names, by the rules of [`Labels::match_names`].
    pub fn match_names(&self, names: &[impl AsRef<str>]) -> SeveralMatched {
        let fits = self.0.fits(names);
        // `a.obj` names a missing file, not `a.off`, if the table has `a.off` too.
        let mut closest = vec![(usize::MAX, 0); names.len()];
        for Fit { looseness, shapes } in fits.iter().flatten() {
            if let [shape] = shapes[..] {
                closest[shape] = closest[shape].min(*looseness);
            }
        }
        // `train/a.off` and `test/a.off` are two files, and `a.off` cannot be both.
        let (mut claims, mut is_disputed) = (vec![None; names.len()], vec![false; names.len()]);
        for (label, fit) in self.0.entries.iter().zip(&fits) {
            if let Some(fit) = fit
                && let [shape] = fit.shapes[..]
                && fit.looseness == closest[shape]
                && fit.drops_folders()
            {
                is_disputed[shape] |= *claims[shape].get_or_insert(&label.name) != &label.name;
            }
        }
        let (mut matched, mut seen) = (SeveralMatched::default(), HashSet::new());
        for (label, fit) in self.0.entries.iter().zip(fits) {
            match fit {
                Some(Fit { shapes, .. }) if shapes.len() > 1 || is_disputed[shapes[0]] => {
                    let shapes = shapes.iter().map(|&shape| names[shape].as_ref().into()).collect();
                    matched.ambiguous.push(Ambiguity { label: label.clone(), shapes });
                }
                Some(Fit { looseness, shapes }) if looseness == closest[shapes[0]] => {
                    if seen.insert((shapes[0], &label.class)) {
                        matched.labels.push((shapes[0], label.class.clone()));
                    }
                }
                _ => matched.unmatched.push(label.clone()),
            }
        }
        matched
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matched(rows: &str, names: &[&str]) -> SeveralMatched {
        SeveralLabels::parse(&format!("name,class\n{rows}"), "t.csv").unwrap().match_names(names)
    }

    fn classes(rows: &str) -> Vec<String> {
        matched(rows, &["a.off", "=b.off"]).labels.into_iter().map(|label| label.1).collect()
    }

    #[test]
    fn commas_list_classes_only_where_one_is_also_given_alone() {
        assert_eq!(classes("a,\"swivel, arms\"\n=b,swivel\n"), ["swivel", "arms", "swivel"]);
        assert_eq!(classes("a,\"sofa, couch\"\n=b,stool\n"), ["sofa, couch", "stool"]);
    }

    #[test]
    fn a_table_that_was_guarded_against_formulas_reads_back() {
        assert_eq!(classes("a.off,'-1\n'=b.off,'90s\n"), ["-1", "'90s"]);
    }

    #[test]
    fn namesakes_in_two_folders_do_not_both_label_one_shape() {
        let rows = "train/a.off,x\ntest/a.off,y\ntrain/b.off,x\ntrain/b.off,y\n";
        let found = matched(rows, &["a.off", "b.off"]);
        assert_eq!(found.labels, [(1, "x".into()), (1, "y".into())]);
        assert_eq!(found.ambiguous.len(), 2);
    }
}
