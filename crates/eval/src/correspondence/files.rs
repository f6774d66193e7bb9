//! Text files of vertex numbers.

use std::path::Path;

use crate::{
    Error,
    numbers::{marks_a_gap, with_failures_shown},
    read_text,
    rows::{Row, SEPARATORS, rows, rows_and_remarks},
};

/// The number that a file gives to a shape's first vertex.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    /// As in maps and landmarks.
    FromZero,
    /// As in `.vts` files and most benchmarks.
    FromOne,
}

/// Reads a map: line *i* is the target vertex of source vertex *i*, from 0, or -1 for no match.
pub fn read_map(path: impl AsRef<Path>, target_vertices: usize) -> Result<Vec<Option<u32>>, Error> {
    let path = path.as_ref();
    let entry = |(line, [number]): (usize, [i64; 1])| match number {
        -1 => Ok(None),
        _ => vertex(number, Numbering::FromZero, ("target", target_vertices))
            .map(Some)
            .map_err(|cause| Error::line(path, line, cause)),
    };
    numbers(&text_of(path)?, path)?.into_iter().map(entry).collect()
}

/// Reads a `.vts` file, which numbers from 1, and returns vertices numbered from 0.
///
/// Line *k* of one shape's file corresponds to line *k* of another's.
pub fn read_vts(path: impl AsRef<Path>, vertices: usize) -> Result<Vec<u32>, Error> {
    let path = path.as_ref();
    let entry = |(line, [number]): (usize, [i64; 1])| {
        vertex(number, Numbering::FromOne, ("shape", vertices))
            .map_err(|cause| Error::line(path, line, cause))
    };
    numbers(&text_of(path)?, path)?.into_iter().map(entry).collect()
}

/// Reads a source vertex and a target vertex from each line, and returns them numbered from 0.
///
/// Under the headings `source` and `target`, or `from` and `to`, the columns may come in any order
/// and among others.
pub fn read_vertex_pairs(
    path: impl AsRef<Path>,
    numbering: Numbering,
    [source_vertices, target_vertices]: [usize; 2],
) -> Result<Vec<[u32; 2]>, Error> {
    let path = path.as_ref();
    let entry = |(line, [source, target]): (usize, [i64; 2])| {
        let at_line = |cause| Error::line(path, line, cause);
        Ok([
            vertex(source, numbering, ("source", source_vertices)).map_err(at_line)?,
            vertex(target, numbering, ("target", target_vertices)).map_err(at_line)?,
        ])
    };
    let text = text_of(path)?;
    let headed = headed_pairs(&text, path);
    headed.unwrap_or_else(|| numbers(&text, path))?.into_iter().map(entry).collect()
}

fn vertex(number: i64, numbering: Numbering, (shape, count): (&str, usize)) -> Result<u32, String> {
    let first = i64::from(numbering == Numbering::FromOne);
    let from_zero = u32::try_from(number - first).ok().filter(|&vertex| (vertex as usize) < count);
    from_zero.ok_or_else(|| {
        format!("no vertex {number}: the {shape} has {count} vertices, numbered from {first}")
    })
}

/// Whole numbers, each set with its line in the file.
type Lines<const N: usize> = Vec<(usize, [i64; N])>;

fn text_of(path: &Path) -> Result<String, Error> {
    read_text(path).map(with_failures_shown)
}

