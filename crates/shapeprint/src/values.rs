//! Values for each vertex of a shape, in a file of the user's, carried to another shape.

use std::{fs::File, io::Write, path::Path};

use anyhow::{Context, Result, bail, ensure};
use ndarray::{ArrayD, Axis};
use npyz::{DType, NpyHeader, TypeChar};
use shapeprint_eval::NumberTable;
use shapeprint_matching::PointMap;
use shapeprint_mesh_io::has_extension;

use crate::{files::is_array, numpy, output::Output};

pub enum Values {
    /// Copied as they are, after any heading. A vertex with no match gets an empty line.
    Lines { heading: Option<String>, lines: Vec<String> },
    /// Lines that began with their vertex numbers, counted from `first`. These are the rests, in order.
    Numbered { heading: String, first: usize, separator: char, rests: Vec<String> },
    /// Integers stay integers. A vertex with no match gets -1 or NaN.
    Rows { values: ArrayD<f64>, is_float: bool },
}

impl Values {
    /// What the values in a file can be written as, the usual one first.
    pub fn extensions(path: &Path) -> &'static [&'static str] {
        match path {
            _ if is_array(path) => &["npy"],
            // Lines keep their separators.
            _ if has_extension(path, &["csv"]) => &["csv", "txt", "seg"],
            _ if has_extension(path, &["tsv"]) => &["tsv", "txt", "seg"],
            _ => &["txt", "csv", "tsv", "seg"],
        }
    }

    /// For a shape of `count` vertices.
    pub fn read(path: &Path, count: usize) -> Result<Self> {
        if is_array(path) {
            return read_rows(path, count);
        }
        let values = read_lines(path, count)?;
        Ok(values.numbered().unwrap_or(values))
    }

    /// If a first column numbers the vertices, in any order. It must not be carried as a value.
    fn numbered(&self) -> Option<Self> {
        let Self::Lines { heading: Some(heading), lines } = self else { return None };
        let names = heading.lines().last()?;
        let separator =
            ['\t', ';', '|', ',', ' '].into_iter().find(|&mark| names.contains(mark))?;
        NumberTable::may_head_row_numbers(names.split(separator).next()?.trim_matches('"'))
            .then_some(())?;
        let split = |line: &String| {
            let (number, rest) = line.split_once(separator)?;
            Some((number.trim().trim_matches('"').parse::<usize>().ok()?, rest.to_owned()))
        };
        let mut rows = lines.iter().map(split).collect::<Option<Vec<_>>>()?;
        rows.sort_unstable();
        let (numbers, rests): (Vec<_>, _) = rows.into_iter().unzip();
        let first = numbers.first().copied().filter(|&first| first <= 1)?;
        let counts = numbers.into_iter().eq(first..first + lines.len());
        counts.then(|| Self::Numbered { heading: heading.clone(), first, separator, rests })
    }

    /// `origins` leads from each vertex that gets a value to the one that has it.
    pub fn carry(&self, origins: &PointMap, output: &Output) -> Result<()> {
        match self {
            Self::Lines { heading, lines } => {
                let line =
                    |origin: &Option<u32>| origin.map_or("", |origin| &lines[origin as usize]);
                let lines =
                    heading.as_deref().into_iter().chain(origins.targets().iter().map(line));
                output.write_text(&lines.flat_map(|line| [line, "\n"]).collect::<String>())
            }
            Self::Numbered { heading, first, separator, rests } => output.write(|out| {
                writeln!(out, "{heading}")?;
                (*first..).zip(origins.targets()).try_for_each(|(number, origin)| {
                    let rest = origin.map_or("", |origin| &rests[origin as usize]);
                    writeln!(out, "{number}{separator}{rest}")
                })
            }),
            Self::Rows { values, is_float } => carry_rows(values, *is_float, origins, output),
        }
    }
}

