//! Tables of name and class, as people and spreadsheets save them.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::Path,
};

use super::{
    Labels,
    columns::{self, Columns},
    spelling::folded,
};
use crate::{
    Error,
    numbers::FAILURES,
    rows::{Row, SEPARATORS, rows},
    unguarded,
};

/// How many rows decide the separator.
const SAMPLE_ROWS: usize = 200;
/// What R, NumPy and a spreadsheet's look-up write where a shape has no class.
const NO_CLASS: [&str; 6] = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan"];

pub(super) fn parse(text: &str, path: &Path) -> Result<Labels, Error> {
    labels(&rows(text, separator(text, path)?).collect::<Vec<_>>(), path)
}

pub(super) fn parse_column(
    text: &str,
    path: &Path,
    heading: &str,
) -> Result<Option<Labels>, Error> {
    let Ok(separator) = separator(text, path) else { return Ok(None) };
    let mut rows: Vec<_> = rows(text, separator).collect();
    let header = columns::header_row(&rows).map_or(Vec::new(), |row| rows[row].cells.clone());
    let Some(column) = header.iter().position(|cell| folded(cell) == heading) else {
        return Ok(None);
    };
    for row in rows.iter_mut().filter(|row| row.cells == header) {
        columns::head_as_class(row, column);
    }
    labels(&rows, path).map(Some)
}

fn labels(rows: &[Row], path: &Path) -> Result<Labels, Error> {
    let entries = entries(rows, path)?;
    let classes = usual_spellings(&entries.iter().map(|entry| entry.2).collect::<Vec<_>>());

    let mut first_mention = HashMap::new();
    let mut pairs = Vec::new();
    for (&(row, name, _), class) in entries.iter().zip(classes) {
        match first_mention.insert(name, (row.line, class)) {
            None => pairs.push((name, class)),
            Some((_, earlier)) if earlier == class => {}
            Some((line, earlier)) => {
                let cause = format!(
                    "{name:?} is in class {class:?} here, but in {earlier:?} on line {line}; \
                     if the columns are swapped, head them \"class\" and \"name\""
                );
                return Err(Error::line(path, row.line, cause));
            }
        }
    }
    Ok(Labels::from_pairs(pairs))
}

/// A name may come in several rows, and a cell may list classes with `;` or `|` between them.
pub(super) fn parse_several(text: &str, path: &Path) -> Result<Labels, Error> {
    let rows: Vec<_> = rows(text, separator(text, path)?).collect();
    let entries = entries(&rows, path)?;
    // A comma may be part of a class's name, unless a word beside it is also given alone.
    let cells: HashSet<_> = entries.iter().flat_map(|entry| entry.2.split([';', '|'])).collect();
    let alone: HashSet<_> = cells.iter().map(|cell| folded(cell.trim())).collect();
    let mut words = cells.iter().filter(|cell| cell.contains(',')).flat_map(|cell| cell.split(','));
    let commas_list = words.any(|word| alone.contains(&folded(word.trim())));
    let is_between = |c: char| matches!(c, ';' | '|') || (c == ',' && commas_list);

    let (mut names, mut classes) = (Vec::new(), Vec::new());
    for (_, name, listed) in entries {
        for class in listed.split(is_between).map(str::trim).filter(|class| !class.is_empty()) {
            names.push(name);
            classes.push(class);
        }
    }
    Ok(Labels::from_pairs(names.into_iter().zip(usual_spellings(&classes))))
}

fn entries<'a>(rows: &'a [Row], path: &Path) -> Result<Vec<(&'a Row, &'a str, &'a str)>, Error> {
    let columns = columns::find(rows, path)?;
    let mut entries = Vec::new();
    for row in &rows[columns.first_row..] {
        if let Some((name, class)) = entry(row, &columns, path)? {
            entries.push((row, name, class));
        }
    }
    Ok(entries)
}

/// The name and class in a row; none in a repeated header or where the class is left empty.
fn entry<'a>(
    row: &'a Row,
    columns: &Columns,
    path: &Path,
) -> Result<Option<(&'a str, &'a str)>, Error> {
    let (name, class) = (row.cell(columns.name), row.cell(columns.class));
    let class = if NO_CLASS.contains(&class) { "" } else { class };
    let cause = if let Some(odd) = [name, class].iter().find(|c| c.contains(char::is_control)) {
        let start: String = odd.chars().take(40).collect();
        format!("{start:?} holds a line break or control character; is a quote left open?")
    } else if let Some(column) = row.filled_columns().find(|&c| !columns.expects(c)) {
        format!(
            "unexpected {:?} in column {}; put quotes around text that holds the separator, \
             or add a header row with \"name\" and \"class\"",
            row.cell(column),
            column + 1
        )
    } else if row.cells.len() == 1 {
        format!("expected a name, a separator and a class, found only {:?}", row.cell(0))
    } else if class.strip_prefix('#').is_some_and(|rest| FAILURES.contains(&rest)) {
        format!("{class:?} is a failed formula, not a class")
    } else if name.is_empty() && !class.is_empty() {
        format!("class {class:?} has no name beside it")
    } else {
        let is_header = columns.header.is_some_and(|header| header.cells == row.cells);
        return Ok((!is_header && !class.is_empty()).then_some((unguarded(name), unguarded(class))));
    };
    Err(Error::line(path, row.line, cause))
}

/// Replaces each class by the commonest of its spellings, such as `chair` for `Chair` and `chair.`.
fn usual_spellings<'a>(classes: &[&'a str]) -> Vec<&'a str> {
    let mut counts = HashMap::<&str, usize>::new();
    for class in classes {
        *counts.entry(class).or_default() += 1;
    }
    let mut spellings: Vec<_> = counts.into_iter().collect();
    spellings.sort_unstable_by_key(|&(class, count)| (Reverse(count), class.len(), Reverse(class)));
    let mut usual = HashMap::new();
    let replacements: HashMap<_, _> = spellings
        .into_iter()
        .map(|(class, _)| {
            (class, *usual.entry(folded(class.trim_end_matches('.'))).or_insert(class))
        })
        .collect();
    classes.iter().map(|class| replacements[class]).collect()
}

/// The separator that gives a header, or else splits the most rows.
fn separator(text: &str, path: &Path) -> Result<u8, Error> {
    let mut candidates = SEPARATORS.map(|separator| {
        let sample: Vec<_> = rows(text, separator).take(SAMPLE_ROWS).collect();
        let split = sample.iter().filter(|row| row.is_split()).count();
        ((columns::header_row(&sample).is_some(), split), separator)
    });
    candidates.sort_by_key(|&(evidence, _)| Reverse(evidence));
    let [(best, separator), (next_best, rival), ..] = candidates;
    if best.1 == 0 {
        // Lists of "name class" with nothing but a space are common too.
        let is_spaced = rows(text, b' ').all(|row| row.cells.len() == 2 && row.is_split());
        return is_spaced.then_some(b' ').ok_or_else(|| {
            Error::file(
                path,
                "no row has a name and a class with a comma, semicolon or tab between",
            )
        });
    }
    // Text never holds a tab, so that one needs no further evidence.
    if best == next_best && separator != b'\t' {
        let [separator, rival] = [separator, rival].map(char::from);
        let cause = format!(
            "the separator could be {separator:?} or {rival:?}; \
             add a header row with \"name\" and \"class\""
        );
        return Err(Error::file(path, cause));
    }
    Ok(separator)
}
