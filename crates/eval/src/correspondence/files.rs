//! Text files of vertex numbers.

use std::{fs, path::Path};

use crate::{
    Error,
    rows::{Row, decode, rows, with_failures_shown, with_plain_line_ends},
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
    read_numbers(path)?.into_iter().map(entry).collect()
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
    read_numbers(path)?.into_iter().map(entry).collect()
}

/// Reads a source vertex and a target vertex from each line, and returns them numbered from 0.
///
/// A header that names the target first, such as `target,source`, is refused.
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
    read_numbers(path)?.into_iter().map(entry).collect()
}

fn vertex(number: i64, numbering: Numbering, (shape, count): (&str, usize)) -> Result<u32, String> {
    let first = i64::from(numbering == Numbering::FromOne);
    let from_zero = u32::try_from(number - first).ok().filter(|&vertex| (vertex as usize) < count);
    from_zero.ok_or_else(|| {
        format!("no vertex {number}: the {shape} has {count} vertices, numbered from {first}")
    })
}

/// Lines of `N` whole numbers, each with its place in the file. Titles and a header are skipped.
fn read_numbers<const N: usize>(path: &Path) -> Result<Vec<(usize, [i64; N])>, Error> {
    let bytes = fs::read(path).map_err(Error::io(path))?;
    let text = with_plain_line_ends(&decode(&bytes, path)?);
    let text = with_failures_shown(text);
    let mut lines = Vec::new();
    // No character of a text separates cells here: the words are split below.
    for row in rows(&text.replace(['"', '\'', '“', '”'], " "), 0) {
        let words = words(&row);
        // A short line with a number in it is more likely a damaged row than a title.
        let telling = if words.len() <= N + 1 { &words[..] } else { &words[..1] };
        let is_heading = !telling.iter().any(|word| starts_like_a_number(word));
        if words.is_empty() || (lines.is_empty() && is_heading) {
            let place = |name| words.iter().position(|word| word.to_lowercase().starts_with(name));
            if N == 2
                && words.len() == 2
                && (place("target"), place("source")) == (Some(0), Some(1))
            {
                return Err(Error::line(path, row.line, "the source must be the first column"));
            }
            continue;
        }
        let numbers = words.iter().map(|word| {
            let cause = || Error::line(path, row.line, format!("{word:?} is not a vertex number"));
            whole_number(word).ok_or_else(cause)
        });
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?.try_into().map_err(|_| {
            let cause = format!("{} numbers, where {N} should be", words.len());
            Error::line(path, row.line, cause)
        })?;
        lines.push((row.line, numbers));
    }
    if lines.is_empty() {
        return Err(Error::file(path, "no vertex numbers"));
    }
    Ok(lines)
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