fn read_lines(path: &Path, count: usize) -> Result<Values> {
    let name = path.display();
    let text = shapeprint_eval::read_text(path)?;
    let all: Vec<_> = text.lines().collect();
    let is_filled = |line: &&str| line.chars().any(|c| !c.is_whitespace() && !",;".contains(c));
    let filled: Vec<_> = all.iter().copied().filter(is_filled).collect();
    let (titles, numbers) = filled.split_at(filled.iter().take_while(|l| !is_number(l)).count());
    if titles.len() > 1 && numbers.len() == count && numbers.iter().all(|line| is_number(line)) {
        let lines = numbers.iter().map(|&line| line.into()).collect();
        return Ok(Values::Lines { heading: Some(titles.join("\n")), lines });
    }
    let heads_numbers = matches!(&filled[..], [first, rest @ ..]
        if !is_number(first) && !rest.is_empty() && rest.iter().all(|line| is_number(line)));
    ensure!(
        heads_numbers || filled.len() != count || all.len() == count || !is_heading(&filled),
        "{name}: line 1 is either a heading, above a missing value, or the first value; \
         fill in or remove the empty lines"
    );
    // Empty lines are padding if the others suffice, and otherwise stand for missing values.
    let lines = if filled.len() >= count + usize::from(heads_numbers) { filled } else { all };
    let (heading, values) = match lines.len().checked_sub(count) {
        Some(0) if heads_numbers => {
            bail!("{name}: a heading and {} values, but the shape has {count} vertices", count - 1)
        }
        Some(0) => lines.split_at(0),
        Some(1) if is_heading(&lines) => lines.split_at(1),
        _ => bail!("{name}: {} lines, but the shape has {count} vertices", lines.len()),
    };
    let heading = heading.first().map(|&line| line.into());
    Ok(Values::Lines { heading, lines: values.iter().map(|&line| line.into()).collect() })
}

/// Whether the first line can be a heading: it starts with no number, and does not recur.
fn is_heading(lines: &[&str]) -> bool {
    lines.split_first().is_some_and(|(first, rest)| !is_number(first) && !rest.contains(first))
}

/// Whether a line starts with a number, which may be `nan` or `inf`.
fn is_number(line: &str) -> bool {
    let cell = line.trim_start().split([',', ';', '\t', ' ']).next().unwrap_or_default();
    cell.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        || cell.parse::<f64>().is_ok()
}

fn read_rows(path: &Path, count: usize) -> Result<Values> {
    let name = path.display();
    let values = numpy::read_array(path).with_context(|| name.to_string())?;
    let shape = values.shape().to_vec();
    ensure!(
        shape.first() == Some(&count),
        "{name}: has the shape {shape:?}, but needs {count} rows"
    );
    let kind = NpyHeader::from_reader(File::open(path)?)?.dtype();
    let is_float = matches!(kind, DType::Plain(kind) if kind.type_char() == TypeChar::Float);
    let is_exact = is_float || values.iter().all(|value| value.abs() < 2_f64.powi(53));
    ensure!(is_exact, "{name}: has integers beyond 2^53; save them as text");
    Ok(Values::Rows { values, is_float })
}

fn carry_rows(
    values: &ArrayD<f64>,
    is_float: bool,
    origins: &PointMap,
    output: &Output,
) -> Result<()> {
    let mut shape = values.shape().to_vec();
    let (width, missing) = (values.len() / shape[0].max(1), if is_float { f64::NAN } else { -1.0 });
    let row = |origin: &Option<u32>| match origin {
        Some(origin) => values.index_axis(Axis(0), *origin as usize).iter().copied().collect(),
        None => vec![missing; width],
    };
    let carried = origins.targets().iter().flat_map(row);
    shape[0] = origins.source_count();
    output.write(|out| {
        if is_float {
            numpy::write_npy(out, &shape, carried)
        } else {
            numpy::write_npy(out, &shape, carried.map(|value| value as i64))
        }
    })
}
