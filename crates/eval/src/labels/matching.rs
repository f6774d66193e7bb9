//! Ties labels to the shapes that they name.

use std::collections::HashMap;

use super::{
    Label, Labels,
    spelling::{components, composed, folded, is_number, without_extension},
};
use crate::GroundTruth;

/// How many names a message or an [`Ambiguity`] lists.
const EXAMPLES: usize = 3;

/// Labels tied to the shapes of a collection.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matching {
    /// The shapes that got a label, in the order of the labels.
    pub truth: GroundTruth,
    /// Labels that name no shape.
    pub unmatched: Vec<Label>,
    /// Labels that were not applied because they can be read in more than one way.
    pub ambiguous: Vec<Ambiguity>,
}

/// A label that fits several shapes, or a shape that a label of another class fits as well.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ambiguity {
    /// The label.
    pub label: Label,
    /// The names of the first few shapes that it fits.
    pub shapes: Vec<String>,
}

impl Matching {
    /// At most two sentences, on the labels that were not applied.
    pub fn warnings(&self) -> Vec<String> {
        let unmatched = self.unmatched.iter().map(|label| format!("{:?}", label.name));
        let ambiguous =
            self.ambiguous.iter().map(|Ambiguity { label, shapes }| match &shapes[..] {
                [shape] => {
                    format!("{:?} and a label of another class both fit {shape:?}", label.name)
                }
                _ => format!("{:?} fits {shapes:?}", label.name),
            });
        [listing("with no shape", unmatched), listing("left out as ambiguous", ambiguous)]
            .into_iter()
            .flatten()
            .collect()
    }
}

fn listing(fault: &str, cases: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let count = cases.len();
    let noun = if count == 1 { "label" } else { "labels" };
    let more = if count > EXAMPLES { "; …" } else { "" };
    let examples = cases.take(EXAMPLES).collect::<Vec<_>>().join("; ");
    (count > 0).then(|| format!("{count} {noun} {fault}: {examples}{more}"))
}

/// Makes the text to compare out of a path that has forward slashes.
type Form = fn(&str) -> Option<String>;

/// The forms of a label's name and a shape's name that are compared, the strictest first.
const FORMS: [(Form, Form); 7] = [
    (whole, whole),
    (whole, stem),
    (|label| Some(folded(label)), |shape| Some(folded(shape))),
    (|label| Some(folded(label)), folded_stem),
    (folded_stem, folded_stem),
    (|label| is_number(label).then(|| without_zeros(label)), id_in_file_name),
    (|label| (!is_number(label)).then(|| folded(label)), |s| Some(folded(s.rsplit_once('/')?.0))),
];

fn whole(path: &str) -> Option<String> {
    Some(path.into())
}

fn stem(path: &str) -> Option<String> {
    Some(without_extension(path).into())
}

fn folded_stem(path: &str) -> Option<String> {
    Some(folded(without_extension(path)))
}

fn without_zeros(number: &str) -> String {
    number.trim_start_matches('0').into()
}

/// The number in a file's stem, if there is exactly one.
fn id_in_file_name(path: &str) -> Option<String> {
    let stem = without_extension(path.rsplit('/').next()?);
    let mut numbers = stem.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let number = numbers.next()?;
    numbers.next().is_none().then(|| without_zeros(number))
}

/// The path, and then what is left after each slash.
fn suffixes(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

/// The shapes that a label fits, and how loosely.
pub(super) struct Fit {
    /// The form, and how many leading folders of the label had to go.
    pub looseness: (usize, usize),
    pub shapes: Vec<usize>,
}

impl Fit {
    /// Whether the label has more folders than the shape's name.
    pub fn drops_folders(&self) -> bool {
        self.looseness.1 > 1
    }
}

/// The first few shapes whose name is some text, and the first few whose name ends with it.
#[derive(Default)]
struct Bearers {
    whole: Vec<usize>,
    ending: Vec<usize>,
}

/// The bearers of each suffix of the labels' names, all in one form.
struct Directory<'a>(HashMap<&'a str, Bearers>);

