//! Finds which columns of a table of answers hold the question, the options and the verdict.

use std::path::Path;

use super::spelling::{folded, has_extension};
use crate::{
    Error,
    rows::{Row, SEPARATORS, rows},
};

/// How many rows decide the layout.
const SAMPLE_ROWS: usize = 200;
const EXPECTED: &str = "head the columns \"anchor\", \"closer\" and \"farther\", or \"anchor\", \
                        \"option 1\" to \"option 6\", \"best 1\" and \"best 2\"";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Anchor,
    Closer,
    Farther,
    Option,
    Best,
    Votes,
    Undecided,
    Confidence,
}

/// Headings without case, digits, spaces or punctuation.
const HEADINGS: [(Role, &str); 8] = [
    (Role::Anchor, "anchor query reference ref a shapea"),
    (Role::Closer, "closer positive pos similar moresimilar better winner"),
    (Role::Farther, "farther further negative neg dissimilar lesssimilar worse loser"),
    (Role::Option, "option candidate b c shapeb shapec"),
    (Role::Best, "best chosen selected pick answer choice"),
    (Role::Votes, "votes votesb votesc bvotes cvotes"),
    (Role::Undecided, "both neither"),
    (Role::Confidence, "confidence weight"),
];

pub(super) enum Verdict {
    /// The first option is the better one.
    First,
    /// These columns say which are the best.
    Named(Vec<usize>),
    /// These count the votes for each option, and then those for none.
    Votes(Vec<usize>),
}

pub(super) struct Layout {
    pub separator: u8,
    pub anchor: usize,
    pub options: Vec<usize>,
    pub verdict: Verdict,
    pub confidence: Option<usize>,
    header: Option<Row>,
    first_line: usize,
    /// No column from this one on is filled.
    width: usize,
}

impl Layout {
    pub fn find(text: &str, path: &Path) -> Result<Self, Error> {
        let is_full = |row: &&Row| row.filled_columns().count() >= 3;
        let samples = SEPARATORS.into_iter().chain([b' ']).map(|separator| {
            (separator, rows(text, separator).take(SAMPLE_ROWS).collect::<Vec<_>>())
        });
        // Names may hold spaces, so those separate only where nothing else does.
        let evidence = |(separator, sample): &(u8, Vec<Row>)| {
            let full = sample.iter().filter(is_full).count();
            (full > 0 && *separator != b' ', header(sample).is_some(), full)
        };
        let (separator, mut sample) = samples.rev().max_by_key(evidence).unwrap_or_default();
        if let Some(place) = header(&sample) {
            let header = sample.swap_remove(place);
            let line = header.line;
            return Self::by_heading(header, separator)
                .map_err(|cause| Error::line(path, line, cause));
        }
        // A row with a name missing is no title: reading starts there, and reports it.
        let top = sample.iter().find(is_full);
        let top = top.ok_or_else(|| Error::file(path, "no row has three names"))?;
        let stray = sample.iter().find(|row| row.cells.iter().any(|cell| has_extension(cell)));
        let first_line = stray.map_or(top.line, |row| row.line.min(top.line));
        let is_word = |cell: &String| {
            let mentions = sample.iter().filter(|row| row.cells.contains(cell)).count();
            mentions == 1 && !has_extension(cell) && !cell.contains(|c: char| c.is_ascii_digit())
        };
        let columns: Vec<usize> = top.filled_columns().collect();
        if sample.len() > 4 && columns.iter().all(|&column| is_word(&top.cells[column])) {
            return Err(Error::line(path, top.line, format!("unknown headings; {EXPECTED}")));
        }
        let (options, verdict, confidence) = match columns.len() {
            3 | 4 => (
                columns[1..3].to_vec(),
                Verdict::First,
                *columns.get(3).unwrap_or(&(columns[2] + 1)),
            ),
            9 => (columns[1..7].to_vec(), Verdict::Named(columns[7..].to_vec()), columns[8] + 1),
            count => {
                return Err(Error::line(path, top.line, format!("{count} columns; {EXPECTED}")));
            }
        };
        let (anchor, width, confidence) = (columns[0], confidence + 1, Some(confidence));
        Ok(Self {
            separator,
            anchor,
            options,
            verdict,
            confidence,
            header: None,
            first_line,
            width,
        })
    }

