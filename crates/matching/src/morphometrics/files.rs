//! Landmarks as the tables that statistics programs read.

use std::io::{self, Write};

use rayon::prelude::*;
use shapeprint_eval::{Cell, TableWriter};
use shapeprint_mesh::{Handedness, Point};

use super::Landmarks;
use crate::error::check_length;

/// geomorph's reader takes any line that holds one of these, in any case, for a heading.
const HEADINGS: [&str; 9] = [
    "individuals",
    "landmarks",
    "dimensions",
    "names",
    "rawpoints",
    "label",
    "groups",
    "polygon",
    "wireframe",
];

/// A file that [`Landmarks::write`] writes. Tables have a header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LandmarkFile {
    /// A row for each specimen: `name`, then `x1`, `y1`, `z1`, `x2` and so on, in its own coordinates.
    Landmarks,
    /// The same for the Procrustes coordinates.
    Procrustes,
    /// A row for each specimen: `name`, `centroid_size`, `distance_to_mean`, and `reflected` as 0 or 1.
    Specimens,
    /// The Procrustes distance of every two specimens, with names along both sides.
    Distances,
    /// A row for each landmark of the mean shape: `landmark`, counted from 1, `x`, `y` and `z`.
    Mean,
    /// The format of O'Higgins and Jones, with each specimen fitted but at its own size.
    Morphologika,
}

impl LandmarkFile {
    /// All of them.
    pub const ALL: [Self; 6] = [
        Self::Landmarks,
        Self::Procrustes,
        Self::Specimens,
        Self::Distances,
        Self::Mean,
        Self::Morphologika,
    ];

    /// Its usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Landmarks => "landmarks.csv",
            Self::Procrustes => "procrustes.csv",
            Self::Specimens => "specimens.csv",
            Self::Distances => "distances.csv",
            Self::Mean => "mean.csv",
            Self::Morphologika => "morphologika.txt",
        }
    }
}

impl Landmarks {
    /// Writes one file. `names` has an entry for each of [`shapes`](Self::shapes).
    pub fn write(&self, file: LandmarkFile, names: &[&str], out: &mut dyn Write) -> io::Result<()> {
        check_length("names", names.len(), self.shapes.len()).map_err(io::Error::other)?;
        let fit = &self.procrustes;
        let axes =
            || (1..=fit.mean.len()).flat_map(|n| ["x", "y", "z"].map(|axis| format!("{axis}{n}")));
        let mut coordinates = |all: &[Vec<Point>]| {
            table(out, axes(), names, |row| all[row].iter().flat_map(|p| [p.x, p.y, p.z]).collect())
        };
        match file {
            LandmarkFile::Landmarks => coordinates(&self.points),
            LandmarkFile::Procrustes => coordinates(&fit.coordinates),
            LandmarkFile::Specimens => {
                let columns = ["centroid_size", "distance_to_mean", "reflected"].map(String::from);
                table(out, columns.into_iter(), names, |row| {
                    let reflected = self.handedness[row] == Handedness::Mirrored;
                    vec![fit.centroid_sizes[row], fit.distance_to_mean(row), reflected.into()]
                })
            }
            LandmarkFile::Distances => {
                table(out, names.iter().map(|&name| name.into()), names, |row| {
                    (0..names.len()).into_par_iter().map(|other| fit.distance(row, other)).collect()
                })
            }
            LandmarkFile::Mean => {
                let mut table = TableWriter::new(out, ["landmark", "x", "y", "z"])?;
                for (point, number) in fit.mean.iter().zip(1_u32..) {
                    table.row([number.into(), point.x, point.y, point.z].map(Cell::Number))?;
                }
                table.finish()
            }
            LandmarkFile::Morphologika => self.write_morphologika(names, out),
        }
    }

    fn write_morphologika(&self, names: &[&str], out: &mut dyn Write) -> io::Result<()> {
        let fit = &self.procrustes;
        writeln!(out, "[individuals]\n{}\n[landmarks]\n{}", names.len(), fit.mean.len())?;
        writeln!(out, "[dimensions]\n3\n[names]")?;
        names.iter().try_for_each(|name| writeln!(out, "{}", plain_name(name)))?;
        writeln!(out, "[rawpoints]")?;
        for ((points, size), number) in fit.coordinates.iter().zip(&fit.centroid_sizes).zip(1..) {
            // geomorph needs exactly one comment before each specimen.
            writeln!(out, "'#{number}")?;
            for point in points.iter().map(|point| point * *size) {
                writeln!(out, "{:?} {:?} {:?}", point.x, point.y, point.z)?;
            }
        }
        Ok(())
    }
}

fn table(
    out: &mut dyn Write,
    columns: impl Iterator<Item = String>,
    names: &[&str],
    numbers: impl Fn(usize) -> Vec<f64>,
) -> io::Result<()> {
    let columns: Vec<_> = columns.collect();
    let mut table =
        TableWriter::new(out, ["name"].into_iter().chain(columns.iter().map(String::as_str)))?;
    for (row, name) in names.iter().enumerate() {
        table.row(
            [Cell::Text(name)].into_iter().chain(numbers(row).into_iter().map(Cell::Number)),
        )?;
    }
    table.finish()
}

/// The format has no quoting, so underscores replace or break up what a reader would act on.
fn plain_name(name: &str) -> String {
    let mut name =
        name.replace(|c: char| c.is_control() || c.is_whitespace() || "\"'[],;".contains(c), "_");
    for heading in HEADINGS {
        while let Some(start) = name.to_ascii_lowercase().find(heading) {
            name.insert(start + 1, '_');
        }
    }
    if name.is_empty() || name.starts_with(['=', '+', '-', '@']) {
        name.insert(0, '_');
    }
    name
}
