//! Tables of answers to "which of these goes best with this one?".

use std::{collections::HashMap, path::Path};

use super::{
    Labels,
    questions::{Layout, Verdict},
    spelling::folded,
};
use crate::{
    Error,
    numbers::{may_group_thousands, number},
    read_text,
    rows::{Row, rows},
    text_file::with_plain_line_ends,
    unguarded,
};

/// The options that were chosen as the best for one shape. Shapes are numbers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The shape that was asked about.
    pub anchor: usize,
    /// What was on offer.
    pub options: Vec<usize>,
    /// The best among them.
    pub chosen: Vec<usize>,
    /// The weight of the answer: 1, unless the table gives another or counts votes.
    pub confidence: f64,
}

/// A table of triplets, or of choices among several options, that names shapes.
///
/// | Columns | A row says |
/// |---|---|
/// | `anchor`, `closer`, `farther` | The second suits the first better than the third does |
/// | `a`, `b`, `c`, `answer` | B or C, by letter or name, suits A better; or "both" or "neither" |
/// | `a`, `b`, `c`, `votes b`, `votes c`, and perhaps `both`, `neither` | How many said what |
/// | `anchor`, `option 1` to `option 6`, `best 1`, `best 2` | The best, by name or number |
///
/// Any of them may add `confidence`. The first and the last need no header.
///
/// ```
/// use shapeprint_eval::Answers;
///
/// let text = "A;B;C;votes B;votes C\ntable;stool;chair;1;3\ntable;sofa;chair;2;0\n";
/// let matched = Answers::parse(text, "votes.csv")?.match_names(&["chair.obj", "stool.obj", "table.obj"]);
/// assert_eq!((matched.answers[1].chosen[0], matched.answers[1].confidence), (0, 0.75));
/// assert_eq!(matched.unknown, ["sofa"]);
/// # Ok::<(), shapeprint_eval::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answers {
    /// The number of each name, in order of first mention.
    numbers: HashMap<String, usize>,
    answers: Vec<Answer>,
}

/// [`Answers`] tied to the shapes of a collection.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct MatchedAnswers {
    /// Without the shapes that were not found, and without answers that then say nothing.
    pub answers: Vec<Answer>,
    /// Names that fit no shape.
    pub unknown: Vec<String>,
    /// Names that fit more than one.
    pub ambiguous: Vec<String>,
}

impl Answers {
    /// Reads a CSV or TSV file in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&read_text(&path)?, path)
    }

    /// Parses the text of a table, which `path` names in errors.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, text) = (path.as_ref(), with_plain_line_ends(text));
        let layout = Layout::find(&text, path)?;
        let mut table = Self::default();
        for row in rows(&text, layout.separator).filter(|row| layout.is_answer(row)) {
            table.add(&row, &layout).map_err(|cause| Error::line(path, row.line, cause))?;
        }
        if table.answers.is_empty() {
            return Err(Error::file(path, "the file holds no answer"));
        }
        Ok(table)
    }

    fn add(&mut self, row: &Row, layout: &Layout) -> Result<(), String> {
        layout.check(row)?;
        let names: Vec<&str> = layout.options.iter().map(|&column| row.cell(column)).collect();
        let offered: Vec<&str> = names.iter().copied().filter(|name| !name.is_empty()).collect();
        if row.cell(layout.anchor).is_empty() || offered.len() < 2 {
            return Err("expected a shape, and at least two others to compare it with".into());
        }
        if let Some(place) = (1..offered.len()).find(|&i| offered[..i].contains(&offered[i])) {
            return Err(format!("{:?} is compared with itself", offered[place]));
        }
        let amount = |column: usize, if_empty: f64| match row.cell(column) {
            "" => Ok(if_empty),
            cell => amount(cell, layout.separator),
        };
        let verdicts: Vec<(Vec<&str>, f64)> = match &layout.verdict {
            Verdict::First => vec![(vec![names[0]], 1.0)],
            Verdict::Named(columns) => {
                let picks = columns.iter().map(|&column| layout.picks(row.cell(column), &names));
                vec![(picks.collect::<Result<Vec<_>, _>>()?.concat(), 1.0)]
            }
            Verdict::Votes(columns) => {
                let votes = columns.iter().map(|&column| amount(column, 0.0));
                let votes = votes.collect::<Result<Vec<_>, _>>()?;
                let total: f64 = votes.iter().sum();
                names.iter().zip(votes).map(|(&name, votes)| (vec![name], votes / total)).collect()
            }
        };
        let confidence = layout.confidence.map_or(Ok(1.0), |column| amount(column, 1.0))?;
        let anchor = self.number(row.cell(layout.anchor));
        let options: Vec<usize> = offered.iter().map(|name| self.number(name)).collect();
        for (mut chosen, share) in verdicts {
            chosen.sort_unstable();
            chosen.dedup();
            if !chosen.is_empty() && share * confidence > 0.0 {
                let chosen = chosen.iter().map(|name| self.number(name)).collect();
                let (options, confidence) = (options.clone(), share * confidence);
                self.answers.push(Answer { anchor, options, chosen, confidence });
            }
        }
        Ok(())
    }

    fn number(&mut self, name: &str) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(unguarded(name).into()).or_insert(next)
    }

    /// Finds the shape that each name means, by the rules of [`Labels::match_names`].
    pub fn match_names(&self, names: &[impl AsRef<str>]) -> MatchedAnswers {
        let mut given: Vec<&str> = self.numbers.keys().map(String::as_str).collect();
        given.sort_unstable_by_key(|&name| self.numbers[name]);
        let fits = Labels::from_pairs(given.iter().map(|&name| (name, ""))).fits(names);
        let mut matched = MatchedAnswers::default();
        let mut shapes = vec![None; given.len()];
        for ((name, fit), shape) in given.into_iter().zip(fits).zip(&mut shapes) {
            match fit.map(|fit| fit.shapes).as_deref() {
                Some(&[only]) => *shape = Some(only),
                Some(_) => matched.ambiguous.push(name.into()),
                None => matched.unknown.push(name.into()),
            }
        }
        let found = |names: &[usize]| names.iter().filter_map(|&name| shapes[name]).collect();
        let answers = self.answers.iter().filter_map(|answer| {
            let [options, chosen]: [Vec<usize>; 2] =
                [found(&answer.options), found(&answer.chosen)];
            let anchor = shapes[answer.anchor]?;
            let says_something = (1..options.len()).contains(&chosen.len());
            says_something.then_some(Answer { anchor, options, chosen, ..*answer })
        });
        matched.answers = answers.collect();
        matched
    }
}

/// A number or a percentage that is not negative.
fn amount(cell: &str, separator: u8) -> Result<f64, String> {
    let (digits, unit) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits, 100.0));
    if may_group_thousands(digits, if separator == b';' { '.' } else { ',' }) {
        return Err(format!("the mark in {cell:?} may group thousands; leave it out if it does"));
    }
    let value = number(&folded(digits.trim_end())).filter(|value| (0.0..=1e9).contains(value));
    let value = value.ok_or_else(|| format!("{cell:?} is not a number from 0 to 1000000000"))?;
    Ok(value / unit)
}