    fn by_heading(header: Row, separator: u8) -> Result<Self, String> {
        // Sorted so that "votes b" goes with "b", and "option 2" is the second, in any order.
        let columns = |wanted: Role| {
            let mut columns: Vec<usize> =
                header.filled_columns().filter(|&c| role(header.cell(c)) == Some(wanted)).collect();
            columns.sort_by_cached_key(|&column| {
                let heading =
                    folded(header.cell(column)).replace(|c: char| !c.is_alphanumeric(), "");
                (heading.len(), heading)
            });
            columns
        };
        let [options, best, votes] = [Role::Option, Role::Best, Role::Votes].map(columns);
        let ordered = [columns(Role::Closer), columns(Role::Farther)];
        let all_known = header.filled_columns().all(|column| role(header.cell(column)).is_some());
        let (options, verdict) = match (options.len(), best.len(), votes.len()) {
            (0, 0, 0) if ordered.iter().all(|c| c.len() == 1) => (ordered.concat(), Verdict::First),
            (2.., 1.., 0) => (options, Verdict::Named(best)),
            (count, 0, counted @ 2..) if count == counted => {
                (options, Verdict::Votes([votes, columns(Role::Undecided)].concat()))
            }
            (2, 0, 0) if all_known => (options, Verdict::First),
            _ => return Err(format!("it is not clear which option was chosen; {EXPECTED}")),
        };
        let (&[anchor], confidence @ ([] | [_])) =
            (&columns(Role::Anchor)[..], &columns(Role::Confidence)[..])
        else {
            return Err("two columns could be the anchor, or the confidence".into());
        };
        Ok(Self {
            separator,
            anchor,
            options,
            verdict,
            confidence: confidence.first().copied(),
            first_line: header.line,
            width: header.filled_columns().last().unwrap_or(0) + 1,
            header: Some(header),
        })
    }

    /// Titles and headers are none.
    pub fn is_answer(&self, row: &Row) -> bool {
        row.line >= self.first_line && self.header.as_ref().is_none_or(|h| h.cells != row.cells)
    }

    pub fn check(&self, row: &Row) -> Result<(), String> {
        if let Some(column) = row.filled_columns().find(|&column| column >= self.width) {
            let (cell, column) = (row.cell(column), column + 1);
            return Err(format!(
                "unexpected {cell:?} in column {column}; put quotes around text that holds the separator"
            ));
        }
        let mut names = self.options.iter().chain([&self.anchor]).map(|&column| row.cell(column));
        match names.any(|name| name.contains(char::is_control)) {
            true => {
                Err("a name holds a line break or control character; is a quote left open?".into())
            }
            false => Ok(()),
        }
    }

    /// The options that a cell picks: by name, by number or by heading, and perhaps several.
    pub fn picks<'a>(&self, cell: &str, options: &[&'a str]) -> Result<Vec<&'a str>, String> {
        let one = |word: &str| {
            let word = folded(word.trim());
            let is_heading = |&column: &usize| {
                self.header.as_ref().is_some_and(|header| {
                    folded(header.cell(column)).trim_start_matches("shape").trim_matches('_')
                        == word
                })
            };
            let by_name = options.iter().position(|name| folded(name) == word);
            let by_number = word.trim_end_matches(".0").parse::<usize>().ok();
            let by_number = by_number.and_then(|n| n.checked_sub(1)).filter(|&n| n < options.len());
            if by_name.is_some() && by_number.is_some() && by_name != by_number {
                return Err(format!("{cell:?} could be an option's name or its number"));
            }
            let place = by_name.or(by_number).or_else(|| self.options.iter().position(is_heading));
            place.map(|place| options[place]).filter(|name| !name.is_empty()).ok_or_else(|| {
                format!("{cell:?} is neither an option nor a number from 1 to {}", options.len())
            })
        };
        if cell.is_empty() || role(cell) == Some(Role::Undecided) {
            return Ok(Vec::new());
        }
        one(cell).map(|name| vec![name]).or_else(|_| cell.split([',', ';', '|']).map(one).collect())
    }
}

fn role(heading: &str) -> Option<Role> {
    let word = folded(heading).replace(|c: char| !c.is_alphabetic(), "");
    let is_it = |(_, words): &&(Role, &str)| words.split(' ').any(|known| known == word);
    // `a1`, `b2` and `c3` are names.
    let is_name = word.len() == 1 && heading.contains(|c: char| c.is_ascii_digit());
    HEADINGS.iter().find(is_it).filter(|_| !is_name).map(|(role, _)| *role)
}

/// The first row with a heading for the anchor and two more, unless that is also a name below it.
fn header(rows: &[Row]) -> Option<usize> {
    rows.iter().position(|row| {
        let roles = || row.cells.iter().filter_map(|cell| Some((cell, role(cell)?)));
        let is_name = |cell| rows.iter().any(|r| r.cells != row.cells && r.cells.contains(cell));
        roles().count() >= 3 && roles().any(|(cell, role)| role == Role::Anchor && !is_name(cell))
    })
}