/// None unless a header says which columns hold the source and the target.
fn headed_pairs(text: &str, path: &Path) -> Option<Result<Lines<2>, Error>> {
    let is_header = |separator: u8| {
        let is_title = |row: &Row| words(row).first().is_none_or(|w| whole_number(w).is_none());
        rows_and_remarks(text, separator).take_while(is_title).find_map(|mut row| {
            row.cells.retain(|cell| separator != b' ' || !matches!(cell.as_str(), "" | "#"));
            let place = |names| row.cells.iter().position(|cell| is_headed(cell, names));
            let columns = [place(["source", "from"])?, place(["target", "to"])?];
            (separator != b' ' || row.cells.len() == 2).then_some((separator, row, columns))
        })
    };
    let (separator, header, columns) = SEPARATORS.into_iter().chain([b' ']).find_map(is_header)?;
    if header.filled_columns().count() == 2 && columns.contains(&0) {
        // Blanked, so that the lines keep their numbers.
        let below = text.splitn(header.line + 1, '\n').nth(header.line).unwrap_or_default();
        let ordered = |(line, [a, b]): (usize, [i64; 2])| {
            (line, if columns[0] == 0 { [a, b] } else { [b, a] })
        };
        let lines = numbers(&("\n".repeat(header.line) + below), path);
        return Some(lines.map(|lines| lines.into_iter().map(ordered).collect()));
    }
    let pair = |row: Row| {
        let [source, target] = columns.map(|column| vertex_number(row.cell(column), &row, path));
        Ok((row.line, [source?, target?]))
    };
    let lines = rows(text, separator).filter(|row| row.line > header.line).map(pair);
    Some(lines.collect::<Result<_, _>>().and_then(|lines| not_empty(lines, path)))
}

/// As in `source`, `Source vertex` or `# source_index`.
fn is_headed(cell: &str, names: [&str; 2]) -> bool {
    let cell = cell.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let rest = names.iter().find_map(|name| cell.strip_prefix(name));
    matches!(rest, Some("" | "vertex" | "point" | "index" | "id"))
}

/// Lines of `N` whole numbers. Titles and a header are skipped.
fn numbers<const N: usize>(text: &str, path: &Path) -> Result<Lines<N>, Error> {
    let mut lines = Vec::new();
    // No character of a text separates cells here: the words are split below.
    for row in rows(&text.replace(['"', '\'', '“', '”'], " "), 0) {
        let words = words(&row);
        // A short line with a number in it is more likely a damaged row than a title.
        let telling = if words.len() <= N + 1 { &words[..] } else { &words[..1] };
        let is_heading =
            !telling.iter().any(|word| starts_like_a_number(word) || marks_a_gap(word));
        if words.is_empty() || (lines.is_empty() && is_heading) {
            let place = |name| words.iter().position(|word| word.to_lowercase().starts_with(name));
            if N == 2 && place("target") == Some(0) && place("source").is_some() {
                let cause = "put the source first, or head the columns \"target,source\"";
                return Err(Error::line(path, row.line, cause));
            }
            continue;
        }
        let numbers = words.iter().map(|word| vertex_number(word, &row, path));
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?.try_into().map_err(|_| {
            let plural = if words.len() == 1 { "" } else { "s" };
            let cause = format!("{} number{plural}, where {N} should be", words.len());
            Error::line(path, row.line, cause)
        })?;
        lines.push((row.line, numbers));
    }
    not_empty(lines, path)
}

fn not_empty<const N: usize>(lines: Lines<N>, path: &Path) -> Result<Lines<N>, Error> {
    if lines.is_empty() { Err(Error::file(path, "no vertex numbers")) } else { Ok(lines) }
}

fn vertex_number(word: &str, row: &Row, path: &Path) -> Result<i64, Error> {
    whole_number(word)
        .ok_or_else(|| Error::line(path, row.line, format!("{word:?} is not a vertex number")))
}

fn words(row: &Row) -> Vec<&str> {
    let before_remark = row.cell(0).split('#').next().unwrap_or_default();
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|');
    before_remark.split(is_separator).filter(|word| !word.is_empty()).collect()
}

fn starts_like_a_number(word: &str) -> bool {
    word.parse::<f64>().is_ok() || word.starts_with(char::is_numeric)
}

/// NumPy and MATLAB save whole numbers as `1.200000e+01`.
fn whole_number(word: &str) -> Option<i64> {
    let number: f64 = word.replace('−', "-").parse().ok()?;
    (number.fract() == 0.0 && number.abs() < 1e15).then_some(number as i64)
}