impl<'a> Directory<'a> {
    fn new(
        labels: impl Iterator<Item = &'a str>,
        shapes: impl Iterator<Item = Option<String>>,
    ) -> Self {
        let mut wanted: HashMap<_, _> =
            labels.flat_map(suffixes).map(|suffix| (suffix, Bearers::default())).collect();
        for (shape, name) in shapes.enumerate() {
            for (dropped, suffix) in name.iter().flat_map(|name| suffixes(name)).enumerate() {
                if let Some(Bearers { whole, ending }) = wanted.get_mut(suffix) {
                    let bearers = if dropped == 0 { whole } else { ending };
                    bearers.extend((bearers.len() < EXAMPLES).then_some(shape));
                }
            }
        }
        Self(wanted)
    }

    fn find(&self, label: &str, form: usize) -> Option<Fit> {
        let Bearers { whole, ending } = &self.0[label];
        let shortened = suffixes(label).skip(1).map(|suffix| &self.0[suffix].whole);
        let mut candidates = [whole, ending].into_iter().chain(shortened).enumerate();
        let (step, shapes) = candidates.find(|(_, shapes)| !shapes.is_empty())?;
        Some(Fit { looseness: (form, step), shapes: shapes.clone() })
    }
}

impl Labels {
    /// Finds the shape that each label names, among the paths of a collection.
    ///
    /// The first of these rules that finds any shape decides:
    /// 1. the same path, or one path is the end of the other (`a.off` is `chairs/a.off`);
    /// 2. so, but the label has no extension;
    /// 3. either, whatever the letter case, and with underscores for spaces;
    /// 4. so, with another extension;
    /// 5. the label is a number, and the only one in a file's name (`391` is `db/3/m391/m391.off`);
    /// 6. the label is the shape's folder (`apple` is `apple/textured.obj`).
    ///
    /// Where two labels find one shape, the one that fits by the earlier rule has it.
    pub fn match_names(&self, names: &[impl AsRef<str>]) -> Matching {
        let fits = self.fits(names);
        // For each shape, the closest fit so far and the class, unless such fits disagree on it.
        let mut claims: Vec<Option<(_, Option<&str>)>> = vec![None; names.len()];
        for (label, fit) in self.entries.iter().zip(&fits) {
            if let Some(Fit { looseness, shapes }) = fit
                && let [shape] = shapes[..]
            {
                let class = Some(label.class.as_str());
                match &mut claims[shape] {
                    Some((best, _)) if *best < looseness => {}
                    Some((best, agreed)) if *best == looseness => {
                        *agreed = agreed.filter(|_| *agreed == class);
                    }
                    claim => *claim = Some((looseness, class)),
                }
            }
        }

        let (mut labelled, mut unmatched, mut ambiguous) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_labelled = vec![false; names.len()];
        for (label, fit) in self.entries.iter().zip(&fits) {
            let Some(Fit { looseness, shapes }) = fit else {
                unmatched.push(label.clone());
                continue;
            };
            match claims[shapes[0]].filter(|_| shapes.len() == 1) {
                Some((best, _)) if best < looseness => unmatched.push(label.clone()),
                Some((_, Some(class))) => {
                    if !std::mem::replace(&mut is_labelled[shapes[0]], true) {
                        labelled.push((shapes[0], class));
                    }
                }
                _ => {
                    let shapes = shapes.iter().map(|&shape| names[shape].as_ref().into()).collect();
                    ambiguous.push(Ambiguity { label: label.clone(), shapes });
                }
            }
        }
        let truth = GroundTruth::in_order(names.len(), labelled.into_iter());
        Matching { truth, unmatched, ambiguous }
    }

    pub(super) fn fits(&self, names: &[impl AsRef<str>]) -> Vec<Option<Fit>> {
        let path = |name: &str| composed(&components(name).collect::<Vec<_>>().join("/"));
        let shapes: Vec<_> = names.iter().map(|name| path(name.as_ref())).collect();
        let labels: Vec<_> = self.entries.iter().map(|label| path(&label.name)).collect();
        let mut fits: Vec<Option<Fit>> = labels.iter().map(|_| None).collect();
        for (form, (label_form, shape_form)) in FORMS.into_iter().enumerate() {
            let pending: Vec<_> = (0..labels.len())
                .filter(|&label| fits[label].is_none() && !labels[label].is_empty())
                .filter_map(|label| Some((label, label_form(&labels[label])?)))
                .collect();
            if pending.is_empty() {
                continue;
            }
            let keys = pending.iter().map(|(_, key)| key.as_str());
            let directory = Directory::new(keys, shapes.iter().map(|shape| shape_form(shape)));
            for (label, key) in &pending {
                fits[*label] = directory.find(key, form);
            }
        }
        fits
    }
}
